"""RViz, with its view fitted to the maze. What you save in it is there the next time."""

from launch_ros.actions import Node

from micromouse.resources import user_path
from micromouse.robot.reader import load_robot
from micromouse.ros.launching.actions import OWN_TF, TETHER, describe, require_desktop
from micromouse.ros.launching.arguments import SHARE, chosen_maze, flag
from micromouse.ros.launching.rviz import kept_config


def window(arguments):
    require_desktop("rviz2")
    config = arguments["rviz_config_file"] or kept_config(
        SHARE / "config" / "micromouse.rviz",
        user_path("~/.rviz2"),
        chosen_maze(arguments) if arguments["maze"] else None,
        load_robot(arguments["robot"]),
    )
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=arguments["namespace"],
        arguments=["-d", str(user_path(config))],
        parameters=[{"use_sim_time": bool(flag(arguments, "use_sim_time"))}],
        remappings=OWN_TF,
        prefix=TETHER,
        exec_name="rviz2",
    )
    return [rviz]


def generate_launch_description():
    return describe(window, ["namespace", "robot", "maze", "rviz_config_file", "use_sim_time"])
