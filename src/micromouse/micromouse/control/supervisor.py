"""The safety supervisor: what may set the robot moving, and what must bring it to rest."""

import math
from typing import NamedTuple

from micromouse.control.controller import Controller
from micromouse.control.follower import Follower, Refused
from micromouse.errors import InputError
from micromouse.estimate import Estimate
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory

STOPPED = Fault(Cause.STOPPED, "stopped")
_HOLD = 0.3  # s after a stop in which trajectories that were already on their way are refused
_SURE, _UNSURE = 1 / 22, 1 / 9  # cells of uncertainty, at which the pace begins and ends falling
_LEAST_PACE = 0.55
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
        self._cell = robot.cell
        self.uncertainty = 0.0  #: the standard deviation of the position
        self.hazard = NO_FAULT  #: why the mapper says that the robot must not drive now
        self._stopped_at = -math.inf
        self._closed = False
        self.speed_scale = 1.0  #: the share of every trajectory's speeds that the user allows

    def observe(self, estimate: Estimate) -> None:
        self.follower.observe_pose(estimate.time, *estimate.pose)
        if estimate.hazard is not self.hazard:
            self.observe_hazard(estimate.hazard)
        self.observe_uncertainty(estimate.uncertainty)

    def observe_hazard(self, hazard: Fault) -> None:
        self.hazard = hazard
        if hazard:
            self.follower.stop(hazard)

    def observe_uncertainty(self, uncertainty: float) -> None:
        """A pose that is vague may be put right at any moment: keep grip in hand for that."""
        before, self.uncertainty = self.uncertainty, uncertainty
        if max(before, uncertainty) > _SURE * self._cell:
            self._set_pace()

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
        share = min(max((self.uncertainty / self._cell - _SURE) / (_UNSURE - _SURE), 0.0), 1.0)
        self.follower.set_pace(min(1 - share * (1 - _LEAST_PACE), self.speed_scale))


def check_speed_scale(scale: float) -> None:
    if not LEAST_SPEED_SCALE <= scale <= 1:
        raise InputError(f"speed_scale must be from {LEAST_SPEED_SCALE} to 1, not {scale:g}")
