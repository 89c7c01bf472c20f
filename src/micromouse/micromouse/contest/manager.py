"""Which race runs: one at a time, begun only from rest, and ended only at rest."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from micromouse.contest.race import Order, Race
from micromouse.contest.rules import Rules
from micromouse.control.supervisor import MotionStatus
from micromouse.errors import InputError
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.mapping.odometer import CLOCK_JUMP
from micromouse.maze.geometry import Pose
from micromouse.maze.walls import UNKNOWN, Cell, Maze
from micromouse.robot.description import Robot


@dataclass
class RaceRequest:
    """A contest that has been asked for or, with a `target`, only a drive to that cell."""

    rules: str | Rules = ""
    runs: int = 1
    explorer: str = ""  #: by default, the navigator's own
    target: Cell | None = None
    client: Any = None  #: whatever its sender needs in order to hear of its end
    carried_back: bool = False  #: the mapper has yet to be told that the robot is at the start
    continues: Race | None = None  #: the earlier attempt, whose clock and runs go on
    not_before: float = -math.inf
    ending: Fault = NO_FAULT  #: why it is being cut short


class RaceManager:
    def __init__(
        self,
        robot: Robot,
        obey: Callable[[Race, list[Order]], None],
        ended: Callable[[RaceRequest, Race | None], None] = lambda entry, race: None,
    ) -> None:
        """`obey` carries out a race's orders. `ended` gets no race for an entry never begun."""
        self._robot, self._obey, self._ended = robot, obey, ended
        self._time = -math.inf
        self._closed = False
        self._contest: Race | None = None  # the latest attempt at one
        self._has_raced = False
        self.waiting: RaceRequest | None = None
        self.running: tuple[RaceRequest, Race] | None = None

    def enter(self, now: float, entry: RaceRequest) -> None:
        """A drive to a point gives way to anything new. A contest does not: `InputError`."""
        self.new_race(entry, Maze.filled(1, 1, UNKNOWN))  # bad settings disturb nothing
        contests = [other for other in self.entries() if not other.target and not other.ending]
        if self._closed or contests:
            raise InputError("a race is under way: cancel it first, or call motion/stop")
        self.cut_short(now, Fault(Cause.CANCELLED, "given a new goal"))
        self.waiting = entry

    def restart(self, now: float, entry: RaceRequest, busy: bool) -> None:
        """The robot has been carried back to the start, and is to race again.

        The last contest goes on under its own rules. If its time is over, a new one begins.
        """
        if busy or self._closed:
            raise InputError("the robot is moving: call motion/stop, and carry it to the start")
        self.cut_short(now, Fault(Cause.CANCELLED, "restarted"))
        entry.carried_back, self.waiting = True, entry
        if (race := self._contest) and 0 < race.stopwatch.elapsed(now) < race.rules.time_limit:
            entry.continues, entry.rules = race, race.rules

    def cut_short(self, now: float, reason: Fault) -> None:
        """End whatever runs or waits."""
        self._closed = self._closed or reason.cause is Cause.SHUTTING_DOWN
        if entry := self.waiting:
            entry.ending, self.waiting = reason, None
            self._ended(entry, None)
        if self.running and not self.running[0].ending:
            entry, race = self.running
            entry.ending = reason
            self._obey(race, race.cancel(now, reason))

    def update(self, now: float, pose: Pose, maze: Maze, motion: MotionStatus) -> None:
        """Call every control tick."""
        if now < self._time - CLOCK_JUMP:
            self._contest = None
            if self.running or (self.waiting and self.waiting.continues):
                self.cut_short(now, Fault(Cause.CLOCK_JUMPED, "the clock jumped back"))
        self._time = now
        entry = self.waiting
        if (
            entry
            and not (self.running or motion.busy or entry.carried_back)
            and (now >= entry.not_before)
        ):
            self.begin(entry, maze)
        if self.running:
            entry, race = self.running
            if orders := race.update(now, pose, maze, motion):
                self._obey(race, orders)
            if race.done or (entry.ending and not motion.busy):
                self.finish()

    def begin(self, entry: RaceRequest, maze: Maze) -> Race:
        """Start an entry's race at once. The robot must be at rest, with no race running."""
        race = self.new_race(entry, maze)
        race.is_first, self._has_raced = not self._has_raced, True
        if entry.continues:
            race.stopwatch.resume(entry.continues.stopwatch, self._time)
        self.waiting, self.running = None, (entry, race)
        if entry.target is None:
            self._contest = race
        return race

    def finish(self) -> None:
        """Close the running race. Call it yourself only if motion is gone, and cannot report."""
        if self.running:
            (entry, race), self.running = self.running, None
            if entry.ending:
                race.fail(entry.ending.text)
            self._ended(entry, race)

    def entries(self) -> list[RaceRequest]:
        return [entry for entry in (self.waiting, self.running and self.running[0]) if entry]

    def new_race(self, entry: RaceRequest, maze: Maze) -> Race:
        return Race(maze, self._robot, entry.rules, entry.runs, entry.explorer, entry.target)
