"""Which readings to trust: a sensor may fail, an obstacle appear, or somebody move the robot."""

import math

from micromouse.faults import Cause
from micromouse.jit import kernel
from micromouse.mapping.sensor_model import arm
from micromouse.records import Record, record
from micromouse.robot.description import Robot

LOST = 0.6  #: share of recent readings that fit no wall, beyond which the robot is lost
AT_REST = 0.15  #: s without a count from the encoders, after which the robot is standing
_MOST_BAD = 12  # readings in a row before a sensor is reported
_WARY = 0.3  # s after an odd reading at rest, in which none is trusted
_OBSTACLE_NEARER = 0.25  # than the map has it, as the log of a ratio
_LONG_REST = 5.0  # s, in which somebody may have switched the motors off
_PROOF = 9.0  # log odds, that the robot does or does not move
_LOST, _OBSTACLE = int(Cause.LOST), int(Cause.OBSTACLE)
_MISPLACED, _NOT_MOVING = int(Cause.MISPLACED), int(Cause.NOT_MOVING)

#: What is kept of each sensor. The counts are of readings in a row.
SYMPTOMS = {
    "value": math.nan,  # its last distance, and the odometer's travel when that was new
    "since": 0.0,
    "longest": 0.0,  # range that it has given, and how many times in a row
    "floors": 0,
    "invalid": 0,
    "repeats": 0,
    "unseen": 0,  # no return where the map has a wall
    "surprises": 0,  # something in the way, where the map has nothing
    "misfits": 0,  # anything that the map does not explain
    "resting": math.nan,  # its mean z while the robot last rested
    "expected": 0.0,  # change in z since then, by the wheels
    "turned": 0.0,
}


def new_watch(robot: Robot, revision: int, has_seen: bool) -> Record:
    """What all the sensors together say. `has_seen` is whether the map is the robot's own work."""
    period = max(0.004, 1 / robot.control_rate, *(sensor.period for sensor in robot.sensors))
    return record(
        revision=revision,
        misfit=0.0,
        # A wild reading or two prove nothing, and a fast robot takes many more of them.
        proof=max(3, round(0.016 / period)),
        memory=max(24, round(0.07 * len(robot.sensors) / period)),  # readings in `misfit`
        settling=max(0.3, 15 * period),  # s at rest by which all that is in view has been seen
        travel=-math.inf,  # the odometer's when the robot last moved
        # Until the robot has left the start: the sensors that do not fit it
        at_start=True,
        start_travel=math.nan,
        dissenters=0,
        has_seen=has_seen,
        # Since it last rested: where that was, and the test of whether it really turns
        rested_at=0.0,
        is_checking=True,
        stillness=0.0,
        alarm=0,
        **dict.fromkeys(("moved_at", "odd_at", "seen_at", "alarm_at"), -math.inf),
    )


def fault(sensor: Record) -> str:
    if sensor.invalid >= _MOST_BAD:
        return "gives readings outside its range"
    if sensor.repeats >= _MOST_BAD:
        return "is stuck at one value"
    return "sees nothing where there is a wall" if sensor.unseen >= _MOST_BAD else ""


@kernel
def _travel(odometer: Record) -> float:
    """In cells and radians together."""
    return odometer.distance / odometer.cell + odometer.rotation


@kernel
def is_no_return(sensor: Record, reading: float) -> bool:
    """Many bases send `max_range` for it, and a phototransistor in the dark reads one value."""
    if reading >= 0.995 * sensor.max_range:
        return True
    if reading > sensor.longest:
        sensor.longest, sensor.limit = reading, sensor.farthest
    sensor.floors = sensor.floors + 1 if reading == sensor.longest else 0
    if sensor.power == 0 and sensor.floors >= 4 and reading > sensor.farthest / 2:
        sensor.limit = min(reading, sensor.farthest)
    return reading == sensor.limit


@kernel
def is_usable(watch: Record, sensor: Record, odometer: Record, reading: float) -> bool:
    """REP 117: +inf is no return; -inf is too near and NaN is an error, and neither has a place."""
    if not reading >= max(sensor.min_range, 1e-9):
        # A sound sensor is too near for as long as the robot stands beside a wall.
        is_near = reading == -math.inf or reading >= 0
        if not is_near or _travel(odometer) - sensor.since > 1:
            sensor.invalid += 1
        return False
    sensor.invalid = 0
    repeat = reading == sensor.value  # a live sensor flickers, so a repeat is no news
    if repeat and _travel(odometer) - sensor.since > 1:
        sensor.repeats += 1
    elif not repeat and reading < math.inf:
        sensor.value, sensor.since = reading, _travel(odometer)
        sensor.repeats = sensor.unseen = 0
    if max(sensor.repeats, sensor.unseen) < _MOST_BAD:
        watch.seen_at = odometer.time
    return not repeat


