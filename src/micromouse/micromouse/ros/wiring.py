"""Naming a topic that has nobody at its other end. ROS itself says nothing of that."""

from collections.abc import Callable
from difflib import SequenceMatcher

from rclpy.node import Node

_MOST_HINTS = 4
_ONLOOKERS = ("watchdog", "recorder")  # they take cmd_vel, and turn no wheel


def why_silent(node: Node, topic: str, kind: type) -> str:
    """The likely reason that nothing has ever come on one of the node's topics."""
    name = node.resolve_topic_name(topic)
    if name not in (published := _topics(node, [kind], node.count_publishers)):
        ours = {subscription.topic_name for subscription in node.subscriptions}
        return f"nobody publishes {name}{_hint(name, published - ours)}"
    return f"nothing has come on {name}, though it has a publisher: is that active?"


def why_unheard(node: Node, name: str, kinds: list[type]) -> str:
    """Why no base takes the commands on the topic of that full name; "" if one does."""
    if any(end.node_name not in _ONLOOKERS for end in node.get_subscriptions_info_by_topic(name)):
        return ""
    taken = _topics(node, kinds, node.count_subscribers)
    return f"nobody takes {name}{_hint(name, taken - {name})}"


def _topics(node: Node, kinds: list[type], count_ends: Callable[[str], int]) -> set[str]:
    wanted = {f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}" for kind in kinds}
    topics = node.get_topic_names_and_types()
    return {name for name, types in topics if wanted & set(types) and count_ends(name)}


def _hint(name: str, others: set[str]) -> str:
    likely = sorted(others, key=lambda other: (-SequenceMatcher(None, name, other).ratio(), other))
    return f"; did you mean {' or '.join(likely[:_MOST_HINTS])}?" if likely else ""
