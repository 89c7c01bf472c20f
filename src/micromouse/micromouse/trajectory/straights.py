"""The quickest way along a straight, or round a spin: speed up, hold the top speed, and brake.

With ideal motors that is the textbook trapezoid. Real ones bend its rising side, which is followed
here in short phases, each at the acceleration that the motors still give at its end.
"""

import math
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from micromouse.maze.geometry import Floats
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import NEAR_NO_LOAD, Limits
from micromouse.trajectory.profile import STEP

Phase = tuple[float, float]  #: a duration of even acceleration, and the speed at its end
_FADE = 0.98  # of the motors' force, from one phase to the next


class Ramps:
    """Speeding up and braking as hard as the limits allow. For a spin, read angles for lengths."""

    def __init__(self, limits: Limits) -> None:
        self.top, self.braking = limits.speed, limits.braking
        speeds = [0.0]
        if limits.accel_at(self.top) < limits.accel_at(0):
            knee = limits.no_load_speed * max(1 - limits.accel / limits.stall_accel, 0)
            speeds += [knee] if knee else []
            while (speed := _FADE * speeds[-1] + (1 - _FADE) * limits.no_load_speed) < self.top:
                speeds.append(speed)
        speeds.append(self.top)
        # A launch from rest to the top speed, as a table. Between rows, acceleration is even.
        self._speeds = speeds
        self._accels = [limits.accel_at(speed) for speed in speeds[1:]]
        phases = zip(pairwise(speeds), self._accels, strict=True)
        lengths = ((last**2 - first**2) / (2 * accel) for (first, last), accel in phases)
        self._lengths = list(accumulate(lengths, initial=0.0))
        self._there_and_stop = [
            length + self.stopping_length(speed)
            for speed, length in zip(speeds, self._lengths, strict=True)
        ]

    def launch_length(self, speed: float) -> float:
        """What it takes to reach that speed from rest."""
        i = self._row(self._speeds, speed)
        return self._lengths[i] + (speed**2 - self._speeds[i] ** 2) / (2 * self._accels[i])

    def stopping_length(self, speed: float) -> float:
        return speed**2 / (2 * self.braking)

    def speed_after(self, length: float, first: float = 0.0) -> float:
        """The greatest speed that can be reached within that length."""
        reach = self.launch_length(first) + length
        i = self._row(self._lengths, reach)
        squared = self._speeds[i] ** 2 + 2 * self._accels[i] * (reach - self._lengths[i])
        return min(math.sqrt(max(squared, 0.0)), self.top)

    def phases(self, length: float, first: float = 0.0, last: float = 0.0) -> list[Phase]:
        """Over a length between two speeds, which it must be long enough to change between."""
        # Add a launch before it and a stop after it, and it is a drive from rest to rest.
        whole = self.launch_length(first) + length + self.stopping_length(last)
        i = self._row(self._there_and_stop, whole)
        gain = 2 * (whole - self._there_and_stop[i]) / (1 / self._accels[i] + 1 / self.braking)
        peak = max(min(math.sqrt(self._speeds[i] ** 2 + gain), self.top), first, last)
        if peak == 0:
            return []
        passed = self._speeds[bisect_right(self._speeds, first) : bisect_left(self._speeds, peak)]
        rising = [
            ((faster - slower) / self._accels[self._row(self._speeds, slower)], faster)
            for slower, faster in pairwise([first, *passed, peak])
        ]
        level = max(whole - self.launch_length(peak) - self.stopping_length(peak), 0.0)
        return [*rising, (level / peak, peak), ((peak - last) / self.braking, last)]

    def durations(self, lengths: Floats, first: Floats, last: Floats, top: Floats) -> Floats:
        """What `phases` would add up to, for many straights at once, each with a top speed."""
        squares = np.square(self._speeds)
        whole = np.interp(first**2, squares, self._lengths) + lengths + last**2 / (2 * self.braking)
        peak = np.minimum(np.sqrt(np.interp(whole, self._there_and_stop, squares)), top)
        peak = np.maximum(peak, np.maximum(first, last))
        level = whole - np.interp(peak**2, squares, self._lengths) - peak**2 / (2 * self.braking)
        times = np.append(0, np.cumsum(np.diff(self._speeds) / self._accels))
        rising = np.interp(peak, self._speeds, times) - np.interp(first, self._speeds, times)
        return rising + level / peak + (peak - last) / self.braking

    def _row(self, column: list[float], value: float) -> int:
        """The phase of the launch that a value falls in."""
        return min(max(bisect_right(column, value) - 1, 0), len(self._accels) - 1)


@lru_cache(maxsize=64)
def driving(robot: Robot) -> Ramps:
    return Ramps(Limits.of(robot))


@lru_cache(maxsize=64)
def turning(robot: Robot) -> Ramps:
    limits = Limits.of(robot)
    no_load = limits.no_load_speed / limits.arm
    return Ramps(
        limits._replace(
            speed=min(limits.yaw_rate, NEAR_NO_LOAD * no_load),
            accel=limits.yaw_accel,
            braking=limits.yaw_accel,
            stall_accel=limits.stall_accel / limits.lever,
            no_load_speed=no_load,
        )
    )


class Profile:
    """From rest to rest over a distance, or an angle, in the least time."""

    def __init__(self, ramps: Ramps, distance: float, pause: float = 0.0) -> None:
        rest = [(pause, 0.0)] if pause and distance else []
        durations, self._speeds = np.array([(0.0, 0.0), *rest, *ramps.phases(distance), *rest]).T
        self._times = np.cumsum(durations)
        self._covered = np.cumsum(durations * (self._speeds + np.roll(self._speeds, 1)) / 2)
        self.distance, self.duration = distance, float(self._times[-1])

    def at(self, t: Floats) -> tuple[Floats, Floats]:
        """The distance covered and the speed at each time, from 0 to the duration."""
        speeds = np.interp(t, self._times, self._speeds)
        i = np.searchsorted(self._times, t, "right") - 1
        return self._covered[i] + (t - self._times[i]) * (self._speeds[i] + speeds) / 2, speeds

    def time_to(self, covered: float) -> float:
        """When that much of the distance has been covered."""
        i = int(np.searchsorted(self._covered, covered, "right")) - 1
        speed = math.sqrt(np.interp(covered, self._covered, self._speeds**2))
        further = covered - self._covered[i]
        return float(self._times[i] + (2 * further / (self._speeds[i] + speed) if speed else 0.0))


@lru_cache(maxsize=256)
def spin(robot: Robot, angle: float) -> Profile:
    # Where samples take in both a straight and a spin, they show a sideways acceleration, and a
    # wheel's braking as if it drove the wheel backward. A robot with next to no grip for the one,
    # or with motors too weak for the other, waits for a step on either side.
    limits = Limits.of(robot)
    sideways = max(limits.accel, limits.braking) * limits.yaw_accel * STEP**2
    is_weak = max(limits.braking, limits.lever * limits.yaw_accel) > limits.stall_accel
    pause = STEP if is_weak or sideways > min(3 * limits.lateral, 1) else 0
    return Profile(turning(robot), abs(angle), pause)


@lru_cache(maxsize=256)
def straight(robot: Robot, cells: float) -> Profile:
    return Profile(driving(robot), cells * robot.cell)
