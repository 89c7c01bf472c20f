"""Hold the gyro's readings back to match odometry that comes late.

A turn that is heard of 50 ms before the distance that goes with it puts a corner centimetres out.
The spin that opens a race shows the lag: it is the shift at which the two turns match best.
"""

import math
from collections import deque

import numpy as np

_LAGS = np.arange(0.0, 0.15, 0.002)  # s
_KEPT = 4000  # samples


class GyroDelay:
    def __init__(self, cell: float) -> None:
        self._cell = cell
        self._samples: deque[tuple[float, float, float]] | None = deque(maxlen=_KEPT)
        self._origin: tuple[float, float, float] | None = None
        self._spinning = False
        self._held: deque[float] = deque()

    def align(self, time: float, x: float, y: float, yaw: float, rate: float) -> float:
        """The rate that goes with this odometry. NaN during the spin, when that is not known."""
        if self._samples is not None and math.isfinite(time + x + y + yaw + rate):
            first_x, first_y, first_yaw = self._origin = self._origin or (x, y, yaw)
            self._samples.append((time, yaw, rate))
            rolled = math.hypot(x - first_x, y - first_y) / self._cell
            turned = abs(math.remainder(yaw - first_yaw, math.tau))
            self._spinning = self._spinning or turned > 0.005 + 3 * rolled
            if rolled > 0.02:
                self._held = _held_back(np.array(self._samples))
                self._samples, self._spinning = None, False
        if self._held:
            self._held.append(rate)
            return self._held.popleft()
        return math.nan if self._spinning else rate


def _held_back(samples: np.ndarray) -> deque[float]:
    """The last few rates, which the odometry has yet to show."""
    time, yaw, rate = samples.T
    yaw, steps = np.unwrap(yaw), np.diff(time)
    if np.ptp(yaw) < 0.1 or steps.min() < 0:
        return deque()
    turned = np.append(0.0, np.cumsum(rate[1:] * steps))
    # A straight line through the difference takes out the gyro's bias.
    differences = np.array([np.interp(time - lag, time, turned) - yaw for lag in _LAGS])
    misfits = np.polyfit(time - time[0], differences.T, 1, full=True)[1]
    count = round(_LAGS[np.argmin(misfits)] / np.median(steps) - 0.1)
    return deque(rate[len(rate) - 1 - count : -1].tolist())
