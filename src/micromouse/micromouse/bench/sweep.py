"""Many races, side by side, on this machine or on a Dask cluster."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager

from micromouse.bench.entry import Entry
from micromouse.bench.worker import Report, Workers
from micromouse.errors import InputError
from micromouse.maze.walls import OPEN, Maze
from micromouse.sim.contest_run import ContestRun, Result

_ON_CLUSTER = Workers()  # of a Dask worker, with which they end


def sweep(
    entries: Sequence[Entry], jobs: int, scheduler: str | None = None
) -> Iterator[tuple[Entry, Result]]:
    """Each entry with its result, in the order in which the races end.

    The first traceback of each entrant is logged.
    """
    built_in = all(entry.entrant.is_built_in for entry in entries)
    if scheduler is None and min(jobs, len(entries)) <= 1 and built_in:
        yield from ((entry, entry.race()) for entry in entries)
        return
    # A robot that cannot race fails here, and kernels compile once and not in every worker.
    for robot in {entry.heat.robot for entry in entries}:
        ContestRun(Maze.filled(2, 1, OPEN, goals=[(1, 0)]), robot).run()
    workers, shown = Workers(), set()
    with _cluster(scheduler) if scheduler else _pool(jobs, workers) as executor:
        race = _race_on_cluster if scheduler else workers.race
        futures = {executor.submit(race, entry): entry for entry in entries}
        for future in as_completed(futures):
            entry, (result, log) = futures[future], future.result()
            if log and not entry.entrant.is_built_in and entry.entrant not in shown:
                shown.add(entry.entrant)
                who = " + ".join(entry.entrant.choices.values())
                logging.getLogger(__name__).error("%s, on %s:\n%s\n", who, entry.maze_name, log)
            yield entry, result


def _race_on_cluster(entry: Entry) -> Report:
    return Report(entry.race()) if entry.entrant.is_built_in else _ON_CLUSTER.race(entry)


@contextmanager
def _pool(jobs: int, workers: Workers) -> Iterator[Executor]:
    threads = ThreadPoolExecutor(jobs)  # each of which only waits for its worker
    try:
        yield threads
    except BaseException:
        threads.shutdown(wait=False, cancel_futures=True)
        workers.interrupt()
        raise
    finally:
        threads.shutdown()
        workers.close()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: in a clone, pip install '.[cluster]'") from error
    try:
        client = Client(address, timeout=10)
    except ValueError as error:
        raise InputError(f"{address} is not a scheduler's address: {error}") from error
    with client:
        yield client.get_executor(pure=False)
