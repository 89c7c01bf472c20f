"""The map and the pose, from odometry, the gyro and IR ranges."""

import math
from collections import deque
from copy import deepcopy
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from micromouse.errors import InputError
from micromouse.estimate import Estimate, Wheels
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.mapping import diagnosis, fusion, pose_filter
from micromouse.mapping.beam import Beam
from micromouse.mapping.health import new_monitor
from micromouse.mapping.odometer import CLOCK_JUMP, Motion, new_odometer
from micromouse.mapping.readings import Inbox
from micromouse.mapping.sensor_model import neighbours, new_optics
from micromouse.mapping.spin import Spin
from micromouse.mapping.start_check import LEAST_TURN, Verdict, check_start
from micromouse.mapping.tuning import Tuning
from micromouse.mapping.walls import WallMap
from micromouse.maze.geometry import Floats, Pose, cell_at, cell_pose
from micromouse.maze.walls import Maze
from micromouse.records import pack_all
from micromouse.robot.description import Robot

STARTING = Fault(Cause.STARTING, "waiting for the IR sensors")
BLIND = Fault(Cause.BLIND, "the IR sensors are all silent, or have all failed")

# At first, silent IR sensors are no fault: Gazebo's renderer starts seconds after its wheels.
_FIRST_READING = 10.0  # s of odometry in which one sensor must be heard from
_OTHER_READINGS = 5  # ticks after that in which the others must
_SILENCE = 0.12  # s without a sound reading, after which the robot drives blind
_LINGER = 0.25  # s for which a hazard outlasts its last sign


