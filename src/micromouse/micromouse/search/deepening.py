"""Depth-first searches that go only so deep."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from micromouse.search.engine import Search
from micromouse.search.frontier import Frontier
from micromouse.search.node import Node
from micromouse.search.problem import Problem, State
from micromouse.search.result import Outcome


class DepthLimited(Search):
    """A state is searched again if a shorter path reaches it, since it then has more depth left."""

    def __init__(self, problem: Problem, limit: int, **options: Any) -> None:
        if limit < 0:
            raise ValueError(f"a depth limit must be at least 0, not {limit}")
        deepest_first = Frontier(lambda node: (-node.depth,))
        super().__init__(problem, deepest_first, lambda new, old: new.depth < old.depth, **options)
        self.limit = limit
        self._too_deep: set[State] = set()

    def nodes(self) -> Iterator[Node]:
        self._too_deep.clear()
        yield from super().nodes()
        if not self._too_deep <= self.reached.keys():
            self.ending = Outcome.CUT_OFF

    def children(self, node: Node) -> Iterator[Node]:
        for child in super().children(node):
            if child.depth <= self.limit:
                yield child
            elif not (self.tree and self._too_deep):  # in a tree, one is proof enough
                self._too_deep.add(child.state)


class IterativeDeepening(DepthLimited):
    """Depth-limited searches, each one move deeper than the last.

    As a graph search it remembers the least depth of each state from round to round, so a round
    expands a state once. As a tree search it takes exponential time wherever there are loops.
    """

    def __init__(self, problem: Problem, **options: Any) -> None:
        super().__init__(problem, 0, **options)
        self._least_depth = {problem.initial: 0}

    def nodes(self) -> Iterator[Node]:
        for limit in count():
            self.limit, self.ending = limit, Outcome.NONE_EXISTS
            yield from (node for node in super().nodes() if node.depth == self.limit)
            if self.ending is Outcome.NONE_EXISTS or self.expanded >= self.max_nodes:
                return

    def begin(self, note: str = "") -> None:
        super().begin(f"The depth limit is {self.limit}.")

    def children(self, node: Node) -> Iterator[Node]:
        for child in super().children(node):
            if self.tree or child.depth <= self._least_depth.setdefault(child.state, child.depth):
                yield child
