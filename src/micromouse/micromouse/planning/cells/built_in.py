"""The planners that go cell by cell, as the registry names them. None of them needs the robot."""

import numpy as np
from numpy.typing import ArrayLike

from micromouse.maze.walls import Maze
from micromouse.planning.catalogue import Options
from micromouse.planning.cells.astar import astar
from micromouse.planning.cells.flood import UNREACHABLE, flood, flood_route
from micromouse.planning.cells.stepwise import search_cells
from micromouse.planning.result import Plan
from micromouse.search import Outcome

DEFAULTS = Options()


def by_flood(maze: Maze, robot: object, options: Options = DEFAULTS) -> Plan:
    distances = flood(maze)
    wet = distances[distances != UNREACHABLE]
    return complete(flood_route(maze, distances), len(wet), int(np.bincount(wet).max()))


def by_astar(maze: Maze, robot: object, options: Options = DEFAULTS) -> Plan:
    if options.diagonal:
        return step_by_step("astar", maze, robot, options)
    return complete(*astar(maze))


def step_by_step(name: str, maze: Maze, robot: object, options: Options = DEFAULTS) -> Plan:
    result = search_cells(maze, name, options)
    cells = np.array(result.states if result.found else [], np.int64).reshape(-1, 2)
    return Plan.of_search(result.outcome, cells, result.expanded, result.largest_frontier)


def complete(cells: ArrayLike, expanded: int = 0, largest_frontier: int | None = None) -> Plan:
    """The plan of a planner that finds a route whenever there is one."""
    route = np.array(cells, np.int64).reshape(-1, 2)
    outcome = Outcome.FOUND if len(route) else Outcome.NONE_EXISTS
    return Plan.of_search(outcome, route, expanded, largest_frontier)
