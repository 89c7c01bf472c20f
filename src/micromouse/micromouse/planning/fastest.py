"""The fastest speed run: a route is chosen, its line is optimised, and the result is checked."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from micromouse.errors import InputError
from micromouse.maze.geometry import cell_at, cell_pose
from micromouse.maze.walls import Maze
from micromouse.planning.racing_line.balance import IMBALANCE, balanced
from micromouse.planning.racing_line.detours import quickest_route, whole_rivals
from micromouse.planning.racing_line.initial_guess import COARSE, first_turn, initial_guess
from micromouse.planning.racing_line.line import Timing
from micromouse.planning.racing_line.solver import EXACT, STEADY, Precision, optimise
from micromouse.planning.route.graph import Ints
from micromouse.planning.speed_run import SpeedRun
from micromouse.planning.stop_and_turn import (
    stop_and_turn,
    stop_and_turn_along,
    stop_and_turn_route,
)
from micromouse.robot.description import Robot
from micromouse.trajectory.check import ROUNDING, faults, limit_use, slowing
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.sampling import spinning
from micromouse.trajectory.straights import spin

FINE = 7.5  #: knots to a cell
_MOST_SLOWING = 1.2  # a line that breaks a limit by more than this is given up


class Attempt(NamedTuple):
    density: float  #: knots to a cell in the initial guess
    precision: Precision
    extra_margin: float  #: cells
    imbalance: float  #: the most that is allowed between the robot's limits


#: Each is more cautious than the last. Few robots need the second.
ATTEMPTS = (
    Attempt(COARSE, EXACT, 0.0, IMBALANCE),
    Attempt(FINE / 2, STEADY, 0.0, 6),
    Attempt(FINE, STEADY, 0.002, 2),
)


def fastest_trajectory(maze: Maze, robot: Robot) -> SpeedRun | None:
    """The quickest safe run from the start to the goal, or None if there is no route.

    It starts at rest in the middle of `maze.start`, facing `maze.heading`, and ends at rest in the
    goal. Unknown walls count as present. If no optimised line passes the checks, the run stops to
    turn and its `optimised` is False. Raises InputError if not even that keeps the robot's margin.
    """
    route = quickest_route(maze, robot)
    if route is None:
        return None
    if maze.start in maze.goals:  # standing still cannot be bettered
        return replace(stop_and_turn_along(maze, robot, route.cells), optimised=True)
    routes = route.cells, *whole_rivals(maze, robot, route.cells)
    runs = filter(None, (trajectory_along(maze, robot, cells) for cells in routes))
    run = min(runs, key=lambda run: run.time, default=None)
    if run is None:
        return stop_and_turn(maze, robot)
    # With far less grip for turning than for speeding up, a spin beats the tightest bend.
    if (spinning_route := stop_and_turn_route(maze, robot)) and spinning_route.time < run.time:
        with suppress(InputError):  # there may be no room to spin
            run = stop_and_turn(maze, robot) or run
            return replace(run, optimised=True)
    return replace(run, expanded=route.expanded)


def trajectory_along(maze: Maze, robot: Robot, cells: Ints) -> SpeedRun | None:
    """The optimised run along a given route to the goal, or None if none passes the checks."""
    for density, precision, extra_margin, imbalance in ATTEMPTS:
        gentle = balanced(robot, imbalance)
        padded = replace(gentle, margin=robot.margin + extra_margin * robot.cell)
        if line := initial_guess(maze, padded, cells, density):
            line = optimise(line.split(round(FINE / density)), maze.lattice, padded, precision)
        if line is None:
            continue
        line = line._replace(yaw=maze.heading * math.pi / 2 + first_turn(maze, line))
        timings = [line.timing]
        if gentle != robot:
            timings.append(line.retimed(Limits.of(robot)))
        runs = [run for timing in timings if (run := _checked(maze, robot, timing, cells))]
        if runs:
            return min(runs, key=lambda run: run.time)
    return None


def _checked(maze: Maze, robot: Robot, timing: Timing, cells: Ints) -> SpeedRun | None:
    """The run, evenly slower if it just breaks a limit, or None if it fails the exact check."""
    run = _drive(maze, robot, timing, cells)
    over = slowing(limit_use(run, robot))
    if not over < _MOST_SLOWING:
        return None
    if over > 1 + ROUNDING / 2:
        run = _drive(maze, robot, timing.slowed(1 / over), cells)
    if faults(run, maze, robot) or cell_at(*run.end_pose[:2], robot.cell) not in maze.goals:
        return None
    return run


def _drive(maze: Maze, robot: Robot, timing: Timing, cells: Ints) -> SpeedRun:
    """Spin to face along the line, and then follow it."""
    start = cell_pose(tuple(cells[0].tolist()), maze.heading, robot.cell)
    angle = timing.line.yaw - start[2]
    turn = spinning(start, angle, spin(robot, angle))
    return SpeedRun(
        timing.trajectory([turn]).table, turn.duration + timing.time, cells, optimised=True
    )
