import numpy as np
import pytest

from micromouse import InputError, flood, load_maze
from micromouse.maze.generator import generate
from micromouse.maze.walls import EAST, NORTH, OPEN, WALL, centre_cells, neighbour
from micromouse.resources import MAZES, bundled

SIZES = [(w, h) for w in range(3, 10) for h in range(3, 10)] + [
    (16, 16),
    (32, 32),
    (3, 40),
    (21, 5),
]


def follower_arrives(maze, hand):
    cell, heading = maze.start, NORTH
    for _ in range(4 * maze.width * maze.height):
        ways = ((heading + hand * turn) % 4 for turn in (1, 0, -1, 2))
        heading = next(way for way in ways if maze.wall(cell, way) == OPEN)
        cell = neighbour(cell, heading)
        if cell in maze.goals:
            return True
    return False


def check_legal(maze):
    lattice = maze.lattice
    assert (lattice[[0, -1]] == WALL).all() and (lattice[:, [0, -1]] == WALL).all()
    assert maze.start == (0, 0)
    assert (maze.wall((0, 0), NORTH), maze.wall((0, 0), EAST)) == (OPEN, WALL)
    assert list(maze.goals) == centre_cells(maze.width, maze.height)
    assert sum(cell not in maze.goals for goal in maze.goals for _, cell in maze.exits(goal)) == 1
    assert (flood(maze) >= 0).all()
    touched = lattice[1:-2:2, 2:-1:2] | lattice[3::2, 2:-1:2]
    touched |= lattice[2:-1:2, 1:-2:2] | lattice[2:-1:2, 3::2]
    assert np.count_nonzero(touched == OPEN) == (len(maze.goals) == 4)
    if min(maze.width, maze.height) >= 5:
        assert not follower_arrives(maze, 1) and not follower_arrives(maze, -1)
        openings = np.count_nonzero(lattice[1::2, ::2] == OPEN) + (lattice[::2, 1::2] == OPEN).sum()
        loops = openings - (maze.width * maze.height - 1) - (len(maze.goals) == 4)
        assert loops >= 1


@pytest.mark.parametrize("size", SIZES)
def test_every_maze_is_legal(size):
    for seed in range(6):
        check_legal(generate(*size, seed))


@pytest.mark.parametrize("name", bundled(MAZES))
def test_the_bundled_mazes_are_legal(name):
    check_legal(load_maze(name))


def test_the_seed_decides():
    assert generate(16, 16, 5) == generate(16, 16, 5) != generate(16, 16, 6)


@pytest.mark.parametrize("size", [(2, 5), (5, 0), (257, 16)])
def test_impossible_sizes(size):
    with pytest.raises(InputError, match="3 to 256"):
        generate(*size)
