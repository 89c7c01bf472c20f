"""Flood fill: every cell's distance to the goal, and the way down those distances."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.walls import OPEN, STEPS, UNKNOWN, WALL, Cell, Lattice, Maze

Distances = NDArray[np.int32]  #: [y, x], in moves
UNREACHABLE = -1
TURNS = (0, 1, 3, 2)  #: quarter turns in order of preference: ahead, left, right, back
_CLOSED = {False: WALL | UNKNOWN, True: WALL}  # the bits that block, by `unknown_is_open`


def flood(maze: Maze, unknown_is_open: bool = False) -> Distances:
    """The fewest moves from cell (x, y) to a goal, at `[y, x]`; -1 where there is no way."""
    return _flood(maze.lattice, cell_array(maze.goals), _CLOSED[unknown_is_open])


def downhill(
    maze: Maze, distances: Distances, cell: Cell, heading: int, unknown_is_open: bool = False
) -> int:
    """The heading that leads one move nearer to the goal. Ties go straight ahead."""
    return _downhill(maze.lattice, distances, *cell, heading, _CLOSED[unknown_is_open])


def least_turn(ways: list[int], heading: int) -> int:
    """Of some headings, the one that a robot facing `heading` prefers."""
    return min(ways, key=lambda way: TURNS.index((way - heading) % 4))


def flood_route(maze: Maze, distances: Distances) -> list[Cell]:
    """The cells from the start to the nearest goal, given `flood(maze)`; empty if no way."""
    cells = _descend(maze.lattice, distances, *maze.start, maze.heading)
    return [(x, y) for x, y in cells.tolist()]


@lru_cache(maxsize=64)
def cell_array(cells: tuple[Cell, ...]) -> NDArray[np.int64]:
    """Cached: building even this small array takes half as long as flooding a contest maze."""
    return np.array(cells, np.int64)


@kernel
def _downhill(
    lattice: Lattice, distances: Distances, x: int, y: int, heading: int, closed: int
) -> int:
    height, width = distances.shape
    for turn in TURNS:
        way = (heading + turn) % 4
        dx, dy = STEPS[way]
        if lattice[2 * y + 1 + dy, 2 * x + 1 + dx] & closed != OPEN:
            continue
        if (
            0 <= x + dx < width
            and 0 <= y + dy < height
            and distances[y + dy, x + dx] == distances[y, x] - 1
        ):
            return way
    raise ValueError("no neighbour of this cell is nearer to the goal")


@kernel
def _descend(
    lattice: Lattice, distances: Distances, x: int, y: int, heading: int
) -> NDArray[np.int64]:
    cells = np.empty((distances[y, x] + 1, 2), np.int64)
    for i in range(len(cells)):
        if i > 0:
            heading = _downhill(lattice, distances, x, y, heading, WALL | UNKNOWN)
            x, y = x + STEPS[heading][0], y + STEPS[heading][1]
        cells[i, 0], cells[i, 1] = x, y
    return cells


# A queue entry packs a cell's index in the lattice and its index in the distances into one integer,
# so that one addition steps both to a neighbour.
_BITS = 32
_FIELD = (1 << _BITS) - 1


@kernel
def _flood(lattice: Lattice, goals: NDArray[np.int64], closed: int) -> Distances:
    """Breadth-first search from the goals, in which water passes through each opening once.

    A maze makes every `if` a coin toss for the processor, so the walls are tested by none.
    Its indices are unsigned, which spares numba the test for a negative one.
    """
    rows, columns = lattice.shape
    states = lattice.reshape(-1)
    gaps = np.empty(len(states), np.uint8)
    for i in range(len(states)):
        gaps[i] = states[i] & np.uint8(closed) == OPEN  # in bytes, 16 go at a time
    gaps[:columns] = gaps[-columns:] = gaps[::columns] = gaps[columns - 1 :: columns] = 0
    out = np.full((rows // 2, columns // 2), UNREACHABLE, np.int32)
    distances = out.reshape(-1).view(np.uint32)  # in which UNREACHABLE is the greatest number

    width = columns // 2
    queue = np.empty(2 * len(distances) + len(goals), np.int64)
    for i in range(len(goals)):
        x, y = goals[i, 0], goals[i, 1]
        queue[i] = (2 * y + 1) * columns + 2 * x + 1 + ((y * width + x) << _BITS)
    east, north = 2 + (1 << _BITS), 2 * columns + (width << _BITS)
    head, tail = 0, len(goals)
    distance, wave_end = 0, tail  # the queue's entries up to `wave_end` are this far from a goal
    while head < tail:
        entry = queue[np.uint64(head)]
        cell = np.uint64(entry >> _BITS)
        distances[cell] = min(distances[cell], distance)  # the first arrival stands
        for side, step in ((1, east), (columns, north), (-1, -east), (-columns, -north)):
            wall = np.uint64((entry & _FIELD) + side)
            queue[np.uint64(tail)] = entry + step  # write the neighbour down, then keep it or not
            tail += int(gaps[wall])
            gaps[wall] = 0
        head += 1
        if head == wave_end:  # the compiler makes this a conditional move
            distance, wave_end = distance + 1, tail
    return out
