"""A stand-in for ros_gz_bridge's `parameter_bridge`, between real Gazebo and real rclpy.

It reads the same table and the same parameters. With `lock_step` it also steps a paused world, one
control tick whenever the stack has dealt with the last, so that a busy machine changes nothing.
"""

import importlib
import math
import time
from functools import partial
from pathlib import Path

import yaml

from micromouse.ros.conversions import convert
from micromouse.ros.lock_step import LockStep
from micromouse.ros.node import RobotNode
from micromouse.ros.process import run
from micromouse.sim.gazebo.model import physics_step
from micromouse_testing import real_gazebo


def _header(source, target):
    target.header.stamp.sec = source.header.stamp.sec
    target.header.stamp.nanosec = source.header.stamp.nsec
    frames = {pair.key: pair.value[0].replace("::", "/") for pair in source.header.data}
    target.header.frame_id = frames.get("frame_id", "")
    return frames


def _copy(source, target, axes="xyz"):
    for axis in axes:
        setattr(target, axis, getattr(source, axis))


def _clock(source, target):
    target.clock.sec, target.clock.nanosec = source.sim.sec, source.sim.nsec


def _twist(source, target):
    _copy(source.linear, target.linear)
    _copy(source.angular, target.angular)


def _odometry(source, target):
    target.child_frame_id = _header(source, target).get("child_frame_id", "")
    _copy(source.pose.position, target.pose.pose.position)
    _copy(source.pose.orientation, target.pose.pose.orientation, "xyzw")
    _twist(source.twist, target.twist.twist)


def _imu(source, target):
    _header(source, target)
    _copy(source.angular_velocity, target.angular_velocity)
    _copy(source.linear_acceleration, target.linear_acceleration)


def _scan(source, target):
    _header(source, target)
    target.header.frame_id = source.frame.replace("::", "/")
    target.angle_min, target.angle_max = source.angle_min, source.angle_max
    target.range_min, target.range_max = source.range_min, source.range_max
    target.ranges = list(source.ranges)


#: Only pairs that the real bridge has.
CONVERSIONS = {
    ("rosgraph_msgs/msg/Clock", "gz.msgs.Clock", "GZ_TO_ROS"): _clock,
    ("nav_msgs/msg/Odometry", "gz.msgs.Odometry", "GZ_TO_ROS"): _odometry,
    ("sensor_msgs/msg/Imu", "gz.msgs.IMU", "GZ_TO_ROS"): _imu,
    ("sensor_msgs/msg/LaserScan", "gz.msgs.LaserScan", "GZ_TO_ROS"): _scan,
    ("geometry_msgs/msg/Twist", "gz.msgs.Twist", "ROS_TO_GZ"): _twist,
}


class Bridge(RobotNode):
    def __init__(self, **options):
        super().__init__("bridge", **options)
        table = Path(self.parameter("config_file", "", "The table of topics"))
        expand = self.parameter("expand_gz_topic_names", False, "Put the namespace on both sides")
        self._gazebo = real_gazebo.transport_node()
        self._topics, self._time = [], -1.0
        self._was_reset = self._driving = self._command_due = False
        self._stepping = self.parameter("lock_step", False, "Step the world as the stack keeps up")
        for row in yaml.safe_load(table.read_text()):
            topic = row["gz_topic_name"]
            self._relay(row, self.resolve_topic_name(topic) if expand else topic)
        if self._stepping:
            patience = self.parameter("patience", 120.0, "Real seconds to wait for a silent node")
            self._stack = LockStep(self, self._step, patience)
            self._tick, self._ready_since = 0, math.inf
            self.every(0.1, self._step)

    def close(self):
        for topic in self._topics:
            self._gazebo.unsubscribe(topic)

    def _relay(self, row, gz_topic):
        fill = CONVERSIONS[row["ros_type_name"], row["gz_type_name"], row["direction"]]
        package, _, name = row["ros_type_name"].split("/")
        ros_type = getattr(importlib.import_module(f"{package}.msg"), name)
        gz_type = real_gazebo.message_type(row["gz_type_name"].removeprefix("gz.msgs."))
        if row["direction"] == "ROS_TO_GZ":
            forward = partial(self._to_gazebo, self._gazebo.advertise(gz_topic, gz_type), fill)
            topic, depth = row["ros_topic_name"], row.get("subscriber_queue", 10)
            self.create_subscription(ros_type, topic, partial(forward, gz_type()), depth)
        else:
            topic, depth = row["ros_topic_name"], row.get("publisher_queue", 10)
            forward = partial(self._to_ros, self.create_publisher(ros_type, topic, depth), fill)
            self._gazebo.subscribe(gz_type, gz_topic, partial(forward, ros_type()))
            self._topics.append(gz_topic)

    def _to_gazebo(self, publisher, fill, target, source):
        fill(source, target)
        publisher.publish(target)
        self._command_due = False
        self._driving = bool(source.linear.x or source.angular.z)
        if self._stepping:
            self._step()

    def _to_ros(self, publisher, fill, target, source):
        fill(source, target)
        if fill is _clock:
            before, self._time = self._time, convert.seconds(target.clock)
            self._was_reset |= self._time < before
            if self._stepping and before == self._time > 0:  # a paused world repeats its time
                return
        publisher.publish(target)

    def _step(self):
        rate = self.robot.control_rate
        if self._was_reset:
            self._was_reset, self._tick = False, round(self._time * rate)
        if self._time < (self._tick - 0.01) / rate or not self._stack.may_step():
            return
        if not self._tick and not self.count_subscribers("gz/odom"):
            return
        # The tick's command takes another way here than the word that the tick is done.
        self._ready_since = min(self._ready_since, time.monotonic())
        if self._command_due and time.monotonic() < self._ready_since + 0.25:
            return
        self._tick, self._command_due, self._ready_since = self._tick + 1, self._driving, math.inf
        self._stack.stepped((self._tick - 0.9) / rate)  # odometry is stamped somewhere in the tick
        steps = round(1 / rate / physics_step(self.robot))
        request = real_gazebo.message_type("WorldControl")(pause=True, multi_step=steps)
        real_gazebo.ask_world(self._gazebo, "control", request)


if __name__ == "__main__":
    run(Bridge)
