"""Sweeps on a Dask cluster, which runs on this machine."""

import re
import threading
from pathlib import Path

import pytest

from micromouse.sweeps import cluster as ours
from micromouse_testing.entrants import bench, hand_in, rows, wait_until

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.long


def local_cluster(workers, **options):
    places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    return distributed.LocalCluster(n_workers=workers, threads_per_worker=1, **places, **options)


def meanwhile(condition, action):
    thread = threading.Thread(target=lambda: (wait_until(condition, 300), action()))
    thread.start()
    return thread


def test_it_finishes_though_an_entrant_crashes_and_a_worker_is_killed():
    hand_in("class/sound.py")
    hand_in("class/crashes.py", "os._exit(0)")
    with local_cluster(2) as cluster:
        rows_at_the_kill = []

        def kill_one():
            cluster.workers[0].process.process._process.kill()
            rows_at_the_kill.append(len(rows()))

        killer = meanwhile(Path("r.csv").exists, kill_one)
        bench("--explorer", "class", "--seeds", "8", "--scheduler", cluster.scheduler_address)
        killer.join()
    assert rows_at_the_kill[0] < 16
    endings = sorted((row["finished"], int(row["seed"])) for row in rows())
    assert endings == [(ending, seed) for ending in ("False", "True") for seed in range(8)]


def test_it_says_that_it_waits_for_a_worker(caplog):
    with local_cluster(0, processes=False) as cluster:
        helper = meanwhile(lambda: "has no workers" in caplog.text, lambda: cluster.scale(1))
        done = bench("--scheduler", cluster.scheduler_address)
        helper.join()
    assert done.exit_code == 0 and len(rows()) == 1


def test_a_scheduler_that_stops_loses_no_rows():
    with local_cluster(1, processes=False) as cluster:
        helper = meanwhile(Path("r.csv").exists, lambda: cluster.sync(cluster.scheduler.close))
        done = bench("--seeds", "500", "--scheduler", cluster.scheduler_address)
        helper.join()
    assert done.exit_code == 2 and "has stopped" in done.output and 0 < len(rows()) < 500


@pytest.mark.parametrize(("answers", "who"), [([False], "scheduler"), ([True, False], "worker")])
def test_a_machine_that_lacks_the_package_is_named(monkeypatch, answers, who):
    monkeypatch.setattr(ours, "_probe", iter([lambda has=has: has for has in answers]).__next__)
    with local_cluster(1, processes=False) as cluster:
        done = bench("--scheduler", cluster.scheduler_address)
    assert done.exit_code == 2 and re.search(f"the {who} .* lacks micromouse", done.output)
