"""`micromouse bench`"""

import json
from pathlib import Path

import click

from micromouse import outputs
from micromouse.cli.options import OutputFile, force_option, json_option
from micromouse.cli.plugin_options import (
    conditions_option,
    plugin_option,
    rules_option,
    runs_option,
)
from micromouse.plugins.registry import CONTROLLER, EXPLORER, MAPPER, PLANNER


@click.command(context_settings={"show_default": True})
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--robot", "robots", multiple=True, default=["club"], help="A name or a YAML file.")
@plugin_option(EXPLORER, multiple=True)
@plugin_option(PLANNER, multiple=True)
@plugin_option(CONTROLLER, multiple=True)
@plugin_option(MAPPER, multiple=True)
@conditions_option(multiple=True)
@rules_option
@runs_option
@click.option("--seeds", type=click.IntRange(1), default=1, help="Race on seeds 0 to N - 1.")
@click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Race on this Dask cluster instead.")
@click.option("--out", type=OutputFile(), help="CSV, a row a race. If it exists, resume it.")
@click.option("--plot", type=OutputFile(".png", ".svg", ".pdf"), help="Draw the results.")
@force_option
@json_option
def bench(
    paths: tuple[str, ...],
    robots: tuple[str, ...],
    conditions: tuple[str, ...],
    rules: str | None,
    runs: int,
    seeds: int,
    jobs: int | None,
    scheduler: str | None,
    out: Path | None,
    plot: Path | None,
    force: bool,
    as_json: bool,
    **plugins: tuple[str, ...],
) -> None:
    """Race over many mazes, seeds and robots, and rank the entrants.

    Each PATH is a maze, a bundled name or a folder of mazes. Repeat an option to race every
    combination. A folder of Python files, as in --explorer students/, enters each of them.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from micromouse.bench import report
    from micromouse.bench.ledger import RESULTS, Ledger
    from micromouse.bench.schedule import heats_of, trials_of
    from micromouse.bench.sweep import sweep
    from micromouse.warm_up import usable_cores

    outputs.check((out, RESULTS), (plot, outputs.PICTURE), force=force)
    trials = trials_of(paths, heats_of(robots, conditions, rules or "", runs), plugins, seeds)
    ledger = Ledger(out) if out else None
    found = [(trial, ledger.find(trial) if ledger else None) for trial in trials]
    races = [(trial, result) for trial, result in found if result]
    waiting = [trial for trial, result in found if not result]
    if ledger and ledger.count > len(races):
        click.echo(
            f"{out} has {ledger.count - len(races):,} races with other files, settings or "
            "conditions. They stay in it, and are not ranked here.",
            err=True,
        )

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as progress:
        bar = progress.add_task("racing", total=len(trials), completed=len(races))
        for trial, result in sweep(waiting, jobs or usable_cores(), scheduler):
            if ledger:
                ledger.add(trial, result)
            races.append((trial, result))
            progress.advance(bar)

    if plot:
        report.plot(plot, races)
    if as_json:
        click.echo(json.dumps(report.as_dict(races)))
    else:
        report.show(races)
    if report.failures(races):
        raise SystemExit(1)
