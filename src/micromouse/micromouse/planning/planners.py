"""Plan on a known maze with any planner, by name: what `solve` and the planner node share."""

import time
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from micromouse.errors import InputError
from micromouse.maze.geometry import path_length
from micromouse.maze.walls import OPEN, Maze
from micromouse.planning.catalogue import PLANNERS, TIMED, Options
from micromouse.planning.cells.astar import Ints, astar
from micromouse.planning.cells.flood import UNREACHABLE, flood, flood_route
from micromouse.planning.cells.maze_problem import maze_of_blocks
from micromouse.planning.cells.stepwise import search_cells
from micromouse.planning.speed_run import SpeedRun
from micromouse.planning.stop_and_turn import stop_and_turn, stop_and_turn_along, stop_and_turn_time
from micromouse.robot.description import Robot
from micromouse.search import Outcome
from micromouse.trajectory.trajectory import YAW, X

__all__ = ["PLANNERS", "Options", "Outcome", "Plan", "plan", "plan_on_blocks", "warm_up"]

MESSAGES = {
    Outcome.FOUND: "found a route",
    Outcome.NONE_EXISTS: "no route from the start to the goal",
    Outcome.CUT_OFF: "cut off at the limit on nodes or depth; a route may exist",
    Outcome.STUCK: "stuck where this planner sees no way on; a route may exist",
}
_DEFAULTS = Options()


@dataclass(frozen=True, eq=False)
class Plan:
    outcome: Outcome
    cells: Ints  #: (x, y) from the start to the first goal cell; none unless found
    expanded: int
    largest_frontier: int | None  #: None if the planner does not count it
    planning_time: float = 0.0  #: seconds
    line: SpeedRun | None = None  #: the planner's own trajectory, if it makes one
    maze: Maze | None = field(default=None, repr=False)
    robot: Robot | None = field(default=None, repr=False)

    @property
    def found(self) -> bool:
        return self.outcome is Outcome.FOUND

    @property
    def message(self) -> str:
        return MESSAGES[self.outcome]

    @property
    def moves(self) -> int:
        return max(len(self.cells) - 1, 0)

    @property
    def length(self) -> float:
        """Metres, or blocks if there is no robot, as far as the middle of the first goal cell."""
        pitch = self.robot.cell if self.robot else 1.0
        if self.line is None:
            return pitch * path_length(self.cells)
        inside = np.searchsorted(self.line.t, self.line.time)
        middle = (self.cells[-1] + 0.5) * pitch
        return path_length(np.vstack((self.line.table[:inside, X:YAW], middle)))

    @cached_property
    def run(self) -> SpeedRun | None:
        """The planner's own line, or else stop-and-turn along the cells."""
        if self.line is None and self.maze and self.robot and self._drivable():
            return stop_and_turn_along(self.maze, self.robot, self.cells)
        return self.line

    @cached_property
    def time(self) -> float | None:
        """Seconds from rest until `run` enters the goal."""
        if self.line is None and self.maze and self.robot and self._drivable():
            return stop_and_turn_time(self.maze, self.robot, self.cells)  # with no samples made
        return self.line.time if self.line else None

    def _drivable(self) -> bool:
        """A diagonal step goes through the place of a post."""
        return self.found and bool((abs(np.diff(self.cells, axis=0)).sum(axis=1) == 1).all())


def plan(
    maze: Maze, robot: Robot, planner: str = "fastest", options: Options | None = None
) -> Plan:
    """Unknown walls count as present."""
    check_name(planner)
    began = time.perf_counter()
    if planner in TIMED:
        made = _plan_timed(maze, robot, planner)
    else:
        made = _plan_cells(maze, planner, options or _DEFAULTS)
    return replace(made, planning_time=time.perf_counter() - began, maze=maze, robot=robot)


def plan_on_blocks(
    free: NDArray[np.bool_],
    start: tuple[int, int],
    goals: list[tuple[int, int]],
    planner: str,
    options: Options | None = None,
) -> Plan:
    """Plan between (row, column) pairs of a grid. The plan's cells are (column, row)."""
    check_name(planner)
    if planner in TIMED:
        raise InputError(f"{planner} needs a maze, and this map is not one")
    began = time.perf_counter()
    maze = maze_of_blocks(free, start[::-1], [goal[::-1] for goal in goals])
    made = _plan_cells(maze, planner, options or _DEFAULTS)
    return replace(made, planning_time=time.perf_counter() - began)


def warm_up(robot: Robot, planner: str = "fastest") -> None:
    """Compile or load a planner's kernels, which would otherwise count as its first plan's time."""
    plan(Maze.filled(3, 3, OPEN, goals=[(2, 2)]), robot, planner)


def check_name(planner: str) -> None:
    if planner not in PLANNERS:
        raise InputError(f"there is no planner {planner!r}: choose from {', '.join(PLANNERS)}")


def _plan_timed(maze: Maze, robot: Robot, planner: str) -> Plan:
    if planner == "fastest":
        from micromouse.planning.fastest import fastest_trajectory  # slow to import

        line = fastest_trajectory(maze, robot)
    else:
        line = stop_and_turn(maze, robot)
    if line is None:
        return _complete([], 0, None)
    return Plan(Outcome.FOUND, line.cells, line.expanded, None, line=line)


def _plan_cells(maze: Maze, planner: str, options: Options) -> Plan:
    if planner == "flood":
        distances = flood(maze)
        wet = distances[distances != UNREACHABLE]
        return _complete(flood_route(maze, distances), len(wet), int(np.bincount(wet).max()))
    if planner == "astar" and not options.diagonal:
        return _complete(*astar(maze))
    result = search_cells(maze, planner, options)
    cells = np.array(result.states if result.found else [], np.int64).reshape(-1, 2)
    return Plan(result.outcome, cells, result.expanded, result.largest_frontier)


def _complete(cells: ArrayLike, expanded: int, largest_frontier: int | None) -> Plan:
    """The plan of a planner that finds a route whenever there is one."""
    route = np.array(cells, np.int64).reshape(-1, 2)
    outcome = Outcome.FOUND if len(route) else Outcome.NONE_EXISTS
    return Plan(outcome, route, expanded, largest_frontier)
