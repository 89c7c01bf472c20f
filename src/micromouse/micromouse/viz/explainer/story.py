"""A search's trace, as a table of when each node enters and leaves OPEN and CLOSED."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from micromouse.errors import InputError
from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import Cell, Maze
from micromouse.planning.cells.flood import UNREACHABLE, Distances, flood
from micromouse.planning.cells.maze_problem import MazeProblem
from micromouse.planning.cells.modified_flood import without_walls
from micromouse.planning.cells.stepwise import search_cells
from micromouse.planning.cells.walkers import WALKERS
from micromouse.planning.query import Query
from micromouse.planning.result import MESSAGES
from micromouse.search import Node, Result, Trace
from micromouse.search.trace import Rank

MOST_NODES = 300_000  #: expanded: a page of about 15 MB
MOST_CELLS = 2048  #: a side
_LED_BY_H = ("greedy", "beam", "hill-climbing")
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
    def figures(self) -> str:
        """Which of g, h and f mean anything for this planner."""
        if self.planner.endswith("astar"):
            return "ghf"
        return "gh" if self.planner in (*_LED_BY_H, "bidirectional") else "g"

    @property
    def shown(self) -> str:
        """The one that tells most."""
        return "g" if self.planner == "bidirectional" else self.figures[-1]

    @property
    def meeting(self) -> tuple[int, Cell] | None:
        """The step and cell at which the two halves of a bidirectional search met."""
        if self.planner != "bidirectional" or not self.result.found:
            return None
        halves: list[dict[Cell, tuple[float, int]]] = [{}, {}]
        for x, y, g, backward, step in self.nodes[["x", "y", "g", "backward", "opened"]].tolist():
            halves[backward][x, y] = g, step  # a later node of a cell is a cheaper one
        ahead, behind = halves
        _, step, cell = min(
            (ahead[cell][0] + behind[cell][0], max(ahead[cell][1], behind[cell][1]), cell)
            for cell in self.result.states
            if cell in ahead and cell in behind
        )
        return step, cell

    @property
    def marks(self) -> list[tuple[int, float, float]]:
        """The step, x and y of each mark that Trémaux's or Tarry's walker leaves in a doorway."""
        if self.planner not in ("tremaux", "tarry"):
            return []
        marks, passes = [], Counter[tuple[float, float]]()
        for (x, y, _), (to_x, to_y, step) in pairwise(self.nodes[["x", "y", "taken"]].tolist()):
            door = (x + to_x + 1) / 2, (y + to_y + 1) / 2
            offset = 0.2 if passes[door] else -0.2  # a second mark goes beside the first
            passes[door] += 1
            marks.append((step, door[0] + offset * (x == to_x), door[1] + offset * (y == to_y)))
        return marks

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
    nodes = _lifetimes(result.trace)
    if planner == "bidirectional":  # each half's guess is of the way to the other's root
        halves = (
            MazeProblem(maze, options.diagonal),
            MazeProblem(replace(maze, goals=(maze.start,)), options.diagonal),
        )
        nodes["h"] = [
            halves[back].heuristic((x, y)) for x, y, back in nodes[["x", "y", "backward"]].tolist()
        ]
    return Story(
        name=name,
        planner=planner,
        maze=maze,
        result=result,
        nodes=nodes,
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
