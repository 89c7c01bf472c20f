"""What draws itself, what draws onto a user's axes, and what a race's result holds."""

import html
import io
import pickle
import random
import re
from dataclasses import asdict

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageColor

from micromouse import InputError, draw, fastest_route, load_maze, load_robot, race
from micromouse.maze.formats import parse_maze
from micromouse.maze.grid import to_grid
from micromouse.trajectory.trajectory import Trajectory
from micromouse.viz import palette

MAZE, CLUB = load_maze("small-1"), load_robot("club")
LINE = Trajectory(np.linspace([0, 2, 3, 0, 0, 0], [1, 4, 3.5, 0, 2, 0], 20))


@pytest.fixture(scope="module")
def result():
    return race(MAZE, CLUB, seed=2)


def test_a_maze_prints_as_a_drawing():
    assert parse_maze(str(MAZE)) == MAZE
    assert repr(MAZE) == "<Maze 5x5, start (0, 0), goals [(2, 2)]>"


@pytest.mark.parametrize(
    ("thing", "colour"),
    [(MAZE, palette.GOAL), (to_grid(MAZE, 0.18, 0.012), palette.WALL), (LINE, palette.LINES[1])],
)
def test_it_draws_itself(thing, colour):
    pixels = np.asarray(Image.open(io.BytesIO(thing._repr_png_())).convert("RGB"))
    assert (pixels == ImageColor.getrgb(colour)).all(axis=2).sum() > 20


def test_a_result_has_its_path_its_map_and_its_signals(result):
    assert result.trace.t[-1] == pytest.approx(result.simulated_s, abs=0.02)
    assert result.trace.table[0, 1:3] == pytest.approx([0.09, 0.09], abs=0.004)
    assert result.maze == result.recording.maze_at() != MAZE.unexplored()
    assert len(result.recording.ranges["left"].range) > 100
    at_once = race(MAZE, CLUB, seed=2, record=True)
    assert at_once == result and np.array_equal(at_once.trace.table, result.trace.table)
    assert asdict(result)["finished"] and pickle.loads(pickle.dumps(result)).maze == result.maze


def test_code_that_does_not_repeat_is_recorded_as_it_races():
    noise, commands = random.Random(0), []

    def shaky(reference, pose):
        commands.append(reference)
        return reference.v, reference.w + noise.gauss(0, 1)

    result = race(MAZE, CLUB, controller=shaky)
    count = len(commands)
    assert result.trace.t[-1] == pytest.approx(result.simulated_s, abs=0.02)
    assert len(commands) == count > 0


def test_a_result_shows_as_the_replay_page(result):
    (page,) = re.fullmatch(
        r'<iframe [^<>]* srcdoc="([^"]*)"></iframe>', result._repr_html_()
    ).groups()
    assert html.unescape(page) == result.replay_html()
    assert page.startswith("&lt;!DOCTYPE html")


def test_a_long_path_is_not_thinned_into_chords():
    turns = np.linspace(0, 2000, 60_000)
    circles = Trajectory.from_columns(
        turns, *[0.09 * f(turns) for f in (np.cos, np.sin)], *[turns] * 3
    )
    (line,) = draw(circles, ax=Figure().subplots()).collections
    assert np.hypot(*np.mean(line.get_segments(), axis=1).T).min() > 0.089


def test_drawing_onto_ones_own_axes(result):
    left, middle, right = (figure := Figure()).subplots(1, 3)
    route = fastest_route(MAZE, CLUB)
    assert draw(MAZE, route, ax=left, robot=load_robot("halfsize")) is left
    np.testing.assert_allclose(left.lines[0].get_xydata(), (route.cells + 0.5) * 0.09)
    assert left.get_xlim() == pytest.approx((0, 0.45), abs=0.01)
    draw(LINE, ax=middle, colorbar=False)
    assert middle.get_xlim() == pytest.approx((2, 4), abs=0.15) and len(figure.axes) == 3
    draw(result, ax=right)
    assert right.get_xlim() == pytest.approx((0, 0.9), abs=0.02) and len(figure.axes) == 4
    with pytest.raises(InputError, match="cannot draw str"):
        draw("small-1", ax=right)
