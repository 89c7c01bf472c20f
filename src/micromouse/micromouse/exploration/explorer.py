"""Explore for the fastest route: look only where the speed run could gain.

With unknown walls taken as open, the fastest route is the best that the speed run could be. With
them closed, it is what the robot can already drive. While some route through unknown walls might
beat that, the robot goes to look at them. Costs settle most cases, and coarse lines the last few.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

import numpy as np

from micromouse.exploration.lower_bounds import LowerBounds, walls_along
from micromouse.exploration.move_costs import MOVE, MoveCosts, move_costs
from micromouse.exploration.travel import Places, places, travel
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
UNKNOWN_PENALTY = 3 * MOVE  #: with nothing left to learn, an unknown wall is only a risk
_EXPLORATION_BONUS = -MOVE // 10  # of two equal ways, take the one that shows more

# The best route often proves blocked, so its rivals' walls are worth a look in passing, and it
# saves coming back to look first at those far from home. Both are penalties, in moves.
_PER_LOSS = 350  # for each share of the best route's time that a rival loses
_PER_MOVE = 0.2  # for each move nearer home

#: The cells from the robot to the nearest of some places, given a penalty for each unknown wall
WayTo = Callable[[Places, int], list[Cell]]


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

    def __init__(self, robot: Robot, costs: MoveCosts | None = None) -> None:
        """`costs` are those of the search, if it is not the robot that drives it."""
        self._robot, self._costs = robot, move_costs(robot) if costs is None else costs
        self._bounds: LowerBounds | None = None
        self._promising: Ints | None = None  # a route whose line is quicker than its cost
        self._proved = False

    def step(
        self, maze: Maze, cell: Cell, heading: int, reached_goal: bool, turned: int = 0
    ) -> Step:
        """Where to go next. Ask again whenever the map changes, or the cells run out.

        `turned` is the quarter turns to the left in the cell before this one.
        """
        way_to = partial(travel, maze, self._costs, cell, heading, turned=turned)
        if not reached_goal:
            return Step(Stage.GOAL, way_to(places(maze.goals)))
        if self._bounds is None or not self._bounds.update(maze):
            self._bounds = LowerBounds(maze, self._robot)
            self._promising, self._proved = None, False
        if not self._proved:
            cells = _to_a_cheaper_route(self._bounds, way_to)
            if cells := cells or self._to_a_close_call(maze, way_to):
                return Step(Stage.PROVE, cells)
            self._proved = self._bounds.best is not None and self._promising is None
        return go_home(maze, self._costs, cell, heading, turned)

    def _to_a_close_call(self, maze: Maze, way_to: WayTo) -> list[Cell]:
        if self._promising is None or not _is_unsettled(maze, self._promising):
            self._promising = _promising_route(maze, self._robot)
        if self._promising is None:
            return []
        rows, columns = walls_along(maze, self._promising)
        walls = np.column_stack((rows, columns, np.zeros_like(rows)))
        return way_to(walls[maze.lattice[rows, columns] == UNKNOWN], _EXPLORATION_BONUS)


def go_home(maze: Maze, costs: MoveCosts, cell: Cell, heading: int, turned: int = 0) -> Step:
    home = places((maze.start,))
    return Step(Stage.HOME, travel(maze, costs, cell, heading, home, UNKNOWN_PENALTY, turned))


def _to_a_cheaper_route(bounds: LowerBounds, way_to: WayTo) -> list[Cell]:
    """The way across an unknown wall of some route that costs less than the best one known."""
    to_beat = bounds.time_to_beat() * (1 - 1e-9)  # an equal cost is a close call
    while True:
        walls = _walls_that_matter(bounds, to_beat)
        cells = way_to(walls, _EXPLORATION_BONUS) if len(walls) else []
        if cells:
            wall = wall_index(cells[-2], heading_between(*cells[-2:]))
            if bounds.times[wall] < bounds.exact_below:
                return cells
        elif bounds.exact_below == math.inf:
            return []
        bounds.survey()


def _walls_that_matter(bounds: LowerBounds, to_beat: float) -> Places:
    maze, best, times = bounds.maze, bounds.best, bounds.times
    if best is None or best.time == 0:
        return np.empty((0, 3), np.int64)
    matter = (maze.lattice == UNKNOWN) & (times < to_beat)
    rows, columns = np.unravel_index(np.flatnonzero(matter), matter.shape)
    from_home = flood(replace(maze, goals=(maze.start,)), True)[rows // 2, columns // 2]
    penalty = _PER_LOSS * (times[rows, columns] / best.time - 1) + _PER_MOVE * (
        from_home.max(initial=0) - from_home
    )
    return np.column_stack((rows, columns, np.maximum(MOVE * penalty, 0).astype(np.int64)))


def _promising_route(maze: Maze, robot: Robot) -> Ints | None:
    """A route through unknown walls that costs no less than the best known, yet is quicker."""
    optimistic = maze.assuming(OPEN)
    routes = close_calls(Alternatives(optimistic, robot, WITHIN))
    unsettled = [route for route in routes if _is_unsettled(maze, np.array(route))]
    if not unsettled or (known := quickest_route(maze, robot)) is None:
        return None
    trials, chosen = Trials(optimistic, robot, len(known.cells)), as_path(known.cells)
    for route in unsettled:
        if trials.saving(chosen, route) > WORTH_A_LOOK * known.time:
            return np.array(route)
    return None


def _is_unsettled(maze: Maze, cells: Ints) -> bool:
    walls = maze.lattice[walls_along(maze, cells)]
    return UNKNOWN in walls and WALL not in walls
