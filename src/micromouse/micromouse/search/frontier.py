"""The OPEN list. Strategies differ mainly in which of its nodes they take next."""

import heapq
from collections.abc import Callable
from itertools import count

from micromouse.search.node import Node
from micromouse.search.trace import Rank


class Frontier:
    """Gives up the node of least rank first and, of equals, the oldest."""

    def __init__(self, rank: Callable[[Node], Rank]) -> None:
        self.rank = rank
        self._heap: list[tuple[Rank, int, Node]] = []
        self._waiting: set[Node] = set()
        self._age = count()

    def add(self, nodes: list[Node]) -> list[Node]:
        """Take in one node's children. Returns any nodes, new or old, that it gives up on."""
        for node in nodes:
            heapq.heappush(self._heap, (self.rank(node), next(self._age), node))
        self._waiting.update(nodes)
        return []

    def discard(self, node: Node) -> None:
        self._waiting.discard(node)  # its entry in the heap is skipped when it reaches the top

    def peek(self) -> Node:
        while self._heap[0][-1] not in self._waiting:
            heapq.heappop(self._heap)
        return self._heap[0][-1]

    def pop(self) -> Node:
        self._waiting.remove(self.peek())
        return heapq.heappop(self._heap)[-1]

    def __contains__(self, node: Node) -> bool:
        return node in self._waiting

    def __len__(self) -> int:
        return len(self._waiting)


class Beam(Frontier):
    """Goes level by level, and keeps of each level only the `width` nodes that look best."""

    def __init__(self, width: int) -> None:
        if width < 1:
            raise ValueError(f"a beam's width must be at least 1, not {width}")
        super().__init__(lambda node: (node.depth, node.h))
        self.width = width
        self._level: list[tuple[float, int, Node]] = []  # a heap with the worst on top

    def add(self, nodes: list[Node]) -> list[Node]:
        super().add(nodes)
        lost = []
        for node in nodes:
            if self._level and self._level[0][-1].depth < node.depth:
                self._level = []
            heapq.heappush(self._level, (-node.h, -next(self._age), node))
            if len(self._level) > self.width:
                lost.append(heapq.heappop(self._level)[-1])
                self.discard(lost[-1])
        return lost


class Slope(Frontier):
    """Holds one node: the best child, if that looks better than its parent."""

    def __init__(self) -> None:
        super().__init__(lambda node: (node.h,))

    def add(self, nodes: list[Node]) -> list[Node]:
        better = [node for node in nodes if node.parent is None or node.h < node.parent.h]
        kept = sorted(better, key=self.rank)[:1]
        super().add(kept)
        return [node for node in nodes if node not in kept]
