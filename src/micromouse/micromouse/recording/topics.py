"""The topics of a recording, which are those of the ROS stack."""

from typing import NamedTuple

from micromouse.recording import setup
from micromouse.recording.messages import MOTION_FIELDS
from micromouse.robot.description import Robot


class Stream(NamedTuple):
    """A topic that is kept as a table, with a row for each message and its stamp as `t`."""

    type: str
    #: Where each column is in a message. A quaternion has a `yaw`, and a covariance has numbers.
    fields: dict[str, str]


def _pose(path: str) -> dict[str, str]:
    return {"x": f"{path}.position.x", "y": f"{path}.position.y", "yaw": f"{path}.orientation.yaw"}


def _twist(path: str) -> dict[str, str]:
    return {"v": f"{path}.linear.x", "w": f"{path}.angular.z"}


#: The upper triangle for x, y and yaw, by its places in a message's 6 by 6
COVARIANCE = {"xx": 0, "xy": 1, "xyaw": 5, "yy": 7, "yyaw": 11, "yawyaw": 35}
_ODOMETRY = Stream("nav_msgs/msg/Odometry", _pose("pose.pose") | _twist("twist.twist"))
RANGE = Stream("sensor_msgs/msg/Range", {"range": "range"})  #: each `ir/NAME`
STREAMS = {
    "odom": _ODOMETRY,
    "imu": Stream("sensor_msgs/msg/Imu", {"w": "angular_velocity.z"}),
    "cmd_vel": Stream("geometry_msgs/msg/TwistStamped", _twist("twist")),
    "pose": Stream("geometry_msgs/msg/PoseStamped", _pose("pose")),
    "pose_with_covariance": Stream(
        "geometry_msgs/msg/PoseWithCovarianceStamped",
        _pose("pose.pose") | {name: f"pose.covariance.{i}" for name, i in COVARIANCE.items()},
    ),
    "motion/state": Stream("micromouse_msgs/msg/MotionState", {n: n for n in MOTION_FIELDS}),
    "sim/truth": _ODOMETRY,
}
#: The last message of each is kept for whoever subscribes later.
LATCHED = {
    setup.TOPIC: "std_msgs/msg/String",
    "robot_description": "std_msgs/msg/String",
    "tf_static": "tf2_msgs/msg/TFMessage",
    "maze": "micromouse_msgs/msg/Maze",
    "map": "nav_msgs/msg/OccupancyGrid",
    "mapper/beliefs": "nav_msgs/msg/OccupancyGrid",
    "motion/profile": "micromouse_msgs/msg/Trajectory",
    "race/status": "micromouse_msgs/msg/RaceStatus",
}
OTHERS = LATCHED | {
    "tf": "tf2_msgs/msg/TFMessage",
    "diagnostics": "diagnostic_msgs/msg/DiagnosticArray",
}


class Topic(NamedTuple):
    """As a bag declares it."""

    name: str
    type: str  #: such as nav_msgs/msg/Odometry
    definition: str  #: the text of its .msg file, and of those that it uses
    latched: bool = False
    type_hash: str = ""


def name_in_bag(name: str) -> str:
    """Commands are kept under another name, or a robot would drive by a bag that is played."""
    return "/recorder/cmd_vel" if name == "cmd_vel" else f"/{name}"


def streams(robot: Robot) -> dict[str, Stream]:
    return {f"ir/{sensor.name}": RANGE for sensor in robot.sensors} | STREAMS


def topic_types(robot: Robot) -> dict[str, str]:
    return {name: stream.type for name, stream in streams(robot).items()} | OTHERS
