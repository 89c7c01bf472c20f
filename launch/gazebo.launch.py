"""A contest in Gazebo, with the same nodes that drive a real robot."""

import os

from launch import LaunchDescription
from launch.actions import ExecuteProcess, SetEnvironmentVariable, Shutdown
from launch_ros.actions import Node

from micromouse.errors import InputError
from micromouse.robot import load_robot
from micromouse.ros.launching import (
    SHARE,
    STACK_ARGUMENTS,
    chosen_maze,
    describe,
    flag,
    include,
    local_discovery,
    node,
    number,
    with_defaults,
)
from micromouse.ros.scratch import scratch_file
from micromouse.sim.world import world_sdf

ARGUMENTS = {
    **with_defaults(STACK_ARGUMENTS, maze="classic-1", autostart="true"),
    "ir": ("gpu_lidar", "gpu_lidar, or raycast where Gazebo cannot render"),
    "seed": ("", "Seed of the sensors' errors"),
    "real_time_factor": ("1", "The most simulated seconds in a real one; less on a slow machine"),
    "trace": ("", "A CSV file to write the true path to"),
    "use_rviz": ("true", "Open RViz"),
    "headless": ("false", "Open no window, whatever use_rviz says"),
}


def simulation(arguments):
    if arguments["ir"] not in ("gpu_lidar", "raycast"):
        raise InputError(f"ir is gpu_lidar or raycast, not {arguments['ir']!r}")
    headless, seed = flag(arguments, "headless"), number(arguments, "seed")
    world = scratch_file(
        "maze.sdf",
        world_sdf(
            chosen_maze(arguments),
            load_robot(arguments["robot"]),
            namespace=arguments["namespace"],
            lidars=arguments["ir"] == "gpu_lidar",
            real_time_factor=number(arguments, "real_time_factor", float),
        ),
    )
    server = ["gz", "sim", "-s", "-r", "--headless-rendering"] if headless else ["gz", "sim", "-r"]
    server += ["--seed", str(seed)] if seed else []
    table = {"config_file": str(SHARE / "config" / "bridge.yaml"), "expand_gz_topic_names": True}
    actions = [
        # Gazebo has a discovery of its own.
        SetEnvironmentVariable("GZ_IP", os.environ.get("GZ_IP", "127.0.0.1")),
        ExecuteProcess(cmd=[*server, world], name="gz", output="screen", on_exit=Shutdown()),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            name="bridge",
            namespace=arguments["namespace"] or None,
            parameters=[table],
            output="screen",
            on_exit=Shutdown(),
        ),
        node(
            "gazebo",
            arguments,
            **{name: arguments[name] for name in ("maze", "start", "goal", "ir", "trace")},
            seed=seed,
            use_sim_time=True,
        ),
        include("stack", arguments, use_sim_time="true"),
    ]
    if flag(arguments, "use_rviz") and not headless:
        actions.append(include("rviz", arguments, use_sim_time="true"))
    return actions


def generate_launch_description():
    return LaunchDescription([*local_discovery(), *describe(ARGUMENTS, simulation).entities])
