"""A whole contest in one process: the stack, driving a real robot."""

import math
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from micromouse.contest.hand_start import HandStart
from micromouse.contest.race import Race
from micromouse.hardware.curves import require, to_range
from micromouse.hardware.driver import Driver
from micromouse.hardware.protocol import Sample
from micromouse.maze.walls import Maze
from micromouse.plugins.session import Session, current_session
from micromouse.robot.description import Robot
from micromouse.stack import Stack

_PATIENCE = 5.0  # s without a sample, after which the race is given up
_UNKNOWN = (math.nan,) * 5


class Readings:
    """The newest of each, under the names that the simulator gives them."""

    truth, contacts = _UNKNOWN, 0  # which nobody knows

    def __init__(self, robot: Robot) -> None:
        self._numbers = {sensor.name: number for number, sensor in enumerate(robot.sensors)}
        self.time, self.yaw_rate, self.odometry = -math.inf, math.nan, _UNKNOWN
        self.stamps = np.full(len(robot.sensors), -np.inf)
        self.ranges = np.full(len(robot.sensors), np.nan)

    def take(self, sample: Sample) -> None:
        self.time, self.odometry, self.yaw_rate = sample.time, sample.odometry, sample.yaw_rate
        for sensor, time, counts in sample.readings:
            number = self._numbers[sensor.name]
            self.stamps[number], self.ranges[number] = time, to_range(sensor, counts)

    @property
    def for_stack(self) -> tuple[Any, ...]:
        return self.time, self.odometry[:3], self.yaw_rate, self.stamps, self.ranges


class RobotRun:
    """Call `get_ready`, and then `run`. `options` are those of `Stack`."""

    def __init__(self, course: Maze, driver: Driver, **options: Any) -> None:
        require(driver.robot, "curve")
        self.driver, self.readings = driver, Readings(driver.robot)
        self.session = Session(0, current_session().log, current_session().settings)
        with self.session.active():
            self.stack = Stack(course, driver.robot, **options)
        #: Told each tick's command, while the readings and the stack are still at that tick
        self.observer: Callable[[float, float], None] | None = None
        self.trouble = ""  #: of the base, if that ended the race
        self.longest_gap = 0.0  #: seconds between two commands, while it drove
        self._stopping = False
        self._heard_at = math.inf

    def stop(self) -> None:
        """Brake along the path, and end the race. A signal's handler may call this."""
        self._stopping = True

    def get_ready(self, by_hand: bool = False) -> bool:
        """Wait for the board, and perhaps for a hand. False if it was stopped, or is in trouble."""
        robot, readings = self.driver.robot, self.readings
        ahead = min(range(len(robot.sensors)), key=lambda number: abs(robot.sensors[number].yaw))
        hand = HandStart(robot)
        while not (self._stopping or self.trouble):
            samples = self.driver.poll(wait=True)
            self.trouble = "; ".join(self.driver.errors())
            for sample in samples:
                readings.take(sample)
                if not by_hand or hand.observe(readings.time, readings.ranges[ahead]):
                    self._heard_at = self.driver.port.clock()
                    return True
        return False

    def run(self, progress: Callable[[Race], None] = lambda race: None) -> None:
        """Race to the end, telling `progress` of each phase."""
        race, phase = self.stack.race, None
        with closing(self.session):
            while self.tick():
                if race.phase is not phase and not race.done:
                    phase = race.phase
                    progress(race)

    def tick(self) -> bool:
        """Wait for the next sample, and answer it. False once the race is over."""
        driver, stack, readings = self.driver, self.stack, self.readings
        buffers, was_moving = driver.protocol.buffers, driver.moving
        samples, now = driver.poll(wait=True), driver.port.clock()
        if samples:
            if was_moving:
                self.longest_gap = max(self.longest_gap, samples[-1].time - readings.time)
            self._heard_at = now
        elif now - self._heard_at > _PATIENCE or (self._stopping and not driver.connected):
            self.trouble = "; ".join(driver.errors()) or "the board is silent"
            return False
        elif buffers:
            return True
        else:  # the stack has to do the braking, so it hears that time has passed
            samples = [Sample(now, _UNKNOWN, driver.odometer.totals)]
        if any(sample.astray for sample in samples):
            self.trouble = "; ".join(driver.errors() or driver.warnings())
            self._stopping = True
        for sample in samples[:-1]:  # which are too old to answer
            readings.take(sample)
            stack.observe(*readings.for_stack)
            if self.observer:
                self.observer(math.nan, math.nan)
        readings.take(samples[-1])
        if driver.protocol.running:
            stack.resume(driver.protocol.running, readings.time)
        if self._stopping and not stack.done:
            stack.stop()
        v, w = stack.steer(*readings.for_stack)
        if buffers:
            driver.follow(stack.horizon())
        else:
            driver.command(v, w)
        stack.decide()
        if self.observer:
            self.observer(v, w)
        return not stack.done
