"""Finding the files that users name: their own, or the bundled mazes and robot descriptions."""

import os
from pathlib import Path

from micromouse.errors import InputError

_PACKAGE = Path(__file__).parent
MAZES, ROBOTS, MESSAGES = "maps", "config/robots", "src/micromouse_msgs/msg"


def user_path(typed: str | Path) -> Path:
    """With `~` as the home folder. pathlib's own `expanduser` would refuse `~draft.txt`."""
    return Path(os.path.expanduser(typed))


def bundled(folder: str) -> dict[str, Path]:
    """The files of `MAZES`, `ROBOTS` or `MESSAGES` by name, without their extension."""
    installed = _PACKAGE / folder
    home = installed if installed.is_dir() else _PACKAGE.parents[2] / folder  # or a checkout
    kinds = ".txt", ".yaml", ".msg"
    return {path.stem: path for path in sorted(home.iterdir()) if path.suffix in kinds}


def split_choices(typed: str | Path) -> tuple[str, list[str]]:
    """`mazes.c:japan` or `maze.txt:wall=0`, as the file and what is chosen after its name."""
    parts = str(typed).split(":")
    for count in range(len(parts), 0, -1):
        if os.path.isfile(user_path(name := ":".join(parts[:count]))):
            return name, parts[count:]
    return str(typed), []


def find(name_or_path: str | Path, folder: str) -> Path:
    """The user's own file if there is one, else the bundled file of that name."""
    if folder == MAZES:
        name_or_path = split_choices(name_or_path)[0]
    path = user_path(name_or_path)
    if path.is_file():
        return path
    choices = bundled(folder)
    for name, choice in choices.items():
        if str(name_or_path) in (name, choice.name):
            return choice
    cause = "not a file" if path.exists() else "no such file"
    raise InputError(f"{name_or_path}: {cause}, nor one of the bundled {', '.join(choices)}")
