"""The `mapper` node: the map and the pose, from the robot's sensors.

Takes `ir/NAME`, `odom` and `imu`. Gives `pose` for each `odom`, the transform from map to odom,
and, latched, `map`, `maze`, `hazard` and `mapper/hazard`, which has its code too.
Services: `mapper/save`, `load`, `reset` and `restart`.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from micromouse_msgs import msg
from micromouse_msgs.srv import Doubt, MapFile
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as PathMessage
from sensor_msgs.msg import Imu, Range
from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from micromouse import outputs
from micromouse.errors import InputError
from micromouse.faults import Cause, Fault
from micromouse.mapping.gyro import Gyro
from micromouse.mapping.mapper import Mapper
from micromouse.mapping.pose_filter import CLOCK_JUMP
from micromouse.maze.formats import SAVED_MAZE, load_maze, save_map
from micromouse.maze.geometry import cell_at
from micromouse.maze.grid import to_grid
from micromouse.maze.walls import UNKNOWN, Maze
from micromouse.resources import user_path
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.course import blank_maze, read_heading, with_ends
from micromouse.ros.displays.display import Display
from micromouse.ros.displays.markers import Trail, wall_markers
from micromouse.ros.frames import Frames
from micromouse.ros.node import ERROR, LATCHED, OK, SENSOR, WARN, RobotNode

_CLOSING = Fault(Cause.SHUTTING_DOWN, "the mapper is shutting down")
_LEVELS = {Cause.STARTING: OK, Cause.SHUTTING_DOWN: WARN}


class MapperNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("mapper", **options)
        self._frames = Frames(self)
        course = self._course()
        sensors = self.robot.sensors
        self._stamps, self._ranges = np.full(len(sensors), -np.inf), np.full(len(sensors), np.nan)
        self._gyro = Gyro()
        self._held: Odometry | None = None  # until the gyro has caught up with it
        self._time, self._moving = -math.inf, False
        self._hazard: Fault | None = None
        self._trail = Trail(self.robot)

        spare = Mapper(course, self.robot)  # compile now, and not under way
        spare.move(0.0, 0.0, 0.0, 0.0, 0.0)
        spare.sense(self._stamps, self._ranges)

        self._pose_topic = self.create_publisher(PoseStamped, "pose", 10)
        self._maze_topic = self.create_publisher(msg.Maze, "maze", LATCHED)
        self._hazard_topic = self.create_publisher(String, "hazard", LATCHED)
        self._hazard_cause_topic = self.create_publisher(msg.Fault, "mapper/hazard", LATCHED)
        self._map_display = Display(self, OccupancyGrid, "map", 0.1, essential=True)
        self._wall_display = Display(self, MarkerArray, "markers/walls", 0.5)
        self._trail_display = Display(self, PathMessage, "trail", 0.5)
        self._begin(course)

        # Where the executor finds several messages waiting, it takes them in this order.
        for number, sensor in enumerate(sensors):
            self.create_subscription(
                Range, f"ir/{sensor.name}", partial(self._range, number), SENSOR
            )
        if self.robot.gyro:
            self.create_subscription(Imu, "imu", self._imu, SENSOR)
        self._odom = self.create_subscription(Odometry, "odom", self._odometry, SENSOR)
        self.create_service(MapFile, "mapper/save", _service(self._save))
        self.create_service(MapFile, "mapper/load", _service(self._load))
        self.create_service(Trigger, "mapper/reset", _service(self._reset))
        self.create_service(Trigger, "mapper/restart", _service(self._restart))
        self.create_service(Doubt, "mapper/doubt", self._doubt)
        self.every(0.25, self._check_sensors)

    def figures(self) -> dict[str, object]:
        deviation = np.sqrt(np.abs(np.diag(self._mapper.covariance)))
        return {
            "unknown walls": np.count_nonzero(self._mapper.maze.lattice == UNKNOWN),
            "position deviation (m)": f"{math.hypot(*deviation[:2]):.4f}",
            "yaw deviation (rad)": f"{deviation[2]:.4f}",
        }

    def settled(self) -> bool:
        return not self._moving or not self.count_publishers(self._odom.topic_name)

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
        self._mapper = Mapper(course, self.robot)
        self._trail.clear()
        self._publish_map()
        self._map_display.flush()

    def _range(self, number: int, message: Range) -> None:
        time, waiting = convert.seconds(message.header.stamp), self._stamps[number]
        if 0 <= waiting - time < CLOCK_JUMP:  # repeated, or overtaken by a newer one
            return
        self._stamps[number], self._ranges[number] = time, convert.read_range(message)

    def _imu(self, message: Imu) -> None:
        self._gyro.add(convert.seconds(message.header.stamp), message.angular_velocity.z)
        if self._held and not self._gyro.owes(convert.seconds(self._held.header.stamp)):
            self._release()

    def _odometry(self, message: Odometry) -> None:
        self._release()
        self._held = message
        if not self._gyro.owes(convert.seconds(message.header.stamp)):
            self._release()

    def _release(self) -> None:
        message, self._held = self._held, None
        if message is None:
            return
        time, wheels = convert.seconds(message.header.stamp), convert.read_pose(message.pose.pose)
        if 0 <= self._time - time < CLOCK_JUMP or not math.isfinite(sum(wheels)):
            return
        twist, mapper = message.twist.twist, self._mapper
        wheel_speed = abs(twist.linear.x) + abs(twist.angular.z) * self.robot.track / 2
        self._time, self._moving = time, wheel_speed > self.robot.speed / 50  # encoders flicker
        yaw_rate = self._gyro.take(time)
        restarts = mapper.restarts
        mapper.move(time, *wheels, yaw_rate)
        if mapper.restarts != restarts:
            self.get_logger().info("the clock and odometry went back to zero: the world was reset")
            self._trail.clear()
        mapper.sense(self._stamps, self._ranges)

        # The pose goes last: whoever acts on it has then heard what else this tick brought.
        if mapper.revision != self._revision:
            self._publish_map()
        self._publish_hazard(_CLOSING if self.closing else mapper.hazard(time))
        pose = convert.pose_message(convert.header(time, self._frames.map), *mapper.pose)
        self._pose_topic.publish(pose)

        self._frames.publish_correction(time, mapper.pose, wheels, message.header.frame_id)
        if self._trail.add(pose):
            self._trail_display.show(lambda: self._trail.path)
        if self.robot.gyro:
            self.report("imu", "is silent" if math.isnan(yaw_rate) else "", WARN)

    def _publish_hazard(self, hazard: Fault) -> None:
        if hazard != self._hazard:
            self._hazard = hazard
            self._hazard_topic.publish(String(data=hazard.text))
            self._hazard_cause_topic.publish(msg.Fault(cause=int(hazard.cause), text=hazard.text))
            self.report("hazard", hazard.text, _LEVELS.get(hazard.cause, ERROR))

    def _publish_map(self) -> None:
        mapper, robot, header = (
            self._mapper,
            self.robot,
            convert.header(self.now(), self._frames.map),
        )
        maze, self._revision = mapper.maze, mapper.revision
        self._maze_topic.publish(convert.maze_message(header, maze))
        self._map_display.show(
            lambda: convert.grid_message(header, to_grid(maze, robot.cell, robot.wall))
        )
        self._wall_display.show(lambda: wall_markers(header, maze, mapper.probabilities, robot))

    def _check_sensors(self) -> None:
        self.report("odom", "is silent" if 0.5 < self.now() - self._time < math.inf else "")
        faults = self._mapper.faults(self._time)
        for sensor in self.robot.sensors:
            self.report(f"ir/{sensor.name}", faults.get(sensor.name, ""), WARN)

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
        self._trail.clear()
        return "at the start, with the map kept"

    def _doubt(self, request: Doubt.Request, response: Doubt.Response) -> Doubt.Response:
        self._mapper.doubt(request.level)
        self._publish_map()
        return response

    def _require_rest(self) -> None:
        if self._moving:
            raise InputError("the robot is moving: call motion/stop first")


def _service(work: Callable[[Any], str]) -> Callable[[Any, Any], Any]:
    """A callback for a service that answers with `success` and `message`."""

    def serve(request: Any, response: Any) -> Any:
        try:
            response.success, response.message = True, work(request)
        except (InputError, OSError) as error:
            response.success, response.message = False, str(error)
        return response

    return serve
