"""A contest in Gazebo, with the same nodes that drive a real robot."""

import os

from launch.actions import ExecuteProcess, SetEnvironmentVariable, Shutdown
from launch_ros.actions import Node

from micromouse.robot.reader import load_robot
from micromouse.ros.launching.actions import (
    TETHER,
    describe,
    include,
    local_discovery,
    node,
    recorder,
    require_desktop,
    rviz_if_wanted,
)
from micromouse.ros.launching.arguments import (
    SHARE,
    SIMULATION,
    STACK,
    WINDOWS,
    chosen_maze,
    flag,
    number,
)
from micromouse.ros.launching.scratch import scratch_file
from micromouse.sim.gazebo.world import CONTROL_SERVICE, world_sdf


def gazebo(arguments):
    world = world_sdf(
        chosen_maze(arguments),
        load_robot(arguments["robot"]),
        namespace=arguments["namespace"],
        lidars=arguments["ir"] == "gpu_lidar",
        real_time_factor=number(arguments, "real_time_factor", float),
    )
    command = ["gz", "sim", "-r", scratch_file("maze.sdf", world)]
    if flag(arguments, "headless"):
        command += ["-s", "--headless-rendering"]
    if seed := number(arguments, "seed"):
        command += ["--seed", str(seed)]
    return ExecuteProcess(
        cmd=command, name="gz", prefix=TETHER, output="screen", on_exit=Shutdown()
    )


def bridge(arguments):
    require_desktop("ros_gz_bridge")
    table = {"config_file": str(SHARE / "config" / "bridge.yaml"), "expand_gz_topic_names": True}
    return Node(
        package="ros_gz_bridge",
        executable="parameter_bridge",
        name="bridge",
        namespace=arguments["namespace"],
        parameters=[table],
        arguments=[f"{CONTROL_SERVICE}@ros_gz_interfaces/srv/ControlWorld"],
        prefix=TETHER,
        exec_name="bridge",
        output="screen",
        on_exit=Shutdown(),
    )


def simulation(arguments):
    arguments = arguments | {"use_sim_time": "true"}
    return [
        local_discovery(arguments),
        # Gazebo has a discovery of its own.
        SetEnvironmentVariable("GZ_IP", os.environ.get("GZ_IP", "127.0.0.1")),
        gazebo(arguments),
        bridge(arguments),
        node(
            "gazebo",
            arguments,
            **{name: arguments[name] for name in ("maze", "start", "goal", "ir", "trace")},
            seed=number(arguments, "seed"),
        ),
        *recorder(arguments, "gazebo"),
        include("stack", arguments, record=""),
        *rviz_if_wanted(arguments),
    ]


def generate_launch_description():
    return describe(
        simulation,
        [*STACK, *SIMULATION, "ir", *WINDOWS],
        maze="classic-1",
        autostart="true",
        real_time_factor="1",
        use_rviz="true",
    )
