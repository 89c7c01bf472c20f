"""A maze as shapes to draw, measured in cells."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from micromouse.maze.walls import WALL, Cell, Maze

Boxes = NDArray[np.intp]  #: rows of west, south, east, north


def wall_runs(maze: Maze, state: int) -> Boxes:
    """Each unbroken run of walls in that state, with no thickness. A lone post has no length."""
    walls = maze.lattice == state
    across = _runs(walls[::2, 1::2])[:, [1, 0, 2, 0]]
    upright = _runs(walls.T[::2, 1::2])[:, [0, 1, 0, 2]]
    near = np.pad(walls, 1)
    joined = near[:-2:2, 1::2] | near[2::2, 1::2] | near[1::2, :-2:2] | near[1::2, 2::2]
    posts = np.argwhere(walls[::2, ::2] & ~joined)[:, [1, 0, 1, 0]]
    return np.vstack((across, upright, posts))


def solid_runs(maze: Maze) -> Boxes:
    """Each row of cells that have four walls, such as the blocks of a block maze."""
    walls = maze.lattice == WALL
    solid = walls[:-2:2, 1::2] & walls[2::2, 1::2] & walls[1::2, :-2:2] & walls[1::2, 2::2]
    for x, y in (maze.start, *maze.goals):
        solid[y, x] = False
    return _runs(solid)[:, [1, 0, 2, 0]] + np.array([0, 0, 0, 1])


def cell_boxes(cells: Sequence[Cell]) -> Boxes:
    return np.tile(np.array(cells), 2) + np.array([0, 0, 1, 1])


def _runs(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The row, the first column and the column past the last, of each run of True."""
    rows, edges = np.nonzero(np.diff(np.pad(mask, ((0, 0), (1, 1)))))
    return np.column_stack((rows[::2], edges[::2], edges[1::2]))
