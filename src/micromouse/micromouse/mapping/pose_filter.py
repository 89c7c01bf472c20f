"""An extended Kalman filter for the pose, which also learns the robot's own errors.

Each step moves the estimate by a distance d, a sideways slide s and a turn t:

    x += d cos θ - s sin θ        y += d sin θ + s cos θ        θ += t        P = F P Fᵀ + Q

Each of the three is what was measured, plus each error in the state times its *effect*. The same
effects make up F. The turn is the gyro's if there is one, and comparing that with the wheels' turn
is an update. Ranges to walls are the other, in `fusion`. So the search calibrates the speed run.
See chapter 7 of Thrun, Burgard and Fox, "Probabilistic Robotics" (MIT Press, 2005).
"""

import math
from dataclasses import dataclass, field

import numpy as np

from micromouse.jit import kernel
from micromouse.mapping.odometer import Odometer, remember
from micromouse.mapping.start_check import Verdict
from micromouse.mapping.tuning import Tuning
from micromouse.maze.geometry import Floats, Pose
from micromouse.robot.description import Robot

# The state. After the pose, each entry is an error that is 0 on a perfect robot.
X, Y, YAW = range(3)
STRETCH, SWING, PULL, SLIP, SIDE_SLIP = range(3, 8)  #: of the wheels: see `estimate.Wheels`
GYRO_SCALE, GYRO_BIAS = 8, 9
GYRO_LEAD = 10  #: seconds by which the gyro's readings are ahead of the wheels'
ASPECT = 11  #: share by which the maze's pitch is shorter along x, and longer along y
ODOMETRY_LAG = 12  #: seconds by which the odometry is older than its stamps say
DARKNESS = 13  #: log of the factor by which reflective sensors read long in this maze
SLIDE = 14  #: how much the body slides, from 0 on sound tyres to 1 on a dusty floor: see `_slide`
CROSSTALK = 15  #: share of its neighbours' light that a reflective sensor sees
SENSORS = 16  #: and onward, these for each sensor:
GAIN, AIM, DELAY, WIDTH, SHADE = range(5)  # SHADE is of the wall in view, in standard deviations
PER_SENSOR = 5

_AT_REST = 0.1  # s without a count, after which the wheels have surely not turned
_MOST_BIAS = 0.05  # rad/s; a gyro that reads more at rest is being carried


def _effects() -> Floats:
    return np.zeros(SENSORS)


@dataclass
class Reckoning:
    """The effect of each error on this step, and the comparison of turns that is under way."""

    ahead: Floats = field(default_factory=_effects)
    left: Floats = field(default_factory=_effects)
    by_wheels: Floats = field(default_factory=_effects)
    by_gyro: Floats = field(default_factory=_effects)
    # The gyro's turn less the wheels': as measured, the errors' effects on that, and its noise
    gap: float = 0.0
    gap_effects: Floats = field(default_factory=_effects)
    gap_variance: float = 0.0
    gap_time: float = 0.0
    skid: float = 0.0  #: what the errors left of the last gap; from 1, the wheels have skidded
    push: float = 0.0  #: the share of the grip that speeding up or braking takes, smoothed
    # How much faster than its wheels the body would go on a dusty floor, ahead and to the left
    slide_ahead: float = 0.0
    slide_left: float = 0.0
    # How far the walls have moved the estimate of late, and its deviation before they did
    moved_x: float = 0.0
    moved_y: float = 0.0
    deviation: float = 0.0


def new_state(robot: Robot, tuning: Tuning) -> tuple[Floats, Floats]:
    """The mean and the covariance, but for the pose's."""
    tick = 1 / robot.control_rate
    mean, deviation = np.zeros((2, SENSORS + PER_SENSOR * len(robot.sensors)))
    deviation[STRETCH], deviation[SWING] = tuning.wheel_size, tuning.track
    deviation[PULL] = tuning.wheel_mismatch / robot.track
    deviation[SLIP], deviation[SIDE_SLIP] = tuning.slip, tuning.side_slip
    deviation[SLIDE], deviation[CROSSTALK] = tuning.dustiness, tuning.crosstalk
    deviation[GYRO_SCALE], deviation[GYRO_BIAS] = tuning.gyro_scale, tuning.gyro_bias
    deviation[GYRO_LEAD] = 0.4 * tick
    deviation[ASPECT], deviation[DARKNESS] = tuning.pitch, tuning.darkness
    for number, sensor in enumerate(robot.sensors):
        first, age = SENSORS + PER_SENSOR * number, tick + sensor.period / 2
        deviation[first + GAIN], deviation[first + AIM] = tuning.sensor_gain, tuning.sensor_aim
        deviation[first + WIDTH], deviation[first + SHADE] = tuning.beam_width, 1.0
        mean[first + DELAY], deviation[first + DELAY] = 0.3 * age, 0.4 * age
    return mean, np.diag(deviation**2)


