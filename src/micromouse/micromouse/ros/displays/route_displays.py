"""What the planner shows in RViz. Nothing here is worked out unless somebody is looking."""

from functools import cache, partial

import numpy as np
from nav_msgs.msg import Path
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from micromouse.maze.geometry import cell_pose
from micromouse.maze.grid import to_grid
from micromouse.maze.walls import Cell, Maze
from micromouse.planning.cells.flood import flood
from micromouse.planning.grid_planner import GridPlanner
from micromouse.planning.result import Plan
from micromouse.ros.conversions.convert import path_message
from micromouse.ros.displays.display import Display
from micromouse.ros.displays.markers import flood_markers, speed_markers
from micromouse.ros.displays.shapes import picture
from micromouse.ros.node import RobotNode
from micromouse.trajectory.trajectory import Trajectory, V, X

#: The three planners that have a service and a path of their own, and their names in ROS.
SERVICES = {"flood": "flood_fill", "astar": "astar", "fastest": "fastest"}
_RUN_POSES = 500


class RouteDisplays:
    def __init__(self, node: RobotNode):
        self._robot = node.robot
        self._paths = {
            planner: Display(node, Path, f"planner/{name}/path", 0.5)
            for planner, name in SERVICES.items()
        }
        self._intent = Display(node, Path, "planner/route", 0.1)
        self._flood = Display(node, MarkerArray, "markers/flood", 1.0)
        self._speed = Display(node, MarkerArray, "markers/speed", 0.5)

    def flood(self, header: Header, maze: Maze) -> None:
        self._flood.show(lambda: flood_markers(header, flood(maze, True), self._robot))

    def intent(self, header: Header, cells: tuple[Cell, ...]) -> None:
        """The cells that the robot means to go through, whether or not it has seen their walls."""
        pitch = self._robot.cell
        self._intent.show(
            lambda: path_message(
                header, np.reshape([cell_pose(c, 0, pitch) for c in cells], (-1, 3))
            )
        )

    def clear(self, header: Header) -> None:
        """The three planners' routes are out of date."""
        for display in self._paths.values():
            display.show(partial(Path, header=header))
        self._speed.show(partial(picture, header, []))

    def plan(self, header: Header, planner: str, plan: Plan) -> None:
        if planner in self._paths:
            self._paths[planner].show(partial(path_message, header, plan.path))
        if planner == "fastest":
            self._speed.show(partial(self._speeds, header, plan.trajectory))

    def routes(self, header: Header, maze: Maze) -> None:
        """Each planner's way from the maze's start to its goal."""
        robot = self._robot

        @cache
        def plan(planner: str) -> Plan:
            start = cell_pose(maze.start, maze.heading, robot.cell)
            goals = [cell_pose(goal, 0, robot.cell)[:2] for goal in maze.goals]
            grid = to_grid(maze, robot.cell, robot.wall)
            return GridPlanner(grid, robot).plan(planner, start, goals)

        def path(planner: str) -> Path:
            return path_message(header, plan(planner).path)

        for planner, display in self._paths.items():
            display.show(partial(path, planner))
        self._speed.show(lambda: self._speeds(header, plan("fastest").trajectory))

    def run(self, header: Header, run: Trajectory) -> None:
        """A speed run, as the fastest planner's way."""
        poses = run.table[:: -max(len(run.table) // _RUN_POSES, 1), X:V][::-1]  # to its very end
        self._paths["fastest"].show(partial(path_message, header, poses))
        self._speed.show(partial(self._speeds, header, run))

    def _speeds(self, header: Header, run: Trajectory | None) -> MarkerArray:
        if run is None:
            return picture(header, [])
        return speed_markers(header, run, self._robot)
