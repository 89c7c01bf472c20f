"""Speeds from successive poses. Those that a base reports are often means, and so come late."""

import math
from collections.abc import Sequence

from micromouse.maze.geometry import Pose
from micromouse.robot.description import Robot

_LONGEST_HOLD = 0.07  # s between the updates of slow odometry


class Differences:
    def __init__(self) -> None:
        self.time = -math.inf
        self._pose = (0.0, 0.0, 0.0)

    def add(self, time: float, pose: Pose) -> tuple[float, ...]:
        """x, y, an unwrapped yaw, and the mean v and w since the pose before."""
        (x, y, yaw), (last_x, last_y, last_yaw) = pose, self._pose
        elapsed = time - self.time if time > self.time else math.inf
        turn = math.remainder(yaw - last_yaw, math.tau)
        heading = last_yaw + turn / 2
        distance = (x - last_x) * math.cos(heading) + (y - last_y) * math.sin(heading)
        self.time, self._pose = time, (x, y, last_yaw + turn)
        return *self._pose, distance / elapsed, turn / elapsed


class Repeats:
    """Odometry that is slower than the control loop gives the same pose several times over."""

    def __init__(self, robot: Robot) -> None:
        self._least = 4 * robot.count_length
        self._arm = robot.track / 2
        self._pose = self._before = (0.0, 0.0, 0.0)
        self._time = -math.inf

    def drop(self, time: float, odometry: Sequence[float]) -> Pose:
        """The pose; or NaNs if it is the last one again, and the wheels cannot have stopped."""
        x, y, yaw = odometry
        pose, before = (x, y, yaw), self._before
        if pose != self._pose:
            self._before, self._pose, self._time = self._pose, pose, time
        elif 0 < time - self._time < _LONGEST_HOLD:
            turn = math.remainder(yaw - before[2], math.tau)
            if math.hypot(x - before[0], y - before[1]) + self._arm * abs(turn) > self._least:
                return math.nan, math.nan, math.nan
        return pose
