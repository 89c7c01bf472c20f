"""The bundled explorers, behind the same `next_cells` as a user's."""

from collections.abc import Sequence
from itertools import pairwise

from micromouse.exploration.explorer import Explorer, Stage
from micromouse.maze.walls import OPEN, STEPS, Cell, Maze, neighbour
from micromouse.planning.cells.walkers import WALKERS, NoRoute, Stuck
from micromouse.robot.description import Robot

_WALK_AHEAD = 32  # cells that a walker plans at a time


class Fastest:
    """Find the goal, prove the fastest route, and go home."""

    #: Its answers depend on the question alone. So it can be asked at any time, and the robot may
    #: turn back from a dead end without entering it.
    stateless = True

    def __init__(self) -> None:
        self._explorer: Explorer | None = None
        self._trail: Sequence[Cell] = ()
        self.stage = Stage.GOAL

    def brief(self, robot: Robot, trail: Sequence[Cell]) -> None:
        self._explorer, self._trail = self._explorer or Explorer(robot), trail

    def next_cells(self, maze: Maze, cell: Cell, heading: int) -> list[Cell]:
        assert self._explorer, "call brief first"
        reached = not set(maze.goals).isdisjoint(self._trail)
        step = self._explorer.step(maze, cell, heading, reached, _turned(self._trail, heading))
        self.stage = step.stage
        return [] if step.stage is Stage.HOME and cell == maze.start else step.cells


def _turned(trail: Sequence[Cell], heading: int) -> int:
    """The quarter turns to the left in the last cell but one, unless the robot has spun since."""
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(trail[-3:])]
    is_on_the_move = len(steps) == 2 and steps[0] in STEPS and steps[1] == STEPS[heading]
    return heading - STEPS.index(steps[0]) if is_on_the_move else 0


class Walking:
    """A textbook walker, which goes as far as the goal."""

    def __init__(self, name: str) -> None:
        self._walker = WALKERS[name]()
        self._trail: Sequence[Cell] = ()

    def brief(self, robot: Robot, trail: Sequence[Cell]) -> None:
        self._trail = trail

    def next_cells(self, maze: Maze, cell: Cell, heading: int) -> list[Cell]:
        """Up to the first wall that it has not seen. Raises NoRoute or Stuck."""
        if not set(maze.goals).isdisjoint(self._trail):
            return []
        trail, first = list(self._trail), len(self._trail) - 1
        while trail[-1] not in maze.goals and len(trail) - first < _WALK_AHEAD:
            try:
                heading = self._walker.choose(maze, trail, heading)
            except (NoRoute, Stuck):
                if len(trail) - 1 == first:
                    raise
                break
            trail.append(neighbour(trail[-1], heading))
            if maze.wall(trail[-2], heading) != OPEN:
                break
        return trail[first:]
