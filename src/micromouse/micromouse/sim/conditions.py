"""How imperfect the simulated world is. Each race draws its own errors within these bounds."""

import math
import zlib
from dataclasses import asdict, astuple, dataclass, replace
from enum import IntEnum
from pathlib import Path

import numpy as np

from micromouse.maze.walls import WALL, Maze
from micromouse.settings_file import read_settings

CLASSIC_CELL = 0.18  #: the lengths below are for this pitch, and scale with the robot's


@dataclass(frozen=True)
class Conditions:
    """SI units. An error is drawn evenly up to its bound; a noise is a standard deviation."""

    # Timing
    delay_ticks: float = 1  #: least time from a command to its effect
    extra_delay_ticks: float = 1  #: whole ticks that a robot may take beyond that
    missed_commands: float = 0.05  #: share that miss their tick, so that the last one holds
    reading_age_ticks: float = 1  #: greatest age of a reading on arrival, plus the next
    reading_age_periods: float = 0.5  #: share of the sensor's period
    # Drive
    lag: float = 0.008  #: of the wheels' speed behind a ramp, give or take a quarter
    lag_ticks: float = 1  #: takes the place of `lag` if it is longer
    least_overshoot: float = 0.0015  #: share of a step in speed: a damping ratio of 0.9
    overshoot: float = 0.095  #: the most: a damping ratio of 0.6
    dead_band: float = 1 / 400  #: share of top speed below which a wheel is not driven
    # Tyres
    slip: float = 0.02  #: share of a wheel's speed lost at full acceleration
    least_side_slip: float = 0.01  #: angle by which the body drifts outward at full cornering
    side_slip: float = 0.04  #: the most
    # Odometry
    wheel_radius: float = 0.01  #: relative error, for each wheel
    track: float = 0.02  #: relative error
    # Gyro
    gyro_bias: float = math.radians(0.5)
    gyro_wander: float = math.radians(0.01)  #: of the bias in a second, as a random walk
    gyro_scale: float = 0.005  #: relative error
    gyro_noise: float = math.radians(0.2)  #: of one sample
    # Range sensors
    ir_aim: float = math.radians(2.0)  #: error in each sensor's yaw
    ir_beam: float = 0.2  #: relative error in its beam's width
    ir_scale: float = 0.02  #: relative error in its ranges
    ir_faulty: float = 0.005  #: share of readings that are wild or missing
    reflective_noise: float = 0.08  #: share of the light at `max_range`, plus the next
    reflective_noise_of_light: float = 0.015
    triangulating_noise: float = 0.001  #: plus the next
    triangulating_noise_of_range: float = 0.02
    time_of_flight_noise: float = 0.002  #: plus the next
    time_of_flight_noise_of_range: float = 0.01
    ir_noise: float = 0.0  #: more noise, in the range of a sensor of any kind, plus the next
    ir_noise_of_range: float = 0.0
    # Surfaces
    maze_brightness: float = 0.1  #: the whole maze, brighter or darker than at calibration
    wall_brightness: float = 0.1  #: each wall, on top of that
    post_darkness: float = 0.3  #: each post, only ever darker
    # Maze
    pitch: float = 0.003  #: relative error, east and north apart
    misplacement: float = 0.001  #: of each wall and post
    # Start
    start_offset: float = 0.003
    start_angle: float = math.radians(1.0)


