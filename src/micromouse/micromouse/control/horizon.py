"""The next stretch of commands, for a base that has to go on by itself if it hears no more.

It is what the follower would do with no new readings: keep to the trajectory for a moment, so that
a short gap costs nothing, and then brake along it. After a gap, the follower takes up its own state
from where the horizon has brought the robot.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from micromouse.control.drive_model import DriveModel, command_for, issue, on_ground
from micromouse.control.tracking import (
    _MOST_TICKS_AHEAD,
    Tracker,
    _aim,
    _change_rate,
    _sample,
    _within_grip,
)
from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import T, Trajectory

MOST_KNOTS = 16
#: The columns of the knots. The last two are the follower's own: its trajectory's clock and rate.
AFTER, SPEED, YAW_RATE, CLOCK, RATE = range(5)
HOLD = 0.1  #: s before it brakes. Errors grow with the distance that is driven blind.
_USUAL_STEPS, _MOST_STEPS = 48, 400
_MOST_APART = 1 / 60  # cells from one trajectory to another, that feedback can make up
_MOST_TO_MATCH = 0.025  # s that it would take, at the robot's limits, to match their speeds
_GAIN = 12.0  # 1/s, at which it makes up an error of heading or distance


class Horizon(NamedTuple):
    """Speed commands that change evenly from knot to knot, and end at rest."""

    time: float
    knots: Floats  #: a row for each: seconds after `time`, v and w. The first is at `time`.
    path: Trajectory | None = None  #: that it keeps to

    @classmethod
    def holding(cls, time: float, v: float, w: float, hold: float, ramp: float) -> "Horizon":
        """With no path to go by: one command for `hold` seconds, and a stop on the same curve."""
        knots = [(0.0, v, w), (hold, v, w), (hold + ramp, 0.0, 0.0)]
        return cls(time, np.array(knots if v or w else knots[:1], float))

    def has_left(self, newer: Trajectory, now: float, robot: Robot) -> bool:
        """Whether it has by now taken the robot off a trajectory that came after it."""
        if self.path is None or self.path is newer:
            return False
        clock, rate = (_at(self.knots, now - self.time, column) for column in (CLOCK, RATE))
        x, y, yaw, v, w = np.subtract(self.path.at(clock), newer.at(clock)).tolist()
        apart = math.hypot(x, y) + robot.spin_radius * abs(math.remainder(yaw, math.tau))
        to_match = rate * (abs(v) / robot.accel + abs(w) / robot.yaw_accel)
        return apart > _MOST_APART * robot.cell or to_match > _MOST_TO_MATCH


@kernel
def plan_stop(
    boxed_tracker: Sequence[Tracker],
    boxed_drive: Sequence[DriveModel],
    wheels: Floats,
    table: Floats,
    hold: float,
    heading_error: float,
) -> Floats:
    """The knots that follow the command just given. The tracker is left as it was."""
    tracker, drive = boxed_tracker[0], boxed_drive[0]
    clock = tracker.clock, tracker.rate, tracker.behind, tracker.row
    planned = tracker.planned_dv, tracker.planned_dw
    steps = _roll_out(tracker, drive, wheels, table, hold, heading_error)
    tracker.clock, tracker.rate, tracker.behind, tracker.row = clock
    tracker.planned_dv, tracker.planned_dw = planned
    return _thinned(steps)


@kernel
def _roll_out(
    tracker: Tracker,
    drive: DriveModel,
    wheels: Floats,
    table: Floats,
    hold: float,
    turn_owed: float,
) -> Floats:
    """Rows like a horizon's knots, a few ticks apart."""
    tick, limits = drive.tick, tracker.limits
    v, w = on_ground(drive, wheels[drive.lag, 0], wheels[drive.lag, 1])
    stride = tick * math.ceil((hold + abs(v) / limits.braking) / tick / _USUAL_STEPS + 1e-9)
    gain = min(_GAIN, 0.5 / stride)
    planned_v, planned_w = tracker.planned_v, tracker.planned_w
    steps, before = np.zeros((_MOST_STEPS, 5)), wheels.copy()
    after = travel_owed = 0.0
    for row in range(_MOST_STEPS):
        step = steps[row]
        if row == 0:
            step[SPEED], step[YAW_RATE] = tracker.v, tracker.w
        else:
            dt, rate = (stride if row > 1 else tick), tracker.rate
            after += dt
            _, _, _, path_v, path_w = _sample(tracker, table, tracker.clock)
            _change_rate(tracker, table, dt, tracker.pace if after <= hold else 0.0, path_v, path_w)
            tracker.clock += (rate + tracker.rate) / 2 * dt
            _, _, _, path_v, path_w, slip_rate = _aim(tracker, drive, table, tracker.clock)
            due_v, due_w = tracker.rate * path_v, tracker.rate * (path_w + slip_rate)
            tracker.planned_dv, tracker.planned_dw = due_v - planned_v, due_w - planned_w
            planned_v, planned_w = due_v, due_w

            is_over = tracker.rate == 0 or tracker.clock > table[-1, T]
            wanted_v = 0.0 if is_over else due_v + gain * travel_owed
            wanted_w = 0.0 if is_over else due_w + gain * turn_owed
            new_v, new_w = _within_grip(tracker, dt, v, w, wanted_v, wanted_w)
            travel_owed += (due_v - new_v) * dt
            turn_owed += (due_w - new_w) * dt

            # A command depends on the wheels' speeds of one tick before.
            share = 1 - tick / dt
            last_v = (v + share * (new_v - v)) / drive.stretch
            before[drive.lag, 0] = last_v
            before[drive.lag, 1] = (w + share * (new_w - w) - drive.pull * last_v) / drive.swing
            step[SPEED], step[YAW_RATE] = command_for(drive, before, new_v, new_w)
            v, w = new_v, new_w
            if is_over and abs(v) + abs(w) < 1e-9:
                step[AFTER], step[CLOCK], step[RATE] = after, tracker.clock, tracker.rate
                return steps[: row + 1]
        step[AFTER], step[CLOCK], step[RATE] = after, tracker.clock, tracker.rate
    return steps


