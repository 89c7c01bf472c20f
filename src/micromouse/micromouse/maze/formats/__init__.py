"""Reading and writing maze files."""

from pathlib import Path

from micromouse.errors import InputError
from micromouse.maze.formats import drawn
from micromouse.maze.formats.drawn import draw_maze
from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import Maze
from micromouse.resources import MAZES, find

__all__ = ["draw_maze", "load_map", "load_maze", "parse_maze"]


def parse_maze(text: str) -> Maze:
    return drawn.read(text.splitlines())


def load_maze(path: str | Path) -> Maze:
    """Read a drawn maze from a file, or by its bundled name."""
    try:
        return parse_maze(find(path, MAZES).read_text(encoding="utf-8-sig"))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def load_map(path: str | Path) -> Maze | OccupancyGrid:
    return load_maze(path)
