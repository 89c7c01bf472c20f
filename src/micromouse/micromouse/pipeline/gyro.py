"""Matching a gyro's samples to odometry, which has its own topic and perhaps its own rate."""

import math
from collections import deque

_SLACK = 1e-4  # s between stamps that mean the same moment
SILENCE = 0.1  #: s without a sample, after which the wheels alone give the heading


class Gyro:
    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=1000)
        self._time, self._rate = -math.inf, math.nan  # of the newest sample
        self._period = math.inf

    def add(self, time: float, rate: float) -> None:
        gap = time - self._time
        if not math.isfinite(rate) or -SILENCE < gap <= 0:  # invalid, repeated or late
            return
        if gap < 0:  # the clock jumped back
            self._samples.clear()
        self._time, self._rate, self._period = time, rate, abs(gap)
        self._samples.append((time, rate))

    def owes(self, time: float) -> bool:
        """Whether a sample from before `time` is on its way, and worth a moment's wait."""
        return self._period - _SLACK <= time - self._time < 1.5 * self._period + _SLACK

    def take(self, time: float) -> float:
        """The mean rate from the last `take` until `time`; NaN if the gyro is silent."""
        rates = []
        while self._samples and self._samples[0][0] <= time + _SLACK:
            rates.append(self._samples.popleft()[1])
        if abs(time - self._time) > SILENCE and not rates:
            return math.nan
        return sum(rates) / len(rates) if rates else self._rate
