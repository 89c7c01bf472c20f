"""What is saved comes back the same, or else the loss is named."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from micromouse import load_maze
from micromouse.maze.formats import load_map, save_map, writing
from micromouse.maze.formats.reading import parse
from micromouse.maze.grid import FREE, OCCUPIED, OccupancyGrid
from micromouse.maze.walls import WALL
from micromouse.recording.setup import Setup
from micromouse.trajectory.trajectory import Trajectory
from micromouse_testing.strategies import CLUB, examples, mazes, numbers, pixels, poses, robots


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("saved")


@examples(60)
@given(mazes(unknown=True) | mazes(), st.sampled_from(["text", "mms", "num"]))
def test_a_maze_file_loses_something_just_when_it_says_so(maze, form):
    data, lost = writing.encode(maze, form, CLUB)
    back = parse(data, Path())
    assert (back == maze) == (not lost)
    walls = [each.assuming(WALL).lattice for each in (maze, back)]
    for rows, columns in np.s_[1::2, ::2], np.s_[::2, 1::2]:
        assert np.array_equal(*(lattice[rows, columns] for lattice in walls))


@examples(25)
@given(mazes(unknown=True))
def test_a_saved_map_keeps_its_walls_its_doubts_and_its_ends(folder, maze):
    assert load_maze(save_map(maze, folder / "maze.yaml", CLUB)) == maze


@examples(25)
@given(
    pixels(st.integers(-1, 100) | st.sampled_from([-1, FREE, OCCUPIED]), np.int8),
    numbers(0.001, 2),
    poses,
)
def test_a_saved_grid_keeps_its_pixels_and_its_place(folder, data, resolution, origin):
    back = load_map(save_map(OccupancyGrid(data, resolution, origin), folder / "grid.yaml", CLUB))
    assert np.array_equal(back.data, data)
    assert (back.resolution, *back.origin) == pytest.approx((resolution, *origin))


@examples(25)
@given(arrays(float, (3, 6), elements=st.floats(allow_nan=False, allow_infinity=False)))
def test_a_trajectory_is_saved_to_the_last_bit(folder, table):
    Trajectory(table).save_csv(folder / "run.csv")
    assert np.array_equal(np.loadtxt(folder / "run.csv", delimiter=",", skiprows=1), table)


@examples(25)
@given(robots(), st.text(), st.none() | mazes(), st.text())
def test_a_recording_keeps_its_robot_its_maze_and_any_words(robot, name, maze, note):
    setup = Setup(robot, name, maze, note)
    assert Setup.from_json(setup.to_json()) == setup
