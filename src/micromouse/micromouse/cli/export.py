"""Writing a maze or map to a file of any format, for `convert` and `generate`."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from micromouse import outputs
from micromouse.cli.options import Point, with_ends
from micromouse.errors import InputError
from micromouse.maze.formats import kinds, movingai, save_map
from micromouse.maze.formats.reading import read_file
from micromouse.maze.formats.saving import SAVED_MAZE, yaml_path
from micromouse.maze.formats.text import naming
from micromouse.maze.formats.writing import as_blocks, as_maze, encode, unknown_walls
from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot

Files = dict[Path, bytes]

_FORMS = {
    ".txt": "text",
    ".maze": "mms",
    ".map": "mms",
    ".maz": "binary",
    ".num": "num",
    ".blocks": "blocks",
    ".scen": "scen",
    ".yaml": "ros",
    ".yml": "ros",
    ".png": "png",
    ".svg": "svg",
    ".sdf": "sdf",
}


def _map_beside(scenario: Path) -> Path:
    """Both NAME.scen and NAME.map.scen go with NAME.map."""
    return scenario.with_suffix("" if scenario.stem.lower().endswith(".map") else ".map")


_KINDS = {
    "png": outputs.PICTURE,
    "svg": outputs.PICTURE,
    "scen": replace(outputs.EDITABLE, companions=lambda path: [_map_beside(path)]),
}


def opened(source: str, start: Point | None, goals: tuple[Point, ...]) -> Maze | OccupancyGrid:
    """What a file holds, with `--start` and `--goal` applied."""
    held = read_file(source)
    if isinstance(held, Maze):
        return with_ends(held, start, goals)
    if held.rows_down and held.start:
        click.echo(f"{source} is a scenario: taking its map and its first problem", err=True)
    held = held.with_ends(start, goals)
    for point in filter(None, (held.start, *held.goals)):
        if held.pixel_at(point) is None:
            x, y = held.as_typed(point)
            raise InputError(f"{x:g},{y:g} is off the map")
    return held


def export(
    held: Maze | OccupancyGrid,
    out: Path,
    form: str | None,
    robot: Robot,
    force: bool,
    inputs: Iterable[Path] = (),
) -> None:
    """Nothing is written unless all of it can be. What the format loses goes to standard error."""
    suffix = out.suffix.lower()
    if form is None and suffix not in _FORMS:
        raise InputError(f"{out} must end in one of {' '.join(_FORMS)}")
    if form == "ros" or (form is None and _FORMS[suffix] == "ros"):
        outputs.check((yaml_path(out), SAVED_MAZE), inputs=inputs, force=force)
        save_map(held, out, robot)
        return
    if isinstance(held, OccupancyGrid) and held.pitch:
        with suppress(InputError):  # someone may have drawn on it since
            held = kinds.pictured_maze(held, robot)
    if form is None:
        form = "movingai" if suffix == ".map" and not isinstance(held, Maze) else _FORMS[suffix]
    outputs.check((out, _KINDS.get(form, outputs.EDITABLE)), inputs=inputs, force=force)
    with naming(out):
        files, lost = _render(held, out, form, robot)
    for path, content in files.items():
        outputs.write(path, content)
    for loss in lost:
        click.echo(f"{out} cannot hold {loss}", err=True)


def _render(
    held: Maze | OccupancyGrid, out: Path, form: str, robot: Robot
) -> tuple[Files, list[str]]:
    if form in ("png", "svg"):
        from micromouse.viz import plot_map

        if isinstance(held, Maze):
            robot.check_pitch()
        with tempfile.TemporaryDirectory() as folder:
            plot_map(picture := Path(folder, f"map.{form}"), held, robot)
            return {out: picture.read_bytes()}, []
    if form == "sdf":
        from micromouse.sim.gazebo.world import world_sdf

        robot.check_complete()  # since the world has the robot in it
        maze = as_maze(held, robot)
        return {out: world_sdf(maze, robot).encode()}, unknown_walls(maze, "walls")
    if form == "scen":
        return _scenario(held, out, robot)
    content, lost = encode(held, form, robot)
    return {out: content}, lost


def _scenario(held: Maze | OccupancyGrid, out: Path, robot: Robot) -> tuple[Files, list[str]]:
    """A problem for each goal that can be reached, and the map that they name."""
    from micromouse.maze.geometry import path_length
    from micromouse.planning.grid.path import grid_path

    grid = as_blocks(held)
    start = grid.start and grid.pixel_at(grid.start)
    if not start or not grid.goals:
        raise InputError("a scenario needs --start and --goal")
    name = _map_beside(out).name
    free, size = ~grid.blocked(), (grid.width, grid.height)
    problems = []
    for goal in filter(None, map(grid.pixel_at, grid.goals)):
        if len(path := grid_path(free, start, goal)):
            length = path_length(path)
            first, last = ((column, grid.height - 1 - row) for row, column in (start, goal))
            problems.append(movingai.Problem(0, name, size, first, last, length))
    if not problems:
        raise InputError("a scenario states the length of a route, and there is none")
    content, lost = encode(held, "movingai", robot, with_ends=False)  # the problems hold those
    files = {out.with_name(name): content, out: movingai.write_scenario(problems).encode()}
    if len(problems) < len(grid.goals):
        lost.append("a goal with no route")
    return files, lost
