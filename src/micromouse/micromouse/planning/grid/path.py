"""Shortest paths on a grid of free and blocked pixels.

The searches work on one flat array of bytes with a blocked border, so that a step is an addition
and needs no test for the edge.
"""

import operator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from micromouse.errors import InputError
from micromouse.jit import kernel
from micromouse.maze.grid import Pixel, check_pixels
from micromouse.planning.grid.jumps import jump_search
from micromouse.planning.grid.steps import (
    BLOCKED,
    ENTERED,
    FREE,
    FULL,
    Bytes,
    Pixels,
    step_search,
    trace_back,
)
from micromouse.planning.grid.wavefront import spread


class Search(NamedTuple):
    path: Pixels  #: (row, column) of each pixel from the start to the goal; none if there is no way
    expanded: int


class _Wave(NamedTuple):
    pixels: Bytes  #: padded and flat, with the direction of the step into each that it reached
    moves: int  #: to where it was to stop, or -1
    expanded: int
    largest: int


def grid_path(free: ArrayLike, start: Pixel, goal: Pixel, diagonal: bool = True) -> Pixels:
    """A shortest path through the true pixels of `free`: a (row, column) for each, ends included.

    A diagonal step costs √2, and needs both pixels beside it free. The array is empty if there is
    no path or an end is blocked.
    """
    return search_grid(free, start, goal, diagonal).path


def search_grid(free: ArrayLike, start: Pixel, goal: Pixel, diagonal: bool = True) -> Search:
    """`grid_path`, with the number of nodes that it expanded."""
    passable = np.ascontiguousarray(free, np.bool_)
    if passable.ndim != 2:
        raise InputError(f"a grid has rows and columns, not the shape {passable.shape}")
    height, width = passable.shape
    check_pixels(width, height)
    first, last = _index(start, "start", height, width), _index(goal, "goal", height, width)
    search, capacity = (
        (jump_search, passable.size // 2) if diagonal else (step_search, height + width)
    )
    while True:  # the queue seldom needs more capacity, and a kernel that never grows it is quicker
        capacity = max(capacity, 4096)
        path, expanded = search(_padded(passable), width + 2, first, last, capacity)
        if expanded != FULL:
            return Search(path, expanded)
        capacity *= 8


def flood_grid(
    free: NDArray[np.bool_], start: Pixel, goals: list[Pixel]
) -> tuple[Pixels, int, int]:
    """The path to the nearest goal by flood fill, the pixels expanded, and the largest wave."""
    height, width = free.shape
    first = _index(start, "start", height, width)
    wave, path = _flooded(free, goals, first), np.empty((0, 2), np.int64)
    if wave.moves >= 0 and free[start]:
        path = trace_back(wave.pixels, width + 2, first, wave.moves)[::-1]
    return path, wave.expanded, wave.largest


def reachable(free: NDArray[np.bool_], start: Pixel) -> NDArray[np.bool_]:
    """Which pixels have a path from `start`. Diagonal steps add none, as they cut no corner."""
    height, width = free.shape
    pixels = _flooded(free, [start], -1).pixels.reshape(height + 2, width + 2)
    return pixels[1:-1, 1:-1] & ~np.uint8(3) == ENTERED


def _flooded(free: NDArray[np.bool_], sources: list[Pixel], until: int) -> _Wave:
    height, width = free.shape
    goals = np.array([_index(source, "goal", height, width) for source in sources], np.int64)
    capacity = 8 * (height + width) + len(goals)
    while True:
        pixels = _padded(np.ascontiguousarray(free))
        moves, expanded, largest = spread(pixels, width + 2, goals, until, capacity)
        if expanded != FULL:
            return _Wave(pixels, moves, expanded, largest)
        capacity *= 8


def _index(pixel: Pixel, role: str, height: int, width: int) -> int:
    try:
        row, column = map(operator.index, pixel)
    except (TypeError, ValueError):
        raise InputError(f"the {role} must be a row and a column, not {pixel!r}") from None
    if not (0 <= row < height and 0 <= column < width):
        raise InputError(f"{role} {row, column} is off a grid of {height} rows, {width} columns")
    return (row + 1) * (width + 2) + column + 1


@kernel
def _padded(free: NDArray[np.bool_]) -> Bytes:
    height, width = free.shape
    pixels = np.empty((height + 2, width + 2), np.uint8)
    pixels[0] = pixels[-1] = BLOCKED
    for row in range(height):
        source, target = free[row], pixels[row + 1]
        target[0] = target[-1] = BLOCKED
        for column in range(width):
            target[column + 1] = FREE if source[column] else BLOCKED
    return pixels.reshape(-1)
