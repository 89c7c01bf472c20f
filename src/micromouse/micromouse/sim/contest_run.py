"""A whole contest in one process: the stack, driven by the embedded simulator."""

import math
from array import array
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, fields, replace
from typing import Any, cast

import numpy as np

from micromouse.contest import failure
from micromouse.contest.failure import Diagnosis
from micromouse.contest.plugin import RefereedStack
from micromouse.contest.race import Phase, Race
from micromouse.contest.rules import Rules
from micromouse.contest.stopwatch import Stopwatch
from micromouse.errors import InputError
from micromouse.faults import NO_FAULT
from micromouse.maze.walls import WALL, Maze
from micromouse.plugins.registry import PARTS, STACK
from micromouse.plugins.session import Session, current_session
from micromouse.robot.description import Robot
from micromouse.sim.conditions import Conditions
from micromouse.sim.simulator import Simulator
from micromouse.stack import Stack
from micromouse.trajectory.trajectory import Trajectory

_ERROR_PERIOD = 0.045  # s between samples of the errors, which change slowly


@dataclass(frozen=True)
class Result:
    """A race as the timekeeper saw it, from the true pose."""

    finished: bool
    contacts: int
    wrong_walls: int  #: that the final map is sure of
    search_moves: int
    search_s: float
    best_run_s: float | None
    score_s: float | None
    simulated_s: float
    message: str
    failure: Diagnosis | None = field(default=None, compare=False)  #: why it did not finish
    pose_error_m: float | None = None  #: from the estimate to the truth, as a root mean square
    tracking_error_m: float | None = None  #: from the reference to the estimate, likewise
    #: In `bench` only: the CPU time of the simulator, the stack and the plug-ins' processes
    cpu_s: float | None = field(default=None, compare=False)
    #: What is not as described, by the name of each part
    findings: dict[str, str] = field(default_factory=dict, compare=False)

    def as_dict(self) -> dict[str, object]:
        """The figures that fit a row of a table, which `failure` and `findings` do not."""
        return {part.name: getattr(self, part.name) for part in fields(self) if part.compare}


