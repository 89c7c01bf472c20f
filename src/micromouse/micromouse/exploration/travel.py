"""The best way to get somewhere while the map still has gaps."""

import numpy as np
from numpy.typing import NDArray

from micromouse.exploration.move_costs import (
    BACK,
    HAIRPIN,
    MOVE,
    STRAIGHT,
    TURN,
    ZIGZAG,
    MoveCosts,
)
from micromouse.jit import kernel
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Cell, Lattice, Maze
from micromouse.planning.bucket_queue import new_queue, pop, push, remove

# For a wall that the rules imply: nearly always there, but worth a look at last
_RULED_OUT = 6 * MOVE
# For a turn in the first cell, which is late to be wide. Without it, a robot at rest could spin to
# and fro between two ways on to a diagonal.
_LATE = MOVE // 5
_NEVER = 1 << 30

#: For each, its row and column in the lattice, and a penalty that is added to the way there
Places = NDArray[np.int64]


def travel(
    maze: Maze,
    costs: MoveCosts,
    cell: Cell,
    heading: int,
    targets: Places,
    unknown_penalty: int = 0,
    turned: int = 0,
) -> list[Cell]:
    """The cells from this one to the nearest target in time; none if walls shut them all off.

    A target is a cell to enter, or a wall to cross. Each unknown wall on the way costs
    `unknown_penalty`, which is negative if there is something to learn. `turned` is the quarter
    turns to the left in the cell before.
    """
    cells = _travel(
        maze.lattice, costs, *cell, 4 * (turned % 4) + heading, targets, unknown_penalty
    )
    return list(zip(cells[:, 0].tolist(), cells[:, 1].tolist(), strict=True))


def places(cells: tuple[Cell, ...]) -> Places:
    return np.array([(2 * y + 1, 2 * x + 1, 0) for x, y in cells], np.int64)


@kernel
def _travel(
    lattice: Lattice,
    costs: MoveCosts,
    x: int,
    y: int,
    entry: int,
    targets: Places,
    unknown_penalty: int,
) -> NDArray[np.int64]:
    """Cheapest first, over states that are a cell, the turn before it, and the heading into it."""
    rows, columns = lattice.shape
    walls = lattice.reshape(-1)
    penalty = np.full(len(walls), _NEVER, np.int32)
    for i in range(len(targets)):
        penalty[targets[i, 0] * columns + targets[i, 1]] = targets[i, 2]
    steps = (1, columns, -1, -columns)
    # A cell's place in the lattice is even, so half of it is as good a number.
    cost = np.full(8 * len(walls), _NEVER, np.int32)
    parent = np.empty(len(cost), np.int32)
    queue, ring = new_queue(
        len(cost), float(costs.max() + _LATE + max(unknown_penalty, 0) + _RULED_OUT)
    )

    state = 8 * ((2 * y + 1) * columns + 2 * x + 1) + entry
    cost[state], parent[state] = 0, -1
    waiting, level, last, best = 1, int(np.int64(0)), -1, _NEVER
    push(queue, ring, state, level)
    while waiting and level < best:
        state = pop(queue, ring, level)
        if state < 0:
            level += 1
            continue
        waiting -= 1
        place, turned, heading = 2 * (state >> 4), (state >> 2) & 3, state & 3
        crossed = penalty[place - steps[heading]] if parent[state] >= 0 else _NEVER
        if level + min(penalty[place], crossed) < best:
            last, best = state, level + min(penalty[place], crossed)
        sides = (
            walls[place + 1] | walls[place - 1] | walls[place + columns] | walls[place - columns]
        )
        own = costs[1 if sides & UNKNOWN else 0]
        for way in range(4):
            wall = place + steps[way]
            row, column = divmod(wall, columns)
            if walls[wall] == WALL or not (0 < row < rows - 1 and 0 < column < columns - 1):
                continue
            turn = (way - heading) & 3
            through = _way_through(turned, turn)
            total = level + own[through]
            if parent[state] < 0 and through != STRAIGHT and through != ZIGZAG:
                total += _LATE
            if walls[wall] == UNKNOWN and penalty[wall] == _NEVER:
                total = max(total + unknown_penalty, level)
                if _is_implied(walls, wall, steps[way], steps[way ^ 1]):
                    total += _RULED_OUT
            onward = 8 * (wall + steps[way]) + 4 * turn + way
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
        row, column = divmod(2 * (last >> 4), columns)
        cells[first, 0], cells[first, 1] = column // 2, row // 2
        last = parent[last]
    return cells[first:]


@kernel
def _way_through(turned: int, turn: int) -> int:
    """Both are quarter turns to the left: in the cell before, and in this one."""
    if turn % 2 == 0:
        return BACK if turn else STRAIGHT
    if turned % 2 == 0:
        return TURN
    return HAIRPIN if turn == turned else ZIGZAG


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
