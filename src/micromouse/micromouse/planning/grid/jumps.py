"""A* with steps in eight directions, as jump point search (Harabor and Grastien, 2011 and 2014).

Of all equally short paths it follows only those that take their diagonal steps first. Such a path
turns only where it passes the corner of an obstacle, so the search runs on until it meets one, and
only those pixels enter the queue.
"""

import math

import numpy as np
from numpy import uint64 as unsigned  # as an index, it saves numba a test for negative values
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.planning.grid.steps import BLOCKED, ENTERED, FREE, FULL, Bytes, Pixels

# Costs are integers, so that equal ones compare equal.
_STRAIGHT = 1 << 34
_DIAGONAL = round(math.sqrt(2) * _STRAIGHT)
_LONGEST = 48  #: steps in a jump; a limit stops the search from sweeping all of an open map

# The queue is a ring of buckets by estimated cost, each a sorted list. One jump cannot lap it.
_BUCKET = 29  #: bits of a cost that are left out of its bucket's number
_RING = 8192

# Directions go round in eighths of a turn, so the odd ones are diagonal.
_ACROSS = (1, 1, 0, -1, -1, -1, 0, 1)
_DOWN = (0, 1, 1, 1, 0, -1, -1, -1)
_ANY = 8
_LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(256)])
_PIXEL, _WAY, _PARENT, _NEXT = range(4)  # the columns of a node


@kernel
def jump_search(
    pixels: Bytes, stride: int, start: int, goal: int, capacity: int
) -> tuple[Pixels, int]:
    """The path between two indices, and the number of jump points expanded."""
    nodes = np.empty((capacity + 9 * _LONGEST, 4), np.int32)
    estimates = np.empty(len(nodes), np.int64)
    heads = np.full(_RING, -1, np.int32)
    goal_row, goal_column = divmod(goal, stride)

    def remaining(pixel: int) -> int:
        row = int(np.uint32(pixel) // np.uint32(stride))  # quicker than a signed division
        rows, columns = abs(row - goal_row), abs(pixel - row * stride - goal_column)
        return max(rows, columns) * _STRAIGHT + min(rows, columns) * (_DIAGONAL - _STRAIGHT)

    def is_open(pixel: int) -> bool:
        return pixels[unsigned(pixel)] != BLOCKED

    def push(node: int, pixel: int, way: int, parent: int, cost: int) -> int:
        """Queue a node, ahead of its equals. Returns the next unused node."""
        if pixels[unsigned(pixel)] != FREE:
            return node
        estimate = cost + remaining(pixel)
        bucket = unsigned(estimate >> _BUCKET & _RING - 1)
        before, after = -1, heads[bucket]
        while after >= 0 and estimates[unsigned(after)] < estimate:
            before, after = after, nodes[unsigned(after), _NEXT]
        if before < 0:
            heads[bucket] = node
        else:
            nodes[unsigned(before), _NEXT] = node
        new = unsigned(node)
        nodes[new, _PIXEL], nodes[new, _WAY] = pixel, way
        nodes[new, _PARENT], nodes[new, _NEXT] = parent, after
        estimates[new] = estimate
        return node + 1

    def jump_straight(node: int, pixel: int, way: int, parent: int, cost: int) -> int:
        """Go straight on, and queue the first pixel that has passed a corner."""
        step = _ACROSS[way] + _DOWN[way] * stride
        side = stride + 1 - abs(step)
        left, right = is_open(pixel + side), is_open(pixel - side)
        for _ in range(_LONGEST):
            pixel += step
            cost += _STRAIGHT
            if not is_open(pixel):
                return node
            was_left, was_right = left, right
            left, right = is_open(pixel + side), is_open(pixel - side)
            if (left > was_left) | (right > was_right) | (pixel == goal):
                break
        return push(node, pixel, way, parent, cost)

    def jump_diagonally(node: int, pixel: int, way: int, parent: int, cost: int) -> int:
        """Go diagonally, with a straight jump to either side from each pixel."""
        across, down = _ACROSS[way], _DOWN[way] * stride
        for _ in range(_LONGEST):
            if not (
                is_open(pixel + across) & is_open(pixel + down) & is_open(pixel + across + down)
            ):
                return node
            pixel += across + down
            cost += _DIAGONAL
            if pixel == goal:
                return push(node, pixel, way, parent, cost)
            node = jump_straight(node, pixel, way - 1, parent, cost)
            node = jump_straight(node, pixel, way + 1 & 7, parent, cost)
        return push(node, pixel, way, parent, cost)

    made = push(0, start, _ANY, -1, 0) if is_open(goal) else 0
    bucket, taken, expanded = remaining(start) >> _BUCKET, 0, 0
    while taken < made:
        while heads[unsigned(bucket & _RING - 1)] < 0:
            bucket += 1
        node = int(heads[unsigned(bucket & _RING - 1)])
        heads[unsigned(bucket & _RING - 1)] = nodes[unsigned(node), _NEXT]
        taken += 1
        here, way = int(nodes[unsigned(node), _PIXEL]), int(nodes[unsigned(node), _WAY])
        if pixels[unsigned(here)] != FREE:
            continue
        pixels[unsigned(here)] = ENTERED
        expanded += 1
        if here == goal:
            return _trace(nodes, node, stride, estimates[node] // _STRAIGHT + 1), expanded
        if made > capacity:
            return np.empty((0, 2), np.int64), FULL

        cost = estimates[unsigned(node)] - remaining(here)
        if way == _ANY:
            ways = 255
        elif way & 1:
            ways = 1 << way
        else:
            ways = 1 << way
            behind = here - _ACROSS[way] - _DOWN[way] * stride
            for turn in (1, -1):  # after a straight jump, also go round each corner just passed
                sideways = way + 2 * turn & 7
                side = _ACROSS[sideways] + _DOWN[sideways] * stride
                passed = int(is_open(here + side) > is_open(behind + side))
                ways |= passed << sideways | passed << (way + turn & 7)
        while ways:
            onward = int(_LOWEST_BIT[ways])
            ways &= ways - 1
            if onward & 1:
                made = jump_diagonally(made, here, onward, node, cost)
            else:
                made = jump_straight(made, here, onward, node, cost)
    return np.empty((0, 2), np.int64), expanded


@kernel
def _trace(nodes: NDArray[np.int32], node: int, stride: int, most: int) -> Pixels:
    """Walk back from a node. From each parent, the diagonal steps came first."""
    path = np.empty((most, 2), np.int64)
    row, column = divmod(int(nodes[node, _PIXEL]), stride)
    first = most - 1
    path[first, 0], path[first, 1] = row - 1, column - 1
    while nodes[node, _PARENT] >= 0:
        node = int(nodes[node, _PARENT])
        to_row, to_column = divmod(int(nodes[node, _PIXEL]), stride)
        while row != to_row or column != to_column:
            rows, columns = to_row - row, to_column - column
            if abs(rows) >= abs(columns):
                row += np.sign(rows)
            if abs(columns) >= abs(rows):
                column += np.sign(columns)
            first -= 1
            path[first, 0], path[first, 1] = row - 1, column - 1
    return path[first:]
