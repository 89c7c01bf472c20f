"""Strategies that walk a maze and choose each move where they stand.

The same classes explore in a race and plan in `solve`. To them an unknown wall is open.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from micromouse.maze.walls import NORTH, STEPS, WALL, Cell, Maze, heading_between, neighbour
from micromouse.planning.cells.flood import UNREACHABLE, Distances, downhill, flood, least_turn
from micromouse.planning.cells.modified_flood import FloodValues

LEFT, BACK, RIGHT = 1, 2, 3  #: quarter turns


class NoRoute(Exception):
    """The walker has proved that no goal can be reached."""

    def __init__(self) -> None:
        super().__init__("no route: walls shut the start off from the goal")


class Stuck(Exception):
    """The walker's rule leads nowhere, though a route may exist."""


class Walker(ABC):
    def __init__(self) -> None:
        self.forget()

    def choose(self, maze: Maze, trail: Sequence[Cell], heading: int) -> int:
        """The heading on which to leave the trail's last cell. Raises NoRoute or Stuck."""
        if list(trail[: len(self.trail)]) != self.trail:
            self.forget()
        for cell in trail[len(self.trail) :]:
            self.enter(maze, cell)
        return self.decide(maze, trail[-1], heading)

    def walk(self, maze: Maze) -> Iterator[Cell]:
        """Every cell entered, from the start to a goal. Raises NoRoute or Stuck."""
        self.forget()
        cell, heading, goals = maze.start, maze.heading, set(maze.goals)
        while True:
            self.enter(maze, cell)
            yield cell
            if cell in goals:
                return
            heading = self.decide(maze, cell, heading)
            cell = neighbour(cell, heading)

    def forget(self) -> None:
        self.trail: list[Cell] = []
        self.heading = NORTH  #: of the last move
        self.taken: set[tuple[Cell, int]] = set()  #: each cell left, and on which heading
        self.way_back: dict[Cell, int | None] = {}  #: from each cell, to where it was first seen

    def enter(self, maze: Maze, cell: Cell) -> None:
        back = None
        if self.trail and _moves_apart(self.trail[-1], cell) == 1:
            back = heading_between(cell, self.trail[-1])
            self.heading = (back + BACK) % 4
            self.taken.add((self.trail[-1], self.heading))
        self.way_back.setdefault(cell, back)
        self.trail.append(cell)

    @abstractmethod
    def decide(self, maze: Maze, cell: Cell, heading: int) -> int: ...


class Flood(Walker):
    """Go downhill, and flood the whole maze again whenever it changes."""

    values: FloodValues | None = None

    def decide(self, maze: Maze, cell: Cell, heading: int) -> int:
        distances = self.distances(maze)
        if distances[cell[1], cell[0]] == UNREACHABLE:
            raise NoRoute
        return downhill(maze, distances, cell, heading, unknown_is_open=True)

    def distances(self, maze: Maze) -> Distances:
        if self.values is None or self.values.maze is not maze:
            self.values = FloodValues(maze)
        return self.values.distances


class ModifiedFlood(Flood):
    """The same moves as `Flood`, for less work: only the cells that need it get a new value."""

    def distances(self, maze: Maze) -> Distances:
        if self.values is not None and self.values.maze is not maze:
            old = self.values.maze
            if (old.goals, old.lattice.shape) == (maze.goals, maze.lattice.shape):
                self.values.update(maze)
        return super().distances(maze)


class WallFollower(Walker):
    """Keep one hand, LEFT or RIGHT, on the wall. It never reaches a goal on an island."""

    def __init__(self, hand: int) -> None:
        super().__init__()
        self.hand = hand

    def decide(self, maze: Maze, cell: Cell, heading: int) -> int:
        way = _along_wall(maze, cell, heading, self.hand)
        if (cell, way) in self.taken and self._circles(maze, cell, way):
            raise Stuck("stuck: the wall leads round in a circle that does not touch the goal")
        return way

    def _circles(self, maze: Maze, cell: Cell, way: int) -> bool:
        """Is there nothing new ahead? In a race the map may have changed since the last lap."""
        lap = set()
        while (cell, way) in self.taken and (cell, way) not in lap:
            lap.add((cell, way))
            cell = neighbour(cell, way)
            way = _along_wall(maze, cell, way, self.hand)
        return (cell, way) in lap


