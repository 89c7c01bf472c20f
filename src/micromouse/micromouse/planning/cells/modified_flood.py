"""Modified flood fill: when walls change, update only the cells that need it."""

import heapq
import math

import numpy as np

from micromouse.maze.walls import OPEN, WALL, Cell, Maze
from micromouse.planning.cells.flood import UNREACHABLE, flood


class FloodValues:
    """Keeps `distances` equal to `flood(maze, unknown_is_open=True)` as the maze changes."""

    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        self.distances = flood(maze, unknown_is_open=True)
        self.largest_frontier = 0

    def update(self, maze: Maze) -> list[Cell]:
        """Move on to a maze of the same size and goals. Returns the cells given a new value."""
        changed = np.argwhere((maze.lattice == WALL) != (self.maze.lattice == WALL)).tolist()
        self.maze = maze
        beside = {
            cell
            for row, column in changed
            if (row + column) % 2  # a wall, not a post
            for cell in (((column - 1) // 2, (row - 1) // 2), (column // 2, row // 2))
            if maze.contains(cell)
        }
        return self._refill(beside | self._drain(beside))

    def _drain(self, suspects: set[Cell]) -> set[Cell]:
        """Forget the value of each cell that no longer has a neighbour one move nearer."""
        drained, stack = set(), sorted(suspects)
        while stack:
            cell = stack.pop()
            value = self._value(cell)
            if 0 < value < math.inf and value - 1 not in map(self._value, self._around(cell)):
                self.distances[cell[::-1]] = UNREACHABLE
                drained.add(cell)
                stack += self._around(cell)
        return drained

    def _refill(self, cells: set[Cell]) -> list[Cell]:
        """Let the water back in from these cells' neighbours, the lowest first."""
        offers = [(min(map(self._value, self._around(c)), default=math.inf) + 1, c) for c in cells]
        offers = [offer for offer in offers if offer[0] < self._value(offer[1])]
        heapq.heapify(offers)
        filled = []
        while offers:
            self.largest_frontier = max(self.largest_frontier, len(offers))
            value, cell = heapq.heappop(offers)
            if value < self._value(cell):
                self.distances[cell[::-1]] = value
                filled.append(cell)
                for other in self._around(cell):
                    if value + 1 < self._value(other):
                        heapq.heappush(offers, (value + 1, other))
        return filled

    def _value(self, cell: Cell) -> float:
        value = self.distances.item(cell[1], cell[0])
        return math.inf if value == UNREACHABLE else value

    def _around(self, cell: Cell) -> list[Cell]:
        return [other for _, other in self.maze.exits(cell, unknown_is_open=True)]


def without_walls(maze: Maze) -> Maze:
    """The maze that a mouse first assumes: only a border."""
    lattice = np.full_like(maze.lattice, WALL)
    lattice[1:-1, 1:-1] = OPEN
    return Maze(lattice, maze.start, maze.goals, maze.heading)
