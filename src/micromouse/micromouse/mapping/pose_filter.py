"""An extended Kalman filter for the pose, which also learns the robot's own errors.

Odometry and the gyro move the estimate, by a distance d, a sideways slide s and a turn t:

    x += d cos θ - s sin θ        d = rolled (1 + distance scale) + slip * (speed² lost) / 2 accel
    y += d sin θ + s cos θ        s = -side slip * d * (share of the cornering grip in use)
    θ += t                        t = measured turn (1 + turn scale) + drift terms
    P = F P Fᵀ + Q

Ranges to walls correct it, in `fusion`. Because the errors of the wheels, the gyro and each IR
sensor are part of the state, the search calibrates the speed run. See chapter 7 of Thrun, Burgard
and Fox, "Probabilistic Robotics" (MIT Press, 2005).
"""

import math
from typing import NamedTuple

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, Pose, wrap
from micromouse.records import Record, Records, boxed, record
from micromouse.robot.description import Kind, Robot

# The state. After the pose, each entry is an error that is 0 on a perfect robot.
X, Y, YAW = range(3)
TURN_SCALE = 3  #: of the gyro or, without one, of the wheels' turning
DRIFT = 4  #: the gyro's bias in rad/s or, without one, the pull of unequal wheels in rad/m
GYRO_LEAD = 5  #: seconds by which the gyro's readings are ahead of the wheels'
DISTANCE_SCALE = 6
ASPECT = 7  #: share by which the maze's pitch is shorter along x, and longer along y
SLIP = 8  #: share of the distance lost at full acceleration
SKID = 9  #: the same for the turn, as one wheel speeds up and the other slows; only without a gyro
SIDE_SLIP = 10  #: the angle between heading and travel at full cornering
ODOMETRY_LAG = 11  #: seconds by which the odometry is older than its stamps say
DARKNESS = 12  #: log of the factor by which reflective sensors read long in this maze
SENSORS = 13  #: and onward, these for each sensor:
GAIN, AIM, DELAY, WIDTH, SHADE = range(5)  # SHADE is of the wall in view, in standard deviations
PER_SENSOR = 5

# What is known of each beforehand, as standard deviations
_PRIOR = {DISTANCE_SCALE: 0.008, ASPECT: 0.002, SLIP: 0.02, SKID: 0.02, SIDE_SLIP: 0.025}
_GYRO_PRIOR = {TURN_SCALE: 0.006, DRIFT: math.radians(1)}
_WHEELS_TURN_SCALE, _WHEELS_MISMATCH = 0.025, 0.016
_DARKNESS_PRIOR = 0.07
_SENSOR_PRIOR = {GAIN: 0.025, AIM: math.radians(2), WIDTH: 0.2, SHADE: 1.0}
_START_PLACE, _START_YAW = 1 / 45, math.radians(1.5)  # cells, rad
_LAG_PRIOR = 0.03  # s; applied only once a spin on the spot is there to settle it

# Process noise, as variances
_GYRO_NOISE = math.radians(0.4) ** 2  # of one sample, (rad/s)²
_GYRO_WALK = 1e-6  # rad² for each radian turned, and each second
_BIAS_WALK = 8e-8  # (rad/s)² a second
_WHEEL_TURN_NOISE, _WHEEL_ROLL_NOISE = 6e-5, 2e-5  # rad² for each radian, and each cell
_STAND_IN = 25  # times as much, when wheels whose errors are not known stand in for the gyro
_SCRUB, _CREEP = 5e-6, 1.5e-5  # cells² for each cell: in any direction, and along the way
_GRIP, _SLIDE_TIME = 1.2, 0.05  # times `accel` at which a slide may begin; s for which it is alike

_HISTORY = 512  # odometry samples kept, for readings that come late
_TIME, _X, _Y, _YAW, _V, _W = range(6)  # its columns
CLOCK_JUMP = 0.5  #: a stamp this much older than the last is a new clock, not a late message


class Filter(NamedTuple):
    odometer: Records  #: boxed: what is remembered of the last odometry
    mean: Floats
    covariance: Floats
    history: Floats  #: of dead reckoning


