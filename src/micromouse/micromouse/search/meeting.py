"""Bidirectional search: uniform-cost from both ends, until the two meet."""

import math
from collections.abc import Iterable
from typing import Any

from micromouse.search.engine import Search
from micromouse.search.frontier import Frontier
from micromouse.search.node import Node, cheaper
from micromouse.search.problem import Move, Problem, State
from micromouse.search.result import Outcome, Result


class _Reversed(Problem):
    """The same problem with every move turned round."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def successors(self, state: State) -> Iterable[Move]:
        return self.problem.predecessors(state)

    def is_goal(self, state: State) -> bool:
        return bool(state == self.problem.initial)


class Backward(Search):
    """Uniform-cost search from all the goals at once, against the direction of the moves."""

    def __init__(self, problem: Problem, **options: Any) -> None:
        super().__init__(_Reversed(problem), Frontier(_cost), cheaper, **options)
        self._goals = list(problem.goal_states())

    def roots(self) -> list[Node]:
        return [Node(goal, backward=True) for goal in self._goals]


class Bidirectional(Search):
    """`solve` works from both ends. Listing states or solutions needs only the forward half."""

    def __init__(self, problem: Problem, **options: Any) -> None:
        super().__init__(problem, Frontier(_cost), cheaper, **options)
        if self.tree:
            raise ValueError("bidirectional search has no tree form: it meets in remembered states")

    def solve(self) -> Result:
        back = Backward(self.problem)
        back.trace = self.trace
        self.begin()
        opened = back.open(back.roots())
        best, meeting, largest = math.inf, None, 0
        while True:
            largest = max(largest, len(self.frontier) + len(back.frontier))
            for node in opened:
                ahead, behind = self.reached.get(node.state), back.reached.get(node.state)
                if ahead and behind and ahead.g + behind.g < best:
                    best, meeting = ahead.g + behind.g, (ahead, behind)
            # The first meeting need not be the best. Any path not yet seen joins the frontiers.
            if not (self.frontier and back.frontier):
                break
            if self.frontier.peek().g + back.frontier.peek().g >= best:
                break
            if self.expanded + back.expanded >= self.max_nodes:
                self.ending, meeting = Outcome.CUT_OFF, None
                break
            side = self if self.frontier.peek().g <= back.frontier.peek().g else back
            opened = side.expand(side.take())
        self.expanded += back.expanded
        self.largest_frontier = largest
        if meeting is None:
            return self.result(self.ending, None)
        return self.result(Outcome.FOUND, _join(*meeting))


def _cost(node: Node) -> tuple[float]:
    return (node.g,)


def _join(ahead: Node, behind: Node) -> Node:
    """Continue the path from the initial state along the path that came from a goal."""
    total = ahead.g + behind.g
    while behind.parent is not None:
        state, g = behind.parent.state, total - behind.parent.g
        ahead = Node(state, ahead, behind.action, g, depth=ahead.depth + 1)
        behind = behind.parent
    return ahead
