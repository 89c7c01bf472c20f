"""What a race tries when it cannot get on, and when it gives up."""

import math

from micromouse.faults import SILENCES, Cause, Fault
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot

LOOK = 0.4  #: s at rest, for the sensors to make out a wall
_CREEPS = (0.15, -0.15, 0.3)  # cells, to look at it again from elsewhere
_MOST_HALTS = 5  # in a row, with no cell gained
_MOST_SPOILT_RUNS = 3
_MOST_DOUBTS = 2
_MOST_VISITS = 30  # to each cell of the maze, on average, in a search or a trip
_LONGEST_WAIT = 60.0  # s in one cell, beyond the time that it takes to cross it


class Recovery:
    def __init__(self, course: Maze, robot: Robot) -> None:
        self._most_moves = _MOST_VISITS * (course.width * course.height + 4)
        self._longest_wait = _LONGEST_WAIT + 4 * robot.cell / robot.speed
        self._halts = self._spoilt_runs = self._moves = self._looks = 0
        self._waiting_since = math.inf
        self.doubts = 0  #: times that the walls in the way have been forgotten
        self.halted_for = Cause.NONE
        self.deadline = math.inf  #: for entering another cell

    def entered_cell(self, now: float) -> str:
        """Why to give up, if it is time to. So is what `halted` returns."""
        self._halts, self._looks, self.deadline = 0, 0, now + self._longest_wait
        self._moves += 1
        is_circling = self._moves > self._most_moves
        return "it goes round and round, and gets no nearer to the end" if is_circling else ""

    def halted(self, reason: Fault, on_a_run: bool, was_refused: bool) -> str:
        self._halts += not (was_refused and reason.cause in SILENCES)
        self._spoilt_runs += on_a_run
        self.halted_for = reason.cause
        is_hopeless = self._halts > _MOST_HALTS or self._spoilt_runs >= _MOST_SPOILT_RUNS
        return f"cannot get on: {reason}" if is_hopeless else ""

    def set_off(self) -> None:
        self._waiting_since = math.inf

    def completed_run(self) -> None:
        self._spoilt_runs = self._moves = 0

    def has_waited(self, now: float) -> bool:
        """Call while the planner waits for the sensors. True once standing has not helped."""
        self._waiting_since = min(self._waiting_since, now)
        return now - self._waiting_since > LOOK / 2

    def next_creep(self) -> float | None:
        """In cells, or None once all have been tried."""
        self._looks, self._waiting_since = self._looks + 1, math.inf
        return _CREEPS[self._looks - 1] if self._looks <= len(_CREEPS) else None

    def may_doubt(self) -> bool:
        """With no route: whether to forget the walls in the way, once more."""
        if self.doubts == _MOST_DOUBTS:
            return False
        self.doubts += 1
        return True
