"""Running a mapper again over recorded sensors, to try a calibration or a localiser.

The robot drives as it drove: nothing that the new mapper finds can steer it.
"""

import math
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from micromouse.errors import InputError
from micromouse.faults import NO_FAULT, USER_FAULTS, Cause, Failure
from micromouse.hardware.curves import reading_at, to_range
from micromouse.mapping.mapper import Mapper
from micromouse.mapping.plugin import make_mapper
from micromouse.maze.geometry import Floats, Pose, cell_pose
from micromouse.pipeline.estimator import Estimator
from micromouse.pipeline.synchroniser import Synchroniser
from micromouse.plugins.session import Session
from micromouse.recording.block import Table, belief_period, percent, table_of, upper_triangle
from micromouse.recording.collector import UNSEEN_PERCENT, Changes
from micromouse.recording.recording import Event, EventKind, Recording
from micromouse.robot.description import Robot, Sensor

_SAME_TIME = 1e-6  # s between stamps that differ only by rounding


def rerun(recording: Recording, robot: Robot | None = None, mapper: Any = Mapper) -> Recording:
    """The recording with the estimate, map and hazards of a new mapper: a class, or its name.

    With another `robot`, the readings are first made what its curves and wheels would have given.
    If the mapper raises, hangs or gives a bad answer, this raises `faults.Failure`.
    """
    if robot is not None:
        recording = _recalibrated(recording, robot)
    with closing(Session()) as session, session.active():
        made = make_mapper(mapper, recording.course, recording.setup.robot, monitored=False)
        again = _Rerun(Estimator(made, recording.setup.robot), recording)
        _play(recording, Synchroniser(recording.setup.robot, again.tick))
        return again.result()


def _play(recording: Recording, inputs: Synchroniser) -> None:
    """Hand over every reading in the order of the stamps, with each tick's odometry last."""
    tables = enumerate(recording.ranges.values())
    streams = [(partial(inputs.add_range, i), table[["t", "range"]], 0.0) for i, table in tables]
    if recording.setup.robot.gyro:
        streams.append((partial(inputs.add_yaw_rate), recording.gyro, 0.0))
    streams.append((partial(inputs.add_odometry), recording.odometry, _SAME_TIME))
    readings = [(add, row) for add, table, _ in streams for row in table.tolist()]
    order = np.concatenate([table["t"] + later for _, table, later in streams]).argsort(
        kind="stable"
    )
    for add, row in map(readings.__getitem__, order.tolist()):
        add(*row)
    inputs.flush()


class _Rerun:
    """Steps a mapper, and notes what a recording keeps of one."""

    def __init__(self, estimator: Estimator, recording: Recording) -> None:
        self._estimator, self._recording = estimator, recording
        self._restarts, self._maze = _restarts(recording), recording.course
        self._poses: list[tuple[float, ...]] = []
        self._covariances: dict[float, Floats] = {}
        self._hazard, self._look_at = NO_FAULT, -math.inf
        self._walls, self._beliefs = Changes(), Changes(UNSEEN_PERCENT)
        self._walls.add(recording.odometry.t[0], self._maze.lattice)
        self._events = [event for event in recording.events if event.kind is not EventKind.HAZARD]

    def tick(self, now: float, odometry: Pose, rate: float, stamps: Floats, ranges: Floats) -> None:
        mapper = self._estimator.mapper
        if now in self._restarts:
            mapper.restart()
        estimate = self._estimator.step(now, odometry, rate, stamps, ranges)
        self._poses.append((now, *estimate.pose))
        if mapper.maze is not self._maze:
            self._maze = mapper.maze
            self._walls.add(now, mapper.maze.lattice)
        if now >= self._look_at:
            self._look_at = now + belief_period(self._recording.setup.robot)
            self._covariances[now] = mapper.covariance
            self._beliefs.add(now, percent(mapper.probabilities))
        before, hazard = self._hazard, estimate.hazard
        if hazard.cause in USER_FAULTS:
            raise Failure(hazard)
        if hazard and hazard != before and hazard.cause is not Cause.STARTING:
            self._events.append(Event(now, EventKind.HAZARD, hazard.text, hazard.cause))
        self._hazard = hazard

    def result(self) -> Recording:
        t, x, y, yaw = np.reshape(self._poses, (-1, 4)).T
        triangles = upper_triangle(np.reshape([*self._covariances.values()], (-1, 3, 3)))
        return replace(
            self._recording,
            estimate=table_of(t=t, x=x, y=y, yaw=np.unwrap(yaw)),
            covariance=table_of(t=[*self._covariances], **triangles),
            walls=self._walls.table(),
            beliefs=self._beliefs.table(),
            events=sorted(self._events, key=lambda event: event.time),
        )


def _restarts(recording: Recording) -> set[float]:
    """The stamps of odometry at which the robot had been carried back: its estimate leapt there."""
    estimate, course, pitch = recording.estimate, recording.course, recording.setup.robot.cell
    x, y, _ = cell_pose(course.start, course.heading, pitch)
    leapt = np.hypot(np.diff(estimate.x), np.diff(estimate.y)) > pitch / 2
    home = np.hypot(estimate.x - x, estimate.y - y)[1:] < pitch / 4
    times = recording.odometry.t
    rows = np.searchsorted(times, estimate.t[1:][leapt & home] - _SAME_TIME)
    return set(times[rows[rows < len(times)]].tolist())


def _recalibrated(recording: Recording, robot: Robot) -> Recording:
    old = recording.setup.robot
    before = {sensor.name: sensor for sensor in old.sensors}
    if missing := [sensor.name for sensor in robot.sensors if sensor.name not in before]:
        raise InputError(
            f"the recording has no sensor {', '.join(missing)}: its robot has {', '.join(before)}"
        )
    if not math.isclose(robot.cell, old.cell, rel_tol=0.05):
        raise InputError(f"the recording is in cells of {old.cell:g} m, and not {robot.cell:g} m")
    return replace(
        recording,
        setup=replace(recording.setup, robot=robot),
        odometry=_with_wheels(recording.odometry, old, robot),
        ranges={
            sensor.name: _with_curve(recording.ranges[sensor.name], before[sensor.name], sensor)
            for sensor in robot.sensors
        },
    )


def _with_curve(table: Table, old: Sensor, new: Sensor) -> Table:
    """Back through the old curve to counts, and on through the new. Out of range stays so."""
    if old.curve is None or new.curve is None or old.curve == new.curve:
        return table
    table = table.copy()
    finite = np.isfinite(table.range)
    distances = table.range[finite].tolist()
    table.range[finite] = [to_range(new, reading_at(old.curve, value)) for value in distances]
    return table


def _with_wheels(table: Table, old: Robot, new: Robot) -> Table:
    """The same encoder counts, added up for other wheels and another track."""
    along = (new.wheel_radius / new.encoder_counts) / (old.wheel_radius / old.encoder_counts)
    about = along * old.track / new.track
    if along == about == 1:
        return table
    yaw: Floats = table.yaw[0] + about * (table.yaw - table.yaw[0])
    swing = yaw - table.yaw  # each step is turned by as much as the heading has been
    steps = along * np.diff(table.x + 1j * table.y) * np.exp(0.5j * (swing[1:] + swing[:-1]))
    place = table.x[0] + 1j * table.y[0] + np.concatenate(([0], steps.cumsum()))
    v, w = along * table.v, about * table.w
    return table_of(t=table.t, x=place.real, y=place.imag, yaw=yaw, v=v, w=w)
