"""A maze as a problem for `micromouse.search`."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from micromouse.maze.walls import OPEN, STEPS, Cell, Maze, walls_round
from micromouse.search import Outcome, Problem, Result, Trace
from micromouse.search.problem import Move

_DIAGONALS = ((1, 1), (-1, 1), (-1, -1), (1, -1))
# To 30 binary places, so that sums are exact and routes of equal length really tie.
_ROOT_2 = round(math.sqrt(2) * 2**30) / 2**30
_MOST_BOXES = 32


class MazeProblem(Problem):
    """A state is a cell, an action is (dx, dy), and a cost is a length in cells.

    Unknown walls count as present. A diagonal step needs all four cells round its corner joined.
    """

    def __init__(self, maze: Maze, diagonal: bool = False) -> None:
        self.initial, self.goals, self.diagonal = maze.start, frozenset(maze.goals), diagonal
        gaps = maze.lattice == OPEN
        gaps[[0, -1]] = gaps[:, [0, -1]] = False
        if diagonal:
            gaps[2:-1:2, 2:-1:2] = (
                gaps[1:-2:2, 2:-1:2]
                & gaps[3::2, 2:-1:2]
                & gaps[2:-1:2, 1:-2:2]
                & gaps[2:-1:2, 3::2]
            )
        self._gaps, self._columns = gaps.tobytes(), gaps.shape[1]  # bytes index faster than arrays
        steps = STEPS + _DIAGONALS if diagonal else STEPS
        self._steps = [
            (dx, dy, dy * self._columns + dx, _ROOT_2 if dx and dy else 1) for dx, dy in steps
        ]
        self._boxes = goal_boxes(maze.goals)

    def successors(self, state: Cell) -> Iterator[Move]:
        x, y = state
        here = (2 * y + 1) * self._columns + 2 * x + 1
        for dx, dy, side, length in self._steps:
            if self._gaps[here + side]:
                yield (dx, dy), (x + dx, y + dy), length

    def is_goal(self, state: Cell) -> bool:
        return state in self.goals

    def heuristic(self, state: Cell) -> float:
        """The distance to the nearest goal if there were no walls."""
        x, y = state
        least = math.inf
        for west, south, east, north in self._boxes:
            dx = dy = 0  # found without `max`, whose calls are slow
            if not west <= x <= east:
                dx = west - x if x < west else x - east
            if not south <= y <= north:
                dy = south - y if y < south else y - north
            distance = dx + dy - (2 - _ROOT_2) * min(dx, dy) if self.diagonal else dx + dy
            if distance < least:
                least = distance
        return least

    def goal_states(self) -> list[Cell]:
        return sorted(self.goals)

    def predecessors(self, state: Cell) -> Iterator[Move]:
        return (((-dx, -dy), cell, length) for (dx, dy), cell, length in self.successors(state))


def result_along(
    cells: list[Cell], outcome: Outcome, expanded: int, largest_frontier: int, trace: Trace | None
) -> Result:
    """The result of a planner that gives only cells."""
    steps = [(x - from_x, y - from_y) for (from_x, from_y), (x, y) in pairwise(cells)]
    cost = sum(math.hypot(*step) for step in steps) if outcome is Outcome.FOUND else math.inf
    return Result(outcome, cells, steps, cost, expanded, largest_frontier, trace)


def goal_boxes(goals: tuple[Cell, ...]) -> list[tuple[int, int, int, int]]:
    """The goals as rectangles (west, south, east, north): a contest's goal is a single one.

    A crowd of scattered goals gets one box round them all, which keeps a heuristic cheap.
    """
    xs, ys = zip(*goals, strict=True)
    west, south, east, north = min(xs), min(ys), max(xs), max(ys)
    if len(goals) == (east - west + 1) * (north - south + 1) or len(goals) > _MOST_BOXES:
        return [(west, south, east, north)]
    return [(x, y, x, y) for x, y in goals]


def maze_of_blocks(free: NDArray[np.bool_], start: Cell, goals: list[Cell]) -> Maze:
    """A cell for each element of `free[y, x]`, with walls round those that are blocked."""
    return Maze(walls_round(~free), start, tuple(sorted(set(goals)))).with_ends()
