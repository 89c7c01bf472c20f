"""Whether a trajectory from any source is one that the robot can drive."""

import math

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.robot.description import Robot
from micromouse.trajectory.profile import Limits
from micromouse.trajectory.trajectory import YAW, T, Trajectory, V, W, X, Y

_ALLOWANCE = 1.05  # for rates taken between samples
_OBJECTIONS = (
    "",
    "holds a value that is not a finite number",
    "has times that do not increase",
    "exceeds the robot's speed or yaw rate",
    "exceeds the robot's grip or yaw acceleration",
    "has poses that do not match its speeds",
    "does not end at rest",
)


def objection(trajectory: Trajectory, robot: Robot) -> str:
    """What is wrong with the trajectory, or "" if nothing is. Walls are the planner's concern."""
    if len(trajectory.table) < 2:
        return "the trajectory has fewer than two samples"
    found = _first_objection(trajectory.table, Limits.of(robot))
    return f"the trajectory {_OBJECTIONS[found]}" if found else ""


@kernel
def _first_objection(table: Floats, limits: Limits) -> int:
    for i in range(len(table)):
        a, b = table[max(i - 1, 0)], table[i]
        if not math.isfinite(b[T] + b[X] + b[Y] + b[YAW] + b[V] + b[W]):
            return 1
        if max(abs(b[V]) / limits.speed, abs(b[W]) / limits.yaw_rate) > _ALLOWANCE:
            return 3
        if i == 0:
            continue
        dt = b[T] - a[T]
        if dt <= 0:
            return 2
        v, w, yaw = (a[V] + b[V]) / 2, (a[W] + b[W]) / 2, (a[YAW] + b[YAW]) / 2
        grip = math.hypot((b[V] - a[V]) / dt / limits.accel, v * w / limits.lateral)
        if max(grip, abs(b[W] - a[W]) / dt / limits.yaw_accel) > _ALLOWANCE:
            return 4
        slide = math.hypot(
            (b[X] - a[X]) / dt - v * math.cos(yaw), (b[Y] - a[Y]) / dt - v * math.sin(yaw)
        )
        if max(slide / limits.speed, abs((b[YAW] - a[YAW]) / dt - w) / limits.yaw_rate) > 0.1:
            return 5
    return 6 if abs(table[-1, V]) + abs(table[-1, W]) > 1e-3 else 0
