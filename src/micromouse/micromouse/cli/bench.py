"""`micromouse bench`"""

import json
import os
from itertools import product
from pathlib import Path

import click

from micromouse import outputs
from micromouse.cli.options import CONDITIONS, EXPLORERS, OutputFile, force_option, json_option
from micromouse.errors import InputError

_MOST_RACES = 1_000_000
_MAZE_SUFFIXES = {".txt", ".maz", ".num", ".map", ".maze", ".blocks", ".lay", ".yaml"}


@click.command(context_settings={"show_default": True})
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--robot", "robots", multiple=True, default=["club"], help="A name or a YAML file.")
@click.option("--explorer", "explorers", type=EXPLORERS, multiple=True, default=["fastest"])
@click.option("--conditions", type=CONDITIONS, multiple=True, default=["standard"])
@click.option("--seeds", type=click.IntRange(1), default=1, help="Race on seeds 0 to N - 1.")
@click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Race on this Dask cluster instead.")
@click.option("--out", type=OutputFile(), help="CSV, a row a race. If it exists, resume it.")
@click.option("--plot", type=OutputFile(".png", ".svg"), help="Draw the results.")
@force_option
@json_option
def bench(
    paths: tuple[str, ...],
    robots: tuple[str, ...],
    explorers: tuple[str, ...],
    conditions: tuple[str, ...],
    seeds: int,
    jobs: int | None,
    scheduler: str | None,
    out: Path | None,
    plot: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Race over many mazes, seeds and robots.

    Each PATH is a maze, a bundled name or a folder of mazes. Repeat --robot, --explorer or
    --conditions to race every combination.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from micromouse import load_maze, load_robot
    from micromouse.bench import report
    from micromouse.bench.ledger import RESULTS, Ledger
    from micromouse.bench.sweep import Entry, sweep

    outputs.check((out, RESULTS), (plot, outputs.PICTURE), force=force)
    names = list(dict.fromkeys(name for path in paths for name in _mazes_in(path)))
    mice = {name: load_robot(name) for name in robots}
    settings = list(product(dict.fromkeys(explorers), dict.fromkeys(conditions)))
    if len(names) * len(mice) * len(settings) * seeds > _MOST_RACES:
        raise InputError(f"that is more than {_MOST_RACES:,} races")
    entries = []
    for name, (robot, mouse) in product(names, mice.items()):
        maze = load_maze(name, mouse)
        entries += [
            Entry(name, robot, maze, mouse, *setting, seed)
            for setting, seed in product(settings, range(seeds))
        ]
    ledger = Ledger(out) if out else None
    found = [(entry, ledger.find(entry) if ledger else None) for entry in entries]
    races = [(entry, result) for entry, result in found if result]
    waiting = [entry for entry, result in found if not result]

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as progress:
        bar = progress.add_task("racing", total=len(entries), completed=len(races))
        for entry, result in sweep(waiting, jobs or os.cpu_count() or 1, scheduler):
            if ledger:
                ledger.add(entry, result)
            races.append((entry, result))
            progress.advance(bar)

    if plot:
        report.plot(plot, races)
    if as_json:
        click.echo(json.dumps(report.as_dict(races)))
    else:
        report.show(races)
    if report.failures(races):
        raise SystemExit(1)


def _mazes_in(path: str) -> list[str]:
    if not Path(path).is_dir():
        return [path]
    files = sorted(
        str(file)
        for file in Path(path).rglob("[!.]*")
        if file.suffix.lower() in _MAZE_SUFFIXES and file.is_file()
    )
    if not files:
        raise InputError(f"{path} holds no mazes")
    return files
