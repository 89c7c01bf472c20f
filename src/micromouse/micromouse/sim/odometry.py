"""What the simulated robot senses of its own movement: the encoders and the gyro."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats

Motion = tuple[float, float, float, float, float]  #: x, y, yaw, v, w


@dataclass
class Encoders:
    count_length: float
    track: float
    counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(2, np.int64))
    # Where they put the robot
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0


@dataclass
class Gyro:
    bias: float  #: NaN if none is fitted
    wander: float  #: of the bias, in a tick
    scale: float
    noise: float


@kernel
def count_encoders(encoders: Encoders, rolled: Floats, tick: float) -> Motion:
    """The odometry, from how far each wheel's rim has rolled in all."""
    new_left = math.floor(rolled[0] / encoders.count_length + 0.5)
    new_right = math.floor(rolled[1] / encoders.count_length + 0.5)
    left = (new_left - encoders.counts[0]) * encoders.count_length
    right = (new_right - encoders.counts[1]) * encoders.count_length
    encoders.counts[0], encoders.counts[1] = new_left, new_right
    distance, turn = (left + right) / 2, (right - left) / encoders.track
    encoders.x += distance * math.cos(encoders.yaw + turn / 2)
    encoders.y += distance * math.sin(encoders.yaw + turn / 2)
    encoders.yaw += turn
    return encoders.x, encoders.y, encoders.yaw, distance / tick, turn / tick


@kernel
def read_gyro(gyro: Gyro, yaw_rate: float, wander: float, noise: float) -> float:
    """It takes two normal random numbers."""
    gyro.bias += wander * gyro.wander
    return yaw_rate * gyro.scale + gyro.bias + noise * gyro.noise
