"""Drive along trajectories, and come safely to rest whatever happens."""

import math

import numpy as np

from micromouse.control.controller import (
    BRAKING,
    FOLLOWING,
    OFF_LINE,
    RESTING,
    STALLED,
    control,
    new_tracker,
)
from micromouse.control.drive_model import new_response
from micromouse.control.vetting import objection
from micromouse.maze.geometry import wrap
from micromouse.records import boxed
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory

SILENCES = ("odometry is silent", "the pose is silent")  #: faults that pass by themselves
_FAULTS = {
    OFF_LINE: "the robot is off its line: it was pushed, lifted or blocked",
    STALLED: "the wheels do not turn: they are blocked, or the encoders have frozen",
}
_LATE = 0.5  # s; a stamp that is further back than this is of a new clock, not a late message


class Refused(ValueError):
    """The trajectory cannot be driven safely. Whatever the robot was doing, it goes on with."""


class Follower:
    """Call `command` every control tick, moving or not, and send what it returns."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._tracker = boxed(new_tracker(robot))
        self._response = new_response(robot)
        self._patience = max(0.1, 4 / robot.control_rate)
        self._table = np.zeros((2, 6))
        self._mode = RESTING
        self._pose = (-math.inf, 0.0, 0.0, 0.0)
        self._odometry = (-math.inf, 0.0, 0.0)
        self._now = -math.inf
        self.fault = ""  #: why the last trajectory was given up, if it was
        self.worst_error = 0.0  #: of the body's ends, sideways, since it last set off from rest

    @property
    def busy(self) -> bool:
        return self._mode != RESTING

    def observe_pose(self, time: float, x: float, y: float, yaw: float) -> None:
        if math.isfinite(time + x + y + yaw) and not 0 <= self._pose[0] - time < _LATE:
            self._pose = time, x, y, yaw

    def observe_odometry(self, time: float, v: float, w: float) -> None:
        if math.isfinite(time + v + w) and not 0 <= self._odometry[0] - time < _LATE:
            self._odometry = time, v, w

    def follow(self, trajectory: Trajectory, now: float) -> None:
        """Take up a trajectory, timed on the same clock as `now`, in place of any other."""
        problem = objection(trajectory, self._robot) or self._silent(now)
        if problem := problem or self._gap(trajectory, now):
            raise Refused(problem)
        if not self.busy:
            self.worst_error = 0.0
        self._table = np.array(trajectory.table, np.float64, order="C")
        self._mode, self.fault = FOLLOWING, ""
        tracker = self._tracker[0]
        tracker.row, tracker.rate, tracker.behind, tracker.planned = 0, 1.0, 0.0, 0.0

    def stop(self, reason: str) -> None:
        """Brake to rest as hard as grip allows, keeping to the path."""
        if self._mode == FOLLOWING:
            self._mode, self.fault = BRAKING, reason

    def command(self, now: float) -> tuple[float, float]:
        """The forward and turning speeds to send. At rest they are exactly zero."""
        if self._mode != RESTING:
            if not 0 <= now - self._now < 5 * self._patience and self._now > -math.inf:
                self._table[:, 0] += now - self._now  # to brake from where it was on the path
                self.stop("the clock jumped")
            if silent := self._silent(now):
                self.stop(silent)
        self._now = now
        v, w, self._mode, fault, error = control(
            self._tracker, *self._response, self._table, self._mode, now, self._pose, self._odometry
        )
        if fault:
            self.stop(_FAULTS[fault])
        if error > self.worst_error:
            self.worst_error = error
        return v, w

    def _silent(self, now: float) -> str:
        if abs(now - self._odometry[0]) > self._patience:
            return SILENCES[0]
        return SILENCES[1] if abs(now - self._pose[0]) > self._patience else ""

    def _gap(self, trajectory: Trajectory, now: float) -> str:
        """Why the robot cannot join the trajectory from where it is, if it cannot."""
        if self._mode == BRAKING:
            return f"the robot is braking: {self.fault}"
        time, x, y, yaw = self._pose
        wanted_x, wanted_y, wanted_yaw, v, _ = trajectory.at(time)
        robot = self._robot
        if math.hypot(wanted_x - x, wanted_y - y) > robot.cell / 6 + abs(v) * (now - time):
            return "the trajectory does not start where the robot is"
        if abs(wrap(wanted_yaw - yaw)) > 0.5 + robot.yaw_rate * (now - time):
            return "the trajectory does not start the way that the robot faces"
        if abs(v - self._odometry[1]) > 0.1 * robot.speed + robot.accel * self._patience:
            return "the trajectory does not start at the robot's speed"
        return ""
