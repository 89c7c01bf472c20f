"""The plainest turn on the move: within one cell, and at one speed."""

import math
from dataclasses import dataclass

from micromouse.maze.walls import OPEN, WALL, Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.limits import Limits, steady_speed
from micromouse.trajectory.primitives import Pieces
from micromouse.trajectory.straights import driving
from micromouse.trajectory.trajectory import Trajectory, X, Y

QUARTER = math.pi / 2


@dataclass(frozen=True)
class Corner:
    """A quarter turn from the middle of one side of a cell to the middle of the next."""

    length: float
    easing: float  #: share of the length over which the curvature builds up
    speed: float


def quickest_corner(robot: Robot) -> Corner | None:
    """None if the body does not fit round one: such a robot stops to turn."""
    half, ramps = robot.cell / 2, driving(robot)
    bend = Maze.filled(2, 2, WALL)
    bend.lattice[1, 2] = bend.lattice[2, 3] = OPEN
    corners = []
    for easing in (0.2, 0.25, 0.3, 0.35, 0.4):
        pieces = Pieces(robot, (0.0, 0.0, 0.0), 1.0)
        pieces.turn(QUARTER, 1.0, easing)
        unit = pieces.trajectory()
        assert unit is not None
        length = half / unit.end_pose[0]
        curvature = QUARTER / (length * (1 - easing))
        steady = steady_speed(Limits.of(robot), curvature, curvature / (easing * length))
        speed = min(
            steady, ramps.top, math.sqrt(2 * ramps.braking * half)
        )  # to stop in the next cell
        path = unit.table.copy()
        path[:, X], path[:, Y] = robot.cell + length * path[:, X], half + length * path[:, Y]
        if least_gap(Trajectory(path), bend, robot) > robot.margin:
            corners.append(Corner(length, easing, speed))
    return min(corners, key=lambda corner: corner.length / corner.speed, default=None)
