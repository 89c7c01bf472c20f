"""Running a mapper again over recorded sensors, to try a calibration or a localiser.

The robot drives as it drove: nothing that the new mapper finds can steer it.
"""

import math
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from micromouse.control.differences import Repeats
from micromouse.errors import InputError
from micromouse.faults import NO_FAULT, USER_FAULTS, Cause, Failure
from micromouse.hardware.curves import reading_at, to_range
from micromouse.mapping.gyro import Gyro
from micromouse.mapping.mapper import Mapper
from micromouse.mapping.plugin import make_mapper
from micromouse.maze.geometry import Floats, cell_pose
from micromouse.plugins.session import Session
from micromouse.recording.block import Table, belief_period, percent, table_of, upper_triangle
from micromouse.recording.collector import UNSEEN_PERCENT, Changes
from micromouse.recording.recording import Event, Kind, Recording, newest
from micromouse.robot.description import Robot, Sensor


def rerun(recording: Recording, robot: Robot | None = None, mapper: Any = Mapper) -> Recording:
    """The recording with the estimate, map and hazards of a new mapper: a class, or its name.

    With another `robot`, the readings are first made what its curves and wheels would have given.
    If the mapper raises, hangs or gives a bad answer, this raises `faults.Failure`.
    """
    if robot is not None:
        recording = _recalibrated(recording, robot)
    with closing(Session()) as session, session.active():
        made = make_mapper(mapper, recording.course, recording.setup.robot, monitored=False)
        return _mapped_by(made, recording)


def _mapped_by(mapper: Mapper, recording: Recording) -> Recording:
    robot, maze, times = recording.setup.robot, recording.course, recording.odometry.t
    stamps, ranges = _readings(recording)
    rates, restarts, repeats = _yaw_rates(recording), _restarts(recording), Repeats(robot)
    poses, covariances, hazard, look_at = [], {}, NO_FAULT, -math.inf
    walls, beliefs = Changes(), Changes(UNSEEN_PERCENT)
    walls.add(times[0], maze.lattice)
    events = [event for event in recording.events if event.kind is not Kind.HAZARD]
    for i, (now, *odometry) in enumerate(recording.odometry[["t", "x", "y", "yaw"]].tolist()):
        if i in restarts:
            mapper.restart()
        mapper.move(now, *repeats.drop(now, odometry), rates[i])
        mapper.sense(stamps[i], ranges[i])
        poses.append(mapper.pose)
        if mapper.maze is not maze:
            maze = mapper.maze
            walls.add(now, maze.lattice)
        if now >= look_at:
            look_at, covariances[now] = now + belief_period(robot), mapper.covariance
            beliefs.add(now, percent(mapper.probabilities))
        before, hazard = hazard, mapper.hazard(now)
        if hazard.cause in USER_FAULTS:
            raise Failure(hazard)
        if hazard and hazard != before and hazard.cause is not Cause.STARTING:
            events.append(Event(now, Kind.HAZARD, hazard.text, hazard.cause))
    x, y, yaw = np.transpose(poses)
    triangles = upper_triangle(np.array([*covariances.values()]))
    return replace(
        recording,
        estimate=table_of(t=times, x=x, y=y, yaw=np.unwrap(yaw)),
        covariance=table_of(t=[*covariances], **triangles),
        walls=walls.table(),
        beliefs=beliefs.table(),
        events=sorted(events, key=lambda event: event.time),
    )


def _readings(recording: Recording) -> tuple[Floats, Floats]:
    """At each odometry, a row of the sensors' newest stamps, and one of their ranges."""
    times, tables = recording.odometry.t, recording.ranges.values()
    stamps = np.column_stack([newest(table, "t", times) for table in tables])
    stamps[np.isnan(stamps)] = -np.inf
    return stamps, np.column_stack([newest(table, "range", times) for table in tables])


def _yaw_rates(recording: Recording) -> list[float]:
    """At each odometry, as the mapper's node takes them."""
    gyro, rates, taken = Gyro(), [], 0
    samples = recording.gyro.tolist() if recording.setup.robot.gyro else []
    for now in recording.odometry.t.tolist():
        while taken < len(samples) and samples[taken][0] <= now + 1e-6:
            gyro.add(*samples[taken])
            taken += 1
        rates.append(gyro.take(now))
    return rates


def _restarts(recording: Recording) -> set[int]:
    """The rows of odometry at which the robot had been carried back: its estimate leapt there."""
    estimate, course, pitch = recording.estimate, recording.course, recording.setup.robot.cell
    x, y, _ = cell_pose(course.start, course.heading, pitch)
    leapt = np.hypot(np.diff(estimate.x), np.diff(estimate.y)) > pitch / 2
    home = np.hypot(estimate.x - x, estimate.y - y)[1:] < pitch / 4
    return set(np.searchsorted(recording.odometry.t, estimate.t[1:][leapt & home] - 1e-6).tolist())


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
