"""The readings of a robot's base, real or simulated."""

import math
from collections.abc import Iterable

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
        self.publishers = [node.create_publisher(Range, f"ir/{s.name}", _DEPTH) for s in sensors]
        self._messages = [
            Range(
                header=convert.header(0.0, f"ir_{sensor.name}"),
                radiation_type=Range.INFRARED,
                field_of_view=2.0 * sensor.beam,
                min_range=float(sensor.min_range),
                max_range=float(sensor.max_range),
            )
            for sensor in sensors
        ]
        self._stamps = [-math.inf] * len(sensors)

    def publish(self, stamps: Iterable[float], ranges: Iterable[float]) -> None:
        """Takes the newest reading of each sensor, and sends those whose stamps have changed."""
        for number, (time, distance) in enumerate(zip(stamps, ranges, strict=True)):
            if time != self._stamps[number] and math.isfinite(time):
                self._stamps[number] = time
                message = self._messages[number]
                message.header.stamp, message.range = convert.stamp(time), float(distance)
                self.publishers[number].publish(message)


class OdometryTopics:
    """Publishes `odom`, `imu` if a gyro is fitted, and the transform from odom to base_link."""

    def __init__(self, node: RobotNode):
        robot = self._robot = node.robot
        self._odometry = Odometry(child_frame_id=node.frame("base", "base_link"))
        self._odometry.header.frame_id = node.frame("odom", "odom")
        self._count = math.tau * robot.wheel_radius / robot.encoder_counts  # m
        self._time, self._travel = math.inf, 0.0
        self._gyro = Imu(header=convert.header(0.0, "imu_link"))
        self._gyro.orientation_covariance[0] = -1.0  # the message's sign for "not measured"
        self._gyro.linear_acceleration_covariance[0] = -1.0
        self._gyro.angular_velocity_covariance[::4] = 1e6, 1e6, _GYRO_ERROR**2
        self.odom = node.create_publisher(Odometry, "odom", _DEPTH)
        self.imu = node.create_publisher(Imu, "imu", _DEPTH) if robot.gyro else None
        self._tf, self._tf_throttle = node.create_publisher(TFMessage, "tf", 100), Throttle(TF_RATE)

    def publish(self, time: float, odometry: Iterable[float], yaw_rate: float = math.nan) -> None:
        """`odometry` is x, y, yaw, v and w. Send ranges first: odometry sets the stack going."""
        message = self._odometry
        message.header.stamp = self._gyro.header.stamp = convert.stamp(time)
        x, y, yaw, v, w = odometry
        if self.imu and not math.isnan(yaw_rate):
            self._gyro.angular_velocity.z = float(yaw_rate)
            self.imu.publish(self._gyro)
        convert.write_odometry(message, x, y, yaw, v, w)
        self._write_covariances(time, abs(v) + abs(w) * self._robot.track / 2)
        self.odom.publish(message)
        if self._tf_throttle.is_due(time) and self._tf.get_subscription_count():
            moved = convert.transform_message(message.header, message.child_frame_id, x, y, yaw)
            self._tf.publish(TFMessage(transforms=[moved]))

    def _write_covariances(self, time: float, wheel_speed: float) -> None:
        """Each wheel is off by a count, and by a share of its travel. Those of the pose grow."""
        self._travel += wheel_speed * max(time - self._time, 0.0)
        self._time, track = time, self._robot.track
        along = self._count + _WHEEL_ERROR * self._travel
        across = along * (1 + self._travel / track / 2)  # an error in yaw, carried along the way
        pose, twist = self._odometry.pose.covariance, self._odometry.twist.covariance
        pose[0] = pose[7] = across**2
        pose[35] = (along / track) ** 2
        speed = self._count * self._robot.control_rate + _WHEEL_ERROR * wheel_speed
        twist[0] = twist[7] = speed**2
        twist[35] = (speed / track) ** 2