@kernel
def _thinned(steps: Floats) -> Floats:
    """Few enough rows for one message: close at first, and ending at rest.

    Each knot is a weighted mean of the steps around it, so the whole travel and turn are kept.
    """
    count = min(len(steps), MOST_KNOTS)
    knots, weights = np.zeros((count, 5)), np.zeros(count)
    knots[0], start = steps[0], 1
    for knot in range(1, count):
        share = (knot - 1) / max(count - 2, 1)
        end = knot + int((len(steps) - count) * share**1.5 + 0.5)
        knots[knot, AFTER], knots[knot, CLOCK:] = steps[end, AFTER], steps[end, CLOCK:]
        for row in range(start, end):  # the span from this row to the next
            span = steps[row + 1, AFTER] - steps[row, AFTER]
            near = (row + 0.5 - start) / (end - start)
            weights[knot - 1] += (1 - near) * span
            weights[knot] += near * span
            for column in (SPEED, YAW_RATE):
                amount = (steps[row, column] + steps[row + 1, column]) / 2 * span
                knots[knot - 1, column] += (1 - near) * amount
                knots[knot, column] += near * amount
        start = end
    for column in (SPEED, YAW_RATE):
        if count > 2:
            knots[-2, column] += knots[-1, column]
        for knot in range(1, count - 1):
            knots[knot, column] /= weights[knot]
        knots[-1, column] = 0.0
    return knots


@kernel
def replay(
    boxed_tracker: Sequence[Tracker],
    boxed_drive: Sequence[DriveModel],
    wheels: Floats,
    past: Floats,
    knots: Floats,
    began: float,
    start: float,
    now: float,
) -> float:
    """Go through the ticks missed before `now`, by knots that `began` then.

    Returns the seconds that have been lost on the trajectory, whose first time is `start`.
    """
    tracker, drive = boxed_tracker[0], boxed_drive[0]
    tick = drive.tick
    for ticks_ago in range(min(int((now - tracker.time) / tick - 0.5), len(past)), 0, -1):
        after = now - ticks_ago * tick - began
        tracker.v, tracker.w = _at(knots, after, SPEED), _at(knots, after, YAW_RATE)
        issue(drive, wheels, past, tracker.v, tracker.w)
    clock = max(_at(knots, now - began, CLOCK), start)
    tracker.behind = now + min(drive.delay, _MOST_TICKS_AHEAD) * tick - clock
    tracker.rate = _at(knots, now - tick - began, RATE)
    tracker.time, tracker.pose_time = now - tick, math.nan  # take the next pose whole
    return tracker.behind


@kernel
def _at(knots: Floats, after: float, column: int) -> float:
    for row in range(1, len(knots)):
        first, second = knots[row - 1], knots[row]
        if after < second[AFTER]:
            share = max(after - first[AFTER], 0.0) / (second[AFTER] - first[AFTER])
            return first[column] + share * (second[column] - first[column])
    return knots[-1, column]