def new_filter(robot: Robot) -> Filter:
    tick = 1 / robot.control_rate
    wheels = {TURN_SCALE: _WHEELS_TURN_SCALE, DRIFT: _WHEELS_MISMATCH / robot.track}
    prior = _PRIOR | (_GYRO_PRIOR if robot.gyro else wheels) | {GYRO_LEAD: 0.4 * tick}
    mean = np.zeros(SENSORS + PER_SENSOR * len(robot.sensors))
    for number, sensor in enumerate(robot.sensors):
        first, age = SENSORS + PER_SENSOR * number, tick + sensor.period / 2
        prior |= {first + entry: value for entry, value in _SENSOR_PRIOR.items()}
        mean[first + DELAY], prior[first + DELAY] = 0.3 * age, 0.4 * age
        if sensor.kind is Kind.REFLECTIVE:
            prior[DARKNESS] = _DARKNESS_PRIOR
    deviation = np.array([prior.get(entry, 0.0) for entry in range(len(mean))])
    odometer = record(
        cell=robot.cell,
        top_speed=robot.speed,
        accel=robot.accel,
        lateral=robot.lateral,
        arm=robot.track / 2,
        count_length=robot.count_length,
        # s over which speeds are averaged, since whole counts make them jump
        smoothing=max(robot.count_length / (0.02 * robot.speed), 0.005),
        gyro=robot.gyro,
        tick=tick,  # as it is measured
        time=math.nan,
        samples=0,
        lag_in_question=False,
        gyro_time=math.nan,
        gyro_turn=0.0,  # since the last odometry
        # The last odometry, and the speeds
        **dict.fromkeys(("x", "y", "yaw", "v", "w"), 0.0),
        sliding=0.0,  # m/s by which the wheels may be ahead of the body
        still=0.0,  # s since the wheels moved
        # Totals: by the wheels, with signs; and without, of distance and of turn
        **dict.fromkeys(("rolled", "turned", "distance", "rotation"), 0.0),
    )
    return Filter(boxed(odometer), mean, np.diag(deviation**2), np.zeros((_HISTORY, 6)))


def place(state: Filter, pose: Pose, cell: float) -> None:
    """The robot has been put down by hand. What was learnt of its errors still holds."""
    covariance = state.covariance
    state.mean[:3] = pose
    covariance[:3] = covariance[:, :3] = 0
    covariance[:3, :3] = np.diag([_START_PLACE * cell, _START_PLACE * cell, _START_YAW]) ** 2
    state.odometer[0].time = math.nan


@kernel
def predict(
    boxed_odometer: Records,
    mean: Floats,
    covariance: Floats,
    history: Floats,
    time: float,
    x: float,
    y: float,
    yaw: float,
    yaw_rate: float,
) -> Pose:
    """Move the estimate by the change in odometry. `yaw_rate` is the gyro's, or NaN."""
    odometer = boxed_odometer[0]
    dt = time - odometer.time
    if not math.isfinite(time) or -CLOCK_JUMP < dt <= 0:
        return mean[X], mean[Y], mean[YAW]
    odometer.gyro_turn += yaw_rate * (time - odometer.gyro_time)
    odometer.gyro_time = time
    if not math.isfinite(x + y + yaw):  # the gyro may be quicker than the odometry
        return mean[X], mean[Y], mean[YAW]
    if dt > 0:
        yaw_rate = odometer.gyro_turn / dt
    wheel_turn = wrap(yaw - odometer.yaw)
    cos, sin = math.cos(odometer.yaw + wheel_turn / 2), math.sin(odometer.yaw + wheel_turn / 2)
    ahead = cos * (x - odometer.x) + sin * (y - odometer.y)
    left = cos * (y - odometer.y) - sin * (x - odometer.x)
    odometer.time, odometer.x, odometer.y, odometer.yaw, odometer.gyro_turn = time, x, y, yaw, 0.0

    before = history[(odometer.samples - 1) % _HISTORY]
    if dt < 0 and odometer.samples > 1:  # a new clock: the wheels rolled on for a usual tick
        dt, odometer.samples = odometer.tick, 0
    # A first sample or a restarted base says nothing about movement.
    if dt > 0 and math.hypot(ahead, left) < 2 * odometer.top_speed * dt + odometer.cell / 4:
        ahead, turn = _advance(odometer, mean, covariance, dt, ahead, left, wheel_turn, yaw_rate)
        odometer.tick += (min(dt, 3 * odometer.tick) - odometer.tick) / 10
    else:
        odometer.samples, ahead, turn = 0, 0.0, 0.0
    after = history[odometer.samples % _HISTORY]
    after[_TIME], after[_YAW], after[_V], after[_W] = (
        time,
        before[_YAW] + turn,
        odometer.v,
        odometer.w,
    )
    after[_X] = before[_X] + ahead * math.cos(before[_YAW] + turn / 2)
    after[_Y] = before[_Y] + ahead * math.sin(before[_YAW] + turn / 2)
    odometer.samples += 1
    return mean[X], mean[Y], mean[YAW]


