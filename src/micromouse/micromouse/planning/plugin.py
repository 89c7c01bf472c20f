"""The planner's plug-in interface: what a user writes, and the guard that stands round it."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from micromouse.maze.walls import WALL, Cell, Maze
from micromouse.planning.answers import checked_cells, checked_trajectory, lend
from micromouse.planning.speed_run import SpeedRun
from micromouse.plugins.guard import BadAnswer
from micromouse.plugins.limits import SLOW
from micromouse.plugins.local import method_of
from micromouse.plugins.plugin import Plugin
from micromouse.plugins.registry import PLANNER
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory, X, Y


class Planner(Protocol):
    def __call__(self, maze: Maze, robot: Robot, /) -> Sequence[Cell] | Trajectory | None:
        """A way from `maze.start` to one of `maze.goals`, or None if there is none.

        Cells are driven as straights and spins. A trajectory is driven as it is, or evenly slower
        if it asks a wheel for several limits at once.
        """


class GuardedPlanner:
    """A `Planner` whose answers have been checked. Any fault of the user's raises `Failure`."""

    def __init__(self, choice: Any) -> None:
        self._plugin = Plugin(PLANNER, choice, SLOW, _Adapter)

    def __call__(self, maze: Maze, robot: Robot) -> list[Cell] | SpeedRun | None:
        return self._plugin.call("plan", maze.assuming(WALL), robot)


class _Adapter:
    def __init__(self, found: Any) -> None:
        self._plan = method_of(found, "__call__")

    def plan(self, maze: Maze, robot: Robot) -> list[Cell] | SpeedRun | None:
        answer = self._plan(lend(maze), robot)
        if answer is None:
            return None
        if isinstance(answer, Trajectory) and maze.start in maze.goals:
            return [maze.start]
        if isinstance(answer, Trajectory):
            return _timed(checked_trajectory(answer, maze, robot), maze, robot.cell)
        cells = checked_cells(getattr(answer, "cells", answer), maze, maze.start)
        arrival = next((i for i, cell in enumerate(cells) if cell in maze.goals), None)
        if arrival is None and cells:
            raise BadAnswer(f"ended its route in {cells[-1]}, which is not a goal")
        return None if arrival is None else cells[: arrival + 1]


def _timed(run: Trajectory, maze: Maze, pitch: float) -> SpeedRun:
    """The time and the cells come from the poses, whatever the planner claims."""
    points = run.table[:, [X, Y]] / pitch
    cells = np.floor(points).astype(np.int64)
    is_goal = np.zeros((maze.width, maze.height), bool)
    is_goal[tuple(np.transpose(maze.goals))] = True
    inside = int(is_goal[cells[:, 0], cells[:, 1]].argmax())
    before, after = points[inside - 1], points[inside]
    crossed = cells[inside - 1] != cells[inside]
    edges = np.maximum(cells[inside - 1], cells[inside])
    share = ((edges - before)[crossed] / (after - before)[crossed]).max()
    time = run.t[inside - 1] + share * (run.t[inside] - run.t[inside - 1])
    cells = cells[: inside + 1]
    is_new = np.diff(cells, axis=0, prepend=-1).any(axis=1)
    return SpeedRun(run.table, float(time), cells[is_new], optimised=True)
