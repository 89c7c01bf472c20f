"""The mapper's inputs, each on a topic of its own, gathered into control ticks."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, Range

from micromouse.faults import NO_FAULT, Fault
from micromouse.mapping.gyro import Gyro
from micromouse.mapping.pose_filter import CLOCK_JUMP
from micromouse.mapping.timing import ClockCheck
from micromouse.maze.geometry import Pose
from micromouse.ros.conversions import convert, packed
from micromouse.ros.node import SENSOR, WARN, RobotNode
from micromouse.ros.wiring import why_silent


class Sensors:
    def __init__(self, node: RobotNode, tick: Callable[[float, Pose, float], None]):
        """`tick` gets the time, the wheels' pose and the yaw rate, with each odometry message."""
        self._node, self._robot, self._tick = node, node.robot, tick
        count = len(node.robot.sensors)
        self.stamps, self.ranges = np.full(count, -np.inf), np.full(count, np.nan)  #: the newest
        self._gyro = Gyro()
        self.time, self.moving = -math.inf, False
        self.clock_fault: Fault = NO_FAULT  #: stamps are too far off the clock to drive by
        self._held: tuple[float, ...] | None = None  # odometry, until the gyro has caught up
        topics = [f"ir/{sensor.name}" for sensor in node.robot.sensors]
        self._clocks = {topic: ClockCheck(topic, node.robot) for topic in (*topics, "odom", "imu")}
        *self._ir_clocks, self._odom_clock, self._imu_clock = self._clocks.values()
        self._heard: set[ClockCheck] = set()

        # Where the executor finds several messages waiting, it takes them in this order.
        for number, topic in enumerate(topics):
            node.listen(Range, topic, partial(self._range, number), SENSOR, packed.read_range)
        if node.robot.gyro:
            node.listen(Imu, "imu", self._imu, SENSOR, packed.read_gyro)
        node.listen(Odometry, "odom", self._odometry, SENSOR, packed.read_odometry)

    def why_silent(self, topic: str) -> str:
        """For one of its topics, if nothing has come on it in all this time."""
        if self._clocks[topic] in self._heard or not self._node.has_met_the_others():
            return ""
        return why_silent(self._node, topic, {"odom": Odometry, "imu": Imu}.get(topic, Range))

    def _range(self, number: int, reading: tuple[float, float, float, float]) -> None:
        time, least, most, distance = reading
        if not 0 <= self.stamps.item(number) - time < CLOCK_JUMP:  # not repeated, nor overtaken
            self.stamps[number], self.ranges[number] = time, convert.rep_117(distance, least, most)
        if self._ir_clocks[number].is_due(time):
            self._check(self._ir_clocks[number], time)

    def _imu(self, reading: tuple[float, float]) -> None:
        time, rate = reading
        self._gyro.add(time, rate)
        if self._imu_clock.is_due(time):
            self._check(self._imu_clock, time)
        if self._held and not self._gyro.owes(self._held[0]):
            self._release()

    def _odometry(self, odometry: tuple[float, ...]) -> None:
        time = odometry[0]
        if self._odom_clock.is_due(time):
            self._check(self._odom_clock, time)
        self._release()
        self._held = odometry
        if not self._gyro.owes(time):
            self._release()

    def _release(self) -> None:
        if self._held is None:
            return
        (time, x, y, yaw, v, w), self._held = self._held, None
        if 0 <= self.time - time < CLOCK_JUMP or not math.isfinite(x + y + yaw):
            return
        wheel_speed = abs(v) + abs(w) * self._robot.track / 2
        self.time, self.moving = time, wheel_speed > self._robot.speed / 50  # encoders flicker
        self._tick(time, (x, y, yaw), self._gyro.take(time))

    def _check(self, clock: ClockCheck, stamp: float) -> None:
        self._heard.add(clock)
        before = clock.fault
        if now := self._node.now():  # a simulation's clock reads zero until it is heard from
            clock.observe(stamp, now)
        if clock.fault is not before:
            ir = [each.fault for each in self._ir_clocks]
            self.clock_fault = self._odom_clock.fault or (ir[0] if all(ir) else NO_FAULT)
            faults = (self._odom_clock.fault, *ir, self._imu_clock.fault)
            self._node.report("stamps", next(filter(None, faults), NO_FAULT).text, WARN)
