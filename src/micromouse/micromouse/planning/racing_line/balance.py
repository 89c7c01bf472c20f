"""Limits that the optimiser copes with, for a robot whose own are far apart.

A robot that crawls round corners and is at once back at full speed changes its speed within a small
part of one piece, which the line cannot show. So its line is shaped for a gentler robot, and the
speeds along that shape are then found for the true one.
"""

import math
from dataclasses import replace

from micromouse.robot.description import Robot
from micromouse.trajectory.limits import Limits

IMBALANCE = 20.0
_MOST_YAW_ACCEL = 4000.0  # rad/s²: beyond it, samples 4 ms apart would show the robot sliding


def balanced(robot: Robot, ratio: float = IMBALANCE) -> Robot:
    """The robot, with no limit more than `ratio` times what its other limits give it a use for."""
    limits, radius = Limits.of(robot), robot.cell / 2
    yaw_accel = min(limits.yaw_accel, _MOST_YAW_ACCEL)
    cornering = min(
        limits.speed,
        math.sqrt(limits.lateral * radius),
        limits.yaw_rate * radius,
        math.sqrt(yaw_accel) * radius,
    )
    weakest = min(limits.accel_at(0), limits.braking)
    most = ratio * min(cornering**2 / robot.cell, weakest)
    return replace(
        robot,
        accel=min(limits.accel, most),
        braking=robot.braking and min(robot.braking, most),
        lateral=min(limits.lateral, 3 * ratio * weakest),
        yaw_accel=yaw_accel,
    )
