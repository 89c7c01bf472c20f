"""The RViz configuration against the running nodes. RViz itself is not started."""

from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from ament_index_python.packages import get_package_share_directory
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from micromouse import load_maze, load_robot
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.course import course_parameters
from micromouse.ros.displays.refusals import Refusals
from micromouse.ros.launching.rviz import kept_config
from micromouse.ros.node import LATCHED
from micromouse.ros.nodes.mapper import MapperNode
from micromouse.ros.nodes.motion import MotionNode
from micromouse.ros.nodes.planner import PlannerNode
from micromouse.ros.nodes.race import RaceNode
from micromouse.ros.nodes.sim import SimNode
from micromouse.ros.topics import Topics
from micromouse_testing.ros_rig import quick_robot

TEMPLATE = Path(get_package_share_directory("micromouse"), "config", "micromouse.rviz")
CONFIG = TEMPLATE.read_text()
#: Each display's message type and property names, as in RViz's source for Jazzy.
DISPLAYS = {
    "Map": (OccupancyGrid, {"Topic", "Alpha", "Color Scheme", "Draw Behind"}),
    "MarkerArray": (MarkerArray, {"Topic"}),
    "Path": (PathMessage, {"Topic", "Color", "Line Style", "Line Width", "Offset"}),
    "RobotModel": (String, {"Description Source", "Description Topic"}),
}
MAZE = """\
o---o---o
|     G |
o   o---o
| S |   |
o---o---o
"""


def displays(text):
    return yaml.safe_load(text)["Visualization Manager"]["Displays"]


def subscription(display):
    """The type, topic and QoS that RViz would subscribe with."""
    kind, properties = DISPLAYS[display["Class"].removeprefix("rviz_default_plugins/")]
    assert set(display) <= properties | {"Class", "Name", "Enabled"}
    topic = display.get("Topic") or display["Description Topic"]
    qos = QoSProfile(
        depth=topic["Depth"],
        reliability=ReliabilityPolicy[topic["Reliability Policy"].upper().replace(" ", "_")],
        durability=DurabilityPolicy[topic["Durability Policy"].upper().replace(" ", "_")],
    )
    return kind, topic["Value"], qos


def test_the_view_fits_the_maze_and_what_the_user_saved_is_kept(tmp_path):
    def launch(maze, robot):
        file = kept_config(TEMPLATE, tmp_path / "rviz", load_maze(maze), load_robot(robot))
        config = yaml.safe_load(file.read_text())
        return file, config, config["Visualization Manager"]

    file, config, manager = launch("small-1", "club")
    assert manager["Views"]["Current"]["Focal Point"]["X"] == pytest.approx(2.5 * 0.18)
    manager["Displays"][0]["Enabled"], manager["Views"]["Current"]["Yaw"] = False, 1.0
    file.write_text(yaml.safe_dump(config))
    assert launch("small-1", "racer")[1] == config

    *_, refitted = launch("halfsize-2", "halfsize")
    assert refitted["Views"]["Current"]["Focal Point"]["X"] == pytest.approx(16 * 0.09)
    assert not refitted["Displays"][0]["Enabled"]
    for before, after in zip(manager["Displays"], refitted["Displays"], strict=True):
        assert after.get("Line Width", 0) == before.get("Line Width", 0) / 2


def test_a_latecomer_gets_every_display_and_one_tree_of_frames(ros, tmp_path):
    (tmp_path / "maze.txt").write_text(MAZE)
    file, robot, topics = str(tmp_path / "maze.txt"), quick_robot(tmp_path), Topics()
    ros.host(SimNode, robot=robot, maze=file, real_time_factor=0.0, patience=600.0)
    for kind in MapperNode, PlannerNode, MotionNode, RaceNode:
        shared = None if kind.thinks else topics
        ros.host(kind, topics=shared, robot=robot, use_sim_time=True, map=file)
    poses = ros.listen(PoseStamped, "pose")
    tools = yaml.safe_load(CONFIG)["Visualization Manager"]["Tools"]
    (tool,) = (tool for tool in tools if tool["Class"].endswith("/SetGoal"))
    goals = ros.node.create_publisher(PoseStamped, tool["Topic"]["Value"], 5)
    ros.wait_until(lambda: len(poses) > 20 and goals.get_subscription_count() == 2)
    goals.publish(convert.pose_message(convert.header(0.0, "map"), 0.27, 0.27, 0.0))
    ros.wait_until(lambda: poses[-1].pose.position.x > 0.25, "the drive to the point")

    heard = {}
    for display in displays(CONFIG):
        kind, topic, qos = subscription(display)
        if topic not in ("robot_description", "markers/refusal"):  # another node's; not latched
            heard[topic] = ros.listen(kind, topic, qos)
    transforms = ros.listen(TFMessage, "tf")
    for topic, messages in heard.items():
        ros.wait_until(lambda messages=messages: messages, topic)
    for name in "flood_fill", "astar", "fastest":
        assert heard[f"planner/{name}/path"][-1].poses[-1].pose.position.x > 0.18

    def parents():
        found = defaultdict(set)
        for message in transforms:
            for transform in message.transforms:
                found[transform.child_frame_id].add(transform.header.frame_id)
        return found

    tree = {"odom": {"map"}, "base_link": {"odom"}}
    ros.wait_until(lambda: len(parents()) >= len(tree), "the transforms")
    assert parents() == tree
    assert heard["markers/robot"][-1].markers[0].header.frame_id in tree


def test_a_known_maze_shows_three_paths_with_no_robot(ros, tmp_path):
    (tmp_path / "maze.txt").write_text(MAZE)
    maze = load_maze(tmp_path / "maze.txt")
    ros.host(MapperNode, map=str(tmp_path / "maze.txt"), **course_parameters(maze))
    ros.host(PlannerNode, preview=True)
    for name in "flood_fill", "astar", "fastest":
        paths = ros.listen(PathMessage, f"planner/{name}/path", LATCHED)
        assert ros.wait_until(paths.copy, name)[-1].poses[-1].pose.position.x > 0.18


def test_the_reason_for_a_refused_click_stays_over_the_maze(ros):
    maze, shown = load_maze("small-1"), ros.listen(MarkerArray, "markers/refusal")
    refusals = Refusals(ros.host(MotionNode))
    ros.wait_for_report("motion", "OK")
    for x, y in (-0.3, 0.4), (0.01, 0.01), (0.89, 0.89), (7.0, -3.0):
        shown.clear()
        refusals.show(convert.header(0.0, "map"), x, y, "a long way outside the maze, " * 3, maze)
        _, text, _, card = ros.wait_until(lambda: shown)[0].markers
        place = text.pose.position
        assert abs(place.x - 0.45) + card.scale.x / 2 < 0.451
        assert abs(place.y - 0.45) + card.scale.y / 2 < 0.451
