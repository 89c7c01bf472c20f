"""Noticing a source whose stamps come from another clock."""

import math
from collections import deque

from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.robot.description import Robot

SAMPLE_PERIOD = 0.1  #: s; an offset changes slowly
_PROOF = 5  # samples in a row; fewer may be only the backlog after a stall


class ClockCheck:
    """Whether a source's stamps keep to a clock, as every time-out assumes."""

    def __init__(
        self, source: str, robot: Robot, clock: str = "this computer's clock", period: float = 0.0
    ) -> None:
        """`period` is how old a source that is polled may let its newest reading get."""
        self._source, self._clock = source, clock
        self._limit = min(max(0.1, 4 / robot.control_rate), 0.14) + period
        self._offsets: deque[float] = deque(maxlen=_PROOF)
        self._sampled, self._named = math.inf, 0.0
        self._has_kept_time = False
        self.fault = NO_FAULT

    def is_due(self, stamp: float) -> bool:
        """Whether to `observe` this message. A stamp that stands still is always suspect."""
        return not 0 < stamp - self._sampled < SAMPLE_PERIOD

    def observe(self, stamp: float, now: float) -> None:
        """A message with this stamp has arrived at `now`."""
        self._sampled = stamp
        if abs(stamp - now) <= self._limit:
            self._offsets.clear()
            self.fault, self._named, self._has_kept_time = NO_FAULT, 0.0, True
            return
        self._offsets.append(stamp - now)
        offset = min(self._offsets, key=abs)
        if len(self._offsets) == _PROOF and not math.isclose(offset, self._named, rel_tol=0.1):
            way = "ahead of" if offset > 0 else "behind"
            text = (
                f"{self._source} is stamped {abs(offset):.2f} s {way} {self._clock}:"
                " synchronise the clocks, and check use_sim_time"
            )
            self.fault, self._named = Fault(Cause.CLOCK_OFFSET, text), offset

    def poll(self, newest: float, now: float) -> None:
        """Take the newest stamp. One that was right and now stands still means only silence."""
        if math.isfinite(newest) and not (self._has_kept_time and newest == self._sampled):
            self.observe(newest, now)
