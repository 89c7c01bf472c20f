"""Seeded mazes that follow the contest rules and are built like a contest's.

The start cell opens to the north only, the goal is in the centre with one entrance, every cell
can be reached, and every post outside the goal touches a wall. From 5x5 up, the goal's walls
form an island, so that a wall follower never arrives.

The work is done on the lattice (see `walls`), flattened so that a step is an addition.
"""

import math
import random
from collections import deque
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.walls import MAX_SIDE, OPEN, WALL, Maze, centre_cells

MIN_SIDE = 3
_TRIES = 8  # for a route that is long enough
_CELLS_PER_LOOP = 16
_ROUTE_PER_SIDE = 3.4  # contests' shortest routes are typically 54 moves on 16x16


def generate(width: int, height: int, seed: int = 0) -> Maze:
    """The same maze for the same arguments."""
    if not (MIN_SIDE <= width <= MAX_SIDE and MIN_SIDE <= height <= MAX_SIDE):
        raise InputError(
            f"a generated maze has {MIN_SIDE} to {MAX_SIDE} cells a side, not {width}x{height}"
        )
    rng = random.Random(seed)
    sites = []
    for _ in range(max(min(_TRIES, 8192 // (width * height)), 1)):
        site = _Site(width, height, rng)
        site.carve()
        site.open_goal()
        site.make_island()
        site.add_loops()
        sites.append(site)
        if site.route() >= 0.9 * site.wanted_route:
            break
    lattice = max(sites, key=_Site.route).lattice
    return Maze.from_walls(np.array(lattice, np.uint8).reshape(2 * height + 1, -1))


class _Site:
    """A maze under construction."""

    def __init__(self, width: int, height: int, rng: random.Random) -> None:
        self.rng, self.side = rng, (width + height) // 2
        self.stride = stride = 2 * width + 1
        self.steps = (1, stride, -1, -stride)
        self.lattice = [WALL] * (stride * (2 * height + 1))
        self.cells = {(2 * y + 1) * stride + 2 * x + 1 for y in range(height) for x in range(width)}
        self.start = stride + 1
        self.goals = [(2 * y + 1) * stride + 2 * x + 1 for x, y in centre_cells(width, height)]
        #: Walls that the rules put there: east of the start, and round the goal.
        self.fixed = {self.start + 1} | {goal + step for goal in self.goals for step in self.steps}
        self.wanted_route = _ROUTE_PER_SIDE * self.side

    def carve(self) -> None:
        """Join every cell outside the goal by a depth-first walk made of whole strokes."""
        fresh = self.cells - {self.start, *self.goals}
        self.lattice[self.start + self.stride] = OPEN
        trail = [self.start + 2 * self.stride]
        fresh.remove(trail[0])
        while trail:
            if self.rng.random() < 0.2:  # fork from an earlier cell, for branches and dead ends
                trail.append(trail[int(self.rng.random() * len(trail))])
            ways = [step for step in self.steps if trail[-1] + 2 * step in fresh]
            if not ways:
                trail.pop()
                continue
            for step in self._stroke(self.rng.choice(ways)):
                if trail[-1] + 2 * step not in fresh:
                    break
                self.lattice[trail[-1] + step] = OPEN
                trail.append(trail[-1] + 2 * step)
                fresh.remove(trail[-1])

    def _stroke(self, step: int) -> Iterator[int]:
        """The steps of a long straight, of a staircase or of a short run."""
        kind, longest = self.rng.random(), min(self.side, 32)
        if kind < 0.15:
            return islice(cycle([step]), self.rng.randint(longest // 3, longest))
        if kind < 0.4:
            turn = self.rng.choice([other for other in self.steps if abs(other) != abs(step)])
            return islice(cycle([step, turn]), self.rng.randint(3, longest))
        return islice(cycle([step]), self.rng.randint(1, 3))

    def open_goal(self) -> None:
        """Clear the goal, and give it one entrance, on the side farthest from the start."""
        from_start = self._distances([self.start])
        doors = []
        for goal in self.goals:
            for step in self.steps:
                if goal + 2 * step in self.goals:
                    self.lattice[goal + step] = OPEN
                else:
                    doors.append((from_start[goal + 2 * step], goal + step))
        self.lattice[max(doors)[1]] = OPEN

    def make_island(self) -> None:
        """Break the one chain of walls that joins the goal's walls to the border."""
        post = self.goals[0] - self.stride - 1
        chains: dict[int, tuple[int, int] | None] = {post: None}  # each post's wall and last post
        queue = deque([post])
        while not self._on_border(queue[0]):
            post = queue.popleft()
            for step in self.steps:
                if self.lattice[post + step] == WALL and post + 2 * step not in chains:
                    chains[post + 2 * step] = post + step, post
                    queue.append(post + 2 * step)
        links, post = [], queue[0]
        while link := chains[post]:
            wall, post = link
            links.append(wall)
        links = [wall for wall in links if wall not in self.fixed]
        if links:
            self.rng.shuffle(links)
            ends = self._distances([self.start]), self._distances(self.goals)
            cut = max(links, key=lambda wall: min(self._route_via(wall, *ends), self.wanted_route))
            self.lattice[cut] = OPEN

    def add_loops(self) -> None:
        """Open walls that give a real choice of route, without making the best route short."""
        loops = len(self.cells) // _CELLS_PER_LOOP
        rounds = min(loops, 16)  # distances are measured again in each
        walls = sorted(
            cell + step
            for cell in self.cells
            for step in self.steps[:2]
            if cell + 2 * step in self.cells and cell + step not in self.fixed
        )
        for _ in range(rounds):
            ends = self._distances([self.start]), self._distances(self.goals)
            least = min(ends[1][self.start], self.wanted_route)
            self.rng.shuffle(walls)
            useful = (
                wall
                for wall in walls
                if self._can_go(wall)
                and self._route_via(wall, *ends) >= least
                and any(abs(end[a] - end[b]) >= 7 for a, b in [self._sides(wall)] for end in ends)
            )
            for wall in islice(useful, math.ceil(loops / rounds)):
                self.lattice[wall] = OPEN

    def route(self) -> int:
        """Moves on the shortest route."""
        return self._distances(self.goals)[self.start]

    def _sides(self, wall: int) -> tuple[int, int]:
        """The cells on either side of a wall."""
        step = 1 if wall + 1 in self.cells else self.stride
        return wall - step, wall + step

    def _can_go(self, wall: int) -> bool:
        """Whether the wall stands, and both its posts would still touch another without it."""
        along = self.stride if wall + 1 in self.cells else 1
        return self.lattice[wall] == WALL and all(
            self._on_border(post) or sum(self.lattice[post + step] for step in self.steps) > 1
            for post in (wall - along, wall + along)
        )

    def _on_border(self, post: int) -> bool:
        return not {post + self.stride + 1, post - self.stride - 1} <= self.cells

    def _route_via(self, wall: int, from_start: dict[int, int], to_goal: dict[int, int]) -> int:
        """Moves from start to goal through the place of this wall."""
        a, b = self._sides(wall)
        return 1 + min(from_start[a] + to_goal[b], from_start[b] + to_goal[a])

    def _distances(self, sources: list[int]) -> dict[int, int]:
        distances = dict.fromkeys(sources, 0)
        queue = deque(sources)
        while queue:
            cell = queue.popleft()
            for step in self.steps:
                if self.lattice[cell + step] == OPEN and cell + 2 * step not in distances:
                    distances[cell + 2 * step] = distances[cell] + 1
                    queue.append(cell + 2 * step)
        return distances
