"""Saying in RViz why a click on the map came to nothing."""

import math
import textwrap

from geometry_msgs.msg import Point
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from micromouse.robot.body import wall_height
from micromouse.ros.displays.markers import AMBER
from micromouse.ros.displays.shapes import label, marker, picture, points
from micromouse.ros.node import RobotNode

_NOTICE = 6  # s for which it is shown
_COLUMNS = 28


class Refusals:
    def __init__(self, node: RobotNode):
        self._node = node
        self._topic = node.create_publisher(MarkerArray, "markers/refusal", 1)

    @property
    def alone(self) -> bool:
        """No other node answers clicks."""
        return self._node.count_publishers(self._topic.topic_name) < 2

    def show(self, header: Header, x: float, y: float, why: str) -> None:
        """A cross where the user clicked, with the reason under it."""
        robot = self._node.robot
        x, y = (x, y) if math.isfinite(x + y) else (0.0, 0.0)
        rows, size, arm = textwrap.wrap(why, _COLUMNS), robot.cell / 2, robot.cell / 3
        text = label(header, "refusal", 0, "\n".join(rows), size, AMBER)
        text.pose.position = Point(x=x, y=y - robot.cell / 2 - 0.7 * size * len(rows), z=robot.cell)
        cross = marker(header, "refusal", 1, Marker.LINE_LIST, (1.5 * robot.wall, 0, 0), AMBER)
        east, north = [x - arm, x + arm] * 2, [y - arm, y + arm, y + arm, y - arm]
        cross.points = points(east, north, 1.2 * wall_height(robot))
        # A dark card, on which the text stands out from the walls and the flood values.
        extent = (0.55 * size * max(map(len, rows)), 1.2 * size * len(rows) + size / 2, 1e-3)
        card = marker(header, "refusal", 2, Marker.CUBE, extent, (0.05, 0.05, 0.07, 1.0))
        card.pose.position = Point(x=x, y=text.pose.position.y, z=0.6 * robot.cell)
        for each in text, cross, card:
            each.lifetime.sec = _NOTICE
        self._topic.publish(picture(header, [text, cross, card]))
