"""The safety supervisor: what may set the robot moving, and what must bring it to rest."""

import math

from micromouse.control.follower import Follower, Refused
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory

STOPPED = Fault(Cause.STOPPED, "stopped")
_HOLD = 0.3  # s after a stop in which trajectories that were already on their way are refused


class Supervisor:
    """Every trajectory reaches the follower through here, whoever planned it."""

    def __init__(self, robot: Robot) -> None:
        self.follower = Follower(robot)
        self.hazard = NO_FAULT  #: why the mapper says that the robot must not drive now
        self._stopped_at = -math.inf
        self._closed = False

    def observe_hazard(self, hazard: Fault) -> None:
        self.hazard = hazard
        if hazard:
            self.follower.stop(hazard)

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
