"""Explore for the fastest route: look only where the speed run could gain.

With unknown walls taken as open, the fastest route is the best that the speed run could be. With
them closed, it is what the robot can already drive. While some route through unknown walls might
beat that, the robot goes to look at them.
"""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from micromouse.maze.walls import OPEN, UNKNOWN, Cell, Maze
from micromouse.planning.alternatives import Alternatives
from micromouse.planning.flood import flood
from micromouse.planning.route import fastest_route
from micromouse.planning.speed_run import run_out
from micromouse.planning.travel import MOVE, Places, places, travel
from micromouse.robot import Robot

#: A route is worth a look unless it is priced this much slower than the best one known. The aim is
#: to miss no gain of 1%, and the prices of two routes can be out by 2% between them.
WORTH_A_LOOK = 1.01
HOME_GAMBLE = 3 * MOVE  #: with nothing left to learn, an unknown wall is only a risk
_CURIOSITY = -3  # of two equal ways, take the one that shows more

# The best route often proves blocked, so its rivals' walls are worth a look in passing, and it
# saves coming back to look first at those far from home. Both are handicaps, in moves.
_RIVALS = 1.06  # times the best route's time, at most
_PER_LOSS = 400  # for each share of that time lost
_PER_MOVE = 0.4  # for each move nearer home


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
    if len(walls) and (cells := travel(maze, cell, heading, walls, _CURIOSITY)):
        return Step(Stage.PROVE, cells)
    return go_home(maze, cell, heading)


def go_home(maze: Maze, cell: Cell, heading: int) -> Step:
    return Step(Stage.HOME, travel(maze, cell, heading, places((maze.start,)), HOME_GAMBLE))


def walls_that_matter(maze: Maze, robot: Robot) -> Places:
    """The unknown walls on the best routes that there could be; none once those are all known."""
    hopeful = maze.assuming(OPEN)
    best, known = fastest_route(hopeful, robot), fastest_route(maze, robot)
    if best is None or best.time == 0:
        return np.empty((0, 3), np.int64)
    within = min(_RIVALS, WORTH_A_LOOK * known.time / best.time) if known else _RIVALS
    times = Alternatives(hopeful, robot, within).wall_times()
    cells = np.array([*best.cells, *run_out(hopeful, best.cells)])  # it needs room to brake, too
    columns, rows = (cells[1:] + cells[:-1] + 1).T
    times[rows, columns] = best.time
    rows, columns = np.nonzero((maze.lattice == UNKNOWN) & np.isfinite(times))
    from_home = flood(replace(hopeful, goals=(maze.start,)))[rows // 2, columns // 2]
    handicap = _PER_LOSS * (times[rows, columns] / best.time - 1) + _PER_MOVE * (
        from_home.max(initial=0) - from_home
    )
    return np.column_stack((rows, columns, np.maximum(MOVE * handicap, 0).astype(np.int64)))
