"""From the very points that were asked for to the free pixels that a search runs between.

Lengths are in pixels, as on an `InflatedMap`.
"""

import math
from collections.abc import Iterator

import numpy as np

from micromouse.maze.grid import Pixel
from micromouse.planning.grid.inflated_map import InflatedMap, Mask, fits_along
from micromouse.robot.description import Robot

_MOST_TRIES = 200  # pixels


def way_in(inflated: InflatedMap, x: float, y: float) -> Pixel | None:
    """The pixel from which to reach a goal, which needs the full radius."""
    return next(_in_reach(inflated, x, y, inflated.radius, 1.5), None)


def way_out(
    inflated: InflatedMap, x: float, y: float, facing: float | None, robot: Robot, scale: float
) -> Pixel | None:
    """The pixel to drive to first. A start in the inflated zone leaves it, and goes no deeper.

    `scale` is metres to a pixel. None if the body is in an obstacle, or has no room to turn away.
    """
    offsets = abs(_pixels_near(inflated.blocked, x, y, inflated.radius + 1) - (y, x))
    gap = np.hypot(*np.maximum(offsets - 0.5, 0).T).min(initial=inflated.radius)
    # An obstacle may be anywhere in its pixel, so the body can seem to overlap it by a little.
    narrowest = min(robot.front, robot.rear, robot.width / 2) / scale
    if gap < max(narrowest - 1, 0.8 * narrowest):
        return None
    reach = 1.5 + (inflated.radius if gap < inflated.radius else 0)
    for row, column in _in_reach(inflated, x, y, gap, reach):
        if gap >= robot.spin_radius / scale or _sweeps_clear(
            inflated, (x, y), (column, row), facing, robot, scale, gap
        ):
            return row, column
    return None


def _in_reach(
    inflated: InflatedMap, x: float, y: float, radius: float, reach: float
) -> Iterator[Pixel]:
    """The free pixels in reach that a circle can go straight to, the nearest first."""
    pixels = _pixels_near(inflated.free, x, y, reach)
    order = np.argsort(np.hypot(*(pixels - (y, x)).T), kind="stable")
    for row, column in pixels[order[:_MOST_TRIES]].tolist():
        if fits_along(inflated, x, y, float(column), float(row), float(radius)):
            yield row, column


def _pixels_near(mask: Mask, x: float, y: float, reach: float) -> np.ndarray:
    low, left = max(math.ceil(y - reach), 0), max(math.ceil(x - reach), 0)
    rows, columns = (max(math.floor(middle + reach) + 1, 0) for middle in (y, x))
    return np.argwhere(mask[low:rows, left:columns]) + np.array([low, left])


def _sweeps_clear(
    inflated: InflatedMap,
    start: tuple[float, float],
    end: tuple[float, float],
    facing: float | None,
    robot: Robot,
    scale: float,
    gap: float,
) -> bool:
    """Whether the body misses every obstacle, as it spins to face `end` and drives there."""
    here, way = complex(*start), complex(*end) - complex(*start)
    bearing = float(np.angle(way))
    turn = 0.0 if facing is None else math.remainder(facing - bearing, math.tau)
    poses = [(here, bearing + angle) for angle in np.linspace(turn, 0, 2 + int(abs(turn) / 0.05))]
    poses += [(here + share * way, bearing) for share in np.linspace(0, 1, 8)]
    # The outline is that of a smaller rectangle, thickened by the corners' radius.
    inset = robot.corner_radius
    ahead, behind, side = robot.front - inset, inset - robot.rear, robot.width / 2 - inset
    outline = np.array([ahead, ahead, behind, behind]) + 1j * side * np.array([1, -1, -1, 1])
    thickness = max(min(inset / scale, gap), 1e-3)
    for place, yaw in poses:
        corners = place + outline / scale * np.exp(1j * yaw)
        for a, b in zip(corners.tolist(), np.roll(corners, 1).tolist(), strict=True):
            if not fits_along(inflated, a.real, a.imag, b.real, b.imag, float(thickness)):
                return False
    return True
