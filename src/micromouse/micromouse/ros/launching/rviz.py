"""The user's RViz configuration: kept from one launch to the next, and fitted to the maze."""

from pathlib import Path
from typing import Any

import yaml

from micromouse.errors import InputError
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.sim.conditions import CLASSIC_CELL


def kept_config(template: Path, folder: Path, maze: Maze | None, robot: Robot) -> Path:
    """The file in `folder` for RViz to open and to save to.

    It begins as the template. A maze of another size changes only its view and its lines' widths.
    """
    file, note = folder / template.name, folder / f"{template.stem}.size"
    size = (maze.width, maze.height, robot.cell) if maze else (16, 16, robot.cell)
    if file.exists() and note.exists() and note.read_text(encoding="utf-8") == str(size):
        return file
    try:
        config = _load(file if file.exists() else template)
        _fit(config["Visualization Manager"], _load(template)["Visualization Manager"], *size)
    except (yaml.YAMLError, UnicodeError, KeyError, TypeError):
        raise InputError(f"{file} is not an RViz configuration: mend it or delete it") from None
    folder.mkdir(parents=True, exist_ok=True)
    file.write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    note.write_text(str(size), encoding="utf-8")
    return file


def _fit(manager: Any, classic: Any, columns: int, rows: int, cell: float) -> None:
    lines = {each["Name"]: each for each in classic["Displays"] if "Line Width" in each}
    scale = cell / CLASSIC_CELL
    for display in manager["Displays"]:
        if line := lines.get(display.get("Name")):
            display["Line Width"] = scale * line["Line Width"]
            display["Offset"] = {axis: scale * shift for axis, shift in line["Offset"].items()}
    view, side = classic["Views"]["Current"], max(columns, rows) * cell
    view["Distance"] *= side / (16 * CLASSIC_CELL)
    view["Focal Point"] = {"X": columns * cell / 2, "Y": rows * cell / 2, "Z": 0}
    manager["Views"]["Current"] = view


def _load(file: Path) -> Any:
    return yaml.safe_load(file.read_text(encoding="utf-8"))