@kernel
def _advance(
    odometer: Record,
    mean: Floats,
    covariance: Floats,
    dt: float,
    rolled: float,
    left: float,
    wheel_turn: float,
    yaw_rate: float,
) -> tuple[float, float]:
    """The filter's prediction step. Returns the corrected distance and turn."""
    cell, arm = odometer.cell, odometer.arm
    odometer.still = odometer.still + dt if abs(rolled) + abs(wheel_turn) < 1e-6 else 0.0
    blend = dt / max(dt, odometer.smoothing)
    v = odometer.v + blend * (rolled / dt - odometer.v)
    # Wheels that change speed faster than the tyres can grip leave the body behind.
    gap = odometer.sliding + v - odometer.v
    closed = _GRIP * odometer.accel * dt + 2 * odometer.count_length * blend / dt
    odometer.sliding = math.copysign(max(abs(gap) - closed, 0.0), gap)
    turn, w = wheel_turn, odometer.w + blend * (wheel_turn / dt - odometer.w)

    # The Jacobian: how much each error in the state adds to the distance or the turn
    jacobian_slip = (odometer.v * abs(odometer.v) - v * abs(v)) / (2 * odometer.accel)
    jacobian_scale = jacobian_drift = jacobian_lead = jacobian_skid = 0.0
    turn_noise = _WHEEL_TURN_NOISE * abs(w) * dt + _WHEEL_ROLL_NOISE * abs(rolled) / cell
    if not odometer.gyro:
        jacobian_scale, jacobian_drift = wheel_turn, rolled
        for side in (-1, 1):
            speed = v + side * arm * w
            effort = (speed - odometer.v - side * arm * odometer.w) / dt / odometer.accel
            jacobian_skid -= side * min(max(effort, -1.0), 1.0) * abs(speed) * dt / (2 * arm)
        turn_noise += (0.015 * v * dt / arm) ** 2
    elif not (math.isfinite(yaw_rate) and dt < 5 * odometer.tick):
        turn_noise += _STAND_IN * _WHEEL_ROLL_NOISE * abs(rolled) * (1 / cell + abs(w))
    elif odometer.still > 0.1 and abs(yaw_rate - mean[DRIFT]) < 0.05:
        _measure_bias(mean, covariance, yaw_rate)
    else:
        turn, w = yaw_rate * dt, yaw_rate
        jacobian_scale, jacobian_drift, jacobian_lead = turn, -dt, odometer.w - w
        turn_noise = _GYRO_NOISE * dt**2 + _GYRO_WALK * (abs(turn) + dt)
    jacobian_side_slip = -rolled * min(max(v * w / odometer.lateral, -1.5), 1.5)

    turn += (
        mean[TURN_SCALE] * jacobian_scale
        + mean[DRIFT] * jacobian_drift
        + mean[GYRO_LEAD] * jacobian_lead
    )
    turn += mean[SKID] * jacobian_skid
    ahead = rolled * (1 + mean[DISTANCE_SCALE]) + mean[SLIP] * jacobian_slip
    left += mean[SIDE_SLIP] * jacobian_side_slip
    cos, sin = math.cos(mean[YAW] + turn / 2), math.sin(mean[YAW] + turn / 2)
    dx, dy = cos * ahead - sin * left, sin * ahead + cos * left
    mean[X] += dx * (1 + mean[ASPECT])
    mean[Y] += dy * (1 - mean[ASPECT])
    mean[YAW] += turn
    odometer.v, odometer.w = v, w
    odometer.rolled += rolled
    odometer.turned += wheel_turn
    odometer.distance += abs(v) * dt
    odometer.rotation += abs(w) * dt

    # P = F P Fᵀ. Only the pose's rows of F differ from the identity's, so F is applied in place:
    # to the rows of P, and then to its columns.
    for side in range(2):
        for i in range(len(mean)):
            p = covariance[i] if side else covariance[:, i]
            farther = rolled * p[DISTANCE_SCALE] + jacobian_slip * p[SLIP]
            slid = jacobian_side_slip * p[SIDE_SLIP]
            turned = (
                jacobian_scale * p[TURN_SCALE]
                + jacobian_drift * p[DRIFT]
                + jacobian_lead * p[GYRO_LEAD]
            )
            turned += jacobian_skid * p[SKID]
            p[X] += cos * farther - sin * slid - dy * (p[YAW] + turned / 2) + dx * p[ASPECT]
            p[Y] += sin * farther + cos * slid + dx * (p[YAW] + turned / 2) - dy * p[ASPECT]
            p[YAW] += turned
    scrub = _SCRUB * cell * (abs(rolled) + cell * abs(w) * dt)
    sliding = max(abs(odometer.sliding) - 0.04 * odometer.top_speed, 0.0)  # beyond a mere jolt
    creep = _CREEP * cell * abs(rolled) + sliding**2 * dt * _SLIDE_TIME
    covariance[X, X] += scrub + creep * cos * cos
    covariance[Y, Y] += scrub + creep * sin * sin
    covariance[X, Y] += creep * cos * sin
    covariance[Y, X] += creep * cos * sin
    covariance[YAW, YAW] += turn_noise
    covariance[DRIFT, DRIFT] += _BIAS_WALK * dt

    spinning = abs(odometer.turned) > 0.01 and abs(odometer.rolled) < arm * abs(odometer.turned) / 3
    if spinning and odometer.distance < cell / 10 and not odometer.lag_in_question:
        odometer.lag_in_question = True
        covariance[ODOMETRY_LAG, ODOMETRY_LAG] = _LAG_PRIOR**2
    return ahead, turn


