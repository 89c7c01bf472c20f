"""Use each IR reading three ways: on the walls, on the pose, and on the sensor's own health.

The reading depends on the state x only through the sensor's view, A x. `association` gives the
update of the view as g and G, and with B = P Aᵀ that of the whole state is

    x += η B g        P -= η B G Bᵀ

where η ≤ 1 allows for the model's errors being the same in readings taken close together.
"""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.mapping import health, readings
from micromouse.mapping.association import (
    COVARIANCE,
    INFORMATION,
    MEAN,
    SCORE,
    decide_walls,
    explain,
    is_plausible,
    wall_odds,
)
from micromouse.mapping.belief import FIXED, READING, SURE, add_evidence
from micromouse.mapping.pose_filter import (
    AIM,
    CLOCK_JUMP,
    DARKNESS,
    DELAY,
    GAIN,
    ODOMETRY_LAG,
    PER_SENSOR,
    SENSORS,
    SHADE,
    WIDTH,
    YAW,
    X,
    Y,
    decorrelate,
    motion_at,
    position_deviation,
)
from micromouse.mapping.sensor_model import (
    VIEW,
    VIEW_AXIS,
    VIEW_GAIN,
    VIEW_WIDTH,
    VIEW_X,
    VIEW_Y,
    arm,
    optics,
)
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import Lattice
from micromouse.records import Record, Records, records
from micromouse.robot.description import Robot

# Errors of pose repeat from one reading to the next, so weak hints must not add up to a wall.
_FOR_A_WALL, _AGAINST_A_WALL = 10.0, 1 / 20  # odds; a false opening is the more dangerous
_EARLY_AGAINST = 1 / 125  # the same, for a return from beyond it, before the sensors are learnt
_LEAST_SHARE = 0.2  # of the beam; what only its fringe touches is too unsure to map
_SWEEPING, _FAR_OFF, _CALIBRATED = 1.5, 1.1, 25  # rad/s, cells away, and cells driven
_FAINTEST = 0.96  # of its range; beyond, noise and posts are enough to make a reading
_WALL_SHADE = 0.035  # of a reflective sensor's range, from one wall to the next
_WALL_PLACE = 0.004  # cells
_SHADE_LENGTH = 0.7  # cells that the spot moves before a wall's errors are another's
_MODEL_LENGTH = 0.07  # the same for the errors of the model itself
_LEAST_STEP, _LONGEST_GAP = 1 / 50, 0.019  # cells and seconds between readings worth using
_CALM_STRIDES = 5  # times as much, along a plain wall that is known
_MOST_TRUST = 0.7  # η; even a reading that fits may be wild
_GUESS_TRUST = 0.3  # its factor, when a wall had to be guessed


def new_sensors(robot: Robot) -> tuple[Records, Floats]:
    """What is known and remembered of each sensor, and its readings that wait their turn."""
    rows = [
        {
            "x": sensor.x,
            "y": sensor.y,
            "yaw": sensor.yaw,
            "min_range": sensor.min_range,
            "max_range": sensor.max_range,
            "period": sensor.period,
            "folds_back": sensor.folds_back,
            # At the last reading that was used: its stamp and range, and the odometer's totals
            "used_at": -math.inf,
            "used": 0.0,
            "is_calm": False,
            "distance": 0.0,
            "rotation": 0.0,
            **optics(sensor, robot),
            **readings.QUEUE_STATE,
            **health.SYMPTOMS,
        }
        for sensor in robot.sensors
    ]
    return records(rows), readings.new_queues(len(rows))


