"""The race: search, return, speed runs. It has no input or output: it returns orders."""

import math
import secrets
from dataclasses import dataclass
from enum import Enum

from micromouse.contest.margin import Margin
from micromouse.contest.pilot import Drive, PendingRequest, Pilot
from micromouse.contest.recovery import LOOK, Recovery
from micromouse.contest.rules import Rules, choose_rules
from micromouse.contest.stopwatch import Stopwatch
from micromouse.control.supervisor import MotionStatus
from micromouse.driving.manoeuvre import look_about, opening_spin
from micromouse.errors import InputError
from micromouse.exploration.legs import Leg, LegStatus, Request, Task
from micromouse.faults import RECOVERABLE, USER_FAULTS, Cause, Fault
from micromouse.maze.geometry import Pose, cell_at
from micromouse.maze.walls import Cell, Maze
from micromouse.planning.cells.flood import flood
from micromouse.plugins.registry import EXPLORER
from micromouse.robot.description import Robot
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.trajectory import Trajectory

_SETTLE = 0.3  # s at rest before moving, for the gyro's bias and the first walls
_VERDICT = 0.06  # s after the opening spin, for the start check
_WALL_APPEARED = Fault(Cause.WALL_APPEARED, "a wall has appeared on the route")
_FATAL = USER_FAULTS | {Cause.NOT_MOVING, Cause.MISWIRED, Cause.PART_FAILED}


class Phase(Enum):
    SEARCH = "search"
    RETURN = "return"
    SPEED_RUN = "speed run"
    TRAVEL = "travel"
    FINISHED = "finished"
    FAILED = "failed"


@dataclass(frozen=True)
class Halt:
    """Tell motion to stop."""

    reason: Fault


@dataclass(frozen=True)
class Doubt:
    """Tell the mapper to doubt the walls that seal the route."""

    level: int


Order = PendingRequest | Drive | Halt | Doubt
_TASKS = {
    Phase.SEARCH: Task.SEARCH,
    Phase.RETURN: Task.LINE_UP,
    Phase.SPEED_RUN: Task.SPEED_RUN,
    Phase.TRAVEL: Task.TRAVEL,
}


