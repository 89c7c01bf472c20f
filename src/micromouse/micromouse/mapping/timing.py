"""Noticing a source whose stamps come from another clock."""

import math
from collections import deque

from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.robot.description import Robot

_PROOF = 5  # samples in a row; fewer may be only the backlog after a stall


class ClockCheck:
    """Whether a source's stamps keep to this computer's clock, as every time-out assumes."""

    def __init__(self, source: str, robot: Robot) -> None:
        self._source = source
        self._limit = min(max(0.1, 4 / robot.control_rate), 0.14)
        self._offsets: deque[float] = deque(maxlen=_PROOF)
        self._sampled, self._named = math.inf, 0.0
        self.fault = NO_FAULT

    def is_due(self, stamp: float) -> bool:
        """Ten samples a second are enough. A stamp that stands still is always suspect."""
        return not 0 < stamp - self._sampled < 0.1

    def observe(self, stamp: float, now: float) -> None:
        """A message with this stamp has arrived at `now`."""
        self._sampled = stamp
        self._offsets.append(stamp - now)
        offset = min(self._offsets, key=abs)
        if len(self._offsets) < _PROOF or abs(offset) <= self._limit:
            self.fault, self._named = NO_FAULT, 0.0
        elif not math.isclose(offset, self._named, rel_tol=0.1):
            way = "ahead of" if offset > 0 else "behind"
            text = (
                f"{self._source} is stamped {abs(offset):.2f} s {way} this computer's clock:"
                " synchronise the clocks, and check use_sim_time"
            )
            self.fault, self._named = Fault(Cause.CLOCK_OFFSET, text), offset
