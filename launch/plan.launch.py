"""Flood fill, A* and the fastest run side by side on a known maze, with no robot."""

from micromouse.ros.conversions.course import course_parameters
from micromouse.ros.launching.actions import describe, local_discovery, node, rviz_if_wanted
from micromouse.ros.launching.arguments import COURSE, WINDOWS, chosen_maze


def preview(arguments):
    course = course_parameters(chosen_maze(arguments))
    return [
        local_discovery(arguments),
        node("mapper", arguments, **course, map=arguments["maze"]),
        node("planner", arguments, preview=True),
        *rviz_if_wanted(arguments, with_robot="false"),
    ]


def generate_launch_description():
    return describe(preview, [*COURSE, "discovery", *WINDOWS], maze="classic-1", use_rviz="true")
