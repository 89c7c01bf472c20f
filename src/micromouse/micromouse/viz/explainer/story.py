"""A search's trace, as a table of when each node enters and leaves OPEN and CLOSED."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from micromouse.errors import InputError
from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import Maze
from micromouse.planning.cells.flood import UNREACHABLE, Distances, flood
from micromouse.planning.cells.modified_flood import without_walls
from micromouse.planning.cells.stepwise import search_cells
from micromouse.planning.cells.walkers import WALKERS
from micromouse.planning.query import Query
from micromouse.planning.result import MESSAGES
from micromouse.search import Node, Result, Trace
from micromouse.search.trace import Rank

MOST_NODES = 300_000  #: expanded: a page of about 15 MB
MOST_CELLS = 2048  #: a side
_NODE = np.dtype(
    [
        ("x", int), ("y", int), ("g", float), ("h", float), ("backward", np.int8),
        ("parent", int),  # its row, or -1
        ("place", int),  # of two nodes in OPEN, the lesser is taken first
        ("opened", int), ("taken", int), ("dropped", int),  # steps; past the last for never
    ]
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Story:
    name: str
    planner: str
    maze: Maze
    result: Result
    nodes: NDArray[np.void]  #: rows of `_NODE`
    notes: dict[int, str]  #: by step
    last_step: int
    weight: float  #: f = g + weight * h
    blocks: bool  #: the maze stands for a grid, so it has solid cells and no thin walls
    rows_down: bool  #: its users count y from the top
    first_values: Distances | None  #: what modified flood fill starts from

    @property
    def kind(self) -> str:
        if self.planner.endswith("flood"):
            return "flood"
        return "walk" if self.planner in WALKERS else "search"

    @property
    def shown(self) -> str:
        """The figure that tells most about this planner: g, h or f."""
        if self.planner in ("greedy", "beam", "hill-climbing"):
            return "h"
        return "f" if self.planner.endswith("astar") else "g"

    @property
    def ending(self) -> str:
        if not self.result.found:
            return MESSAGES[self.result.outcome]
        return f"found a route of {len(self.result.actions)} moves"


def tell(query: Query, planner: str) -> Story:
    name, world, options = query.name, query.world, query.options
    if max(world.width, world.height) > MOST_CELLS:
        raise InputError(
            f"{name} is {world.width}x{world.height}: explain shows up to {MOST_CELLS} a side"
        )
    maze, blocks = (world, False) if isinstance(world, Maze) else _as_maze(query)
    options = replace(options, max_nodes=min(options.max_nodes, MOST_NODES))
    result = search_cells(maze, planner, options, record=True)
    assert result.trace is not None
    first_values = None
    if planner == "modified-flood":
        dry = flood(maze) == UNREACHABLE
        first_values = np.where(dry, UNREACHABLE, flood(without_walls(maze)))
    return Story(
        name=name,
        planner=planner,
        maze=maze,
        result=result,
        nodes=_lifetimes(result.trace),
        notes={i: step.note for i, step in enumerate(result.trace) if step.note},
        last_step=len(result.trace) - 1,
        weight=options.weight if planner == "weighted-astar" else 1.0,
        blocks=blocks,
        rows_down=blocks and isinstance(world, OccupancyGrid) and world.rows_down,
        first_values=first_values,
    )


def _as_maze(query: Query) -> tuple[Maze, bool]:
    from micromouse.planning.grid.query import GridQuery  # slow to import

    grid = GridQuery(query)
    return grid.as_maze(), not grid.is_maze


def _lifetimes(trace: Trace) -> NDArray[np.void]:
    never = len(trace)
    opened: dict[Node, int] = {}
    taken: dict[Node, int] = {}
    dropped: dict[Node, int] = {}
    ranks: dict[Node, Rank] = {}
    round_ends = [never]  # of the round that each step is in: all its nodes go when it ends
    for i in range(len(trace) - 1, 0, -1):
        round_ends.append(i if trace[i].taken is None else round_ends[-1])
    round_ends.reverse()
    for i, step in enumerate(trace):
        if step.taken is not None:
            opened.setdefault(step.taken, i)
            taken[step.taken] = i
        opened.update(dict.fromkeys(step.opened, i))
        dropped.update(dict.fromkeys(step.dropped, i))
        ranks.update(step.opened)
    rows: dict[Node | None, int] = {node: row for row, node in enumerate(opened)}
    places = {node: place for place, node in enumerate(sorted(ranks, key=ranks.__getitem__))}
    table = [
        (
            *node.state,
            node.g,
            node.h,
            node.backward,
            rows.get(node.parent, -1),
            places.get(node, 0),
            step,
            taken.get(node, never),
            dropped.get(node, round_ends[step]),
        )
        for node, step in opened.items()
    ]
    return np.array(table, _NODE)
