"""Mazes that follow no contest rule, for property tests."""

import numpy as np

from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Maze


def any_maze(seed, size=None, unknown=True, ends=True):
    rng = np.random.default_rng(seed)
    width, height = size or rng.integers(1, 12, 2).tolist()
    lattice = np.full((2 * height + 1, 2 * width + 1), WALL)
    states = [OPEN, OPEN, WALL, UNKNOWN][: 3 + unknown]
    lattice[1:-1, 1:-1] = rng.choice(states, (2 * height - 1, 2 * width - 1))
    start, *goals = map(tuple, rng.integers((width, height), size=(rng.integers(2, 5), 2)).tolist())
    return Maze.from_walls(lattice, start, goals) if ends else Maze.from_walls(lattice)