class ContestRun:
    def __init__(
        self,
        maze: Maze,
        robot: Robot,
        conditions: str | Conditions = "standard",
        seed: int = 0,
        runs: int = 1,
        explorer: Any = "fastest",
        rules: str | Rules = "",
        record: bool = False,
        known: Maze | None = None,
        stack: Any = "bundled",
        actual: Robot | None = None,
        **plugins: Any,
    ) -> None:
        """With `record`, it keeps the true path and each version of the map.

        `known` is a map to resume from, of which only the walls are taken. `plugins` are the
        `planner`, `controller` and `mapper` of `Stack`. Another `stack` replaces it whole.
        `actual` is the robot to simulate, if it is not the one that the stack believes in.
        """
        robot.check_complete()
        course = course_of(maze, known)
        self.timekeeper = Stopwatch(course, robot.cell)
        self.session = Session(seed, current_session().log, current_session().settings)
        with self.session.active():
            if STACK.is_built_in(stack):
                options = {"monitored": False, **plugins}  # no simulated robot can come to harm
                self.stack = Stack(course, robot, runs, rules, explorer, **options)
            else:
                _refuse_parts(explorer=explorer, **plugins)
                own = RefereedStack(stack, course, robot, runs, rules, self.timekeeper)
                self.stack = cast(Stack, own)
        self._pose_errors: list[float] = []
        self._tracking_errors: list[float] = []
        self._next_sample = 0.0
        self.simulator = Simulator(maze, actual or robot, conditions, seed, believed=robot)
        self.maps: list[tuple[float, Maze]] = [(0.0, course)]
        #: Told each tick's command, while the simulator and the stack are still at that tick
        self.observer: Callable[[float, float], None] | None = None
        self._truth = maze.assuming(WALL)
        self._command: tuple[float, float] | None = None  # if the stack has had this tick already
        self._sent = 0.0, 0.0
        self._fault = NO_FAULT
        self._failure: Diagnosis | None = None
        self._path = array("d") if record else None

    def run(self, progress: Callable[[Race], None] = lambda race: None) -> Result:
        """Race to the end, telling `progress` of each cell entered."""
        with closing(self.session):
            while not (self.stack.done or self.simulator.contacts):
                if self.tick():
                    progress(self.stack.race)
        return self.result()

    def tick(self) -> bool:
        """One control tick of the stack and the simulator. True if a new cell was entered."""
        sim, stack, timekeeper = self.simulator, self.stack, self.timekeeper
        if not sim.is_stalled:  # or else the last command holds
            self._sent = self._command or self._step_stack()
        self._command, time, truth, contacts = None, sim.time, sim.truth, sim.contacts
        stopwatch = stack.race.stopwatch
        timekeeper.began, timekeeper.searching = stopwatch.began, stopwatch.searching
        sim.step(*self._sent)
        if sim.contacts and not contacts:
            self._note_contact(self._moment(time, truth, stack.race.phase))
        return timekeeper.watch(sim.time, sim.truth[0], sim.truth[1])

    @property
    def trace(self) -> Trajectory:
        """The true path at every control tick, if it was recorded."""
        return Trajectory(np.array(self._path or []).reshape(-1, 6))

    def result(self) -> Result:
        sim, timekeeper = self.simulator, self.timekeeper
        score = self.stack.race.rules.score(timekeeper.runs)
        return Result(
            finished=self.stack.finished and not sim.contacts,
            contacts=sim.contacts,
            wrong_walls=failure.wrong_walls(self.stack.maze, self._truth),
            search_moves=timekeeper.search_moves,
            search_s=round(timekeeper.search_time, 6),
            best_run_s=min((round(run.time, 6) for run in timekeeper.runs), default=None),
            score_s=None if score is None else round(score, 6),
            simulated_s=round(sim.time, 6),
            message=failure.TOUCHED if sim.contacts else self.stack.message,
            failure=self._failure,
            findings=self.stack.findings,
            pose_error_m=_root_mean_square(self._pose_errors),
            tracking_error_m=_root_mean_square(self._tracking_errors),
        )

    def _step_stack(self) -> tuple[float, float]:
        sim, stack = self.simulator, self.stack
        phase = stack.race.phase
        command = stack.step(sim.time, sim.odometry[:3], sim.yaw_rate, sim.stamps, sim.ranges)
        if self._path is not None:
            self._path.extend((sim.time, *sim.truth))
            if stack.maze is not self.maps[-1][1]:
                self.maps.append((sim.time, stack.maze))
        if sim.time >= self._next_sample:
            self._sample_errors()
        if self.observer:
            self.observer(*command)
        if (stack.follower.fault is not self._fault or stack.race.done) and not sim.contacts:
            self._note_stop(phase)
        return command

    def _sample_errors(self) -> None:
        sim, stack = self.simulator, self.stack
        self._next_sample, position = sim.time + _ERROR_PERIOD, stack.pose[:2]
        if self.timekeeper.began is None or sim.contacts:
            return
        if getattr(stack, "has_pose", True):
            self._pose_errors.append(math.dist(position, sim.truth[:2]))
        if reference := stack.follower.reference:
            self._tracking_errors.append(math.dist(position, reference[:2]))

    def _moment(self, time: float, truth: Sequence[float], phase: Phase) -> failure.Moment:
        stack = self.stack
        poses = stack.pose, stack.follower.reference, truth
        return failure.Moment(time, phase.value, truth[3], *poses)

    def _note_contact(self, before: failure.Moment) -> None:
        """A contact ends the race, so the stack has its tick now, and it is recorded."""
        sim, stack, phase = self.simulator, self.stack, self.stack.race.phase
        self._command = self._step_stack()
        moment = failure.impact(before, self._moment(sim.time, sim.truth, phase), stack.robot)
        self._failure = failure.explain_contact(moment, stack.robot, self._truth, stack.maze)

    def _note_stop(self, phase: Phase) -> None:
        """Keep the fault after which the robot never set off again, or else the race's end."""
        sim, stack = self.simulator, self.stack
        fault, before, self._fault = stack.follower.fault, self._fault, stack.follower.fault
        if stack.finished or not (fault or stack.done):
            self._failure = None
        elif not (self._failure and before):
            cause = fault.cause.name.lower() if fault else failure.GAVE_UP
            moment = self._moment(sim.time, sim.truth, phase)
            self._failure = failure.explain_stop(moment, cause, stack.robot)


def course_of(maze: Maze, known: Maze | None) -> Maze:
    """What a robot is told: the size, start and goal, and the walls of a saved map."""
    if known is None:
        return maze.unexplored()
    if known.lattice.shape != maze.lattice.shape:
        raise InputError(f"the map is {known.width}x{known.height}, and the maze is not")
    return replace(maze.unexplored(), lattice=known.lattice)


def _root_mean_square(errors: list[float]) -> float | None:
    return round(math.hypot(*errors) / math.sqrt(len(errors)), 6) if errors else None


def _refuse_parts(**chosen: Any) -> None:
    for point in PARTS:
        if chosen.get(point.kind, point.default) != point.default:
            raise InputError(f"a stack of your own is the whole robot, and takes no {point.kind}")
