"""How imperfect the simulated robot is. Each race draws its own errors within these bounds."""

import math
from dataclasses import astuple, dataclass

from micromouse.errors import InputError

CLASSIC_CELL = 0.18  #: the lengths below are for this pitch, and scale with the robot's


@dataclass(frozen=True)
class Conditions:
    delay_ticks: float = 1  #: from a command to its effect
    lag: float = 0.015  #: time constant of the wheels' speed, s
    slip: float = 0.02  #: share of a wheel's speed lost at full acceleration
    wheel_radius: float = 0.01  #: greatest relative error, for each wheel
    track: float = 0.02
    gyro_bias: float = math.radians(0.5)
    gyro_scale: float = 0.005
    gyro_noise: float = math.radians(0.2)  #: standard deviation of one sample
    ir_noise: float = 0.001  #: standard deviation, m, to which the next is added
    ir_noise_of_range: float = 0.02
    ir_scale: float = 0.02
    ir_faulty: float = 0.005  #: share of readings that are wild or missing
    start_offset: float = 0.003
    start_angle: float = math.radians(1.0)


SEVERITY = {"ideal": 0, "standard": 1, "harsh": 2}


def named_conditions(name: str | Conditions) -> Conditions:
    if isinstance(name, Conditions):
        return name
    if name not in SEVERITY:
        raise InputError(f"unknown conditions {name!r}: choose from {', '.join(SEVERITY)}")
    return Conditions(*(SEVERITY[name] * value for value in astuple(Conditions())))
