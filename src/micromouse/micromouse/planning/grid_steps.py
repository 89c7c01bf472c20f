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

BLOCKED, FREE, ENTERED = 0, 1, 2  #: a pixel's state; ENTERED has the direction added to it
FULL = -1  #: in place of the number expanded: the queue needs more room

# A stack entry packs a pixel's index, the direction it was entered in, and its column.
_INDEX = (1 << 32) - 1
_WAY, _COLUMN = 32, 34


@kernel
def step_search(pixels: Bytes, stride: int, start: int, goal: int, room: int) -> tuple[Pixels, int]:
    """The path between two indices, and the number of pixels expanded. Those are marked."""
    now, later = np.empty(room + 4, np.int64), np.empty(room + 4, np.int64)
    goal_column = goal % stride
    goal_row = goal - goal_column  # the index at which it begins
    now[0] = start + (start % stride << _COLUMN)
    soon, waiting, expanded = int(pixels[goal] == FREE), 0, 0
    while soon:
        while soon:
            soon -= 1
            entry = now[unsigned(soon)]
            here, column = entry & _INDEX, entry >> _COLUMN
            if pixels[unsigned(here)] != FREE:
                continue
            pixels[unsigned(here)] = ENTERED + (entry >> _WAY & 3)
            expanded += 1
            if here == goal:
                return _trace(pixels, stride, start, goal, expanded), expanded
            if max(soon, waiting) > room:
                return np.empty((0, 2), np.int64), FULL
            entry &= ~(3 << _WAY)
            for step, packed, toward in (
                (1, 1 + (1 << _COLUMN), column < goal_column),
                (stride, stride + (1 << _WAY), here < goal_row),
                (-1, -1 + (2 << _WAY) - (1 << _COLUMN), column > goal_column),
                (-stride, -stride + (3 << _WAY), here >= goal_row + stride),
            ):
                if pixels[unsigned(here + step)] == FREE:
                    if toward:
                        now[unsigned(soon)] = entry + packed
                        soon += 1
                    else:
                        later[unsigned(waiting)] = entry + packed
                        waiting += 1
        for i in range(waiting):
            now[i] = later[i]
        soon, waiting = waiting, 0
    return np.empty((0, 2), np.int64), expanded


@kernel
def _trace(pixels: Bytes, stride: int, start: int, goal: int, most: int) -> Pixels:
    steps = (1, stride, -1, -stride)
    trail = np.empty(most, np.int32)
    here, count = goal, 1
    trail[0] = here
    while here != start:
        here -= steps[pixels[unsigned(here)] - ENTERED]
        trail[count] = here
        count += 1
    path = np.empty((count, 2), np.int64)
    for i in range(count):
        row = trail[count - 1 - i] // stride
        path[i, 0], path[i, 1] = row - 1, trail[count - 1 - i] - row * stride - 1
    return path
