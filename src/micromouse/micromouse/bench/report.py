"""What `bench` says of its races: a ranking for each heat, the failures, and plots."""

import math
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click
import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from micromouse import outputs
from micromouse.bench.ranking import Standing, points_of, standings
from micromouse.bench.trial import Entrant, Heat, Trial
from micromouse.plugins.registry import PLUGIN_POINTS
from micromouse.sim.contest_run import Result

Races = list[tuple[Trial, Result]]  #: each entrant's, on the same mazes and seeds as its rivals'
_FIGURES = {"score_s": "score, s", "search_moves": "search, moves", "search_s": "search, s"}
_FAILURES_SHOWN = 3  # of each entrant
_KEY = """\
points: 100 for a race's best score, 50 for twice that, 0 for a failure; the mean and its interval.
place: a range where these mazes cannot tell entrants apart, at 95% confidence.
"""
_MEDIANS = "score and search: medians, with a failure counted as the worst."


class Row(NamedTuple):
    name: str
    entrant: Entrant
    standing: Standing
    results: list[Result]


def show(races: Races) -> None:
    heats, console = _ranked(races), Console()
    console.width = max(console.width, 100)  # a narrow terminal wraps lines, and cuts no figure
    has_rivals = any(len(rows) > 1 for rows in heats.values())
    for heat, rows in heats.items():
        console.print(Text(heat.title), _table(rows, has_rivals), "")
    click.echo(_KEY + _MEDIANS if has_rivals else _MEDIANS)
    counts: Counter[Entrant] = Counter()
    for trial, failure in _failures(races):
        counts[trial.entrant] += 1
        if counts[trial.entrant] <= _FAILURES_SHOWN:
            message = "".join(c if c.isprintable() else "?" for c in failure["message"])
            click.echo(f"{failure['replay']}  # {message}")
    if more := sum(max(count - _FAILURES_SHOWN, 0) for count in counts.values()):
        click.echo(f"# and {more} more failures, which --out and --json list")


def as_dict(races: Races) -> dict[str, object]:
    summary = [
        {
            "robot": heat.robot_name,
            **{point: code.name for point, code in row.entrant._asdict().items()},
            "conditions": heat.conditions_name,
            "rules": heat.rules.name,
            **row.standing._asdict(),
            **_figures(row.results),
        }
        for heat, rows in _ranked(races).items()
        for row in rows
    ]
    return {"summary": summary, "failures": failures(races)}


def failures(races: Races) -> list[dict[str, str]]:
    """Why each race went wrong, and the command that runs it again."""
    return [failure for _, failure in _failures(races)]


def plot(path: Path, races: Races) -> None:
    """Each entrant's points, and the spread of its figures."""
    from matplotlib.figure import Figure

    heats = _ranked(races)
    rows = [(heat, row) for heat, rows in heats.items() for row in rows]
    figure = Figure(figsize=(13, 1.6 + 0.7 * len(rows)), layout="constrained")
    first, *panels = figure.subplots(1, 1 + len(_FIGURES), sharey=True)
    labels = []
    for y, (heat, (name, _, standing, results)) in enumerate(rows):
        first.plot(standing.interval, (y, y), color="C0", linewidth=3, alpha=0.4)
        first.plot(standing.points, y, "o", color="C0", clip_on=False)
        figures = _figures(results)
        for axes, key in zip(panels, _FIGURES, strict=True):
            values = [value for value in _values(results, key) if value < math.inf]
            axes.plot(values, [y] * len(values), "o", color="C0", alpha=0.35)
            if figures[key] is not None:
                axes.plot(figures[key], y, "|", color="C3", markersize=26, markeredgewidth=2)
        where = f"\n{heat.title}" if len(heats) > 1 else ""
        labels.append(f"{name}{where}\n{figures['finished']}/{len(results)} finished")
    first.set(xlabel="points, and their 95% interval", xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5))
    first.set_yticks(range(len(rows)), labels, parse_math=False)
    for axes, label in zip(panels, _FIGURES.values(), strict=True):
        axes.set(xlabel=label, xlim=(0, None))
    for axes in figure.axes:
        axes.grid(axis="x", alpha=0.3)
    figure.suptitle("Each finished race, and the median with a failure counted as the worst")
    outputs.save_figure(figure, path, dpi=120)


