"""Whether a trajectory from any source is one that the robot can drive."""

import math
from enum import IntEnum

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.robot.description import Robot
from micromouse.trajectory.check import limits_of, within_budget
from micromouse.trajectory.limits import Limits, motor_use, tyre_use
from micromouse.trajectory.profile import STEP
from micromouse.trajectory.trajectory import YAW, T, Trajectory, V, W, X, Y

_ALLOWANCE = 1.05  # for rates taken between samples


class Flaw(IntEnum):
    NONE = 0
    NOT_FINITE = 1
    OUT_OF_ORDER = 2
    TOO_FAST = 3
    TOO_SUDDEN = 4
    BEYOND_MOTORS = 5
    INCONSISTENT = 6
    NOT_AT_REST = 7


_OBJECTIONS = {
    Flaw.NOT_FINITE: "holds a value that is not a finite number",
    Flaw.OUT_OF_ORDER: "has times that do not increase",
    Flaw.TOO_FAST: "exceeds the robot's speed or yaw rate",
    Flaw.TOO_SUDDEN: "exceeds the robot's grip or yaw acceleration",
    Flaw.BEYOND_MOTORS: "asks for more than the robot's motors give",
    Flaw.INCONSISTENT: "has poses that do not match its speeds",
    Flaw.NOT_AT_REST: "does not end at rest",
}


def objection(trajectory: Trajectory, robot: Robot, alone: bool = False) -> str:
    """What is wrong with the trajectory, or "" if nothing is. Walls are the planner's concern."""
    if len(trajectory.table) < 2:
        return "the trajectory has fewer than two samples"
    found = _first_flaw(trajectory.table, limits_of(robot, alone))
    return f"the trajectory {_OBJECTIONS[found]}" if found else ""


def from_rest(trajectory: Trajectory, robot: Robot) -> Trajectory:
    """For a robot at rest: evenly slower, if all that is wrong is to ask for limits together."""
    if objection(trajectory, robot) and not objection(trajectory, robot, alone=True):
        return within_budget(trajectory, robot)
    return trajectory


@kernel
def _first_flaw(table: Floats, limits: Limits) -> Flaw:
    for i in range(len(table)):
        a, b = table[max(i - 1, 0)], table[i]
        if not math.isfinite(b[T] + b[X] + b[Y] + b[YAW] + b[V] + b[W]):
            return Flaw.NOT_FINITE
        if max(abs(b[V]) / limits.speed, abs(b[W]) / limits.yaw_rate) > _ALLOWANCE:
            return Flaw.TOO_FAST
        if i == 0:
            continue
        dt = b[T] - a[T]
        if dt <= 0:
            return Flaw.OUT_OF_ORDER
        v, w, yaw = (a[V] + b[V]) / 2, (a[W] + b[W]) / 2, (a[YAW] + b[YAW]) / 2
        accel, alpha = (b[V] - a[V]) / dt, (b[W] - a[W]) / dt
        grip = tyre_use(limits, v, accel, v * w, alpha)
        if max(grip, abs(alpha) / limits.yaw_accel) > _ALLOWANCE:
            return Flaw.TOO_SUDDEN
        if motor_use(limits, v, w, accel, alpha) > _ALLOWANCE:
            return Flaw.BEYOND_MOTORS
        slide = math.hypot(
            (b[X] - a[X]) / dt - v * math.cos(yaw), (b[Y] - a[Y]) / dt - v * math.sin(yaw)
        )
        skew = abs((b[YAW] - a[YAW]) / dt - w)
        # If a ramp ends between two samples, the mean of their speeds is out by up to this.
        kink = min(dt, STEP) / 2
        slide -= kink * max(limits.accel, limits.braking)
        if max(slide / limits.speed, (skew - kink * limits.yaw_accel) / limits.yaw_rate) > 0.1:
            return Flaw.INCONSISTENT
    return Flaw.NOT_AT_REST if abs(table[-1, V]) + abs(table[-1, W]) > 1e-3 else Flaw.NONE
