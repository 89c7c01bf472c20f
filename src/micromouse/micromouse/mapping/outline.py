"""A cell's outline as a spinning sensor should see it, and the trace that it really gave."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from micromouse.mapping.health import SYMPTOMS, Symptom
from micromouse.mapping.sensor_model import RESPONSES
from micromouse.maze.geometry import Floats
from micromouse.robot.description import Robot, Sensor

CAP = 0.2**2  #: the most that one squared error counts for, since the side may be open
MOST_ERROR = 0.75  #: of a sensor that can be corrected
_HEADINGS = 360
_SAMPLES = 100  # of a trace, at most
_MIDDLE = 0.3  # cells from the middle of a side, within which a spot tells whether it has a wall
_FAR = 1.6  # times the corner's reading, at which readings are cut off
_FLAT = 0.2  # the spread in a trace's errors, below which it has not swept the walls
_OPEN = 0.3  # cells beyond a wall's reading, from which a side has none


class Outline(NamedTuple):
    """At even steps of the robot's heading, what a thin beam reads of a closed cell."""

    name: str
    yaw: float
    has_offset: bool
    nearest: float
    readings: Floats
    sides: NDArray[np.int64]  #: which it falls on, in quarter turns; -1 near a corner or too near

    @classmethod
    def of(cls, sensor: Sensor, robot: Robot) -> "Outline":
        response, rows = RESPONSES[sensor.kind], np.arange(_HEADINGS)
        # As x + iy, in the frame of each wall in turn, with x along its normal
        facing = np.exp(1j * math.tau * rows / _HEADINGS)[:, None] / 1j ** np.arange(4)
        place, aim = facing * complex(sensor.x, sensor.y), facing * np.exp(1j * sensor.yaw)
        distances = ((robot.cell - robot.wall) / 2 - place.real) / np.maximum(aim.real, 1e-9)
        hit = rows, distances.argmin(axis=1)
        readings = distances[hit] / aim.real[hit] ** (response.by_shade / 2)
        is_clear = abs((place + distances * aim).imag[hit]) < _MIDDLE * robot.cell
        sides = np.where(is_clear & (readings > 1.2 * sensor.min_range), hit[1], -1)
        return cls(
            sensor.name, sensor.yaw, response.has_offset, float(readings.min()), readings, sides
        )

    def level(self, ranges: Floats) -> Floats:
        """Ranges on the scale on which a wrong calibration is the same error for all."""
        return ranges / self.nearest if self.has_offset else np.log(ranges)

    def rows(self, headings: Floats) -> NDArray[np.int64]:
        return np.rint(headings * (_HEADINGS / math.tau)).astype(np.int64) % _HEADINGS


class Trace:
    def __init__(self, outline: Outline, stamps: Floats, ranges: Floats, robot: Robot) -> None:
        self.outline, self.name, self._cell = outline, outline.name, robot.cell
        period = next(sensor.period for sensor in robot.sensors if sensor.name == self.name)
        valid = np.flatnonzero(ranges > 0)
        kept = valid[:: max(math.ceil(len(valid) / _SAMPLES), 1)]
        self.times = stamps[kept] - (1 / robot.control_rate + period / 2) / 2
        far = _FAR * outline.readings.max() * math.exp(MOST_ERROR)
        self._levels = outline.level(np.minimum(ranges[kept], far))
        self._expected = outline.level(outline.readings)

        # Most cells have two walls or more, so the nearest readings are of the dips.
        low, high = np.quantile(self._levels, (0.06, 0.9)) if len(kept) > 8 else (math.nan,) * 2
        self._error = low - np.quantile(self._expected, 0.1)
        self.sees_anything = bool((ranges[kept] < robot.cell).sum() > len(kept) / 2)
        sees_a_wall = bool(abs(self._error) < MOST_ERROR * (1 + outline.has_offset))
        self.has_shape = sees_a_wall and bool(high - low > _FLAT)
        symptom = Symptom.STUCK if self.sees_anything else Symptom.BLIND
        self.symptom = SYMPTOMS[symptom if len(kept) > 8 else Symptom.INVALID]

    def misfit(self, headings: Floats) -> Floats:
        """With a closed cell, for any number of guesses at the heading of each reading."""
        errors = self._levels - self._expected[self.outline.rows(headings)] - self._error
        return np.minimum(errors**2, CAP).mean(axis=-1)

    def sides(self, headings: Floats, outline: Outline) -> Floats:
        """For each side, the shares of the readings that gainsay an opening there, and a wall."""
        rows, expected = outline.rows(headings), self.outline.level(outline.readings)
        own = self._error + np.quantile(self._expected, 0.1) - np.quantile(expected, 0.1)
        errors = self._levels - expected[rows] - own
        on = outline.sides[rows] == np.arange(4)[:, None]
        errors /= (self.outline.level(outline.readings + _OPEN * self._cell) - expected)[rows]
        against = np.column_stack((errors < 1, np.minimum(errors**2, 1)))
        return on @ against.astype(float) / np.maximum(on.sum(axis=1), 1)[:, None]

    def error(self, headings: Floats, sides: list[int]) -> float:
        """The sensor's own, from the walls on those sides. 0 if it saw none of them."""
        rows = self.outline.rows(headings)
        errors, seen = self._levels - self._expected[rows], self.outline.sides[rows]
        medians = [np.median(errors[seen == side]) for side in sides if side in seen]
        return float(np.mean(medians)) if medians else 0.0
