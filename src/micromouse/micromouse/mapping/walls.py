"""The map: the walls' beliefs, the mazes that are made of them, and forgetting."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from micromouse.mapping import belief
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Cell, Maze


class WallMap:
    """Kernels change `log_odds` and `lattice` in place. Call `publish` when the second changes."""

    def __init__(self, course: Maze) -> None:
        self.log_odds = belief.from_lattice(course.lattice)
        self._inner = belief.inner_walls(course.lattice)
        self.lattice = course.lattice.copy()  #: what may be driven by
        self.lattice[self._inner & (course.lattice == OPEN)] = UNKNOWN
        self._saved = course.lattice if (course.lattice[self._inner] != UNKNOWN).any() else None
        self._changed_at = np.full(course.lattice.shape, -np.inf)
        self.maze = course
        self.verified = (
            course if self._saved is None else replace(course, lattice=self.lattice.copy())
        )

    def beliefs(self) -> Floats:
        """The log odds, with a saved map's openings as they are on `maze`."""
        is_trusted = (self.maze.lattice == OPEN) & (self.lattice == UNKNOWN)
        return self.log_odds - belief.PRIOR * is_trusted

    def publish(self, now: float) -> None:
        """Make new values of `maze` and `verified`."""
        saved, lattice = self._saved, self.lattice
        if saved is not None:
            gone = (saved == WALL) & (self.log_odds < 0)
            added = (saved == OPEN) & (self.log_odds >= belief.SURE)
            if (self._inner & (gone | added)).any():
                # A saved map that has proved wrong may hide the best route: keep only what is seen.
                self._forget(self._inner & (saved == WALL) & (self.log_odds <= belief.PRIOR))
                saved = self._saved = None
        self._changed_at[lattice != self.verified.lattice] = now
        self.maze = self.verified = replace(self.maze, lattice=lattice.copy())
        if saved is not None:
            whole = np.where((lattice == UNKNOWN) & (saved == OPEN), saved, lattice)
            self.maze = replace(self.maze, lattice=whole)

    def settle(self) -> None:
        """What is on the map so far is out of reach of `forget_since`."""
        self._changed_at[:] = -np.inf

    def forget_since(self, time: float, but_near: Cell | None = None) -> None:
        """A robot that goes on keeps the walls round it, since it cannot stop short of those."""
        walls = self._inner & (self._changed_at > time)
        if but_near:
            x, y = (2 * number + 1 for number in but_near)
            walls[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3] = False
        self._forget(walls)

    def forget_barriers(self, even_if_sure: bool) -> None:
        """The walls that part one region of the maze from another."""
        from scipy import ndimage  # slow to import, and seldom needed

        regions, _ = ndimage.label(self.lattice != WALL)
        parts = np.zeros(regions.shape, bool)
        parts[1::2, 2:-1:2] = regions[1::2, 1:-2:2] != regions[1::2, 3::2]
        parts[2:-1:2, 1::2] = regions[1:-2:2, 1::2] != regions[3::2, 1::2]
        self._forget(parts & (even_if_sure | (self.log_odds < belief.SURE)))

    def _forget(self, walls: NDArray[np.bool_]) -> None:
        self.lattice[walls], self.log_odds[walls] = UNKNOWN, 0.0
