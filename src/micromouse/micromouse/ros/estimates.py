"""Where the mapper believes the robot to be: as a pose, with its covariance, and in the TF tree."""

import math
from functools import partial

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from micromouse_msgs import msg
from nav_msgs.msg import Odometry
from std_msgs.msg import Float64
from tf2_msgs.msg import TFMessage

from micromouse.estimate import Estimate
from micromouse.mapping.mapper import Mapper
from micromouse.maze.geometry import Pose
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.estimate import estimate_message, estimate_topic
from micromouse.ros.drive_topics import TF_RATE
from micromouse.ros.node import LATCHED, NEWEST, WARN, RobotNode
from micromouse.ros.topics import Throttle

_PLANAR = np.ix_((0, 1, 5), (0, 1, 5))  # x, y and yaw among a covariance's six axes


class Estimates:
    def __init__(self, node: RobotNode):
        self._node = node
        self.frame = node.frame("map", "map")
        self._base_frame, self._odom_frame = node.frame("base", "base_link"), ""
        self._pose = PoseStamped(header=convert.header(0.0, self.frame))
        self._estimate = PoseWithCovarianceStamped(header=self._pose.header)
        write = partial(estimate_message, frame=self.frame)
        self._whole = node.outlet(msg.Estimate, estimate_topic(node), 10, write)
        self._pose_topic = node.outlet(PoseStamped, "pose", 10, self._pose_message)
        kind = PoseWithCovarianceStamped
        self._every_tick = node.outlet(kind, "pose_with_covariance", 100, self._covariance_message)
        self._latched = node.outlet(kind, "estimate", LATCHED, self._covariance_message)
        self._uncertainty = node.outlet(Float64, "mapper/uncertainty", LATCHED)
        self._tf = node.create_publisher(TFMessage, "tf", 100)
        self._latched_throttle, self._tf_throttle = Throttle(10.0), Throttle(TF_RATE)
        self._first_odometry = node.create_subscription(Odometry, "odom", self._name_frames, NEWEST)
        node.add_periodic(self._stop_listening)

    def publish(self, time: float, estimate: Estimate, mapper: Mapper, wheels: Pose) -> None:
        if self._latched_throttle.is_due(time):
            self._latched.send((time, mapper))
            self._uncertainty.send(Float64(data=float(estimate.uncertainty)))
        self._whole.send((time, estimate))
        x, y, yaw = self._newest = estimate.pose
        self._pose_topic.send((time, x, y, convert.oriented(yaw)))
        self._every_tick.send((time, mapper))
        if self._tf_throttle.is_due(time) and self._tf.get_subscription_count():
            self._publish_correction(time, mapper.pose, wheels)

    def _pose_message(self, stamped: tuple[float, float, float, float]) -> PoseStamped:
        self._pose.header.stamp = convert.stamp(stamped[0])
        convert.write_pose(self._pose.pose, *self._newest)
        return self._pose

    def _covariance_message(self, stamped: tuple[float, Mapper]) -> PoseWithCovarianceStamped:
        (time, mapper), message = stamped, self._estimate
        message.header.stamp = convert.stamp(time)
        convert.write_pose(message.pose.pose, *mapper.pose)
        message.pose.covariance.reshape(6, 6)[_PLANAR] = mapper.covariance
        return message

    def _publish_correction(self, time: float, pose: Pose, odometry: Pose) -> None:
        """The transform that takes the robot from where odometry has it to where it is."""
        if not self._odom_frame:
            return
        turn = pose[2] - odometry[2]
        cos, sin = math.cos(turn), math.sin(turn)
        x = pose[0] - cos * odometry[0] + sin * odometry[1]
        y = pose[1] - sin * odometry[0] - cos * odometry[1]
        header = convert.header(time, self.frame)
        correction = convert.transform_message(header, self._odom_frame, x, y, turn)
        self._tf.publish(TFMessage(transforms=[correction]))

    def _name_frames(self, odometry: Odometry) -> None:
        self._odom_frame, child = odometry.header.frame_id or "odom", odometry.child_frame_id
        if child not in ("", self._base_frame):
            problem = f"odom moves {child}, not {self._base_frame}: set base_frame to {child}"
            self._node.report("tf", problem, WARN)

    def _stop_listening(self) -> None:
        if self._odom_frame and self._first_odometry:
            self._node.destroy_subscription(self._first_odometry)
            self._first_odometry = None
