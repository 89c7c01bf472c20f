"""The built-in simulator, a control tick at a time."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from micromouse.envs.base import MazeEnv
from micromouse.envs.views import Observation, Show, WheelsView, clipped
from micromouse.errors import InputError
from micromouse.maze.walls import Cell, Maze, neighbour
from micromouse.planning.cells.flood import downhill
from micromouse.robot.description import Robot
from micromouse.robot.reader import load_robot
from micromouse.sim.conditions import Conditions, named_conditions
from micromouse.sim.simulator import Simulator

ARRIVAL, CONTACT = 10.0, -10.0  #: rewards, beside 1 for each cell of progress


class WheelsEnv(MazeEnv):
    """Sees each IR range as a share of its greatest, and then the left and right wheels' speeds.

    Sets those two speeds. They are shares of the robot's top speed.
    """

    def __init__(
        self,
        maze: str | Path | Maze | None = None,
        size: int = 16,
        robot: str | Path | Robot = "club",
        conditions: str | Path | Conditions = "standard",
        time_limit: float = 120.0,
        render_mode: str | None = None,
        show: Show = (),
    ) -> None:
        robot = robot if isinstance(robot, Robot) else load_robot(robot, complete=True)
        super().__init__(maze, size, robot, render_mode)
        self.metadata = self.metadata | {"render_fps": robot.control_rate}
        self._conditions, self._time_limit = named_conditions(conditions), time_limit
        self._view = WheelsView(self._course, robot, show)
        self.observation_space = self._view.space()
        self.action_space = Box(-1.0, 1.0, (2,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        self._new_episode(seed)
        self.simulator = Simulator(self.maze, self.robot, self._conditions, self._draw_seed())
        self._view = WheelsView(self._course, self.robot, self._view.show)
        self._enter(self.maze.start)
        self._to_go = self._cells_to_go()
        return self._observe(), {}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        sim = self.simulator
        sim.step(*speeds_of(action, self.robot))
        before, self._to_go = self._to_go, self._cells_to_go()
        reward = before - self._to_go
        if sim.contacts or self._arrived:
            reward += CONTACT if sim.contacts else ARRIVAL
            return self._observe(), reward, True, False, {"is_success": not sim.contacts}
        truncated = sim.time >= self._time_limit
        return self._observe(), reward, False, truncated, {"is_success": False} if truncated else {}

    def _observe(self) -> Observation:
        sim = self.simulator
        return self._view.observe(sim.time, sim.odometry, sim.yaw_rate, sim.stamps, sim.ranges)

    def _cells_to_go(self) -> float:
        """To the middle of the next cell on the shortest route, and on from there."""
        x, y, _ = self._place()
        if (cell := (int(x), int(y))) != self._cell and not self.simulator.contacts:
            self._enter(cell)
        next_x, next_y = self._next
        return self._beyond + math.hypot(next_x + 0.5 - x, next_y + 0.5 - y)

    def _enter(self, cell: Cell) -> None:
        self._cell = self._next = cell
        self._arrived = cell in self.maze.goals
        if not self._arrived:
            self._next = neighbour(cell, downhill(self.maze, self.distances, cell, 0))
        self._beyond = int(self.distances[self._next[::-1]])

    def _place(self) -> tuple[float, float, float]:
        x, y, yaw, _, _ = self.simulator.truth
        return x / self.robot.cell, y / self.robot.cell, yaw


def speeds_of(action: ArrayLike, robot: Robot) -> tuple[float, float]:
    """The forward and turning speeds that an action asks for."""
    left, right = np.asarray(action, float).tolist()
    if math.isnan(left) or math.isnan(right):
        raise InputError("a wheel's speed cannot be NaN")
    left, right = robot.speed * clipped(left), robot.speed * clipped(right)
    return (left + right) / 2, (right - left) / robot.track
