"""A sweep's races, summed up for each entrant in each heat."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from micromouse.sim.contest_run import Result
from micromouse.sweeps.ranking import Standing, points_of, standings
from micromouse.sweeps.trial import Entrant, Heat, Races, Trial, names_of

_OF_RUNS = ("score_s", "best_run_s")  # which count however the race ended
_OF_SEARCH = ("search_moves", "search_s")
_MEASURED = ("pose_error_m", "tracking_error_m", "cpu_s")  # which a race may lack


class Row(NamedTuple):
    name: str
    entrant: Entrant
    standing: Standing
    races: Races
    points: list[float]  #: of each race
    figures: dict[str, Any]

    @property
    def place(self) -> str:
        return "-".join(map(str, sorted(set(self.standing.places))))


Tables = dict[Heat, list[Row]]


def ranked(races: Races) -> Tables:
    """Each heat's entrants, the best first."""
    heats: dict[Heat, dict[Entrant, Races]] = defaultdict(lambda: defaultdict(list))
    for trial, result in sorted(races, key=lambda race: (race[0].maze_name, race[0].seed)):
        heats[trial.heat][trial.entrant].append((trial, result))
    seeds, tables = len({trial.seed for trial, _ in races}), {}
    for heat, entrants in heats.items():
        scores = np.array([[heat.plain_score(r) for _, r in own] for own in entrants.values()])
        points, names = points_of(scores[..., None]), names_of(entrants)
        places = standings(points.reshape(len(entrants), -1, seeds).mean(axis=2))
        rows = [
            Row(names[entrant], entrant, standing, own, each.tolist(), _figures(own))
            for (entrant, own), standing, each in zip(entrants.items(), places, points, strict=True)
        ]
        tables[heat] = sorted(rows, key=lambda row: (row.standing.place, row.name))
    return tables


def values(races: Races, name: str) -> list[float]:
    """Infinity stands for a failure."""
    counted = (getattr(r, name) if r.finished or name in _OF_RUNS else None for _, r in races)
    return [math.inf if value is None else value for value in counted]


def failures(races: Races) -> Iterator[tuple[Trial, Result]]:
    return (race for race in races if not race[1].finished or race[1].wrong_walls)


def replay_command(trial: Trial) -> str:
    maze = f"./{trial.maze_name}" if trial.maze_name.startswith("-") else trial.maze_name
    options = {"robot": trial.heat.robot_name, "explorer": trial.entrant.explorer.name}
    options |= trial.settings | {"conditions": trial.heat.conditions_name}
    if "stack" in options:
        del options["explorer"]
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    return shlex.join(["micromouse", "race", maze, *words, "--seed", str(trial.seed)])


def _figures(races: Races) -> dict[str, Any]:
    figures: dict[str, Any] = {"races": len(races)}
    for name in ("finished", "contacts", "wrong_walls"):
        figures[name] = sum(getattr(result, name) for _, result in races)
    for name in (*_OF_RUNS, *_OF_SEARCH):
        middle = median(values(races, name))
        figures[name] = middle if middle < math.inf else None
    for name in _MEASURED:
        known = [value for _, result in races if (value := getattr(result, name)) is not None]
        figures[name] = median(known) if known else None
    return figures
