"""Raw IR counts, which a base publishes in a message of its own."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from micromouse.errors import InputError
from micromouse.hardware.curves import pick_counts
from micromouse.ros.conversions import convert
from micromouse.ros.node import SENSOR, WARN, RobotNode


class CountsTopic:
    """Calls `take` with the time and each sensor's count. The topic may be of any type."""

    def __init__(
        self, node: RobotNode, topic: str, fields: str, take: Callable[[float, list[float]], None]
    ):
        """`fields` is the name of the parameter that says where the counts are."""
        about = "Where each sensor's count is in the message, such as 'left forward_l data[2]'"
        self._fields = node.parameter(fields, "", about).replace(",", " ").split()
        if self._fields and len(self._fields) != len(node.robot.sensors):
            names = ", ".join(sensor.name for sensor in node.robot.sensors)
            raise InputError(f"{fields} must name one field for each of {names}")
        self._node, self._topic, self._pass_on = node, node.resolve_topic_name(topic), take
        self._search = node.every(0.5, self._subscribe)

    def _subscribe(self) -> None:
        """The message's type is known only once somebody publishes it."""
        node, topic = self._node, self._topic
        publishers = node.get_publishers_info_by_topic(topic)
        if not publishers:
            node.report("ir_counts", f"waiting for a publisher of {topic}", WARN)
            return
        name = publishers[0].topic_type
        module, _, kind = name.replace("/", ".").rpartition(".")
        try:
            node.create_subscription(
                getattr(import_module(module), kind), topic, self._take, SENSOR
            )
        except (ImportError, AttributeError):
            node.report("ir_counts", f"{name} is unknown here: source the workspace that has it")
        self._search.cancel()

    def _take(self, message: Any) -> None:
        node = self._node
        try:
            counts = pick_counts(message, node.robot.sensors, self._fields)
        except InputError as error:
            node.report("ir_counts", str(error))
            return
        node.report("ir_counts", "")
        stamped = convert.seconds(message.header.stamp) if hasattr(message, "header") else 0.0
        self._pass_on(stamped or node.now(), counts)
