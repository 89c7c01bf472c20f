"""Use each IR reading three ways: on the walls, on the pose, and on the sensor's own health."""

import math

from micromouse.jit import kernel
from micromouse.mapping.beam import find_faces, likelihood, outlier_likelihood, wall_odds
from micromouse.mapping.belief import KNOWN, READING, add_evidence
from micromouse.mapping.health import LOST, SYMPTOMS, is_usable, keep_watch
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
from micromouse.mapping.posts import MEMORY, sight_bare_post, watch_edges
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import Lattice
from micromouse.records import Record, Records, records
from micromouse.robot.description import Robot

# Errors of pose repeat from one reading to the next, so weak hints must not add up to a wall.
_DECISIVE = 30.0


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
                **SYMPTOMS,
                **MEMORY,
            }
            for sensor in robot.sensors
        ]
    )


@kernel
def fuse(
    boxed_watch: Records,
    sensors: Records,
    faces: Records,
    boxed_odometer: Records,
    mean: Floats,
    covariance: Floats,
    history: Floats,
    log_odds: Floats,
    lattice: Lattice,
    stamps: Floats,
    ranges: Floats,
) -> tuple[tuple[float, float, float], int, float, float, float]:
    """Take in the readings that are new. Returns the pose and the watch's findings."""
    watch, odometer = boxed_watch[0], boxed_odometer[0]
    for i in range(len(sensors)):
        sensor, reading, state = sensors[i], ranges[i], IR_SCALE + i
        if not math.isfinite(stamps[i]) or sensor.stamp - CLOCK_JUMP < stamps[i] <= sensor.stamp:
            continue
        x, y, yaw = pose_at(odometer, mean, history, stamps[i])
        if math.isnan(x):
            continue
        sensor.stamp, previous = stamps[i], sensor.value
        if not is_usable(watch, sensor, odometer, reading):
            continue
        count = find_faces(faces, sensor, odometer, log_odds, covariance, x, y, yaw)
        scale = 1 + mean[state]
        total = likelihood(
            faces, count, sensor, covariance, scale, covariance[state, state], reading
        )
        plausible, on_a_face, too_near = 5 * outlier_likelihood(sensor, reading), False, False
        for j in range(count):
            on_a_face |= faces[j].fit > 10 * plausible
            too_near |= faces[j].distance < 1.15 * sensor.min_range and faces[j].solid > 0.05
        if too_near and sensor.folds_back:  # it would read the wall as far
            continue
        if not keep_watch(watch, sensor, odometer, reading, previous, total > plausible, on_a_face):
            continue
        if watch.misfit > LOST:
            _doubt_pose(covariance, odometer.cell)

        explained = reading >= 0.92 * sensor.max_range  # near its limit, only short errors show
        for j in range(count):
            face = faces[j]
            weight = _evidence(face, log_odds, total, reading) if watch.misfit < LOST / 2 else 0.0
            if weight:
                watch.revision += add_evidence(log_odds, lattice, face.row, face.column, weight)
            explains = face.reached * face.solid * face.fit > 0.95 * total
            glancing = abs(face.by_x + face.by_y) > 3  # too far from linear for the filter
            if explains and not glancing and not explained:
                explained = True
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
        if not explained:
            sight_bare_post(sensor, reading, (x, y, yaw), odometer.cell, log_odds, mean, covariance)
        if count:
            watch_edges(sensor, faces[0], reading, odometer.cell, mean, covariance)
    pose = mean[X], mean[Y], mean[YAW]
    return pose, watch.revision, watch.seen_at, watch.obstacle_at, watch.lost_at


@kernel
def _evidence(face: Record, log_odds: Floats, total: float, reading: float) -> float:
    """What the reading adds to the log odds of the face's wall."""
    if face.share < 0.5:
        return 0.0
    odds = wall_odds(face, log_odds, total)
    if 1 / _DECISIVE < odds < _DECISIVE:
        return 0.0
    if reading < math.inf:
        return READING if odds > 1 else -READING
    # No return is also what a dead sensor gives. So it counts less, never against a wall that has
    # been well seen, and no further than a few true readings can undo.
    return (
        -0.7 * READING if odds < 1 and -KNOWN < log_odds[face.row, face.column] < 2 * KNOWN else 0.0
    )


@kernel
def _doubt_pose(covariance: Floats, cell: float) -> None:
    """A little more with each reading, until the walls fit again."""
    for axis, most in ((X, cell / 6), (Y, cell / 6), (YAW, 0.2)):
        if covariance[axis, axis] < most**2:
            covariance[axis, axis] += most**2 / 50