class Mapper:
    """`course` gives the size, start and goal, and any walls that are known already."""

    def __init__(self, course: Maze, robot: Robot, tuning: Tuning | None = None) -> None:
        self._robot, self._tuning = robot, tuning or Tuning()
        self._walls = WallMap(course)
        self._mean, self._covariance = pose_filter.new_state(robot, self._tuning)
        self._verdict: Verdict | None = None  # of the first start check that was passed
        self._silence = max(_SILENCE, *(3 * sensor.period for sensor in robot.sensors))
        self._stamps: Floats = np.full(len(robot.sensors), -np.inf)
        #: The walls that the robot is sure of. It is the same object until the map changes.
        self.maze = course
        #: The same, less a saved map's openings that the robot has yet to see for itself
        self.verified = self._walls.verified
        self.pose: Pose
        self._start: Pose  # from which the spin begins
        self.revision = 0  #: grows whenever those change
        self.uncertainty = 0.0  #: the position's standard deviation, where it is largest
        self.restarts = -1  #: how often the robot has been put back at the start
        self.restart()

    def restart(self) -> None:
        """The robot is back at the start, facing the way out. The map is kept."""
        self._spin: Spin | None = Spin(self._robot)
        self._walls.settle()
        self._before_spin = deepcopy((self._walls, self._mean, self._covariance))
        self._begin(self._verdict or Verdict(), knows_start=self._verdict is not None)
        self._time = self._pose_time = self._seen_at = -math.inf
        self._grace = round(_FIRST_READING * self._robot.control_rate)  # ticks
        self.restarts += 1

    def move(self, time: float, x: float, y: float, yaw: float, yaw_rate: float = math.nan) -> None:
        """Take in odometry, with the gyro's mean rate since the last if there is one."""
        time, x, y, yaw = float(time), float(x), float(y), float(yaw)
        went_back = time <= self._time - CLOCK_JUMP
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
        odometry = time, x, y, yaw, float(yaw_rate) if self._robot.gyro else math.nan
        if spin := self._spin:
            self._start = self._start if spin.has_begun else self.pose
            spin.add(*odometry)
            if spin.is_over:
                self._end_spin(spin)
            elif spin.has_begun:
                self.pose = spin.pose_after(self._start)
                return
        self._predict(odometry)

    def sense(self, stamps: ArrayLike, ranges: ArrayLike) -> None:
        """Take in each sensor's newest reading. Those already seen are passed over."""
        stamps, ranges = np.ascontiguousarray(stamps, float), np.ascontiguousarray(ranges, float)
        if not stamps.shape == ranges.shape == self._stamps.shape:
            raise InputError(f"give a stamp and a range for each of {len(self._stamps)} sensors")
        self._stamps = stamps
        if (spin := self._spin) and spin.ticks:
            spin.ticks[-1].readings.append((stamps.copy(), ranges.copy()))
            if spin.has_begun:
                if (abs(stamps - self._time) < _SILENCE + self._silence).any():
                    self._seen_at = self._time
                return
        self._update(stamps, ranges)

    def estimate(self, now: float) -> Estimate:
        hazard, wheels = self.hazard(now), Wheels(*self._wheels)
        return Estimate(self._pose_time, self.pose, self.uncertainty, hazard, wheels, self._skid)

    @property
    def log_odds(self) -> Floats:
        """That each wall and post is there, laid out like the maze's lattice."""
        return self._walls.beliefs()

    @property
    def probabilities(self) -> Floats:
        """The same, from 0 to 1."""
        return 1 / (1 + np.exp(-self.log_odds))

    @property
    def covariance(self) -> Floats:
        """Of x, y and yaw."""
        return self._covariance[:3, :3].copy()

    def hazard(self, now: float) -> Fault:
        """Why the robot must not drive now, if it must not."""
        if self._fault:
            return self._fault
        if abs(now - self._alarm_at) < _LINGER:
            return diagnosis.alarm(self._alarm, self._channels)
        if abs(now - self._seen_at) <= self._silence:
            return NO_FAULT
        return STARTING if self._grace and self._seen_at == -math.inf else BLIND

    def faults(self, now: float) -> dict[str, str]:
        """What is wrong with each part, by its name: a sensor's, `gyro` or `wheels`."""
        if self._grace:
            return {}
        found = diagnosis.failed_parts(self._robot, self._fusion[0], self._channels)
        for sensor, stamp in zip(self._robot.sensors, self._stamps, strict=True):
            if not abs(now - stamp) < max(self._silence, _SILENCE + sensor.period):
                found[sensor.name] = "is silent"
        return (self._verdict.notes | found | self._verdict.dead) if self._verdict else found

    def doubt(self, level: int) -> None:
        """Forget the walls that seal the route, so that they are looked at again.

        Level 1 forgets those that are not certain, and level 2 all of them.
        """
        self._walls.forget_barriers(even_if_sure=level >= 2)
        for channel in self._channels:  # the fault may have been the map's
            channel.health.suspicion, channel.health.has_failed = 0.0, False
        self._fusion[0].monitor.travel = -math.inf  # look afresh, though at rest
        self._publish()

    def _begin(self, verdict: Verdict, knows_start: bool) -> None:
        """Be at the start, with the corrections that a start check has found."""
        robot, tuning = self._robot, self._tuning
        x, y, yaw = self._start = cell_pose(self.maze.start, self.maze.heading, robot.cell)
        self.pose = self._start
        start = x, y, yaw + (0.0 if verdict is self._verdict else verdict.yaw)
        pose_filter.place(self._mean, self._covariance, start, robot.cell, tuning)
        monitor, beam = new_monitor(robot, knows_start), Beam(robot.cell, robot.wall)
        parts = tuning, new_odometer(robot), monitor, beam, tuning.first_shade_scale
        self._fusion = pack_all([fusion.Fusion(*parts)])
        channels = []
        for number, sensor in enumerate(robot.sensors):
            gain, offset = (
                verdict.gains.get(sensor.name, 1.0),
                verdict.offsets.get(sensor.name, 0.0),
            )
            most = min((sensor.max_range - offset) / gain, sensor.max_range)
            optics = new_optics(replace(sensor, max_range=most), robot)
            first = pose_filter.SENSORS + pose_filter.PER_SENSOR * number
            is_fitted = sensor.name not in verdict.dead
            beside = neighbours(robot.sensors, number, verdict.dead)
            channels.append(fusion.Channel(optics, Inbox(gain, offset), first, *beside, is_fitted))
        self._channels = pack_all(channels)
        # A turn that is heard of before the distance that goes with it puts a corner out of place.
        late = max(round(verdict.gyro_lead * robot.control_rate - 0.1), 0)
        self._held_rates = deque([0.0] * late)
        self._wheels: tuple[float, ...] = Wheels()
        self._fault, self._skid, self._failures = NO_FAULT, 0.0, 0
        self._alarm, self._alarm_at = 0, -math.inf

    def _end_spin(self, spin: Spin) -> None:
        """Check the robot, and then take the spin again from its beginning, as any other move."""
        self._spin = None
        if not spin.has_begun:
            return
        robot, is_full = self._robot, abs(spin.turn) > LEAST_TURN
        self._walls, self._mean, self._covariance = self._before_spin
        verdict = check_start(spin, robot, self._walls.maze) if is_full else Verdict()
        fault = verdict.fault or diagnosis.lost_view(robot, verdict.dead)
        believed = spin.pose_after(self._start)
        if is_full and not (fault or self._verdict):
            pose_filter.allow_for(self._mean, self._covariance, verdict, self._tuning)
        self._begin(self._verdict or verdict, knows_start=False)
        if fault:
            self._fault, self.pose = fault, believed
        else:
            self._verdict = self._verdict or (verdict if is_full else None)
            for tick in list(spin.ticks)[:-1]:
                self._predict(tick.odometry)
                for stamps, ranges in tick.readings:
                    self._update(stamps, ranges)
        self._publish()

    def _predict(self, odometry: Motion) -> None:
        if self._held_rates:
            self._held_rates.append(odometry[4])
            odometry = *odometry[:4], self._held_rates.popleft()
        self.pose = fusion.move(self._fusion, self._mean, self._covariance, odometry)

    def _update(self, stamps: Floats, ranges: Floats) -> None:
        if self._fault:  # nothing that it sees can be trusted
            return
        state, walls = (self._fusion, self._channels, self._mean, self._covariance), self._walls
        (
            changes,
            self.pose,
            self.uncertainty,
            self._wheels,
            self._skid,
            self._seen_at,
            self._alarm,
            self._alarm_at,
            failures,
        ) = fusion.sense(*state, walls.log_odds, walls.lattice, stamps, ranges)
        if changes:
            self._publish()
        if self._alarm_at == self._time and self._alarm == Cause.MISPLACED:  # it will be moved
            start = cell_pose(self.maze.start, self.maze.heading, self._robot.cell)
            pose_filter.place(self._mean, self._covariance, start, self._robot.cell, self._tuning)
        new, self._failures = failures & ~self._failures, failures
        if new:
            self._fault, since = diagnosis.on_failure(self._robot, *state[:2], new, self._verdict)
            goes_on = not (self._fault or new & fusion.LOST_BIT)
            walls.forget_since(
                since, cell_at(*self.pose[:2], self._robot.cell) if goes_on else None
            )
            self._publish()

    def _publish(self) -> None:
        walls = self._walls
        walls.publish(self._fusion[0].odometer.time)
        self.maze, self.verified, self.revision = walls.maze, walls.verified, self.revision + 1
