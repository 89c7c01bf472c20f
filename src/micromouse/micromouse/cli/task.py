"""What `solve` and `explain` are asked: a map with its start and goal, a robot, and options."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from micromouse.cli.options import Point, with_ends
from micromouse.errors import InputError
from micromouse.maze.formats import load_map
from micromouse.maze.grid import OccupancyGrid, locate_maze
from micromouse.maze.walls import OPEN, Maze
from micromouse.planning.catalogue import Options
from micromouse.robot.description import Robot
from micromouse.robot.reader import load_robot


@dataclass(frozen=True)
class Task:
    name: str  #: of the file, fit to print
    world: Maze | OccupancyGrid
    robot: Robot
    options: Options
    unknown_is_free: bool = False  #: on a grid; a maze has had its unknown walls opened


def load_task(
    source: str,
    robot: str,
    start: Point | None,
    goals: tuple[Point, ...],
    diagonal: bool | None,
    unknown_is_free: bool,
    **options: Any,
) -> Task:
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
    return Task(name, world, mouse, Options(diagonal=bool(diagonal), **options), unknown_is_free)
