"""Plan on a known maze with any planner, by name: what `solve` and the planner node share."""

import math
import time
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from micromouse.errors import InputError
from micromouse.maze.geometry import path_length
from micromouse.maze.walls import OPEN, Cell, Maze
from micromouse.planning.catalogue import PLANNERS, TIMED, Options
from micromouse.planning.cells.astar import Ints
from micromouse.planning.cells.built_in import complete
from micromouse.planning.cells.flood import UNREACHABLE, flood
from micromouse.planning.cells.maze_problem import maze_of_blocks
from micromouse.planning.plugin import GuardedPlanner
from micromouse.planning.result import Drive, Plan, path_along, path_through
from micromouse.planning.speed_run import SpeedRun
from micromouse.planning.stop_and_turn import stop_and_turn_along, stop_and_turn_time
from micromouse.plugins.registry import PLANNER
from micromouse.robot.description import Robot
from micromouse.search import Outcome
from micromouse.trajectory.trajectory import YAW, X

__all__ = ["PLANNERS", "Options", "Plan", "plan", "plan_on_blocks", "warm_up"]

FELL_BACK = "found a route, but no racing line along it passed the checks: this run stops to turn"


def load(planner: Any) -> str | GuardedPlanner:
    """A built-in name as it is, and a user's planner, by name or as an object, behind its guard."""
    if PLANNER.is_built_in(planner) or isinstance(planner, GuardedPlanner):
        return planner
    return GuardedPlanner(planner)


def plan(
    maze: Maze, robot: Robot, planner: Any = "fastest", options: Options | None = None
) -> Plan:
    """Unknown walls count as present. A fault in a user's planner raises `Failure`."""
    robot.check_pitch()
    answer, spent = _run_planner(maze, robot, planner, options)
    made = _as_plan(answer, maze)
    make_drive = made.make_drive
    if isinstance(answer, SpeedRun):
        make_drive = partial(_drive_run, answer, robot.cell)
        if planner == "fastest" and not answer.optimised:
            made = replace(made, message=FELL_BACK, fell_back=True)
    elif made.found:
        make_drive = partial(_drive_cells, maze, robot, made.cells)
    return replace(made, planning_time=spent, make_drive=make_drive)


def plan_on_blocks(
    free: NDArray[np.bool_],
    start: tuple[int, int],
    goals: list[tuple[int, int]],
    planner: str,
    options: Options | None = None,
) -> Plan:
    """Plan between (row, column) pairs of a grid.

    The plan's cells are (column, row), and its length is in blocks.
    """
    if not PLANNER.is_built_in(planner):
        check_name(planner)
        raise InputError("your own planner needs a maze, and this map is not one")
    if planner in TIMED:
        raise InputError(f"{planner} needs a maze, and this map is not one")
    began = time.perf_counter()
    maze = maze_of_blocks(free, start[::-1], [goal[::-1] for goal in goals])
    made = _run_planner(maze, None, planner, options)[0]
    spent = time.perf_counter() - began
    return replace(
        made, planning_time=spent, make_drive=lambda: Drive(length=path_length(made.cells))
    )


def warm_up(robot: Robot, planner: str = "fastest") -> None:
    """Compile or load a planner's kernels, which would otherwise count as its first plan's time."""
    if PLANNER.is_built_in(planner):
        plan(Maze.filled(3, 3, OPEN, goals=[(2, 2)]), robot, planner)


def check_name(planner: Any) -> None:
    if isinstance(planner, str):
        PLANNER.locate(planner)


def _run_planner(
    maze: Maze, robot: Robot | None, planner: Any, options: Options | None
) -> tuple[Any, float]:
    """The planner's answer, and the seconds that it took."""
    ready = load(planner)
    function: Any = PLANNER.find(ready) if isinstance(ready, str) else ready
    if options and ready in PLANNERS and ready not in TIMED:
        function = partial(function, options=options)
    began = time.perf_counter()
    return function(maze, robot), time.perf_counter() - began


def _as_plan(answer: Plan | SpeedRun | list[Cell] | None, maze: Maze) -> Plan:
    if isinstance(answer, Plan):
        return answer
    if isinstance(answer, SpeedRun):
        return Plan.of_search(Outcome.FOUND, answer.cells, answer.expanded)
    if answer is None and flood(maze)[maze.start[::-1]] != UNREACHABLE:
        return Plan.of_failure("the planner found no route, though there is one")
    return complete(answer or [])


def _drive_run(run: SpeedRun, pitch: float) -> Drive:
    inside = np.searchsorted(run.t, run.time)
    middle = (run.cells[-1] + 0.5) * pitch
    length = path_length(np.vstack((run.table[:inside, X:YAW], middle)))
    return Drive(path_along(run, pitch / 16), length, run.time, lambda: run)


def _drive_cells(maze: Maze, robot: Robot, cells: Ints) -> Drive:
    path = path_through((cells + 0.5) * robot.cell, maze.heading * math.pi / 2)
    length = robot.cell * path_length(cells)
    if (abs(np.diff(cells, axis=0)).sum(axis=1) > 1).any():  # a diagonal step goes through a post
        return Drive(path, length)
    seconds = stop_and_turn_time(maze, robot, cells)
    return Drive(path, length, seconds, partial(stop_and_turn_along, maze, robot, cells))
