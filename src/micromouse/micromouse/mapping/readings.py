"""A sensor's readings as they arrive: they wait for the odometry of their moment."""

import math
from dataclasses import dataclass, field

import numpy as np

from micromouse.jit import kernel
from micromouse.mapping.odometer import CLOCK_JUMP, Odometer
from micromouse.mapping.sensor_model import Optics
from micromouse.maze.geometry import Floats

_LENGTH = 256  # of a queue
_LONGEST_WAIT = 0.13  # s between a stamp and the odometry's; any more, and the clocks differ
_DARK_REPEATS = 4
_LEAP = 1.5  # of the range, as the beam slips off the end of a wall
_TO_MAP = 0.18  # cells after that, by which the opening is on the map


@dataclass
class Inbox:
    # The start check's correction: the range is (reading - offset) / gain.
    gain: float = 1.0
    offset: float = 0.0
    stamp: float = -math.inf  #: of the newest reading
    queued: int = 0
    taken: int = 0
    stamps: Floats = field(default_factory=lambda: np.zeros(_LENGTH))
    ranges: Floats = field(default_factory=lambda: np.zeros(_LENGTH))
    longest: float = 0.0  #: range that it has given
    repeats: int = 0  #: of that range, in a row
    # The reading at which its range last leapt, and the odometer's distance then
    wall_end: int = 0
    wall_end_distance: float = math.inf


@kernel
def enqueue(inbox: Inbox, sensor: Optics, now: float, stamp: float, reading: float) -> None:
    is_new = not inbox.stamp - CLOCK_JUMP < stamp <= inbox.stamp
    if is_new and abs(stamp - now) < max(_LONGEST_WAIT, sensor.period):
        slot, distance = inbox.queued % _LENGTH, (reading - inbox.offset) / inbox.gain
        inbox.stamp = inbox.stamps[slot] = stamp
        inbox.ranges[slot] = math.inf if _is_no_return(inbox, sensor, distance) else distance
        inbox.queued += 1
        inbox.taken = max(inbox.taken, inbox.queued - _LENGTH)


@kernel
def oldest(inbox: Inbox) -> tuple[float, float]:
    """The stamp and range of the next reading to take."""
    return inbox.stamps[inbox.taken % _LENGTH], inbox.ranges[inbox.taken % _LENGTH]


@kernel
def recall_wall_end(inbox: Inbox, odometer: Odometer, growth: float, is_vague: bool) -> None:
    """After a long corridor, take the readings round the end of a wall again.

    The first time, those before the end say nothing of how far the robot has come, as the wall
    might go on. Once the opening is mapped they do. Mouse builders call this wall-edge correction.
    """
    if growth > _LEAP and inbox.taken > inbox.wall_end:
        inbox.wall_end, inbox.wall_end_distance = inbox.taken, odometer.distance
    elif odometer.distance > inbox.wall_end_distance + _TO_MAP * odometer.cell:
        as_far_before = 2 * inbox.wall_end - inbox.taken
        inbox.wall_end, inbox.wall_end_distance = inbox.taken, math.inf
        if is_vague:
            inbox.taken = max(as_far_before, inbox.queued - _LENGTH, 0)


@kernel
def _is_no_return(inbox: Inbox, sensor: Optics, distance: float) -> bool:
    """Many bases send `max_range` for it, and a phototransistor in the dark reads one value."""
    if distance >= 0.995 * sensor.max_range:
        return True
    if distance > inbox.longest:
        inbox.longest, sensor.limit = distance, sensor.farthest
    inbox.repeats = inbox.repeats + 1 if distance == inbox.longest else 0
    if sensor.by_shade > 0 and inbox.repeats >= _DARK_REPEATS and distance > sensor.farthest / 2:
        sensor.limit = min(distance, sensor.farthest)
    return distance == sensor.limit
