"""`micromouse.bench`"""

from pathlib import Path
from typing import Any

from micromouse import outputs
from micromouse.contest.rules import Rules
from micromouse.errors import InputError
from micromouse.resources import user_path
from micromouse.sweeps.ledger import RESULTS, Ledger, row_of
from micromouse.sweeps.schedule import entrants_of, heats_of, trials_of
from micromouse.sweeps.sweep import sweep


def bench(
    mazes: Any,
    robot: Any = "club",
    conditions: Any = "standard",
    seeds: int = 1,
    *,
    explorer: Any = "fastest",
    planner: Any = "fastest",
    controller: Any = "kanayama",
    mapper: Any = "kalman",
    stack: Any = "bundled",
    rules: str | Path | Rules = "",
    runs: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
) -> list[dict[str, Any]]:
    """Race every combination, as `micromouse bench` does, and return a row for each race.

    A row has the columns of that command's results file, so `pandas.DataFrame(rows)` is a table.

    `mazes`, `robot`, `conditions` and the five plug-ins each take a name, a path, a folder or an
    object, or a list of them. A dictionary of objects gives them names for the rows. A plug-in that
    is an object races in this process, one race at a time.

    The seeds are 0 to `seeds` - 1. `jobs` is the number of processes, one a core by default, and
    `scheduler` the address of a Dask cluster to use instead. `out` is a results file to resume.
    """
    if seeds < 1 or runs < 0 or (jobs is not None and jobs < 1):
        raise InputError("seeds and jobs must be 1 or more, and runs 0 or more")
    path = user_path(out) if out else None
    outputs.check((path, RESULTS), remedy="choose another name")
    plugins = {"explorer": explorer, "planner": planner, "controller": controller}
    entrants = entrants_of(plugins | {"mapper": mapper, "stack": stack})
    trials = trials_of(mazes, heats_of(robot, conditions, rules, runs), entrants, seeds)
    races = sweep(trials, Ledger(path) if path else None, jobs, scheduler)
    return [row_of(trial, result) for trial, result in races]
