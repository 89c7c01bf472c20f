"""The readings of a robot's base, real or simulated."""

import math
from array import array
from collections.abc import Iterable
from functools import partial

from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, Range
from tf2_msgs.msg import TFMessage

from micromouse.ros.conversions import convert
from micromouse.ros.node import RobotNode
from micromouse.ros.topics import Throttle

TF_RATE = 50.0  #: Hz, at most
_DEPTH = 10
_WHEEL_ERROR = 0.01  # of each wheel's travel: an uncalibrated radius, and slip
_GYRO_ERROR = math.radians(0.5)  # rad/s, with the bias


class RangeTopics:
    """Publishes `ir/NAME` for each of the robot's sensors."""

    def __init__(self, node: RobotNode):
        sensors = node.robot.sensors
        self._limits = [array("f", (s.min_range, s.max_range)).tolist() for s in sensors]
        self._stamps = [-math.inf] * len(sensors)
        self._outlets = []
        for sensor in sensors:
            message = Range(radiation_type=Range.INFRARED, field_of_view=2.0 * sensor.beam)
            message.header.frame_id = f"ir_{sensor.name}"
            write = partial(_write_range, message)
            self._outlets.append(node.outlet(Range, f"ir/{sensor.name}", _DEPTH, write))

    def publish(self, stamps: Iterable[float], ranges: Iterable[float]) -> None:
        """Takes the newest reading of each sensor, and sends those whose stamps have changed."""
        for number, (time, distance) in enumerate(zip(stamps, array("f", ranges), strict=True)):
            if time != self._stamps[number] and math.isfinite(time):
                self._stamps[number] = time
                self._outlets[number].send((convert.stamped(time), *self._limits[number], distance))


def _write_range(message: Range, reading: tuple[float, ...]) -> Range:
    time, message.min_range, message.max_range, message.range = reading
    message.header.stamp = convert.stamp(time)
    return message


class OdometryTopics:
    """Publishes `odom`, `imu` if a gyro is fitted, and the transform from odom to base_link."""

    def __init__(self, node: RobotNode):
        robot = self._robot = node.robot
        self._odometry = Odometry(child_frame_id=node.frame("base", "base_link"))
        self._odometry.header.frame_id = node.frame("odom", "odom")
        self._time, self._travel, self._yaw = math.inf, 0.0, 0.0
        self._gyro = Imu(header=convert.header(0.0, "imu_link"))
        self._gyro.orientation_covariance[0] = -1.0  # the message's sign for "not measured"
        self._gyro.linear_acceleration_covariance[0] = -1.0
        self._gyro.angular_velocity_covariance[::4] = 1e6, 1e6, _GYRO_ERROR**2
        self._odom = node.outlet(Odometry, "odom", _DEPTH, self._write_odometry)
        self._imu = node.outlet(Imu, "imu", _DEPTH, self._write_gyro) if robot.gyro else None
        self._tf, self._tf_throttle = node.create_publisher(TFMessage, "tf", 100), Throttle(TF_RATE)

    def publish(self, time: float, odometry: Iterable[float], yaw_rate: float = math.nan) -> None:
        """`odometry` is x, y, yaw, v and w. Send ranges first: odometry sets the stack going."""
        time, (x, y, yaw, v, w) = convert.stamped(time), map(float, odometry)
        self._travel += self._wheel_speed(v, w) * max(time - self._time, 0.0)
        self._time, self._yaw = time, yaw
        if self._imu and not math.isnan(yaw_rate):
            self._imu.send((time, float(yaw_rate)))
        self._odom.send((time, x, y, convert.oriented(yaw), v, w))
        if self._tf_throttle.is_due(time) and self._tf.get_subscription_count():
            header = convert.header(time, self._odometry.header.frame_id)
            moved = convert.transform_message(header, self._odometry.child_frame_id, x, y, yaw)
            self._tf.publish(TFMessage(transforms=[moved]))

    def _wheel_speed(self, v: float, w: float) -> float:
        return abs(v) + abs(w) * self._robot.track / 2

    def _write_gyro(self, reading: tuple[float, float]) -> Imu:
        time, self._gyro.angular_velocity.z = reading
        self._gyro.header.stamp = convert.stamp(time)
        return self._gyro

    def _write_odometry(self, odometry: tuple[float, ...]) -> Odometry:
        time, x, y, _, v, w = odometry
        self._odometry.header.stamp = convert.stamp(time)
        convert.write_odometry(self._odometry, x, y, self._yaw, v, w)
        self._write_covariances(self._wheel_speed(v, w))
        return self._odometry

    def _write_covariances(self, wheel_speed: float) -> None:
        """Each wheel is off by a count, and by a share of its travel. Those of the pose grow."""
        track, count = self._robot.track, self._robot.count_length
        along = count + _WHEEL_ERROR * self._travel
        across = along * (1 + self._travel / track / 2)  # an error in yaw, carried along the way
        pose, twist = self._odometry.pose.covariance, self._odometry.twist.covariance
        pose[0] = pose[7] = across**2
        pose[35] = (along / track) ** 2
        speed = count * self._robot.control_rate + _WHEEL_ERROR * wheel_speed
        twist[0] = twist[7] = speed**2
        twist[35] = (speed / track) ** 2