def place(mean: Floats, covariance: Floats, pose: Pose, cell: float, tuning: Tuning) -> None:
    """The robot has been put down by hand. What was learnt of its errors still holds."""
    mean[:3] = pose
    covariance[:3] = covariance[:, :3] = 0
    deviations = tuning.start_place * cell, tuning.start_place * cell, tuning.start_yaw
    covariance[:3, :3] = np.diag(deviations) ** 2


def allow_for(mean: Floats, covariance: Floats, verdict: Verdict, tuning: Tuning) -> None:
    """Begin from what a start check has found."""
    mean[SWING], mean[GYRO_SCALE] = verdict.swing - 1, verdict.gyro_scale - 1
    mean[ODOMETRY_LAG] = verdict.odometry_lag
    covariance[ODOMETRY_LAG, ODOMETRY_LAG] = tuning.odometry_lag**2
    covariance[GYRO_SCALE, GYRO_SCALE] += (mean[GYRO_SCALE] / 4) ** 2
    # A spin cannot tell the wheels' size from their track, which is the more often a little out.
    beyond = mean[SWING] - np.clip(mean[SWING], -tuning.track / 2, tuning.track / 2)
    mean[STRETCH] = beyond / 2
    covariance[STRETCH, STRETCH] += beyond**2 / 2


@kernel
def predict(
    reckoning: Reckoning, odometer: Odometer, tuning: Tuning, mean: Floats, covariance: Floats
) -> None:
    """Move the estimate by the odometer's step."""
    step, cell = odometer.step, odometer.cell
    has_gyro = math.isfinite(step.rate)
    is_resting = odometer.still > _AT_REST and not abs(step.rate - mean[GYRO_BIAS]) > _MOST_BIAS
    _find_effects(reckoning, odometer, step.rate if has_gyro else odometer.wheel_w)
    _slide(reckoning, odometer, tuning.dusty_grip)
    turned, rolled = abs(odometer.w) * step.dt, abs(step.rolled) / cell
    wheels_noise = tuning.spin_walk**2 * turned + tuning.veer_walk**2 * rolled
    wheels_noise += (tuning.wheel_jitter * step.rolled / odometer.limits.arm) ** 2
    gyro_noise = (tuning.gyro_noise * step.dt) ** 2

    if has_gyro and not is_resting:
        turn, effects = step.rate * step.dt, reckoning.by_gyro
        turn_noise = gyro_noise + tuning.gyro_walk**2 * (turned + step.dt)
    else:
        turn, effects = step.turned + step.unseen_turn, reckoning.by_wheels
        turn_noise = wheels_noise + (step.unseen_turn / 4) ** 2
    ahead, left = step.rolled, step.left
    for i in range(SENSORS):
        ahead += reckoning.ahead[i] * mean[i]
        left += reckoning.left[i] * mean[i]
        turn += effects[i] * mean[i]
    cos, sin = math.cos(mean[YAW] + turn / 2), math.sin(mean[YAW] + turn / 2)
    dx, dy = cos * ahead - sin * left, sin * ahead + cos * left
    mean[X] += dx * (1 + mean[ASPECT])
    mean[Y] += dy * (1 - mean[ASPECT])
    mean[YAW] += turn
    odometer.distance += abs(odometer.v) * step.dt
    odometer.rotation += turned
    remember(odometer, ahead, turn)

    # P = F P Fᵀ, where only the pose's rows of F differ from the identity's
    rows = np.zeros((3, len(mean)))
    for i in range(SENSORS):
        rows[X, i] = cos * reckoning.ahead[i] - sin * reckoning.left[i] - dy * effects[i] / 2
        rows[Y, i] = sin * reckoning.ahead[i] + cos * reckoning.left[i] + dx * effects[i] / 2
        rows[YAW, i] = effects[i]
    rows[X, X] = rows[Y, Y] = rows[YAW, YAW] = 1.0
    rows[X, YAW], rows[Y, YAW], rows[X, ASPECT], rows[Y, ASPECT] = -dy, dx, dx, -dy
    shared = rows @ covariance
    own = shared @ rows.T
    for i in range(3):
        for j in range(len(mean)):
            covariance[i, j] = covariance[j, i] = own[i, j] if j < 3 else shared[i, j]

    # The nearer to its grip that a tyre works, the less sure its travel.
    limits, blend = odometer.limits, min(step.dt / tuning.skid_window, 1.0)
    reckoning.push += blend * (odometer.dv / step.dt / limits.accel - reckoning.push)
    along, across = min(reckoning.push**2, 1.0), (odometer.v * odometer.w / limits.lateral) ** 2
    sliding = (tuning.slide_walk * cell) ** 2 * rolled * min(along + across, 1.0) ** 2
    scrub = (tuning.scrub_walk * cell) ** 2 * (rolled + turned) + min(across, 1.0) * sliding
    creep = (tuning.creep_walk * cell) ** 2 * rolled + along * sliding
    loosen(mean, covariance, creep, scrub, turn_noise)
    keep = math.exp(-rolled - step.dt)
    reckoning.moved_x, reckoning.moved_y = keep * reckoning.moved_x, keep * reckoning.moved_y
    reckoning.deviation = max(keep * reckoning.deviation, position_deviation(covariance))
    covariance[GYRO_BIAS, GYRO_BIAS] += tuning.bias_walk**2 * step.dt
    if has_gyro:
        _compare_turns(reckoning, odometer, tuning, mean, covariance, wheels_noise + gyro_noise)
    else:
        reckoning.skid = 0.0


