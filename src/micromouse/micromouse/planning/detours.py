"""Choosing among the routes that the lattice's prices cannot tell apart.

Each is the cheapest route with one detour. A detour is tried by drafting lines along just the part
that differs, and kept if it is quicker, so that the choice may hold several of them.
"""

import math
from functools import cache
from itertools import islice

import numpy as np

from micromouse.maze.walls import Cell, Maze
from micromouse.planning.alternatives import Alternatives
from micromouse.planning.draft import draft, first_turn
from micromouse.planning.lattice import Ints
from micromouse.planning.prices import spin
from micromouse.planning.route import Route
from micromouse.robot import Robot

WITHIN = 1.08  #: times the cheapest route's price, at most
MOST_DETOURS = 40
EFFORT = 4  #: cells drafted, at most, for each cell of the route
CONTEXT = 5  #: cells drafted before and after a detour
#: The error that a price may have: this many cells' time, by the root of the cells that differ.
DOUBT = 0.2

Path = tuple[Cell, ...]


def quickest_route(maze: Maze, robot: Robot) -> Route | None:
    """The route whose racing line is quickest, or None if there is no route."""
    routes = Alternatives(maze, robot, WITHIN).routes()
    cheapest = next(routes, None)
    if cheapest is None:
        return None
    chosen = base = _path(cheapest.cells)
    budget = EFFORT * max(len(base), 40)

    @cache
    def seconds(part: Path) -> float:
        nonlocal budget
        budget -= len(part)
        line = draft(maze, robot, np.array(part))
        if line is None:
            return math.inf
        return line.time + spin(robot, first_turn(maze, line) * (part[0] == maze.start)).duration

    for route in islice(routes, MOST_DETOURS):
        if budget <= 0:
            break
        other = _path(route.cells)
        before, after = _shared_ends(base, other)
        doubt = DOUBT * math.sqrt(len(base) + len(other) - 2 * (before + after) + CONTEXT)
        if route.time > cheapest.time * (1 + doubt / len(base)):
            continue
        trial = _spliced(chosen, other, before, after)
        before, after = (max(count - CONTEXT, 0) for count in _shared_ends(chosen, trial))
        part = slice(before, -after or None)
        if trial != chosen and seconds(trial[part]) < seconds(chosen[part]):
            chosen = trial
    return cheapest._replace(cells=np.array(chosen))


def _path(cells: Ints) -> Path:
    return tuple(map(tuple, cells.tolist()))


def _shared_ends(one: Path, other: Path) -> tuple[int, int]:
    """How many cells two paths have in common at their starts, and at their ends."""

    def shared(one: Path, other: Path) -> int:
        pairs = enumerate(zip(one, other, strict=False))
        return next((i for i, (a, b) in pairs if a != b), len(one))

    return shared(one, other), shared(one[::-1], other[::-1])


def _spliced(path: Path, other: Path, before: int, after: int) -> Path:
    """The path with the other's detour in it or, if that does not fit, the other itself."""
    detour = other[before - 1 : len(other) - after + 1]
    if detour[0] not in path or (after and detour[-1] not in path):
        return other
    joined = path[: path.index(detour[0])] + detour
    joined += path[path.index(detour[-1]) + 1 :] if after else ()
    return joined if len(set(joined)) == len(joined) else other
