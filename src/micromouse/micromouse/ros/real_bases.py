"""Finding a real robot that would obey a simulation's commands.

Discovery keeps a simulation off the network, but not from a driver on the same machine.
"""

from collections.abc import Iterable
from typing import Any

from rclpy.node import Node, NodeNameNonExistentError

_ODOMETRY = "nav_msgs/msg/Odometry"

Name = tuple[str, str]  #: a node's name, and its namespace


def base_beside_simulator(node: Node) -> str:
    """The name of a base that shares the topics of our simulator, or "" if there is none.

    It is a second source of `odom`, or it takes `cmd_vel` and gives odometry under another name.
    """
    resolve = node.resolve_topic_name
    simulators = _names(node.get_publishers_info_by_topic(resolve("sim/truth")))
    if not simulators:
        return ""
    sources = _names(node.get_publishers_info_by_topic(resolve("odom")))
    listeners = _names(node.get_subscriptions_info_by_topic(resolve("cmd_vel")))
    bases = {name for name in listeners - sources - simulators if _gives_odometry(node, name)}
    if len(sources) > 1:  # one alone is the simulator, or passes its odometry on
        bases |= sources - simulators
    return min(bases)[0] if bases else ""


def _names(endpoints: Iterable[Any]) -> set[Name]:
    return {(end.node_name, end.node_namespace) for end in endpoints}


def _gives_odometry(node: Node, other: Name) -> bool:
    try:
        topics = node.get_publisher_names_and_types_by_node(*other)
    except NodeNameNonExistentError:  # it has only just come, or gone
        return False
    return any(_ODOMETRY in types for _, types in topics)
