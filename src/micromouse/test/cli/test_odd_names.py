"""Maze names that are more than a plain path."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from micromouse.cli.main import main
from micromouse.resources import MAZES, find


def run(*words):
    done = CliRunner().invoke(main, words)
    assert done.exit_code == 0, f"{done.output}\n{done.exception!r}"
    return done.output


@pytest.mark.parametrize(
    "command",
    ["solve --plot a.svg", "race --plot a.png", "race --plot a.html", "explain --out a.html"],
)
def test_a_file_name_that_is_not_utf_8(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    shutil.copy(find("small-1", MAZES), name := os.fsdecode(b"caf\xe9.txt"))
    run(*command.split(), name)
    assert Path(command.split()[-1]).stat().st_size > 1000


def test_a_choice_after_the_name_is_taken_by_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a:b.c").write_text("int a[] = {14, 9, 14, 3};\nint b[] = {14, 8, 9, 14, 2, 3};\n")
    run("convert", "a:b.c:b", "b.num")
    assert len(Path("b.num").read_text().splitlines()) == 6
    assert "2 moves" in run("solve", "a:b.c:b", "--goal", "1,1", "--planner", "flood")
