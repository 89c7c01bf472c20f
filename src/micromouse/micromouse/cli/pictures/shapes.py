"""A maze as shapes to draw, measured in cells."""

import numpy as np
from numpy.typing import NDArray

from micromouse.maze.geometry import Floats
from micromouse.maze.walls import WALL, Maze


def wall_runs(maze: Maze, state: int) -> Floats:
    """Each unbroken run of walls in that state, as x0, y0, x1, y1. A lone post has no length."""
    runs = []
    for lattice, order in ((maze.lattice, [1, 0, 2, 0]), (maze.lattice.T, [0, 1, 0, 2])):
        edges = np.diff(np.pad(lattice[::2, 1::2] == state, ((0, 0), (1, 1))))
        lines, ends = np.nonzero(edges)
        runs.append(np.column_stack((lines[::2], ends[::2], ends[1::2]))[:, order])
    walls = np.pad(maze.lattice == state, 1)
    joined = walls[:-2:2, 1::2] | walls[2::2, 1::2] | walls[1::2, :-2:2] | walls[1::2, 2::2]
    posts = np.argwhere((maze.lattice[::2, ::2] == state) & ~joined)
    return np.vstack((*runs, posts[:, [1, 0, 1, 0]])).astype(float)


def solid_cells(maze: Maze) -> NDArray[np.intp]:
    """The (x, y) of each cell with four walls, such as a block of a block maze."""
    walls = maze.lattice == WALL
    solid = walls[:-2:2, 1::2] & walls[2::2, 1::2] & walls[1::2, :-2:2] & walls[1::2, 2::2]
    for x, y in (maze.start, *maze.goals):
        solid[y, x] = False
    return np.argwhere(solid)[:, ::-1]
