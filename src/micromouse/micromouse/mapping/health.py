"""The monitor: the wheels, the gyro and each sensor tell how the robot moved. Which is wrong?

A sensor's `suspicion` is the log of how much likelier its recent readings are if it has failed.
That is Page's cumulative sum: "Continuous inspection schemes" (Biometrika 41, 1954). One suspect
sensor is at fault itself. If most are suspect, the robot is not where it thinks.

Between the wheels and the gyro, the one at fault is the one that stands still while they disagree.
If neither does, the wheels have skidded, which `pose_filter` sees to.
"""

import math
from dataclasses import dataclass
from enum import IntEnum

from micromouse.faults import Cause
from micromouse.jit import kernel
from micromouse.mapping.association import Explanation
from micromouse.mapping.odometer import Odometer, travel
from micromouse.mapping.sensor_model import Optics
from micromouse.robot.description import Robot

# A failed sensor is taken to misfit 70% of the time, and a sound one 10%.
_MISFIT, _FIT = math.log(0.7 / 0.1), math.log(0.3 / 0.9)
DOUBTED, SUSPECT, FAILED = 1.5 * _MISFIT, 3.5 * _MISFIT, 11 * _MISFIT  #: of suspicion
_MOST_SUSPICION = 13 * _MISFIT
_ALIKE = 0.008  # s within which readings are so alike that they count as one
_OBSTACLE_NEARER = 0.12  # than the map has it, as the log of a ratio
_AT_START, _BLIND_TRAVEL = 0.05, 1.5  # cells and radians
_CARRIED = 0.3  # s after an odd reading at rest, in which none is trusted

_GYRO_BAND = 0.04  # rad/s within which a gyro's reading stands still, but for noise
_DISAGREEMENT, _UNSURE = 0.4, 0.015  # rad/s, and beyond that a share of the wheels' speed
_LEAST_RANGE = 2.0  # rad/s; above it, only a saturated gyro repeats itself exactly
_PROOF_TIME = 0.022  # s; a gyro may hold each sample for half as long
_UNSEEN_MEMORY = 0.15  # s over which the turn that a still gyro missed is kept
_FROZEN_TRAVEL = 1 / 12  # cells that a wheel rolls with no count; without a gyro, the other wheel
_LOST, _OBSTACLE, _MISPLACED = int(Cause.LOST), int(Cause.OBSTACLE), int(Cause.MISPLACED)


class Symptom(IntEnum):
    NONE = 0
    INVALID = 1
    STUCK = 2
    BLIND = 3
    MISFIT = 4


_INVALID, _STUCK, _BLIND, _MISFITS = (int(symptom) for symptom in list(Symptom)[1:])
SYMPTOMS = {
    Symptom.INVALID: "gives readings outside its range",
    Symptom.STUCK: "is stuck at one value",
    Symptom.BLIND: "sees nothing where there is a wall",
    Symptom.MISFIT: "reads what no wall explains",
}


@dataclass
class SensorHealth:
    suspicion: float = 0.0
    symptom: int = 0  #: its last
    has_failed: bool = False  #: from `FAILED`, until no suspicion is left
    judged_at: float = -math.inf
    sound_at: float = -math.inf  #: when it last gave a return that fitted
    value: float = math.nan  #: its last distance
    since: float = 0.0  #: the odometer's travel when that was new
    surprises: int = 0  #: readings in a row of something in the way, where the map has nothing


@dataclass
class Monitor:
    proof: int  #: readings of an obstacle: a wild one or two prove nothing
    settling: float  #: s at rest by which all that is in view has been seen
    knows_start: bool  #: the robot has been carried back to the start with a map of its own
    seen_at: float = -math.inf  #: when a sensor last worked
    odd_at: float = -math.inf  #: when a reading last did not fit
    blinded_at: float = -math.inf
    moved_at: float = -math.inf
    travel: float = -math.inf  #: the odometer's then
    alarm: int = 0  #: a `Cause`
    alarm_at: float = -math.inf
    # The gyro: the reading at which it stands, for how long the wheels have disagreed with that,
    # and the turn that it has missed
    gyro_rate: float = 0.0
    last_rate: float = 0.0
    disagreed: float = 0.0
    unseen_turn: float = 0.0
    gyro_stuck_at: float = math.nan  #: the size of the reading at which it has been found to stick
    is_gyro_stuck: bool = False
    # An encoder that seems frozen: -1 for the left or 1 for the right, and the travel since
    frozen_side: int = 0
    frozen_travel: float = 0.0
    is_frozen: bool = False


