"""The `ir_ranges` node, for a base that publishes raw IR counts in a message of its own.

Takes `ir_counts`, of any type. Gives `ir/NAME`, through each sensor's curve.
"""

from typing import Any

from micromouse.hardware.curves import require, to_range
from micromouse.ros.counts import CountsTopic
from micromouse.ros.drive_topics import RangeTopics
from micromouse.ros.node import RobotNode


class IrRangesNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("ir_ranges", **options)
        require(self.robot, "curve")
        self.ranges = RangeTopics(self)
        CountsTopic(self, "ir_counts", "fields", self._take)

    def _take(self, stamp: float, counts: list[float]) -> None:
        sensors = self.robot.sensors
        self.ranges.publish([stamp] * len(sensors), map(to_range, sensors, counts))
