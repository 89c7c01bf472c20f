"""The explorer's plug-in interface: what a user writes, and the guard that stands round it."""

from collections.abc import Sequence
from typing import Any, Protocol

from micromouse.maze.walls import Cell, Maze
from micromouse.planning.answers import checked_cells, lend
from micromouse.plugins.guard import Guard
from micromouse.robot.description import Robot

_LIMIT = 5.0  # s for one answer


class Explorer(Protocol):
    """It may also have `brief(robot, trail)`, which is called before each question.

    `trail` is every cell of the search so far, and ends with the one that the question is about.
    """

    def next_cells(self, maze: Maze, cell: Cell, heading: int) -> Sequence[Cell]:
        """The cells to go through, beginning with `cell`; `[]` ends the search.

        `maze` is the map so far, and `heading` the way on which the robot enters `cell`. The cells
        may cross unknown walls. It is asked again when the map changes or the cells run out.
        """


class GuardedExplorer:
    """An `Explorer` whose answers have been checked. Any fault of the user's raises `Failure`."""

    def __init__(self, found: Any) -> None:
        self._guard = Guard("the explorer", _LIMIT)
        self._next_cells = self._guard.method(found, "next_cells")
        self._brief = getattr(getattr(self._next_cells, "__self__", None), "brief", None)

    def brief(self, robot: Robot, trail: Sequence[Cell]) -> None:
        if self._brief:
            self._guard.call(self._brief, robot, list(trail))

    def next_cells(self, maze: Maze, cell: Cell, heading: int) -> list[Cell]:
        return self._guard.call(self._ask, maze, cell, heading)

    def _ask(self, maze: Maze, cell: Cell, heading: int) -> list[Cell]:
        return checked_cells(self._next_cells(lend(maze), cell, heading), maze, cell)
