import runpy
from pathlib import Path

import pytest

from micromouse import flood, load_maze

EXAMPLES = Path(__file__).parents[4] / "examples"
RACES = [path for path in sorted(EXAMPLES.glob("*.py")) if path.stem != "learning"]


@pytest.mark.parametrize("path", RACES, ids=lambda path: path.stem)
def test_it_finishes_its_race(path, capsys):
    runpy.run_path(str(path), run_name="__main__")
    printed = capsys.readouterr().out
    assert "finished=True, contacts=0" in printed or printed.startswith("finished after")


def test_the_agent_learns_a_shortest_route():
    pytest.importorskip("gymnasium")
    lengths = runpy.run_path(str(EXAMPLES / "learning.py"))["learn"]("small-2")
    assert lengths[0] > lengths[-1] == flood(load_maze("small-2"))[0, 0]
