"""The topics of a recording, which are those of the ROS stack."""

from micromouse.recording import setup
from micromouse.robot.description import Robot

#: Where the columns of a recording's covariance go in a message's, which is 6 by 6
COVARIANCE_PLACES = ((0,), (1, 6), (5, 30), (7,), (11, 31), (35,))
RANGE = "sensor_msgs/msg/Range"  #: of each `ir/NAME`
STREAMS = {
    "imu": "sensor_msgs/msg/Imu",
    "odom": "nav_msgs/msg/Odometry",
    "tf": "tf2_msgs/msg/TFMessage",
    "pose": "geometry_msgs/msg/PoseStamped",
    "pose_with_covariance": "geometry_msgs/msg/PoseWithCovarianceStamped",
    "cmd_vel": "geometry_msgs/msg/TwistStamped",
    "motion/state": "micromouse_msgs/msg/MotionState",
    "sim/truth": "nav_msgs/msg/Odometry",
    "diagnostics": "diagnostic_msgs/msg/DiagnosticArray",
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


def name_in_bag(name: str) -> str:
    """Commands are kept under another name, or a robot would drive by a bag that is played."""
    return "/recorder/cmd_vel" if name == "cmd_vel" else f"/{name}"


def topic_types(robot: Robot) -> dict[str, str]:
    ranges = {f"ir/{sensor.name}": RANGE for sensor in robot.sensors}
    return ranges | STREAMS | LATCHED
