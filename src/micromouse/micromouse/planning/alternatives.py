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
from micromouse.maze.walls import STEPS, Maze
from micromouse.planning.cells.flood import cell_array
from micromouse.planning.route.costs import racing_costs
from micromouse.planning.route.fastest_route import Route
from micromouse.planning.route.graph import (
    ENTERING,
    FINISH,
    GOAL,
    OPPOSITE,
    SAME,
    STATES,
    ZIGZAG,
    Ints,
    Tree,
    cell_step,
    goal_depth,
    pack,
    search,
    trace,
    turned,
    unpack,
)
from micromouse.robot.description import Robot

#: Driven backward, a state is in the other layer, with the opposite heading and hand: these bits.
_REVERSED = ENTERING + 2 * 2 + 1


class Alternatives:
    """Every route that takes at most `within` times as long as the fastest."""

    def __init__(self, maze: Maze, robot: Robot, within: float = 1.1) -> None:
        self._maze = maze
        self._costs = racing_costs(robot, max(maze.width, maze.height))
        problem = maze.lattice, cell_array(maze.goals), *maze.start, maze.heading, self._costs
        self._forward = Tree(*search(*problem, False, float(within)))
        cells, time = self._forward.cells, self._forward.best
        if maze.start in maze.goals:
            cells, time = np.array([maze.start]), 0.0
        #: None if there is no route
        self.best = Route(cells, time, self._forward.expanded) if len(cells) else None
        # Sums of the same costs in another order may differ in their last digits.
        self._limit = time * within * (1 + 1e-12) if self.best else 0.0
        self._backward = Tree(*search(*problem, True, self._limit))
        by_cell = self._backward.time.reshape(-1, STATES)
        self._after = by_cell.take(np.arange(STATES) ^ _REVERSED, axis=1).ravel()

    def routes(self) -> Iterator[Route]:
        """The fastest route, then distinct ones in order of time. Each has one detour from it."""
        if self.best is None:
            return
        yield self.best
        width, times = self._maze.width, self._forward.time + self._after
        states = np.flatnonzero(times <= self._limit)
        states = states[np.argsort(times[states], kind="stable")]
        # Where both searches took the same edge, its two ends stand for the same route.
        parents = self._forward.parent[states]
        repeats = (parents >= 0) & (
            self._backward.parent[parents ^ _REVERSED] == states ^ _REVERSED
        )
        seen = {self.best.cells.tobytes()}
        for state in states[~repeats].tolist():
            there = trace(self._forward.parent, state, state // STATES, width)
            onward = trace(self._backward.parent, state ^ _REVERSED, state // STATES, width)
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
        found = self._forward.exits, self._forward.time, self._forward.parent, self._after
        _mark_walls(times, *found, self._costs, self._limit)
        return times


@kernel
def _mark_walls(
    times: Floats,
    exits: Ints,
    before: Floats,
    parents: NDArray[np.int32],
    after: Floats,
    costs: Floats,
    limit: float,
) -> None:
    """Follow each state's straight or zigzag, and give each wall the best time that crosses it."""
    width = times.shape[1] // 2
    cells, ways = np.empty(costs.shape[1], np.int64), np.empty(costs.shape[1], np.int64)
    totals = np.empty(costs.shape[1])  # of the route whose edge ends just past each wall
    for state in range(len(before)):
        cell, heading, hand = unpack(state)
        zigzag = state & ENTERING
        # A route without a turn is not known to the backward search as a state.
        if before[state] > limit or (before[state] + after[state] > limit and parents[state] >= 0):
            continue
        count = 0
        while True:
            heading = turned(heading, hand) if zigzag else heading
            if exits[cell] & GOAL or not exits[cell] >> heading & 1:
                break
            cells[count], ways[count] = cell, heading
            cell += cell_step(heading, width)
            if zigzag:
                rest = costs[ZIGZAG, count + 1] + after[pack(cells[count], heading, hand)]
                hand ^= 1
            elif exits[cell] & GOAL:
                rest = costs[FINISH + goal_depth(exits, cell, heading, width), count]
            else:
                entry = pack(cell, heading, hand) + ENTERING
                rest = min(
                    costs[SAME, count] + after[entry], costs[OPPOSITE, count] + after[entry ^ 1]
                )
            totals[count] = before[state] + rest
            count += 1
        best = math.inf
        for i in range(count - 1, -1, -1):
            best = min(best, totals[i])
            dx, dy = STEPS[ways[i]]
            row, column = 2 * (cells[i] // width) + 1 + dy, 2 * (cells[i] % width) + 1 + dx
            if best <= limit:
                times[row, column] = min(times[row, column], best)
