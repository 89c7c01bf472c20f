"""From a series of motions to a trajectory that is sampled at even steps of time.

A spin, a straight, a chain of clothoids and a racing line differ only in where they put the robot
at a given time, so each is a `Motion`, and `sample` strings any of them together.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from micromouse.maze.geometry import Floats, Pose
from micromouse.trajectory.profile import STEP
from micromouse.trajectory.straights import Profile
from micromouse.trajectory.trajectory import YAW, T, Trajectory, V, W, X, Y

BATCH = 1 << 15  #: samples worked on at once, so that a long run needs little more than its table


class Motion(NamedTuple):
    """A part of a drive, from rest to rest."""

    duration: float
    #: Fills in zeroed rows of a trajectory's table, whose times count from this motion's start.
    fill: Callable[[Floats], None]


def sample(motions: Sequence[Motion], end: Pose, step: float = STEP) -> Trajectory:
    """The motions one after another. The last sample is at rest at `end`, up to a step later."""
    starts = np.cumsum([0.0, *(motion.duration for motion in motions)])
    t = step * np.arange(int(starts[-1] / step) + 2)
    first_rows = np.searchsorted(t, starts).tolist()
    table = np.zeros((len(t), 6))
    for i, motion in enumerate(motions):
        for first in range(first_rows[i], first_rows[i + 1], BATCH):
            rows = slice(first, min(first + BATCH, first_rows[i + 1]))
            table[rows, T] = t[rows] - starts[i]
            motion.fill(table[rows])
    table[first_rows[-1] :, X:V] = end
    table[:, T] = t
    return Trajectory(table)


def spinning(pose: Pose, angle: float, profile: Profile) -> Motion:
    """On the spot, by a profile over the size of the angle."""

    def fill(rows: Floats) -> None:
        turned, rate = profile.at(rows[:, T])
        sign = math.copysign(1, angle)
        rows[:, X], rows[:, Y] = pose[:2]
        rows[:, YAW], rows[:, W] = pose[2] + sign * turned, sign * rate

    return Motion(profile.duration, fill)


def driving_straight(pose: Pose, profile: Profile) -> Motion:
    x, y, yaw = pose

    def fill(rows: Floats) -> None:
        driven, rows[:, V] = profile.at(rows[:, T])
        rows[:, X], rows[:, Y] = x + driven * math.cos(yaw), y + driven * math.sin(yaw)
        rows[:, YAW] = yaw

    return Motion(profile.duration, fill)


def driving_clothoids(pose: Pose, lengths: Floats, curvature: Floats, speeds: Floats) -> Motion:
    """Along pieces of those lengths, with that curvature and speed at their ends."""
    durations = 2 * lengths / (speeds[:-1] + speeds[1:])
    sharpness = np.diff(curvature) / lengths
    times = np.cumsum(np.append(0, durations))
    yaws = np.cumsum(np.append(pose[2], lengths * (curvature[:-1] + curvature[1:]) / 2))

    def advance(piece: slice | np.ndarray, distance: Floats) -> tuple[np.ndarray, Floats]:
        """The shift (x + iy, by Simpson's rule) and the yaw at some distance into pieces."""
        first, middle, last = (
            yaws[piece] + (curvature[piece] + sharpness[piece] * along / 2) * along
            for along in (0, distance / 2, distance)
        )
        return distance * (
            np.exp(1j * first) + 4 * np.exp(1j * middle) + np.exp(1j * last)
        ) / 6, last

    places = np.cumsum(np.append(complex(*pose[:2]), advance(np.s_[: len(lengths)], lengths)[0]))

    def fill(rows: Floats) -> None:
        piece = np.searchsorted(times[:-1], rows[:, T], "right") - 1
        elapsed = rows[:, T] - times[piece]
        rows[:, V] = np.interp(rows[:, T], times, speeds)
        distance = elapsed * (speeds[piece] + rows[:, V]) / 2
        shift, rows[:, YAW] = advance(piece, distance)
        rows[:, X], rows[:, Y] = (places[piece] + shift).real, (places[piece] + shift).imag
        rows[:, W] = rows[:, V] * (curvature[piece] + sharpness[piece] * distance)

    return Motion(float(times[-1]), fill)
