"""The navigation stack: mapper, planner, motion and race. Simulators and robots all include it."""

from micromouse.ros.course import course_parameters
from micromouse.ros.launching import STACK_ARGUMENTS, chosen_maze, describe, flag, node, number

ARGUMENTS = {
    **STACK_ARGUMENTS,
    "use_sim_time": ("false", "Take the time from /clock"),
    "enable_stamped_cmd_vel": ("", "true for TwistStamped and false for Twist"),
}


def stack(arguments):
    if arguments["maze"]:
        course = course_parameters(chosen_maze(arguments))
    else:
        course = {"start": arguments["start"], "goal": arguments["goal"]}
    stamped = None
    if arguments["enable_stamped_cmd_vel"]:
        stamped = flag(arguments, "enable_stamped_cmd_vel")
    contest = {"autostart": flag(arguments, "autostart"), "runs": number(arguments, "runs")}
    clock = {"use_sim_time": flag(arguments, "use_sim_time")}
    return [
        node("mapper", arguments, **clock, **course, map=arguments["map"]),
        node("planner", arguments, **clock),
        node("motion", arguments, **clock, enable_stamped_cmd_vel=stamped),
        node("race", arguments, **clock, **contest),
    ]


def generate_launch_description():
    return describe(ARGUMENTS, stack)
