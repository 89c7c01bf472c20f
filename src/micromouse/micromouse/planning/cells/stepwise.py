"""Every cell-by-cell planner in plain Python, with one kind of result, which can hold a trace."""

from typing import Any

from micromouse import search
from micromouse.maze.walls import WALL, Cell, Maze
from micromouse.planning.catalogue import Options
from micromouse.planning.cells.flood import Distances, flood, flood_route
from micromouse.planning.cells.maze_problem import MazeProblem, result_along
from micromouse.planning.cells.midpoint import DivideAndConquer
from micromouse.planning.cells.modified_flood import FloodValues, without_walls
from micromouse.planning.cells.walkers import WALKERS, NoRoute, Stuck, Walker
from micromouse.search import Node, Outcome, Result, Trace
from micromouse.search.meeting import Backward
from micromouse.search.trace import Step


def search_cells(maze: Maze, planner: str, options: Options, record: bool = False) -> Result:
    """Run any planner but the `TIMED` ones. Unknown walls count as present."""
    maze = maze.assuming(WALL)
    if planner == "flood":
        return _flood(maze, options, record)
    if planner == "modified-flood":
        return _modified_flood(maze, record)
    if planner in WALKERS:
        return _walk(maze, WALKERS[planner](), options, record)
    problem = MazeProblem(maze, options.diagonal)
    settings: dict[str, Any] = {"max_nodes": options.max_nodes, "record": record}
    if planner == "divide-and-conquer":
        return DivideAndConquer(problem, **settings).solve()
    if planner == "depth-limited":
        settings["limit"] = maze.width * maze.height if options.depth is None else options.depth
    elif planner == "beam":
        settings["width"] = options.width
    elif planner == "weighted-astar":
        settings["weight"] = options.weight
    return getattr(search, planner.replace("-", "_"))(problem, **settings).solve()


def _flood(maze: Maze, options: Options, record: bool) -> Result:
    """Flood fill is breadth-first search from the goals that goes on until nothing is left."""
    water = Backward(MazeProblem(maze), max_nodes=options.max_nodes, record=record)
    for _ in water.nodes():
        pass
    if water.ending is Outcome.CUT_OFF:
        return water.result(Outcome.CUT_OFF, None)
    cells = flood_route(maze, flood(maze))
    outcome = Outcome.FOUND if cells else Outcome.NONE_EXISTS
    return result_along(cells, outcome, water.expanded, water.largest_frontier, water.trace)


def _modified_flood(maze: Maze, record: bool) -> Result:
    """Begin with the values of an empty maze, and mend those that the walls make wrong."""
    values = FloodValues(without_walls(maze))
    mended = values.update(maze)
    trace = _mending(maze, values.distances, mended) if record else None
    cells = flood_route(maze, values.distances)
    outcome = Outcome.FOUND if cells else Outcome.NONE_EXISTS
    return result_along(cells, outcome, len(mended), values.largest_frontier, trace)


def _mending(maze: Maze, distances: Distances, mended: list[Cell]) -> Trace:
    """A cell waits in OPEN from the moment that a neighbour one move nearer has its true value."""
    trace = Trace(
        [Step(None, note="Faint values are an empty maze's. Only the wrong ones change.")]
    )
    steps = {cell: i for i, cell in enumerate(mended, 1)}
    for cell in mended:
        node = Node(cell, g=distances.item(cell[::-1]), backward=True)
        nearer = (other for _, other in maze.exits(cell) if distances[other[::-1]] < node.g)
        trace[min(steps.get(other, 0) for other in nearer)].opened[node] = (steps[cell],)
        trace.append(Step(node))
    return trace


def _walk(maze: Maze, walker: Walker, options: Options, record: bool) -> Result:
    """A walker's route is all that it walks, dead ends too."""
    outcome = Outcome.FOUND
    try:
        for moves, cell in enumerate(walker.walk(maze)):
            if moves >= options.max_nodes and cell not in maze.goals:
                outcome = Outcome.CUT_OFF
                break
    except NoRoute:
        outcome = Outcome.NONE_EXISTS
    except Stuck:
        outcome = Outcome.STUCK
    trace = None
    if record:
        trace, node = Trace([Step(None)]), None
        for moves, cell in enumerate(walker.trail):
            node = Node(cell, node, g=moves, depth=moves)
            trace.append(Step(node))
    cells = walker.trail if outcome in (Outcome.FOUND, Outcome.STUCK) else []
    return result_along(cells, outcome, len(walker.trail) - 1, 1, trace)
