"""What the environments share: each episode's maze, and its picture."""

import math
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from micromouse.errors import InputError
from micromouse.maze.formats import load_maze
from micromouse.maze.generator import generate
from micromouse.maze.walls import WALL, Maze
from micromouse.planning.cells.flood import flood
from micromouse.robot.description import Robot

_WALL, _CELL = 2, 30  # pixels of a wall's thickness, and of the pitch
_WALLS, _FLOOR, _GOAL, _MOUSE = (200, 40, 40), (25, 25, 25), (30, 110, 60), (250, 210, 60)


class MazeEnv(gymnasium.Env):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self, maze: str | Path | Maze | None, size: int, robot: Robot, render_mode: str | None
    ) -> None:
        """With no `maze`, each episode has a new one of that `size`, drawn from the seed."""
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode must be None or 'rgb_array', not {render_mode!r}")
        self.render_mode, self.robot, self._generates = render_mode, robot, maze is None
        if maze is None:
            maze = generate(size, size, 0)
        self._take(maze if isinstance(maze, Maze) else load_maze(maze, robot))

    def _new_episode(self, seed: int | None) -> None:
        gymnasium.Env.reset(self, seed=seed)
        if self._generates:
            self._take(generate(self.maze.width, self.maze.height, self._draw_seed()))

    def _draw_seed(self) -> int:
        return int(self.np_random.integers(2**31))

    def _take(self, maze: Maze) -> None:
        self.maze = maze.assuming(WALL)
        self._course = self.maze.unexplored()
        self.distances = flood(self.maze)  #: moves to the goal, at [y, x]
        if self.distances[maze.start[::-1]] <= 0:
            raise InputError("the maze needs a route from its start to a goal elsewhere")

    def _place(self) -> tuple[float, float, float]:
        """The mouse's x and y in cells, and its yaw."""
        raise NotImplementedError

    def render(self) -> Any:
        return self._picture() if self.render_mode else None

    def _picture(self) -> NDArray[np.uint8]:
        from PIL import Image, ImageDraw

        colours = np.where((self.maze.lattice == WALL)[..., None], _WALLS, _FLOOR)
        for column, row in self.maze.goals:
            colours[2 * row + 1, 2 * column + 1] = _GOAL
        for axis in (0, 1):
            colours = colours.repeat(np.resize((_WALL, _CELL - _WALL), colours.shape[axis]), axis)
        image, robot = Image.fromarray(colours.astype(np.uint8)), self.robot
        x, y, yaw = self._place()
        side = 0.5j * robot.width
        corners = np.array([robot.front, side - robot.rear, -side - robot.rear]) / robot.cell
        points = (x + 1j * y + corners * complex(math.cos(yaw), math.sin(yaw))) * _CELL
        outline = [(point.real + _WALL / 2, point.imag + _WALL / 2) for point in points]
        ImageDraw.Draw(image).polygon(outline, fill=_MOUSE)
        return np.asarray(image)[::-1].copy()  # north at the top
