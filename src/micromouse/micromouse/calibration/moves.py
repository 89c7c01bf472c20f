"""The movements of a calibration. Each is a generator of (v, w), one for each control tick."""

import math
import statistics
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from micromouse.calibration.checks import Failed
from micromouse.calibration.corridor import range_ahead
from micromouse.calibration.log import ASKED_TRAVEL, ASKED_TURN, TIME, TRAVEL, TURN, WINDOW
from micromouse.calibration.survey import Survey
from micromouse.driving.fitness import room_to_spin
from micromouse.hardware.curves import distance_at
from micromouse.hardware.wheels import BACKWARDS, BLOCKED, SIDES

Command = tuple[float, float]
Found = TypeVar("Found")
Stage = Generator[Command, None, Found]  #: movements that return what they found
Move = Stage[None]
REST = 0.0, 0.0

_GENTLE, _GENTLE_SPIN = 0.25, 8.0  # m/s² and rad/s² that any robot can do
_GENTLE_SPEED, _GENTLE_RATE = 1.1, 3.0  # cells a second, and rad/s
_READING_ANGLE = 0.07  # rad that it spins between two readings of its slowest sensor
_SETTLING = 0.15  # s at rest after a move, beyond the drive's delay
_CREEP = 0.1  # cells a second; a wheel may not obey less
_STEERING = 0.25  # cells ahead, at which it aims to meet the middle line
_MOST_SLANT = 0.2  # rad from that line
_OBEDIENCE = 0.25  # the least share of its command at which a wheel is not stalled


@dataclass
class Axis:
    """Driving straight, or spinning."""

    column: int  #: of the log
    top: float  #: speed of a gentle move
    accel: float  #: that is known to be safe, or else so low that it surely is
    creep: float


