"""The mapper's plug-in interface: what a user writes, and the guard that stands round it."""

import math
import reprlib
from dataclasses import replace
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike

from micromouse.errors import InputError
from micromouse.faults import NO_FAULT, Cause, Failure, Fault
from micromouse.mapping.mapper import Mapper
from micromouse.maze.geometry import Floats, Pose, cell_at, wrap
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Maze, neighbour
from micromouse.plugins.guard import SIDES, BadAnswer, Guard
from micromouse.plugins.registry import MAPPER, label
from micromouse.robot.description import Robot

CALL_LIMIT = 2.0  #: s for one call
_ASTRAY, _ASKEW = 1 / 8, 0.3  # cells and radians from the bundled mapper's pose


class MapperLike(Protocol):
    """`Mapper` is one. Each tick brings a call of `move`, and then one of `sense`."""

    def __init__(self, course: Maze, robot: Robot) -> None: ...

    def move(self, time: float, x: float, y: float, yaw: float, yaw_rate: float) -> None:
        """The wheels' odometry, and the gyro's rate or NaN."""

    def sense(self, stamps: Floats, ranges: Floats) -> None:
        """Each sensor's newest reading, in the order of `robot.sensors`."""

    @property
    def maze(self) -> Maze:
        """The map so far."""

    @property
    def pose(self) -> Pose:
        """x, y and yaw in the frame of the maze."""


def make_mapper(choice: Any, course: Maze, robot: Robot) -> Mapper:
    """The bundled mapper, or one that behaves like it round a user's class."""
    found = MAPPER.find(choice)
    if found is Mapper:
        return Mapper(course, robot)
    if not isinstance(found, type):
        raise InputError(f"the mapper {label(choice)} must be a class, and not an object of it")
    return cast(Mapper, GuardedMapper(found, course, robot))