@kernel
def fuse(
    boxed_watch: Records,
    boxed_found: Records,
    view: Floats,
    boxed_beam: Records,
    slices: Records,
    hits: Records,
    walls: Records,
    sensors: Records,
    queues: Floats,
    boxed_odometer: Records,
    mean: Floats,
    covariance: Floats,
    history: Floats,
    log_odds: Floats,
    lattice: Lattice,
    stamps: Floats,
    ranges: Floats,
) -> tuple[tuple[float, float, float], float, int, float, int, float]:
    """Take in the readings that are new.

    Returns the pose, its deviation, the map's revision, when a sensor was last sound, and the last
    alarm with its time.
    """
    watch, found, beam, odometer = boxed_watch[0], boxed_found[0], boxed_beam[0], boxed_odometer[0]
    for number in range(len(sensors)):
        sensor, queue, first = sensors[number], queues[number], SENSORS + PER_SENSOR * number
        readings.enqueue(sensor, queue, odometer, stamps[number], ranges[number])
        while sensor.taken < sensor.queued:
            stamp, reading = readings.oldest(sensor, queue)
            time = stamp + mean[ODOMETRY_LAG] - mean[first + DELAY]
            if odometer.tick < time - odometer.time < CLOCK_JUMP:
                break
            sensor.taken += 1
            if health.is_no_return(sensor, reading):
                reading = math.inf
            if not health.is_usable(watch, sensor, odometer, reading):
                continue
            distance = min(reading, sensor.farthest)
            step = _step(sensor, odometer, distance)
            if not _is_due(sensor, stamp, distance, step):
                continue
            motion = motion_at(odometer, mean, history, min(time, odometer.time + odometer.tick))
            if math.isnan(motion[0]):
                continue
            previous = sensor.used
            _move_spot(sensor, first, odometer, mean, covariance, stamp, distance)
            readings.recall_wall_end(sensor, odometer, covariance, previous)

            shared = _look(view, sensor, first, odometer, mean, covariance, motion, distance)
            beam.sure, beam.is_decided = SURE, False
            explain(found, view, sensor, beam, slices, hits, walls, log_odds, reading)
            fits = is_plausible(found)
            if not fits:  # see whether walls other than the map's could explain it
                beam.sure = FIXED / 2
                explain(found, view, sensor, beam, slices, hits, walls, log_odds, reading)
            fits_a_wall = is_plausible(found)
            sensor.is_calm = fits and not watch.is_checking and _is_plain(beam, walls)
            if sensor.folds_back and beam.nearest < 1.15 * sensor.min_range:  # it reads that as far
                continue
            health.check_movement(watch, sensor, odometer, found, motion[2])
            if not health.keep_watch(watch, sensor, odometer, found, previous, fits, fits_a_wall):
                continue

            if watch.misfit > health.LOST / 2:
                _widen(covariance, odometer)
            # Until its movement is checked, the robot may not really be turning.
            elif odometer.still > health.AT_REST or not watch.is_checking:
                is_faint = _is_faint(sensor, odometer, reading, motion[4])
                against = _odds_for_an_opening(odometer, found)
                watch.revision += _map(
                    found, beam, walls, log_odds, lattice, fits, is_faint, against
                )
            if fits and distance < sensor.blurred_from:
                beam.is_decided, is_guess = decide_walls(found, beam, walls)
                if beam.is_decided:
                    explain(found, view, sensor, beam, slices, hits, walls, log_odds, reading)
                _correct(view, shared, mean, covariance, found, step, is_guess)
                _learn_noise(sensor, found)
    # Sensors that are noisier than they should be are a sign that all else is less exact, too.
    roughness = 0.0
    for number in range(len(sensors)):
        roughness += sensors[number].noise_scale / len(sensors)
    pose = mean[X], mean[Y], mean[YAW]
    deviation = position_deviation(covariance) * math.sqrt(roughness)
    return pose, deviation, watch.revision, watch.seen_at, watch.alarm, watch.alarm_at


@kernel
def _step(sensor: Record, odometer: Record, distance: float) -> float:
    """The most, in cells, that the spot has moved since the last reading that was used."""
    swept = distance * (odometer.rotation - sensor.rotation)
    return (odometer.distance - sensor.distance + swept) / odometer.cell


@kernel
def _is_due(sensor: Record, stamp: float, distance: float, step: float) -> bool:
    """Readings of one spot tell little more than the first, and cost as much to explain."""
    strides = _CALM_STRIDES if sensor.is_calm and distance > 0.8 * sensor.used else 1
    is_recent = 0 <= stamp - sensor.used_at < strides * _LONGEST_GAP
    return step >= strides * _LEAST_STEP or not is_recent


