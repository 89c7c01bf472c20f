"""The commands with the names that Windows lacks taken out of Python."""

import shlex
import sys

import pytest

from micromouse_testing.entrants import hand_in, rows, start, without_posix

pytestmark = pytest.mark.long


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    environment = without_posix(tmp_path) | {"MICROMOUSE_CALL_LIMIT": "3"}
    return lambda *words: "".join(start(*words, env=environment).communicate())


def test_bench_races_files_and_mms_programs(run, tmp_path):
    hand_in("class/sound.py", top="assert not hasattr(os, 'fork')")
    hand_in("class/stuck.py", "time.sleep(1e5)")
    (tmp_path / "Main.py").write_text("print('moveForward'); input(); print('fly'); input()")
    mms = f"mms:{shlex.join([sys.executable, 'Main.py'])}"
    said = run("bench", "small-1", "--explorer", "class", "--explorer", mms, "--out", "r.csv")
    sound, stuck, program = sorted(rows(), key=lambda row: row["explorer"])
    assert sound["finished"] == "True", said
    assert "did not return within 3 s (stuck.py, line 6)" in stuck["message"]
    assert "no move in 3 s, after sending 'fly'" in program["message"]


def test_calibrate_gets_as_far_as_the_port(run):
    said = run("calibrate", "auto", "--robot", "lab", "--port", "absent", "--out", "mine.yaml")
    assert "cannot open absent" in said


def test_emulate_says_what_it_needs(run):
    assert "needs a pseudo-terminal" in run("emulate", "small-1")
