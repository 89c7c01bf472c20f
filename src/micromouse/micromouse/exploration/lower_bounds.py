"""How quick a route through each wall could still be, kept up to date as walls are found.

A new wall can only slow routes down, so an old time is still a lower bound. That spares most of the
work: a survey leaves out the parts of the maze that were far too slow before, and need not be made
again until a time that the explorer relies on may have changed.
"""

import math
from dataclasses import replace

import numpy as np

from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Maze
from micromouse.planning.alternatives import Alternatives
from micromouse.planning.route.fastest_route import Route, fastest_route
from micromouse.planning.route.graph import Ints
from micromouse.planning.speed_run import run_out
from micromouse.robot.description import Robot

_RIVALS = 0.05  # the share of the best route's time that its rivals may lose, in a classic maze
_SLACK = 0.03  # the share by which the best may slow, before the whole maze is surveyed again


class LowerBounds:
    """The routes that there could be, with unknown walls taken as open."""

    def __init__(self, maze: Maze, robot: Robot) -> None:
        self._robot = robot
        # What a rival may lose is a few cells' time, so in a large maze it is a smaller share.
        self._within = 1 + _RIVALS * min(1, 16 / max(maze.width, maze.height))
        self._too_slow = np.zeros(maze.lattice.shape, bool)  # walls on no route within the horizon
        self._horizon = 0.0
        self.maze = maze
        self.best: Route | None = None  #: as of the last survey
        self.times = np.empty(0)  #: of the best route through each wall; infinite beyond the rivals
        self.exact_below = 0.0  #: any time from here up is only a lower bound
        self.survey()

    def update(self, maze: Maze) -> bool:
        """Take up a newer map. False if it contradicts the last, or is of another course."""
        last = self.maze
        if _course(maze) != _course(last):
            return False
        changed = np.flatnonzero(maze.lattice != last.lattice)
        if (last.lattice.flat[changed] != UNKNOWN).any():
            return False
        walls = changed[maze.lattice.flat[changed] == WALL]
        self.maze, self.exact_below = maze, self.times.flat[walls].min(initial=self.exact_below)
        return True

    def survey(self) -> None:
        """Make every time exact."""
        found = Alternatives(self._narrowed(OPEN), self._robot, self._within)
        if found.best and found.best.time * self._within <= self._horizon:
            times = found.wall_times()
        else:
            found = Alternatives(self.maze.assuming(OPEN), self._robot, self._within + _SLACK)
            times = found.wall_times()
            self._horizon = found.best.time * (self._within + _SLACK) if found.best else 0.0
            self._too_slow = np.isinf(times)
            for x, y in self.maze.goals:  # the room to brake in is no part of a route
                self._too_slow[2 * y : 2 * y + 3, 2 * x : 2 * x + 3] = False
        if found.best:
            times[times > found.best.time * self._within] = math.inf
            times[walls_along(self.maze, found.best.cells)] = found.best.time
        self.best, self.times, self.exact_below = found.best, times, math.inf

    def time_to_beat(self) -> float:
        """That of the best route known to be open, unless it is far slower than the rivals."""
        known = fastest_route(self._narrowed(UNKNOWN), self._robot)
        return known.time if known else math.inf

    def _narrowed(self, unknown: int) -> Maze:
        lattice = self.maze.assuming(unknown).lattice
        lattice[self._too_slow] = WALL
        return replace(self.maze, lattice=lattice)


def walls_along(maze: Maze, cells: Ints) -> tuple[Ints, Ints]:
    """The lattice's rows and columns for the walls that a route crosses, and may brake across."""
    cells = np.vstack((cells, *run_out(maze.assuming(OPEN), cells)))
    columns, rows = (cells[1:] + cells[:-1] + 1).T
    return rows, columns


def _course(maze: Maze) -> tuple[object, ...]:
    return maze.lattice.shape, maze.start, maze.heading, maze.goals
