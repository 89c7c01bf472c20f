"""Joining blocks into a `Recording`."""

from collections import defaultdict
from functools import partial

import numpy as np
from numpy.typing import NDArray

from micromouse.contest.failure import CONTACT
from micromouse.contest.status import Status
from micromouse.errors import InputError
from micromouse.faults import NO_FAULT, Cause
from micromouse.maze.walls import Maze
from micromouse.recording.block import Block, Table, table_of
from micromouse.recording.messages import REFERENCE_FIELDS, STATUS_FIELDS
from micromouse.recording.recording import Event, EventKind, Recording
from micromouse.recording.setup import Setup
from micromouse.recording.topics import COVARIANCE, RANGE, STREAMS
from micromouse.trajectory.trajectory import Trajectory

UNSEEN_PERCENT = 50  #: the belief in a wall before any reading
_WALL_CLOCK = 1e8  # s: no simulator's clock gets so far
_RESET = 1.0  # s by which a clock must go back to be a new one
_TOLD_ALREADY = ("hazard", "braked", "race")  # subjects of problems that are other events too
_CHANGE = [("t", float), ("row", np.int32), ("column", np.int32), ("value", np.int8)]


class Changes:
    """The history of an array that is laid out like the lattice, without a copy of each version."""

    def __init__(self, first: int | None = None) -> None:
        """`first` is what every element starts as; by default, the first version is the start."""
        self._first = first
        self._last: NDArray | None = None
        self._rows: list[tuple[float, int, int, int]] = []

    def add(self, time: float, values: NDArray) -> None:
        if self._last is None:
            self._last = values if self._first is None else np.full_like(values, self._first)
        if values.shape != self._last.shape:
            raise InputError("the map changes its size part way: record each maze by itself")
        changed = np.argwhere(values != self._last).tolist()
        self._rows += [(time, row, column, values.item(row, column)) for row, column in changed]
        self._last = values

    def table(self, epoch: float = 0.0) -> Table:
        table = np.array(self._rows, _CHANGE).view(np.recarray)
        # What came before a clock went back has happened by the time that it went back to.
        table.t = np.minimum.accumulate(table.t[::-1])[::-1] - epoch
        return table


class Collector:
    def __init__(self) -> None:
        self._series: dict[str, list[Table]] = defaultdict(list)
        self._course: Maze | None = None
        self._walls, self._beliefs = Changes(), Changes(UNSEEN_PERCENT)
        self._plans: list[tuple[float, Trajectory]] = []
        self._events: list[Event] = []
        self._status: Status | None = None
        self._faults = NO_FAULT, NO_FAULT
        self._problems: dict[str, list[str]] = {}

    def add(self, block: Block) -> None:
        for name, table in block.series.items():
            self._series[name] += [table] if len(table) else []
        for time, maze in block.maps:
            self._course = self._course or maze
            self._walls.add(time, maze.lattice)
        for time, beliefs in block.beliefs:
            self._beliefs.add(time, beliefs)
        self._plans += block.plans
        for time, fault, hazard in block.faults:
            for kind, new, old in zip(
                (EventKind.FAULT, EventKind.HAZARD), (fault, hazard), self._faults, strict=True
            ):
                if new and new != old and new.cause is not Cause.STARTING:
                    self._events.append(Event(time, kind, new.text, new.cause))
            self._faults = fault, hazard
        for time, node, problems in block.problems:
            for problem in problems:
                subject = problem.partition(":")[0]
                if problem not in self._problems.get(node, []) and subject not in _TOLD_ALREADY:
                    kind = EventKind.CONTACT if subject == CONTACT else EventKind.PROBLEM
                    self._events.append(Event(time, kind, f"{node}, {problem}"))
            self._problems[node] = problems
        for time, status in block.statuses:
            self._note_status(time, status)

    def require_race(self) -> None:
        if self._course is None or not (self._series["odom"] and self._series["pose"]):
            raise InputError("it has no race in it: maze, odom and pose must all have messages")

    def finish(self, setup: Setup) -> Recording:
        self.require_race()
        assert self._course
        first = float(self._series["odom"][0].t[0])
        epoch = first if first > _WALL_CLOCK else 0.0
        events = [event._replace(time=event.time - epoch) for event in self._events]
        table = partial(self._table, epoch=epoch)
        return Recording(
            setup=setup,
            epoch=epoch,
            course=self._course,
            odometry=table("odom"),
            gyro=table("imu"),
            ranges={sensor.name: table(f"ir/{sensor.name}") for sensor in setup.robot.sensors},
            commands=table("cmd_vel"),
            estimate=table("pose"),
            covariance=table("pose_with_covariance", {name: name for name in COVARIANCE}),
            reference=table("motion/state", REFERENCE_FIELDS),
            motion=table("motion/state", {name: name for name in STATUS_FIELDS}),
            truth=table("sim/truth"),
            walls=self._walls.table(epoch),
            beliefs=self._beliefs.table(epoch),
            plans=[
                (time - epoch, plan.starting_at(plan.t[0] - epoch)) for time, plan in self._plans
            ],
            events=sorted(events, key=lambda event: event.time),
            status=self._status,
        )

    def _note_status(self, time: float, status: Status) -> None:
        before, self._status = self._status, status
        for number in range(len(before.run_times) if before else 0, len(status.run_times)):
            text = f"run {number + 1}: {status.run_times[number]:.3f} s"
            self._events.append(Event(time, EventKind.RUN, text))
        if status.running and not (before and before.phase == status.phase):
            self._events.append(Event(time, EventKind.PHASE, status.phase))
        if before and before.running and not status.running:
            kind = EventKind.FINISHED if status.finished else EventKind.FAILED
            self._events.append(Event(time, kind, status.message))

    def _table(self, topic: str, columns: dict[str, str] | None = None, *, epoch: float) -> Table:
        """Some `columns` under new names, or all. After a simulator's reset, only what followed."""
        stream = STREAMS.get(topic, RANGE)
        empty = table_of(**dict.fromkeys(("t", *stream.fields), ()))
        rows = np.concatenate([empty, *self._series[topic]])
        resets = np.flatnonzero(np.diff(rows["t"]) < -_RESET) + 1
        rows = rows[resets.max(initial=0) :]
        order = np.argsort(rows["t"], kind="stable")
        columns = columns or {name: name for name in stream.fields}
        kept = {new: rows[old][order] for new, old in columns.items()}
        if (yaw := kept.get("yaw")) is not None:  # a quaternion has lost the whole turns
            yaw[np.isfinite(yaw)] = np.unwrap(yaw[np.isfinite(yaw)])
        return table_of(t=rows["t"][order] - epoch, **kept)
