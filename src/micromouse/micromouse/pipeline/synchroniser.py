"""Readings that come one at a time, from topics or a recording, gathered into control ticks."""

import math
from collections.abc import Callable

import numpy as np

from micromouse.mapping.odometer import CLOCK_JUMP
from micromouse.maze.geometry import Floats, Pose
from micromouse.pipeline.gyro import Gyro
from micromouse.robot.description import Robot

#: Takes the time, the odometry, the yaw rate, and each sensor's newest stamp and range
Tick = Callable[[float, Pose, float, Floats, Floats], None]


class Synchroniser:
    """Each odometry sets off a tick. A reading that is repeated or overtaken is dropped."""

    def __init__(self, robot: Robot, tick: Tick) -> None:
        self._robot, self._tick = robot, tick
        self._stamps = np.full(len(robot.sensors), -np.inf)
        self._ranges = np.full(len(robot.sensors), np.nan)
        self._gyro = Gyro()
        self._held: tuple[float, ...] | None = None  # odometry, until the gyro has caught up
        self.time = -math.inf  #: of the last tick
        self.moving = False

    def add_range(self, sensor: int, time: float, distance: float) -> None:
        if not 0 <= self._stamps.item(sensor) - time < CLOCK_JUMP:
            self._stamps[sensor], self._ranges[sensor] = time, distance

    def add_yaw_rate(self, time: float, rate: float) -> None:
        self._gyro.add(time, rate)
        if self._held and not self._gyro.owes(self._held[0]):
            self.flush()

    def add_odometry(self, time: float, x: float, y: float, yaw: float, v: float, w: float) -> None:
        self.flush()
        self._held = time, x, y, yaw, v, w
        if not self._gyro.owes(time):
            self.flush()

    def flush(self) -> None:
        """Wait no longer for the gyro."""
        if self._held is None:
            return
        (time, x, y, yaw, v, w), self._held = self._held, None
        if 0 <= self.time - time < CLOCK_JUMP or not math.isfinite(x + y + yaw):
            return
        wheel_speed = abs(v) + abs(w) * self._robot.track / 2
        self.time, self.moving = time, wheel_speed > self._robot.speed / 50  # encoders flicker
        self._tick(time, (x, y, yaw), self._gyro.take(time), self._stamps, self._ranges)
