import math
import re

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence

from micromouse import load_maze, load_robot, outputs
from micromouse.contest.failure import TOUCHED, Moment, explain_contact
from micromouse.maze.formats import parse_maze
from micromouse.maze.walls import WALL
from micromouse.planning.planners import plan
from micromouse.trajectory.trajectory import Trajectory
from micromouse.viz import palette, plot_race
from micromouse.viz.shapes import solid_runs, wall_runs

MAZE, CLUB = load_maze("small-1"), load_robot("club")


def pixels_of(image, colour):
    return int((np.array(image.convert("RGB")) == ImageColor.getrgb(colour)).all(axis=2).sum())


@pytest.fixture(scope="module")
def race():
    run = plan(MAZE, CLUB, "flood").run
    trace = run.then(run)
    maps = [(0.0, MAZE.unexplored()), (run.duration, MAZE)]
    return trace, [(run.duration, trace.duration)], maps


def test_walls_merge_into_runs():
    maze = parse_maze("o---o---o---o\n| S     |   |\no   o   o---o\n|         G |\no---o---o---o")
    assert sorted(wall_runs(maze, WALL).tolist()) == [
        [0, 0, 0, 2], [0, 0, 3, 0], [0, 2, 3, 2], [1, 1, 1, 1], [2, 1, 2, 2],
        [2, 1, 3, 1], [3, 0, 3, 2]
    ]  # fmt: skip
    assert solid_runs(maze).tolist() == [[2, 1, 3, 2]]


def test_a_still_picture_has_the_maze_and_the_run(race, tmp_path):
    plot_race(tmp_path / "race.png", MAZE, CLUB, *race)
    with Image.open(tmp_path / "race.png") as image:
        assert all(pixels_of(image, colour) > 100 for colour in (palette.WALL, palette.GOAL))
        assert pixels_of(image, "#440154") > 0  # the colour of standing still


def test_the_time_shown_is_from_the_start_cell_to_the_goal(race, tmp_path):
    plot_race(tmp_path / "race.svg", MAZE, CLUB, *race)
    shown = re.search(r"best speed run ([.\d]+) s", (tmp_path / "race.svg").read_text("utf-8"))
    launch = math.sqrt(CLUB.cell / CLUB.accel)  # over half a cell
    assert float(shown[1]) == pytest.approx(plan(MAZE, CLUB, "flood").time - launch, abs=0.02)


@pytest.mark.long
def test_an_animation_shows_the_map_as_it_is_learnt(race, tmp_path):
    plot_race(tmp_path / "race.gif", MAZE, CLUB, *race)
    with Image.open(tmp_path / "race.gif") as image:
        first, *_, last = (frame.copy() for frame in ImageSequence.Iterator(image))
    assert pixels_of(first, palette.UNKNOWN) > 10 * pixels_of(last, palette.UNKNOWN)
    assert pixels_of(first, palette.WALL) < pixels_of(last, palette.WALL)
    assert pixels_of(last, palette.ROUTE) > 100  # the robot


@pytest.mark.parametrize("name", ["race.svg", "race.gif"])
def test_a_race_that_ended_at_once_can_be_drawn(name, tmp_path):
    plot_race(tmp_path / name, MAZE, CLUB, Trajectory(np.array([[0, 0.09, 0.09, 0, 0, 0]])), [], [])
    assert (tmp_path / name).read_bytes().startswith((b"<?xml", b"GIF8"))


@pytest.mark.long
@pytest.mark.parametrize("form", ["svg", "pdf", "gif"])
def test_a_crash_is_drawn_with_its_run_and_its_reasons(race, form, tmp_path):
    trace, runs, maps = race
    trace = Trajectory(trace.table[trace.t < runs[0][0] + 0.3])
    x, y, yaw = trace.end_pose
    moment = Moment(trace.t[-1], "speed run", 0.7, (x, y, yaw), (x, y, yaw), (0.046, y, yaw))
    failure, path = explain_contact(moment, CLUB, MAZE, MAZE), tmp_path / f"race.{form}"
    plot_race(path, MAZE, CLUB, trace, runs, maps, "club in $x$, seed 3", failure, TOUCHED)
    assert outputs.PICTURE.recognise(path)
    if form == "svg":
        drawn = path.read_text("utf-8")
        assert all(words in drawn for words in ("club in $x$, seed 3", TOUCHED, "Touched: the"))
        assert "stroke: #fde725" in drawn  # the colour of the run at its fastest
