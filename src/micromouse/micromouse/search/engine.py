"""The loop that the strategies share: take a node from OPEN, and put its children there."""

import math
from collections.abc import Callable, Iterable, Iterator

from micromouse.search.frontier import Frontier
from micromouse.search.node import Branch, Node
from micromouse.search.problem import Problem, State
from micromouse.search.result import Outcome, Result
from micromouse.search.trace import Step, Trace


class Search:
    """One search, to run once: by `solve`, `solutions` or `states`.

    A graph search keeps one node for each state, and `prefer(new, old)` says whether a later path
    to a state replaces the earlier. With `tree`, it remembers only the path that it is on, and
    tries every path that has no cycle. `max_nodes` limits the nodes expanded.
    """

    def __init__(
        self,
        problem: Problem,
        frontier: Frontier,
        prefer: Callable[[Node, Node], bool] = lambda new, old: False,
        *,
        tree: bool = False,
        max_nodes: float = math.inf,
        record: bool = False,
    ) -> None:
        self.problem, self.frontier, self.prefer = problem, frontier, prefer
        self.tree, self.max_nodes = tree, max_nodes
        self.trace = Trace() if record else None
        self.reached: dict[State, Node] = {}  #: OPEN and CLOSED together; empty in a tree search
        self.expanded = self.largest_frontier = 0
        self.ending = Outcome.NONE_EXISTS  #: why there are no more nodes, once they run out
        self._branch = Branch()

    def solve(self) -> Result:
        """The first solution, or the reason that there is none."""
        node = None
        for node in self.nodes():
            if self.problem.is_goal(node.state):
                return self.result(Outcome.FOUND, node)
        return self.result(self.ending, node if self.ending is Outcome.STUCK else None)

    def solutions(self) -> Iterator[Result]:
        """Lazily, a path to each goal state or, in a tree search, every path to each."""
        for node in self.nodes() if self.tree else self._distinct_nodes():
            if self.problem.is_goal(node.state):
                yield self.result(Outcome.FOUND, node)

    def states(self) -> Iterator[State]:
        """Lazily, each state that the search reaches."""
        return (node.state for node in self._distinct_nodes())

    def nodes(self) -> Iterator[Node]:
        """Each node as it is taken from OPEN, before it is expanded."""
        self.begin()
        while self.frontier:
            node = self.take()
            yield node
            if self.expanded >= self.max_nodes:
                self.ending = Outcome.CUT_OFF
                return
            self.expand(node)

    def begin(self, note: str = "") -> None:
        if self.trace is not None:
            self.trace.append(Step(None, note=note))
        self.reached.clear()
        self.open(self.roots())

    def roots(self) -> list[Node]:
        return [Node(self.problem.initial)]

    def take(self) -> Node:
        node = self.frontier.pop()
        if self.trace is not None:
            self.trace.append(Step(node))
        return node

    def expand(self, node: Node) -> list[Node]:
        """Open a node's children, and return those that were worth opening."""
        self.expanded += 1
        return self.open(self.children(node))

    def children(self, node: Node) -> Iterator[Node]:
        if self.tree:
            self._branch.move_to(node)
        on_path, depth = self._branch.states, node.depth + 1
        for action, state, cost in self.problem.successors(node.state):
            if not cost >= 0:
                raise ValueError(f"{action!r} from {node.state!r} costs {cost}, not zero or more")
            if state not in on_path:
                yield Node(state, node, action, node.g + cost, 0, depth, node.backward)

    def open(self, nodes: Iterable[Node]) -> list[Node]:
        kept, dropped = (list(nodes), []) if self.tree else self._merge(nodes)
        for node in kept:  # only now, since most children are duplicates
            node.h = self.problem.heuristic(node.state)
        lost = self.frontier.add(kept)
        for node in lost:
            self.ending = Outcome.STUCK
            self.reached.pop(node.state, None)
        self.largest_frontier = max(self.largest_frontier, len(self.frontier))
        if self.trace is not None:
            self.trace[-1].opened.update((node, self.frontier.rank(node)) for node in kept)
            self.trace[-1].dropped += dropped + lost
        return kept

    def result(self, outcome: Outcome, node: Node | None) -> Result:
        path = node.path() if node else []
        return Result(
            outcome,
            [step.state for step in path],
            [step.action for step in path[1:]],
            path[-1].g if outcome is Outcome.FOUND else math.inf,
            self.expanded,
            self.largest_frontier,
            self.trace,
        )

    def _merge(self, nodes: Iterable[Node]) -> tuple[list[Node], list[Node]]:
        """Keep one node for each state. Returns the new nodes kept and the old ones replaced."""
        kept, replaced = {}, []
        for node in nodes:
            old = self.reached.get(node.state)
            if old is None or self.prefer(node, old):
                self.reached[node.state] = kept[node.state] = node
                if old is not None:
                    self.frontier.discard(old)
                    replaced.append(old)
        return list(kept.values()), replaced

    def _distinct_nodes(self) -> Iterator[Node]:
        seen = set()
        for node in self.nodes():
            if node.state not in seen:
                seen.add(node.state)
                yield node
