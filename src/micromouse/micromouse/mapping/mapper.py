"""The map and the pose, from odometry, the gyro and IR ranges."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.mapping import belief, fusion, health, pose_filter
from micromouse.mapping.beam import new_faces
from micromouse.maze.geometry import Floats, Pose, cell_pose
from micromouse.maze.walls import UNKNOWN, WALL, Maze
from micromouse.records import boxed
from micromouse.robot.description import Robot

STARTING = Fault(Cause.STARTING, "waiting for the IR sensors")
BLIND = Fault(Cause.BLIND, "the IR sensors are all silent, or have all failed")
LOST = Fault(
    Cause.LOST, "the walls are not where the map has them: the robot is lifted, pushed or blocked"
)
# The two look alike to the sensors.
OBSTACLE = Fault(Cause.OBSTACLE, "an obstacle is ahead, or the robot has been pushed or held")
_MAP_OR_OBSTACLE = Fault(Cause.OBSTACLE, f"{OBSTACLE}, or the saved map is wrong")

# At first, silent IR sensors are no fault: Gazebo's renderer starts seconds after its wheels.
_FIRST_READING = 10.0  # s of odometry in which one sensor must be heard from
_OTHER_READINGS = 5  # ticks after that in which the others must
_SILENCE = 0.12  # s without a sound reading, after which the robot drives blind
_LINGER = 0.25  # s for which a hazard outlasts its last sign


class Mapper:
    """`course` gives the size, start and goal, and any walls that are known already."""

    def __init__(self, course: Maze, robot: Robot) -> None:
        self._robot = robot
        self._lattice = course.lattice.copy()
        self._log_odds = belief.from_lattice(course.lattice)
        self._prior = np.abs(self._log_odds) == belief.PRIOR
        self._given = course.lattice[self._prior]
        self._filter = pose_filter.new_filter(robot)
        self._faces = new_faces(robot)
        self._maze, self._maze_revision = course, 0
        self._silence = max(_SILENCE, *(3 * sensor.period for sensor in robot.sensors))
        self.revision = 0  #: grows whenever `maze` changes
        self.restarts = -1  #: how often the robot has been put back at the start
        self.restart()

    def restart(self) -> None:
        """The robot is back at the start, facing the way out. The map is kept."""
        self.pose: Pose = cell_pose(self._maze.start, self._maze.heading, self._robot.cell)
        odometer, mean, covariance, _ = self._filter
        pose_filter.place(mean, covariance, self.pose, self._robot.cell)
        odometer[0].time = math.nan
        self._sensors = fusion.new_sensors(self._robot)
        self._watch = boxed(health.new_watch(self._robot))
        self._watch[0].revision = self.revision
        self._seen_at = self._obstacle_at = self._lost_at = -math.inf
        self._time = -math.inf
        self._grace = round(_FIRST_READING * self._robot.control_rate)  # ticks
        self.restarts += 1

    def move(self, time: float, x: float, y: float, yaw: float, yaw_rate: float = math.nan) -> None:
        """Take in odometry, with the gyro's mean rate since the last if there is one."""
        went_back = time <= self._time - pose_filter.CLOCK_JUMP
        if went_back and max(abs(x), abs(y), abs(yaw)) < self._robot.wall:
            self.restart()  # the clock and odometry are both at zero: the world was reset
        if went_back or time > self._time:
            self._time = time
        if self._grace:
            heard = self._seen_at > -math.inf
            self._grace = min(self._grace - 1, _OTHER_READINGS) if heard else self._grace - 1
        self.pose = pose_filter.predict(*self._filter, time, x, y, yaw, yaw_rate)

    def sense(self, stamps: Floats, ranges: Floats) -> None:
        """Take in each sensor's newest reading. Those already seen are passed over."""
        revision = self.revision
        self.pose, self.revision, self._seen_at, self._obstacle_at, self._lost_at = fusion.fuse(
            self._watch,
            self._sensors,
            self._faces,
            *self._filter,
            self._log_odds,
            self._lattice,
            stamps,
            ranges,
        )
        if self.revision != revision and len(self._given):
            self._check_prior()

    @property
    def maze(self) -> Maze:
        """The walls that the robot is sure of. It is the same object until the map changes."""
        if self._maze_revision != self.revision:
            self._maze = replace(self._maze, lattice=self._lattice.copy())
            self._maze_revision = self.revision
        return self._maze

    @property
    def probabilities(self) -> Floats:
        """That each wall and post is there, laid out like the maze's lattice."""
        return 1 / (1 + np.exp(-self._log_odds))

    @property
    def covariance(self) -> Floats:
        """Of x, y and yaw."""
        return self._filter[2][:3, :3].copy()

    def hazard(self, now: float) -> Fault:
        """Why the robot must not drive now, if it must not."""
        if abs(now - self._seen_at) > self._silence:
            return STARTING if self._grace and self._seen_at == -math.inf else BLIND
        if abs(now - self._lost_at) < _LINGER:
            return LOST
        if abs(now - self._obstacle_at) < _LINGER:
            return _MAP_OR_OBSTACLE if len(self._given) else OBSTACLE
        return NO_FAULT

    def faults(self, now: float) -> dict[str, str]:
        """What is wrong with each sensor that is not working, by its name."""
        if self._grace:
            return {}
        found = {}
        for mount, sensor in zip(self._robot.sensors, self._sensors, strict=True):
            if abs(now - sensor.stamp) > self._silence:
                found[mount.name] = "is silent"
            elif fault := health.fault(sensor):
                found[mount.name] = fault
        return found

    def doubt(self, level: int) -> None:
        """Forget the walls that seal the route, so that they are looked at again.

        Level 1 forgets those that are not certain, and level 2 all of them.
        """
        from scipy import ndimage  # slow to import, and seldom needed

        regions, _ = ndimage.label(self._lattice != WALL)
        # A wall matters only if it parts two regions: look across each one, both ways.
        parts = np.zeros(regions.shape, bool)
        parts[1::2, 2:-1:2] = regions[1::2, 1:-2:2] != regions[1::2, 3::2]
        parts[2:-1:2, 1::2] = regions[1:-2:2, 1::2] != regions[3::2, 1::2]
        if level < 2:
            parts &= self._log_odds < belief.CERTAIN - belief.READING
        self._forget(parts)

    def _check_prior(self) -> None:
        """A saved map that has proved wrong is not safe to drive by: keep only what is seen."""
        if (self._lattice[self._prior] != self._given).any():
            self._given = self._given[:0]
            self._forget(self._prior & (np.abs(self._log_odds) <= belief.PRIOR))

    def _forget(self, walls: NDArray[np.bool_]) -> None:
        self._lattice[walls], self._log_odds[walls] = UNKNOWN, 0.0
        for sensor in self._sensors:
            sensor.unseen = 0  # the fault may have been the map's
        self._watch[0].travel = -math.inf  # look afresh, though at rest
        self.revision = self._watch[0].revision = self.revision + 1
