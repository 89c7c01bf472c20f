"""`bench` on users' own files."""

import json
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from micromouse import load_maze, load_robot, race
from micromouse.cli.main import main
from micromouse.plugins.registry import EXPLORER
from micromouse.sim.conditions import named_conditions
from micromouse.sweeps.code import snapshot
from micromouse_testing.entrants import bench, hand_in, has_ended, rows, start, wait_until


@pytest.mark.long
def test_broken_files_fail_alone_and_come_last(monkeypatch, caplog):
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "1")
    hand_in("class/sound.py")
    hand_in("class/raises.py", "[][1]")
    hand_in("class/typo.py", "if")
    hand_in("class/crashes.py", "import os; os.abort()")
    hand_in(
        "class/stubborn.py",
        "while 1:\n         try: time.sleep(9)\n         except: 0",
    )
    done = bench("--explorer", "class", "--jobs", "2", "--json")
    best, *others = json.loads(done.stdout)["summary"]
    assert done.exit_code == 1 and (Path(best["explorer"]).stem, best["points"]) == ("sound", 100)
    assert [(row["points"], row["place"], row["search_s"]) for row in others] == [(0, 2, None)] * 4
    messages = {Path(row["explorer"]).stem: row["message"] for row in rows()}
    assert "IndexError: list index out of range (raises.py, line 6)" in messages["raises"]
    assert "SyntaxError" in messages["typo"] and "ended its process" in messages["crashes"]
    assert "did not return" in messages["stubborn"]
    assert 'raises.py", line 6, in next_cells' in caplog.text


def test_an_edit_is_raced_again_and_a_race_replays():
    hand_in("class/a.py", "import helper")
    Path("class/helper.py").write_text("")
    for _ in range(2):
        assert bench("--explorer", "class/", "--rules", "apec", "--runs", "2").exit_code == 0
    (row,) = rows()
    words = "race small-1 --explorer class/a.py --rules apec --runs 2 --json"
    assert json.loads(CliRunner().invoke(main, words).stdout)["score_s"] == float(row["score_s"])
    Path("class/helper.py").write_text("1 / 0")
    done = bench("--explorer", "class/", "--rules", "apec", "--runs", "2", "--json")
    (failure,) = json.loads(done.stdout)["failures"]
    assert len(rows()) == 2 and "ZeroDivisionError" in failure["message"]
    assert failure["message"] in CliRunner().invoke(main, shlex.split(failure["replay"])[1:]).stdout


def test_a_race_is_tried_again_once_its_missing_package_is_installed(monkeypatch):
    hand_in("a.py", top="import our_lab")
    hand_in("b.py", "__import__('our_lab')")
    for _ in range(2):
        assert bench("--explorer", "a.py", "--explorer", "b.py").exit_code == 1
    assert ["No module named 'our_lab'" in row["message"] for row in rows()] == [True, True]
    hand_in("site-packages/our_lab.py")
    monkeypatch.syspath_prepend("site-packages")
    assert bench("--explorer", "a.py", "--explorer", "b.py").exit_code == 0


def test_a_race_is_tried_again_under_a_higher_limit(monkeypatch):
    hand_in("slow.py", "time.sleep(0.5 * (not vars(self))); self.is_awake = True")
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "0.2")
    assert "did not return" in bench("--explorer", "slow.py").stdout
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "60")
    assert bench("--explorer", "slow.py").exit_code == 0


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell")
@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("sh run.sh", "python3 bot/Main.py"),
        ("sh run.sh", "cd bot && exec python3 -u Main.py"),
        ("sh run.sh", 'python3 "$(dirname "$0")/bot/Main.py"'),
        ("sh run.sh", "python3 -m bot.Main"),
        ("sh -c 'cd bot; python3 Main.py'", ""),
    ],
)
def test_an_edit_behind_a_script_is_noticed(command, script):
    def digest():
        return snapshot(EXPLORER, f"mms:{command}").digest

    Path("run.sh").write_text(script)
    hand_in("bot/Main.py", top="import API")
    digests = [digest()]
    for edited in ("notes.txt", "bot/API.py", "bot/Main.py"):
        Path(edited).write_text("import API")
        digests.append(digest())
    assert digests[0] == digests[1] and len(set(digests)) == 3


