"""The host's time at a moment of the board's. A Nano's resonator may be half a per cent off."""

import math

_WINDOW = 0.25  # s
_GAIN = 0.3  # share of an error that the next window takes out
_MOST_ERROR = 0.01  # s; more is a stall, and says little of the clocks
_MOST_DRIFT = 0.02


class ClockEstimate:
    """A phase-locked loop on the quickest sample of each window, since delays only ever add."""

    def __init__(self, board: float, host: float) -> None:
        self.offset = host - board  #: it changes smoothly, so that speeds keep their meaning
        self._time = self._began = board
        self._drift = self._slew = 0.0
        self._least = math.inf

    def observe(self, board: float, host: float) -> None:
        """A sample with that stamp has just been read."""
        slewing = min(board, self._began + 2 * _WINDOW) - self._time
        self.offset += self._drift * (board - self._time) + self._slew * max(slewing, 0.0)
        self._time, self._least = board, min(self._least, host - board - self.offset)
        if board - self._began >= _WINDOW:
            error = min(max(self._least, -2 * _MOST_ERROR), _MOST_ERROR) / _WINDOW
            self._drift = min(max(self._drift + _GAIN**2 / 4 * error, -_MOST_DRIFT), _MOST_DRIFT)
            self._slew, self._began, self._least = _GAIN * error, board, math.inf
