"""Mistakes of wiring, found from the first small movements and before any curve is known.

Whatever a sensor's curve, nearer is always brighter or always shorter. So the order of its readings
is compared with the order of the ranges that it should have had, by Spearman's correlation.
"""

import math

import numpy as np
from scipy.stats import rankdata

from micromouse.calibration.log import SENSOR, TRAVEL, TURN, VALUE
from micromouse.calibration.survey import Survey
from micromouse.maze.geometry import Floats, wrap

_AGREES = 0.6  # the least correlation of a sensor that works
_CLEARLY = 0.15  # by which another explanation must do better, to be believed
_TURN_SCALES = np.log(np.geomspace(1 / 4.5, 4.5, 101))
_MOST_TURN_ERROR = math.log(1.35)
_SAMPLE = 120  # readings of each sensor


class Failed(Exception):
    """The calibration cannot go on. The message says why, and is fit to show a user."""


def _agreement(survey: Survey, readings: Floats, ticks: Floats, **changes: object) -> Floats:
    """Of each sensor, from -1 to 1, if the unknowns were so changed."""
    values = survey.values | {name: np.array(value, float) for name, value in changes.items()}
    ranges = survey.ranges(readings, survey.beams(readings, ticks, values), values)
    found = np.zeros(len(survey.robot.sensors))
    for number, sensor in enumerate(survey.robot.sensors):
        own = readings[:, SENSOR] == number
        # Out of the start cell there may be anything, but nothing near.
        expected = np.minimum(ranges[own], min(sensor.max_range, survey.robot.cell))
        pair = rankdata([expected, -values["power"][number] * readings[own, VALUE]], axis=1)
        if own.sum() > 2 and pair.std(axis=1).all():
            found[number] = np.corrcoef(pair)[0, 1]
    return found


def _sample(survey: Survey) -> Floats:
    readings = survey.readings()
    return readings[:: len(readings) // (_SAMPLE * len(survey.robot.sensors)) + 1]


def check_heard(survey: Survey) -> None:
    heard = set(survey.readings()[:, SENSOR].tolist())
    if silent := [s.name for number, s in enumerate(survey.robot.sensors) if number not in heard]:
        raise Failed(f"no valid readings come from sensor {', '.join(silent)}")


def check_it_turns(survey: Survey) -> None:
    """With one wheel reversed, a spin would be a drive into the wall."""
    readings, ticks, arm = _sample(survey), survey.ticks(), survey.robot.track / 2

    def best(travel: Floats, turn: Floats) -> float:
        """Over every sign, since any sign is harmless as long as a spin is a spin."""
        scores = []
        for forward, left in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            moved = ticks.copy()
            moved[:, TRAVEL], moved[:, TURN] = forward * travel, left * turn
            scores.append(np.abs(_agreement(survey, readings, moved)).mean())
        return max(scores)

    travel, turn = ticks[:, TRAVEL], ticks[:, TURN]
    if best(turn * arm, travel / arm) > best(travel, turn) + _CLEARLY:
        raise Failed(
            "it goes straight when told to turn, and turns when told to go straight: one wheel "
            "turns and counts backwards, so set left_reversed or right_reversed"
        )


def check_spin(survey: Survey) -> None:
    """After a spin each way. It also gives the survey a first guess at how far the robot turned."""
    readings, ticks, sensors = _sample(survey), survey.ticks(), survey.robot.sensors
    mirrored = ticks * np.where(np.arange(ticks.shape[1]) == TURN, -1, 1)
    scores = np.array(
        [
            [_agreement(survey, readings, way, turn=[scale]).mean() for scale in _TURN_SCALES]
            for way in (ticks, mirrored)
        ]
    )
    way, best = np.unravel_index(scores.argmax(), scores.shape)
    scale = _TURN_SCALES[best]
    if way and scores.max() > _AGREES:
        raise Failed(
            "it turns right when told to turn left: either the wheels are swapped or both "
            "reversed, or the left sensors are swapped with the right"
        )
    if abs(scale) > _MOST_TURN_ERROR and scores.max() > _AGREES:
        raise Failed(
            f"it turns {math.exp(scale):.2g} times as far as its wheels say: "
            "check encoder_counts, wheel_radius and track"
        )
    near = np.abs(_TURN_SCALES) <= _MOST_TURN_ERROR
    survey.values["turn"][0] = _TURN_SCALES[near][scores[0, near].argmax()]

    poor = np.flatnonzero(_agreement(survey, readings, ticks) < _AGREES)
    if len(poor) == len(sensors):
        raise Failed(
            "no sensor sees what it should: the robot must begin in the middle of a cell with "
            "three walls, facing the way out"
        )
    if not len(poor):
        return
    aims = np.linspace(-math.pi, math.pi, 36, endpoint=False)
    turned = np.array([_agreement(survey, readings, ticks, aim=[a] * len(sensors)) for a in aims])
    causes = []
    for number in poor:
        sensor, scores = sensors[number], turned[:, number]
        cause = "does not follow the walls: check its pin, its emitter and its wires"
        if scores.max() > _AGREES:
            yaw = wrap(sensor.yaw + aims[scores.argmax()])
            cause = f"reads as if its yaw were {yaw:.1f}, not {sensor.yaw:.1f}: check its pin"
        causes.append(f"sensor {sensor.name} {cause}")
    raise Failed("; ".join(causes))


def check_forward(survey: Survey, front: int, backed_off: float, returned: float) -> None:
    """Takes the front sensor's readings of the back wall. A spin cannot tell ahead from behind."""
    if (returned - backed_off) * survey.values["power"][front] < 0:
        raise Failed(
            "it goes backward when told to go forward, yet turns the right way: "
            "the wheels are swapped, and both reversed"
        )
