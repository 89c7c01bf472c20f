"""The navigation stack: mapper, planner, motion and race. Simulators and robots all include it."""

import json

from micromouse.errors import InputError
from micromouse.ros.conversions.course import course_parameters
from micromouse.ros.launching.actions import describe, recorder, robot_state_publisher, stack_nodes
from micromouse.ros.launching.arguments import STACK, chosen_maze, flag, number


def stack(arguments):
    if arguments["maze"]:
        course = course_parameters(chosen_maze(arguments))
    else:
        course = {"start": arguments["start"], "goal": arguments["goal"]}
    nodes = {
        "mapper": course | {"map": arguments["map"], "mapper": arguments["mapper"]},
        "planner": {"explorer": arguments["explorer"], "planner": arguments["planner"]},
        "motion": {"controller": arguments["controller"]},
        "race": {
            "autostart": flag(arguments, "autostart"),
            "hand_start": flag(arguments, "hand_start"),
            "runs": number(arguments, "runs"),
            "rules": arguments["rules"],
            "explorer": arguments["explorer"],  # so that it wins over a parameters file
        },
    }
    without = set(arguments["without"].replace(",", " ").split())
    if unknown := without - set(nodes):
        raise InputError(f"without:= takes any of {', '.join(nodes)}, not {min(unknown)!r}")
    nodes = {name: parameters for name, parameters in nodes.items() if name not in without}
    nodes |= json.loads(arguments["guests"])
    return [*recorder(arguments), *stack_nodes(arguments, nodes), *robot_state_publisher(arguments)]


def generate_launch_description():
    return describe(stack, [*STACK, "use_sim_time", "guests"])
