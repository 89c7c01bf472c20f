"""The fastest route through a known maze, as cells."""

from typing import NamedTuple

import numpy as np

from micromouse.maze.geometry import Floats
from micromouse.maze.walls import Maze
from micromouse.planning.cells.flood import cell_array
from micromouse.planning.route.costs import racing_costs
from micromouse.planning.route.graph import Ints, search
from micromouse.robot.description import Robot


class Route(NamedTuple):
    cells: Ints  #: (x, y) of each cell, from the start to the first goal cell
    time: float  #: seconds from rest until the goal is entered, by the table of costs
    expanded: int  #: states that the search expanded


def fastest_route(maze: Maze, robot: Robot) -> Route | None:
    """The quickest route for this robot, with diagonals if it fits them. None if there is none.

    The robot starts at rest in `maze.start`, facing `maze.heading`. Unknown walls count as present.
    """
    return cheapest_route(maze, racing_costs(robot, max(maze.lattice.shape) // 2))


def cheapest_route(maze: Maze, costs: Floats) -> Route | None:
    """The quickest route by any table of costs."""
    if maze.start in maze.goals:
        return Route(np.array([maze.start]), 0.0, 0)
    x, y = maze.start
    cells, time, expanded, _, _, _ = search(
        maze.lattice, cell_array(maze.goals), x, y, maze.heading, costs, False, 1.0
    )
    return Route(cells, time, expanded) if len(cells) else None
