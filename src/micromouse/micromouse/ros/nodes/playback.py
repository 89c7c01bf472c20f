"""The `playback` node: RViz's walls, beams and trail, for a bag that is being played.

They are left out of recordings, because drawing them would take time from the robot.
Takes `recorder/setup`, `maze`, `pose` and `ir/NAME`.
"""

from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from micromouse_msgs import msg
from nav_msgs.msg import Path
from sensor_msgs.msg import Range
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from micromouse.recording import setup
from micromouse.ros.conversions import convert
from micromouse.ros.displays.display import Display
from micromouse.ros.displays.markers import wall_markers
from micromouse.ros.displays.robot_markers import Trail, robot_markers
from micromouse.ros.node import LATCHED, NEWEST, RobotNode


class PlaybackNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("playback", **options)
        self._base_frame = self.frame("base", "base_link")
        self._walls = Display(self, MarkerArray, "markers/walls", 0.2)
        self._body = Display(self, MarkerArray, "markers/robot", 0.05)
        self._path = Display(self, Path, "trail", 0.1)
        self._begun = False
        self.create_subscription(String, setup.TOPIC, self._begin, LATCHED)

    def _begin(self, message: String) -> None:
        """Only the bag knows which robot it is of."""
        if self._begun:  # it plays in a loop
            self._trail.clear()
            return
        self._begun, self.robot = True, setup.Setup.from_json(message.data).robot
        self._trail: Trail = Trail(self.robot)
        self._ranges = np.full(len(self.robot.sensors), np.nan)
        for number, sensor in enumerate(self.robot.sensors):
            self.create_subscription(Range, f"ir/{sensor.name}", partial(self._see, number), NEWEST)
        self.create_subscription(msg.Maze, "maze", self._show_walls, LATCHED)
        self.create_subscription(PoseStamped, "pose", self._show_robot, NEWEST)

    def _see(self, number: int, message: Range) -> None:
        self._ranges[number] = convert.read_range(message)

    def _show_walls(self, message: msg.Maze) -> None:
        maze = convert.read_maze(message)
        self._walls.show(lambda: wall_markers(message.header, maze, None, self.robot))

    def _show_robot(self, message: PoseStamped) -> None:
        self._body.show(lambda: robot_markers(self._base_frame, self._ranges, self.robot))
        self._body.flush_if_due()
        if self._trail.add(convert.read_pose(message.pose)):
            self._path.show(lambda: self._trail.path(message.header))
