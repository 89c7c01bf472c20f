"""`micromouse solve`"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from micromouse.cli.options import (
    OutputFile,
    Point,
    goal_option,
    json_option,
    robot_option,
    start_option,
)
from micromouse.cli.planner_options import list_planners, load_problem, planner_options
from micromouse.errors import InputError
from micromouse.planning.catalogue import PLANNERS

if TYPE_CHECKING:
    from micromouse.cli.answers import Answer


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
@robot_option
@start_option
@goal_option
@click.option("--trajectory", type=OutputFile(".csv"), help="Write t,x,y,yaw,v,w as CSV.")
@click.option("--plot", type=OutputFile(".png", ".svg"), help="Draw the route as PNG or SVG.")
@json_option
@planner_options
def solve(
    source: str,
    planners: tuple[str, ...],
    robot: str,
    start: Point | None,
    goals: tuple[Point, ...],
    trajectory: Path | None,
    plot: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Plan a route on a known maze or grid."""
    from micromouse.cli.answers import answers
    from micromouse.robot import load_robot

    names = list(PLANNERS if "all" in planners else dict.fromkeys(planners))
    if trajectory and len(names) > 1:
        raise click.UsageError("--trajectory holds one run: name one planner")
    mouse = load_robot(robot)
    world, options = load_problem(source, start, goals, settings)
    given = answers(world, mouse, names, options)
    found = any(answer.found for answer in given)

    if trajectory and found:
        run = given[0].trajectory()
        if run is None:
            raise InputError(f"this route by {names[0]} has no trajectory: try --planner fastest")
        run.save_csv(trajectory)
    if plot:
        from micromouse.cli.pictures import plot_routes

        plot_routes(plot, world, mouse, given, Path(source).name)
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
    for title in (
        "moves",
        "length\n(m)",
        "driving\n(s)",
        "nodes\nexpanded",
        "largest\nfrontier",
        "planning\n(ms)",
    ):
        table.add_column(title, justify="right")
    for answer in given:
        figures = answer.figures()
        table.add_row(
            answer.planner,
            "yes" if answer.found else answer.outcome,
            *(
                "-" if figures[key] is None else format(figures[key], style)
                for key, style in _COLUMNS.items()
            ),
        )
    Console(width=100).print(table)  # so that a narrow terminal wraps lines and cuts no figure


_COLUMNS = {
    "moves": ",",
    "length_m": ",.2f",
    "time_s": ",.2f",
    "expanded": ",",
    "largest_frontier": ",",
    "planning_ms": ",.2f",
}
