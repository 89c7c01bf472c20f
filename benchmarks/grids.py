"""Time `grid_path` beside pyastar2d, tcod, w9-pathfinding and scipy, in CPU time.

Install the first three with pip; any that is missing is left out. A peer's graph is built
beforehand and not timed, while `grid_path` starts from the boolean array on every call. A result
counts as optimal if its length is that of scipy's Dijkstra, with no corner cut.
"""

import argparse
import math
import random
import time
from functools import partial
from importlib.util import find_spec

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_matrix, csgraph

from micromouse import grid_path
from micromouse.maze.generator import generate
from micromouse.maze.grid import to_grid


def contest_maze(seed):
    """32x32 cells at 15 pixels a cell, from the start to the goal."""
    grid = to_grid(generate(32, 32, seed), 0.18, 0.012)
    return grid.data == 0, grid.pixel_at(grid.start), grid.pixel_at(grid.goals[0])


def random_grid(seed, side=1024):
    """A quarter of the pixels blocked, from corner to corner of the largest region."""
    free = np.random.default_rng(seed).random((side, side)) >= 0.25
    pixels = largest_region(free)
    return free, *(tuple(pixels[pick(pixels.sum(axis=1))]) for pick in (np.argmin, np.argmax))


def perfect_maze(seed, side=1025):
    """Passages one pixel wide from a depth-first walk, from corner to corner."""
    rng, free, trail = random.Random(seed), bytearray(side * side), [(1, 1)]
    free[side + 1] = 1
    while trail:
        row, column = trail[-1]
        ways = [
            (r, c)
            for r, c in ((row + 2, column), (row - 2, column), (row, column + 2), (row, column - 2))
            if 0 < r < side and 0 < c < side and not free[r * side + c]
        ]
        if ways:
            r, c = rng.choice(ways)
            free[r * side + c] = free[(r + row) // 2 * side + (c + column) // 2] = 1
            trail.append((r, c))
        else:
            trail.pop()
    return np.frombuffer(free, bool).reshape(side, side), (1, 1), (side - 2, side - 2)


def largest_region(free):
    labels, _ = ndimage.label(free)
    return np.argwhere(labels == 1 + np.bincount(labels[free] - 1).argmax())


def steps(free, diagonal):
    """Each step (rows, columns), with the pixels that it may be taken from."""
    padded, (height, width) = np.pad(free, 1), free.shape

    def at(rows, columns):
        return padded[1 + rows : 1 + rows + height, 1 + columns : 1 + columns + width]

    for r, c in np.argwhere(np.ones((3, 3))) - 1:
        if (r or c) and (diagonal or not (r and c)):
            yield (r, c), free & at(r, c) & at(r, 0) & at(0, c)


def scipy_solvers(free, diagonal):
    width, edges = free.shape[1], []
    for (r, c), allowed in steps(free, diagonal):
        source = np.flatnonzero(allowed)
        edges.append((np.full(len(source), math.hypot(r, c)), source, source + r * width + c))
    costs, sources, targets = map(np.concatenate, zip(*edges, strict=True))
    graph = coo_matrix((costs, (sources, targets)), (free.size, free.size)).tocsr()

    def solve(search, start, goal):
        parents = search(start[0] * width + start[1], return_predecessors=True)[1]
        path = [goal[0] * width + goal[1]]
        while (parent := parents[path[-1]]) >= 0:
            path.append(parent)
        return np.column_stack(np.divmod(path, width))

    yield "scipy dijkstra", partial(solve, partial(csgraph.dijkstra, graph, True))
    if not diagonal:
        yield "scipy bfs", partial(solve, partial(csgraph.breadth_first_order, graph))


def pyastar_solvers(free, diagonal):
    import pyastar2d

    weights = np.where(free, 1, np.inf).astype(np.float32)
    yield "pyastar2d", partial(pyastar2d.astar_path, weights, allow_diagonal=diagonal)


def tcod_solvers(free, diagonal):
    import tcod.path

    astar = tcod.path.AStar(free.astype(np.int8), math.sqrt(2) * diagonal)
    yield "tcod AStar", lambda start, goal: [start, *astar.get_path(*start, *goal)]
    graph, straight, slant = tcod.path.CustomGraph(free.shape), 2378, 3363  # their ratio is √2
    for step, allowed in steps(free, diagonal):
        cost = slant if all(step) else straight
        graph.add_edge(step, cost, cost=free.astype(np.int8), condition=allowed.astype(np.int8))
    graph.set_heuristic(cardinal=straight, diagonal=slant * diagonal)

    def solve(start, goal):
        finder = tcod.path.Pathfinder(graph)
        finder.add_root(start)
        return finder.path_to(goal)

    yield "tcod Pathfinder", solve


def w9_solvers(free, diagonal):
    from w9_pathfinding import envs, pf

    grid = envs.Grid(
        np.where(free, 1, -1).T.tolist(),
        diagonal_movement=envs.DiagonalMovement(int(diagonal)),
        diagonal_movement_cost_multiplier=math.sqrt(2),
    )
    for kind in (pf.AStar, pf.BiAStar, *((pf.BiDijkstra,) if diagonal else (pf.BFS, pf.BiBFS))):
        yield f"w9 {kind.__name__}", kind(grid).find_path


PEERS = {
    "scipy": scipy_solvers,
    "pyastar2d": pyastar_solvers,
    "tcod": tcod_solvers,
    "w9_pathfinding": w9_solvers,
}


def measure(solve, start, goal, repeats):
    """The least time of some tries, and the path's length."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        path = solve(start, goal)
        times.append(time.process_time() - began)
    return min(times), np.hypot(*np.diff(path, axis=0).T).sum()


def compare(make, diagonal, arguments):
    """Each solver's mean time for each kind of query, and the solvers that were not optimal."""
    times, inexact = {"end to end": {}, "random pairs": {}}, set()
    for seed in range(arguments.seed, arguments.seed + arguments.grids):
        free, *ends = make(seed)
        pairs = np.random.default_rng(seed).choice(largest_region(free), (arguments.pairs, 2))
        queries = [[tuple(map(int, end)) for end in pair] for pair in (ends, *pairs)]
        solvers = [
            solver for name in PEERS if find_spec(name) for solver in PEERS[name](free, diagonal)
        ]
        solvers.append(("grid_path", partial(grid_path, free, diagonal=diagonal)))
        for index, query in enumerate(queries):
            shortest = None
            for name, solve in solvers:
                seconds, length = measure(solve, *query, arguments.repeats)
                times["random pairs" if index else "end to end"].setdefault(name, []).append(
                    seconds
                )
                shortest = length if shortest is None else shortest
                if abs(length - shortest) > 1e-3:
                    inexact.add(name)
    return times, inexact


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grids", type=int, default=3, help="of each kind")
    parser.add_argument("--pairs", type=int, default=3, help="of random pixels on each grid")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--all", action="store_true", help="list every peer, not only the best")
    arguments = parser.parse_args()
    print("| Grid | Steps | Query | grid_path, ms | Best optimal peer | ms | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for make in (contest_maze, random_grid, perfect_maze):
        for diagonal in (False, True):
            times, inexact = compare(make, diagonal, arguments)
            assert "grid_path" not in inexact
            for query, each in times.items():
                means = {name: 1e3 * np.mean(seconds) for name, seconds in each.items()}
                ours = means.pop("grid_path", None)
                ranked = sorted(means, key=lambda name: (name in inexact, means[name]))
                for name in ranked if arguments.all else ranked[:1]:
                    print(
                        f"| {make.__name__.replace('_', ' ')} | {8 if diagonal else 4} | {query} "
                        f"| {ours:.2f} | {name}{' (not optimal)' * (name in inexact)} "
                        f"| {means[name]:.1f} | {means[name] / ours:.1f} |",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
