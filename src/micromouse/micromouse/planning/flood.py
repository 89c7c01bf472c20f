"""Flood fill: every cell's distance to the goal, and the way down those distances."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Cell, Lattice, Maze, neighbour

Distances = NDArray[np.int32]  #: [y, x], in moves
UNREACHABLE = -1
TURNS = (0, 1, 3, 2)  #: quarter turns in order of preference: ahead, left, right, back


def flood(maze: Maze, unknown_is_open: bool = False) -> Distances:
    """The fewest moves from cell (x, y) to a goal, at `[y, x]`; -1 where there is no way."""
    lattice = maze.lattice
    rows, columns = lattice.shape
    distances = np.empty((rows // 2, columns // 2), np.int32)
    _flood(lattice, _as_array(maze.goals), WALL if unknown_is_open else WALL | UNKNOWN, distances)
    return distances


def downhill(
    maze: Maze, distances: Distances, cell: Cell, heading: int, unknown_is_open: bool = False
) -> int:
    """The heading that leads one move nearer to the goal. Ties go straight ahead."""
    nearer = distances[cell[1], cell[0]] - 1
    ways = [way for way, (x, y) in maze.exits(cell, unknown_is_open) if distances[y, x] == nearer]
    return least_turn(ways, heading)


def least_turn(ways: list[int], heading: int) -> int:
    """Of some headings, the one that a robot facing `heading` prefers."""
    return min(ways, key=lambda way: TURNS.index((way - heading) % 4))


def flood_route(maze: Maze, distances: Distances) -> list[Cell]:
    """The cells from the start to the nearest goal, given `flood(maze)`; none if there is no way."""
    cell, heading = maze.start, maze.heading
    moves = distances[cell[1], cell[0]]
    if moves == UNREACHABLE:
        return []
    cells = [cell]
    for _ in range(moves):
        heading = downhill(maze, distances, cell, heading)
        cell = neighbour(cell, heading)
        cells.append(cell)
    return cells


@lru_cache(maxsize=64)
def _as_array(cells: tuple[Cell, ...]) -> NDArray[np.int64]:
    # Building even this small array would take half as long as flooding a contest maze.
    return np.array(cells, np.int64)


# A queue entry packs three counters into one integer, so that one addition steps to a neighbour:
# the cell's index in the lattice, its index in the distances, and its distance.
_BITS = 20
_FIELD = (1 << _BITS) - 1


@kernel
def _flood(lattice: Lattice, goals: NDArray[np.int64], closed: int, out: Distances) -> None:
    """Breadth-first search from the goals, in which water passes through each opening once."""
    rows, columns = lattice.shape
    width = columns // 2
    states = lattice.reshape(-1)
    gaps = np.empty(len(states), np.uint8)
    for i in range(len(states)):
        gaps[i] = states[i] & closed == OPEN
    for column in range(columns):
        gaps[column] = gaps[len(gaps) - 1 - column] = 0
    for row in range(rows):
        gaps[row * columns] = gaps[row * columns + columns - 1] = 0
    distances = out.reshape(-1)
    distances[:] = UNREACHABLE

    queue = np.empty(2 * len(distances) + len(goals), np.int64)
    for i in range(len(goals)):
        x, y = goals[i, 0], goals[i, 1]
        queue[i] = (2 * y + 1) * columns + 2 * x + 1 + ((y * width + x) << _BITS)
    further = 1 << 2 * _BITS
    east, north = 2 + (1 << _BITS), 2 * columns + (width << _BITS)
    head, tail = 0, len(goals)
    while head < tail:
        entry = queue[np.uint64(head)]
        head += 1
        # A maze makes every branch a coin toss, so write each neighbour down, then keep it or not.
        for side, step in ((1, east), (columns, north), (-1, -east), (-columns, -north)):
            wall = np.uint64((entry & _FIELD) + side)  # unsigned: no test for a negative index
            queue[np.uint64(tail)] = entry + step + further
            tail += int(gaps[wall])
            gaps[wall] = 0
    for i in range(tail - 1, -1, -1):  # backwards, so that the first arrival in a cell stands
        entry = queue[np.uint64(i)]
        distances[(entry >> _BITS) & _FIELD] = entry >> 2 * _BITS
