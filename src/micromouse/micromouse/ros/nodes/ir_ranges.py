"""The `ir_ranges` node, for a base that publishes raw IR counts in a message of its own.

Takes `ir_counts`, of any type. Gives `ir/NAME`, through each sensor's curve.
"""

from importlib import import_module
from typing import Any

from micromouse.errors import InputError
from micromouse.hardware.curves import pick_counts, require, to_range
from micromouse.ros.conversions import convert
from micromouse.ros.drive_topics import RangeTopics
from micromouse.ros.node import SENSOR, WARN, RobotNode


class IrRangesNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("ir_ranges", **options)
        require(self.robot, "curve")
        about = "Where each sensor's count is in the message, such as 'left forward_l data[2]'"
        self._fields = self.parameter("fields", "", about).replace(",", " ").split()
        if self._fields and len(self._fields) != len(self.robot.sensors):
            names = ", ".join(sensor.name for sensor in self.robot.sensors)
            raise InputError(f"fields must name one field for each of {names}")
        self.ranges = RangeTopics(self)
        self._search = self.every(0.5, self._subscribe)

    def _subscribe(self) -> None:
        """The message's type is known only once somebody publishes it."""
        topic = self.resolve_topic_name("ir_counts")
        publishers = self.get_publishers_info_by_topic(topic)
        if not publishers:
            self.report("ir_counts", f"waiting for a publisher of {topic}", WARN)
            return
        name = publishers[0].topic_type
        module, _, kind = name.replace("/", ".").rpartition(".")
        try:
            self.create_subscription(
                getattr(import_module(module), kind), topic, self._take, SENSOR
            )
        except (ImportError, AttributeError):
            self.report("ir_counts", f"{name} is unknown here: source the workspace that has it")
        self._search.cancel()

    def _take(self, message: Any) -> None:
        sensors = self.robot.sensors
        try:
            counts = pick_counts(message, sensors, self._fields)
        except InputError as error:
            self.report("ir_counts", str(error))
            return
        self.report("ir_counts", "")
        stamped = convert.seconds(message.header.stamp) if hasattr(message, "header") else 0.0
        self.ranges.publish([stamped or self.now()] * len(sensors), map(to_range, sensors, counts))
