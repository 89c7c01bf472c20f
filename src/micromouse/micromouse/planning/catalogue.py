"""The planners' names and options. It imports nothing heavy, so that `--help` can list them."""

from dataclasses import dataclass

from micromouse.plugins.registry import EXPLORER, PLANNER

PLANNERS = {name: entry.summary for name, entry in PLANNER.built_in.items()}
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
EXPLORERS = tuple(EXPLORER.built_in)
