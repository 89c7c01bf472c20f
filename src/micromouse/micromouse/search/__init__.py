"""State-space search on any problem, with traces.

Describe a `Problem`, pick a strategy, and ask: `astar(problem).solve()`.
"""

from micromouse.search.engine import Search
from micromouse.search.frontier import Frontier
from micromouse.search.node import Node, cheaper
from micromouse.search.problem import Problem
from micromouse.search.result import Outcome, Result
from micromouse.search.strategies import (
    astar,
    beam,
    bfs,
    bidirectional,
    depth_limited,
    dfs,
    greedy,
    hill_climbing,
    iterative_deepening,
    uniform_cost,
    weighted_astar,
)
from micromouse.search.trace import Trace

__all__ = [
    "Frontier",
    "Node",
    "Outcome",
    "Problem",
    "Result",
    "Search",
    "Trace",
    "astar",
    "beam",
    "bfs",
    "bidirectional",
    "cheaper",
    "depth_limited",
    "dfs",
    "greedy",
    "hill_climbing",
    "iterative_deepening",
    "uniform_cost",
    "weighted_astar",
]
