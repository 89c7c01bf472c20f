"""`cmd_horizon`: beside each `cmd_vel`, how to stop along the path if no other comes."""

import math

import numpy as np
from micromouse_msgs import msg

from micromouse.control.follower import Follower
from micromouse.control.horizon import AFTER, MOST_KNOTS, Horizon
from micromouse.ros.conversions import convert
from micromouse.ros.node import RobotNode

TOPIC = "cmd_horizon"


class HorizonTopic:
    """Publishes the follower's horizons, if a base takes them."""

    def __init__(self, node: RobotNode, follower: Follower) -> None:
        self._follower = follower
        self._publisher = node.create_publisher(msg.Horizon, TOPIC, 1)
        self._sent: Horizon | None = None

    def covers(self, now: float) -> bool:
        """Whether the base has commands to go on with."""
        return self._sent is not None and 0 <= now - self._sent.time < self._sent.knots[-1, AFTER]

    def resume(self, now: float) -> None:
        """Call before each of the follower's commands."""
        if self._sent:
            self._follower.resume(self._sent, now)

    def send(self) -> None:
        """Call after it."""
        self._sent = None
        if self._publisher.get_subscription_count():
            self._sent = self._follower.horizon()
            t, v, w = self._sent.knots.T[:3].tolist()
            header = convert.header(self._sent.time, "base_link")
            self._publisher.publish(msg.Horizon(header=header, t=t, v=v, w=w))


def read_horizon(message: msg.Horizon, offset: float) -> Horizon | None:
    """On a clock that is `offset` behind ROS's. None if it makes no sense, or does not stop."""
    t, v, w = message.t, message.v, message.w
    if not (0 < len(t) == len(v) == len(w) <= MOST_KNOTS and t[0] == v[-1] == w[-1] == 0):
        return None
    knots = np.array([t, v, w]).T
    is_sound = math.isfinite(knots.sum()) and sorted(t) == list(t)
    return Horizon(convert.seconds(message.header.stamp) - offset, knots) if is_sound else None
