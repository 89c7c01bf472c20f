"""What the mapper shows. Apart from `map`, none of it is worked out unless somebody is looking."""

import numpy as np
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from micromouse.mapping.mapper import Mapper
from micromouse.maze import grid
from micromouse.maze.geometry import Floats
from micromouse.ros.conversions import convert
from micromouse.ros.displays.display import Display
from micromouse.ros.displays.markers import wall_markers
from micromouse.ros.displays.robot_markers import Trail, robot_markers
from micromouse.ros.node import LATCHED, RobotNode
from micromouse.ros.topics import Throttle


class MapDisplays:
    def __init__(self, node: RobotNode, frame: str):
        self._robot, self._frame = node.robot, frame
        self._base_frame = node.frame("base", "base_link")
        self._trail = Trail(node.robot)
        self._map = Display(node, OccupancyGrid, "map", 0.1, essential=True)
        self._walls = Display(node, MarkerArray, "markers/walls", 0.3)
        self._body = Display(node, MarkerArray, "markers/robot", 0.05)
        self._trail_display = Display(node, Path, "trail", 0.1)
        self._beliefs = node.create_publisher(OccupancyGrid, "mapper/beliefs", LATCHED)
        self._robot_throttle, self._belief_throttle = Throttle(25.0), Throttle(5.0)
        self._show_body(np.full(len(node.robot.sensors), np.nan))

    def begin(self) -> None:
        """The robot is at the start."""
        self._trail.clear()
        self._map.flush()

    def walls(self, header: Header, mapper: Mapper) -> None:
        robot, maze = self._robot, mapper.maze
        self._map.show(
            lambda: convert.grid_message(header, grid.to_grid(maze, robot.cell, robot.wall))
        )
        self._walls.show(lambda: wall_markers(header, maze, mapper.probabilities, robot))

    def robot(self, time: float, mapper: Mapper, ranges: Floats) -> None:
        """Call this every tick."""
        if not self._robot_throttle.is_due(time):
            return
        self._show_body(ranges)
        self._body.flush_if_due()
        if self._trail.add(mapper.pose):
            self._trail_display.show(lambda: self._trail.path(convert.header(time, self._frame)))
        if self._belief_throttle.is_due(time) and self._beliefs.get_subscription_count():
            self._publish_beliefs(time, mapper)

    def _show_body(self, ranges: Floats) -> None:
        self._body.show(lambda: robot_markers(self._base_frame, ranges, self._robot))

    def _publish_beliefs(self, time: float, mapper: Mapper) -> None:
        """A pixel for each post, wall and cell, in percent: the maze's lattice."""
        percent = np.rint(100 * mapper.probabilities).astype(np.int8)
        pitch = self._robot.cell / 2
        beliefs = grid.OccupancyGrid(percent, pitch, (-pitch / 2, -pitch / 2, 0.0))
        self._beliefs.publish(convert.grid_message(convert.header(time, self._frame), beliefs))
