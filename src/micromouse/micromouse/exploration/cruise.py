"""Driving while searching: from a corridor's centre line, along known cells, and to rest.

First the route is cut into turns, with straights between them. Then a backward pass finds how fast
each turn may be entered, and a forward pass drives them.
"""

import math
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from micromouse.control.vetting import objection
from micromouse.exploration.bends import Bend, shape_bend
from micromouse.exploration.corner import QUARTER, Corner, quickest_corner
from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, Pose, cell_at, cell_pose, wrap
from micromouse.maze.walls import OPEN, STEPS, Cell, Maze, heading_between, neighbour
from micromouse.robot.description import Robot
from micromouse.trajectory.primitives import Pieces
from micromouse.trajectory.straights import driving
from micromouse.trajectory.trajectory import YAW, T, Trajectory, V, W, X, Y

_ROUNDING = 1e-5  # m
_ABOUT = 2  # quarter turns
_EASE = 1.0  # the most cells before its first turn and after its last that a bend takes up
_LEAST_LEAD = 0.3  # cells; with less, and no tail, a turn or two are quicker each within its cell
_LEADS = 8  # lengths of lead in a cell: few, so that a plan made a little later has the same bend
_LONGEST_BEND = 24  # cells, in which the robot cannot change its mind


@dataclass(frozen=True)
class Lane:
    """The robot on a corridor's centre line, heading for the first cell where it has a choice."""

    cell: Cell  #: the first in whose middle it can stop
    heading: int
    distance: float  #: to that middle
    speed: float


class First(IntEnum):
    """Ways to take the first turn, best first."""

    WIDE = auto()  #: as one bend with those that follow
    TIGHT = auto()  #: as a bend within its cell
    PLAIN = auto()  #: as a corner, at one speed
    SPIN = auto()


class Turn(NamedTuple):
    """What ends a straight. Distances are along the route's centre line, from the robot."""

    begins: float
    ends: float
    speed: float  #: the most at which it may be entered
    angle: float = 0.0  #: none for a place that is only to be passed slowly
    shape: Corner | Bend | None = None  #: none for a spin


