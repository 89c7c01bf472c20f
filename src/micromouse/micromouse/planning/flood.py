"""Flood fill: every cell's distance to the goal, and the way down those distances."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.walls import UNKNOWN, WALL, Cell, Lattice, Maze, neighbour

Distances = NDArray[np.int32]  #: [y, x], in moves
UNREACHABLE = -1
TURNS = (0, 1, 3, 2)  #: quarter turns in order of preference: ahead, left, right, back


def flood(maze: Maze, unknown_is_open: bool = False) -> Distances:
    """The fewest moves from cell (x, y) to a goal, at `[y, x]`; -1 where there is no way."""
    lattice = maze.lattice
    rows, columns = lattice.shape
    distances = np.empty((rows // 2, columns // 2), np.int32)
    _flood(lattice, cell_array(maze.goals), WALL if unknown_is_open else WALL | UNKNOWN, distances)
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
    """The cells from the start to the nearest goal, given `flood(maze)`; empty if no way."""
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
def cell_array(cells: tuple[Cell, ...]) -> NDArray[np.int64]:
    """Cached: building even this small array takes half as long as flooding a contest maze."""
    return np.array(cells, np.int64)


# A queue entry packs a cell's index in the lattice and its index in the distances into one integer,
# so that one addition steps both to a neighbour.
_BITS = 32
_FIELD = (1 << _BITS) - 1


@kernel
def _flood(lattice: Lattice, goals: NDArray[np.int64], closed: int, out: Distances) -> None:
    """Breadth-first search from the goals."""
    columns = lattice.shape[1]
    width = columns // 2
    walls, distances = lattice.reshape(-1), out.reshape(-1)
    distances[:] = UNREACHABLE
    queue = np.empty(len(distances) + len(goals), np.int64)
    for i in range(len(goals)):
        x, y = goals[i, 0], goals[i, 1]
        queue[i] = (2 * y + 1) * columns + 2 * x + 1 + ((y * width + x) << _BITS)
        out[y, x] = 0
    east, north = 2 + (1 << _BITS), 2 * columns + (width << _BITS)
    head, tail = 0, len(goals)
    while head < tail:
        entry = queue[head]
        head += 1
        further = distances[entry >> _BITS] + 1
        for side, step in ((1, east), (columns, north), (-1, -east), (-columns, -north)):
            if not walls[(entry & _FIELD) + side] & closed:
                other = (entry + step) >> _BITS
                if distances[other] == UNREACHABLE:
                    distances[other] = further
                    queue[tail] = entry + step
                    tail += 1
