"""A map and a pose that come from a user's code: reading them, and showing them to the stack."""

import math
import reprlib
from dataclasses import replace
from typing import Any

import numpy as np

from micromouse.maze.geometry import Floats, Pose, cell_pose
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Lattice, Maze
from micromouse.plugins.guard import BadAnswer
from micromouse.robot.description import Robot


class MapReader:
    """Notices when the `maze` of a user's object changes, in place or by being another."""

    def __init__(self, course: Maze) -> None:
        self._course, self._walls = course, course.lattice.tobytes()

    def changed(self, maze: Any) -> Lattice | None:
        if isinstance(maze, Maze) and maze.lattice.tobytes() == self._walls:
            return None
        lattice = checked_lattice(maze, self._course)
        self._walls = maze.lattice.tobytes()
        return lattice


def checked_lattice(maze: Any, course: Maze) -> Lattice:
    """A copy of its walls."""
    if not isinstance(maze, Maze) or np.shape(maze.lattice) != course.lattice.shape:
        raise BadAnswer("must have a Maze of the course's size as its maze")
    if not np.isin(maze.lattice, (OPEN, WALL, UNKNOWN)).all():
        raise BadAnswer("has a wall that is not OPEN, WALL or UNKNOWN")
    return np.array(maze.lattice, np.uint8, order="C")


def checked_pose(pose: Any) -> Pose:
    try:
        x, y, yaw = map(float, pose)
    except (TypeError, ValueError):
        raise BadAnswer(f"has {reprlib.repr(pose)} as its pose, not (x, y, yaw)") from None
    if not math.isfinite(x + y + yaw):
        raise BadAnswer(f"has a NaN or an infinity in its pose: ({x:g}, {y:g}, {yaw:g})")
    return x, y, yaw


class CertainMap:
    """A map with no beliefs behind it: each wall stands, is open, or is unknown."""

    maze: Maze

    @property
    def log_odds(self) -> Floats:
        return np.choose(self.maze.lattice, (-math.inf, math.inf, 0.0))

    @property
    def probabilities(self) -> Floats:
        return np.choose(self.maze.lattice, (0.0, 1.0, 0.5))


class ReportedMap(CertainMap):
    """What a user's code last reported, under the names that `Mapper` has for it."""

    def __init__(self, course: Maze, robot: Robot) -> None:
        self.maze = self.verified = course
        self.revision = 0
        self.pose = cell_pose(course.start, course.heading, robot.cell)
        self._anchor: tuple[Pose, Pose] | None = None  # a pose, and the odometry of that moment

    def take_walls(self, lattice: Lattice) -> None:
        """The border and the posts are known beforehand, and stay as they are."""
        lattice[[0, -1]] = lattice[:, [0, -1]] = WALL
        lattice[::2, ::2], lattice[1::2, 1::2] = self.maze.lattice[::2, ::2], OPEN
        if not np.array_equal(lattice, self.maze.lattice):
            self.maze = self.verified = replace(self.maze, lattice=lattice)
            self.revision += 1

    def take_pose(self, pose: Pose | None, odometry: Pose) -> None:
        """With None, go on from the last pose by dead reckoning."""
        if pose is not None:
            turns = round((self.pose[2] - pose[2]) / math.tau)  # the stack's yaw never jumps
            self.pose = pose[0], pose[1], pose[2] + turns * math.tau
        if pose is not None or self._anchor is None:
            self._anchor = self.pose, odometry
            return
        (x, y, yaw), before = self._anchor
        dx, dy, turn = odometry[0] - before[0], odometry[1] - before[1], yaw - before[2]
        cos, sin = math.cos(turn), math.sin(turn)
        self.pose = x + cos * dx - sin * dy, y + sin * dx + cos * dy, odometry[2] + turn

    @property
    def covariance(self) -> Floats:
        return np.full((3, 3), math.nan)

    def faults(self, now: float) -> dict[str, str]:
        return {}