@kernel
def _move_spot(
    sensor: Record,
    first: int,
    odometer: Record,
    mean: Floats,
    covariance: Floats,
    stamp: float,
    distance: float,
) -> None:
    """Forget the wall's shade, as far as the spot may have moved on to another wall.

    It does that as the beam goes sideways, or when the range jumps.
    """
    rolled = odometer.distance - sensor.distance
    moved = distance * (odometer.rotation - sensor.rotation)
    moved += rolled * max(abs(math.sin(sensor.yaw)), 0.25)
    moved += max(abs(distance - sensor.used) - rolled - 0.15 * distance, 0.0)
    decorrelate(mean, covariance, first + SHADE, math.exp(-moved / (_SHADE_LENGTH * odometer.cell)))
    sensor.used, sensor.used_at = distance, stamp
    sensor.distance, sensor.rotation = odometer.distance, odometer.rotation


@kernel
def _learn_noise(sensor: Record, found: Record) -> None:
    """The noise is whatever makes the residuals as large as they are."""
    if not found.is_far:
        scale = sensor.noise_scale * (1 + (min(found.misfit, 6.0) - 0.7) / 200)
        sensor.noise_scale = min(max(scale, 1.0), 9.0)


@kernel
def _look(
    view: Floats,
    sensor: Record,
    first: int,
    odometer: Record,
    mean: Floats,
    covariance: Floats,
    motion: tuple[float, float, float, float, float],
    distance: float,
) -> Floats:
    """Fill in the mean and covariance of the sensor's view. Returns Bᵀ = A P."""
    x, y, yaw, v, w = motion
    cos, sin = math.cos(yaw), math.sin(yaw)
    arm_x, arm_y = arm(sensor, yaw)
    jacobian_darkness = 1.0 if sensor.power == 0 else 0.0
    jacobian_shade = math.hypot(
        jacobian_darkness * _WALL_SHADE, _WALL_PLACE * odometer.cell / distance
    )
    view[MEAN, VIEW_X], view[MEAN, VIEW_Y] = x + arm_x, y + arm_y
    view[MEAN, VIEW_AXIS] = yaw + sensor.yaw + mean[first + AIM]
    view[MEAN, VIEW_GAIN] = (
        mean[first + GAIN]
        + jacobian_darkness * mean[DARKNESS]
        + jacobian_shade * mean[first + SHADE]
    )
    view[MEAN, VIEW_WIDTH] = min(max(mean[first + WIDTH], -0.8), 0.6)

    jacobian_time = v * cos - w * arm_y, v * sin + w * arm_x, w, 0.0, 0.0
    jacobian_turn = -arm_y, arm_x, 1.0, 0.0, 0.0
    jacobian_roll = cos, sin, 0.0, 0.0, 0.0
    jacobian = np.zeros((VIEW, len(mean)))  # A
    jacobian[VIEW_X, X], jacobian[VIEW_X, YAW] = 1.0, mean[Y] - y - arm_y
    jacobian[VIEW_Y, Y], jacobian[VIEW_Y, YAW] = 1.0, x + arm_x - mean[X]
    jacobian[VIEW_AXIS, YAW] = jacobian[VIEW_AXIS, first + AIM] = 1.0
    jacobian[VIEW_GAIN, first + GAIN], jacobian[VIEW_GAIN, DARKNESS] = 1.0, jacobian_darkness
    jacobian[VIEW_GAIN, first + SHADE] = jacobian_shade
    jacobian[VIEW_WIDTH, first + WIDTH] = 1.0
    for i in range(VIEW):
        jacobian[i, ODOMETRY_LAG], jacobian[i, first + DELAY] = jacobian_time[i], -jacobian_time[i]
    shared = jacobian @ covariance
    projected = shared @ jacobian.T

    # Two errors are new in each reading: when it was taken, and the encoders' rounding.
    jitter = (0.3 * (odometer.tick + sensor.period / 2)) ** 2
    roll_error = odometer.count_length**2 / 24
    turn_error = 0.0 if odometer.gyro else roll_error / odometer.arm**2
    for i in range(VIEW):
        for j in range(VIEW):
            view[COVARIANCE + i, j] = (
                projected[i, j]
                + jitter * jacobian_time[i] * jacobian_time[j]
                + roll_error * jacobian_roll[i] * jacobian_roll[j]
                + turn_error * jacobian_turn[i] * jacobian_turn[j]
            )
    return shared


