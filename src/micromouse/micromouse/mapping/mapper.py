"""The map and the pose, from odometry, the gyro and IR ranges."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from micromouse.errors import InputError
from micromouse.estimate import Estimate
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.mapping import association, belief, fusion, health, pose_filter
from micromouse.mapping.beam import new_beam
from micromouse.mapping.gyro_delay import GyroDelay
from micromouse.mapping.sensor_model import VIEW
from micromouse.maze.geometry import Floats, Pose, cell_pose
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Maze
from micromouse.records import boxed
from micromouse.robot.description import Robot

STARTING = Fault(Cause.STARTING, "waiting for the IR sensors")
BLIND = Fault(Cause.BLIND, "the IR sensors are all silent, or have all failed")
_TEXTS = {
    Cause.LOST: "the walls are not where the map has them: the robot is lifted, pushed or blocked",
    Cause.OBSTACLE: "an obstacle is ahead, or the robot has been pushed or held",  # they look alike
    Cause.MISPLACED: "what the robot sees does not fit the start: put it there, facing the way out",
    Cause.NOT_MOVING: "the robot is not moving, though odometry says so: are the motors on?",
}
_ALARMS = {int(cause): Fault(cause, text) for cause, text in _TEXTS.items()}

# At first, silent IR sensors are no fault: Gazebo's renderer starts seconds after its wheels.
_FIRST_READING = 10.0  # s of odometry in which one sensor must be heard from
_OTHER_READINGS = 5  # ticks after that in which the others must
_SILENCE = 0.12  # s without a sound reading, after which the robot drives blind
_LINGER = 0.25  # s for which a hazard outlasts its last sign


class Mapper:
    """`course` gives the size, start and goal, and any walls that are known already."""

    def __init__(self, course: Maze, robot: Robot) -> None:
        self._robot = robot
        self._log_odds = belief.from_lattice(course.lattice)
        self._inner = belief.inner_walls(course.lattice)
        self._lattice = course.lattice.copy()  # what may be driven by
        self._lattice[self._inner & (course.lattice == OPEN)] = UNKNOWN
        self._prior = course.lattice if (course.lattice[self._inner] != UNKNOWN).any() else None
        self._tentative = self._inner.copy()
        self._filter = pose_filter.new_filter(robot)
        self._gyro = GyroDelay(robot.cell)
        beam, slices, hits, walls = new_beam(robot)
        view, found = np.zeros((association.ROWS, VIEW)), association.new_explanation()
        self._workspace = boxed(found), view, boxed(beam), slices, hits, walls
        self._silence = max(_SILENCE, *(3 * sensor.period for sensor in robot.sensors))
        #: The walls that the robot is sure of. It is the same object until the map changes.
        self.maze = course
        #: The same, less a saved map's openings that the robot has yet to see for itself
        self.verified = (
            course if self._prior is None else replace(course, lattice=self._lattice.copy())
        )
        self.revision = 0  #: grows whenever those change
        self.uncertainty = 0.0  #: the position's standard deviation, where it is largest
        self.restarts = -1  #: how often the robot has been put back at the start
        self.restart()
        self._enter(course.start)  # which changes nothing, but compiles now and not under way

    def restart(self) -> None:
        """The robot is back at the start, facing the way out. The map is kept."""
        robot = self._robot
        self.pose: Pose = cell_pose(self.maze.start, self.maze.heading, robot.cell)
        pose_filter.place(self._filter, self.pose, robot.cell)
        self._sensors, self._queues = fusion.new_sensors(robot)
        self._watch = boxed(health.new_watch(robot, self.revision, has_seen=self.revision > 0))
        self._cell: tuple[float, float] = self.maze.start
        self._alarm = 0
        self._time = self._pose_time = self._seen_at = self._alarm_at = -math.inf
        self._grace = round(_FIRST_READING * robot.control_rate)  # ticks
        self.restarts += 1

    def move(self, time: float, x: float, y: float, yaw: float, yaw_rate: float = math.nan) -> None:
        """Take in odometry, with the gyro's mean rate since the last if there is one."""
        time, x, y, yaw = float(time), float(x), float(y), float(yaw)
        went_back = time <= self._time - pose_filter.CLOCK_JUMP
        if went_back and max(abs(x), abs(y), abs(yaw)) < self._robot.wall:
            self.restart()  # the clock and odometry are both at zero: the world was reset
        if not (went_back or time > self._time):
            return
        self._time = time
        if math.isfinite(x + y + yaw):
            self._pose_time = time
        if self._grace:
            heard = self._seen_at > -math.inf
            self._grace = min(self._grace - 1, _OTHER_READINGS) if heard else self._grace - 1
        yaw_rate = self._gyro.align(time, x, y, yaw, float(yaw_rate))
        self.pose = pose_filter.predict(*self._filter, time, x, y, yaw, yaw_rate)

    def sense(self, stamps: ArrayLike, ranges: ArrayLike) -> None:
        """Take in each sensor's newest reading. Those already seen are passed over."""
        stamps, ranges = np.ascontiguousarray(stamps, float), np.ascontiguousarray(ranges, float)
        if not stamps.shape == ranges.shape == (len(self._sensors),):
            raise InputError(f"give a stamp and a range for each of {len(self._sensors)} sensors")
        findings = fusion.fuse(
            self._watch,
            *self._workspace,
            self._sensors,
            self._queues,
            *self._filter,
            self._log_odds,
            self._lattice,
            stamps,
            ranges,
        )
        self.pose, self.uncertainty, revision, self._seen_at, self._alarm, self._alarm_at = findings
        cell = self.pose[0] // self._robot.cell, self.pose[1] // self._robot.cell
        if (cell != self._cell and self._enter(cell)) or revision != self.revision:
            self._publish()
        if self._alarm == Cause.NOT_MOVING and self._alarm_at == self._time:
            self._unlearn()

    @property
    def log_odds(self) -> Floats:
        """That each wall and post is there, laid out like the maze's lattice."""
        if self._prior is None:
            return self._log_odds.copy()
        is_trusted = (self.maze.lattice == OPEN) & (self._lattice == UNKNOWN)
        return self._log_odds - belief.PRIOR * is_trusted

    @property
    def probabilities(self) -> Floats:
        """The same, from 0 to 1."""
        return 1 / (1 + np.exp(-self.log_odds))

    @property
    def covariance(self) -> Floats:
        """Of x, y and yaw."""
        return self._filter.covariance[:3, :3].copy()

    def estimate(self, now: float) -> Estimate:
        return Estimate(self._pose_time, self.pose, self.uncertainty, self.hazard(now))

    def hazard(self, now: float) -> Fault:
        """Why the robot must not drive now, if it must not."""
        if abs(now - self._seen_at) > self._silence:
            return STARTING if self._grace and self._seen_at == -math.inf else BLIND
        if abs(now - self._alarm_at) < _LINGER:
            return _ALARMS[self._alarm]
        return NO_FAULT

    def faults(self, now: float) -> dict[str, str]:
        """What is wrong with each sensor that is not working, by its name."""
        if self._grace:
            return {}
        found = {}
        for mount, sensor in zip(self._robot.sensors, self._sensors, strict=True):
            if now - sensor.stamp > self._silence:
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
            parts &= self._log_odds < belief.SURE
        self._forget(parts)
        self._publish()

    def _enter(self, cell: tuple[float, float]) -> bool:
        """The robot has come into another cell. True if that changes the map."""
        (x, y), self._cell = self._cell, cell
        if not (0 <= cell[0] < self.maze.width and 0 <= cell[1] < self.maze.height):
            return False
        row, column = 2 * int(cell[1]) + 1, 2 * int(cell[0]) + 1
        if math.dist((x, y), cell) == 1:  # what it has driven through was no mere glimpse
            self._tentative[int(y + cell[1]) + 1, int(x + cell[0]) + 1] = False
        forgotten = belief.forget_glimpses(
            self._log_odds, self._lattice, self._tentative, row, column
        )
        return forgotten > 0

    def _publish(self) -> None:
        """Make new values of `maze` and `verified`."""
        prior, lattice = self._prior, self._lattice
        if prior is not None:
            gone = (prior == WALL) & (self._log_odds < 0)
            added = (prior == OPEN) & (self._log_odds >= belief.SURE)
            if (self._inner & (gone | added)).any():
                # A saved map that has proved wrong may hide the best route: keep only what is seen.
                self._forget(self._inner & (prior == WALL) & (self._log_odds <= belief.PRIOR))
                prior = self._prior = None
        self.maze = self.verified = replace(self.maze, lattice=lattice.copy())
        if prior is not None:
            whole = np.where((lattice == UNKNOWN) & (prior == OPEN), prior, lattice)
            self.maze = replace(self.maze, lattice=whole)
        self.revision = self._watch[0].revision = self.revision + 1

    def _forget(self, walls: NDArray[np.bool_]) -> None:
        self._lattice[walls], self._log_odds[walls] = UNKNOWN, 0.0
        for sensor in self._sensors:
            sensor.unseen = 0  # the fault may have been the map's
        self._watch[0].travel = -math.inf  # look afresh, though at rest

    def _unlearn(self) -> None:
        """What was learnt from a spin that never happened is wrong."""
        if self._filter.odometer[0].distance < self._robot.cell / 10:
            self._filter = pose_filter.new_filter(self._robot)
            self._gyro = GyroDelay(self._robot.cell)
            self._sensors, self._queues = fusion.new_sensors(self._robot)
            self.pose = cell_pose(self.maze.start, self.maze.heading, self._robot.cell)
            pose_filter.place(self._filter, self.pose, self._robot.cell)
