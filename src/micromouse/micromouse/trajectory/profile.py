"""The greatest speeds along a given path, by a backward and a forward pass."""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.trajectory.limits import Limits, drive_use, steady_speed

STEP = 0.004  #: seconds between the samples of a planned trajectory
_HALVINGS = 6


@kernel
def speed_profile(lengths: Floats, curvature: Floats, ceiling: Floats, limits: Limits) -> Floats:
    """The greatest speed at each of n points that keeps to the limits and under `ceiling`.

    `lengths` are the n - 1 distances between the points. Across each, acceleration is constant and
    curvature changes evenly. Give the first and last speeds through the ceiling; the first comes
    back lower if the robot could not brake from it in time.
    """
    count = len(curvature)
    squared = np.empty(count)  # speed squared, which a constant acceleration changes evenly
    for i in range(count):
        before, after = max(i - 1, 0), min(i, count - 2)
        sharpness = max(
            abs(curvature[before + 1] - curvature[before]) / lengths[before],
            abs(curvature[after + 1] - curvature[after]) / lengths[after],
        )
        squared[i] = min(ceiling[i], steady_speed(limits, curvature[i], sharpness)) ** 2

    # Braking is accelerating with time reversed, so one rule serves both passes. They are
    # repeated because slowing one point can, rarely, ask more of a point that was already passed.
    for _ in range(50):
        settled = True
        for turn in range(2 * count - 2):
            backward = turn < count - 1
            here = count - 1 - turn if backward else turn - (count - 1)
            there = here - 1 if backward else here + 1
            if squared[there] > squared[here]:
                piece = -lengths[there] if backward else lengths[here]
                ends = curvature[here], curvature[there]
                most = _reachable(limits, piece, ends, squared[here], squared[there])
                settled = settled and most > squared[there] * (1 - 1e-5)
                squared[there] = most
        if settled:
            break
    for i in range(count):
        squared[i] = math.sqrt(squared[i])
    return squared


@kernel
def _reachable(
    limits: Limits, length: float, bends: tuple[float, float], squared: float, wanted: float
) -> float:
    """The greatest speed squared, up to that wanted, at a point so far ahead, or behind."""
    low = squared
    high = min(wanted, squared + 2 * abs(length) * (limits.accel if length > 0 else limits.braking))
    over = _use(limits, length, bends, squared, high) - 1
    if over <= 1e-9:
        return high
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        excess = _use(limits, length, bends, squared, middle) - 1
        if excess > 0:
            high, over = middle, excess
        else:
            low = middle
    # The use is convex, so where its chord meets the limit, it is within it.
    under = max(1 - _use(limits, length, bends, squared, low), 0.0)
    return low + (high - low) * under / (under + over)


@kernel
def _use(
    limits: Limits, length: float, bends: tuple[float, float], near: float, far: float
) -> float:
    """Of the drive, at the worse end of a piece whose ends have those speeds squared."""
    a, sharpness = (far - near) / (2 * length), (bends[1] - bends[0]) / length
    most = 0.0
    for end in range(2):
        squared, bend = far if end else near, bends[end]
        v = math.sqrt(squared) + 1e-12  # at rest, its sign tells braking from speeding up
        most = max(most, drive_use(limits, v, v * bend, a, squared * sharpness + a * bend))
    return most