class Race:
    """A contest from wherever the robot stands or, given a `target`, only a drive to that cell."""

    def __init__(
        self,
        course: Maze,
        robot: Robot,
        rules: str | Rules = "",
        runs: int = 1,
        explorer: str = "",
        target: Cell | None = None,
    ) -> None:
        if explorer:
            EXPLORER.locate(explorer)
        if runs < 0:
            raise InputError(f"runs cannot be {runs}")
        self._robot, self._explorer, self._target = robot, explorer, target
        self._number = secrets.randbits(63)  # no other race has it, even after a restart
        self._maze = course
        self._pilot = Pilot(robot)
        self._trail: list[Cell] = []
        self._runs_left = runs
        self._recovery, self._margin = Recovery(course, robot), Margin(robot.cell)
        self._hold_until = math.nan
        self._asks_each_cell = True  # as the planner's last answer said
        self._news = 0  # counts what has changed since the last request
        self._has_spun = False
        self._pose: Pose = (0.0, 0.0, 0.0)
        self._ending: str | None = None  # why the race will have failed, once the robot rests
        self.rules = choose_rules(rules, robot.speed / robot.cell)
        self.stopwatch = Stopwatch(course, robot.cell, slack=robot.cell / 100)
        self.phase = Phase.SEARCH if target is None else Phase.TRAVEL
        self.message = "starting"
        self.is_first = True  #: the robot has been put down by hand, and has not moved since
        self.done = False  #: finished or failed, and at rest

    def update(self, now: float, pose: Pose, maze: Maze, motion: MotionStatus) -> list[Order]:
        """Call every control tick, with what the mapper and the follower report.

        `maze` must be the same object for as long as the map has not changed.
        """
        pilot = self._pilot
        if self.done:
            return []
        self._pose = pose
        pilot.observe(now, motion.behind if motion.busy else 0.0)
        if self.stopwatch.watch(now, pose[0], pose[1]):
            if self.phase == Phase.SEARCH:
                self._margin.sample(motion)
            self._enter_cell(now)
        elif now > self._recovery.deadline:
            self._recovery.deadline = math.inf
            return self.cancel(now, Fault(Cause.NO_PROGRESS, self.message))
        if maze is not self._maze:
            before, self._maze = self._maze, maze
            self._note_news(now)
            if pilot.is_blocked(now, before, maze):
                return self._halt(now, _WALL_APPEARED)
        busy, fault, hazard = motion.busy, motion.fault, motion.hazard
        if hazard.cause or fault.cause or not busy:
            if orders := self._check(now, motion):
                return orders
            if hazard or self._ending is not None or self.done:
                return []
        if now < pilot.request_at or (busy and pilot.trajectory is None):
            return []
        if math.isnan(self._hold_until):
            self._hold_until = now + _SETTLE
        if now < self._hold_until:
            return []
        if not self._has_spun:
            self._has_spun = True
            if orders := self._spin(now):
                return orders
        pending = pilot.request(now, self._request(), pose)
        if pending is None:
            return []
        self._news = 0
        return [pending]

    def answer(self, now: float, pending: PendingRequest, leg: Leg) -> list[Order]:
        """Call with the planner's answer, however late. One that never comes is sought again."""
        pilot = self._pilot
        if self.done or self._ending is not None:
            return []
        if leg.cause:
            return self.cancel(now, Fault(leg.cause, leg.message))
        self._asks_each_cell = leg.each_cell
        from_rest = pilot.is_current(pending) and pending.joins is None
        drive = pilot.answer(now, pending, leg, self._news > 0)
        if drive is not None:
            self.stopwatch.start(drive.trajectory.table[0, 0].item())
            self.message = leg.message
            self._recovery.set_off()
            return [drive]
        if not from_rest:
            return []
        if leg.outcome == LegStatus.DONE:
            self._next_phase(now)
        elif leg.outcome == LegStatus.UNDER_WAY:  # it is waiting for the sensors
            pilot.news(now + LOOK)
            if self._recovery.has_waited(now):
                return self._look_again(now)
        elif leg.outcome == LegStatus.NO_ROUTE and self.phase == Phase.SPEED_RUN:
            self._begin(Phase.SEARCH, now)  # the map has changed since the search
        elif leg.outcome == LegStatus.NO_ROUTE and self._recovery.may_doubt():
            self.message = "no route: looking again at the walls in the way"
            self._hold_until = now + _SETTLE
            pilot.drop(now)
            return [Doubt(self._recovery.doubts)]
        elif self._recovery.doubts and self.phase == Phase.SEARCH:  # and it cannot go back to look
            self._end(Phase.FAILED, "no route")
        else:
            self._end(Phase.FAILED, leg.message)
        return []

    def refused(self, now: float, reason: Fault) -> list[Order]:
        """Call if motion refuses a trajectory, or cannot be reached."""
        return [] if self.done else self._halt(now, reason, was_refused=True)

    def cancel(self, now: float, reason: Fault) -> list[Order]:
        """End the race. It is `done` once an update finds the robot at rest."""
        self._ending = self._ending or reason.text
        return self._halt(now, reason)

    def fail(self, message: str) -> None:
        """The robot is at rest, and the race goes no further."""
        self._end(Phase.FAILED, message)

    def _check(self, now: float, motion: MotionStatus) -> list[Order]:
        """See to hazards, to motion's faults, and to the end of a trajectory."""
        pilot, busy, fault, hazard = self._pilot, motion.busy, motion.fault, motion.hazard
        if hazard.cause in _FATAL and self._ending is None:
            return self.cancel(now, hazard)
        if busy and fault.cause is Cause.STALLED and self._ending is None:  # even as it brakes
            return self.cancel(now, fault)
        if hazard and self._ending is None:
            self.message = hazard.text
            if pilot.trajectory is not None:
                stop = self.cancel if hazard.cause is Cause.LOST else self._halt
                return stop(now, hazard)
            pilot.drop(now + _SETTLE)
            if self.stopwatch.elapsed(now) > self.rules.time_limit:
                self._ending = f"out of time: {hazard}"
        if pilot.trajectory is not None and pilot.is_taken_up(now):
            if fault and (fault.cause in RECOVERABLE or fault.cause is self._recovery.halted_for):
                return self._halt(now, fault)
            if fault:  # somebody has to look at the robot before it moves again
                return self.cancel(now, fault)
            if not busy:
                arrived = pilot.outcome == LegStatus.DONE and self.phase == Phase.SPEED_RUN
                pilot.drop(now if len(self._trail) > 1 else now + _VERDICT)
                if arrived:
                    self._next_phase(now)
        if self._ending is not None and not busy and now >= self._hold_until:
            self._end(Phase.FAILED, self._ending)
        return []

    def _drive(self, now: float, move: Trajectory | None) -> list[Order]:
        """A move of the race's own, from rest, if there is room for it."""
        if move is None:
            return []
        drive = self._pilot.drive(now, move)
        self.stopwatch.start(drive.trajectory.table[0, 0].item())
        return [drive]

    def _spin(self, now: float) -> list[Order]:
        """At the start. Until then its sensors are unchecked, so it is taken to have room."""
        robot, maze, move = self._robot, self._maze, opening_spin(self._robot, self._pose)
        if move is None or cell_at(*self._pose[:2], robot.cell) != maze.start:
            return []
        self.message = "checking the sensors and the wheels"
        return self._drive(now, move) if self.is_first or least_gap(move, maze, robot) > 0 else []

    def _look_again(self, now: float) -> list[Order]:
        if (creep := self._recovery.next_creep()) is None:
            self._end(Phase.FAILED, "the sensors cannot tell whether there is a wall ahead")
            return []
        self.message, robot = "looking again at the wall ahead", self._robot
        return self._drive(now, look_about(self._maze, robot, self._pose, creep * robot.cell))

    def _halt(self, now: float, reason: Fault, was_refused: bool = False) -> list[Order]:
        if why := self._recovery.halted(reason, self.phase == Phase.SPEED_RUN, was_refused):
            self._ending = self._ending or why
        if self.phase == Phase.SPEED_RUN:
            self.phase = Phase.RETURN
        self.message, self._hold_until = reason.text, now + _SETTLE
        self._pilot.drop(now)
        return [Halt(reason)]

    def _enter_cell(self, now: float) -> None:
        cell = self.stopwatch.cell
        assert cell is not None
        self._ending = self._recovery.entered_cell(now) or self._ending
        if self.phase == Phase.SEARCH:
            self._trail.append(cell)
            if cell in self._maze.goals or self._asks_each_cell:
                self._note_news(now)
            if self._must_hurry(now):
                self.phase = Phase.RETURN
                self._note_news(now)
        if self.stopwatch.elapsed(now) > self.rules.time_limit and self.phase != Phase.TRAVEL:
            self._ending = "out of time"

    def _must_hurry(self, now: float) -> bool:
        """Whether the time left is only enough to go home, and make a run or two."""
        elapsed, maze = self.stopwatch.elapsed(now), self._maze
        if elapsed < self.rules.time_limit / 3 or not self.stopwatch.runs:
            return False
        moves = int(flood(maze)[maze.start[1], maze.start[0]])
        per_move = (elapsed - self.stopwatch.resumed_at) / len(self._trail)
        trip = 1.3 * moves * per_move + self.rules.wait + 2
        return moves > 0 and elapsed + 2 * min(self._runs_left, 2) * trip > self.rules.time_limit

    def _note_news(self, now: float) -> None:
        self._news += 1
        self._pilot.news(now)

    def _request(self) -> Request:
        return Request(
            _TASKS[self.phase],
            self._maze,
            0.0,
            0.0,
            0.0,
            explorer=self._explorer,
            trail=tuple(self._trail) if self.phase == Phase.SEARCH else (),
            target=self._target or (0, 0),
            margin=self._margin.needed(self.phase == Phase.SPEED_RUN),
            race=self._number,
        )

    def _next_phase(self, now: float) -> None:
        if self.phase == Phase.TRAVEL:
            self._end(Phase.FINISHED, "arrived")
        elif self.phase == Phase.SEARCH:
            self.stopwatch.searching = False
            self._begin(Phase.RETURN, now)
        elif self.phase == Phase.SPEED_RUN:
            self._runs_left -= 1
            self._recovery.completed_run()
            cycle = self.stopwatch.runs[-1].time if self.stopwatch.runs else 0.0
            if self._runs_left and self.stopwatch.elapsed(now) + 5 * cycle < self.rules.time_limit:
                self._begin(Phase.RETURN, now)
            else:
                self._end(Phase.FINISHED, "finished")
        elif self._runs_left:
            self.stopwatch.searching = False
            self._begin(Phase.SPEED_RUN, now)
            self.message, self._hold_until = "waiting at the start", now + self.rules.wait
        else:
            self._end(Phase.FINISHED, "finished")

    def _begin(self, phase: Phase, now: float) -> None:
        self.phase = phase
        self._pilot.drop(now)

    def _end(self, phase: Phase, message: str) -> None:
        self.phase, self.message, self.done = phase, message, True
