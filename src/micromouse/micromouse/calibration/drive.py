"""What the log says of the drive: its delay, its gyro, its grip and its motors.

Encoders are coarse, so each fit is to how far the wheels have gone, and not to their speed.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import least_squares, minimize_scalar

from micromouse.calibration.log import (
    ASKED_TRAVEL,
    ASKED_TURN,
    GYRO,
    POWER,
    TIME,
    TRAVEL,
    TURN,
    WINDOW,
)
from micromouse.maze.geometry import Floats

_MOST_DELAY = 0.3  # s
_STEP = 0.005  # s, of the motors' model
_BEYOND = 4.0  # times the greatest speed seen


class Gyro(NamedTuple):
    scale: float  #: of its readings, to the truth
    bias: float

    @property
    def is_sound(self) -> bool:
        return abs(self.scale - 1) < 0.1


class Grip(NamedTuple):
    accel: float  #: the hardest stop or start that the body made
    skidded: bool  #: so that there is no more
    speed: float  #: the greatest on the way


class Motors(NamedTuple):
    """dv/dt = stall_accel (power - v / no_load_speed), where friction takes some of the power."""

    stall_accel: float
    no_load_speed: float
    friction: float | None = None  #: the share of full power that it takes, if that is known


def fit_delay(ticks: Floats) -> float:
    """By which the wheels follow their commands in a spin."""
    time, every = ticks[:, TIME], np.arange(ticks[0, TIME], ticks[-1, TIME], 0.15)
    turned = np.diff(np.interp(every, time, ticks[:, TURN]))

    def miss(delay: float) -> float:
        asked = np.diff(np.interp(every - delay, time, ticks[:, ASKED_TURN]))
        return float(np.sum((turned - asked * (asked @ turned) / (asked @ asked)) ** 2))

    return float(minimize_scalar(miss, bounds=(0.0, _MOST_DELAY), method="bounded").x)


def fit_gyro(ticks: Floats, yaw: Floats) -> Gyro:
    """`yaw` is the true one at each tick."""
    terms = np.column_stack([yaw, ticks[:, TIME] - ticks[0, TIME], np.ones(len(yaw))])
    scale, bias, _ = np.linalg.lstsq(terms, ticks[:, GYRO], rcond=None)[0].tolist()
    return Gyro(scale, bias)


def hardest_stop(time: Floats, rolled: Floats, slid: float) -> float:
    """The deceleration of a stop, in which the body went `slid` farther than its wheels.

    From any moment before the tyres let go, v² / 2s is the mean deceleration, and it is greatest
    from the last such moment. So this is the grip if they skidded, and less than the grip if not.
    """
    speed, end = speeds(time, rolled), rolled.max() + max(slid, 0.0)
    brisk = speed > 0.7 * speed.max()
    return float(np.max(speed[brisk] ** 2 / (2 * (end - rolled[brisk]))))


def grip_in_start(time: Floats, rolled: Floats, slid: float) -> float:
    """The acceleration at which a body would have fallen `slid` short of its wheels."""
    speed = speeds(time, rolled)

    def miss(grip: float) -> float:
        body = grip * time + np.minimum.accumulate(speed - grip * time)
        return abs(_integral(body - speed, time)[-1] - slid)

    most = np.max(np.diff(speed) / np.diff(time))
    return float(minimize_scalar(miss, bounds=(0.0, most), method="bounded").x)


def fit_powered(ticks: Floats) -> Motors | None:
    """From a drive forward with no speed loop. None if it was too short to tell."""
    time, rolled = ticks[:, TIME] - ticks[0, TIME], ticks[:, TRAVEL] - ticks[0, TRAVEL]
    if len(time) < 10:
        return None
    pushed = _integral(ticks[:, POWER] - ticks[0, POWER], time)
    gain, drag, rate = _regress(rolled, time, [pushed, -(time**2) / 2, -_integral(rolled, time)])
    if not (gain > 1.25 * drag and rate > 0):
        return None
    return Motors(gain - drag, (gain - drag) / rate, drag / gain)


def fit_flat_out(starts: list[Floats], delay: float) -> Motors | None:
    """From starts in which the wheels could not keep up. None if they always could."""
    times = [np.arange(t[0, TIME], t[-1, TIME] - WINDOW / 2, _STEP) for t in starts]
    runs = [(when, ticks) for when, ticks in zip(times, starts, strict=True) if len(when)]
    actual = np.concatenate([speeds(t[:, TIME], t[:, TRAVEL], when) for when, t in runs])
    fastest = actual.max()

    def misses(lagging: float, stall_accel: float, slowness: float) -> Floats:
        """`lagging` is the share of the delay that is a lag, and `slowness` 1 / no_load_speed."""
        expected, share, wait = [], _STEP / (lagging * delay + _STEP), (1 - lagging) * delay
        for when, ticks in runs:
            speed = 0.0
            for asked in speeds(ticks[:, TIME] + wait, ticks[:, ASKED_TRAVEL], when).tolist():
                speed += min(share * (asked - speed), stall_accel * (1 - speed * slowness) * _STEP)
                expected.append(speed)
        return actual - expected

    strong = least_squares(lambda guess: misses(guess[0], 1e6, 0.0), [0.3], bounds=(0, 1))
    # The no-load speed is not trusted far beyond those that were seen.
    bounds = (0.0, 0.0, 1 / (_BEYOND * fastest)), (1.0, math.inf, 1 / fastest)
    guesses = [(0.3, stall, 0.6 / fastest) for stall in np.geomspace(0.1, 100, 25)]
    guess = min(guesses, key=lambda guess: np.sum(misses(*guess) ** 2))
    weak = least_squares(lambda guess: misses(*guess), guess, bounds=bounds, x_scale=guess)
    _, stall_accel, slowness = weak.x.tolist()
    # A speed loop's lag looks a little like a weak motor, so only a clear shortfall counts.
    is_clear = weak.cost < strong.cost / 2 and np.max(weak.fun - strong.fun) > 0.05 * fastest
    return Motors(stall_accel, 1 / slowness) if is_clear else None


def speeds(time: Floats, total: Floats, when: Floats | None = None) -> Floats:
    """The rate of change of a total, at its own times or at others."""
    when = time if when is None else when
    before, after = (np.interp(when + side * WINDOW / 2, time, total) for side in (-1, 1))
    return (after - before) / WINDOW


def _integral(values: Floats, time: Floats) -> Floats:
    return cumulative_trapezoid(values, time, initial=0.0)


def _regress(rolled: Floats, time: Floats, terms: list[Floats]) -> list[float]:
    """The weights of the terms, beside an unknown place and speed to begin with."""
    table = np.column_stack([*terms, time, np.ones(len(time))])
    return np.linalg.lstsq(table, rolled, rcond=None)[0][: len(terms)].tolist()
