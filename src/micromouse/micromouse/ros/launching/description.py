"""The URDF for robot_state_publisher."""

from xml.etree import ElementTree

from micromouse.maze.geometry import Pose
from micromouse.robot.description import Robot
from micromouse.robot.markup import document, tag
from micromouse.robot.urdf import robot_urdf


def rooted_urdf(robot: Robot, root: str, pose: Pose = (0.0, 0.0, 0.0)) -> str:
    """The robot, fixed at that pose to another frame, such as the base_footprint of its base."""
    (x, y, yaw), description = pose, ElementTree.fromstring(robot_urdf(robot))
    for link in description.findall("link"):  # it has no use for them, and warns of the root's
        link[:] = [part for part in link if part.tag != "inertial"]
    if root != "base_link":
        ends = tag("parent", link=root), tag("child", link="base_link")
        origin = tag("origin", xyz=(x, y, 0), rpy=(0, 0, yaw))
        description.append(tag("link", name=root))
        description.append(tag("joint", *ends, origin, name="base_joint", type="fixed"))
    return document(description)
