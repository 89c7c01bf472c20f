"""Choosing among the routes that the search's costs cannot tell apart.

Each is the cheapest route with one detour. A detour is tried by optimising coarse lines along
just the part that differs, and kept if it is quicker, so that the choice may hold several of them.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from micromouse.maze.walls import Cell, Maze
from micromouse.planning.alternatives import Alternatives
from micromouse.planning.cells.flood import flood, flood_route
from micromouse.planning.racing_line.balance import balanced
from micromouse.planning.racing_line.initial_guess import first_turn, initial_guess
from micromouse.planning.racing_line.solver import FAIR, optimise
from micromouse.planning.route.costs import mismatch
from micromouse.planning.route.fastest_route import Route, fastest_route
from micromouse.planning.route.graph import Ints
from micromouse.robot.description import Robot
from micromouse.trajectory.straights import spin

# For a well-matched robot: all grow with its `mismatch`, up to MOST_SCALE times.
MOST_SCALE = 3
WITHIN = 1.08  #: times the cheapest route's cost, at most
MOST_DETOURS = 40
EFFORT = 4  #: cells optimised, at most, for each cell of the route
CONTEXT = 7  #: cells optimised before and after a detour
#: The error that a cost may have: this many cells' time, by the root of the cells that differ.
COST_ERROR = 0.2
FAR_OFF = 4  #: the mismatch from which whole routes are compared too
MOST_RIVALS = 10  #: of those, and fewer if they are over 100 cells long

Path = tuple[Cell, ...]


def quickest_route(maze: Maze, robot: Robot) -> Route | None:
    """The route whose racing line is quickest, or None if there is no route."""
    robot.check_pitch()
    scale = min(mismatch(robot), MOST_SCALE)
    alternatives = Alternatives(maze, robot, 1 + (WITHIN - 1) * scale)
    if alternatives.best is None:
        return None
    chosen = base = as_path(alternatives.best.cells)
    trials = Trials(maze, robot, len(base))
    for other in islice(close_calls(alternatives, scale), 1, None):
        trial = _spliced(chosen, other, *_shared_ends(base, other))
        if trials.saving(chosen, trial) > 0:
            chosen = trial
    return alternatives.best._replace(cells=np.array(chosen))


def whole_rivals(maze: Maze, robot: Robot, chosen: Ints) -> list[Ints]:
    """Routes to be optimised in full, for a robot so ill-matched that coarse lines misjudge it."""
    if mismatch(robot) < FAR_OFF:
        return []
    # The costs misjudge most what a straight gains, so ask them about other accelerations too.
    others = (_with_accel(robot, by) for by in (1 / 3, 1 / 10, 3))
    found = [fastest_route(maze, other) for other in others]
    found += islice(Alternatives(maze, robot, 1.3).routes(), MOST_RIVALS)
    routes = [tuple(flood_route(maze, flood(maze)))]
    routes += [as_path(route.cells) for route in found if route]
    rivals = [np.array(path) for path in dict.fromkeys(routes) if path != as_path(chosen)]
    return rivals[: 100 * MOST_RIVALS // max(len(chosen), 100)]


def _with_accel(robot: Robot, by: float) -> Robot:
    return replace(robot, accel=by * robot.accel, braking=robot.braking and by * robot.braking)


def close_calls(alternatives: Alternatives, scale: float = 1.0) -> Iterator[Path]:
    """The cheapest route, and then those so near it in cost that they may in truth be quicker."""
    routes = islice(alternatives.routes(), 1 + round(MOST_DETOURS * scale))
    if (cheapest := next(routes, None)) is None:
        return
    base = as_path(cheapest.cells)
    yield base
    for route in routes:
        other = as_path(route.cells)
        differing = len(base) + len(other) - 2 * sum(_shared_ends(base, other))
        error = scale * COST_ERROR * math.sqrt(differing + CONTEXT) / len(base)
        if route.time <= cheapest.time * (1 + error):
            yield other


class Trials:
    """Compares routes by their coarse lines, with an effort in proportion to their `length`."""

    def __init__(self, maze: Maze, robot: Robot, length: int) -> None:
        self._maze, self._robot = maze, balanced(robot)
        scale = min(mismatch(robot), MOST_SCALE)
        self._budget = EFFORT * max(length, 40) * scale**2
        self._context = round(CONTEXT * scale)
        self._times: dict[Path, float] = {}

    def saving(self, path: Path, other: Path) -> float:
        """The seconds by which the other is quicker. Zero if a line fails or effort runs out."""
        if other == path or self._budget <= 0:
            return 0.0
        before, after = (max(count - self._context, 0) for count in _shared_ends(path, other))
        part = slice(before, -after or None)
        saving = self._time(path[part]) - self._time(other[part])
        return saving if math.isfinite(saving) else 0.0

    def _time(self, part: Path) -> float:
        if part not in self._times:
            self._budget -= len(part)
            self._times[part] = self._coarse_time(part)
        return self._times[part]

    def _coarse_time(self, part: Path) -> float:
        maze, robot = self._maze, self._robot
        # A coarse line's time is out by up to 2%, by where its knots happen to fall: double them.
        if line := initial_guess(maze, robot, np.array(part)):
            line = optimise(line.split(2), maze.lattice, robot, FAIR)
        if line is None:
            return math.inf
        angle = first_turn(maze, line) if part[0] == maze.start else 0.0
        return line.time + spin(robot, angle).duration


def as_path(cells: Ints) -> Path:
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