@kernel
def keep_watch(
    watch: Record,
    sensor: Record,
    odometer: Record,
    found: Record,
    previous: float,
    fits: bool,
    fits_a_wall: bool,
) -> bool:
    """Note whether a reading fits the map, or at least where a wall could be. True to use it."""
    now, travel = odometer.time, _travel(odometer)
    if odometer.still == 0 and travel - watch.travel > 0.05:
        watch.travel, watch.moved_at = travel, now
    if now < watch.moved_at or watch.travel == -math.inf:
        watch.travel, watch.moved_at = travel, now
    settled = now - watch.moved_at > watch.settling
    if math.isnan(watch.start_travel):
        watch.start_travel = travel
    watch.at_start = watch.at_start and travel - watch.start_travel < 0.05
    # A saved map may be wrong about the start, and one sensor may be broken.
    agrees = fits_a_wall if watch.at_start and not watch.has_seen else fits
    dissented = sensor.misfits >= watch.proof
    sensor.misfits = 0 if agrees else sensor.misfits + 1
    watch.dissenters += int(sensor.misfits >= watch.proof) - int(dissented)
    if found.is_far:
        fits_a_wall = False
        if not fits:
            sensor.unseen += 1

    if watch.at_start:
        if watch.dissenters >= (1 if watch.has_seen else 2):
            watch.alarm, watch.alarm_at = _MISPLACED, now
        if not fits:
            watch.odd_at = now
        was_misplaced = watch.alarm == _MISPLACED and now - watch.alarm_at < _WARY
        is_carried = settled and now - watch.odd_at < _WARY
        return agrees and sensor.unseen < 2 and not (was_misplaced or is_carried)

    is_steady = abs(sensor.used - previous) < 0.15 * previous + 3 * abs(odometer.v) * odometer.tick
    # Once surprised, it stays so while the map is catching up.
    is_explained = fits and (sensor.surprises == 0 or found.total > 0.5)
    if is_explained or found.z > found.expected - _OBSTACLE_NEARER:
        sensor.surprises = 0
    else:
        sensor.surprises = sensor.surprises + 1 if is_steady else 1
    if sensor.surprises >= watch.proof and math.cos(sensor.yaw) > 0.9:
        watch.alarm, watch.alarm_at = _OBSTACLE, now
    # One sensor that keeps seeing something odd must not outvote the rest.
    memory = watch.memory
    has_a_say = sensor.unseen <= memory and (sensor.misfits <= memory or settled)
    # Nor must those that expect to see nothing, as they would from anywhere.
    if has_a_say and not (found.is_far and fits and watch.dissenters >= 2):
        watch.misfit += ((0.0 if fits_a_wall or fits else 1.0) - watch.misfit) / memory
    if watch.misfit > LOST:
        watch.alarm, watch.alarm_at = _LOST, now
    # If the view changes while the wheels rest, the robot is being carried: keep the map as it is.
    if not fits:
        watch.odd_at = now
    return sensor.unseen < 2 and not (settled and abs(now - watch.odd_at) < _WARY)


@kernel
def check_movement(
    watch: Record, sensor: Record, odometer: Record, found: Record, yaw: float
) -> None:
    """When the wheels report a spin from rest, see that the view changes as it should.

    This is a sequential test: `stillness` is the log of how much likelier the readings are if the
    robot has stayed where it was.
    """
    turn, sensor.turned = odometer.turned - sensor.turned, odometer.turned
    is_fresh = -_PROOF < watch.stillness <= 0
    if odometer.still > (AT_REST if is_fresh else _LONG_REST):
        # After a turn, however short the pause, the old mean is of another view.
        is_same = sensor.expected == 0 and abs(found.z - sensor.resting) < 0.2
        sensor.resting = sensor.resting + (found.z - sensor.resting) / 4 if is_same else found.z
        sensor.expected, watch.rested_at, watch.stillness = 0.0, odometer.rolled, 0.0
    elif abs(odometer.rolled - watch.rested_at) > odometer.cell / 30:
        watch.stillness = -_PROOF
    elif watch.stillness > -_PROOF and not found.is_far:
        arm_x, arm_y = arm(sensor, yaw)
        jacobian_turn = found.jacobian_axis + found.jacobian_y * arm_x - found.jacobian_x * arm_y
        # Near an edge there is no telling what to expect.
        sensor.expected += turn * jacobian_turn if abs(jacobian_turn) < 2.5 else math.nan
        change, variance = found.z - sensor.resting, 2 * sensor.noise_scale * found.noise
        if change**2 > 9 * variance + 0.05**2:
            watch.stillness -= 2.0
        elif (
            abs(sensor.expected)
            > 0.06 + 1.5 * abs(jacobian_turn) * odometer.count_length / odometer.arm
        ):
            evidence = sensor.expected * (sensor.expected / 2 - change) / variance
            watch.stillness += min(max(evidence, -1.0), 1.0)
        if watch.stillness >= _PROOF and odometer.still == 0:
            watch.alarm, watch.alarm_at = _NOT_MOVING, odometer.time
    watch.is_checking = watch.stillness > -_PROOF
