"""All that a calibration has asked of the robot, and all that the robot has told it."""

import math
from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from micromouse.maze.geometry import Floats, wrap

#: The columns of a tick. All but the time are totals since the first tick: the wheels' travel and
#: turn, the gyro's turn, the travel and turn that were commanded, and the motors' mean power.
TIME, TRAVEL, TURN, GYRO, ASKED_TRAVEL, ASKED_TURN, POWER = range(7)
_COLUMNS = 7
WINDOW = 0.03  #: s over which a speed is measured, since encoders are coarse
STAMP, SENSOR, VALUE = range(3)  #: the columns of a reading


class Log:
    def __init__(self, sensors: int) -> None:
        self.now = [-math.inf] + [0.0] * (_COLUMNS - 1)  #: the newest tick
        self.change = [0.0] * _COLUMNS  #: from the tick before
        self.asked = 0.0, 0.0, 0.0  #: v, w and power, since that tick
        self.odometry: Sequence[float] | None = None  #: set it to None if the base counts anew
        self._ticks, self._readings = array("d"), array("d")
        self._stamps = [-math.inf] * sensors

    @property
    def time(self) -> float:
        return self.now[TIME]

    def add_tick(self, time: float, odometry: Sequence[float], yaw_rate: float) -> None:
        (x, y, yaw), (old_x, old_y, old_yaw) = odometry, self.odometry or odometry
        turn, dt = wrap(yaw - old_yaw), time - self.time if self._ticks else 0.0
        heading = old_yaw + turn / 2
        travel = (x - old_x) * math.cos(heading) + (y - old_y) * math.sin(heading)
        gyro = yaw_rate * dt if math.isfinite(yaw_rate) else 0.0
        self.change = [dt, travel, turn, gyro, *(rate * dt for rate in self.asked)]
        self.now = [total + step for total, step in zip(self.now, self.change, strict=True)]
        self.now[TIME], self.odometry = time, (x, y, yaw)
        self._ticks.extend(self.now)

    def add_readings(self, stamps: ArrayLike, values: ArrayLike) -> None:
        """Takes each sensor's newest, and keeps those that it has not had."""
        newest = zip(np.asarray(stamps).tolist(), np.asarray(values).tolist(), strict=True)
        for number, (stamp, value) in enumerate(newest):
            if stamp > self._stamps[number] and not math.isnan(value):
                self._stamps[number] = stamp
                self._readings.extend((stamp, number, value))

    def ticks(self, since: float = -math.inf) -> Floats:
        return _rows(self._ticks, _COLUMNS, since)

    def readings(self, since: float = -math.inf) -> Floats:
        return _rows(self._readings, 3, since)

    def latest(self, sensor: int, count: int) -> list[float]:
        """A sensor's last few values, newest first."""
        found, rows = [], self._readings
        for start in range(len(rows) - 3, -1, -3):
            if rows[start + SENSOR] == sensor:
                found.append(rows[start + VALUE])
            if len(found) == count:
                break
        return found

    def speed(self, column: int) -> float:
        """The mean rate of a column, over the last `WINDOW` or a little more."""
        rows, start = self._ticks, len(self._ticks) - _COLUMNS
        while start > 0 and self.time - rows[start] < WINDOW:
            start -= _COLUMNS
        return (self.now[column] - rows[start + column]) / (self.time - rows[start] or 1.0)


def _rows(numbers: "array[float]", columns: int, since: float) -> Floats:
    # A slice is a copy, which a fit in another thread may keep while the log grows.
    table = np.frombuffer(numbers[:]).reshape(-1, columns)
    return table[table[:, 0] >= since]
