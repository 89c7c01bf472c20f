"""The best way to get somewhere while the map still has gaps."""

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Cell, Lattice, Maze

# What the search minimises, in tenths of a move
MOVE, TURN, U_TURN = 10, 2, 12
_RULED_OUT = 60  # for a wall that the rules imply: nearly always there, but worth a look at last
_NEVER = 1 << 30

#: For each, its row and column in the lattice, and a handicap that is added to the way there
Places = NDArray[np.int64]


def travel(maze: Maze, cell: Cell, heading: int, targets: Places, gamble: int = 0) -> list[Cell]:
    """The cells from this one to the nearest target; none if walls shut them all off.

    A target is a cell to enter, or a wall to cross. Each unknown wall on the way costs `gamble`,
    which is negative if there is something to learn.
    """
    cells = _travel(maze.lattice, *cell, heading, targets, gamble)
    return list(zip(cells[:, 0].tolist(), cells[:, 1].tolist(), strict=True))


def places(cells: tuple[Cell, ...]) -> Places:
    return np.array([(2 * y + 1, 2 * x + 1, 0) for x, y in cells], np.int64)


@kernel
def _travel(
    lattice: Lattice, x: int, y: int, facing: int, targets: Places, gamble: int
) -> NDArray[np.int64]:
    """Cheapest first, over states that are a cell and the heading on which it was entered."""
    rows, columns = lattice.shape
    walls = lattice.reshape(-1)
    handicap = np.full(len(walls), _NEVER, np.int32)
    for i in range(len(targets)):
        handicap[targets[i, 0] * columns + targets[i, 1]] = targets[i, 2]
    steps = (1, columns, -1, -columns)
    cost = np.full(4 * len(walls), _NEVER, np.int32)
    parent = np.empty(len(cost), np.int32)
    # A ring of buckets, one for each cost, holds linked lists of states that wait their turn.
    buckets = np.full(MOVE + U_TURN + max(gamble, 0) + _RULED_OUT + 1, -1, np.int64)
    entries = np.empty((len(cost) + 1, 2), np.int64)  # a state, and the next entry

    state = 4 * ((2 * y + 1) * columns + 2 * x + 1) + facing
    cost[state], parent[state] = 0, -1
    entries[0, 0], entries[0, 1], buckets[0] = state, -1, 0
    made, taken, level, last, best = 1, 0, 0, -1, _NEVER
    while taken < made and level < best:
        entry = buckets[level % len(buckets)]
        if entry < 0:
            level += 1
            continue
        state, buckets[level % len(buckets)] = entries[entry, 0], entries[entry, 1]
        taken += 1
        place, heading = state >> 2, state & 3
        if cost[state] < level:
            continue
        crossed = handicap[place - steps[heading]] if parent[state] >= 0 else _NEVER
        if level + min(handicap[place], crossed) < best:
            last, best = state, level + min(handicap[place], crossed)
        for way in range(4):
            wall = place + steps[way]
            row, column = divmod(wall, columns)
            if walls[wall] == WALL or not (0 < row < rows - 1 and 0 < column < columns - 1):
                continue
            price = MOVE + (0 if way == heading else U_TURN if way == heading ^ 2 else TURN)
            if walls[wall] == UNKNOWN and handicap[wall] == _NEVER:
                price += gamble + _RULED_OUT * _is_implied(walls, wall, steps[way], steps[way ^ 1])
            onward = 4 * (wall + steps[way]) + way
            if level + price < cost[onward]:
                cost[onward], parent[onward] = level + price, state
                bucket = cost[onward] % len(buckets)
                entries[made, 0], entries[made, 1], buckets[bucket] = onward, buckets[bucket], made
                made += 1

    count = 0
    while last >= 0:  # back along the route, filling the entries from their end
        count += 1
        row, column = divmod(last >> 2, columns)
        entries[-count, 0], entries[-count, 1] = column // 2, row // 2
        last = parent[last]
    return entries[len(entries) - count :]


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
