"""The bundled mapper as a safety monitor beside a user's, for a robot that can be damaged."""

import math
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from micromouse.estimate import Estimate
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.mapping.mapper import Mapper
from micromouse.mapping.reported import CertainMap
from micromouse.maze.geometry import cell_at, wrap
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Maze, neighbour
from micromouse.plugins.guard import SIDES
from micromouse.robot.description import Robot

_ASTRAY, _ASKEW = 1 / 8, 0.3  # cells and radians from the monitor's pose


class MonitoredMapper(CertainMap):
    """The robot drives by the user's map and pose.

    The monitor reports the hazards, stops a robot that is being led into a wall, and gives the pose
    to brake by once the user's has failed. An opening counts only when both have seen it, since a
    robot that sped towards a false one would see the wall too late to stop.
    """

    def __init__(self, own: Any, course: Maze, robot: Robot) -> None:
        """`own` is a `GuardedMapper`."""
        self._own, self._monitor, self._pitch = own, Mapper(course, robot), robot.cell
        self.maze, self.verified, self.revision = course, self._monitor.verified, 0
        self.pose, self._fault, self._revisions = self._monitor.pose, NO_FAULT, (0, 0)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._monitor, name)

    def restart(self) -> None:
        self._monitor.restart()
        self._restart_own()

    def move(self, time: float, x: float, y: float, yaw: float, yaw_rate: float = math.nan) -> None:
        self._monitor.move(time, x, y, yaw, yaw_rate)
        if self._monitor.restarts != self._own.restarts:
            self._restart_own()
        if not self._fault:
            self._own.move(time, x, y, yaw, yaw_rate)

    def sense(self, stamps: ArrayLike, ranges: ArrayLike) -> None:
        own, monitor = self._own, self._monitor
        monitor.sense(stamps, ranges)
        if not self._fault:
            own.sense(stamps, ranges)
            self._fault = own.hazard(math.nan) or self._disagreement()
        self.pose = monitor.pose if self._fault else own.pose
        if (revisions := (own.revision, monitor.revision)) != self._revisions:
            self._revisions = revisions
            maze, verified = self._agreed(monitor.maze), self._agreed(monitor.verified)
            if (maze, verified) != (self.maze, self.verified):
                self.maze, self.verified, self.revision = maze, verified, self.revision + 1

    def doubt(self, level: int) -> None:
        self._monitor.doubt(level)
        self._own.doubt(level)

    def estimate(self, now: float) -> Estimate:
        return self._monitor.estimate(now)._replace(pose=self.pose, hazard=self.hazard(now))

    def hazard(self, now: float) -> Fault:
        return self._fault or self._monitor.hazard(now)

    def _restart_own(self) -> None:
        self._own.restart()
        self.pose, self._fault = self._monitor.pose, NO_FAULT

    def _agreed(self, seen: Maze) -> Maze:
        lattice = self._own.maze.lattice.copy()
        lattice[(lattice == OPEN) & (seen.lattice != OPEN)] = UNKNOWN
        lattice[::2, ::2] = seen.lattice[::2, ::2]
        return replace(self.maze, lattice=lattice)

    def _disagreement(self) -> Fault:
        (x, y, yaw), pose, pitch = self._monitor.pose, self._own.pose, self._pitch
        apart, askew = math.dist(pose[:2], (x, y)), abs(wrap(pose[2] - yaw))
        if apart > _ASTRAY * pitch or askew > _ASKEW:
            return _blame(
                f"pose is {1e3 * apart:.0f} mm and {math.degrees(askew):.0f} degrees "
                "from where the bundled mapper puts the robot"
            )
        cell, ahead, seen = cell_at(x, y, pitch), round(2 * yaw / math.pi) % 4, self._monitor.maze
        for place in (cell, neighbour(cell, ahead)):
            if not seen.contains(place) or self._own.maze.wall(place, ahead) != OPEN:
                break
            if seen.wall(place, ahead) == WALL:
                return _blame(
                    f"map has an opening on the {SIDES[ahead]} side of {place}, "
                    "where the bundled mapper sees a wall"
                )
        return NO_FAULT


def _blame(problem: str) -> Fault:
    return Fault(Cause.BAD_ANSWER, f"the mapper's {problem}")
