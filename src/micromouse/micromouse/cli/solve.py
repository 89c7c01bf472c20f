"""`micromouse solve`"""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from micromouse import outputs
from micromouse.cli.options import OutputFile, ends_in_words, ends_of, force_option, json_option
from micromouse.cli.planner_options import list_planners, planner_options
from micromouse.errors import InputError
from micromouse.faults import Failure
from micromouse.planning.catalogue import PLANNERS
from micromouse.plugins.registry import PLANNER

if TYPE_CHECKING:
    from micromouse.maze.walls import Maze
    from micromouse.planning.query import Query
    from micromouse.planning.result import Plan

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
    type=lambda name: name.lower() if name.lower() in (*PLANNERS, "all") else name,
    multiple=True,
    default=["fastest"],
    metavar="NAME",
    help="One of those below, or your own: mine.py:name. To compare, repeat it or say all."
    "  [default: fastest]",
)
@click.option("--trajectory", type=OutputFile(".csv"), help="Write t,x,y,yaw,v,w as CSV.")
@click.option("--plot", type=OutputFile(".png", ".svg", ".pdf"), help="Draw the route.")
@click.option(
    "--sensitivity", is_flag=True, help="Tell the time that 10% more of each limit would win."
)
@force_option
@json_option
@planner_options
def solve(
    source: str,
    planners: tuple[str, ...],
    trajectory: Path | None,
    plot: Path | None,
    sensitivity: bool,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Plan a route on a known maze or grid."""
    from micromouse.cli.query import load_query

    if len(set(planners)) > 1 or "all" in planners:
        if trajectory:
            raise click.UsageError("--trajectory holds one run: name one planner")
        if sensitivity:
            raise click.UsageError("--sensitivity is of one run: name one planner")
    outputs.check((trajectory, outputs.TRAJECTORY), (plot, outputs.PICTURE), force=force)
    query = load_query(source, **settings)
    if (trajectory or sensitivity) and not query.timed:
        raise InputError("--radius gives a path only: to time it, give --robot too")
    plans = _plans(query, planners)
    first = next(iter(plans))
    found = any(plan.found for plan in plans.values())
    savings = _savings(query, first) if sensitivity and found else {}

    if trajectory and found:
        run = plans[first].trajectory
        if run is None:
            raise InputError(
                f"this route by {planners[0]} has no trajectory: try --planner fastest"
            )
        run.save_csv(trajectory)
    if plot:
        from micromouse.viz import plot_routes

        plot_routes(plot, query.world, query.robot, plans, f"{query.robot.name} in {query.name}")
    if as_json:
        extra = {"sensitivity_s": savings} if sensitivity else {}
        click.echo(json.dumps(_as_dict(plans) | extra | ends_of(query.world)))
    elif len(plans) == 1:
        click.echo(f"{_summary(first, plans[first])}\n{ends_in_words(query.world)}")
        if savings:
            click.echo(_savings_table(savings, plans[first].time))
    else:
        click.echo(ends_in_words(query.world))
        _print_table(plans)
    if not found:
        raise SystemExit(1)


def _plans(query: Query, planners: tuple[str, ...]) -> dict[str, Plan]:
    from micromouse.maze.walls import Maze

    wanted = [*PLANNERS, *planners] if "all" in planners else planners
    names = [name for name in dict.fromkeys(wanted) if name != "all"]
    for name in names:
        PLANNER.locate(name)
    plan_by: Callable[[str], Plan]
    if isinstance(query.world, Maze):
        plan_by = partial(_plan_in_maze, query.world, query)
    else:
        from micromouse.planning.grid.query import GridQuery  # slow to import

        grid = GridQuery(query)
        plan_by = grid.plan
        if "all" in planners and not grid.is_maze:
            names.remove("stop-and-turn")
    if len(names) == 1:
        return {names[0]: _attempt(plan_by, names[0])}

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
    return {name: _attempt(plan_by, name) for name in bar}


def _savings(query: Query, planner: str) -> dict[str, float]:
    from micromouse.planning.sensitivity import sensitivity

    savings = sensitivity(
        query.robot, lambda robot: _plans(replace(query, robot=robot), (planner,))[planner].time
    )
    if not savings:
        raise InputError(f"this route by {planner} has no time to improve: try --planner fastest")
    return {limit: round(seconds, 6) for limit, seconds in savings.items()}


def _savings_table(savings: dict[str, float], time: float | None) -> str:
    rows = (
        f"  {limit:15}{seconds:7.3f} s{seconds / (time or 1):8.1%}"
        for limit, seconds in savings.items()
    )
    return "\n".join(("10% more of each limit would win:", *rows))


def _attempt(plan_by: Callable[[str], Plan], name: str) -> Plan:
    from micromouse.planning.result import Plan

    try:
        return plan_by(name)
    except Failure as failure:
        return Plan.of_failure(str(failure))


def _plan_in_maze(maze: Maze, query: Query, planner: str) -> Plan:
    from micromouse.planning import planners

    planners.warm_up(query.robot, planner)
    return planners.plan(maze, query.robot, planner, query.options)


def _as_dict(plans: dict[str, Plan]) -> dict[str, Any]:
    figures = {name: _figures(name, plan) for name, plan in plans.items()}
    if len(plans) == 1:
        return figures.popitem()[1]
    return {"found": any(plan.found for plan in plans.values()), "planners": figures}


def _figures(planner: str, plan: Plan) -> dict[str, Any]:
    return {
        "planner": planner,
        "found": plan.found,
        "outcome": plan.verdict,
        "message": plan.message,
        "moves": plan.moves if plan.found else None,
        "length_m": round(plan.length, 6) if plan.found else None,
        "time_s": None if plan.time is None else round(plan.time, 6),
        "expanded": int(plan.expanded),
        "largest_frontier": plan.largest_frontier,
        "planning_ms": round(plan.planning_time * 1e3, 4),
        "fell_back": plan.fell_back,
        "cells": plan.cells.tolist(),
    }


def _summary(planner: str, plan: Plan) -> str:
    work = f"{plan.expanded:,} nodes expanded in {plan.planning_time * 1e3:.2f} ms"
    if not plan.found:
        return f"{planner}: {plan.message}\n{work}"
    driving = "" if plan.time is None else f", {plan.time:.3f} s to the goal"
    warning = f"\n{plan.message}" if plan.fell_back else ""
    return f"{planner}: {plan.moves} moves, {plan.length:.3f} m{driving}{warning}\n{work}"


def _print_table(plans: dict[str, Plan]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table("planner", "found", box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for title, _ in _COLUMNS.values():
        table.add_column(title, justify="right")
    for planner, plan in plans.items():
        figures = _figures(planner, plan)
        table.add_row(
            Text(planner),
            "yes" if plan.found else plan.verdict,
            *(
                "-" if figures[key] is None else format(figures[key], style)
                for key, (_, style) in _COLUMNS.items()
            ),
        )
    Console(width=100).print(table)  # so that a narrow terminal wraps lines and cuts no figure
    for planner, plan in plans.items():
        if plan.failed or plan.fell_back:
            click.echo(f"{planner}: {plan.message}")
