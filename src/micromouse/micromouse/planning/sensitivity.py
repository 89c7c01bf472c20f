"""What to improve: the run time that a little more of each limit would win."""

import math
from collections.abc import Callable
from dataclasses import replace

from micromouse.robot.description import Robot

GROWTH = 1.1
LIMITS = (
    "speed",
    "accel",
    "braking",
    "lateral",
    "yaw_rate",
    "yaw_accel",
    "stall_force",
    "no_load_speed",
)


def sensitivity(robot: Robot, run_time: Callable[[Robot], float | None]) -> dict[str, float]:
    """The seconds saved by 10% more of each limit that the robot has, the greatest first.

    The run is planned afresh for each, so its route may change. With no `braking` of its own, a
    robot's `accel` stands for both.
    """
    present, savings = run_time(robot), {}
    for name in LIMITS:
        value = getattr(robot, name)
        if present is not None and value is not None and math.isfinite(value):
            quicker = run_time(replace(robot, **{name: GROWTH * value}))
            # A better robot can always drive the present run, whatever the planner finds for it.
            savings[name] = 0.0 if quicker is None else max(present - quicker, 0.0)
    return dict(sorted(savings.items(), key=lambda saving: -saving[1]))
