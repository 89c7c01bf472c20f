"""What the drive can do, in the form that planners and their kernels take.

Two things bound the acceleration a at a speed v. The tyres give an ellipse, whose semi-axis along
the way is `accel` when speeding up and `braking` when slowing. The force of a DC motor falls evenly
from its stall to its no-load speed:

    (a / accel)² + (v w / lateral)² <= 1        a / stall_accel + v / no_load_speed <= 1
"""

import math
from typing import NamedTuple

from micromouse.robot.description import Robot

#: The share of the no-load speed that counts as the top: the motors never quite get there.
NEAR_NO_LOAD = 0.995
_HARMLESS_SLIDE = 1 / 400  # cells


class Limits(NamedTuple):
    """See `Robot` for the meanings."""

    speed: float
    accel: float
    braking: float
    lateral: float
    yaw_rate: float
    yaw_accel: float
    stall_accel: float = math.inf
    no_load_speed: float = math.inf

    @classmethod
    def of(cls, robot: Robot) -> "Limits":
        return cls(
            float(min(robot.speed, NEAR_NO_LOAD * robot.no_load_speed)),
            float(robot.accel),
            float(robot.braking or robot.accel),
            float(robot.lateral),
            float(robot.yaw_rate),
            float(robot.yaw_accel),
            robot.stall_force / robot.mass if robot.mass else math.inf,
            float(robot.no_load_speed),
        )

    def accel_at(self, speed: float) -> float:
        """The most on a straight, up to the top speed."""
        return min(self.accel, self.stall_accel * (1 - speed / self.no_load_speed))


def usable_grip(robot: Robot) -> float:
    """The share of its grip that the robot's control rate lets it use.

    After a command that misses its tick, the next asks for twice the change in speed, and the
    tyres slide. The slide's length goes with accel / rate², and only spare grip can end it.
    """
    slide = max(robot.accel, robot.braking or 0.0) / robot.control_rate**2
    return min(max((_HARMLESS_SLIDE * robot.cell / slide) ** 0.3, 0.6), 1.0)
