"""Nav2 on a saved map, with this planner: ros2 launch examples/nav2/navigate.launch.py

Then send NavigateToPose, or click a goal in RViz. With simulate:=false your own robot takes
`cmd_vel`, and gives `scan`, `odom` and its transforms.
"""

import sys
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from micromouse.ros.launching.actions import local_discovery
from micromouse.ros.launching.arguments import flag

HERE = Path(__file__).resolve().parent
SERVERS = {
    "map_server": "nav2_map_server",
    "amcl": "nav2_amcl",
    "controller_server": "nav2_controller",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}
ARGUMENTS = {
    "map": (HERE / "room.yaml", "A map_server YAML file"),
    "robot": (HERE / "robot.yaml", "The body and limits to plan for"),
    "params_file": (HERE / "nav2.yaml", "Nav2's parameters"),
    "simulate": ("true", "Start a simulated robot at the map's origin"),
}


def bring_up(context):
    given = context.launch_configurations
    simulate = flag(given, "simulate")
    # No real robot may obey a simulation, on the network or on this machine.
    first = [local_discovery({"discovery": ""})] if simulate else []
    remappings = [("cmd_vel", "simulated_cmd_vel")] if simulate else []
    parameters = [given["params_file"], {"yaml_filename": given["map"]}]
    others = [
        Node(package=package, executable=name, parameters=parameters, remappings=remappings)
        for name, package in SERVERS.items()
    ]
    if simulate:
        script = [str(HERE / "simulated_robot.py")]
        others.append(Node(executable=sys.executable, arguments=script, exec_name="robot"))
    planner = Node(
        package="micromouse",
        executable="planner",
        parameters=[{"robot": given["robot"]}],
        on_exit=Shutdown(),
    )
    manager = Node(
        package="nav2_lifecycle_manager",
        executable="lifecycle_manager",
        parameters=[{"autostart": True, "node_names": list(SERVERS)}],
    )
    return [*first, planner, *others, manager]


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=str(default), description=about)
        for name, (default, about) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=bring_up)])
