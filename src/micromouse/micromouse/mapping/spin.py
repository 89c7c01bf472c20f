"""The log of the spin that opens a race, and what it shows of the gyro against the wheels."""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from micromouse.maze.geometry import Floats, Pose, wrap
from micromouse.robot.description import Robot

LAGS = np.arange(0.0, 0.15, 0.002)  #: s by which odometry may be late
_BEFORE = 0.4  # s of rest that are kept
_FULL_TURN, _MOST_TURN = 5.6, 13.0  # rad by the wheels
_END_REST, _GIVEN_UP = 0.04, 1.0  # s at rest that end a full turn, and any other
_STIR = 0.01  # rad
_LEFT, _SET_OFF = 1 / 6, 1 / 90  # cells rolled that end a spin: at all, and after a full turn
_GYRO_SHARE = 0.04  # of the wheels' turn, by which an unchecked gyro may correct it


class Tick(NamedTuple):
    odometry: tuple[float, float, float, float, float]  #: time, x, y, yaw and the gyro's rate
    turn: float  #: the wheels' since the first, or NaN if the odometry was a repeat
    readings: list[tuple[Floats, Floats]]  #: stamps and ranges


class Spin:
    """It begins with the wheels' first move, and is over at once if that is not on the spot."""

    def __init__(self, robot: Robot) -> None:
        self._cell = robot.cell
        self.ticks: deque[Tick] = deque()
        self.has_begun = self.is_over = False
        self.turn = 0.0  #: by the wheels
        self._origin: Pose | None = None
        self._shift = 0j  # ahead and to the left of where it began
        self._turned_at = 0j  # the same, as the turn became a full one
        self._gyro_turn = self._rested_turn = 0.0
        self._stirred_at = -math.inf

    def add(self, time: float, x: float, y: float, yaw: float, rate: float) -> None:
        ticks, is_new = self.ticks, math.isfinite(x + y + yaw)
        if ticks and time < ticks[-1].odometry[0]:  # another clock
            self.is_over = True
            return
        if self.has_begun and math.isfinite(rate):
            self._gyro_turn += rate * (time - ticks[-1].odometry[0])
        if is_new:
            first_x, first_y, first_yaw = self._origin = self._origin or (x, y, yaw)
            self.turn += wrap(yaw - first_yaw - self.turn)
            self._shift = complex(x - first_x, y - first_y) / cmath.exp(1j * first_yaw)
            rolled = abs(self._shift) / self._cell
            if not self.has_begun and abs(self.turn) + rolled > _STIR / 2:
                self.has_begun, self._stirred_at = True, time
            if abs(self.turn - self._rested_turn) > _STIR / 2:
                self._rested_turn, self._stirred_at = self.turn, time
            if abs(self.turn) < _FULL_TURN:
                self._turned_at = self._shift
            rest = _END_REST if abs(self.turn) > _FULL_TURN else _GIVEN_UP
            has_ended = self.has_begun and time - self._stirred_at > rest
            has_ended |= abs(self._shift - self._turned_at) > _SET_OFF * self._cell
            self.is_over = has_ended or rolled > _LEFT or abs(self.turn) > _MOST_TURN
        ticks.append(Tick((time, x, y, yaw, rate), self.turn if is_new else math.nan, []))
        while not self.has_begun and ticks[0].odometry[0] < time - _BEFORE:
            ticks.popleft()

    def pose_after(self, start: Pose) -> Pose:
        """By the wheels. No other part is trusted yet, or no further than can do no harm."""
        (x, y, yaw), most = start, _GYRO_SHARE * abs(self.turn)
        correction = min(max(self._gyro_turn - self.turn, -most), most) if self._gyro_turn else 0.0
        shift = self._shift * cmath.exp(1j * yaw)
        return x + shift.real, y + shift.imag, yaw + self.turn + correction

    def wheels(self) -> tuple[Floats, Floats]:
        """Times, and the wheels' turn at each."""
        time, turn = np.array([(tick.odometry[0], tick.turn) for tick in self.ticks]).T
        return time[np.isfinite(turn)], turn[np.isfinite(turn)]

    def readings(self, number: int) -> tuple[Floats, Floats]:
        """A sensor's stamps and ranges, once each."""
        rows = [(s[number], r[number]) for tick in self.ticks for s, r in tick.readings]
        stamps, ranges = np.array(rows).reshape(-1, 2).T
        stamps, first = np.unique(stamps, return_index=True)
        return stamps[np.isfinite(stamps)], ranges[first][np.isfinite(stamps)]

    def gyro_fit(self) -> tuple[float, float]:
        """The gyro's turn over the wheels', and the seconds by which they are later. NaN if silent.

        The gyro may have saturated, so its highest rates are left out. What is left are the spin's
        rise and its fall: the turns over each of the two are matched, by least squares.
        """
        time, *_, rate = np.array([tick.odometry for tick in self.ticks]).T
        if np.isfinite(rate).mean() < 0.5:
            return math.nan, 0.0
        time, rate = time[np.isfinite(rate)], rate[np.isfinite(rate)]
        rate = rate - np.median(rate[: max(round(_BEFORE / 2 / np.median(np.diff(time))), 1)])
        turned = np.append(0.0, np.cumsum(rate[1:] * np.diff(time)))
        wheel_time, wheel_turn = self.wheels()
        if np.ptp(turned) < np.ptp(wheel_turn) / 50:
            return 0.0, 0.0
        peak = np.flatnonzero(abs(rate) > 0.97 * abs(rate).max())
        is_after = np.arange(len(time)) > peak[-1]
        kept = is_after | (np.arange(len(time)) < peak[0])
        terms = np.column_stack((turned, is_after, ~is_after))[kept]
        wheels = np.interp(time[kept, None] + LAGS, wheel_time, wheel_turn)
        fits = np.linalg.lstsq(terms, wheels, rcond=None)[0]
        best = int(np.argmin(((terms @ fits - wheels) ** 2).sum(axis=0)))
        ratio, whole = 1 / fits[0, best], turned[-1] / (wheel_turn[-1] - wheel_turn[0])
        return float(whole if abs(whole / ratio - 1) < 0.03 else ratio), float(LAGS[best])