def new_monitor(robot: Robot, knows_start: bool) -> Monitor:
    period = max(0.004, 1 / robot.control_rate, *(sensor.period for sensor in robot.sensors))
    return Monitor(max(3, round(0.016 / period)), max(0.3, 15 * period), knows_start)


@kernel
def check_step(monitor: Monitor, odometer: Odometer, swing: float, pull: float) -> None:
    """Take out of the odometer's step whatever a failed gyro or encoder has put in.

    `swing` and `pull` are the wheels' errors against the gyro, as far as they are known.
    """
    step, arm = odometer.step, odometer.limits.arm
    if not abs(step.rate - monitor.gyro_rate) < _GYRO_BAND:
        monitor.gyro_rate, monitor.is_gyro_stuck = step.rate, False
        monitor.disagreed = monitor.unseen_turn = 0.0
    if abs(step.rate) > monitor.gyro_stuck_at + 2 * _GYRO_BAND:
        monitor.gyro_stuck_at = math.nan
    missed = swing * step.turned + pull * step.rolled - step.rate * step.dt
    unsure = 2 * odometer.count_length / max(step.dt, odometer.smoothing)
    unsure += _UNSURE * (abs(odometer.v) + arm * abs(odometer.wheel_w))
    by_wheels = swing * odometer.wheel_w + pull * odometer.v
    disagrees = abs(by_wheels - step.rate) > _DISAGREEMENT + unsure / arm
    is_clipped = abs(step.rate - monitor.last_rate) < 1e-9 and abs(step.rate) > _LEAST_RANGE
    monitor.disagreed = monitor.disagreed + step.dt if disagrees or is_clipped else 0.0
    monitor.last_rate = step.rate
    is_proved = monitor.disagreed > max(_PROOF_TIME, 2.5 * odometer.tick)

    uncounted = math.nan if monitor.is_gyro_stuck else 2 * arm * abs(missed)
    if _check_encoders(monitor, odometer, disagrees and not monitor.is_gyro_stuck, uncounted):
        other = step.rolled - monitor.frozen_side * arm * step.turned
        step.turned = (step.rate if math.isfinite(step.rate) else odometer.w) * step.dt
        step.rolled = other + monitor.frozen_side * arm * step.turned
    elif monitor.is_gyro_stuck:
        step.rate = math.nan
    elif is_proved or abs(abs(step.rate) - monitor.gyro_stuck_at) < _GYRO_BAND < abs(step.rate):
        monitor.gyro_stuck_at, monitor.is_gyro_stuck = abs(step.rate), True
        step.rate, step.unseen_turn = math.nan, monitor.unseen_turn
    elif math.isfinite(missed):
        monitor.unseen_turn = monitor.unseen_turn * math.exp(-step.dt / _UNSEEN_MEMORY) + missed


@kernel
def _check_encoders(
    monitor: Monitor, odometer: Odometer, gyro_disagrees: bool, uncounted: float
) -> bool:
    """Whether just one gives no counts, though its wheel cannot have stopped.

    `uncounted` is how far the gyro says that it has rolled in this step, or NaN.
    """
    step, limits, count = odometer.step, odometer.limits, odometer.count_length
    side = -1 if step.rolled * step.turned > 0 else 1  # of the slower wheel
    slower = abs(step.rolled + side * limits.arm * step.turned)
    faster = abs(step.rolled - side * limits.arm * step.turned)
    if monitor.is_frozen or faster < count / 2:
        return monitor.is_frozen or (monitor.frozen_side != 0 and odometer.still < _PROOF_TIME)
    before = abs(odometer.v + side * limits.arm * odometer.wheel_w)
    span = max(step.dt, odometer.smoothing)
    is_abrupt = before > max(2 * limits.braking * span + count / span, limits.speed / 10)
    is_abrupt = is_abrupt and before * step.dt > 2 * count
    is_suspect = is_abrupt or gyro_disagrees or side == monitor.frozen_side
    if is_suspect and slower < count / 2 + faster / 50:
        monitor.frozen_side = side
        monitor.frozen_travel += uncounted if math.isfinite(uncounted) else faster
        monitor.is_frozen = monitor.frozen_travel > max(_FROZEN_TRAVEL * odometer.cell, 6 * count)
        return True
    monitor.frozen_side, monitor.frozen_travel = 0, 0.0
    return False


