"""What `solve` and `explain` are asked: a map with its start and goal, a robot, and options."""

from dataclasses import dataclass

from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import Maze
from micromouse.planning.catalogue import Options
from micromouse.robot.description import Robot


@dataclass(frozen=True)
class Query:
    name: str  #: of the file, fit to print
    world: Maze | OccupancyGrid
    robot: Robot
    options: Options
    unknown_is_free: bool = False  #: on a grid; a maze has had its unknown walls opened
    timed: bool = True  #: False if only the robot's size is known, and not its limits
