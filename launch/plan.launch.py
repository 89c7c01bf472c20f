"""Flood fill, A* and the fastest run side by side on a known maze, with no race."""

from micromouse.maze.geometry import cell_pose
from micromouse.robot.reader import load_robot
from micromouse.ros.conversions.course import course_parameters
from micromouse.ros.launching.actions import (
    describe,
    local_discovery,
    recorder,
    robot_state_publisher,
    rviz_if_wanted,
    stack_nodes,
)
from micromouse.ros.launching.arguments import COURSE, PROCESSES, WINDOWS, chosen_maze


def preview(arguments):
    maze = chosen_maze(arguments)
    start = cell_pose(maze.start, maze.heading, load_robot(arguments["robot"]).cell)
    nodes = {
        "mapper": course_parameters(maze) | {"map": arguments["maze"]},
        "planner": {"preview": True},
    }
    return [
        local_discovery(arguments),
        *recorder(arguments, "planner"),
        *stack_nodes(arguments, nodes),
        *robot_state_publisher(arguments, standing_at=start),
        *rviz_if_wanted(arguments),
    ]


def generate_launch_description():
    names = [*COURSE, *PROCESSES, "discovery", "record", *WINDOWS]
    return describe(preview, names, maze="classic-1", use_rviz="true")
