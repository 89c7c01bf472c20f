import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from micromouse.cli.main import main
from micromouse.sim.contest_run import ContestRun
from micromouse_testing.recorded import shove

pytest.importorskip("rosbags")
RACE = "race small-1 --runs 0"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def crashing(monkeypatch):
    race = ContestRun.run
    monkeypatch.setattr(ContestRun, "run", lambda self, _: race(self, lambda _: shove(self)))


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def answer(line):
    return json.loads(run(f"{line} --json").stdout.splitlines()[-1])


def test_a_crash_explains_itself_everywhere(crashing):
    failure = answer(f"{RACE} --seed 4 --record crash --plot crash.svg")["failure"]
    assert failure["wall"] == "west wall of cell (0, 1)" and failure["estimate_error_m"] > 0.04
    close = {key: pytest.approx(value, abs=2e-6) for key, value in failure.items()}
    assert answer("replay crash")["failure"] == close
    assert "Touched: the west wall" in Path("crash.svg").read_text("utf-8")
    assert "club in small-1: seed 4" in Path("crash.svg").read_text("utf-8")
    for line, status in ((RACE, 1), ("replay crash/recording_0.mcap --out a.html", 0)):
        result = run(line)
        assert result.exit_code == status and "the west wall of cell (0, 1)" in result.output
    assert Path("crash.html").exists()


def test_a_mapper_is_run_again_from_its_file():
    assert answer(f"{RACE} --record race")["failure"] is None
    Path("mine.py").write_text(
        "from micromouse import Mapper\n"
        "class Deaf(Mapper):\n"
        "    def sense(self, stamps, ranges): pass\n"
    )
    own, same = (answer(f"replay race {how}") for how in ("--mapper mine.py:Deaf", "--robot club"))
    assert own["rerun"]["walls"] == 20 < own["recorded"]["walls"]  # the border
    assert same["rerun"] == pytest.approx(same["recorded"], abs=1e-4)
    assert answer("replay race")["rerun"] is None


def test_a_recording_replaces_only_that_of_a_simulated_race():
    assert run(f"{RACE} --record race").exit_code == run(f"{RACE} --record race").exit_code == 0
    file = Path("race/recording_0.mcap")
    file.write_bytes(
        real := file.read_bytes().replace(b"micromouse simulation", b"micromouse robot     ")
    )
    Path("theirs").mkdir()
    Path("theirs/metadata.yaml").write_text("mine")
    for folder, words in (
        ("race", "--force"),
        ("theirs", "--force"),
        (file, "is a file"),
        ("a/b", "no folder"),
    ):
        result = run(f"{RACE} --record {folder}")
        assert result.exit_code == 2 and words in result.output
    assert run(f"{RACE} --record race --force --map missing.yaml").exit_code == 2
    assert file.read_bytes() == real and Path("theirs/metadata.yaml").read_text() == "mine"
    assert run(f"{RACE} --record theirs --force").exit_code == 0


@pytest.mark.parametrize(
    ("bag", "words"), [("nowhere", "no such"), (".", "no .mcap"), ("notes.txt", "not a recording")]
)
def test_what_is_no_recording_is_named(bag, words):
    Path("notes.txt").write_text("hello")
    result = run(f"replay {bag}")
    assert result.exit_code == 2 and words in result.output


def test_only_a_bag_needs_the_extra(monkeypatch):
    for name in ("extra", "saving"):
        monkeypatch.delitem(sys.modules, f"micromouse.recording.{name}", raising=False)
    monkeypatch.setitem(sys.modules, "rosbags", None)
    assert run(f"{RACE} --plot race.html").exit_code == 0
    result = run(f"{RACE} --record race")
    assert result.exit_code == 2 and ".[bag]" in result.output
    assert not Path("race").exists()


def test_the_page_of_a_classic_race_at_500_hz_is_small():
    assert run("race classic-1 --robot racer --plot race.html").exit_code == 0
    assert Path("race.html").stat().st_size < 1e6
