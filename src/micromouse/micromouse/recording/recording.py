"""A whole recording, as numpy arrays."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from micromouse.contest.failure import (
    GAVE_UP,
    TOUCHED,
    Diagnosis,
    Moment,
    explain_contact,
    explain_stop,
    impact,
)
from micromouse.contest.status import Status
from micromouse.faults import Cause
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import Maze
from micromouse.recording.block import Table
from micromouse.recording.setup import Setup
from micromouse.trajectory.trajectory import Trajectory


class EventKind(Enum):
    PHASE = "phase"  #: one begins
    RUN = "run"  #: the goal is entered, and a run is timed
    FAULT = "fault"  #: motion gives up a trajectory
    HAZARD = "hazard"  #: the mapper forbids driving
    PROBLEM = "problem"  #: any other that a node reports
    CONTACT = "contact"
    FINISHED = "finished"
    FAILED = "failed"


class Event(NamedTuple):
    time: float
    kind: EventKind
    text: str
    cause: Cause = Cause.NONE


@dataclass(frozen=True, eq=False)
class Recording:
    """Times are in seconds from `epoch`. What was not recorded is an empty table."""

    setup: Setup
    epoch: float  #: 0 on a simulator's clock, and otherwise the Unix time of the first odometry
    course: Maze  #: the first map
    odometry: Table  #: t, x, y, yaw, v, w
    gyro: Table  #: t, w
    ranges: dict[str, Table]  #: t, range; by the sensor's name
    commands: Table  #: t, v, w
    estimate: Table  #: t, x, y, yaw
    covariance: Table  #: t, xx, xy, xyaw, yy, yyaw, yawyaw
    reference: Table  #: t, x, y, yaw, v, w; NaN unless a trajectory is being followed
    motion: Table  #: t, busy, worst_error, behind, uncertainty
    truth: Table  #: t, x, y, yaw, v, w
    walls: Table  #: t, row, column, value: each change of the lattice since `course`
    beliefs: Table  #: t, row, column, value: each change of a wall's percentage, from 50
    plans: list[tuple[float, Trajectory]]  #: each with the time at which motion took it up
    events: list[Event]
    status: Status | None = None  #: the last that the race gave

    def maze_at(self, time: float = np.inf) -> Maze:
        """The robot's map at that time; by default, its last."""
        lattice = self.course.lattice.copy()
        for _, row, column, state in self.walls[self.walls.t <= time].tolist():
            lattice[row, column] = state
        return replace(self.course, lattice=lattice)

    @property
    def ending(self) -> str:
        """How the last race ended, in words."""
        if self._events(EventKind.CONTACT):
            return TOUCHED
        marks = [
            e
            for e in self.events
            if e.kind in (EventKind.PHASE, EventKind.FINISHED, EventKind.FAILED)
        ]
        if not marks:
            return "no race began"
        last = marks[-1]
        return f"cut short in the {last.text}" if last.kind is EventKind.PHASE else last.text

    @property
    def failure(self) -> Diagnosis | None:
        """The first contact explained or, if there was none, the last race that failed."""
        robot, true_maze = self.setup.robot, self.setup.true_maze
        contacts, failed = (self._events(kind) for kind in (EventKind.CONTACT, EventKind.FAILED))
        if contacts and true_maze and len(self.truth):
            time = contacts[0].time
            row = max(int(np.searchsorted(self.truth.t, time - 1e-6)) - 1, 0)
            moment = impact(self._moment(self.truth.t[row]), self._moment(time), robot)
            return explain_contact(moment, robot, true_maze, self.maze_at(time))
        if not failed:
            return None
        # A fault counts if the robot never set off again.
        end = failed[-1].time
        set_off = max((time for time, _ in self.plans if time <= end), default=-np.inf)
        faults = [fault for fault in self._events(EventKind.FAULT) if set_off <= fault.time <= end]
        time, cause = (faults[0].time, faults[0].cause.name.lower()) if faults else (end, GAVE_UP)
        return explain_stop(self._moment(time), cause, robot)

    @property
    def failure_message(self) -> str:
        """What `failure` explains; empty if there is none."""
        if self._events(EventKind.CONTACT):
            return TOUCHED
        return "".join(event.text for event in self._events(EventKind.FAILED)[-1:])

    def _events(self, kind: EventKind) -> list[Event]:
        return [event for event in self.events if event.kind is kind]

    def _moment(self, time: float) -> Moment:
        def pose(table: Table) -> list[float] | None:
            values = [float(sample(table, name, time)) for name in ("x", "y", "yaw")]
            return values if np.isfinite(values).all() else None

        phases = [event.text for event in self._events(EventKind.PHASE) if event.time < time]
        speed = float(sample(self.truth if len(self.truth) else self.odometry, "v", time))
        estimate = pose(self.estimate) or list(self.estimate[0])[1:]
        phase = phases[-1] if phases else "race"
        return Moment(time, phase, speed, estimate, pose(self.reference), pose(self.truth))


def sample(table: Table, column: str, times: Floats | float) -> Floats:
    """A column at other times, along straight lines between its rows; NaN if it has none."""
    if not len(table):
        return np.full(np.shape(times), np.nan)
    return np.interp(times, table.t, table[column])


def newest(table: Table, column: str, times: Floats) -> Floats:
    """A column's last value at or before each time; NaN before its first."""
    rows = np.searchsorted(table.t, times + 1e-6)  # a stamp is rounded to nanoseconds
    return np.concatenate(([np.nan], table[column]))[rows]
