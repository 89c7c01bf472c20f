"""Read the map and the robot that `solve` and `explain` name."""

from dataclasses import replace
from pathlib import Path
from typing import Any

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
    **options: Any,
) -> Query:
    mouse, world = load_robot(robot), load_map(source)
    if isinstance(world, Maze):
        world = with_ends(world.assuming(OPEN) if unknown_is_free else world, start, goals)
    else:
        world = world.with_ends(start, goals)
        if world.start is None or not world.goals:
            raise InputError(f"{source} does not say where to go: give --start X,Y and --goal X,Y")
        if diagonal is None:
            diagonal = world.diagonal and not locate_maze(world, mouse.cell, mouse.wall)
        world = replace(world, diagonal=diagonal)
    name = "".join(c if c.isprintable() else "?" for c in Path(source).name)
    return Query(name, world, mouse, Options(diagonal=bool(diagonal), **options), unknown_is_free)
