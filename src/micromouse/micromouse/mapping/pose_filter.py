"""An extended Kalman filter for the pose, which also learns the robot's own errors.

Odometry and the gyro move the estimate; ranges to walls correct it. Because the errors of the
wheels, the gyro and each IR sensor are part of the state, the search calibrates the speed run.
"""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, Pose, wrap
from micromouse.records import Record, Records, boxed, record
from micromouse.robot.description import Robot

# The state. After the pose, each entry is an error that is 0 on a perfect robot.
X, Y, YAW = range(3)
TURN_SCALE = 3  #: of the gyro or, without one, of the wheels' turning
DRIFT = 4  #: the gyro's bias in rad/s or, without one, the pull of unequal wheels in rad/m
GYRO_LEAD = 5  #: seconds by which the gyro's readings are ahead of the wheels'
DISTANCE_SCALE = 6
SLIP = 7  #: share of the distance lost at full acceleration
SKID = 8  #: the same for the turn, as one wheel speeds up and the other slows; only without a gyro
IR_SCALE = 9  #: and onward, one for each sensor

_HISTORY = 256  # odometry samples kept, for readings that come late
_GYRO_NOISE = math.radians(0.5)  # rad/s, one sample
CLOCK_JUMP = 0.5  #: a stamp this much older than the last is a new clock, not a late message


def new_filter(robot: Robot) -> tuple[Records, Floats, Floats, Floats]:
    """The odometer's memory, the state's mean and covariance, and the dead-reckoned history."""
    spread = np.full(IR_SCALE + len(robot.sensors), 0.025)
    spread[TURN_SCALE] = 0.008 if robot.gyro else 0.03
    spread[DRIFT] = math.radians(1) if robot.gyro else 0.02 / robot.track
    spread[GYRO_LEAD] = 0.3 / robot.control_rate
    spread[DISTANCE_SCALE] = 0.009
    odometer = record(
        cell=robot.cell,
        top_speed=robot.speed,
        accel=robot.accel,
        arm=robot.track / 2,
        gyro=robot.gyro,
        tick=1 / robot.control_rate,
        time=math.nan,
        samples=0,
        **dict.fromkeys(("x", "y", "yaw", "v", "w", "still", "travel"), 0.0),
    )
    return boxed(odometer), np.zeros(len(spread)), np.diag(spread**2), np.zeros((_HISTORY, 4))


def place(mean: Floats, covariance: Floats, pose: Pose, cell: float) -> None:
    """The robot has been put down by hand. What was learnt of its errors still holds."""
    mean[:3] = pose
    covariance[:3] = covariance[:, :3] = 0
    covariance[:3, :3] = np.diag([cell / 36, cell / 36, math.radians(2)]) ** 2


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
    if not math.isfinite(time + x + y + yaw) or -CLOCK_JUMP < dt <= 0:
        return mean[X], mean[Y], mean[YAW]
    wheel_turn = wrap(yaw - odometer.yaw)
    cos, sin = math.cos(odometer.yaw + wheel_turn / 2), math.sin(odometer.yaw + wheel_turn / 2)
    ahead = cos * (x - odometer.x) + sin * (y - odometer.y)
    aside = cos * (y - odometer.y) - sin * (x - odometer.x)
    odometer.time, odometer.x, odometer.y, odometer.yaw = time, x, y, yaw

    before = history[(odometer.samples - 1) % _HISTORY]
    if dt < 0 and odometer.samples > 1:  # a new clock: the wheels rolled on for a usual tick
        dt, odometer.samples = before[0] - history[(odometer.samples - 2) % _HISTORY, 0], 0
    # A first sample or a restarted base says nothing about movement.
    if dt > 0 and math.hypot(ahead, aside) < 2 * odometer.top_speed * dt + odometer.cell / 4:
        ahead, turn = _advance(odometer, mean, covariance, dt, ahead, aside, wheel_turn, yaw_rate)
    else:
        odometer.samples, ahead, turn = 0, 0.0, 0.0
    after = history[odometer.samples % _HISTORY]
    after[0], after[3] = time, before[3] + turn
    after[1] = before[1] + ahead * math.cos(before[3] + turn / 2)
    after[2] = before[2] + ahead * math.sin(before[3] + turn / 2)
    odometer.samples += 1
    return mean[X], mean[Y], mean[YAW]


