"""The options that `solve` and `explain` share."""

import math
from collections.abc import Callable

import click

from micromouse.cli.options import goal_option, robot_option, start_option
from micromouse.planning.catalogue import PLANNERS, Options

_DEFAULTS = Options()


def _finite(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a finite number")
    return value


def planner_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that `query.load_query` takes."""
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
            help="Step across open corners. By default, on ROS and Moving AI maps only.",
        ),
        click.option(
            "--unknown-is-free", is_flag=True, help="Plan through unknown walls and space."
        ),
        click.option(
            "--radius",
            type=click.FloatRange(0.001, 100),
            callback=_finite,
            metavar="METRES",
            help="On a grid, keep this far from obstacles, in place of a robot's body and margin.",
        ),
        goal_option,
        start_option,
        robot_option,
    ):
        command = option(command)
    return command


def list_planners(names: list[str]) -> str:
    """A table for the foot of `--help`."""
    return "\b\nPlanners:\n" + "\n".join(f"  {name:21}{PLANNERS[name]}" for name in names)