@kernel
def is_news(
    monitor: Monitor, health: SensorHealth, sensor: Optics, odometer: Odometer, reading: float
) -> bool:
    """REP 117: +inf is no return; -inf is too near and NaN is an error, and neither has a place."""
    # A sound sensor may be too near, or read one value, for as long as the robot stands.
    has_moved = travel(odometer) - health.since > 1
    if not reading >= max(sensor.min_range, 1e-9):
        if has_moved or not (reading == -math.inf or reading >= 0):
            _accuse(health, odometer, _INVALID)
        return False
    is_repeat = reading == health.value
    if is_repeat and has_moved:
        _accuse(health, odometer, _STUCK)
    elif not is_repeat and reading < math.inf:
        health.value, health.since = reading, travel(odometer)
    if health.symptom == _INVALID:  # and now it is valid again
        health.suspicion, health.symptom, health.has_failed = 0.0, 0, False
    if not health.has_failed:
        monitor.seen_at = odometer.time
    return not is_repeat


@kernel
def judge(
    monitor: Monitor,
    health: SensorHealth,
    odometer: Odometer,
    found: Explanation,
    fits: bool,
    fits_a_wall: bool,
) -> bool:
    """Note whether a reading fits the map, or at least where a wall could be. True to use it."""
    now, travelled = odometer.time, travel(odometer)
    if travelled - monitor.travel > 0.05 or now < monitor.moved_at:
        monitor.travel, monitor.moved_at = travelled, now
    must_fit = monitor.knows_start and travelled < _AT_START
    if not (fits or (fits_a_wall and not found.is_far and not must_fit)):
        _accuse(health, odometer, _BLIND if found.is_far else _MISFITS)
    elif not found.is_far or must_fit:  # no return is what a failed sensor would give too
        health.suspicion = max(health.suspicion + _FIT * _weight(health, now), 0.0)
        health.sound_at, health.has_failed = now, health.has_failed and health.suspicion > 0
    if must_fit and health.suspicion > 1.5 * DOUBTED:
        monitor.alarm, monitor.alarm_at = _MISPLACED, now

    # If the view changes while the wheels rest, the robot is being carried: keep the map as it is.
    if not fits:
        monitor.odd_at = now
    is_settled = must_fit or now - monitor.moved_at > monitor.settling
    is_carried = is_settled and abs(now - monitor.odd_at) < _CARRIED
    # What has just blinded one sensor, such as a lamp, may be blinding the others.
    is_blind = health.symptom == _BLIND and health.suspicion > DOUBTED
    if is_blind and not (fits or health.has_failed):
        monitor.blinded_at = now
    is_doubted = found.is_far and (is_blind or abs(now - monitor.blinded_at) < _CARRIED / 3)
    return not (is_carried or is_doubted or health.has_failed)


@kernel
def look_for_obstacle(
    monitor: Monitor,
    health: SensorHealth,
    odometer: Odometer,
    found: Explanation,
    fits: bool,
    change: float,
) -> None:
    """For a sensor that faces ahead, whose range has changed by that share since the last."""
    # Once surprised, it stays so while the map is catching up.
    is_explained = fits and (health.surprises == 0 or found.total > 0.5)
    if is_explained or found.z > found.expected - _OBSTACLE_NEARER or health.has_failed:
        health.surprises = 0
    else:
        health.surprises = health.surprises + 1 if change < 0.15 else 1
    if health.surprises >= monitor.proof and odometer.distance > 0:
        monitor.alarm, monitor.alarm_at = _OBSTACLE, odometer.time


@kernel
def check_place(
    monitor: Monitor, odometer: Odometer, failed: int, suspects: int, sensors: int
) -> bool:
    """True if the robot is lost, by how many of its sensors have failed or misfit."""
    if failed == 0 or suspects < 2 or 2 * suspects < sensors or travel(odometer) < _AT_START:
        return False
    monitor.alarm, monitor.alarm_at = _LOST, odometer.time
    return True


@kernel
def is_misfit(health: SensorHealth) -> bool:
    return health.suspicion > SUSPECT and health.symptom >= _BLIND


@kernel
def _accuse(health: SensorHealth, odometer: Odometer, symptom: int) -> None:
    evidence = _MISFIT * _weight(health, odometer.time)
    health.suspicion, health.symptom = min(health.suspicion + evidence, _MOST_SUSPICION), symptom
    # One wall that it does not see may be the map's mistake.
    may_be_sound = symptom == _BLIND and travel(odometer) - health.since < _BLIND_TRAVEL
    health.has_failed = health.has_failed or (health.suspicion > FAILED and not may_be_sound)


@kernel
def _weight(health: SensorHealth, now: float) -> float:
    weight, health.judged_at = min(abs(now - health.judged_at) / _ALIKE, 1.0), now
    return weight
