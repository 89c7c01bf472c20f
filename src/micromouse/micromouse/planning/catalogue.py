"""The planners' names and options. It imports nothing heavy, so that `--help` can list them."""

from dataclasses import dataclass

PLANNERS = {
    "fastest": "the optimised racing line",
    "stop-and-turn": "the quickest run that turns only at rest",
    "flood": "flood fill from the goal",
    "astar": "A*: least g + h first",
    "dfs": "depth first",
    "bfs": "breadth first",
    "depth-limited": "depth first, down to a limit",
    "iterative-deepening": "depth first, one move deeper each round",
    "bidirectional": "uniform cost from both ends",
    "uniform-cost": "least g first",
    "hill-climbing": "only moves that bring the goal nearer",
    "greedy": "least h first",
    "beam": "breadth first, keeping the best few of each level",
    "weighted-astar": "algorithm A: least g + weight * h first",
    "divide-and-conquer": "find the route's midpoint, then solve each half",
    "blind": "head for the goal and follow obstacles",
    "left-hand": "follow the wall on the left",
    "right-hand": "follow the wall on the right",
    "tremaux": "mark passages, and turn back on meeting a mark",
    "tarry": "never take a passage twice the same way",
    "modified-flood": "flood fill that updates only the cells that need it",
}
TIMED = ("fastest", "stop-and-turn")  #: these search over runs and turns; the rest go cell by cell


@dataclass(frozen=True)
class Options:
    """Each planner reads those that apply to it."""

    diagonal: bool = False  #: step across corners that no wall touches, at a cost of √2
    depth: int | None = None  #: of depth-limited; by default, the number of cells
    width: int = 8  #: of beam
    weight: float = 2.0  #: of weighted-astar
    max_nodes: int = 2_000_000  #: expanded, by a planner that is not compiled


#: The ways to search a maze in a race. The first is the default; the rest are walkers.
EXPLORERS = ("fastest", "flood", "modified-flood", "left-hand", "right-hand", "tremaux")
