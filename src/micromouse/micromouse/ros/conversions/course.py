"""The course as parameters: all that a robot is told of a maze, which is none of its walls."""

import re

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Cell, Maze

HEADINGS = ("east", "north", "west", "south")


def course_parameters(maze: Maze) -> dict[str, int | str]:
    """The mapper's parameters for racing in a maze. No wall is among them."""
    gaps = np.argwhere(maze.lattice[::2, ::2] == OPEN).tolist()
    return {
        "width": maze.width,
        "height": maze.height,
        "start": "{},{}".format(*maze.start),
        "goal": " ".join(f"{x},{y}" for x, y in maze.goals),
        "heading": HEADINGS[maze.heading],
        "missing_posts": " ".join(f"{x},{y}" for y, x in gaps) or "none",
    }


def blank_maze(width: int, height: int, start: str, goal: str, missing_posts: str) -> Maze:
    """By default a post is missing only in the middle of the goal, as contests have it."""
    ends = with_ends(Maze.filled(width, height, UNKNOWN), start, goal)
    maze = Maze.filled(width, height, UNKNOWN, ends.start, ends.goals)
    if missing_posts:
        posts = maze.lattice[::2, ::2]
        posts[:] = WALL
        for x, y in [] if missing_posts == "none" else _cells(missing_posts, "missing_posts"):
            if x > width or y > height:
                raise InputError(f"missing_posts: a {width}x{height} maze has no post {x},{y}")
            posts[y, x] = OPEN
    return maze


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
