"""What the driver needs of a board, whichever firmware it runs."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from micromouse.control.horizon import Horizon
from micromouse.hardware.ports import Port
from micromouse.hardware.wheels import Counts, Odometer
from micromouse.robot.description import Robot, Sensor

BOOT_TIME = 4.0  #: s that a board may take to answer after its port is opened, which resets it
LOST_AFTER = 0.5  #: s without a good reply
GREETING_PERIOD = 0.25  #: s
_NOTICE_TIME = 5.0  # s for which a passing trouble stays reported
_ASTRAY = (
    "the board restarted under way and lost count of some travel: "
    "carry the robot to the start, and call race/restart"
)


class Reading(NamedTuple):
    sensor: Sensor
    time: float  #: the best guess at when the sensor measured it
    #: Less the dark reading, if its emitter is switched. NaN if saturated; a chip's millimetres.
    counts: float


class Sample(NamedTuple):
    time: float
    odometry: tuple[float, float, float, float, float]  #: x, y, yaw, v, w
    counts: Counts  #: that the wheels have rolled forward so far
    readings: Sequence[Reading] = ()  #: of the sensors that have measured since the last sample
    yaw_rate: float = math.nan  #: the gyro's mean since the last sample, if there is one
    astray: bool = False  #: the board restarted under way or a wheel failed: travel went uncounted


class Protocol(ABC):
    """None of its methods raises for anything that the board or the cable does."""

    buffers = False  #: whether the board goes on by a horizon, and so stops by itself

    def __init__(self, robot: Robot, port: Port, period: float) -> None:
        self.period = period  #: seconds from one sample to the next
        self.robot, self.port, self.odometer = robot, port, Odometer(robot)
        self.connected = False
        self.error = ""  #: why it is not, if that is known
        self.wheel_faults = ["", ""]
        self.bad_replies = 0
        self.offset = 0.0  #: from the time of a sample to the port's clock
        self.running: Horizon | None = None  #: what the board drove by, up to the last sample
        self._notices: dict[str, tuple[float, str]] = {}
        self._newest: dict[str, tuple[float, float]] = {}

    @abstractmethod
    def poll(self, wait: bool) -> list[Sample]:
        """Connect if need be, and give what the board has measured since the last call."""

    @abstractmethod
    def drive(self, horizon: Horizon) -> None:
        """Keep the wheels to these speeds."""

    @abstractmethod
    def power(self, left: float, right: float, hold: float) -> None:
        """Give the motors these shares of full power, with no speed loop."""

    def close(self) -> None:
        self.port.close()
        self.connected = False

    def notice(self, kind: str, text: str) -> None:
        self._notices[kind] = self.port.clock(), text

    def notices(self) -> list[str]:
        now = self.port.clock()
        return [text for when, text in self._notices.values() if now - when < _NOTICE_TIME]

    def _note_restart(self, under_way: bool) -> None:
        self.notice("restart", _ASTRAY if under_way else "the board restarted")

    def _fresh(self, sensor: Sensor, now: float, counts: float, elapsed: float) -> Reading | None:
        """A sensor with its own period holds its output, and a held value is no new evidence."""
        if not sensor.period:
            return Reading(sensor, now, counts)
        then, held = self._newest.get(sensor.name, (-math.inf, 0))
        if counts == held and 0 <= now - then < sensor.period:
            return None
        # A value that stays the same is measured anew once a period, like any other.
        repeat = counts == held and 0 <= now - then < 2 * sensor.period
        self._newest[sensor.name] = (then + sensor.period if repeat else now), counts
        return Reading(sensor, now - min(elapsed, sensor.period) / 2, counts)
