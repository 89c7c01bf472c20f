"""Contest rules: how long a robot has, and how its runs are scored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from micromouse.errors import InputError
from micromouse.settings_file import read_settings


class TimedRun(NamedTuple):
    """From leaving the start cell to entering the goal, in seconds since the first movement."""

    began: float
    ended: float

    @property
    def time(self) -> float:
        return self.ended - self.began


#: The numbers in a file of rules, with the least and the most that each can be
RANGES = {
    "time_limit": (1.0, math.inf),
    "scored_runs": (1, 1_000_000),
    "wait": (0.0, 30.0),
    "maze_time_weight": (0.0, 1.0),
    "untouched_bonus": (0.0, 3600.0),
    "touch_penalty": (0.0, 3600.0),
}


@dataclass(frozen=True)
class Rules:
    """Times are in seconds. For a score of another shape, override `score`."""

    name: str = "own"
    time_limit: float = 600.0
    scored_runs: int = 5  #: the first so many count, and the search is one of them
    wait: float = 2.0  #: at the start, before each run
    maze_time_weight: float = 0.0  #: share of the time spent before a run that is added to it
    untouched_bonus: float = 0.0
    touch_penalty: float = 0.0  #: for a robot that its handler has picked up

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"the rules' {name} must be from {low:g} to {high:g}")

    def score(self, runs: Sequence[TimedRun], touched: bool = False) -> float | None:
        """The best score in seconds, or None with no run that counts. Lower is better."""
        extra = self.touch_penalty if touched else -self.untouched_bonus
        scores = [
            run.time + self.maze_time_weight * run.began + extra
            for run in runs[: self.scored_runs]
            if run.ended <= self.time_limit
        ]
        return min(scores, default=None)


RULES = {
    rules.name: rules
    for rules in (
        Rules("uk"),
        Rules("uk-7", time_limit=420.0),
        Rules("uk-5", time_limit=300.0),
        Rules("japan"),
        Rules("apec", 420.0, 5, 1.0, 1 / 30, touch_penalty=2.0),
        Rules("apec-2009", 420.0, 7, 1.0, 1 / 30, untouched_bonus=2.0),
        Rules("practice", math.inf, 1_000_000, 0.5),
    )
}
_CONTEST_SPEED = 2.0  # cells a second; a slower robot could not finish in any contest's time


def choose_rules(choice: str | Path | Rules, cells_per_second: float) -> Rules:
    """The rules of that name or YAML file. With none: `uk`, or `practice` for a slow robot."""
    if isinstance(choice, Rules):
        return choice
    usual = "uk" if cells_per_second >= _CONTEST_SPEED else "practice"
    if (name := str(choice or usual)) in RULES:
        return RULES[name]
    base, numbers = read_settings(name, "rules", RULES, RANGES | {"runs": RANGES["scored_runs"]})
    changes: dict[str, Any] = {"name": Path(name).stem, **numbers}
    if "runs" in changes:
        if "scored_runs" in changes:
            raise InputError(f"{name}: runs and scored_runs are the same thing; give one")
        changes["scored_runs"] = changes.pop("runs")
    return replace(RULES[base or usual], **changes)
