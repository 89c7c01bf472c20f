"""RViz, with its view fitted to the maze and its IR cones to the robot."""

from launch_ros.actions import Node

from micromouse.robot.reader import load_robot
from micromouse.ros.launching.actions import describe
from micromouse.ros.launching.arguments import SHARE, chosen_maze, flag
from micromouse.ros.launching.rviz import fitted_config
from micromouse.ros.launching.scratch import scratch_file


def window(arguments):
    config = fitted_config(
        (SHARE / "config" / "micromouse.rviz").read_text(encoding="utf-8"),
        chosen_maze(arguments) if arguments["maze"] else None,
        load_robot(arguments["robot"]),
        flag(arguments, "with_robot"),
    )
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=arguments["namespace"],
        arguments=["-d", scratch_file("micromouse.rviz", config)],
        parameters=[{"use_sim_time": bool(flag(arguments, "use_sim_time"))}],
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],
    )
    return [rviz]


def generate_launch_description():
    return describe(window, ["namespace", "robot", "maze", "with_robot", "use_sim_time"])
