"""Saying in RViz why a click on the map came to nothing."""

import math
import textwrap

from geometry_msgs.msg import Point
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from micromouse.maze.walls import Maze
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

    def show(self, header: Header, x: float, y: float, why: str, maze: Maze | None) -> None:
        """A cross where the user clicked, and the reason beside it but within the maze."""
        robot = self._node.robot
        x, y = (x, y) if math.isfinite(x + y) else (0.0, 0.0)
        rows, arm = textwrap.wrap(why, _COLUMNS), robot.cell / 3
        size = (max(maze.width, maze.height) if maze else 16) * robot.cell / 32
        width, height = 0.55 * size * max(map(len, rows)), size * (1.2 * len(rows) + 0.5)
        middle_x, middle_y = x, y - robot.cell / 2 - height / 2
        if maze:  # which RViz's view is fitted to
            if middle_y < height / 2:
                middle_y = 2 * y - middle_y  # above the cross instead
            middle_x = _within(middle_x, width, maze.width * robot.cell)
            middle_y = _within(middle_y, height, maze.height * robot.cell)
        text = label(header, "refusal", 0, "\n".join(rows), size, AMBER)
        text.pose.position = Point(x=middle_x, y=middle_y, z=robot.cell)
        cross = marker(header, "refusal", 1, Marker.LINE_LIST, (1.5 * robot.wall, 0, 0), AMBER)
        east, north = [x - arm, x + arm] * 2, [y - arm, y + arm, y + arm, y - arm]
        cross.points = points(east, north, 1.2 * wall_height(robot))
        # A dark card, on which the text stands out from the walls and the flood values.
        extent = width, height, 1e-3
        card = marker(header, "refusal", 2, Marker.CUBE, extent, (0.05, 0.05, 0.07, 1.0))
        card.pose.position = Point(x=middle_x, y=middle_y, z=0.9 * robot.cell)
        for each in text, cross, card:
            each.lifetime.sec = _NOTICE
        self._topic.publish(picture(header, [text, cross, card]))


def _within(middle: float, length: float, room: float) -> float:
    """The nearest middle at which that length lies between 0 and `room`, or is centred on them."""
    half = min(length, room) / 2
    return min(max(middle, half), room - half)
