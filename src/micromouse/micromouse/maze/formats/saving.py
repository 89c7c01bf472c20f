"""Saving a map so that map_server, and a later race, can load it."""

import secrets
from pathlib import Path

from micromouse import outputs
from micromouse.errors import InputError
from micromouse.maze.formats import map_server
from micromouse.maze.grid import OccupancyGrid, locate_maze, to_grid
from micromouse.maze.walls import Maze
from micromouse.resources import user_path
from micromouse.robot.description import Robot


def save_map(held: Maze | OccupancyGrid, path: str | Path, robot: Robot) -> Path:
    """Write NAME.yaml and NAME.pgm, and return the first. A maze is drawn at the robot's pitch.

    Whenever the save is interrupted, the YAML file gives the whole old map or the whole new one.
    """
    path = yaml_path(path)
    image_path = _image_path(path)
    if isinstance(held, Maze):
        robot.check_pitch()
    grid = to_grid(held, robot.cell, robot.wall) if isinstance(held, Maze) else held
    text, image = map_server.write_yaml(grid, image_path.name), map_server.write_image(grid)

    # Two files cannot be replaced in one step. So the YAML names a spare copy of the new image
    # while the image under the usual name changes.
    spare = path.with_name(f"{path.stem}.{secrets.token_hex(4)}.pgm")
    if path.exists():
        outputs.write(spare, image)
        try:
            outputs.write(path, map_server.write_yaml(grid, spare.name))
        except OSError:
            spare.unlink()
            raise
    outputs.write(image_path, image)
    outputs.write(path, text)
    spare.unlink(missing_ok=True)
    return path


def yaml_path(typed: str | Path) -> Path:
    """The YAML file of a map that is saved under that name."""
    path = user_path(typed)
    if not path.name or path.is_dir():
        raise InputError(f"{path} is a folder: name a file in it, such as map.yaml")
    return path if path.suffix.lower() in (".yaml", ".yml") else path.with_name(f"{path.name}.yaml")


def _image_path(path: Path) -> Path:
    return path.with_suffix(".pgm")


def _is_saved_maze(path: Path) -> bool:
    """Whether both files are just as `save_map` writes them: no SLAM map is, nor an edited one."""
    lines, image = outputs.head(path).decode("utf-8", "replace").splitlines(), _image_path(path)
    try:
        grid = map_server.read(lines, path)
        return (
            grid.pitch is not None
            and locate_maze(grid, *grid.pitch) is not None
            and lines == map_server.write_yaml(grid, image.name).splitlines()
            and image.read_bytes() == map_server.write_image(grid)
        )
    except InputError:
        return False


SAVED_MAZE = outputs.OutputKind(
    "part of a maze as micromouse saved it", _is_saved_maze, lambda path: [_image_path(path)]
)
