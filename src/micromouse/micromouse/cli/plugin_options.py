"""The options with which `race` and `bench` take a user's own code, conditions and rules."""

from collections.abc import Callable
from typing import Any

import click

from micromouse.plugins.registry import EXPLORER, PLANNER, PluginPoint

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def plugin_option(point: PluginPoint, multiple: bool = False) -> Decorator:
    names = "Any of solve's" if point is PLANNER else ", ".join(point.built_in)
    command = ", mms:COMMAND" if point is EXPLORER else ""
    return click.option(
        f"--{point.kind}",
        metavar="NAME",
        multiple=multiple,
        default=[point.default] if multiple else point.default,
        show_default=True,
        help=f"{names}{command}, or your own: mine.py:Name.",
    )


def conditions_option(multiple: bool = False) -> Decorator:
    return click.option(
        "--conditions",
        metavar="NAME",
        multiple=multiple,
        default=["standard"] if multiple else "standard",
        show_default=True,
        help="The simulated robot's errors: ideal, standard, harsh, a mishap or a YAML file.",
    )


rules_option = click.option(
    "--rules",
    metavar="NAME",
    help="Time limit and score: uk, uk-7, uk-5, japan, apec, apec-2009, practice or a YAML file."
    "  [default: uk, or practice for a slow robot]",
)
runs_option = click.option(
    "--runs", type=click.IntRange(0, 1000), default=1, show_default=True, help="Speed runs."
)
