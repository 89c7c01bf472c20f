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
from micromouse.errors import InputError
from micromouse.plugins.registry import CONTROLLER, EXPLORER, MAPPER, PLANNER, STACK

_MOST_DRAWN = 300  # rows of a plot. Each has two replays, of about a quarter of a megabyte.


@click.command(context_settings={"show_default": True})
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--robot", "robots", multiple=True, default=["club"], help="A name, a YAML file or a folder."
)
@plugin_option(EXPLORER, multiple=True)
@plugin_option(PLANNER, multiple=True)
@plugin_option(CONTROLLER, multiple=True)
@plugin_option(MAPPER, multiple=True)
@plugin_option(STACK, multiple=True)
@conditions_option(multiple=True)
@rules_option
@runs_option
@click.option("--seeds", type=click.IntRange(1), default=1, help="Race on seeds 0 to N - 1.")
@click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Race on this Dask cluster instead.")
@click.option("--out", type=OutputFile(), help="CSV, a row a race. If it exists, resume it.")
@click.option(
    "--plot",
    type=OutputFile(".png", ".svg", ".pdf", ".html", ".htm"),
    help="Draw the results, or as .html make a leaderboard with replays.",
)
@click.option("--marks", type=OutputFile(), help="CSV, a row an entrant, against the baseline.")
@click.option(
    "--baseline",
    metavar="NAME",
    help="Also race this, such as flood, as a mark of 100.  [default: with --marks, bundled]",
)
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
    marks: Path | None,
    baseline: str | None,
    force: bool,
    as_json: bool,
    **plugins: tuple[str, ...],
) -> None:
    """Race over many mazes, seeds and robots, and rank the entrants.

    Each PATH is a maze, a bundled name or a folder of mazes. Repeat an option to race every
    combination. A folder, as in --explorer students/, enters each file and each repository in it.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from micromouse.sweeps import report, schedule, standings
    from micromouse.sweeps.ledger import RESULTS, Ledger
    from micromouse.sweeps.marks import MARKS, marks_of, write_marks
    from micromouse.sweeps.sweep import sweep

    is_page = plot is not None and plot.suffix.lower().startswith(".htm")
    drawn = outputs.PAGE if is_page else outputs.PICTURE
    outputs.check((out, RESULTS), (plot, drawn), (marks, MARKS), force=force)
    heats = schedule.heats_of(robots, conditions, rules or "", runs)
    entrants, standard = schedule.entrants_of(plugins), None
    if baseline or marks:
        standard = schedule.baseline_of(baseline or STACK.default, entrants)
        entrants = list(dict.fromkeys([*entrants, standard]))
    if plot and len(entrants) * len(heats) > _MOST_DRAWN:
        raise InputError(
            f"--plot has room for {_MOST_DRAWN} entrants, over all robots and conditions"
        )
    trials = schedule.trials_of(paths, heats, entrants, seeds)

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as progress:
        bar = progress.add_task("racing", total=len(trials))

        def show(count: int) -> None:
            progress.update(bar, completed=count)

        races = sweep(trials, Ledger(out) if out else None, jobs, scheduler, show)

    tables, marked = standings.ranked(races), marks_of(races, standard) if standard else {}
    if marks and standard:
        write_marks(marks, marked, standard)
    if plot and is_page:
        from micromouse.viz.leaderboard.page import write_leaderboard

        with console.status("racing again for the replays"):
            write_leaderboard(plot, tables, marked, jobs, scheduler)
    elif plot:
        from micromouse.viz.leaderboard.plot import plot_ranking

        plot_ranking(plot, tables)
    if as_json:
        click.echo(json.dumps(report.as_dict(tables, races, marked)))
    else:
        report.show(tables, races, marked)
    if any(standings.failures(races)):
        raise SystemExit(1)
