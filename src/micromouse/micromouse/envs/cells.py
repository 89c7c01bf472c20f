"""A maze, a cell at a time."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete
from numpy.typing import NDArray

from micromouse.envs.base import MazeEnv
from micromouse.errors import InputError
from micromouse.maze.walls import WALL, Maze, neighbour
from micromouse.robot.reader import load_robot

Observation = NDArray[np.int64]
MOVE, BUMP = -1.0, -2.0  #: rewards


class CellsEnv(MazeEnv):
    """Sees x, y and the cell's walls to the east, north, west and south. Moves in one of those."""

    def __init__(
        self,
        maze: str | Path | Maze | None = None,
        size: int = 16,
        max_moves: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(maze, size, load_robot("club"), render_mode)
        width, height = self.maze.width, self.maze.height
        self.observation_space = MultiDiscrete([width, height, 2, 2, 2, 2])
        self.action_space = Discrete(4)
        self._max_moves = max_moves or 20 * width * height
        self._cell, self._heading, self._moves = self.maze.start, self.maze.heading, 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        self._new_episode(seed)
        self._cell, self._heading, self._moves = self.maze.start, self.maze.heading, 0
        return self._observe(), {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if action not in (0, 1, 2, 3):
            raise InputError(f"an action is a heading from 0 to 3, not {action!r}")
        self._heading, self._moves = int(action), self._moves + 1
        bumped = self.maze.wall(self._cell, self._heading) == WALL
        if not bumped:
            self._cell = neighbour(self._cell, self._heading)
        arrived = self._cell in self.maze.goals
        truncated = not arrived and self._moves >= self._max_moves
        return self._observe(), BUMP if bumped else MOVE, arrived, truncated, {}

    def _observe(self) -> Observation:
        walls = [self.maze.wall(self._cell, side) == WALL for side in range(4)]
        return np.array([*self._cell, *walls], np.int64)

    def _place(self) -> tuple[float, float, float]:
        return self._cell[0] + 0.5, self._cell[1] + 0.5, self._heading * math.pi / 2