@kernel
def _advance(
    odometer: Record,
    mean: Floats,
    covariance: Floats,
    dt: float,
    rolled: float,
    aside: float,
    wheel_turn: float,
    yaw_rate: float,
) -> tuple[float, float]:
    """The filter's prediction step. Returns the corrected distance and turn."""
    odometer.still = odometer.still + dt if abs(rolled) + abs(wheel_turn) < 1e-6 else 0.0
    v = rolled / dt
    # How much each error in the state adds to the distance or the turn
    by_slip = (odometer.v * abs(odometer.v) - v * abs(v)) / (2 * odometer.accel)
    by_scale = by_drift = by_lead = by_skid = 0.0
    turn, w = wheel_turn, wheel_turn / dt
    turn_noise = 1e-4 * abs(wheel_turn) + 2e-5 * abs(rolled) / odometer.cell
    if not odometer.gyro:
        by_scale, by_drift = wheel_turn, rolled
        for side in (-1, 1):
            speed = v + side * odometer.arm * w
            effort = (speed - odometer.v - side * odometer.arm * odometer.w) / dt / odometer.accel
            by_skid -= side * min(max(effort, -1.0), 1.0) * abs(speed) * dt / (2 * odometer.arm)
        turn_noise += (0.015 * v * dt / odometer.arm) ** 2
    elif not (math.isfinite(yaw_rate) and dt < 5 * odometer.tick):
        turn_noise *= 25  # the wheels stand in for the gyro, and their errors are not known
    elif odometer.still > 0.1 and abs(yaw_rate - mean[DRIFT]) < 0.05:
        correct(mean, covariance, yaw_rate - mean[DRIFT], _GYRO_NOISE**2, 0.0, 0.0, 0.0, DRIFT, 1.0)
    else:
        turn, w = yaw_rate * dt, yaw_rate
        by_scale, by_drift, by_lead = turn, -dt, odometer.w - w
        turn_noise = (_GYRO_NOISE * dt) ** 2 + 2e-6 * (abs(turn) + dt)
    turn += mean[TURN_SCALE] * by_scale + mean[DRIFT] * by_drift + mean[GYRO_LEAD] * by_lead
    turn += mean[SKID] * by_skid
    ahead = rolled * (1 + mean[DISTANCE_SCALE]) + mean[SLIP] * by_slip
    cos, sin = math.cos(mean[YAW] + turn / 2), math.sin(mean[YAW] + turn / 2)
    dx, dy = cos * ahead - sin * aside, sin * ahead + cos * aside
    mean[X] += dx
    mean[Y] += dy
    mean[YAW] += turn
    odometer.v, odometer.w = v, w
    odometer.travel += abs(rolled) / odometer.cell + abs(turn)

    # P = F P Fᵀ. Only the pose's rows of F differ from the identity's, so F is applied in place:
    # to the rows of P, and then to its columns.
    for side in range(2):
        for i in range(len(mean)):
            p = covariance[i] if side else covariance[:, i]
            farther = rolled * p[DISTANCE_SCALE] + by_slip * p[SLIP]
            turned = by_scale * p[TURN_SCALE] + by_drift * p[DRIFT] + by_lead * p[GYRO_LEAD]
            turned += by_skid * p[SKID]
            p[X] += cos * farther - dy * (p[YAW] + turned / 2)
            p[Y] += sin * farther + dx * (p[YAW] + turned / 2)
            p[YAW] += turned
    scrub = 4e-6 * odometer.cell * (abs(rolled) + odometer.cell * abs(turn))
    along = 1.5e-5 * odometer.cell * abs(rolled)
    covariance[X, X] += scrub + along * cos * cos
    covariance[Y, Y] += scrub + along * sin * sin
    covariance[X, Y] += along * cos * sin
    covariance[Y, X] += along * cos * sin
    covariance[YAW, YAW] += turn_noise
    covariance[DRIFT, DRIFT] += 1e-9 * dt  # a gyro's bias wanders as it warms
    return ahead, turn


@kernel
def pose_at(odometer: Record, mean: Floats, history: Floats, time: float) -> Pose:
    """The estimate, taken back or a little forward to another time; NaN if that is too far."""
    early = odometer.time - time
    if early <= 0:
        if early < -3 * odometer.tick:
            return math.nan, math.nan, math.nan
        ahead, yaw = -early * odometer.v, mean[YAW] - early * odometer.w
        return mean[X] + ahead * math.cos(yaw), mean[Y] + ahead * math.sin(yaw), yaw
    now = history[(odometer.samples - 1) % _HISTORY]
    for back in range(1, min(odometer.samples, _HISTORY)):
        older = history[(odometer.samples - back - 1) % _HISTORY]
        if older[0] <= time:
            newer = history[(odometer.samples - back) % _HISTORY]
            share = (time - older[0]) / (newer[0] - older[0])
            dx = older[1] + share * (newer[1] - older[1]) - now[1]
            dy = older[2] + share * (newer[2] - older[2]) - now[2]
            turn = older[3] + share * (newer[3] - older[3]) - now[3]
            cos, sin = math.cos(mean[YAW] - now[3]), math.sin(mean[YAW] - now[3])
            return mean[X] + cos * dx - sin * dy, mean[Y] + sin * dx + cos * dy, mean[YAW] + turn
    return math.nan, math.nan, math.nan


@kernel
def variance(covariance: Floats, by_x: float, by_y: float, by_yaw: float) -> float:
    """Of a quantity that changes at those rates with the pose."""
    return (
        by_x * (by_x * covariance[X, X] + 2 * by_y * covariance[X, Y])
        + by_y * (by_y * covariance[Y, Y] + 2 * by_yaw * covariance[Y, YAW])
        + by_yaw * (by_yaw * covariance[YAW, YAW] + 2 * by_x * covariance[X, YAW])
    )


@kernel
def correct(
    mean: Floats,
    covariance: Floats,
    residual: float,
    noise: float,
    by_x: float,
    by_y: float,
    by_yaw: float,
    other: int,
    by_other: float,
) -> None:
    """The filter's update, for one measurement of the pose and one `other` entry of the state."""
    shared = np.empty(len(mean))  # P Hᵀ
    for i in range(len(mean)):
        p = covariance[i]
        shared[i] = by_x * p[X] + by_y * p[Y] + by_yaw * p[YAW] + by_other * p[other]
    spread = noise + by_other * shared[other]
    spread += by_x * shared[X] + by_y * shared[Y] + by_yaw * shared[YAW]
    for i in range(len(mean)):
        gain = shared[i] / spread
        mean[i] += gain * residual
        for j in range(i + 1):
            covariance[i, j] -= gain * shared[j]
            covariance[j, i] = covariance[i, j]
