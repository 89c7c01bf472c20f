"""Use each IR reading three ways: on the walls, on the pose, and on the sensor's own health."""

import math

from micromouse.jit import kernel
from micromouse.mapping.beam import find_faces, likelihood, outlier_likelihood, wall_odds
from micromouse.mapping.belief import KNOWN, READING, add_evidence
from micromouse.mapping.edges import MEMORY, watch_edges
from micromouse.mapping.pose_filter import (
    CLOCK_JUMP,
    IR_SCALE,
    YAW,
    X,
    Y,
    correct,
    pose_at,
    variance,
)
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import Lattice
from micromouse.records import Record, Records, record, records
from micromouse.robot import Robot

HEALTHY, INVALID, STUCK, BLIND = range(4)
_PATIENCE = 12  # bad readings in a row before a sensor is reported
# Errors of pose repeat from one reading to the next, so weak hints must not add up to a wall.
_DECISIVE = 30.0
_LOST = 0.6  # share of recent readings that fit no wall


def new_sensors(robot: Robot) -> Records:
    return records(
        [
            {
                "x": sensor.x,
                "y": sensor.y,
                "cos": math.cos(sensor.yaw),
                "sin": math.sin(sensor.yaw),
                "min_range": sensor.min_range,
                "max_range": sensor.max_range,
                "folds_back": sensor.folds_back,
                "jitter": 0.4 * max(sensor.period, 0.3 / robot.control_rate),
                "wall": robot.wall,
                "noise": robot.cell / 120,
                "noise_of_range": 0.03,
                "stamp": -math.inf,  # of its last reading
                "value": math.nan,  # its last distance, and the odometer's travel when it was new
                "since": 0.0,
                "health": HEALTHY,
                "strikes": 0,
                "surprises": 0,  # readings in a row of something where the map has nothing
                **MEMORY,
            }
            for sensor in robot.sensors
        ]
    )


def new_watch(robot: Robot) -> Record:
    """What all the sensors together say about the robot's situation."""
    return record(
        revision=0,
        misfit=0.0,
        # A wild reading or two prove nothing, and a fast robot takes many more of them.
        proof=max(3, round(0.012 * robot.control_rate)),
        seen_at=-math.inf,
        obstacle_at=-math.inf,
        lost_at=-math.inf,
    )


@kernel
def fuse(
    watch: Record,
    sensors: Records,
    faces: Records,
    odometer: Record,
    mean: Floats,
    covariance: Floats,
    history: Floats,
    log_odds: Floats,
    lattice: Lattice,
    stamps: Floats,
    ranges: Floats,
) -> tuple[tuple[float, float, float], int, float, float, float]:
    """Take in the readings that are new. Returns the pose and the watch's findings."""
    for i in range(len(sensors)):
        sensor, reading, state = sensors[i], ranges[i], IR_SCALE + i
        if not math.isfinite(stamps[i]) or sensor.stamp - CLOCK_JUMP < stamps[i] <= sensor.stamp:
            continue
        x, y, yaw = pose_at(odometer, mean, history, stamps[i])
        if math.isnan(x):
            continue
        sensor.stamp = stamps[i]
        previous = sensor.value
        usable = _is_usable(sensor, reading, odometer.travel)
        if sensor.health == HEALTHY and sensor.strikes == 0:
            watch.seen_at = odometer.time
        if not usable:
            continue
        count = find_faces(faces, sensor, odometer, log_odds, covariance, x, y, yaw)
        if sensor.folds_back and _too_near(faces, count, sensor):
            continue
        scale = 1 + mean[state]
        total = likelihood(
            faces, count, sensor, covariance, scale, covariance[state, state], reading
        )
        fits = total > 5 * outlier_likelihood(sensor, reading)
        if reading == math.inf:
            if not fits:
                _strike(sensor, BLIND)
            elif sensor.health != BLIND:
                sensor.strikes, sensor.health = 0, HEALTHY
            sensor.surprises = 0
        else:
            sensor.strikes, sensor.health = 0, HEALTHY
            steady = abs(reading - previous) < 0.15 * reading + 2 * abs(odometer.v) * odometer.tick
            sensor.surprises = 0 if fits else sensor.surprises + 1 if steady else 1
            _keep_watch(watch, sensor, odometer, covariance, fits)

        for j in range(count):
            face = faces[j]
            if watch.misfit < _LOST / 2 and sensor.health == HEALTHY:
                weight = _evidence(face, log_odds, total, reading)
                if weight:
                    watch.revision += add_evidence(log_odds, lattice, face.row, face.column, weight)
            explains = face.reached * face.solid * face.fit > 0.95 * total
            glancing = abs(face.by_x + face.by_y) > 3  # too far from linear for the filter
            if explains and not glancing and reading < 0.92 * sensor.max_range:
                # When the pose is vague a wild reading may pass for true: none may settle it alone.
                doubt = variance(covariance, face.by_x, face.by_y, face.by_yaw)
                correct(
                    mean,
                    covariance,
                    reading - scale * face.distance,
                    max(face.noise, 4 * doubt),
                    scale * face.by_x,
                    scale * face.by_y,
                    scale * face.by_yaw,
                    state,
                    face.distance,
                )
        if count:
            watch_edges(sensor, faces[0], reading, odometer.cell, mean, covariance)
    pose = mean[X], mean[Y], mean[YAW]
    return pose, watch.revision, watch.seen_at, watch.obstacle_at, watch.lost_at


