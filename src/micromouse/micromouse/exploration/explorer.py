"""Explore for the fastest route: look only where the speed run could gain.

With unknown walls taken as open, the fastest route is the best that the speed run could be. With
them closed, it is what the robot can already drive. While some route through unknown walls might
beat that, the robot goes to look at them. Prices settle most cases, and drafted lines the last few.
"""

import math
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from micromouse.exploration.lower_bounds import Prospects, walls_along
from micromouse.exploration.travel import MOVE, Places, places, travel
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Cell, Maze, heading_between, wall_index
from micromouse.planning.alternatives import Alternatives
from micromouse.planning.cells.flood import flood
from micromouse.planning.racing_line.detours import (
    WITHIN,
    Trials,
    as_path,
    close_calls,
    quickest_route,
)
from micromouse.planning.route.graph import Ints
from micromouse.robot.description import Robot

WORTH_A_LOOK = 0.007  #: the share of a run to be gained: 1%, less the error of a trial
HOME_GAMBLE = 3 * MOVE  #: with nothing left to learn, an unknown wall is only a risk
_CURIOSITY = -3  # of two equal ways, take the one that shows more

# The best route often proves blocked, so its rivals' walls are worth a look in passing, and it
# saves coming back to look first at those far from home. Both are handicaps, in moves.
_PER_LOSS = 400  # for each share of the best route's time that a rival loses
_PER_MOVE = 0.4  # for each move nearer home


class Stage(Enum):
    GOAL = "searching for the goal"
    PROVE = "looking for a faster route"
    HOME = "returning to the start"


@dataclass(frozen=True)
class Step:
    stage: Stage
    cells: list[Cell]  #: from the robot's own, and perhaps through unknown walls; none if no route


class Explorer:
    """It remembers only what it could work out again, so it may be given any map at any time."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._prospects: Prospects | None = None
        self._promising: Ints | None = None  # a route whose line is quicker than its price
        self._proved = False

    def step(self, maze: Maze, cell: Cell, heading: int, reached_goal: bool) -> Step:
        """Where to go next. Ask again whenever the map changes, or the cells run out."""
        if not reached_goal:
            return Step(Stage.GOAL, travel(maze, cell, heading, places(maze.goals)))
        if self._prospects is None or not self._prospects.update(maze):
            self._prospects = Prospects(maze, self._robot)
            self._promising, self._proved = None, False
        if not self._proved:
            cells = _to_a_cheaper_route(self._prospects, cell, heading)
            if cells := cells or self._to_a_close_call(maze, cell, heading):
                return Step(Stage.PROVE, cells)
            self._proved = self._prospects.best is not None and self._promising is None
        return go_home(maze, cell, heading)

    def _to_a_close_call(self, maze: Maze, cell: Cell, heading: int) -> list[Cell]:
        if self._promising is None or not _is_unsettled(maze, self._promising):
            self._promising = _promising_route(maze, self._robot)
        if self._promising is None:
            return []
        rows, columns = walls_along(maze, self._promising)
        walls = np.column_stack((rows, columns, np.zeros_like(rows)))
        return travel(
            maze, cell, heading, walls[maze.lattice[rows, columns] == UNKNOWN], _CURIOSITY
        )


def go_home(maze: Maze, cell: Cell, heading: int) -> Step:
    return Step(Stage.HOME, travel(maze, cell, heading, places((maze.start,)), HOME_GAMBLE))


def _to_a_cheaper_route(prospects: Prospects, cell: Cell, heading: int) -> list[Cell]:
    """The way across an unknown wall of some route that is priced below the best one known."""
    to_beat = prospects.time_to_beat() * (1 - 1e-9)  # an equal price is a close call
    while True:
        walls = _walls_that_matter(prospects, to_beat)
        cells = travel(prospects.maze, cell, heading, walls, _CURIOSITY) if len(walls) else []
        if cells:
            wall = wall_index(cells[-2], heading_between(*cells[-2:]))
            if prospects.times[wall] < prospects.exact_below:
                return cells
        elif prospects.exact_below == math.inf:
            return []
        prospects.survey()


def _walls_that_matter(prospects: Prospects, to_beat: float) -> Places:
    maze, best, times = prospects.maze, prospects.best, prospects.times
    if best is None or best.time == 0:
        return np.empty((0, 3), np.int64)
    matter = (maze.lattice == UNKNOWN) & (times < to_beat)
    rows, columns = np.unravel_index(np.flatnonzero(matter), matter.shape)
    from_home = flood(replace(maze, goals=(maze.start,)), True)[rows // 2, columns // 2]
    handicap = _PER_LOSS * (times[rows, columns] / best.time - 1) + _PER_MOVE * (
        from_home.max(initial=0) - from_home
    )
    return np.column_stack((rows, columns, np.maximum(MOVE * handicap, 0).astype(np.int64)))


def _promising_route(maze: Maze, robot: Robot) -> Ints | None:
    """A route through unknown walls that is priced no lower than the best known, yet is quicker."""
    hopeful = maze.assuming(OPEN)
    routes = close_calls(Alternatives(hopeful, robot, WITHIN))
    unsettled = [route for route in routes if _is_unsettled(maze, np.array(route))]
    if not unsettled or (known := quickest_route(maze, robot)) is None:
        return None
    trials, chosen = Trials(hopeful, robot, len(known.cells)), as_path(known.cells)
    for route in unsettled:
        if trials.saving(chosen, route) > WORTH_A_LOOK * known.time:
            return np.array(route)
    return None


def _is_unsettled(maze: Maze, cells: Ints) -> bool:
    walls = maze.lattice[walls_along(maze, cells)]
    return UNKNOWN in walls and WALL not in walls
