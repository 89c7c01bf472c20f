"""A route of cells, cut into turns with straights between them."""

import math
from dataclasses import replace
from enum import IntEnum, auto
from typing import NamedTuple

from micromouse.driving.bends import Bend, reshape_bend, shape_bend
from micromouse.driving.corner import QUARTER, Corner, quickest_corner
from micromouse.driving.lanes import ROUNDING, Lane
from micromouse.maze.geometry import wrap
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.straights import driving

_ABOUT = 2  # quarter turns
# Lengths in cells
_EASE = 1.0  # the most before its first turn and after its last that a bend takes up
_BLIND_TAIL = 0.4  # into the last known cell, where a bend that leads there ends
_SHORT_TAIL = 0.26  # the same, once that cell has proved a dead end
_SLOW_LENGTH = 0.2  # before that cell, from which the bend is slow enough to go on turning
_USUAL_LEAD = 0.375  # before a new cell, at which diagonal sensors have shown a turn in it
_LEAST_LEAD = 0.3  # with less, and no tail, a turn or two are quicker each within its cell
_LEAD_STEP = 1 / 16  # coarse, so that a plan made a little later has the same bend
_LONGEST_BEND = 24  # in which the robot cannot change its mind

_SLOW_PACE = 1.05  # times a corner's speed
_LEAST_WIDE = 0.8  # share of the speed for a tight bend, below which a wide one is not worth it


class Shape(IntEnum):
    """Ways to take a turn, best first."""

    WIDE = auto()  #: as one bend with those that follow
    TIGHT = auto()  #: as a bend within its cell
    PLAIN = auto()  #: as a corner, at one speed
    SPIN = auto()


class Outlook(IntEnum):
    """What the robot may do in the last known cell, once it has seen its walls."""

    NO_TURN = auto()
    MAY_TURN = auto()  #: if it cannot go straight on
    WOULD_TURN = auto()  #: if it can


class Turn(NamedTuple):
    """What ends a straight. Distances are along the route's centre line, from the robot."""

    begins: float
    ends: float
    speed: float  #: the most at which it may be entered
    angle: float = 0.0  #: none for a place that is only to be passed slowly
    shape: Corner | Bend | None = None  #: none for a spin


