"""The arguments of the launch files: what each means, and how its text is read."""

from pathlib import Path
from typing import Any, NamedTuple

from ament_index_python.packages import get_package_share_directory

from micromouse.errors import InputError
from micromouse.maze.formats import load_maze
from micromouse.maze.walls import Maze
from micromouse.robot.reader import load_robot
from micromouse.ros.conversions.course import with_ends

SHARE = Path(get_package_share_directory("micromouse"))
Arguments = dict[str, str]


class Argument(NamedTuple):
    default: str
    about: str
    choices: list[str] | None = None


#: An empty default leaves the choice to the parameters file, the maze or the robot's description.
ARGUMENTS = {
    "namespace": Argument("", "Namespace that holds the whole robot"),
    "params_file": Argument(str(SHARE / "config" / "params.yaml"), "Parameters of all nodes"),
    "robot": Argument("club", "A bundled name or a YAML file"),
    "maze": Argument("", "A maze file or bundled name. A race learns none of its walls"),
    "start": Argument("", "Start in this cell instead, as X,Y"),
    "goal": Argument("", "Use these goal cells instead, as 'X,Y X,Y'"),
    "map": Argument("", "A saved map or a maze file whose walls the robot knows from the outset"),
    "autostart": Argument("false", "Start the race as soon as all nodes are ready"),
    "runs": Argument("", "Number of speed runs, if not that of the parameters file"),
    "rules": Argument("", "Time limit and score: a name such as apec, or a YAML file"),
    # Your own code
    "explorer": Argument("", "How to search: a name, mine.py:Name or mms:COMMAND"),
    "planner": Argument("", "How to plan the speed run: a name or mine.py:name"),
    "controller": Argument("", "How to follow a trajectory: mine.py:Name"),
    "mapper": Argument("", "How to map and localise: mine.py:Name"),
    "without": Argument("", "Nodes to leave out, for your own: mapper, planner, motion or race"),
    # ROS
    "enable_stamped_cmd_vel": Argument("", "true for TwistStamped and false for Twist"),
    "use_sim_time": Argument("false", "Take the time from /clock"),
    "use_composition": Argument("true", "Run the stack's nodes in one process, which is lighter"),
    "guests": Argument("{}", "For sim.launch.py: its node and parameters, to join that process"),
    "use_robot_state_pub": Argument("true", "Start robot_state_publisher, unless your base does"),
    "base_frame": Argument("", "The frame that your base's odometry moves, if not base_link"),
    "record": Argument("", "A folder to record a rosbag2 in, for `micromouse replay` and RViz"),
    "bag": Argument("", "The recording to play"),
    # Windows
    "use_rviz": Argument("false", "Open RViz"),
    "headless": Argument("false", "Open no window, whatever use_rviz says"),
    "rviz_config_file": Argument("", "An RViz configuration, if not ~/.rviz2/micromouse.rviz"),
    # Simulations
    "discovery": Argument(
        "",
        "How far nodes look for each other: by default, only on this machine",
        ["", "localhost", "subnet"],
    ),
    "seed": Argument("", "Seed of the simulated errors"),
    "conditions": Argument("", "ideal, standard, harsh or a YAML file"),
    "real_time_factor": Argument("", "The most simulated seconds in a real one"),
    "trace": Argument("", "A CSV file to write the true path to"),
    "ir": Argument(
        "gpu_lidar", "raycast is for where Gazebo cannot render", ["gpu_lidar", "raycast"]
    ),
    # Real robots
    "base": Argument(
        "serial", "A board with the sketch or ros_arduino_bridge; or none", ["serial", "none"]
    ),
    "port": Argument("", "The serial port or udp://ADDRESS, if not the robot file's"),
    "hand_start": Argument("", "Race when a hand is shown to the front sensor and taken away"),
    "use_watchdog": Argument("true", "With base:=none, stop the motors if commands cease"),
    "motor_power": Argument("", "With base:=none, a SetBool service that switches the motors on"),
    "cmd_vel_topic": Argument("cmd_vel", "Use this topic for cmd_vel"),
    "odom_topic": Argument("odom", "Use this topic for odom"),
    "imu_topic": Argument("imu", "Use this topic for imu"),
    "ir_topics": Argument("", "A Range topic for each sensor, in the order of the robot's file"),
    "ir_counts_topic": Argument("", "With base:=none, a topic of raw IR counts to convert"),
    "ir_fields": Argument("", "Where each count is in that message, such as 'left data[2]'"),
}
COURSE = ("namespace", "params_file", "robot", "maze", "start", "goal")
PROCESSES = ("use_composition", "use_robot_state_pub")
STACK: tuple[str, ...] = (*COURSE, *PROCESSES, "map", "autostart", "hand_start", "runs")
STACK += ("enable_stamped_cmd_vel", "base_frame", "record")
STACK += ("rules", "explorer", "planner", "controller", "mapper", "without")
WINDOWS = ("use_rviz", "headless", "rviz_config_file")
SIMULATION = ("discovery", "seed", "real_time_factor", "trace")


def flag(arguments: Arguments, name: str) -> bool | None:
    """None if the argument is empty, or is not one of this launch file's."""
    text = arguments.get(name, "").strip().lower()
    if text not in ("true", "false", "1", "0", ""):
        raise InputError(f"{name} is true or false, not {arguments[name]!r}")
    return text in ("true", "1") if text else None


def number(arguments: Arguments, name: str, kind: type = int) -> Any:
    """None if the argument is empty."""
    try:
        return kind(arguments[name]) if arguments[name] else None
    except ValueError:
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"{name} is {wanted}, not {arguments[name]!r}") from None


def chosen_maze(arguments: Arguments) -> Maze:
    maze = load_maze(arguments["maze"], load_robot(arguments["robot"], complete=True))
    return with_ends(maze, arguments.get("start", ""), arguments.get("goal", ""))
