"""Reading and writing maze files."""

from pathlib import Path

import numpy as np

from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Maze
from micromouse.resources import MAZES, find


def load_maze(path: str | Path) -> Maze:
    """Read a drawn maze from a file, or by its bundled name."""
    text = find(path, MAZES).read_text(encoding="utf-8-sig")
    rows = [row[::2] for row in text.splitlines() if row.strip()][::-1]
    marks = np.array([list(row) for row in rows])
    lattice = np.select([marks == " ", marks == "."], [OPEN, UNKNOWN], WALL)
    starts, goals = (
        [(int(x), int(y)) for y, x in np.argwhere(marks[1::2, 1::2] == m)] for m in "SG"
    )
    return Maze.from_walls(lattice, starts[0] if starts else (0, 0), goals)
