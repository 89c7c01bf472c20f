"""The `mapper` node: the map and the pose, from the robot's sensors.

Takes `ir/NAME`, `odom` and `imu`. Gives `pose` and `pose/estimate` for each `odom`, the transform
from map to odom, and, latched, `estimate`, `map`, `maze`, `hazard` and `mapper/hazard`.
Services: `mapper/save`, `load`, `reset` and `restart`.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from micromouse_msgs import msg
from micromouse_msgs.srv import Doubt, MapFile
from std_msgs.msg import String
from std_srvs.srv import Trigger

from micromouse import outputs, warm_up
from micromouse.errors import InputError
from micromouse.faults import Cause, Fault
from micromouse.mapping.mapper import Mapper
from micromouse.mapping.plugin import make_mapper
from micromouse.maze.formats import SAVED_MAZE, load_maze, save_map
from micromouse.maze.geometry import Floats, Pose, cell_at
from micromouse.maze.walls import UNKNOWN, Maze
from micromouse.pipeline.estimator import Estimator
from micromouse.pipeline.synchroniser import Synchroniser
from micromouse.plugins.registry import MAPPER
from micromouse.resources import user_path
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.course import blank_maze, read_heading, with_ends
from micromouse.ros.displays.map_displays import MapDisplays
from micromouse.ros.estimates import Estimates
from micromouse.ros.node import ERROR, LATCHED, OK, WARN, RobotNode
from micromouse.ros.sensors import Sensors

_CLOSING = Fault(Cause.SHUTTING_DOWN, "the mapper is shutting down")
_SILENCE = 0.5  # s without a message, after which a topic is reported
_LEVELS = {Cause.STARTING: OK, Cause.SHUTTING_DOWN: WARN}


class MapperNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("mapper", **options)
        course = self._course()
        self._choice = self.parameter("mapper", MAPPER.default, "Your own class: mine.py:Name")
        warm_up.mapping(self.robot)
        self._hazard: Fault | None = None
        self._gyro_at = math.inf  # the last tick that had its reading, or else the first
        self._estimates = Estimates(self)
        self._maze_topic = self.outlet(msg.Maze, "maze", LATCHED)
        self._hazard_topic = self.create_publisher(String, "hazard", LATCHED)
        self._hazard_cause_topic = self.outlet(msg.Fault, "mapper/hazard", LATCHED)
        self._shown = MapDisplays(self, self._estimates.frame)
        self._begin(course)

        self._inputs = Synchroniser(self.robot, self._tick)
        self._sensors = Sensors(self, self._inputs)
        self.serve(MapFile, "mapper/save", _service(self._save))
        self.serve(MapFile, "mapper/load", _service(self._load))
        self.serve(Trigger, "mapper/reset", _service(self._reset))
        self.serve(Trigger, "mapper/restart", _service(self._restart))
        self.serve(Doubt, "mapper/doubt", self._doubt, lambda _: Doubt.Response())
        self.add_periodic(self._check_sensors)

    def figures(self) -> dict[str, object]:
        deviation = np.sqrt(np.abs(np.diag(self._mapper.covariance)))
        return {
            "unknown walls": np.count_nonzero(self._mapper.maze.lattice == UNKNOWN),
            "position deviation (m)": f"{math.hypot(*deviation[:2]):.4f}",
            "yaw deviation (rad)": f"{deviation[2]:.4f}",
        }

    def settled(self) -> bool:
        odom = self.resolve_topic_name("odom")
        return not self._inputs.moving or not self.count_publishers(odom)

    @property
    def _mapper(self) -> Mapper:
        return self._estimator.mapper

    def _course(self) -> Maze:
        declare = self.parameter
        width, height = (
            declare("width", 16, "Cells from west to east"),
            declare("height", 16, "Cells from south to north"),
        )
        start = declare("start", "", "The start cell as X,Y; by default 0,0")
        goal = declare("goal", "", "The goal cells as 'X,Y X,Y'; by default the centre")
        heading = declare(
            "heading", "", "north, east, south or west; by default the way out of the start"
        )
        known = declare("map", "", "A saved map or a maze file to begin with; it sets the size too")
        about = "Corners with no post, as 'X,Y X,Y' or none; by default the middle of the goal"
        missing_posts = declare("missing_posts", "", about)
        if known:
            maze = with_ends(load_maze(known, self.robot), start, goal)
        else:
            maze = blank_maze(width, height, start, goal, missing_posts)
        return replace(maze, heading=read_heading(heading)) if heading else maze

    def _begin(self, course: Maze) -> None:
        self._estimator = Estimator(make_mapper(self._choice, course, self.robot), self.robot)
        self._publish_map()
        self._shown.begin()

    def _tick(self, time: float, wheels: Pose, rate: float, stamps: Floats, ranges: Floats) -> None:
        mapper, restarts = self._mapper, self._mapper.restarts
        estimate = self._estimator.step(time, wheels, rate, stamps, ranges)
        if mapper.restarts != restarts:
            self.get_logger().info("the clock and odometry went back to zero: the world was reset")
            self._shown.begin()
        if hazard := _CLOSING if self.closing else self._sensors.odom_clock.fault:
            estimate = estimate._replace(hazard=hazard)

        # The estimate goes last: whoever acts on it has then heard what else this tick brought.
        if mapper.revision != self._revision:
            self._publish_map()
        self._publish_hazard(estimate.hazard)
        self._estimates.publish(time, estimate, mapper, wheels)

        self._shown.robot(time, mapper, ranges)
        self._gyro_at = min(self._gyro_at, time) if math.isnan(rate) else time

    def _publish_hazard(self, hazard: Fault) -> None:
        if hazard != self._hazard:
            self._hazard = hazard
            self._hazard_topic.publish(String(data=hazard.text))
            self._hazard_cause_topic.send(convert.fault_message(hazard))
            self.report("hazard", hazard.text, _LEVELS.get(hazard.cause, ERROR))

    def _publish_map(self) -> None:
        header = convert.header(self.now(), self._estimates.frame)
        self._revision = self._mapper.revision
        self._maze_topic.send(
            convert.maze_message(header, self._mapper.maze, self._mapper.verified)
        )
        self._shown.walls(header, self._mapper)

    def _check_sensors(self) -> None:
        time = self._inputs.time
        silent = _SILENCE < self.now() - time < math.inf and not self._sensors.odom_clock.fault
        clocks = self._sensors.odom_clock, *self._estimator.clocks, self._sensors.imu_clock
        self.report("stamps", next((each.fault.text for each in clocks if each.fault), ""), WARN)
        self.report("odom", "is silent" if silent else "")
        if unheard := self._sensors.why_silent("odom"):  # and so no tick will come to say it
            self._publish_hazard(Fault(Cause.ODOMETRY_SILENT, unheard))
        faults = self._mapper.faults(time)
        problems = {f"ir/{each.name}": faults.get(each.name, "") for each in self.robot.sensors}
        if self.robot.gyro:
            problems["imu"] = (
                "is silent" if time - self._gyro_at > _SILENCE else faults.get("gyro", "")
            )
        self.report_finding("wheels", faults.get("wheels", ""))
        for topic, problem in problems.items():
            self.report_finding(topic, self._sensors.why_silent(topic) or problem)

    def _save(self, request: MapFile.Request) -> str:
        path = user_path(request.path).absolute()
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise InputError(f"a map's name ends in .yaml, and {request.path!r} does not")
        remedy = "choose another name, or set force"
        outputs.check((path, SAVED_MAZE), force=request.force, remedy=remedy)
        save_map(self._mapper.maze, path, self.robot)
        return f"saved {path}"

    def _load(self, request: MapFile.Request) -> str:
        self._require_rest()
        if cell_at(*self._mapper.pose[:2], self.robot.cell) != self._mapper.maze.start:
            raise InputError("the robot is not at the start: put it there, and call mapper/restart")
        self._begin(load_maze(request.path, self.robot))
        return f"loaded {request.path}"

    def _reset(self, _: Trigger.Request) -> str:
        self._require_rest()
        self._begin(self._mapper.maze.unexplored())
        return "at the start, with an empty map"

    def _restart(self, _: Trigger.Request) -> str:
        self._require_rest()
        self._mapper.restart()
        self._shown.begin()
        return "at the start, with the map kept"

    def _doubt(self, request: Doubt.Request, response: Doubt.Response) -> Doubt.Response:
        self._mapper.doubt(request.level)
        self._publish_map()
        return response

    def _require_rest(self) -> None:
        if self._inputs.moving:
            raise InputError("the robot is moving: call motion/stop first")


def _service(work: Callable[[Any], str]) -> Callable[[Any, Any], Any]:
    """A callback for a service that answers with `success` and `message`."""

    def serve(request: Any, response: Any) -> Any:
        response.success, response.message = True, work(request)
        return response

    return serve
