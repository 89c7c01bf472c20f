"""`micromouse solve`"""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from micromouse.cli.options import OutputFile, json_option
from micromouse.cli.planner_options import list_planners, planner_options
from micromouse.errors import InputError
from micromouse.planning.catalogue import PLANNERS

if TYPE_CHECKING:
    from micromouse.cli.answer import Answer
    from micromouse.cli.task import Task

_COLUMNS = {  # a JSON key's heading and format in the table
    "moves": ("moves", ","),
    "length_m": ("length\n(m)", ",.2f"),
    "time_s": ("driving\n(s)", ",.2f"),
    "expanded": ("nodes\nexpanded", ","),
    "largest_frontier": ("largest\nfrontier", ","),
    "planning_ms": ("planning\n(ms)", ",.2f"),
}


@click.command(epilog=list_planners(list(PLANNERS)))
@click.argument("source", metavar="MAZE")
@click.option(
    "--planner",
    "planners",
    type=click.Choice([*PLANNERS, "all"], case_sensitive=False),
    multiple=True,
    default=["fastest"],
    metavar="NAME",
    help="One of those below; fastest by default. To compare, repeat it or say all.",
)
@click.option("--trajectory", type=OutputFile(".csv"), help="Write t,x,y,yaw,v,w as CSV.")
@click.option("--plot", type=OutputFile(".png", ".svg"), help="Draw the route as PNG or SVG.")
@json_option
@planner_options
def solve(
    source: str,
    planners: tuple[str, ...],
    trajectory: Path | None,
    plot: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Plan a route on a known maze or grid."""
    from micromouse.cli.task import load_task

    if trajectory and (len(set(planners)) > 1 or "all" in planners):
        raise click.UsageError("--trajectory holds one run: name one planner")
    task = load_task(source, **settings)
    given = _answers(task, planners)
    found = any(answer.found for answer in given)

    if trajectory and found:
        run = given[0].trajectory()
        if run is None:
            raise InputError(
                f"this route by {planners[0]} has no trajectory: try --planner fastest"
            )
        run.save_csv(trajectory)
    if plot:
        from micromouse.viz import plot_routes

        plot_routes(plot, task.world, task.robot, given, task.name)
    if as_json and len(given) == 1:
        click.echo(json.dumps(given[0].figures()))
    elif as_json:
        click.echo(
            json.dumps({"found": found, "planners": {a.planner: a.figures() for a in given}})
        )
    elif len(given) == 1:
        click.echo(_summary(given[0]))
    else:
        _print_table(given)
    if not found:
        raise click.exceptions.Exit(1)


def _answers(task: Task, planners: tuple[str, ...]) -> list[Answer]:
    from micromouse.cli.answer import answer_on_maze
    from micromouse.maze.walls import Maze

    names = list(PLANNERS if "all" in planners else dict.fromkeys(planners))
    ask: Callable[[str], Answer]
    if isinstance(task.world, Maze):
        ask = partial(answer_on_maze, task.world, task.robot, options=task.options)
    else:
        from micromouse.cli.grid_task import GridTask  # slow to import

        grid = GridTask(task)
        ask = grid.answer
        if "all" in planners and not grid.is_maze:
            names.remove("stop-and-turn")
    if len(names) == 1:
        return [ask(names[0])]

    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    bar = track(
        names,
        "Planning",
        console=console,
        transient=True,
        auto_refresh=False,
        disable=not console.is_terminal,
    )
    return [ask(name) for name in bar]


def _summary(answer: Answer) -> str:
    work = f"{answer.expanded:,} nodes expanded in {answer.planning_time * 1e3:.2f} ms"
    if not answer.found:
        return f"{answer.planner}: {answer.message}\n{work}"
    driving = "" if answer.time is None else f", {answer.time:.3f} s to the goal"
    return f"{answer.planner}: {answer.moves} moves, {answer.length:.3f} m{driving}\n{work}"


def _print_table(given: list[Answer]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("planner", "found", box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for title, _ in _COLUMNS.values():
        table.add_column(title, justify="right")
    for answer in given:
        figures = answer.figures()
        table.add_row(
            answer.planner,
            "yes" if answer.found else answer.outcome,
            *(
                "-" if figures[key] is None else format(figures[key], style)
                for key, (_, style) in _COLUMNS.items()
            ),
        )
    Console(width=100).print(table)  # so that a narrow terminal wraps lines and cuts no figure
