"""Contest rules: how long a robot has, and how its runs are scored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from micromouse.errors import InputError


class TimedRun(NamedTuple):
    """From leaving the start cell to entering the goal, in seconds since the first movement."""

    began: float
    ended: float

    @property
    def time(self) -> float:
        return self.ended - self.began


@dataclass(frozen=True)
class Rules:
    name: str
    time_limit: float
    scored_runs: int  #: the first so many count, and the search is one of them
    wait: float  #: at the start, before each run
    maze_time_weight: float = 0.0  #: share of the time spent before a run that is added to it
    untouched_bonus: float = 0.0

    def score(self, runs: Sequence[TimedRun]) -> float | None:
        """The best score in seconds, for a robot that nobody has touched. Lower is better."""
        scores = [
            run.time + self.maze_time_weight * run.began - self.untouched_bonus
            for run in runs[: self.scored_runs]
            if run.ended <= self.time_limit
        ]
        return min(scores, default=None)


RULES = {
    "uk": Rules("uk", 600.0, 5, 2.0),
    "japan": Rules("japan", 600.0, 5, 2.0),
    "apec": Rules("apec", 420.0, 7, 1.0, 1 / 30, 2.0),  # as of 2009
    "practice": Rules("practice", math.inf, 1_000_000, 0.5),
}
_CONTEST_SPEED = 2.0  # cells a second; a slower robot could not finish in any contest's time


def choose_rules(name: str, cells_per_second: float) -> Rules:
    """The rules of that name. With none: `uk`, or `practice` for a slow robot."""
    name = name or ("uk" if cells_per_second >= _CONTEST_SPEED else "practice")
    if name not in RULES:
        raise InputError(f"unknown rules {name!r}: choose from {', '.join(RULES)}")
    return RULES[name]
