"""What the benchmarks share: their mazes, their clock, and a yardstick for the machine's speed."""

import time
from collections import deque
from itertools import product
from pathlib import Path

from micromouse import flood, load_maze
from micromouse.maze.generator import generate

#: The folders of github.com/micromouseonline/mazefiles, with the mazes that stand in for each
KINDS = {"classic": (16, 100), "halfsize": (32, 10), "training": (5, 10)}  # side and count
FIRST_SEED = 2000


def add_collection(parser):
    parser.add_argument(
        "mazes",
        type=Path,
        nargs="?",
        help="a clone of github.com/micromouseonline/mazefiles; without it, mazes are generated",
    )


def solvable_mazes(collection, kinds=("classic",)):
    """Mazes with a route, by names such as `classic/japan2004.txt`."""
    mazes = {}
    for kind in kinds:
        if collection:
            paths = sorted((collection / kind).glob("*.txt"))
            mazes |= {f"{kind}/{path.name}": load_maze(path) for path in paths}
        else:
            side, count = KINDS[kind]
            seeds = range(FIRST_SEED, FIRST_SEED + count)
            mazes |= {f"{kind}/seed {seed}": generate(side, side, seed) for seed in seeds}
    if not mazes:
        raise SystemExit(f"error: {collection} has no folder {kinds[0]} with mazes in it")
    return {name: maze for name, maze in mazes.items() if flood(maze)[maze.start[::-1]] >= 0}


def seconds_a_call(function, inputs, rounds=9):
    """CPU time, in the best round. Each call has another input, so the processor learns none."""
    times = []
    for _ in range(rounds):
        began = time.process_time()
        for one in inputs:
            function(one)
        times.append(time.process_time() - began)
    return min(times) / len(inputs)


def yardstick():
    """The seconds that plain Python takes to flood a 16x16 maze, always the same mazes."""
    graphs = []
    for seed in range(FIRST_SEED, FIRST_SEED + 50):
        maze = generate(16, 16, seed)
        cells = product(range(16), repeat=2)
        graphs.append([[16 * x + y for _, (x, y) in maze.exits(cell)] for cell in cells])
    return seconds_a_call(_moves_from_corner, graphs, rounds=30)


def _moves_from_corner(graph):
    moves, frontier = [0] + [None] * (len(graph) - 1), deque([0])
    while frontier:
        here = frontier.popleft()
        for there in graph[here]:
            if moves[there] is None:
                moves[there] = moves[here] + 1
                frontier.append(there)
    return moves


def print_times(seconds):
    """A table of named times, with each in yardsticks too."""
    unit = yardstick()
    for name, spent in (seconds | {"a yardstick": unit}).items():
        print(f"{name:34}{1e3 * spent:10.4f} ms{spent / unit:10.2f} yardsticks")
