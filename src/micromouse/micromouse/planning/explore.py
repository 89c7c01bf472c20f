"""Explore for the fastest route: look only where the speed run could gain.

With unknown walls taken as open, the fastest route is the best that the speed run could be. With
them closed, it is what the robot can already drive. While the first is much quicker than the
second, it crosses an unknown wall, and the robot goes to look at the nearest.
"""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from micromouse.maze.walls import OPEN, UNKNOWN, Cell, Maze
from micromouse.planning.route import fastest_route
from micromouse.planning.speed_run import run_out
from micromouse.planning.travel import Places, places, travel
from micromouse.robot import Robot

WORTHWHILE = 1.01  #: the least gain that is worth a look
HOME_GAMBLE = 8  #: there is nothing to learn on the way home, so an unknown wall is only a risk


class Stage(Enum):
    GOAL = "searching for the goal"
    PROVE = "looking for a faster route"
    HOME = "returning to the start"


@dataclass(frozen=True)
class Step:
    stage: Stage
    cells: list[Cell]  #: from the robot's own, and perhaps through unknown walls; none if no route


def explore(maze: Maze, robot: Robot, cell: Cell, heading: int, reached_goal: bool) -> Step:
    """Where to go next. Ask again whenever the map changes, or the cells run out."""
    if not reached_goal:
        return Step(Stage.GOAL, travel(maze, cell, heading, places(maze.goals)))
    walls = walls_that_matter(maze, robot)
    if len(walls) and (cells := travel(maze, cell, heading, walls)):
        return Step(Stage.PROVE, cells)
    return Step(Stage.HOME, travel(maze, cell, heading, places((maze.start,)), HOME_GAMBLE))


def walls_that_matter(maze: Maze, robot: Robot) -> Places:
    """The unknown walls on the best route that there could be; none if it would gain too little."""
    hopeful = maze.assuming(OPEN)
    best, known = fastest_route(hopeful, robot), fastest_route(maze, robot)
    if best is None or (known is not None and known.time <= WORTHWHILE * best.time):
        return np.empty((0, 2), np.int64)
    cells = np.array([*best.cells, *run_out(hopeful, best.cells)])
    walls = (cells[1:] + cells[:-1] + 1)[:, ::-1]
    return walls[maze.lattice[walls[:, 0], walls[:, 1]] == UNKNOWN]
