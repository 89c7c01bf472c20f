"""`bench` on users' own files."""

import csv
import json
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from micromouse import load_maze, load_robot, race
from micromouse.cli.main import main
from micromouse.plugins.registry import EXPLORER
from micromouse.sim.conditions import named_conditions
from micromouse.sweeps.code import snapshot
from micromouse.sweeps.discovery import expand

SOUND = """
import random
from micromouse import flood

class Mouse:
    def next_cells(self, maze, cell, heading):
        print("thinking")
        if cell in maze.goals:
            return []
        far = flood(maze, unknown_is_open=True)
        ways = [other for _, other in maze.exits(cell, unknown_is_open=True)]
        return [cell, min(ways, key=lambda other: far[other[::-1]] + random.random())]
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("class").mkdir()


def hand_in(name, line='print("thinking")'):
    Path("class", name).write_text(SOUND.replace('print("thinking")', line))


def bench(*arguments):
    return CliRunner().invoke(main, ["bench", "small-1", "--out", "r.csv", *arguments])


def rows():
    with open("r.csv", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.long
def test_broken_files_fail_alone_and_come_last(monkeypatch, caplog):
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "1")
    hand_in("sound.py")
    hand_in("raises.py", "[][1]")
    hand_in("typo.py", "if")
    hand_in("crashes.py", "import os; os.abort()")
    hand_in(
        "stubborn.py",
        "import time\n        while 1:\n         try: time.sleep(9)\n         except: 0",
    )
    done = bench("--explorer", "class", "--jobs", "2", "--json")
    best, *others = json.loads(done.stdout)["summary"]
    assert done.exit_code == 1 and (best["explorer"], best["points"]) == ("class/sound.py", 100)
    assert [(row["points"], row["place"], row["search_s"]) for row in others] == [(0, 2, None)] * 4
    messages = {Path(row["explorer"]).stem: row["message"] for row in rows()}
    assert "IndexError: list index out of range (raises.py, line 7)" in messages["raises"]
    assert "SyntaxError" in messages["typo"] and "Abort" in messages["crashes"]
    assert "did not return" in messages["stubborn"]
    assert 'raises.py", line 7, in next_cells' in caplog.text


def test_an_edit_is_raced_again_and_a_race_replays():
    hand_in("a.py", "import helper")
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


def test_a_pattern_names_a_class_in_each_file():
    hand_in("a.py")
    hand_in("b.py")
    assert expand(EXPLORER, "class/*.py:Mouse").names == ["class/a.py:Mouse", "class/b.py:Mouse"]


def test_a_worker_needs_none_of_the_files():
    hand_in("a.py")
    Path("class/b.py").write_text("from a import Mouse")
    code = snapshot(EXPLORER, "class/b.py:Mouse")
    shutil.rmtree("class")
    assert EXPLORER.find(code.choice()).__name__ == "Mouse"


@pytest.mark.long
def test_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    hand_in("sound.py")
    hand_in("crashes.py", "import os; os._exit(0)")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        bench("--explorer", "class", "--scheduler", cluster.scheduler_address)
    assert sorted((row["explorer"], row["finished"]) for row in rows()) == [
        ("class/crashes.py", "False"),
        ("class/sound.py", "True"),
    ]


def test_an_older_file_is_kept_whole_and_its_rows_are_not_ranked(caplog):
    old = Path(__file__).with_name("results-0.1.0.csv").read_bytes()
    Path("r.csv").write_bytes(old)
    for _ in range(2):
        done = bench("--planner", "fastest", "--planner", "flood", "--jobs", "1")
        assert done.exit_code == 0 and "has 2 races with other" in caplog.text
    assert Path("r.csv").read_bytes().startswith(old) and "left-hand" not in done.output
    assert [row["explorer"] for row in rows()[2:]] == ["fastest", "fastest --planner flood"]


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
