from dataclasses import replace

import numpy as np
import pytest

from micromouse import InputError, load_maze
from micromouse.maze.grid import OccupancyGrid, locate_maze, to_grid
from micromouse.maze.walls import WALL
from micromouse_testing.random_mazes import any_maze

MAZE = load_maze("classic-1")


def photograph(maze, resolution, offset):
    """As another program would draw it: a pixel is occupied if a wall covers its centre."""
    side = np.arange(int(3.3 / resolution)) * resolution + resolution / 2 - offset
    line = np.rint(side / 0.18).astype(int)
    index = np.where(abs(side - line * 0.18) <= 0.006, 2 * line, 2 * (side // 0.18) + 1).astype(int)
    inside = (index >= 0) & (index <= 32)
    data = np.where(maze.lattice[np.ix_(index.clip(0, 32), index.clip(0, 32))] == WALL, 100, 0)
    return np.where(np.outer(inside, inside), data, -1).astype(np.int8)


@pytest.mark.parametrize("pitch", [(0.18, 0.012), (0.09, 0.006), (0.25, 0.02)])
def test_a_maze_comes_back_from_its_grid(pitch):
    for seed in range(40):
        maze = any_maze(seed)
        found, corner = locate_maze(to_grid(maze, *pitch), *pitch, maze.start, maze.goals)
        assert found == maze and corner == pytest.approx((0, 0, 0), abs=pitch[1] / 2)


def test_the_grid_lies_in_the_maze_frame():
    grid = to_grid(MAZE, 0.18, 0.012)
    assert grid.data.shape == (241, 241)
    assert [grid.data[grid.pixel_at((x, 0.09))] for x in (0.173, 0.175, 0.185, 0.187)] == [
        0,
        100,
        100,
        0,
    ]


@pytest.mark.parametrize("resolution", [0.004, 0.005, 0.007, 0.01, 0.012])
def test_a_maze_is_found_in_any_publishers_picture(resolution):
    grid = OccupancyGrid(photograph(MAZE, resolution, 0.2013), np.float32(resolution), (1, 2, 0))
    maze, corner = locate_maze(grid, 0.18, 0.012)
    assert maze == MAZE
    assert corner == pytest.approx((1.2013, 2.2013, 0), abs=resolution)


def test_occupied_may_be_one():
    grid = to_grid(MAZE, 0.18, 0.012)
    assert locate_maze(replace(grid, data=grid.data // 100), 0.18, 0.012)[0] == MAZE


@pytest.mark.parametrize(("pixel", "value"), [((22, 22), 100), ((0, 7), 0), ((7, 15), 0)])
def test_what_a_maze_cannot_hold_is_no_maze(pixel, value):
    grid = to_grid(MAZE, 0.18, 0.012)
    grid.data[pixel] = value
    assert locate_maze(grid, 0.18, 0.012) is None


def test_a_turned_origin():
    grid = OccupancyGrid(np.zeros((2, 4), np.int8), 0.5, (1, 1, np.pi / 2))
    assert grid.pixel_at((0.4, 2.9)) == (1, 3)
    assert grid.pixel_at((1.1, 1.1)) is None
    assert grid.to_metres(np.array([4.0, 2.0])) == pytest.approx((0, 3))


@pytest.mark.parametrize(
    ("shape", "resolution", "origin"),
    [((0, 3), 1, 0), ((1, 8193), 1, 0), ((2, 2), 0, 0), ((2, 2), np.nan, 0), ((2, 2), 1, np.inf)],
)
def test_impossible_grids(shape, resolution, origin):
    with pytest.raises(InputError):
        OccupancyGrid(np.zeros(shape, np.int8), resolution, (origin, 0, 0))
