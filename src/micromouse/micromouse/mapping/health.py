"""Which readings to trust: a sensor may fail, an obstacle appear, or somebody move the robot."""

import math

from micromouse.jit import kernel
from micromouse.records import Record, record
from micromouse.robot.description import Robot

LOST = 0.6  #: share of recent readings that fit no wall, beyond which the pose is in doubt
_PATIENCE = 12  # bad readings in a row before a sensor is reported
_WARY = 0.3  # s after an odd reading at rest, in which none is trusted

#: What is kept of each sensor. The counts are of readings in a row.
SYMPTOMS = {
    "value": math.nan,  # its last distance, and the odometer's travel when that was new
    "since": 0.0,
    "invalid": 0,
    "repeats": 0,
    "unseen": 0,  # no return where the map has a wall
    "surprises": 0,  # something where the map has nothing
}


def new_watch(robot: Robot) -> Record:
    """What all the sensors together say about the robot's situation."""
    period = max(1 / robot.control_rate, *(sensor.period for sensor in robot.sensors))
    return record(
        revision=0,
        misfit=0.0,
        # A wild reading or two prove nothing, and a fast robot takes many more of them.
        proof=max(3, round(0.012 / period)),
        settling=max(0.3, 15 * period),  # s at rest by which all that is in view has been seen
        travel=-math.inf,  # the odometer's when the robot last moved
        **dict.fromkeys(("moved_at", "odd_at", "seen_at", "obstacle_at", "lost_at"), -math.inf),
    )


def fault(sensor: Record) -> str:
    if sensor.invalid >= _PATIENCE:
        return "gives readings outside its range"
    if sensor.repeats >= _PATIENCE:
        return "is stuck at one value"
    return "sees nothing where there is a wall" if sensor.unseen >= _PATIENCE else ""


@kernel
def is_usable(watch: Record, sensor: Record, odometer: Record, reading: float) -> bool:
    """REP 117: +inf is no return; -inf is too near and NaN is an error, and neither has a place."""
    if not (reading == math.inf or max(sensor.min_range, 1e-9) <= reading <= sensor.max_range):
        sensor.invalid += 1
        return False
    sensor.invalid = 0
    repeat = reading == sensor.value  # a live sensor flickers, so a repeat is no news
    if repeat:
        sensor.repeats += odometer.travel - sensor.since > 1
    elif reading < math.inf:
        sensor.value, sensor.since, sensor.repeats, sensor.unseen = reading, odometer.travel, 0, 0
    if max(sensor.repeats, sensor.unseen) < _PATIENCE:
        watch.seen_at = odometer.time
    return not repeat


@kernel
def keep_watch(
    watch: Record,
    sensor: Record,
    odometer: Record,
    reading: float,
    previous: float,
    fits: bool,
    on_a_face: bool,
) -> bool:
    """Note whether a reading fits the map, or at least where a wall could be. True to use it."""
    now = odometer.time
    if odometer.travel - watch.travel > 0.05 or now < watch.moved_at:
        watch.travel, watch.moved_at = odometer.travel, now
    settled = now - watch.moved_at > watch.settling
    if reading == math.inf:
        sensor.unseen += not fits
        sensor.surprises, on_a_face = 0, False
    else:
        steady = abs(reading - previous) < 0.15 * reading + 2 * abs(odometer.v) * odometer.tick
        sensor.surprises = 0 if fits else sensor.surprises + 1 if steady else 1
    if sensor.surprises >= watch.proof and sensor.cos > 0.7:
        watch.obstacle_at = now
    # One sensor that keeps seeing something odd must not outvote the rest.
    memory = 8 * watch.proof
    if sensor.unseen <= memory and (sensor.surprises <= memory or settled):
        watch.misfit += ((0.0 if fits or on_a_face else 1.0) - watch.misfit) / memory
    if watch.misfit > LOST:
        watch.lost_at = now
    # If the view changes while the wheels rest, the robot is being carried: keep the map as it is.
    if not fits:
        watch.odd_at = now
    return sensor.unseen < 2 and not (settled and abs(now - watch.odd_at) < _WARY)
