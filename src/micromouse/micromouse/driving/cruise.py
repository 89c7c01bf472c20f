"""Driving while searching: from a lane, along known cells, and to rest.

First the route is cut into turns, with straights between them. Then a backward pass finds how fast
each turn may be entered, and a forward pass drives them.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from micromouse.control.vetting import objection
from micromouse.driving.bends import Bend
from micromouse.driving.corner import QUARTER
from micromouse.driving.lanes import Lane
from micromouse.driving.turns import Outlook, Shape, Turn, Turns, entry_speed
from micromouse.maze.geometry import Pose, cell_pose, wrap
from micromouse.maze.walls import OPEN, STEPS, WALL, Cell, Maze, heading_between, neighbour
from micromouse.robot.description import Robot
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.primitives import Pieces
from micromouse.trajectory.straights import driving
from micromouse.trajectory.trajectory import T, Trajectory

# The robot may be too fast for the best way to take the first turn, so it tries these in order.
# From a centre line it can always stop.
_FIRST_TURNS = [(Shape.WIDE, stride) for stride in (1.0, 1.15, 1.3, 1.45, 1.6)]
_FIRST_TURNS += [(shape, 1.0) for shape in Shape if shape is not Shape.WIDE]
_TURNING_STRIDES = (1.05, 1.35)


class _Way(NamedTuple):
    """As much of a route as is known to be open."""

    headings: list[int]  #: on which each cell is left
    unseen: int | None  #: the heading after those, if the route goes on through an unknown wall
    outlook: Outlook
    turn_back_early: bool  #: without going to the middle of the first cell


class Cruise:
    def __init__(self, robot: Robot, cutting: Robot | None = None) -> None:
        """`cutting` is the robot as its bends are planned. Without it, it keeps to the middle."""
        self._robot, self._ramps = robot, driving(robot)
        self._plain = Cruise(robot) if cutting else None
        self._turns = Turns(robot, cutting)

    def drive(
        self, maze: Maze, lane: Lane, cells: list[Cell], turn_back_early: bool = False
    ) -> Trajectory | None:
        """Follow cells, from the lane's, as far as they are known to be open; then stop.

        None if there is nothing to drive, or if the robot had better finish the turn that it is in.
        """
        ways, unseen = [], None
        for cell, following in pairwise(cells):
            heading = heading_between(cell, following)
            if maze.wall(cell, heading) != OPEN:
                unseen = heading
                break
            ways.append(heading)
        outlook = _outlook(maze, cells[len(ways)], ways[-1] if ways else lane.heading, unseen)
        way = _Way(ways, unseen, outlook, turn_back_early)
        driven = self._from_a_turn(maze, lane, way) if lane.pose else self._from_the_line(lane, way)
        if self._plain and driven and not self._is_sound(driven, maze):
            return self._plain.drive(maze, lane, cells, turn_back_early)
        return driven

    def _is_sound(self, driven: Trajectory, maze: Maze) -> bool:
        """A bend keeps the limits at its knots. Very unequal ones can be exceeded in between."""
        robot = self._robot
        return not objection(driven, robot) and least_gap(driven, maze, robot) > robot.margin

    def _from_the_line(self, lane: Lane, way: _Way) -> Trajectory | None:
        ways, unseen = way.headings, way.unseen
        x, y, yaw = cell_pose(lane.cell, lane.heading, self._robot.cell)
        dx, dy = STEPS[lane.heading]
        start = x - dx * lane.distance, y - dy * lane.distance, yaw
        pieces = Pieces(self._robot, start, lane.speed)
        if way.turn_back_early and ways and ways[0] == lane.heading ^ 2:
            lane, ways = self._turn_back(pieces, lane), ways[1:]
        elif unseen is not None and not ways and lane.distance == 0:  # face the wall, to see it
            pieces.spin(wrap((unseen - lane.heading) * QUARTER))
        quarters = _quarters(lane, ways)
        for shape, stride in _FIRST_TURNS:
            turns = self._turns.along(lane, quarters, shape, stride)
            turns = self._turns.to_rest(lane, turns, len(quarters), way.outlook)
            exits, entry = self._limits(turns)
            if self._turns.can_slow(lane.speed, entry, turns[0].begins):
                break
        return self._follow(pieces, start, lane.speed, turns, exits)

    def _from_a_turn(self, maze: Maze, lane: Lane, way: _Way) -> Trajectory | None:
        assert lane.pose is not None
        quarters = _quarters(lane, way.headings)
        for stride in _TURNING_STRIDES if quarters else ():
            turns = self._turns.from_a_turn(maze, lane, quarters, stride, way.turn_back_early)
            if not turns:
                break
            turns = self._turns.to_rest(lane, turns, len(quarters), way.outlook)
            exits, entry = self._limits(turns)
            if entry >= lane.speed:
                pieces = Pieces(self._robot, lane.pose, lane.speed)
                return self._follow(pieces, lane.pose, lane.speed, turns, exits)
        return None

    def _turn_back(self, pieces: Pieces, lane: Lane) -> Lane:
        """At once, since there is nothing to be had further on. Returns the lane after that."""
        braking, back = self._ramps.stopping_length(lane.speed), lane.heading ^ 2
        pieces.straight(braking)
        pieces.spin(math.pi)
        distance = max(self._robot.cell - (lane.distance - braking), 0.0)
        return Lane(neighbour(lane.cell, back), back, distance, 0.0)

    def _limits(self, turns: list[Turn]) -> tuple[list[float], float]:
        """The greatest speed at the end of each turn, and at the start of the first."""
        exits, entry, begins = [], 0.0, turns[-1].ends
        for turn in reversed(turns):
            speed = math.sqrt(entry**2 + 2 * self._ramps.braking * max(begins - turn.ends, 0.0))
            exits.append(speed)
            entry, begins = entry_speed(turn, speed), turn.begins
        return exits[::-1], entry

    def _follow(
        self, pieces: Pieces, pose: Pose, speed: float, turns: list[Turn], exits: list[float]
    ) -> Trajectory | None:
        parts: list[Trajectory | None] = []
        done = 0.0
        for turn, most in zip(turns, exits, strict=True):
            length, done = max(turn.begins - done, 0.0), turn.ends
            speed = min(self._ramps.speed_after(length, speed), turn.speed)
            if isinstance(turn.shape, Bend):
                speeds = turn.shape.speeds(speed, most)
                pieces.straight(length, speeds[0].item())
                straight = pieces.trajectory()
                bend = turn.shape.trajectory(straight.end_pose if straight else pose, speeds)
                parts += [straight, bend]
                pose, speed = bend.end_pose, speeds[-1].item()
                pieces = Pieces(self._robot, pose, speed)
                continue
            speed = min(speed, most)
            pieces.straight(length, speed)
            if turn.shape is not None:
                pieces.turn(turn.angle, turn.shape.length, turn.shape.easing)
            elif turn.angle:
                pieces.spin(turn.angle)
        return _chain([part for part in (*parts, pieces.trajectory()) if part is not None])


def _outlook(maze: Maze, cell: Cell, heading: int, unseen: int | None) -> Outlook:
    """For the last known cell, entered on that heading, and to be left by the `unseen` wall."""
    sides = (maze.wall(cell, (heading + turn) % 4) for turn in (1, -1))
    if unseen is None or all(side == WALL for side in sides):
        return Outlook.NO_TURN
    return Outlook.MAY_TURN if unseen == heading else Outlook.WOULD_TURN


def _quarters(lane: Lane, ways: list[int]) -> list[int]:
    """The quarter turns to the left in each cell, from the headings on which it is left."""
    return [(b - a + 1) % 4 - 1 for a, b in pairwise([lane.heading, *ways])]


def _chain(parts: list[Trajectory]) -> Trajectory | None:
    """Each part is timed from 0, and begins with the last sample of the one before."""
    if len(parts) < 2:
        return parts[0] if parts else None
    for before, part in pairwise(parts):
        part.table[:, T] += before.table[-1, T]
    return Trajectory(np.concatenate([parts[0].table, *(part.table[1:] for part in parts[1:])]))
