"""Flood fill, A* and the fastest run side by side on a known maze, with no robot."""

from micromouse.ros.arguments import COURSE, WINDOWS, chosen_maze
from micromouse.ros.course import course_parameters
from micromouse.ros.launching import describe, local_discovery, node, rviz_if_wanted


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
