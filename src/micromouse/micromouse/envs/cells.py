"""A maze, a cell at a time."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from micromouse.envs.base import MazeEnv
from micromouse.envs.views import CellsView, Observation, Show
from micromouse.errors import InputError
from micromouse.maze.walls import WALL, Maze, neighbour
from micromouse.robot.reader import load_robot

MOVE, BUMP = -1.0, -2.0  #: rewards


class CellsEnv(MazeEnv):
    """Sees x, y and the cell's walls to the east, north, west and south. Moves in one of those."""

    def __init__(
        self,
        maze: str | Path | Maze | None = None,
        size: int = 16,
        max_moves: int | None = None,
        render_mode: str | None = None,
        show: Show = (),
    ) -> None:
        super().__init__(maze, size, load_robot("club"), render_mode)
        width, height = self.maze.width, self.maze.height
        self._view = CellsView(self._course, show)
        self.observation_space = self._view.space()
        self.action_space = Discrete(4)
        self._max_moves = max_moves or 20 * width * height
        self._cell, self._heading, self._moves = self.maze.start, self.maze.heading, 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        self._new_episode(seed)
        self._cell, self._heading, self._moves = self.maze.start, self.maze.heading, 0
        self._view = CellsView(self._course, self._view.show)
        return self._observe()

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._heading, self._moves = heading_of(action), self._moves + 1
        bumped = self.maze.wall(self._cell, self._heading) == WALL
        if not bumped:
            self._cell = neighbour(self._cell, self._heading)
        arrived = self._cell in self.maze.goals
        truncated = not arrived and self._moves >= self._max_moves
        observation, info = self._observe()
        if arrived or truncated:
            info["is_success"] = arrived
        return observation, BUMP if bumped else MOVE, arrived, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions would not walk into a wall, under the name that sb3-contrib asks for."""
        return np.array([self.maze.wall(self._cell, side) != WALL for side in range(4)])

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        walls = [self.maze.wall(self._cell, side) for side in range(4)]
        mask = np.array([wall != WALL for wall in walls], np.int8)
        return self._view.observe(self._cell, walls), {"action_mask": mask}

    def _place(self) -> tuple[float, float, float]:
        return self._cell[0] + 0.5, self._cell[1] + 0.5, self._heading * math.pi / 2


def heading_of(action: int) -> int:
    if action not in (0, 1, 2, 3):
        raise InputError(f"an action is a heading from 0 to 3, not {action!r}")
    return int(action)
