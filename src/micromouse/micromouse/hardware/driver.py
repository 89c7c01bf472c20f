"""A real robot's base: speed commands in, readings out, and the motors stopped in doubt."""

import math

from micromouse.control.horizon import Horizon
from micromouse.hardware.bridge.protocol import BridgeProtocol
from micromouse.hardware.ports import REPLY_TIMEOUT, Port
from micromouse.hardware.protocol import Protocol, Sample
from micromouse.hardware.sketch.frames import WifiPort
from micromouse.hardware.sketch.protocol import SketchProtocol
from micromouse.hardware.wheels import tamed
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import Limits

COMMAND_TIMEOUT = 0.18  #: s; with one frame to notice, the motors stop within 0.25 s
_BRAKING_DELAY = 0.3  # s that the motion node may take to begin braking
_BRAKING_SLACK = 1.5  # braking in a curve takes longer than in a straight line


def port_for(robot: Robot, name: str = "", timeout: float = REPLY_TIMEOUT) -> Port:
    """The description's port, or the one named: a serial device, or `udp://ADDRESS`."""
    name = name or robot.board.port
    kind = WifiPort if name.startswith(WifiPort.SCHEME) else Port
    return kind(name, robot.board.bit_rate, timeout)


class Driver:
    """Call `poll` once a tick, and `command` whenever there is one. Neither raises."""

    def __init__(self, robot: Robot, port: Port, command_timeout: float = COMMAND_TIMEOUT) -> None:
        kind = SketchProtocol if robot.board.runs_sketch else BridgeProtocol
        self.protocol: Protocol = kind(robot, port)
        self.robot, self.port, self.odometer = robot, port, self.protocol.odometer
        self._command_timeout = command_timeout
        self._braking = Limits.of(robot).braking
        self._command = (0.0, 0.0)
        self._powered = False
        self._held = False  # at rest after a fault, until it is told to stop
        self._has_path = False  # the last command came with a horizon
        self._commanded_at, self._rest_by = -math.inf, math.inf

    @property
    def connected(self) -> bool:
        return self.protocol.connected

    @property
    def moving(self) -> bool:
        return self._powered or self._command != (0.0, 0.0)

    def errors(self) -> list[str]:
        """What keeps the robot from driving."""
        return [text for text in (self.protocol.error, *self.protocol.wheel_faults) if text]

    def warnings(self) -> list[str]:
        """Troubles of the last few seconds that the driver has dealt with."""
        return self.protocol.notices()

    def command(self, v: float, w: float) -> None:
        """Drive at these speeds, until the next command or the time-out."""
        if not (math.isfinite(v) and math.isfinite(w)):
            self.protocol.notice("command", "stopped the motors: a speed command was not a number")
            v = w = 0.0
        self._take(*self._allowed(v, w))
        self._drive(self._command_timeout)

    def follow(self, horizon: Horizon) -> None:
        """Like `command`, but a board that hears no more brakes along the path."""
        v, w = horizon.knots[0, 1:3].tolist()
        if self._held or not math.isfinite(horizon.knots.sum()) or self._allowed(v, w) != (v, w):
            self.command(v, w)
        else:
            self._take(v, w, has_path=True)
            self.protocol.drive(horizon)

    def power(self, left: float, right: float) -> None:
        """For measuring the motors: shares of full power, forward positive, with no speed loop."""
        if self._held or not (abs(left) <= 1 and abs(right) <= 1 and (left or right)):
            self.command(*(self._command if left or right else (0.0, 0.0)))
        else:
            self._take(0.0, 0.0)
            self._powered = True
            self.protocol.power(left, right, self._command_timeout)

    def poll(self, wait: bool = False) -> list[Sample]:
        """The samples since the last call, oldest first. With `wait`, it waits a while for one."""
        if self.moving and self.port.clock() - self._commanded_at > self._command_timeout:
            self.protocol.notice(
                "command", "stopped the motors: speed commands ceased while moving"
            )
            self._take(0.0, 0.0, self._has_path)
            if not self.protocol.buffers:
                self._drive(0.0)
        samples = self.protocol.poll(wait)
        if any(sample.astray for sample in samples):
            self._held = True
            self._drive(0.0)
            self._held = self.moving
        return samples

    def wind_down(self) -> None:
        """Before shutting down: obey commands that brake, and force down any that do not."""
        self._rest_by = self.port.clock() + _BRAKING_DELAY + _BRAKING_SLACK * self._braking_time()

    def close(self) -> None:
        if not (self._has_path and self.protocol.buffers):  # its own stop is the better one
            self._drive(0.0)
        self.protocol.close()

    def _allowed(self, v: float, w: float) -> tuple[float, float]:
        v, w = tamed(self.robot, v, w)
        most = max(self._rest_by - self.port.clock(), 0.0) * self.robot.accel / _BRAKING_SLACK
        if abs(v) < most:
            return v, w
        share = most / abs(v) if v else 0.0
        return share * v, share * w  # on the same curve

    def _take(self, v: float, w: float, has_path: bool = False) -> None:
        self._command, self._commanded_at = (v, w), self.port.clock()
        self._powered, self._has_path = False, has_path
        self._held &= self.moving

    def _drive(self, hold: float) -> None:
        v, w = (0.0, 0.0) if self._held else self._command
        self.protocol.drive(Horizon.holding(math.inf, v, w, hold, self._braking_time()))

    def _braking_time(self) -> float:
        v, w = self._command
        return abs(v) / self._braking + abs(w) / self.robot.yaw_accel