@kernel
def _find_effects(reckoning: Reckoning, odometer: Odometer, w: float) -> None:
    step, limits = odometer.step, odometer.limits
    # Each wheel loses a share of its travel that goes with its force.
    push, twist = odometer.dv / limits.accel, odometer.dw / limits.spin_grip
    v, rim = odometer.v - odometer.dv / 2, limits.arm * (odometer.wheel_w - odometer.dw / 2)
    lost_left, lost_right = (push - twist) * abs(v - rim), (push + twist) * abs(v + rim)
    cornering = min(max(odometer.v * w / limits.lateral, -1.5), 1.5)

    reckoning.ahead[STRETCH], reckoning.ahead[SLIP] = step.rolled, -(lost_left + lost_right) / 2
    reckoning.left[SIDE_SLIP] = -step.rolled * cornering
    reckoning.by_wheels[SWING], reckoning.by_wheels[PULL] = step.turned, step.rolled
    reckoning.by_wheels[SLIP] = (lost_left - lost_right) / (2 * limits.arm)
    reckoning.by_gyro[GYRO_SCALE], reckoning.by_gyro[GYRO_BIAS] = w * step.dt, -step.dt
    reckoning.by_gyro[GYRO_LEAD] = odometer.w - w
    odometer.w = w


@kernel
def _slide(reckoning: Reckoning, odometer: Odometer, grip: float) -> None:
    """Move a body that has only that share of the described grip. Its slide is `SLIDE`'s effect.

    The walls then show how far the real one does the same, long before any one slide is plain.
    """
    limits, dt = odometer.limits, odometer.step.dt
    ahead = reckoning.slide_ahead - odometer.dv
    left = reckoning.slide_left - odometer.v * odometer.w * dt
    along = limits.braking if ahead * odometer.v > 0 else limits.accel
    needed = math.hypot(ahead / along, left / limits.lateral) / dt  # to end the slide in this step
    keep = 1 - grip / max(needed, grip)
    reckoning.slide_ahead, reckoning.slide_left = keep * ahead, keep * left
    reckoning.ahead[SLIDE], reckoning.left[SLIDE] = keep * ahead * dt, keep * left * dt


