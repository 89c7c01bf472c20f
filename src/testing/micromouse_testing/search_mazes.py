"""Mazes of any wall density, and their true distances, for testing planners."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Maze


def scattered_walls(count, most=10, unknown=0.0):
    for seed in range(count):
        rng = np.random.default_rng(seed)
        width, height = rng.integers(1, most, 2).tolist()
        lattice = Maze.filled(width, height, OPEN).lattice.copy()
        lattice[rng.random(lattice.shape) < rng.uniform(0, 0.55)] = WALL
        lattice[1:-1, 1:-1][rng.random(lattice[1:-1, 1:-1].shape) < unknown] = UNKNOWN
        ends = rng.integers(0, (width, height), (rng.integers(2, 5), 2)).tolist()
        start, *goals = map(tuple, ends)
        yield Maze.from_walls(lattice, start, goals)


def true_distances(maze, unknown_is_open=False):
    """By scipy, in the form that `flood` gives."""
    size = maze.width * maze.height
    links = [
        (y * maze.width + x, to_y * maze.width + to_x)
        for y, x in np.ndindex(maze.height, maze.width)
        for _, (to_x, to_y) in maze.exits((x, y), unknown_is_open)
    ]
    ends = np.array(links, np.int32).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), (size, size))
    found = dijkstra(graph, indices=[y * maze.width + x for x, y in maze.goals], min_only=True)
    return np.where(found < np.inf, found, -1).reshape(maze.height, maze.width)
