"""The textbook speed run: merged straights with trapezoid speeds, and spins on the spot."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.geometry import Pose, cell_pose
from micromouse.maze.walls import Cell, Maze, heading_between
from micromouse.planning.route.costs import stop_and_turn_costs
from micromouse.planning.route.fastest_route import Route, cheapest_route
from micromouse.planning.route.graph import Ints
from micromouse.planning.speed_run import SpeedRun, run_out
from micromouse.robot.description import Robot
from micromouse.trajectory.check import faults
from micromouse.trajectory.sampling import driving_straight, sample, spinning
from micromouse.trajectory.straights import spin, straight
from micromouse.trajectory.trajectory import Trajectory


class Move(NamedTuple):
    angle: float  #: to spin by
    cells: int  #: to drive after it


def stop_and_turn(maze: Maze, robot: Robot) -> SpeedRun | None:
    """The best run that turns only at rest, or None if there is no route.

    Raises InputError if the robot is too big to drive it and keep its margin.
    """
    route = stop_and_turn_route(maze, robot)
    if route is None:
        return None
    run = stop_and_turn_along(maze, robot, route.cells)
    if found := faults(run, maze, robot):
        raise InputError(
            f"{robot.name} has no safe run in this maze: with a margin of {robot.margin:g} m, "
            f"even one that stops to turn {' and '.join(found)}"
        )
    return replace(run, expanded=route.expanded)


def stop_and_turn_route(maze: Maze, robot: Robot) -> Route | None:
    return cheapest_route(maze, stop_and_turn_costs(robot, max(maze.width, maze.height)))


def stop_and_turn_along(maze: Maze, robot: Robot, cells: Ints | Sequence[Cell]) -> SpeedRun:
    """Drive any series of neighbouring cells that way, from rest facing `maze.heading`.

    It is timed until the last cell is entered. If that is a goal cell, the robot brakes in the goal
    cells straight ahead. It ends in the middle of a cell.
    """
    route = np.array(cells, np.int64)
    moves, time = _moves(maze, robot, route)
    pose = cell_pose(tuple(route[0].tolist()), maze.heading, robot.cell)
    return SpeedRun(_sampled(robot, pose, moves).table, time, route, optimised=False)


def stop_and_turn_time(maze: Maze, robot: Robot, cells: Ints | Sequence[Cell]) -> float:
    """The `time` of `stop_and_turn_along`, without the cost of its table."""
    return _moves(maze, robot, np.array(cells, np.int64))[1]


def _moves(maze: Maze, robot: Robot, route: Ints) -> tuple[list[Move], float]:
    """The moves along a route, and the time until the last cell is entered."""
    beyond = run_out(maze, route)
    path = [(x, y) for x, y in route.tolist()] + beyond
    moves, facing = [], maze.heading
    for heading, steps in groupby(heading_between(*pair) for pair in pairwise(path)):
        quarter_turns = (heading - facing + 2) % 4 - 2
        moves.append(Move(quarter_turns * math.pi / 2, len(list(steps))))
        facing = heading
    time = sum(spin(robot, angle).duration + straight(robot, n).duration for angle, n in moves)
    if moves:
        last = straight(robot, moves[-1].cells)
        time -= last.duration - last.time_to(last.distance - (len(beyond) + 0.5) * robot.cell)
    return moves, float(time)


def _sampled(robot: Robot, pose: Pose, moves: Sequence[Move]) -> Trajectory:
    x, y, yaw = pose
    motions = []
    for angle, cells in moves:
        drive = straight(robot, cells)
        motions.append(spinning((x, y, yaw), angle, spin(robot, angle)))
        yaw += angle
        motions.append(driving_straight((x, y, yaw), drive))
        x, y = x + drive.distance * math.cos(yaw), y + drive.distance * math.sin(yaw)
    return sample(motions, (x, y, yaw))
