"""What `solve` and `explain` share: the planners' options, and the map with its start and goal."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from micromouse.cli.options import Point, with_ends
from micromouse.errors import InputError
from micromouse.planning.catalogue import PLANNERS, Options

if TYPE_CHECKING:
    from micromouse.maze.grid import OccupancyGrid
    from micromouse.maze.walls import Maze

_DEFAULTS = Options()


def _finite(ctx: click.Context, param: click.Parameter, value: float) -> float:
    if not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a finite number")
    return value


def planner_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds an option for each field of `Options`. Pass their values to `load_problem`."""
    for option in (
        click.option(
            "--max-nodes",
            type=click.IntRange(1),
            default=_DEFAULTS.max_nodes,
            show_default=True,
            metavar="N",
            help="Give up after expanding this many, if not compiled.",
        ),
        click.option(
            "--weight",
            type=click.FloatRange(0),
            default=_DEFAULTS.weight,
            callback=_finite,
            show_default=True,
            metavar="W",
            help="Of h in weighted-astar.",
        ),
        click.option(
            "--width",
            type=click.IntRange(1),
            default=_DEFAULTS.width,
            show_default=True,
            metavar="N",
            help="Of the beam.",
        ),
        click.option(
            "--depth",
            type=click.IntRange(0),
            metavar="N",
            help="Limit of depth-limited; by default, the number of cells.",
        ),
        click.option(
            "--diagonal/--no-diagonal",
            default=None,
            help="Step across open corners. By default, on grids and not in mazes.",
        ),
    ):
        command = option(command)
    return command


def list_planners(names: list[str]) -> str:
    """A table for the foot of `--help`."""
    return "\b\nPlanners:\n" + "\n".join(f"  {name:21}{PLANNERS[name]}" for name in names)


def load_problem(
    source: str, start: Point | None, goals: tuple[Point, ...], settings: dict[str, Any]
) -> tuple[Maze | OccupancyGrid, Options]:
    from micromouse.maze.formats import load_map
    from micromouse.maze.walls import Maze

    world = load_map(source)
    if settings["diagonal"] is None:
        settings = settings | {"diagonal": not isinstance(world, Maze)}
    if isinstance(world, Maze):
        return with_ends(world, start, goals), Options(**settings)
    world = world.with_ends(start, goals)
    if world.start is None or not world.goals:
        raise InputError(f"{source} does not say where to go: give --start X,Y and --goal X,Y")
    return world, Options(**settings)