class GuardedMapper:
    """The robot drives by the user's map and pose, while the bundled mapper is its safety monitor.

    The monitor reports the hazards, stops a robot that is being led into a wall, and gives the pose
    to brake by once the user's has failed. An opening counts only when both have seen it, since a
    robot that sped towards a false one would see the wall too late to stop.
    """

    def __init__(self, found: type, course: Maze, robot: Robot) -> None:
        self._found, self._robot = found, robot
        self._guard = Guard("the mapper", CALL_LIMIT)
        self._monitor = Mapper(course, robot)
        self.maze, self.verified, self.revision = course, self._monitor.verified, 0
        self._claimed, self._seen, self._walls = course, course, b""
        self._begin()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._monitor, name)

    def restart(self) -> None:
        self._monitor.restart()
        self._begin()

    def move(self, time: float, x: float, y: float, yaw: float, yaw_rate: float = math.nan) -> None:
        self._monitor.move(time, x, y, yaw, yaw_rate)
        if self._monitor.restarts != self._restarts:
            self._begin()
        if math.isfinite(time + x + y + yaw):  # NaN stands for odometry that did not come
            self._try(self._move, time, x, y, yaw, yaw_rate)

    def sense(self, stamps: ArrayLike, ranges: ArrayLike) -> None:
        self._monitor.sense(stamps, ranges)
        self._try(self._sense, np.array(stamps, float), np.array(ranges, float))

    def doubt(self, level: int) -> None:
        self._monitor.doubt(level)
        if hasattr(self._found, "doubt"):
            self._try(lambda: self._own.doubt(level))

    def hazard(self, now: float) -> Fault:
        return self._fault or self._monitor.hazard(now)

    @property
    def log_odds(self) -> Floats:
        return np.choose(self.maze.lattice, (-math.inf, math.inf, 0.0))

    @property
    def probabilities(self) -> Floats:
        return np.choose(self.maze.lattice, (0.0, 1.0, 0.5))

    def _begin(self) -> None:
        self._fault, self._restarts = NO_FAULT, self._monitor.restarts
        self.pose = self._monitor.pose
        course = replace(self.maze, lattice=self.maze.lattice.copy())
        try:
            self._own = self._guard.make(self._found, course, self._robot)
        except Failure as failure:
            self._fault = failure.fault

    def _try(self, function: Any, *arguments: Any) -> None:
        if not self._fault:
            try:
                self._guard.call(function, *arguments)
                return
            except Failure as failure:
                self._fault = failure.fault
        self.pose = self._monitor.pose

    def _move(self, *odometry: float) -> None:
        self._own.move(*odometry)
        self._read_pose()

    def _sense(self, stamps: Floats, ranges: Floats) -> None:
        self._own.sense(stamps, ranges)
        self._read_pose()
        self._read_maze()
        self._check()

    def _read_pose(self) -> None:
        x, y, yaw = checked_pose(self._own)
        self.pose = x, y, self.pose[2] + wrap(yaw - self.pose[2])

    def _read_maze(self) -> None:
        """It may be changed in place, or be a new object each time."""
        maze = checked_maze(self._own, self.maze, self._walls)
        walls, seen = maze.lattice.tobytes(), self._monitor.verified
        if walls == self._walls and seen is self._seen:
            return
        self._walls, self._seen = walls, seen
        self._claimed = replace(self.maze, lattice=np.array(maze.lattice, np.uint8, order="C"))
        maze, verified = self._agreed(self._monitor.maze), self._agreed(seen)
        if (maze, verified) != (self.maze, self.verified):
            self.maze, self.verified, self.revision = maze, verified, self.revision + 1

    def _agreed(self, seen: Maze) -> Maze:
        lattice = self._claimed.lattice.copy()
        lattice[(lattice == OPEN) & (seen.lattice != OPEN)] = UNKNOWN
        lattice[[0, -1]] = lattice[:, [0, -1]] = WALL
        lattice[::2, ::2], lattice[1::2, 1::2] = seen.lattice[::2, ::2], OPEN
        return replace(self.maze, lattice=lattice)

    def _check(self) -> None:
        (x, y, yaw), pitch = self._monitor.pose, self._robot.cell
        apart, askew = math.dist(self.pose[:2], (x, y)), abs(wrap(self.pose[2] - yaw))
        if apart > _ASTRAY * pitch or askew > _ASKEW:
            raise _disagreement(
                f"pose is {1e3 * apart:.0f} mm and {math.degrees(askew):.0f} degrees "
                "from where the bundled mapper puts the robot"
            )
        cell, ahead, seen = cell_at(x, y, pitch), round(2 * yaw / math.pi) % 4, self._monitor.maze
        for place in (cell, neighbour(cell, ahead)):
            if not seen.contains(place) or self._claimed.wall(place, ahead) != OPEN:
                break
            if seen.wall(place, ahead) == WALL:
                raise _disagreement(
                    f"map has an opening on the {SIDES[ahead]} side of {place}, "
                    "where the bundled mapper sees a wall"
                )


def checked_pose(mapper: Any) -> Pose:
    pose = mapper.pose
    try:
        x, y, yaw = map(float, pose)
    except (TypeError, ValueError):
        raise BadAnswer(f"has {reprlib.repr(pose)} as its pose, not (x, y, yaw)") from None
    if not math.isfinite(x + y + yaw):
        raise BadAnswer(f"has a NaN or an infinity in its pose: ({x:g}, {y:g}, {yaw:g})")
    return x, y, yaw


def checked_maze(mapper: Any, course: Maze, checked: bytes = b"") -> Maze:
    """`checked` is the bytes of a lattice that has passed already."""
    maze = mapper.maze
    if not isinstance(maze, Maze) or np.shape(maze.lattice) != course.lattice.shape:
        raise BadAnswer("must have a Maze of the course's size as its maze")
    if maze.lattice.tobytes() != checked and not np.isin(maze.lattice, (OPEN, WALL, UNKNOWN)).all():
        raise BadAnswer("has a wall that is not OPEN, WALL or UNKNOWN")
    return maze


def _disagreement(problem: str) -> Failure:
    return Failure(Fault(Cause.BAD_ANSWER, f"the mapper's {problem}"))
