"""Odometry and the gyro's readings as steps, and a short history of where those led."""

import math
from dataclasses import dataclass, field

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import Limits

CLOCK_JUMP = 0.5  #: a stamp this much older than the last is a new clock, not a late message
_HISTORY = 512  # steps kept, for readings that come late
_TIME, _X, _Y, _YAW, _V, _W = range(6)  # its columns
_GYRO_GAP = 5  # ticks; after more, one sample says nothing of the turn meanwhile

Motion = tuple[float, float, float, float, float]  #: x, y, yaw, v, w


@dataclass
class Step:
    """The movement between two samples of odometry, as the robot measured it."""

    dt: float = 0.0
    rolled: float = 0.0
    left: float = 0.0
    turned: float = 0.0  #: by the wheels
    rate: float = math.nan  #: the gyro's mean; NaN if it has none to believe
    unseen_turn: float = 0.0  #: that a gyro missed before it was found to have failed


@dataclass
class Odometer:
    limits: Limits
    cell: float
    count_length: float
    smoothing: float  #: s over which the wheels' speeds are averaged, since counts make them jump
    tick: float  #: as it is measured
    step: Step = field(default_factory=Step)
    # The last odometry, and the gyro's turn since
    time: float = math.nan
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    gyro_time: float = math.nan
    gyro_turn: float = 0.0
    # The wheels' speeds, and their changes in the last step
    v: float = 0.0
    wheel_w: float = 0.0
    dv: float = 0.0
    dw: float = 0.0
    w: float = 0.0  #: the body's: the gyro's if there is one
    still: float = 0.0  #: s since the wheels moved
    # Totals, without their signs
    distance: float = 0.0
    rotation: float = 0.0
    samples: int = 0
    history: Floats = field(default_factory=lambda: np.zeros((_HISTORY, 6)))


def new_odometer(robot: Robot) -> Odometer:
    smoothing = max(robot.count_length / (0.02 * robot.speed), 0.005)
    tick = 1 / robot.control_rate
    return Odometer(Limits.of(robot), robot.cell, robot.count_length, smoothing, tick)


@kernel
def take_step(odometer: Odometer, time: float, x: float, y: float, yaw: float, rate: float) -> bool:
    """Fill in `odometer.step`. False if this odometry says nothing of movement."""
    step, dt = odometer.step, time - odometer.time
    if not math.isfinite(time) or -CLOCK_JUMP < dt <= 0:
        return False
    odometer.gyro_turn += rate * (time - odometer.gyro_time)
    odometer.gyro_time = time
    if not math.isfinite(x + y + yaw):  # the gyro may be quicker than the odometry
        return False
    step.rate = odometer.gyro_turn / dt if dt > 0 else rate
    step.turned, step.unseen_turn = wrap(yaw - odometer.yaw), 0.0
    cos, sin = math.cos(yaw - step.turned / 2), math.sin(yaw - step.turned / 2)
    step.rolled = cos * (x - odometer.x) + sin * (y - odometer.y)
    step.left = cos * (y - odometer.y) - sin * (x - odometer.x)
    odometer.time, odometer.x, odometer.y, odometer.yaw, odometer.gyro_turn = time, x, y, yaw, 0.0

    if dt < 0 and odometer.samples > 1:  # a new clock: the wheels rolled on for a usual tick
        dt, odometer.samples = odometer.tick, 0
    farthest = 2 * odometer.limits.speed * dt + odometer.cell / 4
    if not (dt > 0 and math.hypot(step.rolled, step.left) < farthest):  # the base has (re)started
        odometer.samples = 0
        remember(odometer, 0.0, 0.0)
        return False
    step.dt = dt
    if dt > _GYRO_GAP * odometer.tick:
        step.rate = math.nan
    odometer.tick += (min(dt, 3 * odometer.tick) - odometer.tick) / 10
    odometer.still = odometer.still + dt if abs(step.rolled) + abs(step.turned) < 1e-6 else 0.0
    return True


@kernel
def update_speeds(odometer: Odometer) -> None:
    step = odometer.step
    blend = step.dt / max(step.dt, odometer.smoothing)
    odometer.dv = blend * (step.rolled / step.dt - odometer.v)
    odometer.dw = blend * (step.turned / step.dt - odometer.wheel_w)
    odometer.v += odometer.dv
    odometer.wheel_w += odometer.dw


@kernel
def remember(odometer: Odometer, ahead: float, turn: float) -> None:
    """Add a step to the history, with the filter's corrections for the robot's errors."""
    before = odometer.history[(odometer.samples - 1) % _HISTORY]
    after = odometer.history[odometer.samples % _HISTORY]
    after[_TIME], after[_V], after[_W] = odometer.time, odometer.v, odometer.w
    after[_X] = before[_X] + ahead * math.cos(before[_YAW] + turn / 2)
    after[_Y] = before[_Y] + ahead * math.sin(before[_YAW] + turn / 2)
    after[_YAW] = before[_YAW] + turn
    odometer.samples += 1


@kernel
def motion_at(odometer: Odometer, x: float, y: float, yaw: float, time: float) -> Motion:
    """From the pose now, the motion at a time before or a little after; NaN if too far back."""
    history, early = odometer.history, odometer.time - time
    if early <= 0:
        ahead, yaw = -early * odometer.v, yaw - early * odometer.w
        return x + ahead * math.cos(yaw), y + ahead * math.sin(yaw), yaw, odometer.v, odometer.w
    now = history[(odometer.samples - 1) % _HISTORY]
    for back in range(1, min(odometer.samples, _HISTORY)):
        older = history[(odometer.samples - back - 1) % _HISTORY]
        if older[_TIME] <= time:
            newer = history[(odometer.samples - back) % _HISTORY]
            share = (time - older[_TIME]) / (newer[_TIME] - older[_TIME])
            dx = older[_X] + share * (newer[_X] - older[_X]) - now[_X]
            dy = older[_Y] + share * (newer[_Y] - older[_Y]) - now[_Y]
            turn = older[_YAW] + share * (newer[_YAW] - older[_YAW]) - now[_YAW]
            cos, sin = math.cos(yaw - now[_YAW]), math.sin(yaw - now[_YAW])
            x, y = x + cos * dx - sin * dy, y + sin * dx + cos * dy
            return x, y, yaw + turn, newer[_V], newer[_W]
    return math.nan, math.nan, math.nan, math.nan, math.nan


@kernel
def travel(odometer: Odometer) -> float:
    """In cells and radians together."""
    return odometer.distance / odometer.cell + odometer.rotation
