"""The stack on a ros2_control base: ros2 launch examples/ros2_control/mouse.launch.py

On mock hardware it races at once, in the namespace `mock`. For your own robot, name its plugin in
the URDF and give mock:=false.
"""

import sys
from functools import partial
from pathlib import Path

import xacro
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from micromouse.ros.launching.actions import OWN_TF, include, local_discovery
from micromouse.ros.launching.arguments import flag

HERE = Path(__file__).resolve().parent
CONTROLLERS = str(HERE / "controllers.yaml")
SENSORS = ("left", "front", "right")  # in the order of the robot's description
TOPICS = {
    "cmd_vel_topic": "diff_drive_controller/cmd_vel",
    "odom_topic": "diff_drive_controller/odom",
    "imu_topic": "imu_broadcaster/imu",
    "ir_topics": " ".join(f"{name}_broadcaster/range" for name in SENSORS),
}


def bring_up(context):
    given = context.launch_configurations
    mock = flag(given, "mock")
    # A real base must not obey the mock's race: not on this machine, and not on the network.
    namespace = given.get("namespace", "mock" if mock else "")
    first = [local_discovery({"discovery": ""})] if mock else []
    node = partial(Node, namespace=namespace)

    urdf = xacro.process_file(HERE / "mouse.urdf.xacro", mappings={"mock": str(mock)}).toxml()
    controllers = ["joint_state_broadcaster", "imu_broadcaster", "diff_drive_controller"]
    controllers += [f"{name}_broadcaster" for name in SENSORS]
    stack = {"base": "none", "use_robot_state_pub": "false", "autostart": str(mock), **TOPICS}
    # Any other argument of robot.launch.py that was typed reaches it too.
    then = [include("robot", stack | given, namespace=namespace)]
    if mock:
        controllers += ["mock_ranges", "mock_gyro"]
        script = [str(HERE / "mock_sensors.py"), given["maze"], given["robot"]]
        then.append(node(executable=sys.executable, arguments=script, exec_name="mock_sensors"))
    options = ["--param-file", CONTROLLERS, "--controller-ros-args", "--remap /tf:=tf"]

    def spawned(event, _):
        return Shutdown(reason="a controller did not start") if event.returncode else then

    return [
        *first,
        node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            parameters=[{"robot_description": ParameterValue(urdf, value_type=str)}],
            remappings=OWN_TF,
        ),
        node(
            package="controller_manager",
            executable="ros2_control_node",
            parameters=[CONTROLLERS],
            on_exit=Shutdown(),
        ),
        node(
            package="controller_manager",
            executable="spawner",
            arguments=controllers + options,
            on_exit=spawned,
        ),
    ]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("mock", default_value="true", description="Use mock hardware"),
            DeclareLaunchArgument("maze", default_value="small-1", description="A file or a name"),
            DeclareLaunchArgument("robot", default_value="tof", description="Its description"),
            OpaqueFunction(function=bring_up),
        ]
    )
