"""The classic strategies. Each takes the options of `Search`: `tree`, `max_nodes` and `record`."""

import math
from typing import Any

from micromouse.search.deepening import DepthLimited, IterativeDeepening
from micromouse.search.engine import Search
from micromouse.search.frontier import Beam, Frontier, Slope
from micromouse.search.meeting import Bidirectional
from micromouse.search.node import Node, cheaper
from micromouse.search.problem import Problem


def dfs(problem: Problem, **options: Any) -> Search:
    """Deepest first. A state that still waits in OPEN moves to the front when it is seen again."""
    stack = Frontier(lambda node: (-node.depth,))
    return Search(problem, stack, lambda new, old: old in stack, **options)


def bfs(problem: Problem, **options: Any) -> Search:
    """Shallowest first: finds the fewest moves."""
    return Search(problem, Frontier(lambda node: (node.depth,)), **options)


def depth_limited(problem: Problem, limit: int, **options: Any) -> Search:
    """Deepest first, down to `limit` moves."""
    return DepthLimited(problem, limit, **options)


def iterative_deepening(problem: Problem, **options: Any) -> Search:
    """Depth-limited, again and again with a limit one greater: finds the fewest moves."""
    return IterativeDeepening(problem, **options)


def bidirectional(problem: Problem, **options: Any) -> Search:
    """From both ends: finds the least cost. Needs `goal_states` and `predecessors`."""
    return Bidirectional(problem, **options)


def uniform_cost(problem: Problem, **options: Any) -> Search:
    """Least g first, as in Dijkstra's algorithm: finds the least cost."""
    return Search(problem, Frontier(lambda node: (node.g,)), cheaper, **options)


def hill_climbing(problem: Problem, **options: Any) -> Search:
    """Move to the successor of least h, for as long as h falls."""
    return Search(problem, Slope(), **options)


def greedy(problem: Problem, **options: Any) -> Search:
    """Least h first."""
    return Search(problem, Frontier(lambda node: (node.h,)), **options)


def beam(problem: Problem, width: int, **options: Any) -> Search:
    """Breadth first, keeping the `width` nodes of least h at each depth."""
    return Search(problem, Beam(width), **options)


def weighted_astar(problem: Problem, weight: float, **options: Any) -> Search:
    """Algorithm A: least g + weight * h first. Costs at most `weight` times what A* would."""
    if not 0 <= weight < math.inf:
        raise ValueError(f"a weight must be finite and at least 0, not {weight}")

    def rank(node: Node) -> tuple[float, float]:
        return node.g + weight * node.h, node.h  # of equals, the one nearest a goal

    return Search(problem, Frontier(rank), cheaper, **options)


def astar(problem: Problem, **options: Any) -> Search:
    """Least g + h first: finds the least cost if h never guesses too high.

    A state leaves CLOSED when a cheaper path to it appears, so h need not be consistent.
    """
    return weighted_astar(problem, 1, **options)
