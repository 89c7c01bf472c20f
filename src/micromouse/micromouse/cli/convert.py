"""`micromouse convert`"""

from pathlib import Path

import click

from micromouse.cli.options import (
    OutputFile,
    Point,
    force_option,
    goal_option,
    robot_option,
    start_option,
)

FORMS = ("text", "mms", "binary", "num", "blocks", "movingai", "scen", "ros", "png", "svg", "sdf")


@click.command()
@click.argument("source", metavar="IN")
@click.argument("out", type=OutputFile())
@click.option(
    "--to", "form", type=click.Choice(FORMS), help="Use this format, whatever OUT ends in."
)
@start_option
@goal_option
@robot_option
@force_option
def convert(
    source: str,
    out: Path,
    form: str | None,
    start: Point | None,
    goals: tuple[Point, ...],
    robot: str,
    force: bool,
) -> None:
    """Write a maze or map in another format.

    IN is any maze or map file, or a bundled name. OUT's extension chooses the format:

    \b
    .txt       drawn text        .blocks  a block maze of #
    .maze      drawn, + posts    .map     mms for a maze, Moving AI for a grid
    .maz       binary, 16x16     .scen    a Moving AI problem and its map
    .num       a line per cell   .yaml    a ROS map and its image
    .png .svg  a picture         .sdf     a Gazebo world
    """
    from micromouse.cli.export import export, opened
    from micromouse.resources import MAZES, find
    from micromouse.robot.reader import load_robot

    held, mouse = opened(source, start, goals), load_robot(robot)
    export(held, out, form, mouse, force, inputs=[find(source, MAZES)])
