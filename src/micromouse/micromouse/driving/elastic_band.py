"""A smooth line along a corridor, in well under a millisecond: an elastic band.

The line is a cubic B-spline. Read its control points as places at even steps of time, and their
second differences are cornering, and their third yaw acceleration. The band makes the sum of their
squares least, as far as the walls allow. That is within 1% of the racing line's time, at a small
part of the cost of finding that.
"""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, clearance
from micromouse.maze.walls import Lattice
from micromouse.robot.description import Footprint

HELD = 3  #: control points at each end that stay: they fix its place, heading and curvature
_ROUNDS, _SWEEPS = 24, 20
_OVER_RELAXATION = 1.8
_TRUST = 0.6  # the share of a gap that a round may close, since the heading changes too
_PARTS = 4  # clothoids for each span of the spline


def tighten(points: Floats, lattice: Lattice, body: Footprint, margin: float, jerk: float) -> None:
    """Move the control points, which are rows of x and y. The margin is kept only roughly.

    `jerk` is the weight of the third differences against the second.
    """
    flank = body._replace(width=2 * body.corner_radius)
    _tighten(points, lattice, flank, (body.width - flank.width) / 2, margin, jerk)


def as_clothoids(points: Floats) -> tuple[Floats, Floats]:
    """The lengths of short pieces of the spline, and its curvature at their ends."""
    steps = np.diff(points[:, 0] + 1j * points[:, 1])
    # The ends and the middles of the pieces, as a span and the share of it
    along = np.arange(2 * _PARTS * (len(points) - 3) + 1) / (2 * _PARTS)
    span = np.minimum(along.astype(np.int64), len(points) - 4)
    u, before, here, after = along - span, steps[span], steps[span + 1], steps[span + 2]
    velocity = here + ((1 - u) ** 2 * (before - here) + u**2 * (after - here)) / 2
    accel = (1 - u) * (here - before) + u * (after - here)
    speed = abs(velocity)
    lengths = (speed[:-1:2] + 4 * speed[1::2] + speed[2::2]) / (6 * _PARTS)  # Simpson's rule
    return lengths, (accel / velocity).imag[::2] / speed[::2]


@kernel
def _tighten(
    points: Floats, lattice: Lattice, flank: Footprint, to_flank: float, margin: float, jerk: float
) -> None:
    count = len(points)
    # For each point: the unit vector to its left, and how far along that it may lie
    bounds = np.empty((count, 4))
    for _ in range(_ROUNDS):
        for i in range(HELD, count - HELD):
            x = (points[i - 1, 0] + 4 * points[i, 0] + points[i + 1, 0]) / 6
            y = (points[i - 1, 1] + 4 * points[i, 1] + points[i + 1, 1]) / 6
            yaw = math.atan2(
                points[i + 1, 1] - points[i - 1, 1], points[i + 1, 0] - points[i - 1, 0]
            )
            left_x, left_y = -math.sin(yaw), math.cos(yaw)
            dx, dy, cap = to_flank * left_x, to_flank * left_y, margin + flank.cell / 12
            on_left = clearance(lattice, flank, x + dx, y + dy, yaw, cap) - margin
            on_right = clearance(lattice, flank, x - dx, y - dy, yaw, cap) - margin
            if on_left + on_right < 0:  # too narrow at this heading: share the shortfall
                on_left, on_right = (on_left - on_right) / 2, (on_right - on_left) / 2
            now = left_x * points[i, 0] + left_y * points[i, 1]
            bounds[i, 0], bounds[i, 1] = left_x, left_y
            bounds[i, 2], bounds[i, 3] = now - _TRUST * on_right, now + _TRUST * on_left
        for _ in range(_SWEEPS):  # Gauss-Seidel, clipped to the bounds
            for i in range(HELD, count - HELD):
                for axis in range(2):
                    near = points[i - 1, axis] + points[i + 1, axis]
                    far = points[i - 2, axis] + points[i + 2, axis]
                    farthest = points[i - 3, axis] + points[i + 3, axis]
                    pull = 4 * near - far + jerk * (15 * near - 6 * far + farthest)
                    points[i, axis] += _OVER_RELAXATION * (pull / (6 + 20 * jerk) - points[i, axis])
                now = bounds[i, 0] * points[i, 0] + bounds[i, 1] * points[i, 1]
                back = min(max(now, bounds[i, 2]), bounds[i, 3]) - now
                points[i, 0] += back * bounds[i, 0]
                points[i, 1] += back * bounds[i, 1]
