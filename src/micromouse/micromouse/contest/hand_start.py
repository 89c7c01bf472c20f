"""Starting a race by a hand before a sensor, since contests forbid a console."""

import math
from enum import Enum

from micromouse.robot.description import Robot

_STEADY = 1.0  # s for which the way must be clear before the hand comes, and after it has gone
_SHORTEST, _LONGEST = 0.3, 5.0  # s for which a hand stays; a wall stays for longer
_FLICKER = 0.06  # s; a change that is briefer than this is a wild reading


class _Awaiting(Enum):
    CLEAR_WAY = 0
    HAND = 1
    WITHDRAWAL = 2
    STEP_BACK = 3


class HandStart:
    """The signal is a clear way, a hand within half a cell for a moment, and a clear way again.

    So being set down, or lifted away from a wall, is no signal.
    """

    def __init__(self, robot: Robot) -> None:
        self._near = robot.cell / 2
        self.reset()

    def reset(self) -> None:
        """Call this while the robot drives."""
        self._awaiting, self._covered = _Awaiting.CLEAR_WAY, True
        self._since = self._agreed_at = -math.inf

    def observe(self, time: float, distance: float) -> bool:
        """Take a reading of a sensor that faces ahead. True when it is time to start."""
        if math.isnan(distance):
            return False
        if time < self._agreed_at:  # the clock was set back
            self.reset()
        if (distance < self._near) == self._covered:
            self._agreed_at = time
        elif time - self._agreed_at > _FLICKER:
            self._change(time)
        if self._covered or time - self._since < _STEADY:
            return False
        signalled, self._awaiting = self._awaiting is _Awaiting.STEP_BACK, _Awaiting.HAND
        return signalled

    def _change(self, time: float) -> None:
        lasted, self._covered = time - self._since, not self._covered
        self._since = self._agreed_at = time
        if self._awaiting is _Awaiting.HAND:
            self._awaiting = _Awaiting.WITHDRAWAL
        elif self._awaiting is _Awaiting.WITHDRAWAL and _SHORTEST <= lasted <= _LONGEST:
            self._awaiting = _Awaiting.STEP_BACK
        else:
            self._awaiting = _Awaiting.CLEAR_WAY
