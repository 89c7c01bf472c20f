"""A contest in the embedded simulator, with the same nodes that drive a real robot."""

from launch import LaunchDescription
from launch.actions import GroupAction
from launch_ros.actions import SetRemap

from micromouse.ros.launching import (
    STACK_ARGUMENTS,
    describe,
    flag,
    include,
    local_discovery,
    node,
    number,
    with_defaults,
)

ARGUMENTS = {
    **with_defaults(STACK_ARGUMENTS, maze="classic-1", autostart="true"),
    "seed": ("", "Seed of the simulated errors"),
    "conditions": ("", "ideal, standard or harsh"),
    "real_time_factor": ("", "The most simulated seconds in a real one; 0 for no limit"),
    "trace": ("", "A CSV file to write the true path to"),
    "use_rviz": ("false", "Open RViz"),
    "headless": ("false", "Open no window, whatever use_rviz says"),
}


def simulation(arguments):
    actions = [
        SetRemap("/clock", "clock"),  # a robot in a namespace has a clock of its own
        include("stack", arguments, use_sim_time="true"),
        node(
            "sim",
            arguments,
            **{name: arguments[name] for name in ("maze", "start", "goal", "conditions", "trace")},
            seed=number(arguments, "seed"),
            real_time_factor=number(arguments, "real_time_factor", float),
        ),
    ]
    if flag(arguments, "use_rviz") and not flag(arguments, "headless"):
        actions.append(include("rviz", arguments, use_sim_time="true"))
    return [GroupAction(actions)]


def generate_launch_description():
    return LaunchDescription([*local_discovery(), *describe(ARGUMENTS, simulation).entities])