class Mover:
    """Keeps the pose by dead reckoning, with the survey's latest figures for the wheels."""

    def __init__(self, survey: Survey, executor: Executor | None) -> None:
        self.survey, self.log, self._executor = survey, survey.log, executor
        robot = self.robot = survey.robot
        #: Between two readings of the slowest sensor
        self.period = max(1 / robot.control_rate, *(sensor.period for sensor in robot.sensors))
        self.front = int(np.argmax([math.cos(sensor.yaw) for sensor in robot.sensors]))
        speed, creep = min(robot.speed, _GENTLE_SPEED * robot.cell), _CREEP * robot.cell
        rate = min(robot.yaw_rate, _READING_ANGLE / self.period, _GENTLE_RATE)
        self.straight = Axis(TRAVEL, speed, min(robot.accel, _GENTLE), min(creep, speed))
        self.spin = Axis(
            TURN, rate, min(robot.yaw_accel, _GENTLE_SPIN), min(2 * creep / robot.track, rate)
        )
        self.x = self.y = self.yaw = 0.0
        self.delay = 0.03 + 3 / robot.control_rate  #: of the wheels; a guess at first
        self.speeds = REST  #: the true ones that it last asked for
        self.power: tuple[float, float] | None = None  #: that takes the place of the speeds
        self._recent = np.zeros((2, 2))  # what each wheel has been asked, and has rolled

    @property
    def braking_time(self) -> float:
        v, w = self.speeds
        return max(abs(v) / self.straight.accel, abs(w) / self.spin.accel)

    def think(self, work: Callable[[], None]) -> Move:
        """Stand still while `work` is done, and then go by the survey's pose."""
        if self._executor is None:
            work()
        else:
            future = self._executor.submit(work)
            while not future.done():
                yield REST
            future.result()
        self.x, self.y, self.yaw = self.survey.pose

    def locate(self) -> Move:
        yield from self.think(self.survey.locate)
        if self.survey.is_lost:
            raise Failed("it has lost its place: the walls are not where its wheels put them")

    def begin_anew(self) -> None:
        self.survey.begin_anew((self.x, self.y, self.yaw))

    def follow_wheels(self) -> None:
        """Call it once a tick."""
        change, survey = self.log.change, self.survey
        travel, turn = survey.motion(change[TRAVEL], change[TURN], survey.values)
        self.x += travel * math.cos(self.yaw + turn / 2)
        self.y += travel * math.sin(self.yaw + turn / 2)
        self.yaw += turn

    def command(self, v: float, w: float) -> Command:
        """What to ask of the base, for these true speeds."""
        self.speeds, values, arm = (v, w), self.survey.values, self.robot.track / 2
        v, w = v * math.exp(-values["travel"][0]), w * math.exp(-values["turn"][0])
        lopsided = values["lopsided"].item()
        return v - lopsided * w * arm, w - lopsided * v / arm

    def room_ahead(self) -> float:
        """How far it could go, to stand before the wall ahead as in the middle of a cell."""
        sensor = self.survey.sensor(self.front)
        assert sensor.curve is not None
        reading = statistics.median(self.log.latest(self.front, 5))
        usual = range_ahead(self.survey.corridor, sensor.x, sensor.yaw, sensor.kind)
        ratio = distance_at(sensor.curve, reading) / usual
        return (ratio - 1) * (self.survey.corridor.half_width - sensor.x)

    def rest(self, seconds: float = _SETTLING) -> Move:
        until, self._recent[:] = self.log.time + seconds + self.delay, 0.0
        while self.log.time < until:
            yield self.command(*REST)

    def brake(self, accel: float = 0.0) -> Move:
        """On the same curve, at the safe rate or at `accel` if that is more."""
        (v, w), start = self.speeds, self.log.time
        duration = min(self.braking_time, abs(v) / accel if accel else math.inf)
        while (left := start + duration - self.log.time) > 0:
            yield self.command(v * left / duration, w * left / duration)
        yield from self.rest()

    def come_to_middle(self, x: float) -> Move:
        """Near enough to the middle of a cell to spin there. It backs up to mend a sideways gap."""
        room, cell = room_to_spin(self.robot), self.robot.cell
        for _ in range(5):
            if math.hypot(self.x - x, self.y) < room / 3:
                return
            if abs(self.y) > room / 4 and abs(self.x - x) < cell / 2:
                yield from self.drive_to(x - cell / 2 if x else cell / 2)
            yield from self.drive_to(x)
            yield from self.locate()
        raise Failed("it cannot find the middle of a cell: its wheels slip, or do not obey")

    def drive_to(self, x: float, careful: bool = False) -> Move:
        """Along the middle line. If `careful`, it stops short for a wall ahead."""
        facing, speed, check_at, limit = self._facing(), 0.0, 0.0, math.inf
        way = math.copysign(1, x - self.x)
        while True:
            if careful and self.log.time >= check_at:
                check_at = self.log.time + 0.02
                age = 2.5 * max(self.robot.sensors[self.front].period, self.log.change[TIME])
                limit = way * self.x + self.room_ahead() - speed * age
            speed = self._toward(self.straight, speed, min(way * x, limit) - way * self.x)
            if not speed:
                break
            self._watch_wheels()
            if self._astray() > 1:
                raise Failed("it cannot keep to the middle: a wheel does not hold its speed")
            yield self.command(way * facing * speed, self._steering(way, speed))
        yield from self.rest()

    def turn_to(self, yaw: float, centre: tuple[float, float] | None = None) -> Move:
        """Spin on the spot, or while closing in on `centre`."""
        way, rate, centre = math.copysign(1, yaw - self.yaw), 0.0, centre or (self.x, self.y)
        while rate := self._toward(self.spin, rate, way * (yaw - self.yaw)):
            self._watch_wheels()
            yield self.command(self._centring(centre, rate), way * rate)
        yield from self.rest()

    def dash(
        self, axis: Axis, room: float, top: float, up: float, down: float
    ) -> Stage[tuple[float, float]]:
        """Speed up at `up` and stop at `down`, forward or to the left.

        It keeps within `room` even if it can stop no harder than the axis's safe `accel`.
        Returns the times at which it set off and began to stop.
        """
        log, facing, centre = self.log, self._facing(), (self.x, self.y)
        began, speed, cruised = log.time, 0.0, 0.0
        start = self.x * facing if axis.column == TRAVEL else self.yaw

        def command() -> Command:
            if axis.column == TRAVEL:
                return self.command(speed, self._steering(facing, speed))
            return self.command(self._centring(centre, speed), speed)

        while cruised < 2 * self.delay + 2 * WINDOW:
            dt, actual = log.change[TIME], log.speed(axis.column)
            # A weak motor falls behind, and a command far ahead of it would not steer.
            faster = min(
                speed + up * dt, top, 1.1 * actual + up * (self.delay + WINDOW) + axis.creep
            )
            gone = (self.x * facing if axis.column == TRAVEL else self.yaw) - start
            stop = faster * (self.delay + dt) + faster**2 / (2 * min(axis.accel, down))
            if gone + stop > room or (axis.column == TRAVEL and self._astray() > 0.5):
                break
            self._watch_wheels()
            speed, cruised = max(faster, 0.0), cruised + dt * (faster == top)
            yield command()
        braked = log.time
        while (speed := speed - down * log.change[TIME]) > 0:
            yield command()
        yield from self.rest(_SETTLING + top / axis.accel / 4)
        return began, braked

    def _astray(self) -> float:
        """How far its nose or tail is off the middle line: 1 is most of the way to a wall."""
        robot = self.robot
        swing = max(robot.front, robot.rear) * abs(math.sin(self.yaw))
        return (abs(self.y) + swing) / (0.7 * (self.survey.corridor.half_width - robot.width / 2))

    def _facing(self) -> float:
        """1 toward the way out, and -1 toward the back of the start cell."""
        return math.copysign(1, math.cos(self.yaw))

    def _toward(self, axis: Axis, speed: float, left: float) -> float:
        """The next speed of a gentle move that has so far `left` to go; 0 once it is there."""
        left -= speed * self.delay
        if left <= 0 and speed <= 2 * axis.creep:
            return 0.0
        dt = min(self.log.change[TIME], 0.1)
        stoppable = max(math.sqrt(1.6 * axis.accel * max(left, 0.0)), axis.creep)
        wanted = min(stoppable, axis.top)
        return min(max(wanted, speed - axis.accel * dt), max(speed + axis.accel * dt, axis.creep))

    def _steering(self, way: float, speed: float) -> float:
        """`way` is the sign of the travel in x, forward or in reverse."""
        reach = max(_STEERING * self.robot.cell, 10 * speed * self.delay)
        wanted = -way * min(max(self.y / reach, -_MOST_SLANT), _MOST_SLANT)
        slant = math.remainder(self.yaw, math.pi)
        return 3 * speed / reach * (wanted - slant)

    def _centring(self, centre: tuple[float, float], rate: float) -> float:
        """As it turns, each direction in turn lies ahead, and the error along it can be mended."""
        ahead = (centre[0] - self.x) * math.cos(self.yaw) + (centre[1] - self.y) * math.sin(
            self.yaw
        )
        return min(1.5 * rate, 0.3 / self.delay) * ahead

    def _watch_wheels(self) -> None:
        """Another base may not notice a dead encoder, and the pose is then wrong at once."""
        change, robot, (v, w) = self.log.change, self.robot, self.speeds
        leeway = robot.cell / 20 + 2 * self.delay * (abs(v) + abs(w) * robot.track / 2)
        for name, arm, recent in zip(SIDES, (-0.5, 0.5), self._recent, strict=True):
            asked = change[ASKED_TRAVEL] + arm * robot.track * change[ASKED_TURN]
            recent *= math.exp(-abs(asked) / (2 * leeway))
            recent += asked, change[TRAVEL] + arm * robot.track * change[TURN]
            asked, rolled = recent
            if abs(asked - rolled) > leeway and rolled * asked < _OBEDIENCE * asked**2:
                is_backwards = rolled * asked < -_OBEDIENCE * asked**2
                raise Failed((BACKWARDS if is_backwards else BLOCKED).format(name))