@kernel
def _compare_turns(
    reckoning: Reckoning,
    odometer: Odometer,
    tuning: Tuning,
    mean: Floats,
    covariance: Floats,
    noise: float,
) -> None:
    """The wheels and the gyro measure the same turn. At rest, that shows the gyro's bias."""
    step, arm = odometer.step, odometer.limits.arm
    reckoning.gap += step.rate * step.dt - step.turned
    reckoning.gap_variance += noise
    reckoning.gap_time += step.dt
    for i in range(SENSORS):
        reckoning.gap_effects[i] += reckoning.by_gyro[i] - reckoning.by_wheels[i]
    if reckoning.gap_time < tuning.skid_window:
        return

    jacobian, residual = np.zeros((1, len(mean))), -reckoning.gap
    for i in range(SENSORS):
        jacobian[0, i], reckoning.gap_effects[i] = reckoning.gap_effects[i], 0.0
        residual -= jacobian[0, i] * mean[i]
    shared = jacobian @ covariance
    variance = (shared @ jacobian.T)[0, 0] + reckoning.gap_variance
    if odometer.still < _AT_REST + reckoning.gap_time:  # whole counts, at each end of the window
        variance += (odometer.count_length / arm) ** 2 / 12
    reckoning.gap = reckoning.gap_variance = reckoning.gap_time = 0.0
    reckoning.skid = abs(residual) / (tuning.skid_angle + 3 * math.sqrt(variance))
    if reckoning.skid > 1:  # one wheel has, so the distance is as far out as the turn
        loosen(mean, covariance, (2 * arm * residual) ** 2, (arm * residual) ** 2, 0.0)
    elif odometer.still < _AT_REST or residual**2 < 25 * variance:
        variance += max(residual**2 - 4 * variance, 0.0)  # tyres give a little before they skid
        score, information = np.zeros((1, 1)), np.zeros((1, 1))
        score[0, 0], information[0, 0] = residual / variance, 1 / variance
        update(mean, covariance, shared, score, information)


@kernel
def skid(reckoning: Reckoning, tuning: Tuning, cell: float) -> float:
    """How far the wheels disagree with the gyro or the walls. From 1, they have skidded."""
    allowed = tuning.skid_length * cell + 2 * reckoning.deviation
    by_walls = math.hypot(reckoning.moved_x, reckoning.moved_y) / allowed
    if by_walls > 1:  # one skid is told of once
        reckoning.moved_x = reckoning.moved_y = 0.0
    return max(reckoning.skid, by_walls)


@kernel
def wheels(mean: Floats, covariance: Floats) -> tuple[float, ...]:
    """The fields of `estimate.Wheels`."""
    sliding = max(mean[SLIDE] - 2 * math.sqrt(covariance[SLIDE, SLIDE]), 0.0)
    return 1 + mean[STRETCH], 1 + mean[SWING], mean[PULL], mean[SLIP], mean[SIDE_SLIP], sliding


@kernel
def update(
    mean: Floats, covariance: Floats, shared: Floats, score: Floats, information: Floats
) -> None:
    """x += Bᵀ g and P -= Bᵀ G B, for a measurement of A x, where B = A P.

    In a plain Kalman filter, the score g is residual / variance, and G is 1 / variance.
    """
    moved, shrunk = score @ shared, shared.T @ (information @ shared)
    mean += moved[0]
    covariance -= shrunk


@kernel
def loosen(mean: Floats, covariance: Floats, along: float, anyway: float, yaw: float) -> None:
    """Add variances to the pose's: along the robot's heading, in any direction, and of its yaw."""
    cos, sin = math.cos(mean[YAW]), math.sin(mean[YAW])
    covariance[X, X] += anyway + along * cos * cos
    covariance[Y, Y] += anyway + along * sin * sin
    covariance[X, Y] += along * cos * sin
    covariance[Y, X] += along * cos * sin
    covariance[YAW, YAW] += yaw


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
    xx, yy = covariance[X, X], covariance[Y, Y]
    return math.sqrt((xx + yy) / 2 + math.hypot((xx - yy) / 2, covariance[X, Y]))
