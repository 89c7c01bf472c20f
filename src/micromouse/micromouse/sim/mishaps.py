"""A robot that is wired wrong or wearing out: what each `Mishap` does to the simulator."""

import math
from typing import TYPE_CHECKING

import numpy as np

from micromouse.control.differences import Differences
from micromouse.robot.description import Robot
from micromouse.sim.conditions import CLASSIC_CELL, Mishap
from micromouse.sim.drive import Drive

if TYPE_CHECKING:
    from micromouse.sim.simulator import Simulator

_ONSET = 12.0, 60.0  # cells that the robot drives before a part fails under way
_STALL_PERIOD = 5.0  # s between stalls, on average
_SPOT = 0.4  # cells, the radius that a lamp lights


class Tampering:
    """Stands between the simulator and the stack, and spoils what passes each way."""

    def __init__(
        self, mishap: Mishap, robot: Robot, drive: Drive, random: np.random.Generator
    ) -> None:
        self._mishap, self._robot, self._drive, self._random = mishap, robot, drive, random
        self.sensor = int(random.integers(len(robot.sensors)))  #: the one that fails, if any does
        self.wheel = int(random.integers(2))  #: the same: 0 for the left
        self._onset = random.uniform(*_ONSET) * robot.cell if mishap.under_way else 0.0
        self._driven, self._stall_at = 0.0, random.exponential(_STALL_PERIOD)
        self._spot: tuple[float, float] | None = None  # where the robot was at the onset
        self._owed_to_seam = 0.0
        self._wheels, self._odometry = Differences(), (0.0, 0.0, 0.0)
        self._wheels.add(0.0, self._odometry)
        self._stuck = math.nan
        bearings = [sensor.yaw for sensor in robot.sensors]
        self._order = np.arange(len(bearings))
        if mishap.sensors_swapped:  # with the one that faces the most differently
            other = int(np.argmax(np.abs(np.subtract(bearings, bearings[self.sensor]))))
            self._order[[self.sensor, other]] = other, self.sensor
        self._by_bearing = np.lexsort(([sensor.y for sensor in robot.sensors], bearings))

        body = drive.body
        for limit in ("accel", "braking", "lateral", "spin_grip"):
            setattr(body, limit, mishap.grip * getattr(body, limit))
        body.track *= mishap.track_size
        drive.wheel_scale[:] *= mishap.wheel_size
        drive.wheel_scale[self.wheel] *= mishap.one_wheel_size

    def command(self, v: float, w: float) -> tuple[float, float]:
        mishap, arm = self._mishap, self._robot.track / 2
        top = mishap.top_speed * self._robot.speed
        wheels = [min(max(speed, -top), top) for speed in (v - arm * w, v + arm * w)]
        wheels[self.wheel] *= mishap.motor_gain
        left, right = wheels[::-1] if mishap.sides_swapped else wheels
        return (left + right) / 2, (right - left) / (2 * arm)

    def spoil(self, sim: "Simulator", ranges: np.ndarray) -> None:
        """After each tick, given the true ranges."""
        mishap, (x, y, _, v, _) = self._mishap, sim.truth
        self._driven += abs(v) / self._robot.control_rate
        if self._spot is None and self._driven >= self._onset:
            self._spot = x, y
        is_struck = self._spot is not None
        is_there = math.dist((x, y), self._spot or (math.inf, 0.0)) < _SPOT * self._robot.cell
        self._spoil_wheels(sim, is_struck, is_there)

        rate = np.clip(mishap.gyro_gain * sim.yaw_rate, -mishap.gyro_range, mishap.gyro_range)
        sim.yaw_rate = float(rate) if is_struck else sim.yaw_rate
        sim.ranges[:] = self._ranges(ranges, is_there) if is_struck else ranges

        if sim.time > self._stall_at + mishap.stall:
            self._stall_at = sim.time + self._random.exponential(_STALL_PERIOD)
        sim.is_stalled = mishap.stall > 0 and sim.time > self._stall_at

    def _spoil_wheels(self, sim: "Simulator", is_struck: bool, is_there: bool) -> None:
        mishap, body, arm = self._mishap, self._drive.body, self._robot.track / 2
        tick = 1 / self._robot.control_rate
        if is_there:  # the wheels turn on, while the body makes only half of the way
            lost = min(self._owed_to_seam, abs(body.v) * tick / 2)
            self._owed_to_seam -= lost
            body.x -= math.copysign(lost, body.v) * math.cos(body.yaw)
            body.y -= math.copysign(lost, body.v) * math.sin(body.yaw)
        else:
            self._owed_to_seam = mishap.seam * self._robot.cell / CLASSIC_CELL

        *_, v, w = self._wheels.add(sim.time, sim.odometry[:3])
        wheels = [v - arm * w, v + arm * w][:: -1 if mishap.sides_swapped else 1]
        wheels[self.wheel] *= mishap.encoder_gain if is_struck else 1.0
        v, w = (wheels[0] + wheels[1]) / 2, (wheels[1] - wheels[0]) / (2 * arm)
        x, y, yaw = self._odometry
        heading = yaw + w * tick / 2
        x, y = x + v * tick * math.cos(heading), y + v * tick * math.sin(heading)
        self._odometry = x, y, yaw + w * tick
        sim.odometry = *self._odometry, v, w

    def _ranges(self, ranges: np.ndarray, is_there: bool) -> np.ndarray:
        mishap = self._mishap
        ranges = mishap.range_gain * ranges[self._order]
        ranges += mishap.range_offset * self._robot.cell / CLASSIC_CELL
        if mishap.crosstalk:
            light = ranges[self._by_bearing] ** -2.0
            stray = np.convolve(np.nan_to_num(light), (1, 0, 1))[1:-1] * mishap.crosstalk
            seen = np.maximum(light + stray, 1e-9) ** -0.5
            ranges[self._by_bearing] = np.where(ranges[self._by_bearing] < 0, -math.inf, seen)
            ranges[ranges > [sensor.max_range for sensor in self._robot.sensors]] = math.inf
        if mishap.lamp and is_there:
            ranges[:] = math.inf
        if mishap.sensor_blind:
            ranges[self.sensor] = math.inf
        if mishap.sensor_stuck:
            self._stuck = self._stuck if math.isfinite(self._stuck) else ranges[self.sensor]
            ranges[self.sensor] = self._stuck
        return ranges
