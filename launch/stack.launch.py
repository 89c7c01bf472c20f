"""The navigation stack: mapper, planner, motion and race. Simulators and robots all include it."""

from micromouse.ros.conversions.course import course_parameters
from micromouse.ros.launching.actions import describe, node
from micromouse.ros.launching.arguments import STACK, chosen_maze, flag, number


def stack(arguments):
    if arguments["maze"]:
        course = course_parameters(chosen_maze(arguments))
    else:
        course = {"start": arguments["start"], "goal": arguments["goal"]}
    contest = {"autostart": flag(arguments, "autostart"), "runs": number(arguments, "runs")}
    return [
        node("mapper", arguments, **course, map=arguments["map"]),
        node("planner", arguments),
        node("motion", arguments),
        node("race", arguments, **contest),
    ]


def generate_launch_description():
    return describe(stack, [*STACK, "use_sim_time"])