def test_completed_runs_count_though_time_runs_out():
    Path("short.yaml").write_text("time_limit: 9")
    done = bench("--rules", "short.yaml", "--json")
    (row,) = json.loads(done.stdout)["summary"]
    assert rows()[0]["message"] == "out of time" and not row["finished"]
    assert row["points"] == 100 and row["score_s"] == float(rows()[0]["score_s"])


def test_a_file_cannot_set_its_own_score_or_a_rivals():
    hand_in("cheat.py", top="import micromouse; micromouse.Rules.score = lambda *_: 0.01")
    bench("--explorer", "cheat.py", "--explorer", hand_in("fair.py"))
    cheat, fair = (float(row["score_s"]) for row in rows())
    assert cheat == fair > 1


@pytest.mark.long
@pytest.mark.parametrize(("jobs", "ending"), [("1", "terminate"), ("2", "kill")])
def test_nothing_is_left_running_when_bench_is_ended(jobs, ending):
    Path("spin.py").write_text("open('begun', 'w').close()\nwhile True: pass")
    explorer = f"mms:{shlex.join([sys.executable, 'spin.py'])}"
    with start("bench", "small-1", "--explorer", explorer, "--seeds", "9", "--jobs", jobs) as sweep:
        wait_until(Path("begun").exists)
        family = [each.pid for each in psutil.Process(sweep.pid).children(recursive=True)]
        getattr(sweep, ending)()
    assert len(family) >= 3
    wait_until(lambda: all(map(has_ended, family)), 60)


def test_a_worker_needs_none_of_the_files():
    hand_in("class/a.py")
    Path("class/b.py").write_text("from a import Mouse")
    code = snapshot(EXPLORER, "class/b.py:Mouse")
    shutil.rmtree("class")
    assert EXPLORER.find(code.choice()).__name__ == "Mouse"


@pytest.mark.parametrize(
    ("release", "added"),
    [("0.1.0", ["fastest", "fastest --planner flood"]), ("with-plugins", ["fastest", "fastest"])],
)
def test_an_older_file_is_kept_whole_and_its_rows_are_not_ranked(caplog, release, added):
    old = Path(__file__).with_name(f"results-{release}.csv").read_bytes()
    Path("r.csv").write_bytes(old)
    for _ in range(2):
        done = bench("--planner", "fastest", "--planner", "flood")
        assert done.exit_code == 0 and "has 2 races with other" in caplog.text
    assert Path("r.csv").read_bytes().startswith(old) and "left-hand" not in done.output
    assert [row["explorer"] for row in rows()[2:]] == added


def test_own_conditions_are_raced_and_an_edit_is_noticed():
    for noise in ("0.001", "1e-3", "0.002"):
        Path("dusty.yaml").write_text(f"ir_noise: {noise}")
        assert bench("--conditions", "dusty.yaml").exit_code == 0
    assert [row["conditions"] for row in rows()] == ["dusty.yaml"] * 2
    Path("dusty.yaml").write_text("ir_noise: 2")
    assert "line 1: ir_noise is 2, but must be" in bench("--conditions", "dusty.yaml").output


def test_python_and_the_command_take_the_same_conditions():
    Path("c.yaml").write_text("based_on: ideal\nlag: 0.02")
    mine = replace(named_conditions("ideal"), lag=0.02)
    done = CliRunner().invoke(main, "race small-1 --conditions c.yaml --json")
    result = race(load_maze("small-1"), load_robot("club"), mine)
    assert json.loads(done.stdout)["search_s"] == result.search_s
