"""What `bench` says of its races: a table, the failures, and plots."""

import shlex
from collections import defaultdict
from pathlib import Path
from statistics import median

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from micromouse import outputs
from micromouse.bench.sweep import Entry
from micromouse.sim.contest_run import Result

Races = list[tuple[Entry, Result]]
_FIGURES = {"search_moves": "search, moves", "search_s": "search, s", "best_run_s": "best run, s"}


def show(races: Races) -> None:
    table = Table(box=box.SIMPLE_HEAD, padding=0, caption="Medians of the finished races")
    table.add_column("robot, explorer,\nconditions", overflow="fold")
    for heading in ("finished", "contacts", "wrong, walls", *_FIGURES.values()):
        table.add_column(heading.replace(", ", "\n"), justify="right", no_wrap=True)
    for row in _summary(races):
        table.add_row(
            Text(f"{row['robot']}, {row['explorer']}, {row['conditions']}"),
            f"{row['finished']}/{row['races']}",
            str(row["contacts"]),
            str(row["wrong_walls"]),
            *("-" if row[name] is None else f"{row[name]:.4g}" for name in _FIGURES),
        )
    Console().print(table)
    for failure in failures(races):
        click.echo(f"{failure['replay']}  # {failure['message']}")


def as_dict(races: Races) -> dict[str, object]:
    return {"summary": _summary(races), "failures": failures(races)}


def failures(races: Races) -> list[dict[str, str]]:
    """Why each race went wrong, and the command that runs it again."""
    found = []
    for entry, result in sorted(races, key=lambda race: (race[0].maze_name, race[0].seed)):
        if not result.finished or result.wrong_walls:
            maze = f"./{entry.maze_name}" if entry.maze_name.startswith("-") else entry.maze_name
            command = ["micromouse", "race", maze, "--robot", entry.robot_name]
            command += ["--explorer", entry.explorer, "--conditions", entry.conditions]
            message = "wrong walls in the map" if result.finished else result.message
            replay = shlex.join([*command, "--seed", str(entry.seed)])
            found.append({"message": message, "replay": replay})
    return found


def plot(path: Path, races: Races) -> None:
    """The spread of each figure, with a row for each robot, explorer and conditions."""
    from matplotlib.figure import Figure

    groups = _grouped(races)
    figure = Figure(figsize=(12, 1.6 + 0.7 * len(groups)), layout="constrained")
    panels = figure.subplots(1, len(_FIGURES), sharey=True)
    for axes, (name, label) in zip(panels, _FIGURES.items(), strict=True):
        for row, results in enumerate(groups.values()):
            if values := _values(results, name):
                axes.plot(values, [row] * len(values), "o", color="C0", alpha=0.35)
                axes.plot(median(values), row, "|", color="C3", markersize=26, markeredgewidth=2)
        axes.set(xlabel=label, xlim=(0, None), ylim=(len(groups) - 0.5, -0.5))
        axes.grid(axis="x", alpha=0.3)
    labels = [
        f"{', '.join(key)}\n{sum(result.finished for result in results)}/{len(results)} finished"
        for key, results in groups.items()
    ]
    panels[0].set_yticks(range(len(groups)), labels, parse_math=False)
    figure.suptitle("Each finished race, and the median")
    outputs.save_figure(figure, path, dpi=120)


def _summary(races: Races) -> list[dict[str, object]]:
    return [
        {
            "robot": robot,
            "explorer": explorer,
            "conditions": conditions,
            "races": len(results),
            **{
                name: sum(getattr(result, name) for result in results)
                for name in ("finished", "contacts", "wrong_walls")
            },
            **{
                name: median(values) if (values := _values(results, name)) else None
                for name in _FIGURES
            },
        }
        for (robot, explorer, conditions), results in _grouped(races).items()
    ]


def _grouped(races: Races) -> dict[tuple[str, str, str], list[Result]]:
    groups = defaultdict(list)
    for entry, result in races:
        groups[entry.robot_name, entry.explorer, entry.conditions].append(result)
    return dict(sorted(groups.items()))


def _values(results: list[Result], name: str) -> list[float]:
    values = (getattr(result, name) for result in results if result.finished)
    return [value for value in values if value is not None]
