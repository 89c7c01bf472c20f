"""A whole robot of a user's own, under the same timekeeper."""

import json
import math
from pathlib import Path

import pytest
from click.testing import CliRunner

from micromouse import OPEN, InputError, Maze, Rules, Stack, load_recording, load_robot, race
from micromouse.cli.main import main
from micromouse.maze.generator import generate

CLUB, CORRIDOR = load_robot("club"), Maze.filled(1, 3, OPEN, goals=[(0, 2)])
EXAMPLE = Path(__file__).parents[4] / "examples" / "stack.py"


def blind(speed=0.3, stop_after=1.7, answer=None):
    class Blind:
        """Only what the interface asks for. It drives straight on for so many cells."""

        def __init__(self, course, robot):
            self.done = False

        def step(self, time, odometry, yaw_rate, stamps, ranges):
            self.done = odometry[0] > stop_after * CLUB.cell
            return answer() if answer and time > 0.5 else (min(speed, 3 * time), 0.0)

    return Blind


def test_step_and_done_are_enough():
    result = race(CORRIDOR, CLUB, "ideal", stack=blind())
    assert result.finished and result.search_moves == 2
    assert result.score_s == pytest.approx(CLUB.cell / 0.3, abs=0.02)


def test_the_bundled_stack_as_a_users_class_has_the_same_runs_under_the_races_rules():
    class Mine(Stack):
        pass

    maze, settings = generate(5, 5, 1), {"rules": "apec", "runs": 2}
    ours, theirs = race(maze, CLUB, **settings), race(maze, CLUB, stack=Mine, **settings)
    assert theirs.finished and theirs.best_run_s == pytest.approx(ours.best_run_s)
    assert theirs.score_s == pytest.approx(ours.score_s, abs=0.005)


@pytest.mark.parametrize(
    ("stack", "message"),
    [
        (blind(stop_after=0.8), "done in (0, 1), short of the goal"),
        (blind(stop_after=9), "touched a wall"),
        (blind(speed=3.0, stop_after=2.0), "touched a wall"),
        (blind(speed=0.0), "has stayed in cell (0, 0)"),
        (blind(answer=lambda: 1 / 0), "the stack raised ZeroDivisionError"),
        (blind(answer=lambda: (math.nan, 0)), "NaN"),
    ],
)
def test_a_failure_is_named(stack, message):
    result = race(CORRIDOR, CLUB, "ideal", stack=stack)
    assert not result.finished and message in result.message and result.failure


def test_the_time_limit_holds():
    result = race(CORRIDOR, CLUB, stack=blind(speed=0.05), rules=Rules(time_limit=2))
    assert result.message == "out of time" and result.score_s is None


def test_it_takes_no_parts():
    with pytest.raises(InputError, match="takes no explorer"):
        race(CORRIDOR, CLUB, stack=blind(), explorer="flood")


@pytest.mark.long
def test_the_command_records_it(tmp_path):
    pytest.importorskip("rosbags")
    words = ["race", "small-1", "--stack", str(EXAMPLE), "--json", "--record", tmp_path / "bag"]
    done = CliRunner().invoke(main, [*map(str, words), "--plot", str(tmp_path / "page.html")])
    assert done.exit_code == 0 and json.loads(done.stdout)["score_s"] > 0
    assert load_recording(tmp_path / "bag").ending == "finished"
