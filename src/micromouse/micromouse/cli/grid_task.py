"""A task on an occupancy grid, handed to the grid planner."""

import time

from micromouse.cli.answer import WORDS, Answer
from micromouse.cli.task import Task
from micromouse.errors import InputError
from micromouse.maze.grid import OccupancyGrid, cell_under
from micromouse.maze.walls import Maze
from micromouse.planning import planners
from micromouse.planning.cells.maze_problem import maze_of_blocks
from micromouse.planning.grid_planner import GridPlan, GridPlanner, Outcome, warm_up


class GridTask:
    def __init__(self, task: Task) -> None:
        assert isinstance(task.world, OccupancyGrid) and task.world.start
        self.task, self.grid = task, task.world
        self.start = task.world.start
        self.planner = GridPlanner(self.grid, task.robot, task.unknown_is_free)
        self.is_maze = self.planner.maze is not None

    def answer(self, planner: str) -> Answer:
        self._warm_up(planner)
        began = time.perf_counter()
        made = self._plan(planner)
        spent = time.perf_counter() - began
        ending = {message: outcome for outcome, message in planners.MESSAGES.items()}
        outcome = (
            planners.Outcome.FOUND
            if made.found
            else ending.get(made.message, planners.Outcome.NONE_EXISTS)
        )
        return Answer(
            planner,
            WORDS[outcome],
            made.message,
            made.cells,
            made.path[:, :2],
            made.length,
            made.time,
            made.expanded,
            made.largest_frontier,
            spent,
            lambda: made.trajectory,
        )

    def as_maze(self) -> Maze:
        """The maze that the grid pictures, or else a cell for each pixel where the robot fits."""
        made = self._plan("astar")  # which refuses a bad start or goal
        if self.planner.maze:
            maze, corner = self.planner.maze
            start, *goals = (
                cell_under(point, corner, self.task.robot.cell)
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

    def _plan(self, planner: str) -> GridPlan:
        pose = self.start if self.grid.facing is None else (*self.start, self.grid.facing)
        made = self.planner.plan(planner, pose, self.grid.goals, options=self.task.options)
        if made.outcome not in (Outcome.SUCCESS, Outcome.NO_ROUTE, Outcome.GAVE_UP):
            raise InputError(made.message)
        return made

    def _warm_up(self, planner: str) -> None:
        """Keep compiling, and the work on the map that all planners share, out of the timing."""
        if self.is_maze:
            planners.warm_up(self.task.robot, planner)
            return
        warm_up(self.task.robot, planner)
        _ = self.planner.room
