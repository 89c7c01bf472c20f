"""The `recorder` node: writes the robot's topics to a rosbag2, which `micromouse replay` shows.

Unlike `ros2 bag record`, it notes which robot and maze it was, writes each second in case it is
killed, and stays on after Ctrl-C while the robot brakes. Gives `recorder/setup` (latched).
"""

import re
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from time import monotonic
from typing import Any

from ament_index_python.packages import get_package_share_directory
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message
from std_msgs.msg import String

from micromouse.errors import InputError
from micromouse.maze.formats import load_maze
from micromouse.maze.walls import WALL
from micromouse.recording import setup, topics
from micromouse.recording.folder import check_folder
from micromouse.recording.topics import Topic
from micromouse.resources import user_path
from micromouse.ros.commands import command_type
from micromouse.ros.conversions.course import with_ends
from micromouse.ros.node import LATCHED, RobotNode

_PATHS = ["planner/route", *(f"planner/{name}/path" for name in ("flood_fill", "astar", "fastest"))]
#: What RViz shows beside the map and the robot's model, and costs the stack little to give
_DISPLAYS = {
    **dict.fromkeys(("markers/speed", "markers/status"), "visualization_msgs/msg/MarkerArray"),
    **dict.fromkeys(_PATHS, "nav_msgs/msg/Path"),
}
_DEPTH = 5000  # messages of a topic that may wait while the disk is busy
_MOST_HELD = 10_000  # messages
_QUIET = 1.0  # real seconds without a command, after which the robot is taken to be at rest


class RecorderNode(RobotNode):
    def __init__(self, **options: Any):
        from micromouse.recording.bag_writer import BagWriter, Message  # or says what to install

        super().__init__("recorder", **options)
        if not (folder := self.parameter("folder", "", "The folder to record in")):
            raise InputError("the recorder needs the parameter folder")
        check_folder(user_path(folder), remedy="name a new folder")
        about = self._setup()
        self._writer = BagWriter(user_path(folder), simulated=about.true_maze is not None)
        self._held: list[Message] = []
        self._written_at = self._commanded_at = monotonic()

        self.create_publisher(String, setup.TOPIC, LATCHED).publish(String(data=about.to_json()))
        types = topics.topic_types(self.robot) | _DISPLAYS
        types["cmd_vel"] = f"geometry_msgs/msg/{command_type(self).__name__}"
        for name, kind in types.items():
            latched = name in topics.LATCHED or name in _DISPLAYS
            topic = Topic(topics.name_in_bag(name), kind, _definition(kind), latched)
            self._subscribe(name, topic, about)
        self.add_periodic(self._write_if_due)

    def settled(self) -> bool:
        commanders = self.count_publishers(self.resolve_topic_name("cmd_vel"))
        return not commanders or monotonic() > self._commanded_at + _QUIET

    def close(self) -> None:
        self._write(last=True)

    def _setup(self) -> setup.Setup:
        declare = self.parameter
        name = declare("maze", "", "The maze that a simulator has; empty for a real robot")
        start = declare("start", "", "Its start cell as X,Y, if not the maze's own")
        goal = declare("goal", "", "Its goal cells as 'X,Y X,Y', if not the maze's own")
        note = declare("note", "", "Words to show under a replay's title")
        maze = with_ends(load_maze(name, self.robot), start, goal).assuming(WALL) if name else None
        return setup.Setup(self.robot, Path(name).stem, maze, note)

    def _subscribe(self, name: str, topic: Topic, about: setup.Setup) -> None:
        """In the bag a topic has its plain name, however it is remapped and in any namespace."""
        qos = QoSProfile(depth=_DEPTH)
        if topic.latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        elif about.true_maze is None:  # this matches any base, and can never hold one up
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if topic.name == "/diagnostics":
            self.create_subscription(DiagnosticArray, topic.name, partial(self._hear, topic), qos)
        else:
            kind, take = _class(topic.type), partial(self._take, topic)
            self.create_subscription(kind, name, take, qos, raw=True)

    def _hear(self, topic: Topic, report: DiagnosticArray) -> None:
        """All robots share /diagnostics. Our nodes report under their full names."""
        home = self.get_namespace().strip("/")
        report.status = [part for part in report.status if part.name.rpartition("/")[0] == home]
        if report.status:
            self._take(topic, serialize_message(report))

    def _take(self, topic: Topic, message: bytes) -> None:
        self._held.append((round(self.now() * 1e9), topic, message))
        if topic.name.endswith("/cmd_vel"):
            self._commanded_at = monotonic()
        if len(self._held) > _MOST_HELD:
            self._write()

    def _write_if_due(self) -> None:
        if monotonic() - self._written_at >= 1.0:
            self._write()

    def _write(self, last: bool = False) -> None:
        held, self._held, self._written_at = self._held, [], monotonic()
        try:
            self._writer.write(held)
            if last:
                self._writer.close()
        except OSError as error:  # a full disk is no reason to end a race
            self.report("recording", f"has stopped: {error}")


def _class(kind: str) -> Any:
    return resolve_name(kind.replace("/msg/", ".msg:"))


def _definition(kind: str) -> str:
    """Its .msg file, followed by those of all the types in it, as rosbag2 joins them."""
    kinds = [kind]
    parts: list[str] = []
    for name in kinds:  # which grows as more are met
        package, _, short = name.split("/")
        text = Path(get_package_share_directory(package), "msg", f"{short}.msg").read_text("utf-8")
        parts.append(f"{'=' * 80}\nMSG: {package}/{short}\n{text}" if parts else text)
        fields = " ".join(_class(name).get_fields_and_field_types().values())
        found = ("{}/msg/{}".format(*pair) for pair in re.findall(r"(\w+)/(\w+)", fields))
        kinds += [inner for inner in dict.fromkeys(found) if inner not in kinds]
    return "\n".join(parts)
