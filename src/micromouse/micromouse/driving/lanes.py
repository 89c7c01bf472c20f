"""Where one trajectory can take over from another.

That is anywhere on a corridor's centre line, and in the last turn before the robot would stop. The
walls of the next cell come into view halfway round that turn, in time to reshape the rest of it.
"""

import math
from dataclasses import dataclass

import numpy as np

from micromouse.driving.corner import QUARTER
from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, Pose, cell_at, cell_pose, wrap
from micromouse.maze.walls import OPEN, STEPS, Cell, Maze, neighbour
from micromouse.robot.description import Robot
from micromouse.trajectory.straights import driving
from micromouse.trajectory.trajectory import YAW, V, W, X, Y

ROUNDING = 1e-5  #: m
_MOST_TO_TURN = 1.3  # rad


@dataclass(frozen=True)
class Lane:
    """The robot on its way along a corridor, to the first cell where it has a choice."""

    cell: Cell  #: the first in whose middle it can stop
    heading: int
    distance: float  #: to that middle, along the corridor
    speed: float
    pose: Pose | None = None  #: if it is still turning on to the centre line
    curvature: float = 0.0


def cuts_corners(robot: Robot) -> bool:
    """Off the centre line it needs a gyro to hold its heading by."""
    return robot.gyro


def find_lane(maze: Maze, robot: Robot, pose: Pose, speed: float) -> Lane | None:
    """Place the robot on a centre line. None if it is not on one, with a clear way ahead."""
    heading, cell = round(pose[2] / QUARTER) % 4, cell_at(*pose[:2], robot.cell)
    distance, cross_track = _to_middle(pose, cell, heading, robot.cell)
    near = robot.cell / 30  # at rest the pose is an estimate, and feedback can take up a little
    is_askew = abs(wrap(pose[2] - heading * QUARTER)) > 0.1
    if abs(cross_track) > near or is_askew or not maze.contains(cell):
        return None
    if speed == 0 and abs(distance) < near:
        distance = 0.0
    while distance < driving(robot).stopping_length(speed) - ROUNDING:
        if maze.wall(cell, heading) != OPEN:
            return None
        cell, distance = neighbour(cell, heading), distance + robot.cell
    return Lane(cell, heading, max(distance, 0.0), speed)


def turning_lane(
    maze: Maze, pitch: float, pose: Pose, speed: float, yaw_rate: float, heading: int
) -> Lane | None:
    """The lane that the robot is turning on to, less than a cell before it would stop."""
    dx, dy = STEPS[heading]
    cell = cell_at(pose[0] + dx * pitch / 2, pose[1] + dy * pitch / 2, pitch)
    if speed <= 0 or not maze.contains(cell):
        return None
    distance, _ = _to_middle(pose, cell, heading, pitch)
    return Lane(cell, heading, distance, speed, pose, yaw_rate / speed)


def _to_middle(pose: Pose, cell: Cell, heading: int, pitch: float) -> tuple[float, float]:
    """How far a cell's middle is along the heading, and to the left of it."""
    (dx, dy), (x, y, _) = STEPS[heading], cell_pose(cell, heading, pitch)
    return dx * (x - pose[0]) + dy * (y - pose[1]), dx * (y - pose[1]) - dy * (x - pose[0])


@kernel
def joins(table: Floats, pitch: float) -> Floats:
    """The rows of a trajectory that run along a centre line."""
    found, count = np.empty(table.shape), 0
    for row in table:
        if row[W] == 0 and row[V] >= 0:
            quarters = round(row[YAW] / QUARTER)
            cross_track = row[X if quarters % 2 else Y] % pitch - pitch / 2
            along = abs(row[Y if quarters % 2 else X] % pitch - pitch / 2)
            if row[V] == 0 and along > 1e-6:  # a place of rest would be rounded to the middle
                continue
            if abs(row[YAW] - quarters * QUARTER) < 1e-6 and abs(cross_track) < pitch / 1000:
                for column in range(len(row)):
                    found[count, column] = row[column]
                count += 1
    return found[:count]


@kernel
def last_turn(table: Floats, pitch: float) -> Floats:
    """The rows in which the robot turns on to the lane where it is to stop; perhaps none."""
    end = table[-1]
    cos, sin = math.cos(end[YAW]), math.sin(end[YAW])
    first = last = len(table) - 1
    while first > 0:
        row = table[first - 1]
        dx, dy = (end[X] - row[X]) / pitch, (end[Y] - row[Y]) / pitch
        is_near = cos * dx + sin * dy < 0.98 and abs(cos * dy - sin * dx) < 0.48
        if not is_near or row[V] <= 0 or abs(row[YAW] - end[YAW]) > _MOST_TO_TURN:
            break
        if row[W] == 0 and last == first:
            last -= 1
        first -= 1
    return table[first:last]
