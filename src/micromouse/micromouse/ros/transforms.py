"""Looking transforms up with tf2_ros, which nothing else imports."""

import math
import time

from geometry_msgs.msg import TransformStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time
from tf2_ros import Buffer, ExtrapolationException, TransformException, TransformListener

from micromouse.maze.geometry import Pose
from micromouse.ros.conversions.packed import yaw_of

_PATIENCE = 2.0  # s to wait for a transform
_STALE = 5.0  # s after which all but static transforms are forgotten
_DEPTH = 100  # messages that wait on each of the two topics


class Transforms:
    """`tf` is busy and seldom wanted, so its listener has a node that is spun only when asked."""

    def __init__(self, owner: Node, odom_frame: str):
        rules = [f"/{topic}:={owner.resolve_topic_name(topic)}" for topic in ("tf", "tf_static")]
        self._node = Node(
            f"_{owner.get_name()}_tf",
            namespace=owner.get_namespace(),
            context=owner.context,
            use_global_arguments=False,
            cli_args=["--ros-args", "-r", rules[0], "-r", rules[1]],
            start_parameter_services=False,
            parameter_overrides=[Parameter("start_type_description_service", value=False)],
        )
        self._buffer, self._asked_at, self._odom_frame = Buffer(), math.inf, odom_frame
        self._listener = TransformListener(self._buffer, self._node)
        self._executor = SingleThreadedExecutor(context=owner.context)
        self._executor.add_node(self._node)

    def carry(self, pose: Pose, source: str, target: str) -> Pose | None:
        """The pose in the frame `target`, by the newest transforms, if they come in time."""
        now = time.monotonic()
        if now > self._asked_at + _STALE:  # the clock may have been set back meanwhile
            self._buffer.clear()
        self._asked_at, deadline = now, now + _PATIENCE
        for _ in range(2 * _DEPTH):  # what has piled up
            self._executor.spin_once(0)
        while True:
            try:
                transform = self._newest(target, source).transform
                break
            except TransformException:
                if time.monotonic() > deadline:
                    return None
                self._executor.spin_once(0.05)
        shift, q = transform.translation, transform.rotation
        turn, (x, y, yaw) = yaw_of(q.x, q.y, q.z, q.w), pose
        cos, sin = math.cos(turn), math.sin(turn)
        return shift.x + cos * x - sin * y, shift.y + sin * x + cos * y, yaw + turn

    def _newest(self, target: str, source: str) -> TransformStamped:
        try:
            return self._buffer.lookup_transform(target, source, Time())
        except ExtrapolationException:
            # AMCL dates map -> odom a second ahead, so a new listener has no time at which it
            # knows that and the odometry too. Take the newest of each.
            return self._buffer.lookup_transform_full(
                target, Time(), source, Time(), self._odom_frame
            )

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()
