"""Driving while searching: down the middle of each corridor, turning from cell edge to edge."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, Pose, cell_at, cell_pose, wrap
from micromouse.maze.walls import OPEN, STEPS, WALL, Cell, Maze, heading_between, neighbour
from micromouse.robot.description import Robot
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.primitives import Pieces
from micromouse.trajectory.trajectory import YAW, Trajectory, V, W, X, Y

QUARTER = math.pi / 2
_ROUNDING = 1e-5  # m


@dataclass(frozen=True)
class Lane:
    """The robot on a corridor's centre line, heading for the first cell where it has a choice."""

    cell: Cell  #: the first in whose middle it can stop
    heading: int
    distance: float  #: to that middle
    speed: float


@dataclass(frozen=True)
class Corner:
    """A quarter turn from the middle of one side of a cell to the middle of the next."""

    length: float
    easing: float  #: share of the length over which the curvature builds up
    speed: float


class Straight(NamedTuple):
    length: float
    speed: float  #: the greatest at its end
    angle: float  #: to turn by there


class Cruise:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._corner = _quickest_corner(robot)

    def lane(self, maze: Maze, pose: Pose, speed: float) -> Lane | None:
        """Place the robot on a centre line. None if it is not on one, with a clear way ahead."""
        pitch, (x, y, yaw) = self._robot.cell, pose
        heading = round(yaw / QUARTER) % 4
        (dx, dy), cell = STEPS[heading], cell_at(x, y, pitch)
        middle_x, middle_y, _ = cell_pose(cell, heading, pitch)
        distance = dx * (middle_x - x) + dy * (middle_y - y)
        cross_track = dx * (middle_y - y) - dy * (middle_x - x)
        # At rest the pose is an estimate, and feedback can take up a little.
        near = pitch / 30
        if (
            abs(cross_track) > near
            or abs(wrap(yaw - heading * QUARTER)) > 0.1
            or not maze.contains(cell)
        ):
            return None
        if speed == 0 and abs(distance) < near:
            distance = 0.0
        while distance < speed**2 / (2 * self._robot.accel) - _ROUNDING:
            if maze.wall(cell, heading) != OPEN:
                return None
            cell, distance = neighbour(cell, heading), distance + pitch
        return Lane(cell, heading, max(distance, 0.0), speed)

    def drive(
        self, maze: Maze, lane: Lane, cells: list[Cell], turn_back_early: bool = False
    ) -> Trajectory | None:
        """Follow cells, from the lane's, as far as they are known to be open; then stop."""
        pitch, (dx, dy) = self._robot.cell, STEPS[lane.heading]
        x, y, yaw = cell_pose(lane.cell, lane.heading, pitch)
        start = x - dx * lane.distance, y - dy * lane.distance, yaw
        pieces = Pieces(self._robot, start, lane.speed)
        ways = []
        for cell, following in pairwise(cells):
            way = heading_between(cell, following)
            if maze.wall(cell, way) != OPEN:
                break
            ways.append(way)
        unsure = len(ways) < len(cells) - 1

        if turn_back_early and ways and ways[0] == lane.heading ^ 2:
            lane, ways = self._turn_back(pieces, lane, ways)
        elif unsure and not ways and lane.distance == 0:  # face the wall, to see it
            pieces.spin(wrap((heading_between(*cells[:2]) - lane.heading) * QUARTER))
        self._follow(pieces, lane, ways, unsure)
        return pieces.trajectory()

    def _turn_back(self, pieces: Pieces, lane: Lane, ways: list[int]) -> tuple[Lane, list[int]]:
        """Stop and spin at once, since there is nothing to be had further on."""
        braking = lane.speed**2 / (2 * self._robot.accel)
        pieces.straight(braking)
        pieces.spin(math.pi)
        distance = max(self._robot.cell - (lane.distance - braking), 0.0)
        return Lane(neighbour(lane.cell, ways[0]), ways[0], distance, 0.0), ways[1:]

    def _follow(self, pieces: Pieces, lane: Lane, ways: list[int], unsure: bool) -> None:
        pitch, corner, accel = self._robot.cell, self._corner, self._robot.accel
        straights: list[Straight] = []
        length, heading, speed = lane.distance, lane.heading, lane.speed
        for way in ways:
            if way != heading:
                angle, run_up = wrap((way - heading) * QUARTER), length - pitch / 2
                reach = 2 * accel * run_up
                smooth = (
                    corner is not None
                    and way != heading ^ 2
                    and run_up > -_ROUNDING
                    and speed**2 - reach < corner.speed**2 + 2 * accel * _ROUNDING
                    and speed**2 + reach > corner.speed**2 / 4  # a crawl is slower than a spin
                )
                if corner is not None and smooth:
                    speed = min(corner.speed, math.sqrt(speed**2 + max(reach, 0.0)))
                    straights.append(Straight(max(run_up, 0.0), speed, angle))
                    length = -pitch / 2
                else:
                    straights.append(Straight(length, 0.0, angle))
                    length = speed = 0.0
            length, heading = length + pitch, way
        # Enter the last cell slowly enough to turn in it, should a wall prove to be open.
        if unsure and corner is not None and length > pitch / 2 + _ROUNDING:
            reach = 2 * accel * (length - pitch / 2)
            if speed**2 - reach < corner.speed**2 + 2 * accel * _ROUNDING:
                straights.append(
                    Straight(length - pitch / 2, min(corner.speed, (speed**2 + reach) ** 0.5), 0.0)
                )
                length = pitch / 2
        for straight, speed, angle in [*straights, Straight(length, 0.0, 0.0)]:
            pieces.straight(straight, speed)
            if angle and speed and corner is not None:
                pieces.turn(angle, corner.length, corner.easing)
            elif angle:
                pieces.spin(angle)


@kernel
def joins(table: Floats, pitch: float) -> Floats:
    """The rows of a trajectory from which another can go on: those that run along a lane."""
    found, count = np.empty(table.shape), 0
    for row in table:
        if row[W] == 0 and row[V] >= 0:
            quarters = round(row[YAW] / QUARTER)
            cross_track = row[X if quarters % 2 else Y] % pitch - pitch / 2
            if abs(row[YAW] - quarters * QUARTER) < 1e-6 and abs(cross_track) < pitch / 1000:
                for column in range(len(row)):
                    found[count, column] = row[column]
                count += 1
    return found[:count]


def _quickest_corner(robot: Robot) -> Corner | None:
    """None if the body does not fit round one: such a robot stops to turn."""
    half = robot.cell / 2
    bend = Maze.filled(2, 2, WALL)
    bend.lattice[1, 2] = bend.lattice[2, 3] = OPEN
    corners = []
    for easing in (0.2, 0.25, 0.3, 0.35, 0.4):
        pieces = Pieces(robot, (0.0, 0.0, 0.0), 1.0)
        pieces.turn(QUARTER, 1.0, easing)
        unit = pieces.trajectory()
        assert unit is not None
        length = half / unit.table[-1, X]
        curvature = QUARTER / (length * (1 - easing))
        speed = min(
            robot.speed,
            math.sqrt(robot.lateral / curvature),
            robot.yaw_rate / curvature,
            math.sqrt(robot.yaw_accel * easing * length / curvature),
            math.sqrt(2 * robot.accel * half),  # to stop in the next cell's middle
        )
        path = unit.table.copy()
        path[:, X], path[:, Y] = robot.cell + length * path[:, X], half + length * path[:, Y]
        if least_gap(Trajectory(path), bend, robot) > robot.margin:
            corners.append(Corner(length, easing, speed))
    return min(corners, key=lambda corner: corner.length / corner.speed, default=None)
