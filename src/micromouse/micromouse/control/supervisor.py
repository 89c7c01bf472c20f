"""The safety supervisor: what may set the robot moving, and what must bring it to rest."""

import math
from typing import NamedTuple

from micromouse.control.controller import Controller
from micromouse.control.follower import Follower, Refused
from micromouse.control.pace import SKID, Governor
from micromouse.control.tracking import SHORT, WIDE
from micromouse.errors import InputError
from micromouse.estimate import Estimate
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory

STOPPED = Fault(Cause.STOPPED, "stopped")
_HOLD = 0.3  # s after a stop in which trajectories that were already on their way are refused
_STRAINS = {
    WIDE: "the robot runs wide of its line",
    SHORT: "the motors cannot reach their speed: is the battery low?",
}
_PACE_STEP = 0.002  # of change that is worth telling the follower
LEAST_SPEED_SCALE = 0.2  #: any slower, and a spin may not get the wheels out of their dead band


class MotionStatus(NamedTuple):
    """What motion reports each tick."""

    busy: bool  #: following a trajectory, or braking
    fault: Fault = NO_FAULT  #: why it gave up the last trajectory
    hazard: Fault = NO_FAULT  #: why the mapper says that the robot must not drive now
    tracking_error: float = 0.0  #: the worst of late, or in one whole run, in metres
    behind: float = 0.0  #: seconds by which it is late on the trajectory
    uncertainty: float = 0.0  #: the standard deviation of the position


class Supervisor:
    """Every trajectory reaches the follower through here, whoever planned it."""

    def __init__(self, robot: Robot, controller: Controller | None = None) -> None:
        self.follower = Follower(robot, controller)
        self.governor = Governor(robot)
        self._pace = 1.0
        self.uncertainty = 0.0  #: the standard deviation of the position
        self.hazard = NO_FAULT  #: why the mapper says that the robot must not drive now
        self._stopped_at = -math.inf
        self._closed = False
        self.speed_scale = 1.0  #: the share of every trajectory's speeds that the user allows

    def observe(self, estimate: Estimate) -> None:
        """Call every tick, before the follower's `command`."""
        follower, governor = self.follower, self.governor
        time, pose, self.uncertainty, hazard, wheels, skid = estimate
        follower.observe_pose(time, *pose)
        follower.wheels = wheels[:]
        if wheels.sliding > governor.sliding:
            governor.sliding = wheels.sliding
        if hazard is not self.hazard:
            self.observe_hazard(hazard)
        if follower.busy:
            governor.drove(follower.interval, follower.speed, follower.yaw_rate, self.uncertainty)
            if skid > 1:
                governor.back_off(time, SKID)
            elif follower.strain:
                governor.back_off(time, _STRAINS[follower.strain])
        self._set_pace()

    def observe_hazard(self, hazard: Fault) -> None:
        self.hazard = hazard
        if hazard:
            self.follower.stop(hazard)

    def set_speed_scale(self, scale: float) -> None:
        """Drive the same paths at no more than that share of their speeds, from now on."""
        check_speed_scale(scale)
        self.speed_scale = scale
        self._set_pace()

    def status(self) -> MotionStatus:
        follower = self.follower
        return MotionStatus(
            follower.busy,
            follower.fault,
            self.hazard,
            follower.worst_error,
            follower.behind,
            self.uncertainty,
        )

    def follow(self, trajectory: Trajectory, now: float) -> None:
        """Take up the trajectory, or raise `Refused`."""
        if self._closed or 0 <= now - self._stopped_at < _HOLD:
            raise Refused(Fault(Cause.STOPPED, "the robot has just been told to stop"))
        if self.hazard:
            raise Refused(self.hazard)
        self.follower.follow(trajectory, now)

    def stop(self, now: float, reason: Fault = STOPPED) -> None:
        """A stop from outside: brake, and stay at rest for a moment, or for good at shutdown."""
        self._stopped_at = now
        self._closed = self._closed or reason.cause is Cause.SHUTTING_DOWN
        self.follower.stop(reason)

    def _set_pace(self) -> None:
        pace = min(self.governor.pace(self.uncertainty), self.speed_scale)
        if abs(pace - self._pace) > _PACE_STEP or self._pace < pace == 1:
            self._pace = pace
            self.follower.set_pace(pace)


def check_speed_scale(scale: float) -> None:
    if not LEAST_SPEED_SCALE <= scale <= 1:
        raise InputError(f"speed_scale must be from {LEAST_SPEED_SCALE} to 1, not {scale:g}")