def _table(rows: list[Row], has_rivals: bool) -> Table:
    table = Table(box=box.SIMPLE_HEAD, padding=0, show_edge=False)
    table.add_column("entrant", overflow="fold")
    ranking = ("place", "points", "95%, interval") if has_rivals else ()
    for heading in (*ranking, "finished", "contacts", "wrong, walls", *_FIGURES.values()):
        table.add_column(heading.replace(", ", "\n"), justify="right", no_wrap=True)
    for row in rows:
        figures, (points, (low, high), _, places) = _figures(row.results), row.standing
        place = "-".join(map(str, sorted(set(places))))
        table.add_row(
            Text(row.name),
            *((place, f"{points:.1f}", f"{low:.0f}-{high:.0f}") if has_rivals else ()),
            f"{figures['finished']}/{figures['races']}",
            *(str(figures[name]) for name in ("contacts", "wrong_walls")),
            *("-" if figures[name] is None else f"{figures[name]:.4g}" for name in _FIGURES),
        )
    return table


def _ranked(races: Races) -> dict[Heat, list[Row]]:
    """Each heat's entrants, the best first."""
    heats: dict[Heat, dict[Entrant, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for trial, result in sorted(races, key=lambda race: _order(race[0])):
        heats[trial.heat][trial.entrant].append(result)
    seeds = len({trial.seed for trial, _ in races})
    ranked = {}
    for heat, entrants in heats.items():
        # The bonus is put back, since a ratio needs scores that are above zero.
        scores = np.array([_values(results, "score_s") for results in entrants.values()])
        scores = scores.reshape(len(entrants), -1, seeds) + heat.rules.untouched_bonus
        columns = _names(list(entrants)), entrants, standings(points_of(scores)), entrants.values()
        ranked[heat] = sorted(map(Row, *columns), key=lambda row: row.standing.place)
    return ranked


def _order(trial: Trial) -> tuple[object, ...]:
    return trial.heat.title, [code.name for code in trial.entrant], trial.maze_name, trial.seed


def _names(entrants: list[Entrant]) -> list[str]:
    """By the plug-in points for which anyone has chosen other than the default."""
    chosen = {point for entrant in entrants for point in entrant.choices} or {"explorer"}
    plugins = [point.kind for point in PLUGIN_POINTS if point.kind in chosen]
    return [" + ".join(getattr(entrant, point).name for point in plugins) for entrant in entrants]


def _figures(results: list[Result]) -> dict[str, Any]:
    figures: dict[str, Any] = {"races": len(results)}
    for name in ("finished", "contacts", "wrong_walls"):
        figures[name] = sum(getattr(result, name) for result in results)
    for name in (*_FIGURES, "best_run_s"):
        middle = median(_values(results, name))
        figures[name] = middle if middle < math.inf else None
    return figures


def _values(results: list[Result], name: str) -> list[float]:
    values = (getattr(result, name) if result.finished else None for result in results)
    return [math.inf if value is None else value for value in values]


def _failures(races: Races) -> Iterator[tuple[Trial, dict[str, str]]]:
    failed = [race for race in races if not race[1].finished or race[1].wrong_walls]
    for trial, result in sorted(failed, key=lambda race: _order(race[0])):
        maze = f"./{trial.maze_name}" if trial.maze_name.startswith("-") else trial.maze_name
        options = {"robot": trial.heat.robot_name, "explorer": trial.entrant.explorer.name}
        options |= trial.settings | {"conditions": trial.heat.conditions_name}
        words = [word for name, value in options.items() for word in (f"--{name}", value)]
        replay = shlex.join(["micromouse", "race", maze, *words, "--seed", str(trial.seed)])
        message = "wrong walls in the map" if result.finished else result.message
        yield trial, {"message": message, "replay": replay}
