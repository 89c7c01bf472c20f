"""Each sensor's queue of readings: they wait in it for odometry, and some are taken twice."""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.mapping.pose_filter import CLOCK_JUMP, position_deviation
from micromouse.maze.geometry import Floats
from micromouse.records import Record

_LENGTH = 256  # of a queue
_LONGEST_WAIT = 0.13  # s between a stamp and the odometry's; any more, and the clocks differ
_LEAP = 1.5  # of the range, as the beam slips off the end of a wall
_TO_MAP = 0.18  # cells after that, by which the opening is on the map
_VAGUE = 1 / 25  # cells of uncertainty, from which a second look is worth its cost

#: What each sensor keeps of its queue. Readings are numbered from the first that it ever gave.
QUEUE_STATE = {
    "stamp": -math.inf,  # of its newest reading
    "queued": 0,
    "taken": 0,
    "wall_end": 0,  # the reading at which its range last leapt, and the odometer's distance then
    "wall_end_distance": math.inf,
}


def new_queues(sensors: int) -> Floats:
    return np.zeros((sensors, _LENGTH, 2))


@kernel
def enqueue(sensor: Record, queue: Floats, odometer: Record, stamp: float, reading: float) -> None:
    """Keep a new reading until the odometry has caught up with it."""
    is_new = not sensor.stamp - CLOCK_JUMP < stamp <= sensor.stamp
    if is_new and abs(stamp - odometer.time) < max(_LONGEST_WAIT, sensor.period):
        slot = sensor.queued % _LENGTH
        sensor.stamp, queue[slot, 0], queue[slot, 1] = stamp, stamp, reading
        sensor.queued += 1
        sensor.taken = max(sensor.taken, sensor.queued - _LENGTH)


@kernel
def oldest(sensor: Record, queue: Floats) -> tuple[float, float]:
    """The stamp and range of the next reading to take."""
    slot = sensor.taken % _LENGTH
    return queue[slot, 0], queue[slot, 1]


@kernel
def recall_wall_end(sensor: Record, odometer: Record, covariance: Floats, previous: float) -> None:
    """After a long corridor, take the readings round the end of a wall again.

    The first time, those before the end say nothing of how far the robot has come, as the wall
    might go on. Once the opening is mapped they do. Mouse builders call this wall-edge correction.
    """
    if sensor.used > _LEAP * previous and sensor.taken > sensor.wall_end:
        sensor.wall_end, sensor.wall_end_distance = sensor.taken, odometer.distance
    elif odometer.distance > sensor.wall_end_distance + _TO_MAP * odometer.cell:
        as_far_before = 2 * sensor.wall_end - sensor.taken
        sensor.wall_end, sensor.wall_end_distance = sensor.taken, math.inf
        if position_deviation(covariance) > _VAGUE * odometer.cell:
            sensor.taken = max(as_far_before, sensor.queued - _LENGTH, 0)
