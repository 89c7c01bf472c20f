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
from sensor_msgs.msg import Range
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from micromouse import load_maze, load_robot
from micromouse.robot.body import fixed_links
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.course import course_parameters
from micromouse.ros.launching.rviz import fitted_config
from micromouse.ros.node import LATCHED
from micromouse.ros.nodes.mapper import MapperNode
from micromouse.ros.nodes.motion import MotionNode
from micromouse.ros.nodes.planner import PlannerNode
from micromouse.ros.nodes.race import RaceNode
from micromouse.ros.nodes.sim import SimNode

CONFIG = Path(get_package_share_directory("micromouse"), "config", "micromouse.rviz").read_text()
#: Each display's message type and property names, as in RViz's source for Jazzy.
DISPLAYS = {
    "Map": (OccupancyGrid, {"Topic", "Alpha", "Color Scheme", "Draw Behind"}),
    "MarkerArray": (MarkerArray, {"Topic"}),
    "Path": (PathMessage, {"Topic", "Color", "Line Style", "Line Width", "Offset"}),
    "Range": (Range, {"Topic", "Color", "Alpha"}),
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
    shown = yaml.safe_load(text)["Visualization Manager"]["Displays"]
    return [part for display in shown for part in display.get("Displays", [display])]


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


@pytest.mark.parametrize("name", ["club", "halfsize", "lab"])
def test_the_view_fits_the_maze_and_the_cones_the_robot(name):
    robot = load_robot(name)
    text = fitted_config(CONFIG, load_maze("small-1"), robot)
    topics = [subscription(display)[1] for display in displays(text)]
    assert [t for t in topics if t.startswith("ir/")] == [f"ir/{s.name}" for s in robot.sensors]
    view = yaml.safe_load(text)["Visualization Manager"]["Views"]["Current"]
    assert view["Focal Point"]["X"] == pytest.approx(2.5 * robot.cell)
    colours = [d["Color"] for d in displays(text) if d["Class"].endswith("Path")]
    assert len(set(colours)) == len(colours) == 4


def test_a_latecomer_gets_every_display_and_one_tree_of_frames(ros, tmp_path):
    (tmp_path / "maze.txt").write_text(MAZE)
    file, robot = str(tmp_path / "maze.txt"), load_robot("club")
    ros.host(SimNode, maze=file, real_time_factor=0.0, patience=600.0)
    ros.host(MapperNode, use_sim_time=True, map=file)
    for kind in PlannerNode, MotionNode, RaceNode:
        ros.host(kind, use_sim_time=True)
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
        heard[topic] = ros.listen(kind, topic, qos)
    transforms = ros.listen(TFMessage, "tf"), ros.listen(TFMessage, "tf_static", LATCHED)
    for topic, messages in heard.items():
        ros.wait_until(lambda messages=messages: messages, topic)
    for name in "flood_fill", "astar", "fastest":
        assert heard[f"planner/{name}/path"][-1].poses[-1].pose.position.x > 0.18

    def parents():
        found = defaultdict(set)
        for message in (*transforms[0], *transforms[1]):
            for transform in message.transforms:
                found[transform.child_frame_id].add(transform.header.frame_id)
        return found

    tree = {"odom": {"map"}, "base_link": {"odom"}}
    tree |= {link.name: {"base_link"} for link in fixed_links(robot)}
    ros.wait_until(lambda: len(parents()) >= len(tree), "the transforms")
    assert parents() == tree
    assert heard["ir/left"][-1].header.frame_id in tree


def test_a_known_maze_shows_three_paths_with_no_robot(ros, tmp_path):
    (tmp_path / "maze.txt").write_text(MAZE)
    maze = load_maze(tmp_path / "maze.txt")
    ros.host(MapperNode, map=str(tmp_path / "maze.txt"), **course_parameters(maze))
    ros.host(PlannerNode, preview=True)
    for display in displays(fitted_config(CONFIG, maze, load_robot("club"), with_robot=False)):
        messages = ros.listen(*subscription(display))
        newest = ros.wait_until(lambda messages=messages: messages, display["Name"])[-1]
        if isinstance(newest, PathMessage):
            assert newest.poses[-1].pose.position.x > 0.18
