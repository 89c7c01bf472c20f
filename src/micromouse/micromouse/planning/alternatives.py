"""The routes that come near the fastest one, from a search in each direction.

The time from the start to a state, plus the time from that state to the goal, is the time of the
best route through it.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import Maze
from micromouse.planning.route.costs import racing_prices
from micromouse.planning.route.fastest_route import Route, goal_array
from micromouse.planning.route.graph import (
    ENTERING,
    FINISH,
    GOAL,
    OPPOSITE,
    SAME,
    ZIGZAG,
    Ints,
    cell_step,
    room,
    search,
    trace,
    turned,
)
from micromouse.robot.description import Robot


class Alternatives:
    """Every route that takes at most `within` times as long as the fastest."""

    def __init__(self, maze: Maze, robot: Robot, within: float = 1.1) -> None:
        self._maze = maze
        self._prices = racing_prices(robot, max(maze.width, maze.height))
        problem = maze.lattice, goal_array(maze.goals), *maze.start, maze.heading, self._prices
        found = search(*problem, False, float(within))
        cells, time, expanded, self._before, self._parents, self._exits = found
        if maze.start in maze.goals:
            cells, time = np.array([maze.start]), 0.0
        #: None if there is no route
        self.best = Route(cells, time, expanded) if len(cells) else None
        # Sums of the same prices in another order may differ in their last digits.
        self._limit = time * within * (1 + 1e-12) if self.best else 0.0
        *_, after, self._backward_parents, _ = search(*problem, True, self._limit)
        # Driven backward, a state is in the other layer, with the opposite heading and hand.
        self._after = after.reshape(-1, 16).take(np.arange(16) ^ _REVERSED, axis=1).ravel()

    def routes(self) -> Iterator[Route]:
        """The fastest route, then distinct ones in order of time. Each has one detour from it."""
        if self.best is None:
            return
        yield self.best
        width, times = self._maze.width, self._before + self._after
        states = np.flatnonzero(times <= self._limit)
        states = states[np.argsort(times[states], kind="stable")]
        # Where both searches took the same edge, its two ends stand for the same route.
        parents = self._parents[states]
        repeats = (parents >= 0) & (
            self._backward_parents[parents ^ _REVERSED] == states ^ _REVERSED
        )
        seen = {self.best.cells.tobytes()}
        for state in states[~repeats].tolist():
            there = trace(self._parents, state, state >> 4, width)
            onward = trace(self._backward_parents, state ^ _REVERSED, state >> 4, width)
            cells = np.concatenate((there, onward[-2::-1]))
            loops = len(np.unique(cells[:, 1] * width + cells[:, 0])) < len(cells)
            if not loops and cells.tobytes() not in seen:
                seen.add(cells.tobytes())
                yield Route(cells, float(times[state]), self.best.expanded)

    def wall_times(self) -> Floats:
        """The time of the best route through each open wall, laid out like the maze's lattice.

        Infinite elsewhere, and wherever that route is not within the limit.
        """
        times = np.full(self._maze.lattice.shape, math.inf)
        found = self._exits, self._before, self._parents, self._after
        _mark_walls(times, *found, self._prices, self._limit)
        return times


_REVERSED = 8 * ENTERING + 4 + 1


@kernel
def _mark_walls(
    times: Floats,
    exits: Ints,
    before: Floats,
    parents: NDArray[np.int32],
    after: Floats,
    prices: Floats,
    limit: float,
) -> None:
    """Follow each state's straight or zigzag, and give each wall the best time that crosses it."""
    width = times.shape[1] // 2
    cells, ways = np.empty(prices.shape[1], np.int64), np.empty(prices.shape[1], np.int64)
    totals = np.empty(prices.shape[1])  # of the route whose run ends just past each wall
    for state in range(len(before)):
        cell, heading, hand = state >> 4, state >> 1 & 3, state & 1
        zigzag = state & 8 * ENTERING
        # A route without a turn is not known to the backward search as a state.
        if before[state] > limit or (before[state] + after[state] > limit and parents[state] >= 0):
            continue
        count = 0
        while True:
            heading = turned(heading, hand) if zigzag else heading
            if exits[cell] & (GOAL | 1 << heading) != 1 << heading:
                break
            cells[count], ways[count] = cell, heading
            cell += cell_step(heading, width)
            if zigzag:
                rest = prices[ZIGZAG, count + 1] + after[16 * cells[count] + 2 * heading + hand]
                hand ^= 1
            elif exits[cell] & GOAL:
                rest = prices[FINISH + room(exits, cell, heading, width), count]
            else:
                entry = 16 * cell + 8 * ENTERING + 2 * heading + hand
                rest = min(
                    prices[SAME, count] + after[entry], prices[OPPOSITE, count] + after[entry ^ 1]
                )
            totals[count] = before[state] + rest
            count += 1
        best = math.inf
        for i in range(count - 1, -1, -1):
            best = min(best, totals[i])
            side = 1 - (ways[i] & 2)
            row = 2 * (cells[i] // width) + 1 + side * (ways[i] & 1)
            column = 2 * (cells[i] % width) + 1 + side * (~ways[i] & 1)
            if best <= limit:
                times[row, column] = min(times[row, column], best)
