"""A* with steps to the four sides.

A step toward the goal leaves cost plus Manhattan distance as it was, and any other step adds two.
So the priority queue is just two stacks: one for now, and one for when that runs out.
"""

import numpy as np
from numpy import uint64 as unsigned  # as an index, it saves numba a test for negative values
from numpy.typing import NDArray

from micromouse.jit import kernel

Bytes = NDArray[np.uint8]
Pixels = NDArray[np.int64]

# A pixel's state. ENTERED and WAITING have the direction of the step into it added.
BLOCKED, ENTERED, WAITING, FREE = 0, 4, 8, 12
FULL = -1  #: in place of the number expanded: the queue needs more capacity

_ROWS, _COLUMNS = (0, 1, 0, -1), (1, 0, -1, 0)  # of each direction
_INDEX, _COLUMN = (1 << 32) - 1, 1 << 32  # a stack entry packs a pixel's index and its column


@kernel
def step_search(
    pixels: Bytes, stride: int, start: int, goal: int, capacity: int
) -> tuple[Pixels, int]:
    """The path between two indices, and the number of pixels expanded. Those are marked."""
    now, later = np.empty(capacity + 4, np.int64), np.empty(capacity + 4, np.int64)
    goal_column = goal % stride
    goal_row = goal - goal_column  # the index at which it begins
    moves = abs(goal // stride - start // stride) + abs(goal_column - start % stride)
    now[0] = start + start % stride * _COLUMN
    soon = 1 if pixels[start] == pixels[goal] == FREE else 0
    if soon:
        pixels[start] = ENTERED
    waiting = expanded = 0
    while soon:
        while soon:
            soon -= 1
            entry = int(now[unsigned(soon)])
            here, column = entry & _INDEX, entry >> 32
            expanded += 1
            if here == goal:
                return trace_back(pixels, stride, goal, moves), expanded
            if soon + waiting > capacity:
                return np.empty((0, 2), np.int64), FULL
            for way, step, toward in (
                (1, stride, here < goal_row),
                (3, -stride, here >= goal_row + stride),
                (0, 1 + _COLUMN, column < goal_column),
                (2, -1 - _COLUMN, column > goal_column),
            ):
                there = unsigned(entry + step & _INDEX)
                if pixels[there] >= WAITING:
                    if toward:
                        pixels[there] = ENTERED + way
                        now[unsigned(soon)] = entry + step
                        soon += 1
                    elif pixels[there] == FREE:
                        pixels[there] = WAITING + way
                        later[unsigned(waiting)] = entry + step
                        waiting += 1
        for i in range(waiting):
            there = unsigned(later[i] & _INDEX)
            now[unsigned(soon)] = later[i]
            if pixels[there] >= WAITING:  # or else a shorter way has entered it since
                soon += 1
            pixels[there] = ENTERED + (pixels[there] & 3)
        moves, waiting = moves + 2, 0
    return np.empty((0, 2), np.int64), expanded


@kernel
def trace_back(pixels: Bytes, stride: int, goal: int, moves: int) -> Pixels:
    path = np.empty((moves + 1, 2), np.int64)
    row, column = divmod(goal, stride)
    for i in range(moves, -1, -1):
        path[i, 0], path[i, 1] = row - 1, column - 1
        way = pixels[unsigned(row * stride + column)] & 3
        row, column = row - _ROWS[way], column - _COLUMNS[way]
    return path
