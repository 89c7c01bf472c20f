"""The mapper's plug-in interface: what a user writes, and the guard that stands round it."""

import math
from dataclasses import replace
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike

from micromouse.estimate import Estimate
from micromouse.faults import NO_FAULT, Failure, Fault
from micromouse.mapping.mapper import Mapper
from micromouse.mapping.monitor import MonitoredMapper
from micromouse.mapping.reported import MapReader, ReportedMap, checked_pose
from micromouse.maze.geometry import Floats, Pose
from micromouse.maze.walls import Lattice, Maze
from micromouse.plugins.guard import BadAnswer
from micromouse.plugins.plugin import Plugin
from micromouse.plugins.registry import MAPPER
from micromouse.robot.description import Robot

CALL_LIMIT = 2.0  #: s for one tick


class MapperLike(Protocol):
    """`Mapper` is one. Each tick brings a call of `move`, and then one of `sense`.

    It may also have `doubt(level)`, `uncertainty` and `covariance`, as `Mapper` does.
    """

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


def make_mapper(choice: Any, course: Maze, robot: Robot, monitored: bool = True) -> Mapper:
    """The bundled mapper, or one that behaves like it round a user's class."""
    if MAPPER.is_built_in(choice) or choice is Mapper:
        return Mapper(course, robot)
    own = GuardedMapper(choice, course, robot)
    return cast(Mapper, MonitoredMapper(own, course, robot) if monitored else own)


class _Adapter:
    def __init__(self, found: Any, course: Maze, robot: Robot) -> None:
        self._own = found(replace(course, lattice=course.lattice.copy()), robot)
        self._reader = MapReader(course)

    def tick(
        self, odometry: list[tuple[float, ...]], stamps: list[float], ranges: list[float]
    ) -> tuple[Pose, Lattice | None, float]:
        own = self._own
        for reading in odometry:
            own.move(*reading)
        own.sense(np.array(stamps), np.array(ranges))
        uncertainty = float(getattr(own, "uncertainty", 0.0))
        if not 0 <= uncertainty < math.inf:
            raise BadAnswer(f"has {uncertainty} as its uncertainty")
        return checked_pose(own.pose), self._reader.changed(own.maze), uncertainty

    def doubt(self, level: int) -> None:
        if hasattr(self._own, "doubt"):
            self._own.doubt(level)

    def covariance(self) -> Floats | None:
        covariance = getattr(self._own, "covariance", ())
        return np.array(covariance, float) if np.shape(covariance) == (3, 3) else None


class GuardedMapper(ReportedMap):
    """A user's mapper by itself. Once it has failed, the robot brakes by dead reckoning."""

    def __init__(self, choice: Any, course: Maze, robot: Robot) -> None:
        super().__init__(course, robot)
        self._robot, self._start = robot, self.pose
        self._plugin = Plugin(MAPPER, choice, CALL_LIMIT, _Adapter, course, robot)
        self._fault, self.uncertainty, self.restarts = NO_FAULT, 0.0, 0
        self._unsent: list[tuple[float, ...]] = []  # odometry, which goes with the next ranges
        self._odometry: Pose = (0.0, 0.0, 0.0)
        self._pose_time = -math.inf

    def restart(self) -> None:
        self._plugin.restart(self.maze, self._robot)
        self._fault, self._unsent, self.pose, self._anchor = NO_FAULT, [], self._start, None
        self.restarts += 1

    def move(self, time: float, x: float, y: float, yaw: float, yaw_rate: float = math.nan) -> None:
        if math.isfinite(time + x + y + yaw):  # NaN stands for odometry that did not come
            self._pose_time, self._odometry = time, (x, y, yaw)
            self._unsent.append((time, x, y, yaw, yaw_rate))

    def sense(self, stamps: ArrayLike, ranges: ArrayLike) -> None:
        readings = np.asarray(stamps, float).tolist(), np.asarray(ranges, float).tolist()
        answer, self._unsent = self._call("tick", self._unsent, *readings), []
        pose, lattice, self.uncertainty = answer or (None, None, self.uncertainty)
        self.take_pose(pose, self._odometry)
        if lattice is not None:
            self.take_walls(lattice)

    def doubt(self, level: int) -> None:
        self._call("doubt", level)

    def estimate(self, now: float) -> Estimate:
        return Estimate(self._pose_time, self.pose, self.uncertainty, self._fault)

    def hazard(self, now: float) -> Fault:
        return self._fault

    @property
    def covariance(self) -> Floats:
        """NaN if the user's mapper has none."""
        own = self._call("covariance")
        return super().covariance if own is None else own

    def _call(self, method: str, *arguments: Any) -> Any:
        try:
            return None if self._fault else self._plugin.call(method, *arguments)
        except Failure as failure:
            self._fault = failure.fault
            return None
