"""Plan on a known maze with any planner, by name: what `solve` and the planner node share."""

import math
import time
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from micromouse.errors import InputError
from micromouse.maze.geometry import path_length
from micromouse.maze.walls import OPEN, Maze
from micromouse.planning.catalogue import PLANNERS, TIMED, Options
from micromouse.planning.cells.astar import Ints, astar
from micromouse.planning.cells.flood import UNREACHABLE, flood, flood_route
from micromouse.planning.cells.maze_problem import maze_of_blocks
from micromouse.planning.cells.stepwise import search_cells
from micromouse.planning.result import Drive, Plan, path_along, path_through
from micromouse.planning.speed_run import SpeedRun
from micromouse.planning.stop_and_turn import stop_and_turn, stop_and_turn_along, stop_and_turn_time
from micromouse.robot.description import Robot
from micromouse.search import Outcome
from micromouse.trajectory.trajectory import YAW, X

__all__ = ["PLANNERS", "Options", "Plan", "plan", "plan_on_blocks", "warm_up"]

_DEFAULTS = Options()


def plan(
    maze: Maze, robot: Robot, planner: str = "fastest", options: Options | None = None
) -> Plan:
    """Unknown walls count as present."""
    check_name(planner)
    began = time.perf_counter()
    if planner in TIMED:
        made = _plan_timed(maze, robot, planner)
    else:
        made = _plan_cells(maze, planner, options or _DEFAULTS)
    spent, make_drive = time.perf_counter() - began, made.make_drive
    if made.found and planner not in TIMED:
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
    check_name(planner)
    if planner in TIMED:
        raise InputError(f"{planner} needs a maze, and this map is not one")
    began = time.perf_counter()
    maze = maze_of_blocks(free, start[::-1], [goal[::-1] for goal in goals])
    made = _plan_cells(maze, planner, options or _DEFAULTS)
    spent = time.perf_counter() - began
    return replace(
        made, planning_time=spent, make_drive=lambda: Drive(length=path_length(made.cells))
    )


def warm_up(robot: Robot, planner: str = "fastest") -> None:
    """Compile or load a planner's kernels, which would otherwise count as its first plan's time."""
    plan(Maze.filled(3, 3, OPEN, goals=[(2, 2)]), robot, planner)


def check_name(planner: str) -> None:
    if planner not in PLANNERS:
        raise InputError(f"there is no planner {planner!r}: choose from {', '.join(PLANNERS)}")


def _plan_timed(maze: Maze, robot: Robot, planner: str) -> Plan:
    if planner == "fastest":
        from micromouse.planning.fastest import fastest_trajectory  # slow to import

        run = fastest_trajectory(maze, robot)
    else:
        run = stop_and_turn(maze, robot)
    if run is None:
        return _complete([], 0, None)
    made = Plan.of_search(Outcome.FOUND, run.cells, run.expanded)
    return replace(made, make_drive=partial(_drive_run, run, robot.cell))


def _plan_cells(maze: Maze, planner: str, options: Options) -> Plan:
    if planner == "flood":
        distances = flood(maze)
        wet = distances[distances != UNREACHABLE]
        return _complete(flood_route(maze, distances), len(wet), int(np.bincount(wet).max()))
    if planner == "astar" and not options.diagonal:
        return _complete(*astar(maze))
    result = search_cells(maze, planner, options)
    cells = np.array(result.states if result.found else [], np.int64).reshape(-1, 2)
    return Plan.of_search(result.outcome, cells, result.expanded, result.largest_frontier)


def _complete(cells: ArrayLike, expanded: int, largest_frontier: int | None) -> Plan:
    """The plan of a planner that finds a route whenever there is one."""
    route = np.array(cells, np.int64).reshape(-1, 2)
    outcome = Outcome.FOUND if len(route) else Outcome.NONE_EXISTS
    return Plan.of_search(outcome, route, expanded, largest_frontier)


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
