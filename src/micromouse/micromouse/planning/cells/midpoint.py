"""Divide and conquer: find the middle of a shortest route, then solve each half the same way.

This is Korf's frontier search. It keeps no CLOSED list and no parents, only the rims of two
breadth-first waves, and pays for that by searching the same cells again at each level.
"""

import math

from micromouse.maze.walls import Cell
from micromouse.planning.cells.maze_problem import MazeProblem, result_along
from micromouse.search import Node, Outcome, Result, Trace
from micromouse.search.trace import Rank, Step

Rim = dict[Cell, Node]


class _CutOff(Exception):
    pass


class DivideAndConquer:
    """Finds the fewest moves. It relies on every move in a maze being reversible."""

    def __init__(
        self, problem: MazeProblem, max_nodes: float = math.inf, record: bool = False
    ) -> None:
        self.problem, self.max_nodes = problem, max_nodes
        self.trace = Trace() if record else None
        self.expanded = self.largest_frontier = 0

    def solve(self) -> Result:
        try:
            cells = self._route(self.problem.initial, self.problem.goal_states())
            outcome = Outcome.FOUND if cells else Outcome.NONE_EXISTS
        except _CutOff:
            cells, outcome = [], Outcome.CUT_OFF
        if self.trace == []:  # a route of one move has no midpoint, but every trace has a beginning
            self.trace.append(Step(None))
        return result_along(cells, outcome, self.expanded, self.largest_frontier, self.trace)

    def _route(self, start: Cell, goals: list[Cell]) -> list[Cell]:
        """Each call halves the route, so the recursion is only log2(moves) deep."""
        if start in goals:
            return [start]
        for _, cell, _ in self.problem.successors(start):
            if cell in goals:
                return [start, cell]
        middle = self._midpoint(start, goals)
        if middle is None:
            return []
        return self._route(start, [middle]) + self._route(middle, goals)[1:]

    def _midpoint(self, start: Cell, goals: list[Cell]) -> Cell | None:
        """Where two waves meet that grow by turns, one from each end."""
        rim, other = {start: Node(start)}, {goal: Node(goal, backward=True) for goal in goals}
        behind: Rim = {}
        other_behind: Rim = {}
        if self.trace is not None:
            ends: dict[Node, Rank] = {
                node: (0, node.backward) for node in (*rim.values(), *other.values())
            }
            self.trace.append(Step(None, ends, note=f"Find the midpoint from {start}."))
        while rim:
            behind, rim = rim, self._grow(rim, behind)
            self.largest_frontier = max(self.largest_frontier, len(rim) + len(other))
            if met := rim.keys() & other.keys():
                return min(met)
            rim, behind, other, other_behind = other, other_behind, rim, behind
        return None

    def _grow(self, rim: Rim, behind: Rim) -> Rim:
        """The next rim. The one behind is all that it takes to keep a wave from flowing back."""
        ahead: Rim = {}
        for node in rim.values():
            if self.expanded >= self.max_nodes:
                raise _CutOff
            self.expanded += 1
            opened = []
            for _, cell, _ in self.problem.successors(node.state):
                if cell not in ahead and cell not in rim and cell not in behind:
                    ahead[cell] = Node(cell, g=node.g + 1, backward=node.backward)
                    opened.append(ahead[cell])
            if self.trace is not None:
                self.trace.append(Step(node, {new: (new.g, new.backward) for new in opened}))
        if self.trace is not None:
            self.trace[-1].dropped += behind.values()
        return ahead
