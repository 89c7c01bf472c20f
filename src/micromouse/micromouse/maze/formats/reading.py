"""Opening a maze or map of any format. Content decides which, since extensions are shared."""

import re
from pathlib import Path

from micromouse.errors import InputError
from micromouse.maze.formats import drawings, drawn, kinds, map_server, movingai, pictures, sides
from micromouse.maze.formats.choosing import Choice, read_text
from micromouse.maze.formats.text import LineError, beside, naming
from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import MAX_SIDE, Maze
from micromouse.resources import MAZES, find, split_choices
from micromouse.robot.description import Robot

MAX_BYTES = 70_000_000  #: the largest grid, as text
MAX_LINES = 200_000


def load_map(path: str | Path) -> Maze | OccupancyGrid:
    """A maze, or a grid if the file is a ROS or Moving AI map. `path` may be a bundled name."""
    held = read_file(path)
    if isinstance(held, Maze) or held.diagonal:
        return held
    with naming(path):
        if max(held.data.shape) > MAX_SIDE:
            return kinds.with_default_ends(held)
        return kinds.cells_of_blocks(held)


def load_maze(path: str | Path, robot: Robot | None = None) -> Maze:
    """The maze in a file of any format, or the bundled one of that name.

    A ROS map must picture a maze: of a contest's pitch, of the robot's, or as `save_map` wrote it.
    """
    held = load_map(path)
    with naming(path):
        return held if isinstance(held, Maze) else kinds.pictured_maze(held, robot)


def load_scenario(path: str | Path) -> tuple[OccupancyGrid, list[movingai.Problem]]:
    """A Moving AI scenario's map and all its problems."""
    file = find(path, MAZES)
    with naming(path):
        return _scenario(_lines(_content(file)), file)


def parse_maze(text: str) -> Maze:
    """The maze in drawn text."""
    if drawing := drawings.find(text.splitlines()):
        return drawn.read(drawing)
    raise InputError("there is no drawn maze: no line looks like +---+---+")


def read_file(path: str | Path) -> Maze | OccupancyGrid:
    """What a file holds, as it holds it: a block maze is a grid."""
    file = find(path, MAZES)
    with naming(path):
        return parse(_content(file), file, Choice.of(split_choices(path)[1]))


def parse(data: bytes, path: Path, choice: Choice = Choice()) -> Maze | OccupancyGrid:  # noqa: B008
    """`path` serves only to find the files that this one names."""
    if pictures.recognise(data):
        return pictures.read(data, path, choice.wall)
    if sides.recognise_binary(data):
        return sides.read_binary(data)
    lines = _lines(data)
    if movingai.recognise_map(lines):
        return movingai.read_map(lines)
    if map_server.recognise(lines):
        return map_server.read(lines, path)
    if movingai.recognise_scenario(lines):
        grid, problems = _scenario(lines, path)
        return grid.with_ends(problems[0].start, [problems[0].goal])
    return read_text(lines, choice)


def _content(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"a maze or map file has at most {MAX_BYTES:,} bytes")
    return path.read_bytes()


def _lines(data: bytes) -> list[str]:
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0"))
        raise LineError(line, "neither a binary maze nor UTF-8 text: if text, save it as UTF-8")
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise InputError(f"a maze or map file has at most {MAX_LINES:,} lines")
    # A title in another encoding does no harm, and nor does the space that a web page leaves.
    text = data.decode("utf-8-sig", "replace").replace("\N{NO-BREAK SPACE}", " ")
    if not text or text.isspace():
        raise InputError("the file is empty")
    return re.split("\r\r?\n|\r|\n", text.rstrip("\r\n\x1a"))


def _scenario(lines: list[str], path: Path) -> tuple[OccupancyGrid, list[movingai.Problem]]:
    problems = movingai.read_scenario(lines)
    name = problems[0].map
    try:
        map_lines = _lines(_content(beside(path, name)))
        if not movingai.recognise_map(map_lines):
            raise InputError("it does not begin with `type octile`")
        grid = movingai.read_map(map_lines)
    except InputError as error:
        raise LineError(problems[0].line, f"map {name}: {error}") from None
    for problem in problems:
        if (problem.map, problem.size) != (name, (grid.width, grid.height)):
            raise LineError(problem.line, f"expected the {grid.width}x{grid.height} map {name}")
    return grid, problems
