"""Drive along trajectories, and come safely to rest whatever happens."""

import math
from collections import deque
from dataclasses import replace
from statistics import median

import numpy as np

from micromouse.control.controller import Controller, Kanayama, Preview, Reference, Setpoint
from micromouse.control.differences import Differences
from micromouse.control.drive_model import new_drive_model
from micromouse.control.horizon import HOLD, RATE, Horizon, plan_stop, replay
from micromouse.control.tracking import (
    BRAKING,
    EASY,
    FOLLOWING,
    LEFT_REVERSED,
    OFF_LINE,
    RESTING,
    RIGHT_REVERSED,
    STALLED,
    Motion,
    actuate,
    look_ahead,
    new_tracker,
)
from micromouse.control.vetting import objection
from micromouse.estimate import Wheels
from micromouse.faults import NO_FAULT, RECOVERABLE, Cause, Failure, Fault
from micromouse.maze.geometry import wrap
from micromouse.records import pack_all
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import usable_grip
from micromouse.trajectory.trajectory import Trajectory

_ODOMETRY_SILENT = Fault(Cause.ODOMETRY_SILENT, "odometry is silent")
_POSE_SILENT = Fault(Cause.POSE_SILENT, "the pose is silent")
_REVERSED = "the {} wheel turns or counts backward: reverse its motor, or its encoder"
_FAULTS = {
    LEFT_REVERSED: Fault(Cause.MISWIRED, _REVERSED.format("left")),
    RIGHT_REVERSED: Fault(Cause.MISWIRED, _REVERSED.format("right")),
    OFF_LINE: Fault(Cause.OFF_LINE, "the robot is off its line: it was pushed, lifted or blocked"),
    STALLED: Fault(
        Cause.STALLED, "the wheels do not turn: they are blocked, or the encoders have frozen"
    ),
}
_FADE = 0.99  # of the worst error, at each takeover: the first came before the drive was learnt
_LATE = 0.5  # s; a stamp that is further back than this is of a new clock, not a late message


