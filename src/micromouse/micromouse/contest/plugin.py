"""The plug-in interface for a whole robot's software, and its referee."""

import inspect
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, Protocol

import numpy as np

from micromouse.contest.race import Phase, Race
from micromouse.contest.rules import Rules
from micromouse.contest.stopwatch import Stopwatch
from micromouse.control.plugin import checked_speeds
from micromouse.control.supervisor import Supervisor
from micromouse.faults import Cause, Failure, Fault
from micromouse.mapping.reported import MapReader, ReportedMap, checked_pose
from micromouse.maze.geometry import Floats, Pose
from micromouse.maze.walls import Maze
from micromouse.planning.answers import lend
from micromouse.plugins.plugin import Plugin
from micromouse.plugins.registry import STACK
from micromouse.robot.description import Robot

_LIMIT = 20.0  # s for one step, which may have to plan a speed run
_LONGEST_WAIT = 60.0  # s in one cell, beyond the time that it takes to cross it
_MOST_VISITS = 30  # to each cell of the maze, on average, for each run


class StackLike(Protocol):
    """`Stack` is one. It may also have `maze`, `pose`, `finished` and `message`.

    A constructor with parameters called `runs` or `rules` is given the race's.
    """

    def __init__(self, course: Maze, robot: Robot) -> None: ...

    def step(
        self, time: float, odometry: Pose, yaw_rate: float, stamps: Floats, ranges: Floats
    ) -> tuple[float, float]:
        """Take this tick's readings, and return the forward and turning speeds to drive at."""

    @property
    def done(self) -> bool:
        """It has no more runs to make."""


class _Adapter:
    def __init__(self, found: Any, course: Maze, robot: Robot, settings: dict[str, Any]) -> None:
        wanted = inspect.signature(found).parameters.keys() - getattr(found, "keywords", {}).keys()
        self._own = found(lend(course), robot, **{k: settings[k] for k in wanted & settings.keys()})
        self._reader = MapReader(course)

    def step(
        self, time: float, odometry: Pose, rate: float, stamps: list[float], ranges: list[float]
    ) -> tuple[Any, ...]:
        """The speeds, the pose, any new walls and, once it is done, why it failed or ""."""
        own = self._own
        speeds = checked_speeds(own.step(time, odometry, rate, np.array(stamps), np.array(ranges)))
        pose, maze, ending = getattr(own, "pose", None), getattr(own, "maze", None), None
        if own.done:
            has_failed = not getattr(own, "finished", True)
            why = " ".join(str(getattr(own, "message", "")).split())[:200]
            ending = f"the stack gave up: {why}".removesuffix(": ") if has_failed else ""
        lattice = None if maze is None else self._reader.changed(maze)
        return speeds, None if pose is None else checked_pose(pose), lattice, ending


class RefereedStack:
    """A user's stack in the place of `Stack`. Its phases and its end come from the timekeeper.

    It has the parts that a recording reads from a `Stack`. The follower stays idle.
    """

    def __init__(
        self,
        choice: Any,
        course: Maze,
        robot: Robot,
        runs: int,
        rules: str | Rules,
        timekeeper: Stopwatch,
    ) -> None:
        self.robot, self.mapper = robot, ReportedMap(course, robot)
        self.supervisor = Supervisor(robot)
        self.follower = self.supervisor.follower
        self.race = Race(course, robot, rules, runs)
        self.race.stopwatch, self.race.message = timekeeper, "racing"
        self.speed_runs: list[tuple[float, float]] = []
        self.findings: dict[str, str] = {}
        self.has_pose = False  #: of its own, and not by dead reckoning
        self._start, self._cell = course.start, course.start
        self._longest_wait = _LONGEST_WAIT + 4 * robot.cell / robot.speed
        self._moves_left = _MOST_VISITS * (course.width * course.height + 4) * (runs + 1)
        self._entered_at = self._commanded_at = 0.0
        self._stopping_time = 0.2 + robot.speed / min(robot.accel, robot.braking or robot.accel)
        self._ending: str | None = None  # why it has failed, or "", while the robot comes to rest
        # A subclass of Rules may not be importable where the user's code runs.
        plain = Rules(**{part.name: getattr(self.race.rules, part.name) for part in fields(Rules)})
        settings = {"runs": runs, "rules": plain}
        self._plugin = Plugin(STACK, choice, _LIMIT, _Adapter, course, robot, settings)

    def step(
        self,
        time: float,
        odometry: Sequence[float],
        yaw_rate: float,
        stamps: Floats,
        ranges: Floats,
    ) -> tuple[float, float]:
        wheels = odometry[0], odometry[1], odometry[2]
        self._keep_time(time)
        if self._ending is not None:
            self.mapper.take_pose(None, wheels)
            if time > self._commanded_at + self._stopping_time:  # it may yet slide into a wall
                self._end()
            return 0.0, 0.0
        try:
            readings = time, wheels, yaw_rate, stamps.tolist(), ranges.tolist()
            speeds, pose, lattice, self._ending = self._plugin.call("step", *readings)
        except Failure as failure:
            self._stop(failure.fault)
            return 0.0, 0.0
        self.has_pose = pose is not None
        self.mapper.take_pose(pose, wheels)
        if lattice is not None:
            self.mapper.take_walls(lattice)
        if speeds != (0.0, 0.0):
            self._commanded_at = time
            self.race.stopwatch.start(time)
        return speeds

    @property
    def done(self) -> bool:
        return self.race.done

    @property
    def finished(self) -> bool:
        return self.race.phase is Phase.FINISHED

    @property
    def message(self) -> str:
        return self.race.message

    @property
    def maze(self) -> Maze:
        return self.mapper.maze

    @property
    def pose(self) -> Pose:
        return self.mapper.pose

    def _keep_time(self, now: float) -> None:
        """The search lasts until the robot is back at the start from the goal."""
        race, watch = self.race, self.race.stopwatch
        if watch.cell is not None and watch.cell != self._cell:
            self._cell, self._entered_at = watch.cell, now
            self._moves_left -= 1
            if self._cell == self._start and watch.runs:
                watch.searching, race.phase = False, Phase.SPEED_RUN
            elif race.phase is Phase.SPEED_RUN and self._cell in self.maze.goals:
                race.phase = Phase.RETURN
                self.speed_runs.append((now - watch.runs[-1].time, now))
        if self._ending is not None:
            return
        if watch.elapsed(now) > race.rules.time_limit:
            self._ending = "out of time"
        elif now - self._entered_at > self._longest_wait:
            text = f"the stack has stayed in cell {self._cell} for {self._longest_wait:.0f} s"
            self._stop(Fault(Cause.NO_PROGRESS, f"{text}: set `done` to end the race"))
        elif self._moves_left < 0:
            self._stop(
                Fault(Cause.NO_PROGRESS, "the stack goes round and round, and is never done")
            )

    def _stop(self, fault: Fault) -> None:
        self._ending, self.follower.fault = fault.text, fault

    def _end(self) -> None:
        race = self.race
        if self._ending or not (race.stopwatch.runs or self._start in self.maze.goals):
            race.fail(self._ending or f"the stack was done in {self._cell}, short of the goal")
        else:
            race.phase, race.message, race.done = Phase.FINISHED, "finished", True
