"""Read the map and the robot that `solve` and `explain` name."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from micromouse.cli.options import Point, with_ends
from micromouse.errors import InputError
from micromouse.maze.formats import load_map
from micromouse.maze.grid import locate_maze
from micromouse.maze.walls import OPEN, Maze
from micromouse.planning.catalogue import Options
from micromouse.planning.query import Query
from micromouse.robot.reader import load_robot


def load_query(
    source: str,
    robot: str,
    start: Point | None,
    goals: tuple[Point, ...],
    diagonal: bool | None,
    unknown_is_free: bool,
    radius: float | None,
    **options: Any,
) -> Query:
    mouse, world = load_robot(robot), load_map(source)
    if isinstance(world, Maze):
        if radius:
            raise InputError(f"--radius is for grids, and {source} is a maze: give --robot")
        mouse.check_pitch()
        world = with_ends(world.assuming(OPEN) if unknown_is_free else world, start, goals)
    else:
        if radius:
            mouse = replace(mouse, front=radius, rear=radius, width=2 * radius, margin=0.0)
            mouse = replace(mouse, corner_radius=radius, cell=0.0, wall=0.0)
        world = world.with_ends(start, goals)
        if world.start is None or not world.goals:
            raise InputError(f"{source} does not say where to go: give --start X,Y and --goal X,Y")
        if diagonal is None:
            diagonal = world.diagonal and not (
                mouse.cell and locate_maze(world, mouse.cell, mouse.wall)
            )
        world = replace(world, diagonal=diagonal)
    name = "".join(c if c.isprintable() else "?" for c in Path(source).name)
    source_of_robot = click.get_current_context().get_parameter_source("robot")
    timed = not radius or source_of_robot is not ParameterSource.DEFAULT
    if not timed:
        mouse = replace(mouse, name=f"a radius of {radius:g} m")
    settings = Options(diagonal=bool(diagonal), **options)
    return Query(name, world, mouse, settings, unknown_is_free, timed)
