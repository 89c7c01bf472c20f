"""RViz, with its view fitted to the maze and its IR cones to the robot."""

from launch_ros.actions import Node

from micromouse.robot import load_robot
from micromouse.ros.launching import SHARE, STACK_ARGUMENTS, chosen_maze, describe, flag
from micromouse.ros.rviz import fitted_config
from micromouse.ros.scratch import scratch_file

ARGUMENTS = {
    **{name: STACK_ARGUMENTS[name] for name in ("namespace", "robot", "maze")},
    "with_robot": ("true", "Show the robot, its sensors, its trail and its times"),
    "use_sim_time": ("false", "Take the time from /clock"),
}


def window(arguments):
    maze = chosen_maze(arguments | {"start": "", "goal": ""}) if arguments["maze"] else None
    config = fitted_config(
        (SHARE / "config" / "micromouse.rviz").read_text(encoding="utf-8"),
        maze,
        load_robot(arguments["robot"]),
        flag(arguments, "with_robot"),
    )
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=arguments["namespace"] or None,
        arguments=["-d", scratch_file("micromouse.rviz", config)],
        parameters=[{"use_sim_time": flag(arguments, "use_sim_time")}],
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],
    )
    return [rviz]


def generate_launch_description():
    return describe(ARGUMENTS, window)
