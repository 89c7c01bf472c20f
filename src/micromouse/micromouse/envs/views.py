"""What an agent observes. Training and racing share this, so that it sees the same in both."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from micromouse.errors import InputError
from micromouse.mapping.mapper import Mapper
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import UNKNOWN, Cell, Maze, wall_index
from micromouse.robot.description import Robot

Observation = Any  #: an array or, if more is shown, a dict of them
Show = str | Collection[str]  #: "goal", "map", both or neither


class View:
    """Make one for each episode. `course` is what a robot is told before a contest."""

    def __init__(self, course: Maze, show: Show) -> None:
        self.show = {show} if isinstance(show, str) else set(show)
        if not self.show <= {"goal", "map"}:
            raise InputError(f"an environment can show 'goal' and 'map', not {show!r}")
        self._course = course
        self._goal = np.mean(course.goals, axis=0).astype(np.float32)

    def _space(self, sensors: spaces.Space, **more: spaces.Space) -> spaces.Space:
        course = self._course
        shown: dict[str, spaces.Space] = {
            "goal": spaces.Box(0, np.array([course.width, course.height], np.float32)),
            "map": spaces.Box(0, UNKNOWN, course.lattice.shape, np.int8),
        }
        parts = {"sensors": sensors, **more} | {name: shown[name] for name in self.show}
        return spaces.Dict(dict(sorted(parts.items()))) if self.show else sensors

    def _beside(self, lattice: np.ndarray, **parts: np.ndarray) -> Observation:
        if "goal" in self.show:
            parts["goal"] = self._goal.copy()
        if "map" in self.show:
            parts["map"] = lattice.astype(np.int8)
        return parts


class CellsView(View):
    def __init__(self, course: Maze, show: Show) -> None:
        super().__init__(course, show)
        self._lattice = course.lattice.copy()

    def space(self) -> spaces.Space:
        sizes = [self._course.width, self._course.height, 2, 2, 2, 2]
        return self._space(spaces.MultiDiscrete(sizes))

    def observe(self, cell: Cell, walls: Sequence[int]) -> Observation:
        """The map has the walls of the cells that were visited."""
        sensors = np.array([*cell, *walls], np.int64)
        if not self.show:
            return sensors
        for heading, wall in enumerate(walls):
            self._lattice[wall_index(cell, heading)] = wall
        return self._beside(self._lattice, sensors=sensors)


class WheelsView(View):
    """The pose and the map are the bundled mapper's estimates, and never the simulator's truth."""

    def __init__(self, course: Maze, robot: Robot, show: Show, locates: bool = False) -> None:
        """With `locates`, it has a `mapper` even if nothing of that is shown."""
        super().__init__(course, show)
        self.mapper = Mapper(course, robot) if self.show or locates else None
        self._robot, self._reaches = robot, [sensor.max_range for sensor in robot.sensors]

    def space(self) -> spaces.Space:
        low = np.array([0] * len(self._reaches) + [-1, -1], np.float32)
        high = np.array([self._course.width, self._course.height, 1, 1], np.float32)
        pose = spaces.Box(np.full(4, -1, np.float32), high)
        return self._space(spaces.Box(low, np.ones_like(low)), pose=pose)

    def observe(
        self, time: float, odometry: Sequence[float], rate: float, stamps: Floats, ranges: Floats
    ) -> Observation:
        """`odometry` is the wheels' x, y, yaw, v and w, and `rate` the gyro's."""
        robot, mapper = self._robot, self.mapper
        sensors = [  # a missing reading, NaN, is as one with nothing in reach
            (reading / reach if reading > 0 else 0.0) if reading < reach else 1.0
            for reading, reach in zip(ranges.tolist(), self._reaches, strict=True)
        ]
        v, turn = odometry[3], odometry[4] * robot.track / 2
        sensors += clipped((v - turn) / robot.speed), clipped((v + turn) / robot.speed)
        if mapper:
            mapper.move(time, odometry[0], odometry[1], odometry[2], rate)
            mapper.sense(stamps, ranges)
        if not (mapper and self.show):
            return np.array(sensors, np.float32)
        x, y, yaw = mapper.pose
        x = min(max(x / robot.cell - 0.5, -1), self._course.width)
        y = min(max(y / robot.cell - 0.5, -1), self._course.height)
        pose = np.array((x, y, math.cos(yaw), math.sin(yaw)), np.float32)
        return self._beside(mapper.maze.lattice, sensors=np.array(sensors, np.float32), pose=pose)


def clipped(share: float) -> float:
    return share if -1 <= share <= 1 else math.copysign(1, share)  # `min` and `max` are slow
