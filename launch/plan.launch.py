"""Flood fill, A* and the fastest run side by side on a known maze, with no robot."""

from launch import LaunchDescription

from micromouse.ros.course import course_parameters
from micromouse.ros.launching import (
    STACK_ARGUMENTS,
    chosen_maze,
    describe,
    flag,
    include,
    local_discovery,
    node,
)

ARGUMENTS = {
    **{n: STACK_ARGUMENTS[n] for n in ("namespace", "params_file", "robot", "start", "goal")},
    "maze": ("classic-1", "A maze file or bundled name"),
    "use_rviz": ("true", "Open RViz"),
    "headless": ("false", "Open no window, whatever use_rviz says"),
}


def preview(arguments):
    course = course_parameters(chosen_maze(arguments))
    actions = [
        node("mapper", arguments, **course, map=arguments["maze"]),
        node("planner", arguments, preview=True),
    ]
    if flag(arguments, "use_rviz") and not flag(arguments, "headless"):
        actions.append(include("rviz", arguments, with_robot="false"))
    return actions


def generate_launch_description():
    return LaunchDescription([*local_discovery(), *describe(ARGUMENTS, preview).entities])