@kernel
def _correct(
    view: Floats,
    shared: Floats,
    mean: Floats,
    covariance: Floats,
    found: Record,
    step: float,
    is_guess: bool,
) -> None:
    """The filter's update, for a spot that has moved `step` cells since the last."""
    if found.is_far and found.total > 0.98:  # as expected, which says nothing
        return
    repeats = min(max(_MODEL_LENGTH / max(step, 1e-9), 1.0), 20.0)
    trust = (found.noise + found.model_error) / (found.noise + repeats * found.model_error)
    trust = min(trust, _MOST_TRUST) * (_GUESS_TRUST if is_guess else 1.0)
    for i in range(VIEW):
        view[SCORE, i] *= trust
        for j in range(VIEW):
            view[INFORMATION + i, j] *= trust
    mean += view[SCORE] @ shared
    covariance -= shared.T @ (view[INFORMATION : INFORMATION + VIEW] @ shared)


@kernel
def _is_plain(beam: Record, walls: Records) -> bool:
    """Whether the beam has no wall to map, and no edge near enough to place the robot by."""
    for i in range(beam.walls):
        if walls[i].bit and walls[i].share > _LEAST_SHARE / 2 and abs(walls[i].log_odds) < SURE:
            return False
    return beam.nearest_post > beam.cell


@kernel
def _is_faint(sensor: Record, odometer: Record, reading: float, yaw_rate: float) -> bool:
    """Whether a reading is too weak to put a wall on the map.

    Until the sensor's aim and gain are learnt, a beam that sweeps past a near wall at a slant
    looks much like one on a far wall.
    """
    is_sweeping = abs(yaw_rate) > _SWEEPING and reading > _FAR_OFF * odometer.cell
    is_weak = reading > min(_FAINTEST * sensor.limit, sensor.blurred_from)
    return is_weak or (is_sweeping and _is_early(odometer))


@kernel
def _odds_for_an_opening(odometer: Record, found: Record) -> float:
    """Until the sensors are learnt, a dark wall at a slant looks like a farther one."""
    return _EARLY_AGAINST if _is_early(odometer) and not found.is_far else _AGAINST_A_WALL


@kernel
def _is_early(odometer: Record) -> bool:
    return odometer.distance < _CALIBRATED * odometer.cell


@kernel
def _map(
    found: Record,
    beam: Record,
    walls: Records,
    log_odds: Floats,
    lattice: Lattice,
    fits: bool,
    is_faint: bool,
    against: float,
) -> int:
    """Count the reading for or against each wall that it decides. Returns the map's changes."""
    changes = 0
    for i in range(beam.walls):
        wall = walls[i]
        if wall.share < _LEAST_SHARE:
            continue
        odds = wall_odds(found, wall)
        weight = READING if fits else READING / 3  # it takes many to overturn what was well seen
        if odds < against:
            # No return is also what a dead sensor gives, so it counts less.
            weight *= -0.7 if found.is_far else -1.0
        elif odds < _FOR_A_WALL or is_faint:
            continue
        if add_evidence(log_odds, lattice, wall.row, wall.column, weight):
            changes += 1
    return changes


@kernel
def _widen(covariance: Floats, odometer: Record) -> None:
    """Trust the pose a little less with each reading, until the walls fit again."""
    place, heading = odometer.cell / 6, 0.04 if odometer.gyro else 0.2  # a gyro feels a push
    for axis, most in ((X, place), (Y, place), (YAW, heading)):
        if covariance[axis, axis] < most**2:
            covariance[axis, axis] += most**2 / 200
