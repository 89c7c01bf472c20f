import runpy
from pathlib import Path

import pytest

from micromouse import flood, load_maze, load_robot, race

EXAMPLES = Path(__file__).parents[4] / "examples"
RACES = [path for path in sorted(EXAMPLES.glob("*.py")) if path.stem not in ("learning", "mpc")]


@pytest.mark.long
@pytest.mark.parametrize("path", RACES, ids=lambda path: path.stem)
def test_it_finishes_its_race(path, capsys):
    runpy.run_path(str(path), run_name="__main__")
    printed = capsys.readouterr().out
    assert "finished=True, contacts=0" in printed or printed.startswith("finished after")


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "racer", "lab"])
def test_the_predictive_controller_tracks_about_as_well_as_the_bundled_one(name):
    maze, robot = load_maze("small-1"), load_robot(name)
    own, bundled = race(maze, robot, controller=str(EXAMPLES / "mpc.py")), race(maze, robot)
    assert own.finished, own.message
    assert own.tracking_error_m < 1.5 * bundled.tracking_error_m
    assert own.best_run_s < 1.05 * bundled.best_run_s


@pytest.mark.long
def test_the_agent_learns_a_shortest_route_and_races_it():
    pytest.importorskip("gymnasium")
    names, maze = runpy.run_path(str(EXAMPLES / "learning.py")), load_maze("small-2")
    assert names["LENGTHS"][0] > names["LENGTHS"][-1] == flood(maze)[0, 0]
    result = race(maze, load_robot("club"), stack=str(EXAMPLES / "learning.py"))
    assert result.finished, result.message
    # There and back, and it may take two more cells to stop in the goal, or to turn round in it.
    assert result.search_moves / 2 - flood(maze)[0, 0] in (0, 1, 2)
