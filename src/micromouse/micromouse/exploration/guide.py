"""Between an explorer and the wheels: when to ask it, and what to do once it has finished.

The robot plans again at every cell and every new wall, but an explorer may have a memory. So the
guide keeps its last answer, asks only when that is out of date, and never goes back on a question:
the robot enters every cell that the explorer was asked about, in that order.
"""

from itertools import pairwise
from typing import Any, NamedTuple

from micromouse.exploration.explorer import Stage, go_home
from micromouse.exploration.move_costs import move_costs
from micromouse.exploration.plugin import GuardedExplorer
from micromouse.faults import Cause, Failure, Fault
from micromouse.maze.walls import STEPS, UNKNOWN, Cell, Maze, heading_between, neighbour
from micromouse.planning.cells.flood import TURNS, UNREACHABLE, flood
from micromouse.planning.cells.walkers import NoRoute
from micromouse.plugins.registry import EXPLORER
from micromouse.robot.description import Robot

_HORIZON = 128  # cells of an answer that are driven at a time
_MOST_QUESTIONS = 4  # in a row
_IDLE_MOVES, _IDLE_LAPS = 1000, 4  # with no new wall seen: both so many, and so many for each cell


class Way(NamedTuple):
    stage: Stage
    cells: list[Cell]  #: from the robot's own, and perhaps through unknown walls
    early: bool  #: the robot may turn back without entering the first


class Guide:
    """Make one for each race."""

    def __init__(self, choice: Any, robot: Robot) -> None:
        found = EXPLORER.find(choice)() if EXPLORER.is_built_in(choice) else GuardedExplorer(choice)
        self._explorer: Any = found
        self.is_stateless: bool = getattr(found, "stateless", False)  #: the explorer has no memory
        self._robot = robot
        self._walk: list[Cell] = []  # the trail, and then the last answer
        self._asked = 0  # the index in the walk of the last question's cell
        self._maze: Maze | None = None  # of that question
        self._learnt = 0  # the index at which the map last changed
        self._ended = False

    def way(self, maze: Maze, trail: list[Cell], entered: int, heading: int) -> Way:
        """Where to go from the trail's last cell. Raises NoRoute, Stuck or Failure.

        The robot has `entered` so many of the trail's cells, and cannot stop before the rest.
        """
        been_there = not set(maze.goals).isdisjoint(trail[:entered])
        if self.is_stateless:
            self._explorer.brief(self._robot, trail)
            cells = self._explorer.next_cells(maze, trail[-1], heading)
            if not cells:
                return self._home(maze, trail[-1:], heading, been_there)
            return Way(self._explorer.stage, cells, been_there or trail[-1] not in maze.goals)

        here = len(trail) - 1
        if self._walk[: len(trail)] != trail or not _is_open(
            maze, self._walk[here : self._asked + 1]
        ):
            self._walk, self._asked, self._maze = trail, here, None  # it was stopped, or misled
        if self._ended and not _has_route(maze, maze.start):
            self._ended = False
        if not self._ended:
            self._catch_up(maze, here, heading)
        cells = self._walk[here : here + _HORIZON]
        if self._ended:
            return self._home(maze, cells, heading, been_there and len(cells) == 1)
        return Way(Stage.PROVE if been_there else Stage.GOAL, cells, False)

    def _catch_up(self, maze: Maze, here: int, heading: int) -> None:
        if maze is not self._maze and maze != self._maze:
            if not _has_route(maze, self._walk[here], unknown_is_open=True):
                raise NoRoute
            self._learnt = here
            self._ask(maze, max(here, self._asked), heading)
        elif here - self._learnt > max(_IDLE_MOVES, _IDLE_LAPS * maze.width * maze.height):
            moves = here - self._learnt
            raise _blame(f"has made {moves:,} moves with nothing new to see: return [] to end")
        # To take a corner without stopping, the robot has to know of it a cell beforehand.
        for _ in range(_MOST_QUESTIONS):
            ahead = self._walk[here : here + 3]
            if self._ended or len(ahead) > 2 or not _is_open(maze, ahead):
                return
            self._ask(maze, len(self._walk) - 1, heading)
        if not self._ended and len(self._walk) == here + 1:
            raise _blame(f"stays in {self._walk[here]}: give it a next cell, or return [] to end")

    def _ask(self, maze: Maze, index: int, heading: int) -> None:
        trail = self._walk[: index + 1]
        cell = trail[-1]
        # The robot may have spun to look at a wall, which a rule such as "left first" must not see.
        if index == 0 and cell == maze.start:
            heading = maze.heading
        elif (step := (cell[0] - trail[index - 1][0], cell[1] - trail[index - 1][1])) in STEPS:
            heading = STEPS.index(step)
        self._explorer.brief(self._robot, trail)
        cells = self._explorer.next_cells(maze, cell, heading)
        sides = [(heading + turn) % 4 for turn in TURNS]
        unseen = [side for side in sides if maze.wall(cell, side) == UNKNOWN]
        if len(cells) == 1 and unseen:  # it is waiting for the sensors
            cells = [cell, neighbour(cell, unseen[0])]
        if not cells and not _has_route(maze, maze.start):
            hint = f", while {len(unseen)} of that cell's walls were still unknown" * bool(unseen)
            raise _blame(f"ended the search in {cell} with no route to the goal{hint}")
        self._walk, self._asked, self._maze = trail + cells[1:], index, maze
        self._ended = not cells

    def _home(self, maze: Maze, cells: list[Cell], heading: int, early: bool) -> Way:
        """Through these cells, and on to the start."""
        if len(cells) > 1:
            heading = heading_between(*cells[-2:])
        home = go_home(maze, move_costs(self._robot), cells[-1], heading).cells
        if not home or not _has_route(maze, maze.start, unknown_is_open=True):
            raise NoRoute
        return Way(Stage.HOME, cells[:-1] + home, early)


def _has_route(maze: Maze, cell: Cell, unknown_is_open: bool = False) -> bool:
    return bool(flood(maze, unknown_is_open)[cell[1], cell[0]] != UNREACHABLE)


def _is_open(maze: Maze, cells: list[Cell]) -> bool:
    return all(b in dict(maze.exits(a)).values() for a, b in pairwise(cells))


def _blame(problem: str) -> Failure:
    return Failure(Fault(Cause.BAD_ANSWER, f"the explorer {problem}"))
