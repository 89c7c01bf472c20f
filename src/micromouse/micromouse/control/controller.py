"""The feedback law: from where the robot is and where it should be, the speeds to drive at.

With the errors e_s (along track), e_n (cross track) and e_θ (heading), and the trajectory's own
speeds v_r and w_r as feed-forward:

    v = v_r + k_s e_s
    w = w_r + (Ω² / v_r) e_n + 2 ζ Ω e_θ

so that a cross-track error dies away like a spring of natural frequency Ω and damping ζ. This is
the law of Kanayama, Kimura, Miyazaki and Noguchi, "A stable tracking control method for an
autonomous mobile robot" (ICRA 1990), with gains scheduled on speed.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from micromouse.control.drive_model import DriveModel
from micromouse.control.tracking import Motion, Tracker, preview
from micromouse.maze.geometry import Floats, Pose
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import Limits

_BANDWIDTH = 16.0  # rad/s: Ω at speed
_BANDWIDTH_PER_HERTZ = 0.14  # a slow control loop allows no more than this
_DAMPING = 0.8  # ζ
_SLOW_GAIN = 0.6  # k_s, and the least Ω for the heading, as shares of the bandwidth
_SETTLING_LENGTH = 0.3  # cells over which a cross-track error is taken out, when slow
_CATCH_UP_GRIP = 0.125  # share of the grip that making up an error of place may use


class Setpoint(NamedTuple):
    """Where the trajectory has the robot, and its speeds there."""

    x: float
    y: float
    yaw: float
    v: float
    w: float


class Preview(NamedTuple):
    """A reference's `ahead`, as values that can be sent to a controller's process."""

    tracker: Sequence[Tracker]
    drive: Sequence[DriveModel]
    table: Floats

    def __call__(self, seconds: float, /) -> Setpoint:
        return Setpoint(*preview(*self, float(seconds)))


class Reference(Setpoint):
    """The setpoint for now, with what else a controller may want. It unpacks as five numbers."""

    robot: Robot
    tick: float  #: seconds between commands
    measured: tuple[float, float]  #: v and w, from the newest odometry
    #: The setpoint so many seconds later, at the present pace. It comes to rest at the path's end.
    ahead: Preview


class Controller(Protocol):
    def command(self, reference: Reference, pose: Pose) -> tuple[float, float]:
        """The forward and turning speeds, on the ground.

        Both arguments are for the moment at which the command will take effect. The follower then
        limits it to the tyres' grip, and allows for the drive's lag and the wheels' true size.
        """


class Kanayama:
    def __init__(self, robot: Robot) -> None:
        self._bandwidth = min(_BANDWIDTH, _BANDWIDTH_PER_HERTZ * robot.control_rate)
        self._settling_length = _SETTLING_LENGTH * robot.cell
        self._spare_accel = _CATCH_UP_GRIP * min(robot.accel, Limits.of(robot).braking)
        self._spare_lateral = _CATCH_UP_GRIP * robot.lateral

    def command(self, reference: Motion, pose: Pose) -> tuple[float, float]:
        x, y, yaw, v, w = reference
        cos, sin, dx, dy = math.cos(yaw), math.sin(yaw), x - pose[0], y - pose[1]
        along_track, cross_track = cos * dx + sin * dy, cos * dy - sin * dx
        heading_error = math.remainder(yaw - pose[2], math.tau)

        slow_gain, gap = _SLOW_GAIN * self._bandwidth, abs(along_track)
        # Never faster than the spare grip could take back, or the robot would overshoot.
        catch_up = min(slow_gain * gap, math.sqrt(2 * self._spare_accel * gap))
        # When slow, an error sideways is taken out over a distance and not over a time.
        frequency = min(self._bandwidth, abs(v) / self._settling_length)
        if v:  # the same holds sideways, where this is the speed at which it closes in
            closing = frequency / (2 * _DAMPING) * abs(cross_track)
            closing = min(closing, math.sqrt(2 * self._spare_lateral * abs(cross_track)))
            w += 2 * _DAMPING * frequency / v * math.copysign(closing, cross_track)
        w += 2 * _DAMPING * max(frequency, slow_gain) * heading_error
        return v + math.copysign(catch_up, along_track), w
