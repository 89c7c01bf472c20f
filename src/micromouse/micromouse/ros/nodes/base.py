"""The `base` node: a robot whose board runs the sketch or ros_arduino_bridge.

Takes `cmd_vel` and `cmd_horizon`. Gives `ir/NAME`, `odom`, `imu` and `tf`. Calls `motion/stop` if
it loses count.
"""

import math
import time
from typing import Any

from micromouse_msgs import msg
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from micromouse.control.horizon import SPEED, YAW_RATE, Horizon
from micromouse.errors import InputError
from micromouse.hardware.curves import require, to_range
from micromouse.hardware.driver import COMMAND_TIMEOUT, Driver, port_for
from micromouse.hardware.ports import REPLY_TIMEOUT
from micromouse.hardware.protocol import Sample
from micromouse.ros import horizons
from micromouse.ros.commands import subscribe_commands
from micromouse.ros.conversions import packed
from micromouse.ros.drive_topics import OdometryTopics, RangeTopics
from micromouse.ros.node import NEWEST, WARN, RobotNode


class BaseNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("base", **options)
        robot, declare = self.robot, self.parameter
        port = declare("port", "", "The serial port or udp://ADDRESS, if not the robot file's")
        command_timeout = declare(
            "command_timeout", COMMAND_TIMEOUT, "Seconds without a command before the motors stop"
        )
        reply_timeout = declare(
            "reply_timeout", REPLY_TIMEOUT, "Seconds to wait for the board's reply"
        )
        if not (0 < command_timeout <= 2 and 0 < reply_timeout <= 60):
            raise InputError("command_timeout must be from 0 to 2 s, and reply_timeout 0 to 60 s")
        require(robot, "pin", "curve")
        self._polled_at = 0.0  # by a simulated clock
        line = port_for(robot, port, reply_timeout)
        line.clock = self._time
        self.driver = Driver(robot, line, command_timeout)
        self._frame = self.driver.protocol.period
        self._stamps = dict.fromkeys(robot.sensors, -math.inf)
        self._counts = dict.fromkeys(robot.sensors, 0.0)

        self.ranges, self.odometry = RangeTopics(self), OdometryTopics(self)
        self._stop = self.create_client(Trigger, "motion/stop")
        self._horizon: Horizon | None = None  # these two await each other
        self._command: tuple[float, float] | None = None
        if self.driver.protocol.buffers:
            self.create_subscription(msg.Horizon, horizons.TOPIC, self._take_horizon, 1)
        subscribe_commands(self, self._take_command, only_fresh=True)
        if self.simulated:  # a timer on a stepped clock may fire twice in a step, and not the next
            self.listen(Clock, "/clock", self._step, NEWEST, packed.read_stamp)
        else:
            # A board that streams keeps its own time, and its sample should not wait a whole tick.
            self.every(self._frame / (2 if robot.board.runs_sketch else 1), self._poll)

    def figures(self) -> dict[str, object]:
        driver = self.driver
        return {
            "port": driver.port.name,
            "connected": driver.connected,
            "bad replies": driver.protocol.bad_replies,
            "encoders": "{} {}".format(*driver.odometer.totals),
            **{f"ir/{sensor.name}": counts for sensor, counts in self._counts.items()},
        }

    def begin_closing(self) -> None:
        self.driver.wind_down()

    def settled(self) -> bool:
        return not self.driver.moving

    def close(self) -> None:
        self.driver.close()

    def _time(self) -> float:
        """Not the time of day: setting that back must not hold up the watchdog."""
        return self._polled_at if self.simulated else time.monotonic()

    def _take_horizon(self, message: msg.Horizon) -> None:
        self._horizon = horizons.read_horizon(message, self._offset())
        self._follow()

    def _take_command(self, v: float, w: float) -> None:
        self._command = v, w
        if not self._follow():
            self.driver.command(v, w)

    def _follow(self) -> bool:
        """A horizon counts only with its `cmd_vel`, so whatever gates that topic is obeyed."""
        horizon = self._horizon
        if not horizon or self._command != (horizon.knots[0, SPEED], horizon.knots[0, YAW_RATE]):
            return False
        self._horizon = self._command = None
        self.driver.follow(horizon)
        return True

    def _step(self, now: float) -> None:
        if not 0 <= now - self._time() < 0.99 * self._frame:
            self._polled_at = now
            self._poll()

    def _poll(self) -> None:
        driver = self.driver
        for sample in driver.poll():
            self._publish(sample)
        errors = driver.errors()
        waiting = [] if driver.connected or errors else [f"waiting for {driver.port.name}"]
        self.report("base", "; ".join(errors))
        self.report("driver", "; ".join(waiting + driver.warnings()), WARN)

    def _publish(self, sample: Sample) -> None:
        if sample.astray and self._stop.service_is_ready():
            self._stop.call_async(Trigger.Request())  # or it would race on from a wrong pose
        offset = self._offset()
        for reading in sample.readings:
            self._stamps[reading.sensor] = reading.time + offset
            self._counts[reading.sensor] = reading.counts
        ranges = [to_range(sensor, counts) for sensor, counts in self._counts.items()]
        self.ranges.publish(self._stamps.values(), ranges)
        self.odometry.publish(sample.time + offset, sample.odometry, sample.yaw_rate)

    def _offset(self) -> float:
        """The seconds to add to a sample's time, to put it on ROS's clock."""
        return self.driver.protocol.offset + (0.0 if self.simulated else self.now() - self._time())
