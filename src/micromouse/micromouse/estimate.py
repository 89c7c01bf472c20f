"""All that the mapper tells motion, each control tick."""

from typing import NamedTuple

from micromouse.faults import NO_FAULT, Fault


class Wheels(NamedTuple):
    """How the body answers its wheels. The defaults are a robot that is just as described.

    On the ground, v = stretch * wheel v, and w = swing * wheel w + pull * wheel v.
    """

    stretch: float = 1.0
    swing: float = 1.0
    pull: float = 0.0  #: rad/m
    slip: float = 0.0  #: the share of a wheel's speed that is lost at full acceleration
    side_slip: float = 0.0  #: the angle between heading and travel at full cornering
    sliding: float = 0.0  #: that the walls have proved, from 0 on sound tyres to 1 on a dusty floor


class Estimate(NamedTuple):
    time: float  #: of the pose: the stamp of the newest odometry that was no repeat
    pose: tuple[float, float, float]
    uncertainty: float = 0.0  #: the position's standard deviation, where it is largest
    hazard: Fault = NO_FAULT  #: why the robot must not drive now, if it must not
    wheels: Wheels = Wheels()
    skid: float = 0.0  #: how far the wheels disagree with the gyro or the walls; from 1, they skid
