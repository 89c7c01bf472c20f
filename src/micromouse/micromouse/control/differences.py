"""Speeds from successive poses. Those that a base reports are often means, and so come late."""

import math

from micromouse.maze.geometry import Pose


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
