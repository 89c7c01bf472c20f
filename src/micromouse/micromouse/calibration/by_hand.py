"""Fitting a sensor's curve and the wheels' geometry to measurements made with a ruler."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import theilslopes

from micromouse.calibration.findings import rounded, rounded_curve
from micromouse.errors import InputError
from micromouse.hardware.curves import distance_at
from micromouse.robot.description import Curve, Kind, Robot, Sensor

WORST_RANGE_ERROR = 0.15  #: share of a distance; a fit that misses by more has a bad measurement
WORST_WHEEL_ERROR = 0.05
_LARGEST_CHANGE = 0.25  # of the wheels' radius or track; more is a mistake of units or counts


class Point(NamedTuple):
    distance: float  #: from the sensor's face to a wall square to its beam
    reading: float


class Trial(NamedTuple):
    """Encoder counts, forward positive, over a straight drive or a spin on the spot."""

    left: float
    right: float
    distance: float | None = None
    angle: float | None = None  #: radians; the counts say which way


@dataclass(frozen=True)
class CurveFit:
    sensor: Sensor
    curve: Curve
    points: list[Point]  #: the median reading at each distance used
    left_out: list[Point]  #: outside the sensor's range

    @property
    def errors(self) -> list[float]:
        """Metres by which the curve misjudges each point."""
        return [distance_at(self.curve, reading) - distance for distance, reading in self.points]


@dataclass(frozen=True)
class WheelFit:
    wheel_radius: float
    track: float
    runs: list[Trial]
    errors: list[float]  #: of each run, as a share of what was measured


def fit_curve(sensor: Sensor, measured: Sequence[Point]) -> CurveFit:
    readings: dict[float, list[float]] = {}
    for distance, reading in measured:
        readings.setdefault(distance, []).append(reading)
    medians = [Point(d, float(np.median(values))) for d, values in sorted(readings.items())]
    points = [p for p in medians if sensor.min_range <= p.distance <= sensor.max_range]
    if len(points) < 4:
        raise InputError(
            f"sensor {sensor.name} needs readings at 4 or more distances from "
            f"{sensor.min_range:g} to {sensor.max_range:g} m, and has {len(points)}"
        )
    near, far = points[0].reading, points[-1].reading
    # Most time-of-flight sensors report a distance, and other sensors a signal that fades.
    rises = sensor.kind is Kind.TIME_OF_FLIGHT and far > near
    if max(near, far) <= max(1.2 * min(near, far), 0) or (far > near and not rises):
        raise InputError(
            f"sensor {sensor.name} reads {near:g} near and {far:g} far, but should read much "
            f"{'more' if rises else 'less'} far away: check its pin, its wires and its kind"
        )
    curve = _best_line(points) if rises else _best_curve(sensor, points)
    fit = CurveFit(sensor, curve, points, sorted({*medians} - {*points}))
    share, worst = max((abs(e) / p.distance, p) for e, p in zip(fit.errors, points, strict=True))
    if share > WORST_RANGE_ERROR:
        raise InputError(
            f"no curve fits sensor {sensor.name}: its reading of {worst.reading:g} at "
            f"{worst.distance:g} m disagrees with the rest. Measure it again, or narrow the "
            "sensor's min_range and max_range to where its readings fall steadily"
        )
    return fit


def _best_line(points: list[Point]) -> Curve:
    """By the median slope between pairs, which leaves the blame with a bad point."""
    distances, readings = np.array(points).T
    slope = max(theilslopes(readings, distances).slope, 1e-9)
    return rounded_curve(Curve(1 / slope, float(np.median(readings - slope * distances)), power=-1))


def _best_curve(sensor: Sensor, points: list[Point]) -> Curve:
    distances, readings = np.array(points).T
    # Triangulation has a power of 1. Brightness has about 2, and enough points can refine that.
    power = 1.0 if sensor.folds_back else abs(sensor.curve.power) if sensor.curve else 2.0
    slack = 1.0 if len(points) >= 6 and not sensor.folds_back else 1e-9

    def misses(guess: np.ndarray) -> np.ndarray:
        gain, offset, shift, power = guess
        return (gain / (readings - offset) ** (1 / power) - shift) / distances - 1

    offset = min(readings.min() - 1, 0.0)
    gain = np.median(distances * (readings - offset) ** (1 / power))
    lower = 1e-6, -1e6, -0.9 * distances.min(), max(power - slack, 0.2)
    upper = 1e9, readings.min() - 1e-3, 1.0, min(power + slack, 10)
    # A robust loss leaves the blame with a bad point, so that it can be named.
    best = least_squares(
        misses, (gain, offset, 0, power), bounds=(lower, upper), loss="soft_l1", f_scale=0.02
    )
    return rounded_curve(Curve(*best.x.tolist()))


def fit_wheels(robot: Robot, runs: Sequence[Trial]) -> WheelFit:
    """Straight runs give the radius, and spins then give the track. Either may be missing."""
    turn = math.tau / robot.encoder_counts
    rolled = [abs(run.left + run.right) / 2 * turn for run in runs if run.distance]
    distances = [abs(run.distance) for run in runs if run.distance]
    radius, errors = _ratio(distances, rolled, robot.wheel_radius)
    swept = [abs(run.right - run.left) * turn * radius for run in runs if not run.distance]
    angles = [abs(run.angle or 0.0) for run in runs if not run.distance]
    track, more_errors = _ratio(swept, angles, robot.track)
    ordered = sorted(runs, key=lambda run: not run.distance)
    fit = WheelFit(rounded(radius), rounded(track), ordered, errors + more_errors)
    for name in ("wheel_radius", "track"):
        new, old = getattr(fit, name), getattr(robot, name)
        if abs(new / old - 1) > _LARGEST_CHANGE:
            raise InputError(
                f"the measurements give a {name} of {new:g} m, far from the {old:g} m described: "
                f"check their units, and that a wheel's turn is {robot.encoder_counts} counts"
            )
    if max(map(abs, fit.errors), default=0) > WORST_WHEEL_ERROR:
        spread = ", ".join(f"{error:+.0%}" for error in fit.errors[:20])
        raise InputError(f"the runs disagree ({spread}): a wheel slipped or a measurement is wrong")
    return fit


def _ratio(tops: list[float], bottoms: list[float], default: float) -> tuple[float, list[float]]:
    """The ratio of the sums, which trusts long runs most, and each pair's departure from it."""
    if not tops:
        return default, []
    if not (all(tops) and all(bottoms)):
        raise InputError("a run in which the robot or its encoders did not move measures nothing")
    ratio = sum(tops) / sum(bottoms)
    return ratio, [top / bottom / ratio - 1 for top, bottom in zip(tops, bottoms, strict=True)]
