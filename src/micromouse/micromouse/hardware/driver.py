"""The serial base: speed commands in, odometry and ranges out, and the motors stopped in doubt."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass

from micromouse.errors import InputError
from micromouse.hardware.curves import require
from micromouse.hardware.link import Clock, Link, LinkError
from micromouse.hardware.speed_loops import speed_loop
from micromouse.hardware.wheels import (
    Counts,
    Odometer,
    StallWatch,
    directions,
    top_count_rate,
    wheel_speeds,
    wrapped,
)
from micromouse.robot.description import Robot, Sensor

COMMAND_TIMEOUT = 0.18  #: s; with one frame to notice, the motors stop within 0.25 s
BOOT_TIME = 4.0  #: s that a board may take to answer after its port is opened, which resets it
_LOST_AFTER = 0.5  # s without a good reply
_GREETING_PERIOD = 0.25  # s
_NOTICE_TIME = 5.0  # s for which a passing trouble stays reported
_BRAKING_DELAY = 0.3  # s that the motion node may take to begin braking
_BRAKING_SLACK = 1.5  # braking in a curve takes longer than in a straight line
_BATCH = 10  # requests that are sure to fit the board's buffer
_LARGEST_ARGUMENT = 32767  # the firmware parses into a 16-bit int
_ASTRAY = (
    "the board restarted under way and lost count of some travel: "
    "carry the robot to the start, and call race/restart"
)


@dataclass(frozen=True)
class Reading:
    sensor: Sensor
    time: float  #: the best guess at when the sensor measured it
    counts: int  #: less the dark reading, if its emitter is switched


@dataclass(frozen=True)
class Sample:
    time: float
    odometry: tuple[float, float, float, float, float]  #: x, y, yaw, v, w
    readings: list[Reading]  #: of the sensors that have measured since the last sample
    astray: bool  #: the board restarted under way or a wheel failed, so some travel went uncounted


class Driver:
    """Call `poll` once a frame, and `command` whenever there is one. Neither raises."""

    def __init__(
        self,
        robot: Robot,
        link: Link,
        clock: Clock = time.monotonic,
        command_timeout: float = COMMAND_TIMEOUT,
    ) -> None:
        require(robot, "pin")
        if top_count_rate(robot) * robot.board.frame > _LARGEST_ARGUMENT:
            raise InputError(
                f"robot {robot.name} needs more counts a frame than the firmware takes"
            )
        self.robot, self.link, self.odometer = robot, link, Odometer(robot)
        self.connected = False
        self.bad_replies = 0
        self._clock, self._command_timeout = clock, command_timeout
        self._loop = speed_loop(robot)
        self._watches = [StallWatch(robot, side) for side in (0, 1)]
        self._stalled = False
        self._driven = False  # since the encoders were last read
        self._command = (0.0, 0.0)
        self._rest_by = math.inf
        self._sent: Counts = (0, 0)
        self._commanded_at = self._sent_at = self._greeted_at = -math.inf
        self._failing_since = math.inf
        self._opened_at = clock()
        self._newest: dict[str, tuple[float, int]] = {}
        self._error = ""
        self._notices: dict[str, tuple[float, str]] = {}

    @property
    def moving(self) -> bool:
        return self._command != (0.0, 0.0)

    def errors(self) -> list[str]:
        """What keeps the robot from driving."""
        return [text for text in (self._error, *(watch.fault for watch in self._watches)) if text]

    def warnings(self) -> list[str]:
        """Troubles of the last few seconds that the driver has dealt with."""
        now = self._clock()
        return [text for when, text in self._notices.values() if now - when < _NOTICE_TIME]

    def command(self, v: float, w: float) -> None:
        if not (math.isfinite(v) and math.isfinite(w)):
            self._notice("command", "stopped the motors: a speed command was not a number")
            v = w = 0.0
        allowed = max(self._rest_by - self._clock(), 0.0) * self.robot.accel / _BRAKING_SLACK
        if abs(v) >= allowed:
            share = allowed / abs(v) if v else 0.0
            v, w = share * v, share * w  # on the same curve
        was_moving = self.moving
        self._command, self._commanded_at = (v, w), self._clock()
        self._stalled &= self.moving  # a stall holds the motors off until told to stop
        # Waiting for the next poll would add up to a frame of delay.
        due = self._commanded_at - self._sent_at > self.robot.board.frame / 2
        if self.connected and (due or was_moving != self.moving):
            self._drive()

    def poll(self) -> Sample | None:
        """None if the board gave no readings that can be trusted."""
        now = self._clock()
        if self.moving and now - self._commanded_at > self._command_timeout:
            self._notice("command", "stopped the motors: speed commands ceased while moving")
            self.command(0.0, 0.0)
        if not (self.connected or self._greet()):
            return None
        if now - self._sent_at > 1.5 * self.robot.board.frame:
            self._drive()
        try:
            sample = self._sample()
        except LinkError as error:
            self._failed(error)
            return None
        self._failing_since = math.inf
        return sample

    def wind_down(self) -> None:
        """Before shutting down: obey commands that brake, and force down any that do not."""
        v, w = self._command
        braking = abs(v) / self.robot.accel + abs(w) / self.robot.yaw_accel
        self._rest_by = self._clock() + _BRAKING_DELAY + _BRAKING_SLACK * braking

    def close(self) -> None:
        if self.link.is_open:
            with suppress(LinkError):
                self.link.tell("m 0 0")
        self.link.close()
        self.connected = False

    def _greet(self) -> bool:
        """One try at the handshake. Opening the port resets the board, which takes a while."""
        now = self._clock()
        if 0 <= now - self._greeted_at < _GREETING_PERIOD:
            return False
        self._greeted_at = now
        if not self.link.is_open:
            self._opened_at = now
        setup = ["u " + ":".join(map(str, self.robot.board.pid))] if self.robot.board.pid else []
        for pin in self._emitters():
            setup += [f"c {pin} 1", f"w {pin} 0"]
        # A board that takes commands but gives no readings must never be driven.
        readings = ["e", *(f"a {sensor.pin}" for sensor in self.robot.sensors)]
        request = ""
        try:
            self.link.tell("m 0 0")
            for request in ["m 0 0", *setup, *readings]:
                self.link.ask([request])
        except LinkError as error:
            if not self.link.is_open:
                self._error = str(error)
            elif now - self._opened_at > BOOT_TIME and request in readings:
                self._error = (
                    f"the board on {self.link.port} fails the request {request!r}: {error}"
                )
            elif now - self._opened_at > BOOT_TIME:
                self._error = (
                    f"the board on {self.link.port} does not answer as ros_arduino_bridge "
                    f"at {self.link.baud} baud"
                )
            return False
        self.connected, self._error, self._sent = True, "", (0, 0)
        self._loop.reset()
        self._failing_since = math.inf
        return True

    def _failed(self, error: LinkError) -> None:
        self.bad_replies += 1
        self._failing_since = min(self._failing_since, self._clock())
        if not self.link.is_open:
            self.connected, self._error = False, str(error)
        elif self._clock() - self._failing_since > _LOST_AFTER:
            self.connected, self._error = False, f"lost the board on {self.link.port}: {error}"
        else:
            self._notice("line", "serial replies were missing or garbled, and were dropped")

    def _notice(self, kind: str, text: str) -> None:
        self._notices[kind] = self._clock(), text

    def _drive(self) -> None:
        now = self._clock()
        v, w = (0.0, 0.0) if self._stalled else self._command
        self._sent, self._sent_at = self._loop.arguments(now, wheel_speeds(self.robot, v, w)), now
        self._driven |= any(self._sent)
        left, right = self._mirrored(self._sent)
        try:
            self.link.tell(f"{self._loop.command} {left} {right}" if left or right else "m 0 0")
        except LinkError as error:
            self._failed(error)

    def _mirrored(self, counts: tuple[int, ...]) -> Counts:
        """Between the board's signs and ours, either way."""
        left, right = directions(self.robot)
        return left * counts[0], right * counts[1]

    def _emitters(self) -> list[int]:
        return sorted({s.emitter for s in self.robot.sensors if s.emitter is not None})

    def _sample(self) -> Sample:
        sensors = self.robot.sensors
        # With no checksum, a lost digit would pass for a leap. Reading twice shows it up.
        (first, second, *dark), asked_at = self._ask(["e", "e", *(f"a {s.pin}" for s in sensors)])
        slack = 2 + top_count_rate(self.robot) * 25 * self.link.byte_time
        if any(abs(wrapped(a - b)) > slack for a, b in zip(first, second, strict=True)):
            raise LinkError("two readings of the encoders disagree")
        if self.odometer.misread(asked_at, self._mirrored(first)):  # both lost the same digit
            raise LinkError("the encoders' counts have leapt")
        values = {sensor: (asked_at, value) for sensor, (value,) in zip(sensors, dark, strict=True)}
        for pin in self._emitters():
            lit = [sensor for sensor in sensors if sensor.emitter == pin]
            try:
                replies, when = self._ask(
                    [f"w {pin} 1", *(f"a {s.pin}" for s in lit), f"w {pin} 0"]
                )
            except LinkError:
                self.link.tell(f"w {pin} 0")  # these LEDs are driven too hard to be left on
                raise
            for sensor, (value,) in zip(lit, replies[1:-1], strict=True):
                values[sensor] = when, value - values[sensor][1]
        elapsed = asked_at - self.odometer.time
        astray = self._count(asked_at, self._mirrored(first))
        readings = [self._fresh(sensor, *value, elapsed) for sensor, value in values.items()]
        at = self.odometer
        odometry = at.x, at.y, at.yaw, at.v, at.w
        return Sample(asked_at, odometry, list(filter(None, readings)), astray)

    def _ask(self, requests: list[str]) -> tuple[list[tuple[int, ...]], float]:
        """The replies, and when the first was asked for."""
        replies = self.link.ask(requests[:_BATCH])
        asked_at = self.link.sent_at
        for start in range(_BATCH, len(requests), _BATCH):
            replies += self.link.ask(requests[start : start + _BATCH])
        return replies, asked_at

    def _count(self, now: float, counts: Counts) -> bool:
        """Take in the encoders, and say whether any travel has gone uncounted."""
        odometer = self.odometer
        before, restarts = odometer.totals, odometer.restarts
        elapsed = min(now - odometer.time, 2 * self.robot.board.frame)
        odometer.update(now, counts)
        astray = odometer.restarts > restarts and self._driven
        if odometer.restarts > restarts:
            self._notice("restart", _ASTRAY if astray else "the board restarted")
        self._driven = any(self._sent)
        rolled = odometer.totals[0] - before[0], odometer.totals[1] - before[1]
        self._loop.observe(now, rolled, elapsed)
        wheels = zip(self._watches, self._loop.asked, self._loop.dead, rolled, strict=True)
        for watch, rate, dead, counted in wheels:
            if watch.stalled(rate * elapsed, counted, elapsed, dead):
                self._stalled = astray = True
                self._loop.reset()  # what it has learnt from a faulty wheel is wrong
        if self._stalled and any(self._sent):
            self._drive()
        return astray

    def _fresh(self, sensor: Sensor, now: float, counts: int, elapsed: float) -> Reading | None:
        """A sensor with its own period holds its output, and a held value is no new evidence."""
        then, held = self._newest.get(sensor.name, (-math.inf, 0))
        if counts == held and 0 <= now - then < sensor.period:
            return None
        # A value that stays the same is measured anew once a period, like any other.
        repeat = counts == held and 0 <= now - then < 2 * sensor.period
        self._newest[sensor.name] = (then + sensor.period if repeat else now), counts
        return Reading(sensor, now - min(elapsed, sensor.period) / 2, counts)
