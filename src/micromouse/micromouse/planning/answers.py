"""Check the cells or the trajectory that a user's code gives, and say exactly what is wrong."""

import reprlib
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

import numpy as np

from micromouse.maze.geometry import cell_at, cell_pose, clearance, wrap
from micromouse.maze.walls import STEPS, WALL, Cell, Maze, heading_between
from micromouse.plugins.guard import SIDES, BadAnswer
from micromouse.robot.description import Robot
from micromouse.trajectory.check import least_gap, limit_use, slowing, within_budget
from micromouse.trajectory.trajectory import COLUMNS, Trajectory, V, X

MOST_CELLS = 200_000
_ALLOWANCE = 1.02  # for rates taken between samples


def lend(maze: Maze) -> Maze:
    """A copy, so that code which writes on its maze spoils only its own."""
    return replace(maze, lattice=maze.lattice.copy())


def checked_cells(answer: Any, maze: Maze, first: Cell) -> list[Cell]:
    """A walk from `first`, or no cells. It may cross unknown walls."""
    if not isinstance(answer, Iterable) or isinstance(answer, str):
        raise BadAnswer(f"returned {reprlib.repr(answer)}, and not a list of cells")
    cells = [_cell(each) for each in islice(answer, MOST_CELLS + 1)]
    if len(cells) > MOST_CELLS:
        raise BadAnswer(f"returned more than {MOST_CELLS:,} cells")
    if cells and cells[0] != first:
        raise BadAnswer(f"began its cells with {cells[0]}, and not with {first}")
    for a, b in pairwise(cells):
        if (b[0] - a[0], b[1] - a[1]) not in STEPS:
            raise BadAnswer(f"went from {a} to {b}, which is not next to it")
        if maze.wall(a, side := heading_between(a, b)) == WALL or not maze.contains(b):
            raise BadAnswer(f"went through the wall on the {SIDES[side]} side of {a}")
    return cells


def checked_trajectory(answer: Trajectory, maze: Maze, robot: Robot) -> Trajectory:
    """From rest at the start to rest in the goal, clear of walls and within the robot's limits.

    One that keeps each limit, but asks a wheel for several at once, comes back evenly slower.
    """
    table = np.array(answer.table, np.float64, order="C")
    if table.ndim != 2 or len(table) < 2 or table.shape[1] != len(COLUMNS):
        raise BadAnswer(f"returned a trajectory that is not two or more rows of {COLUMNS}")
    if not np.isfinite(table).all():
        column = np.argwhere(~np.isfinite(table))[0, 1]
        raise BadAnswer(f"returned a trajectory whose {COLUMNS[column]} is NaN or infinite")
    run = Trajectory(table).starting_at(0.0)
    if problem := _problem(run, maze, robot):
        raise BadAnswer(f"returned a trajectory that {problem}")
    return within_budget(run, robot, slowing(limit_use(run, robot)))


def _problem(run: Trajectory, maze: Maze, robot: Robot) -> str:
    x, y, yaw = cell_pose(maze.start, maze.heading, robot.cell)
    if (np.diff(run.t) <= 0).any():
        return "has times that do not increase"
    if np.hypot(run.x[0] - x, run.y[0] - y) > robot.cell / 100 or abs(wrap(run.yaw[0] - yaw)) > 0.1:
        return f"does not begin at the start's pose, ({x:g}, {y:g}, {yaw:.4g})"
    width, height = maze.width * robot.cell, maze.height * robot.cell
    if min(run.x.min(), run.y.min()) < 0 or run.x.max() > width or run.y.max() > height:
        return "goes through the outer wall"
    if run.duration > 3600:
        return "lasts over an hour"
    if np.abs(np.diff(run.yaw)).max() > np.pi:
        return "has a jump in yaw: unwrap it"
    if (gap := least_gap(run, maze, robot)) <= robot.margin / 2:
        body, poses = robot.footprint, run.table[:, X:V].tolist()
        gaps = [clearance(maze.lattice, body, x, y, yaw, robot.cell) for x, y, yaw in poses]
        nearest = int(np.argmin(gaps))
        place = cell_at(run.x[nearest], run.y[nearest], robot.cell)
        how = f"comes within {1e3 * gap:.1f} mm of" if gap else "goes through"
        return f"{how} a wall or post, in cell {place}"
    if np.abs(run.table[[0, -1], V:]).max() > 1e-3:
        return "does not begin and end at rest"
    if (end := cell_at(*run.end_pose[:2], robot.cell)) not in maze.goals:
        return f"ends in {end}, which is not a goal"
    name, share = max(limit_use(run, robot, alone=True).items(), key=lambda use: use[1])
    return f"needs {share:.0%} of the robot's limit on {name}" if share > _ALLOWANCE else ""


def _cell(value: Any) -> Cell:
    try:
        x, y = value
        if x == int(x) and y == int(y):
            return int(x), int(y)
    except (TypeError, ValueError, OverflowError):
        pass
    shown = reprlib.repr(value.tolist() if isinstance(value, np.ndarray) else value)
    raise BadAnswer(f"gave {shown.replace('nan', 'NaN')} as a cell, which is two whole numbers")
