"""A query on an occupancy grid, handed to the grid planner."""

import time
from dataclasses import replace
from functools import partial

from micromouse.errors import InputError
from micromouse.maze.grid import OccupancyGrid, cell_under
from micromouse.maze.walls import Maze
from micromouse.planning import planners
from micromouse.planning.cells.maze_problem import maze_of_blocks
from micromouse.planning.grid_planner import GridPlanner, warm_up
from micromouse.planning.query import Query
from micromouse.planning.result import Drive, Plan, PlanStatus


class GridQuery:
    def __init__(self, query: Query) -> None:
        assert isinstance(query.world, OccupancyGrid) and query.world.start
        self.query, self.grid = query, query.world
        self.start = query.world.start
        self.planner = GridPlanner(self.grid, query.robot, query.unknown_is_free)
        self.is_maze = self.planner.maze is not None

    def plan(self, planner: str) -> Plan:
        self._warm_up(planner)
        began = time.perf_counter()
        made = self._plan(planner)
        made = replace(made, planning_time=time.perf_counter() - began)
        if self.query.timed:
            return made
        return replace(made, make_drive=partial(Drive, made.path, made.length))

    def as_maze(self) -> Maze:
        """The maze that the grid pictures, or else a cell for each pixel where the robot fits."""
        made = self._plan("astar")  # which refuses a bad start or goal
        if self.planner.maze:
            maze, corner = self.planner.maze
            start, *goals = (
                cell_under(point, corner, self.query.robot.cell)
                for point in (self.start, *self.grid.goals)
            )
            return maze.with_ends(start, goals)
        pixels = map(self.grid.pixel_at, (self.start, *self.grid.goals))
        start, *goals = ((pixel[1], pixel[0]) for pixel in pixels if pixel)
        if made.found:  # an end inside the robot's margin has moved to a pixel nearby
            ends = made.cells[[0, -1]].tolist()
            start, goal = (
                (x, self.grid.height - 1 - y if self.grid.rows_down else y) for x, y in ends
            )
            goals = [goal, *((x, y) for x, y in goals if self.planner.free[y, x])]
        return maze_of_blocks(self.planner.free, start, goals)

    def _plan(self, planner: str) -> Plan:
        pose = self.start if self.grid.facing is None else (*self.start, self.grid.facing)
        made = self.planner.plan(planner, pose, self.grid.goals, options=self.query.options)
        if made.outcome not in (PlanStatus.SUCCESS, PlanStatus.NO_ROUTE, PlanStatus.GAVE_UP):
            raise InputError(made.message)
        return made

    def _warm_up(self, planner: str) -> None:
        """Keep compiling, and the work on the map that all planners share, out of the timing."""
        if self.is_maze:
            planners.warm_up(self.query.robot, planner)
            return
        warm_up(self.query.robot, planner)
        _ = self.planner.inflated
