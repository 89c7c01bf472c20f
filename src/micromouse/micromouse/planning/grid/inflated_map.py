"""Where on a grid a round body fits. Lengths are in pixels, and pixel centres are whole numbers.

Distances are to the whole square of an obstacle's pixel. That makes any point between free centres
free too, so a path that cuts no corner is safe all along and not only at its pixels.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel

Mask = NDArray[np.bool_]


class InflatedMap(NamedTuple):
    blocked: Mask
    free: Mask  #: the centres that are at least `radius` from every blocked pixel
    radius: float


def inflate(blocked: Mask, radius: float) -> InflatedMap:
    """Takes the same time for any radius."""
    radius = min(radius, 2.0 * max(blocked.shape))
    gaps = np.maximum(np.arange(math.ceil(radius + 0.5)) - 0.5, 0)
    spans = np.ceil(np.sqrt(radius**2 - gaps**2) + 0.5).astype(np.int32)
    blocked = np.ascontiguousarray(blocked)
    return InflatedMap(blocked, _inflate(blocked, np.append(spans, np.int32(0))), radius)


@kernel
def _inflate(blocked: Mask, spans: NDArray[np.int32]) -> Mask:
    """An obstacle `d` rows away covers the pixels less than `spans[d]` columns from its own."""
    height, width = blocked.shape
    far = len(spans) - 1
    free = np.ones((height, width), np.bool_)
    for upward in (True, False):
        rows_away = np.full(width, far, np.int32)
        for i in range(height):
            row = i if upward else height - 1 - i
            covered = 0
            for column in range(width):
                rows_away[column] = 0 if blocked[row, column] else min(rows_away[column] + 1, far)
            for column in range(width):
                covered = max(covered - 1, spans[rows_away[column]])
                free[row, column] &= covered == 0
            covered = 0
            for column in range(width - 1, -1, -1):
                covered = max(covered - 1, spans[rows_away[column]])
                free[row, column] &= covered == 0
    return free


@kernel
def fits_along(
    inflated: InflatedMap, x: float, y: float, to_x: float, to_y: float, radius: float
) -> bool:
    """Whether a segment stays on the map, and `radius` (at most the map's) from all obstacles."""
    height, width = inflated.free.shape
    if min(x, y, to_x, to_y) < -0.5 or max(x, to_x) > width - 0.5 or max(y, to_y) > height - 0.5:
        return False
    pieces = int(max(abs(to_x - x), abs(to_y - y))) + 1
    dx, dy = (to_x - x) / pieces, (to_y - y) / pieces
    for piece in range(pieces):
        mid_x, mid_y = x + (piece + 0.5) * dx, y + (piece + 0.5) * dy
        left, right = math.floor(mid_x - abs(dx) / 2), math.ceil(mid_x + abs(dx) / 2)
        low, high = math.floor(mid_y - abs(dy) / 2), math.ceil(mid_y + abs(dy) / 2)
        sure = min(left, low) >= 0 and right < width and high < height
        if sure:
            for row in range(low, high + 1):
                for column in range(left, right + 1):
                    sure &= inflated.free[row, column]
        if not sure and not _piece_fits(inflated.blocked, mid_x, mid_y, dx / 2, dy / 2, radius):
            return False
    return True


@kernel
def _piece_fits(blocked: Mask, x: float, y: float, dx: float, dy: float, radius: float) -> bool:
    """The exact test, for the segment from (x - dx, y - dy) to (x + dx, y + dy)."""
    height, width = blocked.shape
    reach, least = radius + 1, (radius * (1 - 1e-9)) ** 2
    for row in range(max(math.ceil(y - reach), 0), min(math.floor(y + reach) + 1, height)):
        half = math.sqrt(max(radius**2 - max(abs(row - y) - 1, 0.0) ** 2, 0.0)) + 1
        for column in range(max(math.ceil(x - half), 0), min(math.floor(x + half) + 1, width)):
            if blocked[row, column] and _squared_gap(x - column, y - row, dx, dy) < least:
                return False
    return True


@kernel
def _squared_gap(x: float, y: float, dx: float, dy: float) -> float:
    """From such a segment to the pixel at the origin."""
    if (
        abs(x) <= 0.5 + abs(dx)
        and abs(y) <= 0.5 + abs(dy)
        and abs(x * dy - y * dx) <= 0.5 * (abs(dx) + abs(dy))
    ):
        return 0.0
    least = math.inf
    for end in (-1.0, 1.0):
        out_x, out_y = max(abs(x + end * dx) - 0.5, 0.0), max(abs(y + end * dy) - 0.5, 0.0)
        least = min(least, out_x**2 + out_y**2)
    for corner_x in (-0.5 - x, 0.5 - x):
        for corner_y in (-0.5 - y, 0.5 - y):
            share = (corner_x * dx + corner_y * dy) / max(dx * dx + dy * dy, 1e-18)
            if abs(share) < 1:
                least = min(least, (corner_x - share * dx) ** 2 + (corner_y - share * dy) ** 2)
    return least


@kernel
def nearest(mask: Mask, x: float, y: float, within: float) -> tuple[float, int, int]:
    """The distance, row and column of the nearest true pixel; infinity if none is that near."""
    height, width = mask.shape
    best = (math.inf, -1, -1)
    for row in range(int(min(max(y - within, 0), height)), int(min(y + within + 1, height))):
        for column in range(int(min(max(x - within, 0), width)), int(min(x + within + 1, width))):
            squared = (column - x) ** 2 + (row - y) ** 2
            if mask[row, column] and squared < best[0] and squared <= within**2 + 1e-9:
                best = (squared, row, column)
    return math.sqrt(best[0]), best[1], best[2]
