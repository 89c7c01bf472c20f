"""The greatest speeds along a given path, by a backward and a forward pass."""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.trajectory.limits import Limits

STEP = 0.004  #: seconds between the samples of a planned trajectory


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
        bend = max(abs(curvature[i]), 1e-9)
        top = min(min(ceiling[i], limits.speed), limits.yaw_rate / bend)
        squared[i] = min(top * top, limits.lateral / bend)

    # Braking is accelerating with time reversed, so one rule serves both passes. They are
    # repeated because braking into a turn helps the yaw acceleration, so that slowing one point
    # can, rarely, ask more of a point that was already passed.
    for _ in range(50):
        settled = True
        for turn in range(2 * count - 2):
            backward = turn < count - 1
            here = count - 1 - turn if backward else turn - (count - 1)
            there = here - 1 if backward else here + 1
            length = lengths[min(here, there)]
            accel = limits.braking if backward else limits.accel
            most = _reachable(
                squared[here], length, curvature[here], curvature[there], accel, limits
            )
            if not backward and limits.stall_accel < math.inf:
                most = min(most, _motors_reach(squared[here], length, limits))
            if most < squared[there]:
                settled = settled and most > squared[there] * (1 - 1e-5)
                squared[there] = most
        if settled:
            break
    for i in range(count):
        squared[i] = math.sqrt(squared[i])
    return squared


@kernel
def _motors_reach(squared: float, length: float, limits: Limits) -> float:
    """The greatest speed squared that the motors give: they are weakest at the far end."""
    gain = 2 * length * limits.stall_accel
    half = gain / (2 * limits.no_load_speed)
    speed = (squared + gain) / (half + math.sqrt(half * half + squared + gain))
    return speed * speed


@kernel
def _reachable(
    squared: float, length: float, bend: float, next_bend: float, accel: float, limits: Limits
) -> float:
    """The greatest speed squared at the next point, given that at this one."""
    gain = 2 * length * accel
    # The grip ellipse, at this end and then at the far one, where it is a quadratic.
    used = squared * bend / limits.lateral
    most = squared + gain * math.sqrt(max(1 - used * used, 0.0))
    share = (next_bend / limits.lateral) ** 2
    spare = 1 + share * (gain * gain - squared * squared)
    root = (squared + gain * math.sqrt(max(spare, 0.0))) / (1 + share * gain * gain)
    most = min(most, max(root, squared))

    # Yaw acceleration is v² dκ/ds + κ a: at either end, linear in the two speeds squared.
    sharpness = (next_bend - bend) / length
    for end in range(2):
        lever = (next_bend if end else bend) / (2 * length)
        near = (0.0 if end else sharpness) - lever
        far = (sharpness if end else 0.0) + lever
        if near * far < 0:
            most = min(most, (limits.yaw_accel + abs(near) * squared) / abs(far))
        elif sharpness != 0:
            most = min(most, limits.yaw_accel / abs(sharpness))
    return most
