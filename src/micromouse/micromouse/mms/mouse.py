"""A contest in mms: search, prove the route, return, and make a speed run."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from micromouse.exploration.explorer import Explorer, Stage
from micromouse.maze.walls import NORTH, OPEN, UNKNOWN, WALL, Cell, Maze, wall_index
from micromouse.mms.moves import HALF_STEPS, moves_along
from micromouse.mms.protocol import Failed, NoHalfSteps, Simulator
from micromouse.planning.cells.flood import UNREACHABLE, flood
from micromouse.planning.route.fastest_route import fastest_route
from micromouse.robot.description import Robot

_GOAL, _VISITED, _ROUTE = "G", "B", "Y"  # dark green, blue and yellow: mms writes in grey
# Its mouse turns on the spot, and is no quicker in cells that it knows: see `move_costs`.
_COSTS = np.array([(20, 26, 26, 26, 80)] * 2)
_TOO_OLD = (
    "this mms does not answer half-steps, so the mouse goes on without diagonals: "
    "update mms to have them, or add --no-diagonals"
)


class Mouse:
    def __init__(
        self, mms: Simulator, robot: Robot, diagonals: bool, log: Callable[[str], None]
    ) -> None:
        self._mms, self._robot, self._diagonals, self._log = mms, robot, diagonals, log
        self._maze = Maze.filled(*mms.size(), UNKNOWN)
        self._cell, self._eighths = self._maze.start, 2 * NORTH
        self._reached_goal = False
        self._shown = np.full((self._maze.height, self._maze.width), UNREACHABLE)

    def race(self) -> None:
        """A reset puts the mouse back at the start, and it keeps what it has learnt."""
        self._show_course()
        self._search()
        route = fastest_route(self._maze, self._robot)
        assert route is not None  # the mouse has driven one
        cells = [(x, y) for x, y in route.cells.tolist()]
        self._log(f"speed run: {len(cells) - 1} cells")
        for cell in cells[:-1]:
            self._mms.show_colour(cell, _ROUTE)
        while not self._drive(cells):
            pass
        self._mms.flush()

    def _search(self) -> None:
        explorer, stage = Explorer(self._robot, _COSTS), None
        while True:
            self._look()
            self._reached_goal |= self._cell in self._maze.goals
            heading = self._eighths // 2
            step = explorer.step(self._maze, self._cell, heading, self._reached_goal)
            if step.stage is not stage:
                stage = step.stage
                self._log(stage.value)
            if stage is Stage.HOME and self._cell == self._maze.start:
                return
            if not step.cells:
                self._mms.flush()
                raise Failed("no route from the start to the goal")
            # There is nothing to stop for until a cell with a wall that is still unknown.
            stops = (i for i, cell in enumerate(step.cells) if self._unknown_sides(cell))
            self._drive(step.cells[: next(stops, len(step.cells)) + 1])

    def _drive(self, cells: list[Cell]) -> bool:
        """False if a reset came on the way."""
        x, y = self._cell
        for heading, half_steps in moves_along(cells, self._diagonals):
            if self._mms.took_reset():
                self._log("reset")
                self._cell, self._eighths = self._maze.start, 2 * NORTH
                return False
            self._mms.turn(heading - self._eighths)
            self._eighths = heading
            try:
                self._mms.advance(half_steps, whole_cells=heading % 2 == half_steps % 2 == 0)
            except NoHalfSteps:
                self._log(_TOO_OLD)
                self._diagonals, self._cell = False, (x, y)
                return self._drive(cells[cells.index(self._cell) :])
            dx, dy = HALF_STEPS[heading]
            x, y = x + dx * half_steps // 2, y + dy * half_steps // 2  # true until a half-step
        self._cell = cells[-1]
        return True

    def _unknown_sides(self, cell: Cell) -> list[int]:
        return [side for side in range(4) if self._maze.wall(cell, side) == UNKNOWN]

    def _look(self) -> None:
        lattice = self._maze.lattice.copy()
        for side in self._unknown_sides(self._cell):
            is_wall = self._mms.wall(side - self._eighths // 2)
            lattice[wall_index(self._cell, side)] = WALL if is_wall else OPEN
            if is_wall:
                self._mms.show_wall(self._cell, side)
        self._maze = replace(self._maze, lattice=lattice)
        if self._cell not in self._maze.goals:
            self._mms.show_colour(self._cell, _VISITED)
        distances = flood(self._maze, unknown_is_open=True)
        for y, x in np.argwhere(distances != self._shown).tolist():
            distance = distances[y, x]
            self._mms.show_text((x, y), "" if distance == UNREACHABLE else str(distance))
        self._shown = distances

    def _show_course(self) -> None:
        for x, y, side in np.ndindex(self._maze.width, self._maze.height, 4):
            if self._maze.wall((x, y), side) == WALL:
                self._mms.show_wall((x, y), side)
        for goal in self._maze.goals:
            self._mms.show_colour(goal, _GOAL)
