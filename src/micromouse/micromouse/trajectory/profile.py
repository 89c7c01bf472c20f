"""Speeds along a given path: trapezoids for straights and spins, and the two-pass profile."""

import math
from typing import NamedTuple

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.robot.description import Robot

STEP = 0.004  #: seconds between the samples of a planned trajectory


class Limits(NamedTuple):
    """What the drive can do, in the form that kernels take. See `Robot` for the meanings."""

    speed: float
    accel: float
    lateral: float
    yaw_rate: float
    yaw_accel: float

    @classmethod
    def of(cls, robot: Robot) -> "Limits":
        return cls(*(float(getattr(robot, name)) for name in cls._fields))


class Trapezoid(NamedTuple):
    """From rest to rest over a distance, or an angle, in the least time."""

    distance: float
    top_speed: float
    accel: float

    @property
    def peak(self) -> float:
        return min(self.top_speed, math.sqrt(self.distance * self.accel))

    @property
    def duration(self) -> float:
        return self.distance / self.peak + self.peak / self.accel if self.distance else 0.0

    def at(self, t: Floats) -> tuple[Floats, Floats]:
        """The distance covered and the speed at each time. Before and after, it rests."""
        ramp, duration = self.peak / self.accel, self.duration
        rising = np.clip(t, 0, ramp)
        level = np.clip(t - ramp, 0, max(duration - 2 * ramp, 0))
        falling = np.clip(t - (duration - ramp), 0, ramp)
        covered = self.accel * (rising**2 - falling**2) / 2 + self.peak * (level + falling)
        return covered, np.where(t < duration, self.accel * (rising - falling), 0.0)

    def time_to(self, covered: float) -> float:
        """When that much of the distance has been covered."""
        if covered > self.distance / 2:
            return self.duration - self.time_to(self.distance - covered)
        ramp = min(covered, self.peak**2 / (2 * self.accel))
        return math.sqrt(2 * ramp / self.accel) + (covered - ramp) / self.peak


def spin(robot: Robot, angle: float) -> Trapezoid:
    return Trapezoid(abs(angle), robot.yaw_rate, robot.yaw_accel)


def straight(robot: Robot, cells: float) -> Trapezoid:
    return Trapezoid(cells * robot.cell, robot.speed, robot.accel)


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
            most = _reachable(squared[here], length, curvature[here], curvature[there], limits)
            if most < squared[there]:
                settled = settled and most > squared[there] * (1 - 1e-5)
                squared[there] = most
        if settled:
            break
    for i in range(count):
        squared[i] = math.sqrt(squared[i])
    return squared


@kernel
def _reachable(
    squared: float, length: float, bend: float, next_bend: float, limits: Limits
) -> float:
    """The greatest speed squared at the next point, given that at this one."""
    gain = 2 * length * limits.accel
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
