"""The mapper's method: predict with the odometry, associate each reading with walls, and update.

A reading depends on the state x only through the sensor's view, A x. `association` gives the
update of the view as g and G, and with B = A P that of the whole state is

    x += η Bᵀ g        P -= η Bᵀ G B

where η ≤ 1 allows for the model's errors being the same in readings taken close together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from micromouse.jit import kernel
from micromouse.mapping import health, pose_filter, readings
from micromouse.mapping.association import (
    Explanation,
    View,
    decide_walls,
    explain,
    is_plausible,
    wall_odds,
)
from micromouse.mapping.beam import Beam
from micromouse.mapping.belief import FIXED, READING, SURE, add_evidence
from micromouse.mapping.health import SensorHealth
from micromouse.mapping.odometer import (
    CLOCK_JUMP,
    Motion,
    Odometer,
    motion_at,
    take_step,
    update_speeds,
)
from micromouse.mapping.pose_filter import (
    AIM,
    CROSSTALK,
    DARKNESS,
    DELAY,
    GAIN,
    GYRO_SCALE,
    ODOMETRY_LAG,
    PULL,
    SHADE,
    SWING,
    WIDTH,
    YAW,
    X,
    Y,
)
from micromouse.mapping.sensor_model import (
    VIEW,
    VIEW_AXIS,
    VIEW_GAIN,
    VIEW_GLARE,
    VIEW_WIDTH,
    VIEW_X,
    VIEW_Y,
    Optics,
    arm,
)
from micromouse.mapping.tuning import Tuning
from micromouse.maze.geometry import Floats, Pose
from micromouse.maze.walls import Lattice

_FOLD = 1.15  # of `min_range`, within which a sensor that folds back may read a wall as far
_FACING_AHEAD = 0.45  # rad
_MOST_SCALE = 9.0  # times a stated variance


@dataclass
class Channel:
    """All that is kept of one sensor."""

    optics: Optics
    inbox: readings.Inbox
    first: int  #: of its entries in the filter's state
    # The numbers of the reflective sensors that point nearest to each side of it, or -1
    on_left: int
    on_right: int
    is_fitted: bool = True  #: False if the start check found it dead
    health: SensorHealth = field(default_factory=SensorHealth)
    beside: float = 0.0  #: the light that those two get now
    # At the last reading that was used: its stamp and range, and the odometer's totals
    used_at: float = -math.inf
    used: float = math.inf
    distance: float = 0.0
    rotation: float = 0.0
    is_plain: bool = False  #: it fell on a known wall, far from any edge


@dataclass
class Fusion:
    """All else whose size is the same for every robot and maze."""

    tuning: Tuning
    odometer: Odometer
    monitor: health.Monitor
    beam: Beam
    shade_scale: float  #: of the variance in the walls' shades, learnt
    reckoning: pose_filter.Reckoning = field(default_factory=pose_filter.Reckoning)
    sight: View = field(default_factory=View)  #: numba allows no field named `view`
    found: Explanation = field(default_factory=Explanation)


#: The map's changes; the pose, its deviation, the wheels' errors and their skid; when a sensor last
#: worked; the last alarm and its time; and a bit for each part that has failed
Findings = tuple[int, Pose, float, tuple[float, ...], float, float, int, float, int]
LOST_BIT, GYRO_BIT, ENCODER_BIT, FIRST_SENSOR_BIT = 1, 2, 4, 8


@kernel
def move(
    box: Sequence[Fusion], mean: Floats, covariance: Floats, odometry: Motion
) -> tuple[float, float, float]:
    """Predict, from the time, the wheels' x, y and yaw, and the gyro's rate or NaN."""
    fusion = box[0]
    if take_step(fusion.odometer, *odometry):
        swing, pull, gyro = 1 + mean[SWING], mean[PULL], 1 + mean[GYRO_SCALE]
        health.check_step(fusion.monitor, fusion.odometer, swing / gyro, pull / gyro)
        update_speeds(fusion.odometer)
        pose_filter.predict(fusion.reckoning, fusion.odometer, fusion.tuning, mean, covariance)
    return mean[X], mean[Y], mean[YAW]


@kernel
def sense(
    box: Sequence[Fusion],
    channels: Sequence[Channel],
    mean: Floats,
    covariance: Floats,
    log_odds: Floats,
    lattice: Lattice,
    stamps: Floats,
    ranges: Floats,
) -> Findings:
    """Take in the readings that are new, and that the odometry has caught up with."""
    fusion, changes = box[0], 0
    odometer, monitor = fusion.odometer, fusion.monitor
    for number in range(len(channels)):
        channel = channels[number]
        inbox = channel.inbox
        readings.enqueue(inbox, channel.optics, odometer.time, stamps[number], ranges[number])
        while inbox.taken < inbox.queued and channel.is_fitted:
            stamp, reading = readings.oldest(inbox)
            time = stamp + mean[ODOMETRY_LAG] - mean[channel.first + DELAY]
            if odometer.tick < time - odometer.time < CLOCK_JUMP:
                break
            inbox.taken += 1
            is_news = health.is_news(monitor, channel.health, channel.optics, odometer, reading)
            if not (is_news and _is_due(fusion, channel, stamp, reading)):
                continue
            time = min(time, odometer.time + odometer.tick)
            motion = motion_at(odometer, mean[X], mean[Y], mean[YAW], time)
            if math.isfinite(motion[0]):
                channel.used_at = stamp
                channel.beside = _light(ranges, channel.on_left) + _light(ranges, channel.on_right)
                changes += _use(
                    fusion, channel, mean, covariance, log_odds, lattice, motion, reading
                )

    # Sensors that are noisier than they should be are a sign that all else is less exact, too.
    noise_scale, fitted, failed, suspects, failures = 0.0, 0, 0, 0, 0
    for number in range(len(channels)):
        channel = channels[number]
        noise_scale += channel.optics.noise_scale / len(channels)
        fitted += channel.is_fitted
        suspects += health.is_misfit(channel.health)
        failed += channel.health.suspicion > health.FAILED
        failures |= channel.health.has_failed * FIRST_SENSOR_BIT << number
    if health.check_place(monitor, odometer, failed, suspects, fitted):
        failures = LOST_BIT
    failures |= GYRO_BIT * math.isfinite(monitor.gyro_stuck_at) | ENCODER_BIT * monitor.is_frozen
    return (
        changes,
        (mean[X], mean[Y], mean[YAW]),
        pose_filter.position_deviation(covariance) * math.sqrt(noise_scale),
        pose_filter.wheels(mean, covariance),
        pose_filter.skid(fusion.reckoning, fusion.tuning, odometer.cell),
        monitor.seen_at,
        monitor.alarm,
        monitor.alarm_at,
        failures,
    )


@kernel
def _light(ranges: Floats, number: int) -> float:
    return ranges[number] ** -2.0 if number >= 0 and ranges[number] > 0.001 else 0.0


@kernel
def _use(
    fusion: Fusion,
    channel: Channel,
    mean: Floats,
    covariance: Floats,
    log_odds: Floats,
    lattice: Lattice,
    motion: Motion,
    reading: float,
) -> int:
    """Use a reading on the sensor's health, the walls and the pose. Returns the map's changes."""
    tuning, odometer, monitor = fusion.tuning, fusion.odometer, fusion.monitor
    found, view, beam, sensor = fusion.found, fusion.sight, fusion.beam, channel.optics
    distance = min(reading, sensor.farthest)
    step, jump = _spot_step(channel, odometer, distance), abs(distance - channel.used)
    is_vague = fusion.reckoning.deviation > tuning.vague * odometer.cell
    readings.recall_wall_end(channel.inbox, odometer, distance / channel.used, is_vague)
    _move_spot(fusion, channel, mean, covariance, distance)
    shared = _look(fusion, channel, mean, covariance, motion, distance)

    # Associate: with the map as it is, or failing that with any walls at all
    beam.sure, beam.is_decided = SURE, False
    explain(found, view, sensor, beam, tuning, log_odds, reading)
    fits = is_plausible(found)
    if not fits:
        beam.sure = FIXED / 2
        explain(found, view, sensor, beam, tuning, log_odds, reading)
    channel.is_plain = fits and odometer.distance > 0 and _is_plain(beam)
    if sensor.folds_back and beam.nearest < _FOLD * sensor.min_range:
        return 0
    if abs(sensor.yaw) < _FACING_AHEAD:
        change = (jump - 3 * abs(odometer.v) * odometer.tick) / distance
        health.look_for_obstacle(monitor, channel.health, odometer, found, fits, change)
    if not health.judge(monitor, channel.health, odometer, found, fits, is_plausible(found)):
        return 0
    if not (fits or found.is_far) and channel.health.suspicion > health.DOUBTED and step > 0:
        slide = (tuning.slide * odometer.cell) ** 2  # the wheels may have misled it
        pose_filter.loosen(mean, covariance, slide, slide / 4, slide / odometer.cell**2 / 4)

    # Update: the walls, and then the pose
    is_blurred = distance >= sensor.blurred_from
    changes = _update_walls(fusion, sensor, log_odds, lattice, fits, is_blurred)
    if fits and not is_blurred:
        beam.is_decided, is_guess = decide_walls(found, beam)
        if beam.is_decided:
            explain(found, view, sensor, beam, tuning, log_odds, reading)
        if not (found.is_far and found.total > 0.98):  # which was expected, and says nothing
            _temper(fusion, step, is_guess)
            x, y = mean[X], mean[Y]
            pose_filter.update(mean, covariance, shared, view.score, view.information)
            mean[CROSSTALK] = max(mean[CROSSTALK], 0.0)  # or it would excuse any wall that is dark
            fusion.reckoning.moved_x += mean[X] - x
            fusion.reckoning.moved_y += mean[Y] - y
        if not found.is_far:
            _learn_variances(fusion, channel, mean, covariance, step)
    return changes


@kernel
def _learn_variances(
    fusion: Fusion, channel: Channel, mean: Floats, covariance: Floats, step: float
) -> None:
    """A sensor's noise, and the spread of the walls' shades, are whatever they are found to be."""
    sensor, shade = channel.optics, channel.first + SHADE
    scale = sensor.noise_scale * (1 + (min(fusion.found.misfit, 6.0) - 0.7) / 200)
    sensor.noise_scale = min(max(scale, 1.0), _MOST_SCALE)
    excess = sensor.by_shade * (mean[shade] ** 2 + covariance[shade, shade] - 1)
    scale = fusion.shade_scale * (1 + excess * min(step, 0.1) / fusion.tuning.shade_learning)
    fusion.shade_scale = min(max(scale, 1.0), _MOST_SCALE)


@kernel
def _spot_step(channel: Channel, odometer: Odometer, distance: float) -> float:
    """The most, in cells, that the spot has moved since the last reading that was used."""
    swept = distance * (odometer.rotation - channel.rotation)
    return (odometer.distance - channel.distance + swept) / odometer.cell


@kernel
def _is_due(fusion: Fusion, channel: Channel, stamp: float, reading: float) -> bool:
    """Readings of one spot tell little more than the first, and cost as much to explain."""
    tuning, distance = fusion.tuning, min(reading, channel.optics.farthest)
    strides = tuning.plain_strides if channel.is_plain and distance > 0.8 * channel.used else 1
    if not 0 <= stamp - channel.used_at < strides * tuning.longest_gap:
        return True
    return _spot_step(channel, fusion.odometer, distance) >= strides * tuning.least_step


@kernel
def _is_plain(beam: Beam) -> bool:
    """Whether the beam has no wall to map, and no edge near enough to place the robot by."""
    for i in range(beam.wall_count):
        wall = beam.walls[i]
        if wall.bit and wall.share > 0.1 and abs(wall.log_odds) < SURE:
            return False
    return beam.nearest_post > beam.cell


@kernel
def _move_spot(
    fusion: Fusion, channel: Channel, mean: Floats, covariance: Floats, distance: float
) -> None:
    """Forget the wall's shade, as far as the spot may have moved on to another wall.

    It does that as the beam goes sideways, or when the range jumps.
    """
    odometer = fusion.odometer
    rolled = odometer.distance - channel.distance
    moved = distance * (odometer.rotation - channel.rotation)
    moved += rolled * max(abs(math.sin(channel.optics.yaw)), 0.25)
    moved += max(abs(distance - channel.used) - rolled - 0.15 * distance, 0.0)
    keep = math.exp(-moved / (fusion.tuning.shade_length * odometer.cell))
    pose_filter.decorrelate(mean, covariance, channel.first + SHADE, keep)
    channel.used = distance
    channel.distance, channel.rotation = odometer.distance, odometer.rotation


@kernel
def _look(
    fusion: Fusion,
    channel: Channel,
    mean: Floats,
    covariance: Floats,
    motion: Motion,
    distance: float,
) -> Floats:
    """Fill in the mean and covariance of the sensor's view. Returns B."""
    odometer, view, sensor, first = fusion.odometer, fusion.sight, channel.optics, channel.first
    x, y, yaw, v, w = motion
    cos, sin = math.cos(yaw), math.sin(yaw)
    arm_x, arm_y = arm(sensor, yaw)
    out_of_place = fusion.tuning.wall_place * odometer.cell / distance
    shade = sensor.by_shade * fusion.tuning.wall_shade * math.sqrt(fusion.shade_scale)
    by_wall = math.hypot(shade, out_of_place)
    gain = mean[first + GAIN] + sensor.by_shade * mean[DARKNESS] + by_wall * mean[first + SHADE]
    view.mean[VIEW_X], view.mean[VIEW_Y], view.mean[VIEW_GAIN] = x + arm_x, y + arm_y, gain
    view.mean[VIEW_AXIS] = yaw + sensor.yaw + mean[first + AIM]
    view.mean[VIEW_WIDTH] = min(max(mean[first + WIDTH], -0.8), 0.6)
    view.mean[VIEW_GLARE] = mean[CROSSTALK] * channel.beside

    by_time = v * cos - w * arm_y, v * sin + w * arm_x, w, 0.0, 0.0, 0.0
    by_turn = -arm_y, arm_x, 1.0, 0.0, 0.0, 0.0
    by_roll = cos, sin, 0.0, 0.0, 0.0, 0.0
    jacobian = np.zeros((VIEW, len(mean)))  # A
    jacobian[VIEW_X, X], jacobian[VIEW_X, YAW] = 1.0, mean[Y] - y - arm_y
    jacobian[VIEW_Y, Y], jacobian[VIEW_Y, YAW] = 1.0, x + arm_x - mean[X]
    jacobian[VIEW_AXIS, YAW] = jacobian[VIEW_AXIS, first + AIM] = 1.0
    jacobian[VIEW_GAIN, first + GAIN], jacobian[VIEW_GAIN, DARKNESS] = 1.0, sensor.by_shade
    jacobian[VIEW_GAIN, first + SHADE] = by_wall
    jacobian[VIEW_WIDTH, first + WIDTH], jacobian[VIEW_GLARE, CROSSTALK] = 1.0, channel.beside
    for i in range(VIEW):
        jacobian[i, ODOMETRY_LAG], jacobian[i, first + DELAY] = by_time[i], -by_time[i]
    shared = jacobian @ covariance
    projected = shared @ jacobian.T

    # Two errors are new in each reading: when it was taken, and the encoders' rounding.
    jitter = (0.3 * (odometer.tick + sensor.period / 2)) ** 2
    roll_error = odometer.count_length**2 / 24
    turn_error = 0.0 if math.isfinite(odometer.step.rate) else roll_error / odometer.limits.arm**2
    for i in range(VIEW):
        for j in range(VIEW):
            view.covariance[i, j] = (
                projected[i, j]
                + jitter * by_time[i] * by_time[j]
                + roll_error * by_roll[i] * by_roll[j]
                + turn_error * by_turn[i] * by_turn[j]
            )
    return shared


