"""A contest in the embedded simulator, with the same nodes that drive a real robot."""

import json

from launch.actions import GroupAction
from launch_ros.actions import SetRemap

from micromouse.ros.launching.actions import (
    describe,
    include,
    local_discovery,
    node,
    recorder,
    rviz_if_wanted,
)
from micromouse.ros.launching.arguments import SIMULATION, STACK, WINDOWS, flag, number


def simulation(arguments):
    sim = {name: arguments[name] for name in ("maze", "start", "goal", "conditions", "trace")}
    sim["seed"], sim["use_sim_time"] = number(arguments, "seed"), False
    sim["real_time_factor"] = number(arguments, "real_time_factor", float)
    # Unthrottled, most of the time would go in waking another process twice a tick.
    joins = sim["real_time_factor"] == 0 and flag(arguments, "use_composition")
    guests = json.dumps({"sim": sim} if joins else {})
    actions = [
        SetRemap("/clock", "clock"),  # a robot in a namespace has a clock of its own
        *recorder(arguments | {"use_sim_time": "true"}, "sim"),
        include("stack", arguments, use_sim_time="true", record="", guests=guests),
        *([] if joins else [node("sim", arguments, **sim)]),
        *rviz_if_wanted(arguments, use_sim_time="true"),
    ]
    return [local_discovery(arguments), GroupAction(actions)]


def generate_launch_description():
    names = [*STACK, *SIMULATION, "conditions", *WINDOWS]
    return describe(simulation, names, maze="classic-1", autostart="true")
