"""The course as parameters: a maze's size, start and goal, which is all that a robot is told."""

import re

from micromouse.errors import InputError
from micromouse.maze.walls import Cell, Maze

HEADINGS = ("east", "north", "west", "south")


def course_parameters(maze: Maze) -> dict[str, int | str]:
    """The mapper's parameters for racing in a maze. No wall is among them."""
    return {
        "width": maze.width,
        "height": maze.height,
        "start": "{},{}".format(*maze.start),
        "goal": " ".join(f"{x},{y}" for x, y in maze.goals),
        "heading": HEADINGS[maze.heading],
    }


def with_ends(maze: Maze, start: str, goal: str) -> Maze:
    """Move the start or goal, given as `X,Y` and `X,Y X,Y ...`. Empty text changes nothing."""
    starts, goals = _cells(start, "start"), _cells(goal, "goal")
    if len(starts) > 1:
        raise InputError(f"start is one cell, not {start!r}")
    return maze.with_ends(starts[0] if starts else None, goals) if starts or goals else maze


def read_heading(text: str) -> int:
    if text.strip().lower() not in HEADINGS:
        raise InputError(f"heading is one of {', '.join(HEADINGS)}, not {text!r}")
    return HEADINGS.index(text.strip().lower())


def _cells(text: str, name: str) -> list[Cell]:
    pair = r"(\d{1,9})\s*,\s*(\d{1,9})"
    if re.sub(pair, "", text).strip(" ;,()[]"):
        raise InputError(f"{name} takes cells such as 7,8, not {text!r}")
    return [(int(x), int(y)) for x, y in re.findall(pair, text)]