class Turns:
    """A route is given as `quarters`: the quarter turns to the left in each cell, from a lane's."""

    def __init__(self, robot: Robot, cutting: Robot | None) -> None:
        self._pitch, self._cutting, self._ramps = robot.cell, cutting, driving(robot)
        self._corner = quickest_corner(robot)
        self._tight_speed, self._wide_speed = self._edge_speeds()

    def along(self, lane: Lane, quarters: list[int], first: Shape, stride: float) -> list[Turn]:
        """From a centre line. The first turn has that shape or a worse, and that `stride`."""
        return self._add([], lane, quarters, first, stride)

    def from_a_turn(
        self, maze: Maze, lane: Lane, quarters: list[int], stride: float, turn_back_early: bool
    ) -> list[Turn]:
        """The same for a robot that is still turning on to the lane. Empty if no bend fits."""
        last, tail = _extent(quarters, -1)
        if quarters[0] == _ABOUT:
            tail = _SHORT_TAIL
        if self._cutting is None or (quarters[0] == _ABOUT and not turn_back_early):
            return []
        bend = reshape_bend(self._cutting, maze, lane, tuple(quarters[: last + 1]), tail, stride)
        if bend is None:
            return []
        ends = lane.distance + (last + 0.5 + tail) * self._pitch
        turns = [Turn(0.0, ends, math.inf, bend.end[2], bend)]
        if quarters[0] == _ABOUT:  # at once, and not in the middle of the cell
            turns.append(Turn(ends, 2 * lane.distance - ends, 0.0, math.pi))
        return self._add(turns, lane, quarters)

    def to_rest(self, lane: Lane, turns: list[Turn], moves: int, outlook: Outlook) -> list[Turn]:
        """Add the stop, and be slow enough for whatever the robot may do in the last cell."""
        middle = lane.distance + moves * self._pitch
        edge, stop = middle - self._pitch / 2, Turn(middle, middle, 0.0)
        if outlook is Outlook.NO_TURN or self._corner is None:
            return [*turns, stop]
        slow = self._wide_speed if outlook is Outlook.WOULD_TURN else self._tight_speed
        if not turns:  # it may be too late to slow to that: then brake all the way
            least = math.sqrt(max(lane.speed**2 - 2 * self._ramps.braking * edge, 0.0))
            return [Turn(edge, edge, max(slow, least)), stop] if edge > ROUNDING else [stop]
        last = turns[-1]
        if last.ends < edge + ROUNDING:
            return [*turns, Turn(edge, edge, slow), stop]
        if isinstance(last.shape, Bend):
            length = last.ends - edge + _SLOW_LENGTH * self._pitch
            speed = _SLOW_PACE * self._corner.speed
            last = last._replace(shape=replace(last.shape, slow_length=length, slow_speed=speed))
        return [*turns[:-1], last, stop]

    def can_slow(self, speed: float, to: float, length: float) -> bool:
        return speed**2 < to**2 + 2 * self._ramps.braking * (max(length, 0.0) + ROUNDING)

    def _edge_speeds(self) -> tuple[float, float]:
        """On a new cell's edge: slow enough to turn in it, and to do so widely if seen in time."""
        tight = self._bend([1, _ABOUT], 0, 0.0, 0.0, 1.0)
        if tight is None:
            most = self._corner.speed if self._corner else math.inf
            return most, most
        most, lead = entry_speed(tight, tight.speed), _USUAL_LEAD * self._pitch
        wide = self._bend([1], 0, 0.0, lead, 1.0)
        if wide is None:
            return most, most
        squared = entry_speed(wide, wide.speed) ** 2 - 2 * self._ramps.braking * lead
        return most, min(math.sqrt(max(squared, (_LEAST_WIDE * most) ** 2)), most)

    def _add(
        self,
        turns: list[Turn],
        lane: Lane,
        quarters: list[int],
        best: Shape = Shape.WIDE,
        stride: float = 1.0,
    ) -> list[Turn]:
        corner = self._corner
        for i, quarter in enumerate(quarters):
            middle = lane.distance + i * self._pitch
            free, speed = (turns[-1].ends, turns[-1].speed) if turns else (0.0, lane.speed)
            if quarter == 0 or (turns and middle < free):
                continue
            turn, edge = None, middle - self._pitch / 2
            if quarter != _ABOUT and corner and edge > free - ROUNDING:
                if best is Shape.WIDE:
                    turn = self._bend(quarters, i, middle, edge - free, stride)
                if turn is None and best <= Shape.TIGHT:
                    turn = self._bend([quarter, _ABOUT], 0, middle, 0.0, 1.0)
                # At a crawl, a corner is slower than a spin.
                brisk = self._ramps.speed_after(edge - free, speed) > corner.speed / 2
                if turn is None and best <= Shape.PLAIN and brisk:
                    turn = Turn(edge, edge + self._pitch, corner.speed, quarter * QUARTER, corner)
            turns.append(turn or Turn(middle, middle, 0.0, wrap(quarter * QUARTER)))
            best, stride = Shape.WIDE, 1.0
        return turns

    def _bend(
        self, quarters: list[int], first: int, middle: float, run_up: float, stride: float
    ) -> Turn | None:
        """The turn in cell `first`, with those that follow closely."""
        if self._cutting is None:
            return None
        last, tail = _extent(quarters, first)
        lead = min(_LEAD_STEP * math.floor((run_up + ROUNDING) / self._pitch / _LEAD_STEP), _EASE)
        if tail == 0 and last - first <= 1 and lead < _LEAST_LEAD:
            last, lead, stride = first, 0.0, 1.0
        bend = shape_bend(self._cutting, tuple(quarters[first : last + 1]), lead, tail, stride)
        if bend is None:
            return None
        before, after = (lead + 0.5) * self._pitch, (last - first + 0.5 + tail) * self._pitch
        speed = math.sqrt(2 * self._ramps.braking * before)  # until then, it may yet have to stop
        return Turn(middle - before, middle + after, speed, bend.end[2], bend)


def entry_speed(turn: Turn, exit_speed: float) -> float:
    """The most at which a turn can be entered, to leave it no faster than `exit_speed`."""
    if isinstance(turn.shape, Bend):
        return turn.shape.speeds(turn.speed, exit_speed)[0].item()
    return min(turn.speed, exit_speed)


def _extent(quarters: list[int], first: int) -> tuple[int, float]:
    """The last cell of a bend that begins in cell `first`, and the length of its tail.

    It takes in the turns that follow too closely to straighten up between.
    """
    last, beyond = first, first + 1
    while beyond < len(quarters) and beyond - last - 1 <= _EASE + 0.5:
        if quarters[beyond] == _ABOUT or (quarters[beyond] and beyond - first > _LONGEST_BEND):
            break
        last, beyond = beyond if quarters[beyond] else last, beyond + 1
    if last == len(quarters) - 1:
        return last, _BLIND_TAIL
    # The walls of a new cell are seen from the middle of the one before: be straight by then.
    return last, min(max(beyond - last - 1.5, 0.0), _EASE)
