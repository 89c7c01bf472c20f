"""Reading and writing maze and map files."""

from micromouse.maze.formats.drawn import draw_maze
from micromouse.maze.formats.reading import load_map, load_maze, load_scenario, parse_maze
from micromouse.maze.formats.saving import SAVED_MAZE, save_map

__all__ = [
    "SAVED_MAZE",
    "draw_maze",
    "load_map",
    "load_maze",
    "load_scenario",
    "parse_maze",
    "save_map",
]
