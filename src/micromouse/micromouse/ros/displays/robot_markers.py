"""The robot in RViz: easy to find in a whole maze, with what it sees and where it has been."""

import math
from collections import deque

import numpy as np
from nav_msgs.msg import Path
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from micromouse.maze.geometry import Floats, Pose
from micromouse.robot.body import wall_height
from micromouse.robot.description import Robot
from micromouse.ros.conversions.convert import path_message
from micromouse.ros.displays.shapes import WHITE, marker, points, rgba

BODY, ECHO, NO_ECHO = (0.1, 1.0, 1.0, 1.0), (1.0, 0.95, 0.3, 0.8), (1.0, 0.95, 0.3, 0.2)
MOST_TRAIL_POSES = 100
_NARROWEST = 0.1  # rad either side; a beam that is drawn narrower is a hairline


def robot_markers(base_frame: str, ranges: Floats, robot: Robot) -> MarkerArray:
    """An arrowhead above the body, a ring round it, and a wedge for each reading."""
    header, height = Header(frame_id=base_frame), wall_height(robot)
    arrow = marker(header, "heading", 0, Marker.TRIANGLE_LIST, (1, 1, 1), WHITE)
    front, rear, side = robot.front, robot.rear, robot.width / 2
    arrow.points = points([front, -rear, -rear], [0.0, side, -side], 0.8 * height)
    arrow.colors = [rgba(BODY)] * 3  # RViz does not shade what is coloured point by point

    ring = marker(header, "ring", 0, Marker.LINE_STRIP, (robot.wall, 0, 0), BODY)
    round_about = np.linspace(0, math.tau, 25)
    radius = 0.75 * robot.cell
    ring.points = points(radius * np.cos(round_about), radius * np.sin(round_about), 1.2 * height)

    beams = marker(header, "beams", 0, Marker.TRIANGLE_LIST, (1, 1, 1), WHITE)
    for sensor, distance in zip(robot.sensors, ranges.tolist(), strict=True):
        length = min(distance, sensor.max_range) if distance > 0 else 0.0
        edges = sensor.yaw + np.array([0, -1, 1]) * max(sensor.beam, _NARROWEST)
        reach = np.array([0, length, length])
        x, y = sensor.x + reach * np.cos(edges), sensor.y + reach * np.sin(edges)
        beams.points += points(x, y, height / 2)
        beams.colors += [rgba(ECHO if distance < math.inf else NO_ECHO)] * 3
    for each in arrow, ring, beams:
        each.frame_locked = True  # it moves with TF between messages
    return MarkerArray(markers=[arrow, ring, beams])


class Trail:
    """The last stretch of where the robot has been."""

    def __init__(self, robot: Robot):
        self._spacing = robot.cell / 6
        self._poses: deque[Pose] = deque(maxlen=MOST_TRAIL_POSES)

    def add(self, pose: Pose) -> bool:
        """True if the trail has grown."""
        if self._poses and math.dist(pose[:2], self._poses[-1][:2]) < self._spacing:
            return False
        self._poses.append(pose)
        return True

    def clear(self) -> None:
        self._poses.clear()

    def path(self, header: Header) -> Path:
        return path_message(header, np.reshape(self._poses, (-1, 3)))
