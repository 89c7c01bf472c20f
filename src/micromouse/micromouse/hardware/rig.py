"""Taking calibration measurements from the robot itself."""

import math
import statistics
from collections.abc import Iterator

from micromouse.errors import InputError
from micromouse.hardware.driver import Driver
from micromouse.hardware.protocol import Sample
from micromouse.hardware.wheels import Counts
from micromouse.robot.description import Sensor

_READINGS = 25  # of which the median counts
_SETTLING = 0.5  # s at rest before the counts are taken
_GENTLE = 0.5  # share of the robot's limits, so that its wheels do not slip
_TOP_SPEED, _TOP_YAW_RATE = 0.2, 1.5  # slow enough to catch by hand


class Rig:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def connect(self) -> None:
        next(self._samples())

    def reading(self, sensor: Sensor) -> float:
        counts: list[float] = []
        samples = self._samples()
        while len(counts) < _READINGS:
            counts += [seen.counts for seen in next(samples).readings if seen.sensor == sensor]
        return statistics.median(counts)

    def drive(self, distance: float) -> Counts:
        """Go about that far straight ahead. Returns the counts that it took."""
        robot = self._driver.robot
        return self._move(distance, min(_GENTLE * robot.speed, _TOP_SPEED), robot.accel, (1, 0))

    def spin(self, angle: float) -> Counts:
        """Turn left on the spot by about that much."""
        robot = self._driver.robot
        accel = min(robot.yaw_accel, 2 * robot.accel / robot.track)
        return self._move(angle, min(_GENTLE * robot.yaw_rate, _TOP_YAW_RATE), accel, (0, 1))

    def _move(self, amount: float, top: float, accel: float, axis: Counts) -> Counts:
        driver, accel = self._driver, _GENTLE * accel
        top = min(top, math.sqrt(amount * accel))
        duration = amount / top + top / accel
        samples = self._samples()
        start = next(samples).time
        before = driver.odometer.totals
        try:
            for sample in samples:
                if (t := sample.time - start) >= duration + _SETTLING:
                    break
                speed = max(min(accel * t, top, accel * (duration - t)), 0.0)
                driver.command(speed * axis[0], speed * axis[1])
                if sample.astray:
                    raise InputError("the board restarted on the way; is its supply too weak?")
        finally:
            driver.command(0.0, 0.0)
        left, right = driver.odometer.totals
        return left - before[0], right - before[1]

    def _samples(self) -> Iterator[Sample]:
        while True:
            samples = self._driver.poll(wait=True)
            if errors := self._driver.errors():
                raise InputError(errors[0])
            yield from samples[-1:]