class Cruise:
    def __init__(self, robot: Robot, cutting: Robot | None = None) -> None:
        """`cutting` is the robot as its bends are planned. Without it, it keeps to the middle."""
        self._robot, self._cutting, self._ramps = robot, cutting, driving(robot)
        self._corner = quickest_corner(robot)
        # At this speed on a cell's edge, the robot can still turn in that cell without stopping.
        self._wary = self._corner.speed if self._corner else math.inf
        if (turn := self._bend([1], 0, 0.0, 0.0)) and isinstance(turn.shape, Bend):
            self._wary = turn.shape.speeds(turn.speed, turn.speed)[0].item()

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
        while distance < self._ramps.stopping_length(speed) - _ROUNDING:
            if maze.wall(cell, heading) != OPEN:
                return None
            cell, distance = neighbour(cell, heading), distance + pitch
        return Lane(cell, heading, max(distance, 0.0), speed)

    def drive(
        self, maze: Maze, lane: Lane, cells: list[Cell], turn_back_early: bool = False
    ) -> Trajectory | None:
        """Follow cells, from the lane's, as far as they are known to be open; then stop."""
        driven = self._drive(maze, lane, cells, turn_back_early)
        # A bend keeps the limits at its knots. Very unequal ones can be exceeded in between.
        if self._cutting and driven and objection(driven, self._robot):
            return Cruise(self._robot).drive(maze, lane, cells, turn_back_early)
        return driven

    def _drive(
        self, maze: Maze, lane: Lane, cells: list[Cell], turn_back_early: bool
    ) -> Trajectory | None:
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
        quarters = [(b - a + 1) % 4 - 1 for a, b in pairwise([lane.heading, *ways])]

        # The robot may be too fast for the best way to take the first turn. It can always stop.
        for first in First:
            turns = self._turns(lane, quarters, first)
            turns += self._ending(lane, turns, len(ways), unsure)
            exits, entry = self._limits(turns)
            if self._can_slow(lane.speed, entry, turns[0].begins):
                break
        return self._follow(pieces, start, lane.speed, turns, exits)

    def _turn_back(self, pieces: Pieces, lane: Lane, ways: list[int]) -> tuple[Lane, list[int]]:
        """Stop and spin at once, since there is nothing to be had further on."""
        braking = self._ramps.stopping_length(lane.speed)
        pieces.straight(braking)
        pieces.spin(math.pi)
        distance = max(self._robot.cell - (lane.distance - braking), 0.0)
        return Lane(neighbour(lane.cell, ways[0]), ways[0], distance, 0.0), ways[1:]

    def _turns(self, lane: Lane, quarters: list[int], first: First) -> list[Turn]:
        """Given the quarter turns to make in each cell, and the best shape for the first."""
        pitch, corner = self._robot.cell, self._corner
        turns: list[Turn] = []
        for i, quarter in enumerate(quarters):
            middle = lane.distance + i * pitch
            free, speed = (turns[-1].ends, turns[-1].speed) if turns else (0.0, lane.speed)
            if quarter == 0 or (turns and middle < free):
                continue
            best, run_up = First.WIDE if turns else first, middle - pitch / 2 - free
            turn, edge = None, middle - pitch / 2
            if corner and quarter != _ABOUT and run_up > -_ROUNDING:
                if best is First.WIDE:
                    turn = self._bend(quarters, i, middle, run_up)
                if turn is None and best <= First.TIGHT:
                    turn = self._bend([quarter], 0, middle, 0.0)
                # At a crawl, a corner is slower than a spin.
                brisk = self._ramps.speed_after(run_up, speed) > corner.speed / 2
                if turn is None and best <= First.PLAIN and brisk:
                    turn = Turn(edge, edge + pitch, corner.speed, quarter * QUARTER, corner)
            turns.append(turn or Turn(middle, middle, 0.0, wrap(quarter * QUARTER)))
        return turns

    def _bend(self, quarters: list[int], first: int, middle: float, run_up: float) -> Turn | None:
        """The turn in cell `first`, with those that follow too closely to straighten up between."""
        if self._cutting is None:
            return None
        pitch, last, beyond = self._robot.cell, first, first + 1
        while beyond < len(quarters) and beyond - last - 1 <= _EASE + 0.5:
            if quarters[beyond] == _ABOUT or (quarters[beyond] and beyond - first > _LONGEST_BEND):
                break
            last, beyond = beyond if quarters[beyond] else last, beyond + 1
        # The walls of a new cell are seen from the middle of the one before: be straight by then.
        tail = min(max(beyond - last - 1.5, 0.0), _EASE)
        lead = min(math.floor(_LEADS * (run_up + _ROUNDING) / pitch) / _LEADS, _EASE)
        if tail == 0 and last - first <= 1 and lead < _LEAST_LEAD:
            last, lead = first, 0.0
        bend = shape_bend(self._cutting, tuple(quarters[first : last + 1]), lead, tail)
        if bend is None:
            return None
        before, after = (lead + 0.5) * pitch, (last - first + 0.5 + tail) * pitch
        speed = math.sqrt(2 * self._ramps.braking * before)  # until then, it may yet have to stop
        return Turn(middle - before, middle + after, speed, bend.end[2], bend)

    def _ending(self, lane: Lane, turns: list[Turn], moves: int, unsure: bool) -> list[Turn]:
        middle = lane.distance + moves * self._robot.cell
        edge, stop = middle - self._robot.cell / 2, Turn(middle, middle, 0.0)
        if not unsure or self._corner is None or edge < _ROUNDING:
            return [stop]
        # Enter the last cell slowly enough to turn in it, should a wall prove to be open.
        in_time = turns or self._can_slow(lane.speed, self._wary, edge)
        return [Turn(edge, edge, self._wary), stop] if in_time else [stop]

    def _limits(self, turns: list[Turn]) -> tuple[list[float], float]:
        """The greatest speed at the end of each turn, and at the start of the first."""
        exits, entry, begins = [], 0.0, turns[-1].ends
        for turn in reversed(turns):
            speed = math.sqrt(entry**2 + 2 * self._ramps.braking * max(begins - turn.ends, 0.0))
            exits.append(speed)
            if isinstance(turn.shape, Bend):
                speed = turn.shape.speeds(turn.speed, speed)[0].item()
            entry, begins = min(speed, turn.speed), turn.begins
        return exits[::-1], entry

    def _can_slow(self, speed: float, to: float, length: float) -> bool:
        return speed**2 < to**2 + 2 * self._ramps.braking * (max(length, 0.0) + _ROUNDING)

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


def _chain(parts: list[Trajectory]) -> Trajectory | None:
    """Each part is timed from 0, and begins with the last sample of the one before."""
    if len(parts) < 2:
        return parts[0] if parts else None
    for before, part in pairwise(parts):
        part.table[:, T] += before.table[-1, T]
    return Trajectory(np.concatenate([parts[0].table, *(part.table[1:] for part in parts[1:])]))


@kernel
def joins(table: Floats, pitch: float) -> Floats:
    """The rows of a trajectory from which another can go on: those that run along a lane."""
    found, count = np.empty(table.shape), 0
    for row in table:
        if row[W] == 0 and row[V] >= 0:
            quarters = round(row[YAW] / QUARTER)
            cross_track = row[X if quarters % 2 else Y] % pitch - pitch / 2
            along = abs(row[Y if quarters % 2 else X] % pitch - pitch / 2)
            if row[V] == 0 and along > 1e-6:  # `lane` would round a place of rest to the middle
                continue
            if abs(row[YAW] - quarters * QUARTER) < 1e-6 and abs(cross_track) < pitch / 1000:
                for column in range(len(row)):
                    found[count, column] = row[column]
                count += 1
    return found[:count]
