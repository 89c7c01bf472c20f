"""Plan on any occupancy grid: what `solve` and the planner node share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.grid import OccupancyGrid, Origin, cell_under, locate_maze
from micromouse.maze.walls import OPEN, Maze
from micromouse.planning import planners
from micromouse.planning.catalogue import Options
from micromouse.planning.grid.in_maze import plan_in_maze
from micromouse.planning.grid.inflated_map import InflatedMap, Mask
from micromouse.planning.grid.on_pixels import COMPILED, inflate_for, plan_on_pixels
from micromouse.planning.grid.request import START, GridRequest
from micromouse.planning.result import Plan, PlanStatus
from micromouse.robot.description import Robot

_FAR = 1e12  # metres
_SPLIT, _MOST_TO_SPLIT = 3, 2048  # parts of a pixel's side, and pixels of a map's side


class GridPlanner:
    """Make one for each map: it keeps what it works out about that map."""

    def __init__(self, grid: OccupancyGrid, robot: Robot, unknown_is_free: bool = False) -> None:
        self.grid, self.robot, self.unknown_is_free = grid, robot, unknown_is_free

    @cached_property
    def maze(self) -> tuple[Maze, Origin] | None:
        """The maze of the robot's pitch that the grid pictures, and its south-west post's pose."""
        if not self.robot.cell:
            return None
        found = locate_maze(self.grid, self.robot.cell, self.robot.wall)
        if found and self.unknown_is_free:
            optimistic = found[0].assuming(OPEN)
            optimistic.lattice[::2, ::2] = found[0].lattice[::2, ::2] != OPEN  # unseen posts stand
            return optimistic, found[1]
        return found

    @cached_property
    def inflated(self) -> InflatedMap:
        return inflate_for(self.grid, self.robot, self.unknown_is_free)

    @property
    def free(self) -> Mask:
        """The pixels at whose centre the robot fits."""
        return self.inflated.free

    def plan(
        self,
        planner: str,
        start: Sequence[float],
        goals: Sequence[Sequence[float]],
        tolerance: float = 0.0,
        options: Options | None = None,
    ) -> Plan:
        """From (x, y) or (x, y, yaw) to the nearest goal, in metres in the map's frame.

        If no goal can be reached, the route may end up to `tolerance` from one.
        """
        try:
            planners.check_name(planner)
        except InputError as error:
            return Plan(PlanStatus.UNKNOWN_PLANNER, str(error))
        here, ends = (start[0], start[1]), [(goal[0], goal[1]) for goal in goals]
        if not ends or not (np.abs([*start, *np.ravel(ends)]) < _FAR).all():
            return Plan(PlanStatus.INVALID, "a start and a goal are needed, in finite numbers")
        if not tolerance >= 0:
            return Plan(PlanStatus.INVALID, f"the tolerance cannot be {tolerance:g}")
        request = GridRequest(
            self.grid,
            self.robot,
            self.unknown_is_free,
            planner,
            options,
            start=here,
            facing=start[2] if len(start) > 2 else None,
            goals=ends,
            tolerance=min(tolerance, _FAR),
        )
        if refusal := request.refusal(here, START):
            return refusal
        try:
            if self.maze and self.maze[0].contains(cell_under(here, self.maze[1], self.robot.cell)):
                return plan_in_maze(request, *self.maze)
            return self._plan_on_pixels(request)
        except InputError as error:
            return Plan(PlanStatus.INVALID, str(error))

    def _plan_on_pixels(self, request: GridRequest) -> Plan:
        """A passage may fit the robot and yet at no pixel's centre, so look again more closely."""
        grid = self.grid
        if (
            grid.in_blocks
            or max(grid.data.shape) > _MOST_TO_SPLIT
            or request.planner not in COMPILED
        ):
            return plan_on_pixels(request, self.inflated)
        plan = plan_on_pixels(replace(request, tolerance=0.0), self.inflated)
        if plan.found:
            return plan
        plan = plan_on_pixels(replace(request, grid=self._finer.grid), self._finer.inflated)
        cells = plan.cells // _SPLIT
        return replace(plan, cells=cells[np.diff(cells, axis=0, prepend=-1).any(axis=1)])

    @cached_property
    def _finer(self) -> "GridPlanner":
        data = self.grid.data.repeat(_SPLIT, 0).repeat(_SPLIT, 1)
        grid = replace(self.grid, data=data, resolution=self.grid.resolution / _SPLIT)
        return GridPlanner(grid, self.robot, self.unknown_is_free)


def warm_up(robot: Robot, planner: str = "fastest") -> None:
    """Compile or load what a planner needs on a grid that is no maze."""
    blocked = np.zeros((5, 5), np.bool_)
    blocked[:4, 2] = True
    small = replace(robot, front=0.05, rear=0.05, width=0.1, corner_radius=0.0, margin=0.0)
    GridPlanner(OccupancyGrid.from_blocks(blocked), small).plan(planner, (0, 0), [(9, 0)], 5.0)