@kernel
def _temper(fusion: Fusion, step: float, is_guess: bool) -> None:
    """Multiply g and G by η, for a spot that has moved `step` cells since the last reading."""
    tuning, found, view = fusion.tuning, fusion.found, fusion.sight
    repeats = min(max(tuning.model_length / max(step, 1e-9), 1.0), 20.0)
    trust = (found.noise + found.model_error) / (found.noise + repeats * found.model_error)
    trust = min(trust, tuning.most_trust) * (tuning.guess_trust if is_guess else 1.0)
    for i in range(VIEW):
        view.score[0, i] *= trust
        for j in range(VIEW):
            view.information[i, j] *= trust


@kernel
def _update_walls(
    fusion: Fusion, sensor: Optics, log_odds: Floats, lattice: Lattice, fits: bool, is_blurred: bool
) -> int:
    """Add the reading's evidence to each wall that it decides. Returns the map's changes."""
    tuning, beam, changes = fusion.tuning, fusion.beam, 0
    # A dark wall is as dark in every reading, so where shades differ more, each has to be surer.
    for_opening = tuning.odds_for_opening * fusion.shade_scale ** (sensor.by_shade / 2)
    for i in range(beam.wall_count):
        wall = beam.walls[i]
        odds = wall_odds(fusion.found, wall)
        if odds * for_opening < 1 or (odds > tuning.odds_for_wall and not is_blurred):
            evidence = min(max(tuning.evidence_share * math.log(odds), -READING), READING)
            evidence *= 1.0 if fits else tuning.overturn_share
            changes += add_evidence(log_odds, lattice, wall.row, wall.column, evidence)
    return changes