@kernel
def _measure_bias(mean: Floats, covariance: Floats, yaw_rate: float) -> None:
    """At rest, the gyro reads its bias."""
    shared = covariance[DRIFT].copy()
    variance, residual = shared[DRIFT] + _GYRO_NOISE, yaw_rate - mean[DRIFT]
    for i in range(len(mean)):
        mean[i] += shared[i] * residual / variance
        if abs(shared[i]) > 0:
            for j in range(len(mean)):
                covariance[i, j] -= shared[i] * shared[j] / variance


@kernel
def motion_at(
    odometer: Record, mean: Floats, history: Floats, time: float
) -> tuple[float, float, float, float, float]:
    """x, y, yaw, v and w, taken back or a little forward to another time; NaN if too far back."""
    early = odometer.time - time
    if early <= 0:
        ahead, yaw = -early * odometer.v, mean[YAW] - early * odometer.w
        x, y = mean[X] + ahead * math.cos(yaw), mean[Y] + ahead * math.sin(yaw)
        return x, y, yaw, odometer.v, odometer.w
    now = history[(odometer.samples - 1) % _HISTORY]
    for back in range(1, min(odometer.samples, _HISTORY)):
        older = history[(odometer.samples - back - 1) % _HISTORY]
        if older[_TIME] <= time:
            newer = history[(odometer.samples - back) % _HISTORY]
            share = (time - older[_TIME]) / (newer[_TIME] - older[_TIME])
            dx = older[_X] + share * (newer[_X] - older[_X]) - now[_X]
            dy = older[_Y] + share * (newer[_Y] - older[_Y]) - now[_Y]
            turn = older[_YAW] + share * (newer[_YAW] - older[_YAW]) - now[_YAW]
            cos, sin = math.cos(mean[YAW] - now[_YAW]), math.sin(mean[YAW] - now[_YAW])
            x, y = mean[X] + cos * dx - sin * dy, mean[Y] + sin * dx + cos * dy
            return x, y, mean[YAW] + turn, newer[_V], newer[_W]
    return math.nan, math.nan, math.nan, math.nan, math.nan


@kernel
def decorrelate(mean: Floats, covariance: Floats, entry: int, keep: float) -> None:
    """One step of a Gauss-Markov process of unit variance: `keep` of the old value remains."""
    mean[entry] *= keep
    for i in range(len(mean)):
        covariance[entry, i] *= keep
        covariance[i, entry] *= keep
    covariance[entry, entry] += 1 - keep**2


@kernel
def position_deviation(covariance: Floats) -> float:
    """The standard deviation of the position, in the direction in which it is largest."""
    middle, gap = (
        (covariance[X, X] + covariance[Y, Y]) / 2,
        (covariance[X, X] - covariance[Y, Y]) / 2,
    )
    return math.sqrt(middle + math.hypot(gap, covariance[X, Y]))
