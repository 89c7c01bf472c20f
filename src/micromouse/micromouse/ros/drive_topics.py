"""The topics of a robot's base, real or simulated: commands in, readings out."""

import math
from collections.abc import Callable, Iterable

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, Range
from tf2_msgs.msg import TFMessage

from micromouse.ros.conversions import convert
from micromouse.ros.node import RobotNode

_DEPTH = 10
_BEAM_WIDTH = 0.04  # rad


def command_type(node: RobotNode) -> type:
    about = "cmd_vel is TwistStamped if true, and Twist if false"
    return TwistStamped if node.parameter("enable_stamped_cmd_vel", True, about) else Twist


def watch_command_type(node: RobotNode, topic: str, kind: type) -> None:
    """Report it if anybody has `cmd_vel` as the other type: ROS itself says nothing."""

    def check() -> None:
        ends = node.get_publishers_info_by_topic(topic) + node.get_subscriptions_info_by_topic(
            topic
        )
        others = sorted(
            f"{end.node_name} has it as {end.topic_type.rpartition('/')[2]}"
            for end in ends
            if not end.topic_type.endswith(f"/{kind.__name__}")
        )
        problem = f"is {kind.__name__} here, but {' and '.join(others)}: see enable_stamped_cmd_vel"
        node.report("cmd_vel", problem if others else "")

    node.every(2.0, check)


def subscribe_commands(node: RobotNode, obey: Callable[[float, float], None]) -> None:
    """Call `obey(v, w)` for each command. One that is not a pair of numbers means "stop"."""
    kind = command_type(node)

    def take(message: Twist | TwistStamped) -> None:
        twist = message.twist if kind is TwistStamped else message
        v, w = twist.linear.x, twist.angular.z
        obey(*((v, w) if math.isfinite(v + w) else (0.0, 0.0)))

    subscription = node.create_subscription(kind, "cmd_vel", take, 1)
    watch_command_type(node, subscription.topic_name, kind)


class RangeTopics:
    """Publishes `ir/NAME` for each of the robot's sensors."""

    def __init__(self, node: RobotNode):
        sensors = node.robot.sensors
        self.publishers = [node.create_publisher(Range, f"ir/{s.name}", _DEPTH) for s in sensors]
        self._messages = [
            Range(
                header=convert.header(0.0, f"ir_{sensor.name}"),
                radiation_type=Range.INFRARED,
                field_of_view=_BEAM_WIDTH,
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
        self._odometry = Odometry(child_frame_id=node.frame("base", "base_link"))
        self._odometry.header.frame_id = node.frame("odom", "odom")
        self._gyro = Imu(header=convert.header(0.0, "imu_link"))
        self._gyro.orientation_covariance[0] = -1.0  # the message's sign for "not measured"
        self._gyro.linear_acceleration_covariance[0] = -1.0
        self.odom = node.create_publisher(Odometry, "odom", _DEPTH)
        self.imu = node.create_publisher(Imu, "imu", _DEPTH) if node.robot.gyro else None
        self._tf = node.create_publisher(TFMessage, "tf", 100)

    def publish(self, time: float, odometry: Iterable[float], yaw_rate: float = math.nan) -> None:
        """`odometry` is x, y, yaw, v and w. Send ranges first: odometry sets the stack going."""
        message = self._odometry
        message.header.stamp = self._gyro.header.stamp = convert.stamp(time)
        x, y, yaw, v, w = odometry
        if self.imu and not math.isnan(yaw_rate):
            self._gyro.angular_velocity.z = float(yaw_rate)
            self.imu.publish(self._gyro)
        convert.write_odometry(message, x, y, yaw, v, w)
        self.odom.publish(message)
        if self._tf.get_subscription_count():
            moved = convert.transform_message(message.header, message.child_frame_id, x, y, yaw)
            self._tf.publish(TFMessage(transforms=[moved]))
