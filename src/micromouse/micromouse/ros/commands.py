"""`cmd_vel`, which is a TwistStamped or a Twist."""

import math
from collections.abc import Callable

from geometry_msgs.msg import Twist, TwistStamped

from micromouse.ros.conversions import convert
from micromouse.ros.node import WARN, RobotNode
from micromouse.ros.wiring import why_unheard

_MOST_OFFSET = 1.0  # s between a command's stamp and the clock


class CommandTopic:
    """Publishes `cmd_vel`."""

    def __init__(self, node: RobotNode):
        kind = command_type(node)
        self._node, self._stamped = node, TwistStamped()
        self._stamped.header.frame_id = node.frame("base", "base_link")
        self._outgoing = self._stamped if kind is TwistStamped else self._stamped.twist
        self.publisher = node.create_publisher(kind, "cmd_vel", 10)
        _watch_type(node, self.publisher.topic_name, kind)

    def send(self, now: float, v: float, w: float) -> None:
        stamp, twist = self._stamped.header.stamp, self._stamped.twist
        stamp.sec, stamp.nanosec = divmod(round(now * 1e9), 10**9)
        twist.linear.x, twist.angular.z = float(v), float(w)
        self.publisher.publish(self._outgoing)

    def why_unheard(self) -> str:
        """Empty if there is a base to take the commands."""
        return why_unheard(self._node, self.publisher.topic_name, [Twist, TwistStamped])


def command_type(node: RobotNode) -> type:
    about = "cmd_vel is TwistStamped if true, and Twist if false"
    return TwistStamped if node.parameter("enable_stamped_cmd_vel", True, about) else Twist


def subscribe_commands(
    node: RobotNode, obey: Callable[[float, float], None], only_fresh: bool = False
) -> None:
    """Call `obey(v, w)` for each command. One that is not a pair of numbers means "stop".

    `only_fresh` leaves out those stamped by another clock, as a bag's or a simulation's are.
    """
    kind = command_type(node)

    def take(message: Twist | TwistStamped) -> None:
        if only_fresh and kind is TwistStamped and not _is_fresh(node, message):
            return
        twist = message.twist if kind is TwistStamped else message
        v, w = twist.linear.x, twist.angular.z
        obey(*((v, w) if math.isfinite(v + w) else (0.0, 0.0)))

    subscription = node.create_subscription(kind, "cmd_vel", take, 1)
    _watch_type(node, subscription.topic_name, kind)


def _is_fresh(node: RobotNode, command: TwistStamped) -> bool:
    """A command with no stamp, as from `ros2 topic pub`, is meant for now."""
    stamp = convert.seconds(command.header.stamp)
    fresh = not stamp or abs(stamp - node.now()) <= _MOST_OFFSET
    problem = "ignored, as they are stamped by another clock: a bag's, a simulation's, or one unset"
    node.report("commands", "" if fresh else problem, WARN)
    return fresh


def _watch_type(node: RobotNode, topic: str, kind: type) -> None:
    """Report it if anybody has `cmd_vel` as the other type: ROS itself says nothing."""

    def check() -> None:
        ends = node.get_publishers_info_by_topic(topic)
        ends += node.get_subscriptions_info_by_topic(topic)
        others = sorted(
            f"{end.node_name} has it as {end.topic_type.rpartition('/')[2]}"
            for end in ends
            if not end.topic_type.endswith(f"/{kind.__name__}")
        )
        problem = f"is {kind.__name__} here, but {' and '.join(others)}: see enable_stamped_cmd_vel"
        node.report("cmd_vel", problem if others else "")

    node.every(2.0, check)
