"""The best way to get somewhere while the map still has gaps."""

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Cell, Lattice, Maze
from micromouse.planning.bucket_queue import new_queue, pop, push, remove

# What the search minimises: driving time, in tenths of a move straight on. These shares of it are
# much the same for slow and for quick robots.
MOVE, TURN, U_TURN = 10, 3, 30
_TURNING = (0, TURN, U_TURN, TURN)  # by quarter turns
_RULED_OUT = 60  # for a wall that the rules imply: nearly always there, but worth a look at last
_NEVER = 1 << 30

#: For each, its row and column in the lattice, and a penalty that is added to the way there
Places = NDArray[np.int64]


def travel(
    maze: Maze, cell: Cell, heading: int, targets: Places, unknown_penalty: int = 0
) -> list[Cell]:
    """The cells from this one to the nearest target; none if walls shut them all off.

    A target is a cell to enter, or a wall to cross. Each unknown wall on the way costs
    `unknown_penalty`, which is negative if there is something to learn.
    """
    cells = _travel(maze.lattice, *cell, heading, targets, unknown_penalty)
    return list(zip(cells[:, 0].tolist(), cells[:, 1].tolist(), strict=True))


def places(cells: tuple[Cell, ...]) -> Places:
    return np.array([(2 * y + 1, 2 * x + 1, 0) for x, y in cells], np.int64)


@kernel
def _travel(
    lattice: Lattice, x: int, y: int, facing: int, targets: Places, unknown_penalty: int
) -> NDArray[np.int64]:
    """Cheapest first, over states that are a cell and the heading on which it was entered."""
    rows, columns = lattice.shape
    walls = lattice.reshape(-1)
    penalty = np.full(len(walls), _NEVER, np.int32)
    for i in range(len(targets)):
        penalty[targets[i, 0] * columns + targets[i, 1]] = targets[i, 2]
    steps = (1, columns, -1, -columns)
    cost = np.full(4 * len(walls), _NEVER, np.int32)
    parent = np.empty(len(cost), np.int32)
    queue, ring = new_queue(len(cost), float(MOVE + U_TURN + max(unknown_penalty, 0) + _RULED_OUT))

    state = 4 * ((2 * y + 1) * columns + 2 * x + 1) + facing
    cost[state], parent[state] = 0, -1
    waiting, level, last, best = 1, int(np.int64(0)), -1, _NEVER
    push(queue, ring, state, level)
    while waiting and level < best:
        state = pop(queue, ring, level)
        if state < 0:
            level += 1
            continue
        waiting -= 1
        place, heading = state >> 2, state & 3
        crossed = penalty[place - steps[heading]] if parent[state] >= 0 else _NEVER
        if level + min(penalty[place], crossed) < best:
            last, best = state, level + min(penalty[place], crossed)
        for way in range(4):
            wall = place + steps[way]
            row, column = divmod(wall, columns)
            if walls[wall] == WALL or not (0 < row < rows - 1 and 0 < column < columns - 1):
                continue
            total = level + MOVE + _TURNING[(way - heading) & 3]
            if walls[wall] == UNKNOWN and penalty[wall] == _NEVER:
                total += unknown_penalty
                if _is_implied(walls, wall, steps[way], steps[way ^ 1]):
                    total += _RULED_OUT
            onward = 4 * (wall + steps[way]) + way
            if total < cost[onward]:
                if cost[onward] < _NEVER:
                    remove(queue, onward)
                else:
                    waiting += 1
                cost[onward], parent[onward] = total, state
                push(queue, ring, onward, total)

    cells = np.empty((len(walls), 2), np.int64)
    first = len(cells)
    while last >= 0:  # back along the route, filling the cells from their end
        first -= 1
        row, column = divmod(last >> 2, columns)
        cells[first, 0], cells[first, 1] = column // 2, row // 2
        last = parent[last]
    return cells[first:]


@kernel
def _is_implied(walls: NDArray[np.uint8], wall: int, across: int, along: int) -> bool:
    """By the rules every post has a wall. Is this the last one that a post could have?"""
    for step in (along, -along):
        post = wall + step
        row_ends = post + step < 0 or post + step >= len(walls)
        if not row_ends and walls[post] == WALL:
            others = walls[post + step] | walls[post + across] | walls[post - across]
            if others == OPEN:
                return True
    return False
