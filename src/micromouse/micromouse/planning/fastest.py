"""The fastest speed run."""

from micromouse.maze.walls import Maze
from micromouse.planning.speed_run import SpeedRun
from micromouse.planning.stop_and_turn import stop_and_turn
from micromouse.robot import Robot


def fastest_trajectory(maze: Maze, robot: Robot) -> SpeedRun | None:
    """The quickest safe run from the start to the goal, or None if there is no route."""
    return stop_and_turn(maze, robot)
