"""The embedded simulator: one robot in one maze, the same for the same seed."""

import math
from collections import deque

import numpy as np

from micromouse.maze.geometry import Pose, cell_pose
from micromouse.maze.walls import WALL, Maze
from micromouse.records import boxed
from micromouse.robot.description import Robot
from micromouse.sim.conditions import CLASSIC_CELL, Conditions, named_conditions
from micromouse.sim.drive import Motion, drive_tick, new_drive
from micromouse.sim.ir import IrSensors


class Simulator:
    """Takes speed commands and gives sensor readings, one control tick at a time.

    The stack may read `time`, `odometry`, `counts`, `yaw_rate`, `ranges` and `stamps`.
    `truth`, `pose` and `contacts` are for whoever judges it.
    """

    def __init__(
        self, maze: Maze, robot: Robot, conditions: str | Conditions = "standard", seed: int = 0
    ):
        errors = named_conditions(conditions)
        self._random = random = np.random.default_rng([seed, 0])
        self._rate = robot.control_rate
        self._ticks = 0
        self._drive = new_drive(robot, errors, random)
        self._boxed_drive = boxed(self._drive)
        self._commands = deque([(0.0, 0.0)] * round(errors.delay_ticks))
        self._gyro_bias = random.uniform(-1, 1) * errors.gyro_bias if robot.gyro else math.nan
        self._gyro_scale = 1 + random.uniform(-1, 1) * errors.gyro_scale
        self._gyro_noise = errors.gyro_noise
        self._ir = IrSensors(maze, robot, conditions, seed)
        self._touching = False

        self.time = 0.0
        self.truth: Motion
        self.odometry: Motion = (0.0, 0.0, 0.0, 0.0, 0.0)
        self.yaw_rate = self._gyro_bias  #: the gyro's reading; NaN if none is fitted
        self.ranges, self.stamps = self._ir.ranges, self._ir.stamps
        self.contacts = 0
        self.rebuild(maze)

        x, y, yaw = cell_pose(maze.start, maze.heading, robot.cell)
        offset = errors.start_offset * robot.cell / CLASSIC_CELL * math.sqrt(random.random())
        bearing = random.uniform(0, math.tau)
        yaw += random.uniform(-1, 1) * errors.start_angle
        self.place((x + offset * math.cos(bearing), y + offset * math.sin(bearing), yaw))

    @property
    def pose(self) -> Pose:
        return self.truth[:3]

    @property
    def counts(self) -> tuple[int, int]:
        """The left and right encoders."""
        left, right = self._drive.counts.tolist()
        return left, right

    def step(self, v: float, w: float) -> None:
        self._commands.append((float(v), float(w)))
        self.truth, self.odometry, touching = drive_tick(
            self._boxed_drive, self._ir.lattice, *self._commands.popleft()
        )
        self.contacts += touching and not self._touching
        self._touching = touching
        self._ticks += 1
        self.time = self._ticks / self._rate
        noise = self._random.standard_normal() * self._gyro_noise
        self.yaw_rate = self.truth[4] * self._gyro_scale + self._gyro_bias + noise
        self._ir.read(self.time, self.truth[:3])

    def place(self, pose: Pose) -> None:
        """Pick the robot up and set it down at rest. Its encoders notice nothing."""
        drive = self._drive
        drive.x, drive.y, drive.yaw = x, y, yaw = tuple(map(float, pose))
        drive.vx = drive.vy = 0.0
        self.truth = (x, y, yaw, 0.0, 0.0)
        self._ir.read(self.time, (x, y, yaw))

    def rebuild(self, maze: Maze) -> None:
        """Change the walls around the robot. Those that a file leaves unknown are built."""
        self._ir.lattice = maze.assuming(WALL).lattice
