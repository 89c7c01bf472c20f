"""The textbook speed run: merged straights with trapezoid speeds, and spins on the spot."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.geometry import Pose, cell_pose
from micromouse.maze.walls import Cell, Maze, heading_between
from micromouse.planning.route.costs import spin, stop_and_turn_prices, straight
from micromouse.planning.route.fastest_route import cheapest_route
from micromouse.planning.route.graph import Ints
from micromouse.planning.speed_run import SpeedRun, run_out
from micromouse.robot.description import Robot
from micromouse.trajectory.check import faults
from micromouse.trajectory.profile import STEP
from micromouse.trajectory.trajectory import YAW, T, Trajectory, V, W, X, Y


def stop_and_turn(maze: Maze, robot: Robot) -> SpeedRun | None:
    """The best run that turns only at rest, or None if there is no route.

    Raises InputError if the robot is too big to drive it and keep its margin.
    """
    route = cheapest_route(maze, stop_and_turn_prices(robot, max(maze.width, maze.height)))
    if route is None:
        return None
    run = stop_and_turn_along(maze, robot, route.cells)
    if found := faults(run, maze, robot):
        raise InputError(
            f"{robot.name} has no safe run in this maze: with a margin of {robot.margin:g} m, "
            f"even one that stops to turn {' and '.join(found)}"
        )
    return replace(run, expanded=route.expanded)


def stop_and_turn_along(maze: Maze, robot: Robot, cells: Ints | Sequence[Cell]) -> SpeedRun:
    """Drive any series of neighbouring cells that way, from rest facing `maze.heading`.

    It is timed until the last cell is entered. If that is a goal cell, the robot brakes in the goal
    cells straight ahead. It ends in the middle of a cell.
    """
    route = np.array(cells, np.int64)
    moves, time = _moves(maze, robot, route)
    pose = cell_pose(tuple(route[0].tolist()), maze.heading, robot.cell)
    return SpeedRun(spins_and_straights(robot, pose, moves)[0].table, time, route, optimised=False)


def stop_and_turn_time(maze: Maze, robot: Robot, cells: Ints | Sequence[Cell]) -> float:
    """The `time` of `stop_and_turn_along`, without the cost of its table."""
    return _moves(maze, robot, np.array(cells, np.int64))[1]


def _moves(maze: Maze, robot: Robot, route: Ints) -> tuple[list[tuple[float, int]], float]:
    """Each spin's angle with the cells after it, and the time until the last cell is entered."""
    beyond = run_out(maze, route)
    path = [(x, y) for x, y in route.tolist()] + beyond
    moves, facing = [], maze.heading
    for heading, run in groupby(heading_between(*pair) for pair in pairwise(path)):
        moves.append((((heading - facing + 2) % 4 - 2) * math.pi / 2, len(list(run))))
        facing = heading
    time = sum(spin(robot, angle).duration + straight(robot, n).duration for angle, n in moves)
    if moves:  # braking mirrors accelerating
        time -= straight(robot, moves[-1][1]).time_to((len(beyond) + 0.5) * robot.cell)
    return moves, float(time)


def spins_and_straights(
    robot: Robot, pose: Pose, moves: Sequence[tuple[float, float]]
) -> tuple[Trajectory, float]:
    """For each move, spin by an angle and then drive a number of cells. Either may be zero.

    Also returns the exact duration, which the last sample may be up to a step later than.
    """
    profiles = [(spin(robot, angle), straight(robot, cells)) for angle, cells in moves]
    duration = sum(turn.duration + drive.duration for turn, drive in profiles)
    t = STEP * np.arange(int(duration / STEP) + 2)
    table = np.zeros((len(t), 6))
    table[:, T] = t

    x, y, yaw = pose
    began = 0.0
    for (angle, _), (turn, drive) in zip(moves, profiles, strict=True):
        ended = began + turn.duration + drive.duration
        rows = table[np.searchsorted(t, began) : np.searchsorted(t, ended)]
        turned, w = turn.at(rows[:, T] - began)
        driven, rows[:, V] = drive.at(rows[:, T] - began - turn.duration)
        rows[:, YAW], rows[:, W] = yaw + np.sign(angle) * turned, np.sign(angle) * w
        yaw += angle
        rows[:, X], rows[:, Y] = x + driven * math.cos(yaw), y + driven * math.sin(yaw)
        x, y = x + drive.distance * math.cos(yaw), y + drive.distance * math.sin(yaw)
        began = ended
    table[t >= duration, X:] = x, y, yaw, 0, 0
    return Trajectory(table), duration
