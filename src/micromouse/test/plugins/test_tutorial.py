"""The tutorial, done as it is written. Its launch command is run by the ROS tests."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from micromouse.cli.main import main

DOCS = Path(__file__).parents[4] / "docs"


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = []
    for language, text in blocks("tutorial.md"):
        if language == "python":
            Path(text.split()[1]).write_text(text)
        elif text.startswith("micromouse"):
            command, _, failure = text.strip().partition("  # ")
            done = CliRunner().invoke(main, shlex.split(command)[1:])
            assert done.exit_code == bool(failure) and failure in done.stdout, done.output
            printed.append(done.stdout)
    _, pacing, ranking = printed
    assert re.search(r"cell \([01], 1\)", pacing) and Path("greedy.png").exists()
    assert re.search(r"mine.py +1-2 .* 5/5 .*\nflood +1-2 .* 5/5", ranking)


def test_the_gymnasium_page():
    pytest.importorskip("gymnasium")
    names = {}
    exec(blocks("gymnasium.md")[0][1], names)
    assert names["observation"].shape == (8,) and not names["terminated"]
