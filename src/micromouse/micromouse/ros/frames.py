"""The mapper's part of the TF tree: map to odom, and the links that are fixed to the robot."""

import math

from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from micromouse.maze.geometry import Pose
from micromouse.robot.body import fixed_links
from micromouse.robot.urdf import robot_urdf
from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED, RobotNode


class Frames:
    def __init__(self, node: RobotNode):
        self.map = node.frame("map", "map")
        self._tf = node.create_publisher(TFMessage, "tf", 100)
        base = convert.header(0.0, node.frame("base", "base_link"))
        about = "Publish robot_description and tf_static, in place of robot_state_publisher"
        if node.parameter("describe_robot", True, about):
            links = [
                convert.transform_message(base, link.name, x, y, link.yaw, z)
                for link in fixed_links(node.robot)
                for x, y, z in [link.position]
            ]
            node.create_publisher(TFMessage, "tf_static", LATCHED).publish(
                TFMessage(transforms=links)
            )
            urdf = String(data=robot_urdf(node.robot))
            node.create_publisher(String, "robot_description", LATCHED).publish(urdf)

    def publish_correction(self, time: float, pose: Pose, odometry: Pose, odom_frame: str) -> None:
        """The transform that takes the robot from where odometry has it to where it is."""
        if not self._tf.get_subscription_count():
            return
        turn = pose[2] - odometry[2]
        cos, sin = math.cos(turn), math.sin(turn)
        x = pose[0] - cos * odometry[0] + sin * odometry[1]
        y = pose[1] - sin * odometry[0] - cos * odometry[1]
        header = convert.header(time, self.map)
        correction = convert.transform_message(header, odom_frame or "odom", x, y, turn)
        self._tf.publish(TFMessage(transforms=[correction]))
