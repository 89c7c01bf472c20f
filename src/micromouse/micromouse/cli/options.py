"""Options that several commands share."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from micromouse.errors import InputError

if TYPE_CHECKING:
    from micromouse.maze.grid import OccupancyGrid
    from micromouse.maze.walls import Cell, Maze

Point = tuple[float, float]


class _PointType(click.ParamType):
    name = "X,Y"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Point:
        try:
            x, y = map(float, value.strip("()[] ").split(","))
        except ValueError:
            x = y = math.nan
        if not (math.isfinite(x) and math.isfinite(y)):
            self.fail(f"{value!r} is not two numbers with a comma between, such as 7,8", param, ctx)
        return x, y


class OutputFile(click.Path):
    """The name of a file to write. What is in its place is for `outputs.check` to judge."""

    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, writable=True, path_type=Path)
        self.suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(str(super().convert(value, param, ctx)))
        if self.suffixes and path.suffix.lower() not in self.suffixes:
            self.fail(f"{path} must end in {' or '.join(self.suffixes)}", param, ctx)
        if not path.parent.is_dir():
            self.fail(f"there is no folder {path.parent}", param, ctx)
        return path


robot_option = click.option(
    "--robot", default="club", show_default=True, help="A bundled robot or a YAML file."
)
start_option = click.option("--start", type=_PointType(), help="Start here instead.")
goal_option = click.option(
    "--goal", "goals", type=_PointType(), multiple=True, help="Use this goal instead; repeatable."
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, help="Draws the robot's errors."
)
force_option = click.option(
    "--force", "-f", is_flag=True, help="Let an output replace a file of another kind."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def as_cell(point: Point) -> Cell:
    x, y = point
    if not (x.is_integer() and y.is_integer()):
        raise InputError(f"{x:g},{y:g} is not a cell: a maze's cells have whole numbers")
    return int(x), int(y)


def with_ends(maze: Maze, start: Point | None, goals: tuple[Point, ...]) -> Maze:
    """Apply `--start` and `--goal` to a maze."""
    return maze.with_ends(as_cell(start) if start else None, map(as_cell, goals))


def ends_of(world: Maze | OccupancyGrid) -> dict[str, Any]:
    """The start and goals in use, for JSON, counted as `--start` and `--goal` count."""
    from micromouse.maze.walls import Maze

    assert world.start
    points = [world.start, *world.goals]
    start, *goals = points if isinstance(world, Maze) else map(world.as_typed, points)
    return {"start": start, "goals": goals}


def ends_in_words(world: Maze | OccupancyGrid) -> str:
    ends = ends_of(world)
    start, *goals = (f"{x:g},{y:g}" for x, y in (ends["start"], *ends["goals"]))
    more = f" and {len(goals) - 4} more" if len(goals) > 4 else ""
    return f"start {start}, goal {' '.join(goals[:4])}{more}"
