"""Racing a trained agent: subclass one of these, write `act`, and give it to `--stack`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from micromouse.contest.rules import Rules
from micromouse.envs.cells import heading_of
from micromouse.envs.views import CellsView, Observation, Show, WheelsView
from micromouse.envs.wheels import speeds_of
from micromouse.maze.geometry import Floats, cell_pose, wrap
from micromouse.maze.walls import OPEN, UNKNOWN, Cell, Maze, neighbour
from micromouse.robot.description import Robot
from micromouse.stack import Stack

_MOST_BUMPS = 100  # in a row, after which an agent is taken to be stuck
_WELL_INSIDE = 0.05  # cells, since the pose is only an estimate


class CellsEntry(Stack, ABC):
    """An agent of `Cells-v0` chooses the way to the goal.

    The bundled stack senses the walls and drives, and then goes home and makes the speed runs.
    """

    show: Show = ()  #: as in training

    def __init__(self, course: Maze, robot: Robot, runs: int = 1, rules: str | Rules = "") -> None:
        self._view, self._walls = CellsView(course, self.show), [OPEN] * 4
        self._step: list[Cell] = []  # the last that the agent chose
        super().__init__(course, robot, runs, rules, self._next_cells)

    @abstractmethod
    def act(self, observation: Observation) -> int:
        """The agent's action. It is asked once for each step, as in the environment."""

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions would not walk into a wall."""
        return np.equal(self._walls, OPEN)

    def _next_cells(self, maze: Maze, cell: Cell, heading: int) -> list[Cell]:
        if cell in maze.goals:
            return []
        self._walls = [maze.wall(cell, side) for side in range(4)]
        if UNKNOWN in self._walls:
            return [cell]  # look first
        if self._step[:1] == [cell] and self._step[1] in dict(maze.exits(cell)).values():
            return self._step  # asked again in the same cell
        for _ in range(_MOST_BUMPS):
            way = heading_of(self.act(self._view.observe(cell, self._walls)))
            if self._walls[way] == OPEN:
                self._step = [cell, neighbour(cell, way)]
                return self._step
        raise RuntimeError(f"the agent keeps walking into a wall of cell {cell}")


class WheelsEntry(ABC):
    """An agent of `Wheels-v0` drives to the goal, where the robot brakes. That is its one run."""

    show: Show = ()  #: as in training

    def __init__(self, course: Maze, robot: Robot) -> None:
        self.robot, self.maze, self.done = robot, course, False
        self.pose = cell_pose(course.start, course.heading, robot.cell)
        self._view = WheelsView(course, robot, self.show, locates=True)
        self._last: tuple[float, ...] | None = None  # the time and the odometry
        self._command, self._arrived = (0.0, 0.0), False

    @abstractmethod
    def act(self, observation: Observation) -> ArrayLike:
        """The agent's action, on each control tick."""

    def step(
        self, time: float, odometry: Sequence[float], rate: float, stamps: Floats, ranges: Floats
    ) -> tuple[float, float]:
        motion = *odometry, *self._speeds(time, *odometry)
        observation = self._view.observe(time, motion, rate, stamps, ranges)
        assert self._view.mapper
        self.maze, self.pose = self._view.mapper.maze, self._view.mapper.pose
        self._arrived = self._arrived or self._is_in_goal(self._view.mapper.uncertainty)
        if not self._arrived:
            self._command = speeds_of(self.act(observation), self.robot)
            return self._command
        (v, w), robot = self._command, self.robot
        seconds = abs(v) / (robot.braking or robot.accel) + abs(w) / robot.yaw_accel
        share = max(1 - 1 / (seconds * robot.control_rate), 0.0) if seconds else 0.0
        self._command, self.done = (share * v, share * w), share == 0
        return self._command

    def _speeds(self, time: float, x: float, y: float, yaw: float) -> tuple[float, float]:
        last, self._last = self._last, (time, x, y, yaw)
        if last is None or time <= last[0]:
            return 0.0, 0.0
        turn = wrap(yaw - last[3])
        ahead = (x - last[1]) * math.cos(yaw - turn / 2) + (y - last[2]) * math.sin(yaw - turn / 2)
        return ahead / (time - last[0]), turn / (time - last[0])

    def _is_in_goal(self, uncertainty: float) -> bool:
        x, y = self.pose[0] / self.robot.cell, self.pose[1] / self.robot.cell
        inside = _WELL_INSIDE + 2 * uncertainty / self.robot.cell
        return (int(x), int(y)) in self.maze.goals and all(
            (int(x + dx), int(y + dy)) in self.maze.goals
            for dx in (-inside, inside)
            for dy in (-inside, inside)
        )