class Tarry(Walker):
    """Never take a passage twice the same way, and leave by a cell's first entrance last."""

    def decide(self, maze: Maze, cell: Cell, heading: int) -> int:
        ways = [
            way
            for way, _ in maze.exits(cell, unknown_is_open=True)
            if (cell, way) not in self.taken
        ]
        if not ways:
            raise _give_up(maze, cell)
        return self.pick([way for way in ways if way != self.way_back[cell]] or ways, heading)

    def pick(self, ways: list[int], heading: int) -> int:
        """Tarry allows any. One that nobody has walked shows something new."""
        cell = self.trail[-1]
        fresh = [way for way in ways if (neighbour(cell, way), (way + BACK) % 4) not in self.taken]
        return least_turn(fresh or ways, heading)


class Tremaux(Tarry):
    """Tarry's rules and one more, which makes the walk depth first: on closing a loop, go back."""

    def pick(self, ways: list[int], heading: int) -> int:
        back = [way for way in ways if [neighbour(self.trail[-1], way)] == self.trail[-2:-1]]
        return back[0] if back else super().pick(ways, heading)


class Blind(Walker):
    """Head for the goal. When a wall is in the way, follow it until nearer than ever before."""

    def forget(self) -> None:
        super().forget()
        self._chosen = 0  # the length of the trail at its last choice
        self._walled_off: set[Cell] = set()
        self._target: Cell | None = None
        self._nearest = math.inf
        self._lap: dict[tuple[Cell, int], int] = {}  # moves along this obstacle, and when

    def enter(self, maze: Maze, cell: Cell) -> None:
        """What it remembers comes of its choices, so on a trail new to it, it makes them again."""
        if self._chosen < len(self.trail) and self.trail[-1] not in maze.goals:
            with suppress(NoRoute, Stuck):
                self.decide(maze, self.trail[-1], self.heading)
        super().enter(maze, cell)

    def decide(self, maze: Maze, cell: Cell, heading: int) -> int:
        self._chosen = len(self.trail)
        while True:
            if self._target is None or self._target not in maze.goals:
                goals = [goal for goal in maze.goals if goal not in self._walled_off]
                if not goals:
                    raise _give_up(maze, cell)
                self._target, self._nearest = min(goals, key=partial(_moves_apart, cell)), math.inf
            way = self._towards(maze, cell, heading, self._target)
            if way is not None:
                return way
            self._walled_off.add(self._target)
            self._target = None

    def _towards(self, maze: Maze, cell: Cell, heading: int, target: Cell) -> int | None:
        """None after a whole lap of the obstacle."""
        now, distance = len(self.trail), _moves_apart(cell, target)
        if distance < self._nearest:
            self._nearest, self._lap = distance, {}
        if next(iter(self._lap.values()), now) == now:
            gains = [dx * (target[0] - cell[0]) + dy * (target[1] - cell[1]) for dx, dy in STEPS]
            wanted = sorted((way for way in range(4) if gains[way] > 0), key=lambda w: -gains[w])
            for way in wanted:
                if maze.wall(cell, way) != WALL:
                    return way
            heading = (wanted[0] + RIGHT) % 4  # which puts the obstacle on the left
        way = _along_wall(maze, cell, heading, LEFT)
        return way if self._lap.setdefault((cell, way), now) == now else None


WALKERS: dict[str, Callable[[], Walker]] = {
    "flood": Flood,
    "modified-flood": ModifiedFlood,
    "left-hand": partial(WallFollower, LEFT),
    "right-hand": partial(WallFollower, RIGHT),
    "tremaux": Tremaux,
    "tarry": Tarry,
    "blind": Blind,
}


def _along_wall(maze: Maze, cell: Cell, heading: int, hand: int) -> int:
    """The next heading for a hand on the wall. In open space, go straight until a wall is met."""
    side, back = (heading + hand) % 4, (heading + BACK) % 4
    corner = neighbour(neighbour(cell, side), back)
    # The hand is at the post behind it on that side, if any of the post's four walls stands.
    walls = (cell, side), (cell, back), (corner, heading), (corner, (side + BACK) % 4)
    touching = not maze.contains(corner) or any(maze.wall(*wall) == WALL for wall in walls)
    turns = (hand, 0, -hand, BACK) if touching else (0, -hand, BACK, hand)
    for turn in turns:
        if maze.wall(cell, (heading + turn) % 4) != WALL:
            return (heading + turn) % 4
    raise NoRoute


def _give_up(maze: Maze, cell: Cell) -> Exception:
    """For a complete walker at its end: only if the map changed under it can a route remain."""
    if flood(maze, unknown_is_open=True)[cell[1], cell[0]] == UNREACHABLE:
        return NoRoute()
    return Stuck("stuck: the map has changed, and the marks no longer lead anywhere new")


def _moves_apart(a: Cell, b: Cell) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])
