from dataclasses import replace

import numpy as np

from micromouse.maze.walls import EAST, NORTH, OPEN, UNKNOWN, WALL, Maze
from micromouse.planning.cells.flood import flood, flood_route
from micromouse.planning.cells.maze_problem import maze_of_blocks
from micromouse.planning.cells.modified_flood import FloodValues
from micromouse_testing.search_mazes import scattered_walls, true_distances


def test_flood_matches_scipy():
    for maze in scattered_walls(150, unknown=0.1):
        for optimistic in (False, True):
            assert np.array_equal(flood(maze, optimistic), true_distances(maze, optimistic))


def test_ties_go_straight_ahead():
    maze = Maze.filled(3, 3, OPEN, goals=[(2, 2)])
    corners = {
        heading: flood_route(replace(maze, heading=heading), flood(maze))[2]
        for heading in (NORTH, EAST)
    }
    assert corners == {NORTH: (0, 2), EAST: (2, 0)}


def test_water_stays_inside_an_open_border():
    maze = Maze(np.full((5, 7), OPEN, np.uint8), (0, 0), ((2, 1),))
    assert flood(maze).tolist() == [[3, 2, 1], [2, 1, 0]]
    assert len(flood_route(maze, flood(maze))) == 4


def test_it_floods_a_grid_far_larger_than_a_maze():
    maze = maze_of_blocks(np.ones((3, 100_000), bool), (0, 0), [(99_999, 2)])
    assert flood(maze)[0, 0] == 100_001


def test_modified_flood_stays_right_as_walls_come_and_go():
    rng = np.random.default_rng(0)
    for maze in scattered_walls(60):
        values = FloodValues(maze)
        for _ in range(15):
            lattice = maze.lattice.copy()
            inside = lattice[1:-1, 1:-1]
            inside[rng.random(inside.shape) < 0.05] = rng.choice([OPEN, WALL, UNKNOWN])
            maze = Maze.from_walls(lattice, maze.start, maze.goals)
            values.update(maze)
            assert np.array_equal(values.distances, flood(maze, unknown_is_open=True))


def test_modified_flood_leaves_other_cells_alone():
    maze = Maze.filled(16, 16, OPEN, goals=[(0, 0)])
    lattice = maze.lattice.copy()
    lattice[1, 2 * 14] = WALL  # west of (14, 0)
    assert FloodValues(maze).update(replace(maze, lattice=lattice)) == [(14, 0), (15, 0)]
