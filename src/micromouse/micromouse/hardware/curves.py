"""Between an analogue IR sensor's reading, in converter counts, and a distance."""

import math
import re
from collections.abc import Sequence
from typing import Any

from micromouse.errors import InputError
from micromouse.robot.description import Curve, Robot, Sensor

#: A Sharp's output peaks near 3 cm. No wall makes it read as this share of its `min_range`.
_BEYOND_PEAK = 0.6


def reading_at(curve: Curve, distance: float) -> float:
    return curve.offset + (curve.gain / max(distance + curve.shift, 1e-6)) ** curve.power


def distance_at(curve: Curve, reading: float) -> float:
    if reading <= curve.offset:
        return math.inf if curve.power > 0 else -curve.shift
    return curve.gain / (reading - curve.offset) ** (1 / curve.power) - curve.shift


def to_range(sensor: Sensor, reading: float) -> float:
    """A reading in the terms of REP 117: -inf too near, +inf nothing in range, NaN invalid."""
    assert sensor.curve is not None
    if not math.isfinite(reading):
        return math.nan
    distance = distance_at(sensor.curve, reading)
    if sensor.folds_back and (reading <= 0 or distance < _BEYOND_PEAK * sensor.min_range):
        return math.nan  # a wire is broken or shorted; "nothing there" would erase walls
    if distance < sensor.min_range:
        return -math.inf
    return distance if distance <= sensor.max_range else math.inf


def pick_counts(message: Any, sensors: Sequence[Sensor], fields: Sequence[str] = ()) -> list[float]:
    """Each sensor's reading in another base's message, at a path such as `light.data[2]`.

    By default they are in an array called `data`, or else in fields named after the sensors.
    """
    listed = hasattr(message, "data")
    counts = []
    for field in fields or [f"data[{i}]" if listed else s.name for i, s in enumerate(sensors)]:
        value = message
        try:
            for step in re.findall(r"[^.\[\]]+", field):
                value = value[int(step)] if step.isdecimal() else getattr(value, step)
            counts.append(float(value))
        except (AttributeError, LookupError, TypeError, ValueError):
            kind = type(message).__name__
            raise InputError(f"{kind} has no number at {field}: set ir_fields") from None
    return counts


def require(robot: Robot, *keys: str) -> None:
    """Refuse a robot whose sensors lack what only real hardware needs: `pin` or `curve`."""
    for key in keys:
        wired = [s for s in robot.sensors if not (s.chip and robot.board.runs_sketch)]
        lacking = [sensor.name for sensor in wired if getattr(sensor, key) is None]
        if lacking:
            raise InputError(
                f"robot {robot.name} gives no {key} for its sensors {', '.join(lacking)}; "
                "see how the bundled robot lab describes them"
            )
