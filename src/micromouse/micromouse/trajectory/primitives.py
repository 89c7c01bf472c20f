"""Trajectories of straights, spins and even turns: quick to make, and easy to join."""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, Pose
from micromouse.robot.description import Robot
from micromouse.trajectory.profile import STEP
from micromouse.trajectory.straights import driving, turning
from micromouse.trajectory.trajectory import YAW, T, Trajectory, V, W, X, Y


class Pieces:
    """Each piece is a few phases, in which both v and w change evenly."""

    def __init__(self, robot: Robot, pose: Pose, speed: float = 0.0) -> None:
        self._robot, self._driving = robot, driving(robot)
        self._pose = pose
        self._phases = [(0.0, speed, 0.0)]  # each one's duration, and v and w at its end

    def straight(self, length: float, last_speed: float = 0.0) -> None:
        """Drive on as fast as ends at that speed. A negative length backs up, from rest to rest."""
        sign = math.copysign(1, length)
        ramps = self._driving.phases(abs(length), self._phases[-1][1], last_speed)
        self._phases += [(duration, sign * v, 0.0) for duration, v in ramps]

    def spin(self, angle: float) -> None:
        sign = math.copysign(1, angle)
        ramps = turning(self._robot).phases(abs(angle))
        self._phases += [(duration, 0.0, sign * w) for duration, w in ramps]

    def turn(self, angle: float, length: float, easing: float) -> None:
        """At the present speed: an arc between two clothoids, each that share of the length."""
        v = self._phases[-1][1]
        ramp, arc = easing * length / v, (1 - 2 * easing) * length / v
        w = angle / (ramp + arc)
        self._phases += [(ramp, v, w), (arc, v, w), (ramp, v, 0.0)]

    def trajectory(self) -> Trajectory | None:
        """From time 0, with a sample at every join. None if there is nothing to drive."""
        step = max(STEP, 1 / self._robot.control_rate)
        table = integrate(np.array(self._phases), *self._pose, step)
        return Trajectory(table) if len(table) > 1 else None


@kernel
def integrate(phases: Floats, x: float, y: float, yaw: float, step: float) -> Floats:
    """The table for rows of a duration, and v and w at its end. The first row is the start."""
    table = np.empty((int(phases[:, 0].sum() / step) + len(phases) + 1, 6))
    t, v, w, rows = 0.0, phases[0, 1], 0.0, 0
    for phase in phases:
        duration, first_v, first_w = phase[0], v, w
        # The first phase gives the first sample. Others that take no time are rounding errors.
        samples = math.ceil(duration / step) if duration > 1e-6 else int(rows == 0)
        for i in range(1, samples + 1):
            dt, share = duration / samples, i / samples
            next_v = phase[1] + (1 - share) * (first_v - phase[1])
            next_w = phase[2] + (1 - share) * (first_w - phase[2])
            middle, end = yaw + dt * (3 * w + next_w) / 8, yaw + dt * (w + next_w) / 2
            # Simpson's rule
            x += (v * math.cos(yaw) + 2 * (v + next_v) * math.cos(middle)) * dt / 6
            y += (v * math.sin(yaw) + 2 * (v + next_v) * math.sin(middle)) * dt / 6
            x += next_v * math.cos(end) * dt / 6
            y += next_v * math.sin(end) * dt / 6
            t, yaw, v, w = t + dt, end, next_v, next_w
            row = table[rows]
            row[T], row[X], row[Y], row[YAW], row[V], row[W] = t, x, y, yaw, v, w
            rows += 1
        v, w = phase[1], phase[2]
    table[rows - 1, V], table[rows - 1, W] = v, w
    return table[:rows]
