"""Where the robot is, and where a pose lies, in the frame of the planner's map."""

from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from rclpy.serialization import deserialize_message

from micromouse.maze.geometry import Pose
from micromouse.ros.conversions import convert, packed
from micromouse.ros.node import LATCHED, NEWEST, RobotNode


class Locator:
    """It goes by the mapper's `estimate`, or else by `pose`, or else by TF."""

    def __init__(self, node: RobotNode):
        self._node, self._base_frame = node, node.frame("base", "base_link")
        self._odom_frame = node.frame("odom", "odom")
        self._transforms: Any = None
        self._newest: tuple[bytes, type] | None = None  # seldom wanted, so it stays packed
        subscribe = node.create_subscription
        subscribe(PoseWithCovarianceStamped, "estimate", self._take_estimate, LATCHED, raw=True)
        self._poses = subscribe(PoseStamped, "pose", self._take_pose, NEWEST, raw=True)

    def robot(self, frame: str) -> Pose | None:
        if self._newest is None:
            return self.in_frame(frame, self._base_frame, (0.0, 0.0, 0.0))
        message = deserialize_message(*self._newest)
        pose = message.pose if isinstance(message, PoseStamped) else message.pose.pose
        return self.in_frame(frame, message.header.frame_id, convert.read_pose(pose))

    def in_frame(self, frame: str, source: str, pose: Pose) -> Pose | None:
        """None if TF does not join the two frames. An empty `source` means `frame`."""
        if source in ("", frame):
            return pose
        if self._transforms is None and find_spec("tf2_ros"):
            from micromouse.ros.transforms import Transforms

            self._transforms = Transforms(self._node, self._odom_frame)
        return self._transforms.carry(pose, source, frame) if self._transforms else None

    def close(self) -> None:
        if self._transforms:
            self._transforms.close()

    def _take_estimate(self, data: bytes) -> None:
        if self._poses:  # they come every tick, and say no more
            self._node.destroy_subscription(self._poses)
            self._poses = None
        self._take(data, PoseWithCovarianceStamped)

    def _take_pose(self, data: bytes) -> None:
        self._take(data, PoseStamped)

    def _take(self, data: bytes, kind: type) -> None:
        self._newest = data, kind
        self._node.set_simulated_time(packed.read_stamp(data))
