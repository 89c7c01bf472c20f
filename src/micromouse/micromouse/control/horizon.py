"""The next stretch of commands, for a base that has to go on by itself if it hears no more."""

from typing import NamedTuple

import numpy as np

from micromouse.maze.geometry import Floats

MOST_KNOTS = 16
AFTER, SPEED, YAW_RATE = range(3)  #: the columns of a horizon's knots


class Horizon(NamedTuple):
    """Speed commands that change evenly from knot to knot, and end at rest."""

    time: float
    knots: Floats  #: a row for each: seconds after `time`, v and w. The first is at `time`.

    @classmethod
    def holding(cls, time: float, v: float, w: float, hold: float, ramp: float) -> "Horizon":
        """With no path to go by: one command for `hold` seconds, and a stop on the same curve."""
        knots = [(0.0, v, w), (hold, v, w), (hold + ramp, 0.0, 0.0)]
        return cls(time, np.array(knots if v or w else knots[:1], float))
