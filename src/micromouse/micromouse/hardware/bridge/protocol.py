"""Driving a board that runs ros_arduino_bridge. It does nothing unless it is asked."""

import math
from contextlib import suppress

from micromouse.control.horizon import Horizon
from micromouse.errors import InputError
from micromouse.hardware.bridge.link import Link
from micromouse.hardware.bridge.speed_loops import speed_loop
from micromouse.hardware.bridge.stalls import StallWatch
from micromouse.hardware.curves import require
from micromouse.hardware.ports import LinkError, Port
from micromouse.hardware.protocol import BOOT_TIME, GREETING_PERIOD, LOST_AFTER, Protocol, Sample
from micromouse.hardware.wheels import (
    FULL_POWER,
    Counts,
    directions,
    top_count_rate,
    wheel_speeds,
    wrapped,
)
from micromouse.robot.description import Robot

_BATCH = 10  # requests that are sure to fit the board's buffer
_LARGEST_ARGUMENT = 32767  # the firmware parses into a 16-bit int


class BridgeProtocol(Protocol):
    def __init__(self, robot: Robot, port: Port) -> None:
        require(robot, "pin")
        if top_count_rate(robot) * robot.board.frame > _LARGEST_ARGUMENT:
            raise InputError(
                f"robot {robot.name} needs more counts a frame than the firmware takes"
            )
        if port.name.startswith("udp:"):
            raise InputError(f"robot {robot.name} runs ros_arduino_bridge, which has no Wi-Fi")
        super().__init__(robot, port, robot.board.frame)
        self.link = Link(port)
        self._clock = port.clock
        self._loop = speed_loop(robot)
        self._watches = [StallWatch(robot, side) for side in (0, 1)]
        self._driven = False  # since the encoders were last read
        self._speeds = (0.0, 0.0)
        self._powers: Counts | None = None  # which take the place of the speeds
        self._sent: Counts = (0, 0)
        self._sent_at = self._greeted_at = self._polled_at = -math.inf
        self._failing_since = math.inf
        self._opened_at = port.clock()

    def drive(self, horizon: Horizon) -> None:
        was_moving = any(self._speeds) or self._powers is not None
        self._speeds, self._powers = wheel_speeds(self.robot, *horizon.knots[0, 1:3].tolist()), None
        # Waiting for the next poll would add up to a frame of delay.
        due = self._clock() - self._sent_at > self.robot.board.frame / 2
        if self.connected and (due or was_moving != any(self._speeds)):
            self._drive()

    def power(self, left: float, right: float, hold: float) -> None:
        self._powers = round(left * FULL_POWER), round(right * FULL_POWER)
        if self.connected:
            self._drive()

    def poll(self, wait: bool) -> list[Sample]:
        frame = self.robot.board.frame
        if wait:
            self.port.sleep(min(max(self._polled_at + frame - self._clock(), 0.0), frame))
        now = self._polled_at = self._clock()
        if not (self.connected or self._greet()):
            return []
        if now - self._sent_at > 1.5 * frame:
            self._drive()
        try:
            sample = self._sample()
        except LinkError as error:
            self._failed(error)
            return []
        self._failing_since = math.inf
        return [sample]

    def close(self) -> None:
        if self.port.is_open:
            with suppress(LinkError):
                self.link.tell("m 0 0")
        super().close()

    def _greet(self) -> bool:
        """One try at the handshake. Opening the port resets the board, which takes a while."""
        now = self._clock()
        if 0 <= now - self._greeted_at < GREETING_PERIOD:
            return False
        self._greeted_at = now
        if not self.port.is_open:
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
            if not self.port.is_open:
                self.error = str(error)
            elif now - self._opened_at > BOOT_TIME and request in readings:
                self.error = f"the board on {self.port.name} fails the request {request!r}: {error}"
            elif now - self._opened_at > BOOT_TIME:
                self.error = (
                    f"the board on {self.port.name} does not answer as ros_arduino_bridge "
                    f"at {self.port.baud} baud"
                )
            return False
        self.connected, self.error, self._sent = True, "", (0, 0)
        self._loop.reset()
        self._failing_since = math.inf
        return True

    def _failed(self, error: LinkError) -> None:
        self.bad_replies += 1
        self._failing_since = min(self._failing_since, self._clock())
        if not self.port.is_open:
            self.connected, self.error = False, str(error)
        elif self._clock() - self._failing_since > LOST_AFTER:
            self.connected, self.error = False, f"lost the board on {self.port.name}: {error}"
        else:
            self.notice("line", "serial replies were missing or garbled, and were dropped")

    def _drive(self) -> None:
        self._sent_at = self._clock()
        speeds = (0.0, 0.0) if self._powers else self._speeds
        arguments = self._loop.arguments(self._sent_at, speeds)
        command, self._sent = (
            ("o", self._powers) if self._powers else (self._loop.command, arguments)
        )
        self._driven |= any(self._sent)
        left, right = self._mirrored(self._sent)
        try:
            self.link.tell(f"{command} {left} {right}" if left or right else "m 0 0")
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
        return Sample(asked_at, at.motion, at.totals, [*filter(None, readings)], astray=astray)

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
            self._note_restart(astray)
        self._driven = any(self._sent)
        rolled = odometer.totals[0] - before[0], odometer.totals[1] - before[1]
        if self._powers:
            return astray
        self._loop.observe(now, rolled, elapsed)
        wheels = zip(self._watches, self._loop.asked, self._loop.dead, rolled, strict=True)
        for watch, rate, dead, counted in wheels:
            if watch.stalled(rate * elapsed, counted, elapsed, dead):
                astray = True
                self._loop.reset()  # what it has learnt from a faulty wheel is wrong
        self.wheel_faults = [watch.fault for watch in self._watches]
        return astray
