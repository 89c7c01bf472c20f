"""Saving a map so that map_server, and a later race, can load it."""

import secrets
from pathlib import Path

from micromouse.errors import InputError
from micromouse.maze.formats import map_server
from micromouse.maze.formats.files import refuse_existing, write_atomically
from micromouse.maze.grid import OccupancyGrid, to_grid
from micromouse.maze.walls import Maze
from micromouse.resources import user_path
from micromouse.robot.description import Robot


def save_map(
    held: Maze | OccupancyGrid, path: str | Path, robot: Robot, overwrite: bool = True
) -> Path:
    """Write NAME.yaml and NAME.pgm, and return the first. A maze is drawn at the robot's pitch.

    Whenever the save is interrupted, the YAML file gives the whole old map or the whole new one.
    """
    path = user_path(path)
    if not path.name or path.is_dir():
        raise InputError(f"{path} is a folder: name a file in it, such as map.yaml")
    if path.suffix.lower() not in (".yaml", ".yml"):
        path = path.with_name(path.name + ".yaml")
    image_path = path.with_suffix(".pgm")
    if not overwrite:
        refuse_existing(path, image_path)
    grid = to_grid(held, robot.cell, robot.wall) if isinstance(held, Maze) else held
    text, image = map_server.write_yaml(grid, image_path.name), map_server.write_image(grid)

    # Two files cannot be replaced in one step. So the YAML names a spare copy of the new image
    # while the image under the usual name changes.
    spare = path.with_name(f"{path.stem}.{secrets.token_hex(4)}.pgm")
    if path.exists():
        write_atomically(spare, image)
        try:
            write_atomically(path, map_server.write_yaml(grid, spare.name))
        except OSError:
            spare.unlink()
            raise
    write_atomically(image_path, image)
    write_atomically(path, text)
    spare.unlink(missing_ok=True)
    return path
