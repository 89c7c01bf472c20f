"""Flood fill on a grid: a wave spreads from the goals until it meets the start."""

import numpy as np
from numpy import uint64 as unsigned  # as an index, it saves numba a test for negative values

from micromouse.jit import kernel
from micromouse.planning.grid.steps import ENTERED, FREE, FULL, Bytes, Pixels


@kernel
def spread(
    pixels: Bytes, stride: int, goals: Pixels, start: int, capacity: int
) -> tuple[int, int, int]:
    """Mark each pixel that the wave reaches with the direction of the step into it.

    Returns the moves to the start (or -1), the pixels expanded (or FULL), and the largest wave.
    """
    wave, following = np.empty(capacity + 4, np.int64), np.empty(capacity + 4, np.int64)
    size = moves = expanded = largest = 0
    for goal in goals:
        if pixels[goal] == FREE:
            pixels[goal], wave[size] = ENTERED, goal
            size += 1
    while size:
        largest = max(largest, size)
        if start >= 0 and pixels[start] != FREE:
            return moves, expanded, largest
        count = 0
        for i in range(size):
            if count > capacity:
                return -1, FULL, largest
            for way, step in enumerate((1, stride, -1, -stride)):
                there = wave[i] + step
                if pixels[unsigned(there)] == FREE:
                    pixels[unsigned(there)], following[unsigned(count)] = ENTERED + way, there
                    count += 1
        moves, expanded = moves + 1, expanded + size
        wave, following, size = following, wave, count
    return -1, expanded, largest
