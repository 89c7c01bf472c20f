"""The navigation stack: mapper, planner, motion and race. Simulators and robots all include it."""

from micromouse.ros.conversions.course import course_parameters
from micromouse.ros.launching.actions import describe, robot_state_publisher, stack_nodes
from micromouse.ros.launching.arguments import STACK, chosen_maze, flag, number


def stack(arguments):
    if arguments["maze"]:
        course = course_parameters(chosen_maze(arguments))
    else:
        course = {"start": arguments["start"], "goal": arguments["goal"]}
    nodes = {
        "mapper": course | {"map": arguments["map"]},
        "planner": {},
        "motion": {},
        "race": {
            "autostart": flag(arguments, "autostart"),
            "hand_start": flag(arguments, "hand_start"),
            "runs": number(arguments, "runs"),
        },
    }
    return [*stack_nodes(arguments, nodes), *robot_state_publisher(arguments)]


def generate_launch_description():
    return describe(stack, [*STACK, "use_sim_time"])