@kernel
def _is_usable(sensor: Record, reading: float, travel: float) -> bool:
    """REP 117: +inf is no return; -inf is too near and NaN is an error, and neither has a place."""
    if reading == math.inf:
        return True
    if not (reading > 0 and sensor.min_range <= reading <= sensor.max_range):
        _strike(sensor, INVALID)
        return False
    if reading == sensor.value:  # a live sensor flickers, so a repeat is no news
        if travel - sensor.since > 1:
            _strike(sensor, STUCK)
        return False
    sensor.value, sensor.since = reading, travel
    return True


@kernel
def _strike(sensor: Record, fault: int) -> None:
    sensor.strikes += 1
    if sensor.strikes >= _PATIENCE:
        sensor.health = fault


@kernel
def _too_near(faces: Records, count: int, sensor: Record) -> bool:
    """Whether a wall may be so near that the sensor reads it as far."""
    for i in range(count):
        if faces[i].distance < 1.15 * sensor.min_range and faces[i].solid > 0.05:
            return True
    return False


@kernel
def _evidence(face: Record, log_odds: Floats, total: float, reading: float) -> float:
    """What the reading adds to the log odds of the face's wall."""
    odds = wall_odds(face, log_odds, total)
    if 1 / _DECISIVE < odds < _DECISIVE or face.share < 0.5:
        return 0.0
    if reading < math.inf:
        return READING if odds > 1 else -READING
    # No return is also what a dead sensor gives, so it counts less, and not against a known wall.
    return -0.7 * READING if odds < 1 and log_odds[face.row, face.column] < 2 * KNOWN else 0.0


@kernel
def _keep_watch(
    watch: Record, sensor: Record, odometer: Record, covariance: Floats, fits: bool
) -> None:
    if sensor.surprises >= watch.proof and sensor.cos > 0.7:
        watch.obstacle_at = odometer.time
    # One sensor that sees something odd must not outvote the rest.
    if sensor.surprises <= 8 * watch.proof or odometer.still > 0.1:
        watch.misfit += ((0.0 if fits else 1.0) - watch.misfit) / (8 * watch.proof)
    if watch.misfit > _LOST:
        watch.lost_at = odometer.time
        # Doubt the pose, a little more with each reading, until the walls fit again.
        for axis, most in ((X, odometer.cell / 6), (Y, odometer.cell / 6), (YAW, 0.2)):
            if covariance[axis, axis] < most**2:
                covariance[axis, axis] += most**2 / 50
