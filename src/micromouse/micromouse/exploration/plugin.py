"""The explorer's plug-in interface: what a user writes, and the guard that stands round it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

from micromouse.maze.walls import Cell, Maze
from micromouse.planning.answers import checked_cells, lend
from micromouse.plugins.local import method_of
from micromouse.plugins.plugin import Plugin
from micromouse.plugins.registry import EXPLORER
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


class _Adapter:
    def __init__(self, found: Any) -> None:
        self._next_cells = method_of(found, "next_cells")
        self._brief = getattr(getattr(self._next_cells, "__self__", None), "brief", None)

    def wants_briefing(self) -> bool:
        return self._brief is not None

    def ask(self, briefing: Any, maze: Maze, cell: Cell, heading: int) -> list[Cell]:
        if self._brief and briefing:
            self._brief(*briefing)
        return checked_cells(self._next_cells(lend(maze), cell, heading), maze, cell)


class _MmsAdapter(_Adapter):
    """The host of an mms algorithm has its own checks and time limits."""

    def ask(self, briefing: Any, maze: Maze, cell: Cell, heading: int) -> list[Cell]:
        assert self._brief
        self._brief(*briefing)
        return self._next_cells(maze, cell, heading)


class GuardedExplorer:
    """An `Explorer` whose answers have been checked. Any fault of the user's raises `Failure`."""

    def __init__(self, choice: Any) -> None:
        if EXPLORER.is_command(choice):
            self._plugin = Plugin(EXPLORER, choice, None, _MmsAdapter)
        else:
            self._plugin = Plugin(EXPLORER, choice, _LIMIT, _Adapter)
        self._briefing: tuple[Robot, list[Cell]] | None = None

    def brief(self, robot: Robot, trail: Sequence[Cell]) -> None:
        """Keep the briefing, to send with the next question."""
        if self._wants_briefing:
            self._briefing = robot, list(trail)

    def next_cells(self, maze: Maze, cell: Cell, heading: int) -> list[Cell]:
        return self._plugin.call("ask", self._briefing, maze, cell, heading)

    @cached_property
    def _wants_briefing(self) -> bool:
        return self._plugin.call("wants_briefing")
