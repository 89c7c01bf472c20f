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


@pytest.mark.long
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


@pytest.mark.long
def test_the_notebook_runs_with_the_same_explorers(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(DOCS / "tutorial.ipynb", as_version=4)
    for language, text in blocks("tutorial.md"):
        if language == "python":
            assert text[text.index("class ") :].strip() in [cell.source for cell in notebook.cells]
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [kind for output in outputs for kind in output.get("data", {})]
    assert (shown.count("image/png"), shown.count("text/html")) == (6, 1)
    assert "'out of time'" in [output.get("data", {}).get("text/plain") for output in outputs]
    printed = "".join(output.get("text", "") for output in outputs)
    mine, flood = (re.findall(rf"{name} +([\d.]+) s", printed) for name in ("ToAndFro", "flood"))
    assert len(mine) == len(flood) == 5 and sum(map(float, mine)) < sum(map(float, flood))


def test_the_gymnasium_page():
    pytest.importorskip("gymnasium")
    names = {}
    exec(blocks("gymnasium.md")[0][1], names)
    assert names["observation"].shape == (8,) and not names["terminated"]
