"""The first half of a control tick: from the readings to an estimate."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from micromouse.control.differences import Repeats
from micromouse.estimate import Estimate
from micromouse.faults import NO_FAULT, USER_FAULTS
from micromouse.mapping.mapper import Mapper
from micromouse.maze.geometry import Pose
from micromouse.pipeline.clock_check import SAMPLE_PERIOD, ClockCheck
from micromouse.robot.description import Robot


class Estimator:
    """Feeds a mapper, the bundled one or a user's, and checks what it is fed."""

    def __init__(self, mapper: Mapper, robot: Robot) -> None:
        self.mapper = mapper
        self.odometry: Pose = (0.0, 0.0, 0.0)  #: this tick's; NaN if it only repeated the last
        #: Of each range sensor against the odometry
        self.clocks = [
            ClockCheck(f"ir/{sensor.name}", robot, "the odometry", sensor.period)
            for sensor in robot.sensors
        ]
        self._repeats = Repeats(robot)
        self._checked_at, self._clock_fault = math.inf, NO_FAULT

    def step(
        self,
        time: float,
        odometry: Sequence[float],
        yaw_rate: float,
        stamps: ArrayLike,
        ranges: ArrayLike,
    ) -> Estimate:
        """It takes what `Stack.step` does."""
        mapper = self.mapper
        x, y, yaw = self.odometry = self._repeats.drop(time, odometry)
        mapper.move(time, x, y, yaw, math.nan if yaw_rate is None else yaw_rate)
        mapper.sense(stamps, ranges)
        if not 0 <= time - self._checked_at < SAMPLE_PERIOD:
            self._check_clocks(time, stamps)
        estimate = mapper.estimate(time)
        if self._clock_fault is NO_FAULT or estimate.hazard.cause in USER_FAULTS:
            return estimate
        return estimate._replace(hazard=self._clock_fault)

    def _check_clocks(self, time: float, stamps: ArrayLike) -> None:
        """The robot can do without one sensor, so it is a hazard only if all are off."""
        self._checked_at = time
        for clock, stamp in zip(self.clocks, np.asarray(stamps, float).tolist(), strict=False):
            clock.poll(stamp, time)
        is_blind = all(clock.fault for clock in self.clocks)
        self._clock_fault = self.clocks[0].fault if is_blind else NO_FAULT