@dataclass(frozen=True)
class Mishap(Conditions):
    """Conditions with something plainly wrong. The seed picks the sensor or wheel that it hits."""

    under_way: bool = False  #: what follows, down to `seam`, begins at some point of the search
    gyro_gain: float = 1.0
    gyro_range: float = math.inf
    range_gain: float = 1.0
    range_offset: float = 0.0
    sensors_swapped: bool = False
    sensor_blind: bool = False
    sensor_stuck: bool = False
    crosstalk: float = 0.0  #: share of its neighbours' light that a sensor sees
    lamp: bool = False  #: blinds every sensor in one spot
    encoder_gain: float = 1.0  #: of one wheel
    seam: float = 0.0  #: travel that the wheels lose in one spot
    motor_gain: float = 1.0  #: of one wheel
    sides_swapped: bool = False  #: the left motor and encoder are plugged in as the right
    # As multiples of the description's
    top_speed: float = math.inf
    grip: float = 1.0
    wheel_size: float = 1.0
    one_wheel_size: float = 1.0
    track_size: float = 1.0
    stall: float = 0.0  #: s for which the stack is not run, now and then
    start_turn: float = 0.0  #: from the way out


MISHAPS = {
    "gyro-reversed": Mishap(gyro_gain=-1.0),
    "gyro-scale": Mishap(gyro_gain=1 / 8),
    "gyro-saturates": Mishap(gyro_range=math.radians(250)),
    "gyro-dies": Mishap(gyro_gain=0.0, under_way=True),
    "ranges-long": Mishap(range_offset=0.025),
    "ranges-scale": Mishap(range_gain=0.75),
    "sensors-swapped": Mishap(sensors_swapped=True),
    "sensor-blind": Mishap(sensor_blind=True),
    "sensor-dies": Mishap(sensor_blind=True, under_way=True),
    "sensor-sticks": Mishap(sensor_stuck=True, under_way=True),
    "patchy-walls": Mishap(wall_brightness=0.35),
    "crosstalk": Mishap(crosstalk=0.05),
    "lamp": Mishap(lamp=True, under_way=True),
    "encoder-reversed": Mishap(encoder_gain=-1.0),
    "encoder-freezes": Mishap(encoder_gain=0.0, under_way=True),
    "motor-reversed": Mishap(motor_gain=-1.0),
    "sides-swapped": Mishap(sides_swapped=True),
    "low-battery": Mishap(top_speed=0.7),
    "dusty-floor": Mishap(grip=0.7),
    "floor-seam": Mishap(seam=0.02, under_way=True),
    "worn-wheels": Mishap(wheel_size=0.95),
    "worn-wheel": Mishap(one_wheel_size=0.96),
    "wide-track": Mishap(track_size=1.12),
    "stalls": Mishap(stall=0.1),
    "wrong-way": Mishap(start_turn=math.pi / 2),
}
SEVERITY = {"ideal": 0, "standard": 1, "harsh": 2}
# The most that a file may give: beyond any robot that could race, yet short of a figure that was
# meant in millimetres, degrees or per cent.
_MOST = {"ir_faulty": 1.0, "misplacement": 0.01, "start_offset": 0.04, "reading_age_periods": 10.0}
_RANGES = {
    name: (0.0, _MOST.get(name, 20.0 if "ticks" in name else min(max(25 * usual, 0.1), 0.9)))
    for name, usual in asdict(Conditions()).items()
}


def named_conditions(name: str | Path | Conditions) -> Conditions:
    """`ideal`, `standard`, `harsh`, a mishap, or a YAML file of the errors that differ."""
    if isinstance(name, Conditions):
        return name
    if isinstance(name, str) and name in SEVERITY:
        return Conditions(*(SEVERITY[name] * value for value in astuple(Conditions())))
    if isinstance(name, str) and name in MISHAPS:
        return MISHAPS[name]
    base, numbers = read_settings(name, "conditions", [*SEVERITY, *MISHAPS], _RANGES)
    return replace(named_conditions(base or "standard"), **numbers)


class Part(IntEnum):
    """Each has random numbers of its own, so that a change to one leaves the others alone."""

    DRIVE, SENSORS, ARENA, START, MISHAP = range(5)


def random_for(part: Part, maze: Maze, seed: int) -> np.random.Generator:
    """One seed gives each maze another robot, so that a sweep over mazes tries many."""
    return np.random.default_rng([seed, zlib.crc32(maze.assuming(WALL).lattice.tobytes()), part])