class Refused(ValueError):
    """The trajectory cannot be driven safely. Whatever the robot was doing, it goes on with."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.text)
        self.fault = fault


class Follower:
    """Call `command` every control tick, moving or not, and send what it returns."""

    def __init__(self, robot: Robot, controller: Controller | None = None) -> None:
        """Braking is always left to the built-in law, whatever `controller` does the driving."""
        self._tracker = pack_all([new_tracker(robot)])
        self._controller = controller
        self._tune_for(robot)
        self._intervals: deque[float] | None = deque(maxlen=15)  # of its ticks, until it drives
        self._top_pace = 1.0  # less if it is called more slowly than the planner expects
        self._table = np.array([[0.0] * 6, [1.0] + [0.0] * 5])
        if controller:
            self.preview(0.0)  # compile now, and not under way
        self._mode = RESTING
        self._pose = (-math.inf, 0.0, 0.0, 0.0)
        self._odometry = (-math.inf, 0.0, 0.0)
        self._differences = Differences()
        self._now = -math.inf
        self._command = (0.0, 0.0)
        self._heading_error = 0.0
        self.fault = NO_FAULT  #: why the last trajectory was given up, if it was
        self.worst_error = 0.0  #: of the body's ends, sideways, of late or in one whole run
        self.strain = EASY
        self.interval = 0.0  #: s between the last two commands
        self.wheels: tuple[float, ...] = Wheels()[:]  #: by the mapper
        self.trajectory: Trajectory | None = None  #: the last that it took up
        self._due = (0.0, 0.0, 0.0, 0.0, 0.0)
        self.behind = 0.0  #: seconds by which it is late on the trajectory

    @property
    def reference(self) -> Setpoint | None:
        """Where the robot should be at this tick; None at rest."""
        return Setpoint(*self._due) if self._mode != RESTING else None

    @property
    def busy(self) -> bool:
        return self._mode != RESTING

    @property
    def speed(self) -> float:
        """Forward, from odometry."""
        return self._odometry[1]

    @property
    def yaw_rate(self) -> float:
        return self._odometry[2]

    def observe_pose(self, time: float, x: float, y: float, yaw: float) -> None:
        if math.isfinite(time + x + y + yaw) and not 0 <= self._pose[0] - time < _LATE:
            self._pose = time, x, y, yaw

    def observe_odometry(self, time: float, x: float, y: float, yaw: float) -> None:
        """Speeds come from successive poses: those that a base reports are often late means."""
        if math.isfinite(time + x + y + yaw) and not 0 <= self._odometry[0] - time < _LATE:
            elapsed = time - self._odometry[0]
            *_, v, w = self._differences.add(time, (x, y, yaw))
            if (abs(v) - 2 * self._robot.speed) * abs(
                elapsed
            ) > self._robot.cell / 4:  # the base has restarted
                _, v, w = self._odometry
            self._odometry = time, v, w

    def follow(self, trajectory: Trajectory, now: float) -> None:
        """Take up a trajectory, timed on the same clock as `now`, in place of any other."""
        if problem := objection(trajectory, self._robot):
            raise Refused(Fault(Cause.BAD_TRAJECTORY, problem))
        if silence := self._silent(now):
            raise Refused(silence)
        if problem := self._gap(trajectory, now):
            raise Refused(Fault(Cause.BAD_TRAJECTORY, problem))
        tracker = self._tracker[0]
        if not self.busy:
            self.worst_error = self.behind = tracker.behind = 0.0
            tracker.rate = tracker.pace
        self.worst_error *= _FADE
        self._table = np.array(trajectory.table, np.float64, order="C")
        self.trajectory = Trajectory(self._table)
        self._mode, self.fault = FOLLOWING, NO_FAULT
        tracker.row = 0
        if self._intervals is not None:  # work at the rate that it is really called at
            rate = 1 / median(self._intervals) if len(self._intervals) >= 3 else math.nan
            if abs(rate / self._robot.control_rate - 1) > 0.1:
                planned_grip = usable_grip(self._robot)
                self._tune_for(replace(self._robot, control_rate=rate))
                self._top_pace = min(math.sqrt(usable_grip(self._robot) / planned_grip), 1.0)
                tracker.rate = tracker.pace = tracker.pace * self._top_pace
            self._intervals = None

    def set_pace(self, pace: float) -> None:
        """Drive at that share of the trajectory's speeds, from as soon as grip allows."""
        self._tracker[0].pace = pace * self._top_pace

    def stop(self, reason: Fault) -> None:
        """Brake to rest as hard as grip allows, keeping to the path."""
        if self._mode == FOLLOWING:
            self._mode, self.fault = BRAKING, reason

    def command(self, now: float) -> tuple[float, float]:
        """The forward and turning speeds to send. At rest they are exactly zero."""
        if now == self._now:
            return self._command
        self.interval = now - self._now
        if self._mode != RESTING:
            if not 0 <= now - self._now < 5 * self._timeout and self._now > -math.inf:
                self._table[:, 0] += now - self._now  # to brake from where it was on the path
                self.stop(Fault(Cause.CLOCK_JUMPED, "the clock jumped"))
            if silent := self._silent(now):
                self.stop(silent)
        elif self._intervals is not None and 0 < now - self._now < _LATE:
            self._intervals.append(now - self._now)
        self._now = now
        heard = self._pose, self._odometry, self.wheels
        reference, pose, self._due, fault, self.strain, error, self.behind = look_ahead(
            self._tracker, *self._drive, self._table, self._mode, now, *heard
        )
        if fault:
            cause, text = _FAULTS[fault]
            blame = "your controller has lost the trajectory, or else " if self._controller else ""
            self.stop(found := Fault(cause, blame + text))
            if cause is Cause.STALLED and self.fault.cause in RECOVERABLE:  # it was the real cause
                self.fault = found
        if error > self.worst_error:
            self.worst_error = error
        v = w = 0.0
        if self._controller and self._mode == FOLLOWING:
            try:
                v, w = self._controller.command(self._for_controller(reference), pose)
            except Failure as failure:
                self.stop(failure.fault)
        if self._mode == BRAKING or (self._mode == FOLLOWING and not self._controller):
            v, w = self._built_in.command(reference, pose)
        drive, wheels, past, _ = self._drive
        v, w, self._mode = actuate(
            self._tracker, drive, wheels, past, self._mode, float(v), float(w)
        )
        self._command, self._heading_error = (v, w), reference[2] - pose[2]
        return v, w

    def horizon(self) -> Horizon:
        """The last command and those that would follow it, down to a stop along the path."""
        if self._mode == RESTING:
            return Horizon(self._now, np.zeros((1, 3)))
        drive, wheels, _, _ = self._drive
        hold = HOLD if self._mode == FOLLOWING else 0.0
        error = math.remainder(self._heading_error, math.tau)
        knots = plan_stop(self._tracker, drive, wheels, self._table, hold, error)
        return Horizon(self._now, knots, self.trajectory)

    def resume(self, horizon: Horizon, now: float) -> None:
        """Before the next `command`: in any ticks missed, the base has driven by that horizon."""
        tick, knots = 1 / self._robot.control_rate, horizon.knots
        if self._mode == RESTING or not 1.5 * tick < now - self._now < math.inf:
            return
        if horizon.path is None:  # it never heard that it was to set off
            knots = np.zeros((1, RATE + 1))
        elif self.trajectory and horizon.has_left(self.trajectory, now, self._robot):
            self.trajectory, self._table = horizon.path, horizon.path.table
            self.stop(_ODOMETRY_SILENT)  # on the path that it is on, for a new plan from there
        start = self._table.item(0, 0)
        self.behind = replay(self._tracker, *self._drive[:3], knots, horizon.time, start, now)
        self._now = now - tick

    def _for_controller(self, setpoint: Motion) -> Reference:
        reference = Reference(*setpoint)
        reference.robot, reference.tick = self._robot, 1 / self._robot.control_rate
        reference.measured, reference.ahead = self._odometry[1:], self.preview
        return reference

    @property
    def preview(self) -> Preview:
        return Preview(self._tracker, self._drive[0], self._table)

    def _tune_for(self, robot: Robot) -> None:
        self._robot = robot
        self._drive = new_drive_model(robot)
        self._built_in = Kanayama(robot)
        self._timeout = max(0.1, 4 / robot.control_rate)

    def _silent(self, now: float) -> Fault:
        if abs(now - self._odometry[0]) > self._timeout:
            return _ODOMETRY_SILENT
        return _POSE_SILENT if abs(now - self._pose[0]) > self._timeout else NO_FAULT

    def _gap(self, trajectory: Trajectory, now: float) -> str:
        """Why the robot cannot join the trajectory from where it is, if it cannot."""
        if self._mode == BRAKING:
            return f"the robot is braking: {self.fault}"
        robot = self._robot
        if self.busy:  # it has to go on from the trajectory in hand
            time = now - self.behind
            x, y, yaw, v, _ = Trajectory(self._table).at(time)
        else:
            (time, x, y, yaw), v = self._pose, 0.0
        wanted_x, wanted_y, wanted_yaw, wanted_v, _ = trajectory.at(time)
        if math.hypot(wanted_x - x, wanted_y - y) > robot.cell / 6:
            return "the trajectory does not start where the robot is"
        if abs(wrap(wanted_yaw - yaw)) > 0.5:
            return "the trajectory does not start the way that the robot faces"
        if abs(wanted_v - v) > 0.1 * robot.speed + robot.accel * self._timeout:
            return "the trajectory does not start at the robot's speed"
        return ""
