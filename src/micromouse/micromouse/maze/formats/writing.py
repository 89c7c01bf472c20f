"""Putting a maze or map into a one-file format, and finding out what that loses."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.formats import blocks, kinds, movingai, sides
from micromouse.maze.formats.drawn import draw_maze
from micromouse.maze.formats.reading import parse
from micromouse.maze.grid import FREE, OCCUPIED, OccupancyGrid
from micromouse.maze.walls import UNKNOWN, Maze
from micromouse.robot.description import Robot

OF_WALLS: dict[str, Callable[[Maze], str | bytes]] = {
    "text": draw_maze,
    "mms": partial(draw_maze, post="+"),
    "binary": sides.write_binary,
    "num": sides.write_numbers,
}
OF_BLOCKS: dict[str, Callable[[OccupancyGrid], str]] = {
    "blocks": blocks.write,
    "movingai": movingai.write_map,
}


def encode(
    held: Maze | OccupancyGrid, form: str, robot: Robot, with_ends: bool = True
) -> tuple[bytes, list[str]]:
    """The file's content, and each thing that would not come back from it.

    Without `with_ends`, a grid's start and goals are left out, and are no loss.
    """
    if form in OF_WALLS:
        maze = as_maze(held, robot)
        content = OF_WALLS[form](maze)
        data = content.encode() if isinstance(content, str) else content
        back = parse(data, Path())
        assert isinstance(back, Maze)
        return data, _lost_from_maze(maze, back) + _lost_scale(held)
    grid = as_blocks(held) if with_ends else replace(as_blocks(held), start=None, goals=())
    data = OF_BLOCKS[form](grid).encode()
    try:
        back = parse(data, Path())
    except InputError:
        raise InputError("this map would not read back as a block maze: use .map") from None
    assert isinstance(back, OccupancyGrid)
    lost = unknown_walls(held, "walls") if isinstance(held, Maze) else []
    return data, lost + _lost_from_grid(grid, back) + _lost_scale(grid)


def as_maze(held: Maze | OccupancyGrid, robot: Robot) -> Maze:
    return held if isinstance(held, Maze) else kinds.pictured_maze(held, robot)


def as_blocks(held: Maze | OccupancyGrid) -> OccupancyGrid:
    return kinds.blocks_of_walls(held) if isinstance(held, Maze) else held


def unknown_walls(maze: Maze, become: str) -> list[str]:
    count = np.count_nonzero(maze.lattice == UNKNOWN)
    return [f"unknown walls: {count} become {become}"] if count else []


def _lost_from_maze(maze: Maze, back: Maze) -> list[str]:
    lost = [] if (back.lattice == UNKNOWN).any() else unknown_walls(maze, "walls")
    if back.start != maze.start:
        lost.append(f"the start {maze.start}: it becomes {back.start}")
    elif back.heading != maze.heading:
        lost.append("the way the robot faces at the start")
    if back.goals != maze.goals:
        lost.append("the goal: it becomes the centre")
    return lost


def _lost_from_grid(grid: OccupancyGrid, back: OccupancyGrid) -> list[str]:
    lost = []
    if count := np.count_nonzero(grid.data < FREE):
        lost.append(f"unknown pixels: {count} become blocked")
    if count := np.count_nonzero((grid.data > FREE) & (grid.data < OCCUPIED)):
        lost.append(f"shades of occupancy: {count} pixels become free or blocked")
    if grid.start and not back.start:
        lost.append("the start")
    if len(back.goals) < len(set(map(grid.pixel_at, grid.goals))):
        lost.append("every goal" if back.goals else "the goal")
    return lost


def _lost_scale(held: Maze | OccupancyGrid) -> list[str]:
    scaled = isinstance(held, OccupancyGrid) and not held.in_blocks and not held.pitch
    return ["the resolution and origin"] if scaled else []
