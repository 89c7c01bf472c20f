"""Driving a board that runs the sketch. It sends a sample every tick, and the host answers each.

While either way of the link is silent, the board goes on by its last horizon. Samples are then held
back, so that nobody plans from commands that never arrived, and handed on once it hears again.
"""

import math
from collections import deque
from struct import Struct

import numpy as np

from micromouse.control.horizon import AFTER, MOST_KNOTS, SPEED, YAW_RATE, Horizon
from micromouse.hardware.ports import LinkError, Port
from micromouse.hardware.protocol import (
    BOOT_TIME,
    GREETING_PERIOD,
    LOST_AFTER,
    Protocol,
    Reading,
    Sample,
)
from micromouse.hardware.sketch.clock import ClockEstimate
from micromouse.hardware.sketch.frames import SerialFrames, WifiFrames, WifiPort
from micromouse.hardware.sketch.messages import (
    FULL,
    HEADER,
    IDENTITY,
    KNOT,
    NEVER,
    READING,
    SAMPLE,
    SATURATED,
    VERDICT,
    VERSION,
    Flag,
    MessageKind,
)
from micromouse.hardware.sketch.settings import LAG, explain, gyro_unit, settings_for, wrong_version
from micromouse.hardware.wheels import BLOCKED, SIDES, free_speed, wrapped
from micromouse.robot.description import Robot

_SETUP_TIME = 2.0  # s that the board may take to start its chips
_SPARE_TICKS = 3  # beyond the board's patience, since pings are not sent every tick
_FILLED = 16  # samples that are made up for a gap, at most
_PARTS = 8  # in which the travel of each is summed
_KEPT = 256  # horizons, and ticks of samples that are held back
_RUNAWAY = (
    "the {0} wheel runs away or counts backwards: see its motor_reversed and encoder_reversed"
)


class SketchProtocol(Protocol):
    buffers = True

    def __init__(self, robot: Robot, port: Port) -> None:
        self._settings = settings_for(robot)
        super().__init__(robot, port, self._settings.general.period / 1e6)
        self._frames = WifiFrames(port) if isinstance(port, WifiPort) else SerialFrames(port)
        self._layout = Struct(SAMPLE.format + READING.format[1:] * len(robot.sensors))
        self._gyro_unit = gyro_unit(self._settings) * (-1 if robot.board.gyro_reversed else 1)
        self._nonce: bytes | None = None  # of the board that has taken the settings
        self._offered: bytes | None = None  # and of the one that has been sent them
        self._greet_at = self._offered_at = -math.inf
        self._heard_at = self._delivered_at = port.clock()
        self._estimate: ClockEstimate | None = None
        self._epoch = 0.0  # the time of tick 0
        self._tick = self._answered = 0  # the newest stamps, heard and sent
        self._totals: tuple[int, ...] | None = None  # the encoders and the gyro, as last heard
        self._measured = [-1] * len(robot.sensors)  # the tick of each chip's newest reading
        self._sent: dict[int, Horizon] = {}
        self._held: deque[Sample] = deque(maxlen=_KEPT)
        self._is_deaf = True  # the board has heard nothing of late
        self._driven = self._astray = False

    def drive(self, horizon: Horizon) -> None:
        if not self.connected:
            return
        age = max(self._epoch + self._tick * self.period - horizon.time, 0.0)
        stamp = self._tick - round(age / self.period)
        unit, arm = free_speed(self.robot), self.robot.track / 2
        knots = horizon.knots[:MOST_KNOTS, :3].tolist()
        rows = [(after, (v - arm * w) / unit, (v + arm * w) / unit) for after, v, w in knots]
        self._sent[stamp] = horizon
        if len(self._sent) > _KEPT:
            del self._sent[next(iter(self._sent))]
        self._send_knots(MessageKind.SPEEDS, stamp, rows)

    def power(self, left: float, right: float, hold: float) -> None:
        if self.connected:
            self._send_knots(
                MessageKind.POWERS, self._tick, [(0.0, left, right), (hold, left, right)]
            )

    def poll(self, wait: bool) -> list[Sample]:
        before = self._tick
        try:
            if self.port.clock() - self._heard_at > GREETING_PERIOD or not self.connected:
                self._greet()
            for message in self._frames.receive(HEADER.size + self._layout.size if wait else 0):
                self._take(message)
        except LinkError as error:
            self.connected, self.error = False, str(error)
            if wait:
                self.port.sleep(self.port.timeout)
            return []
        now = self.port.clock()
        if self._frames.damaged > self.bad_replies and self.connected:
            self.notice("line", "frames were garbled, and were dropped")
        self.bad_replies = self._frames.damaged
        if self._held and self._tick != before:
            self._estimate = self._estimate or ClockEstimate(self._held[-1].time, now)
            self._estimate.observe(self._held[-1].time, now)
            self.offset = self._estimate.offset
            if self._answered < before or self._is_deaf:
                self._send(MessageKind.PING, self._tick)
        if self._is_deaf or not self._held:
            self._explain_silence(now)
            return []
        samples, self.error, self._delivered_at = [*self._held], "", now
        samples[-1], self._astray = samples[-1]._replace(astray=self._astray), False
        self._held.clear()
        return samples

    def _greet(self) -> None:
        if not self.port.is_open:  # opening it resets the board
            self._heard_at = self.port.clock()
        if self.port.clock() >= self._greet_at:
            self._greet_at = self.port.clock() + GREETING_PERIOD
            self._frames.send(HEADER.pack(MessageKind.HELLO, 0))

    def _explain_silence(self, now: float) -> None:
        name, silence = self.port.name, now - self._heard_at
        if self.connected and silence > LOST_AFTER:
            self.connected, self.error = False, f"lost the board on {name}"
        elif self.connected and now - self._delivered_at > LOST_AFTER + silence and self._held:
            delay = self.robot.board.delay
            self.error = f"no answer reaches the board on {name} within its delay of {delay:g} s"
        elif not self.connected and silence > BOOT_TIME and self._nonce is None:
            self.error = f"the sketch does not answer on {name}: {self._frames.hint}"

    def _send(self, kind: MessageKind, stamp: int, body: bytes = b"") -> None:
        self._answered = stamp
        try:
            self._frames.send(HEADER.pack(kind, stamp % 2**32) + body)
        except LinkError as error:
            self.connected, self.error = False, str(error)

    def _send_knots(
        self, kind: MessageKind, stamp: int, rows: list[tuple[float, float, float]]
    ) -> None:
        body = [
            KNOT.pack(min(round(after / self.period), 0xFFFF), _share(left), _share(right))
            for after, left, right in rows
        ]
        self._driven = len(rows) > 1
        if self._driven:
            self.wheel_faults = ["", ""]
        self._send(kind, stamp, b"".join(body))

    def _take(self, message: bytes) -> None:
        if len(message) <= HEADER.size:
            return
        (kind, tick), body = HEADER.unpack_from(message), message[HEADER.size :]
        if kind == MessageKind.SAMPLE and self.connected and len(body) == self._layout.size:
            if tick > self._tick:
                self._take_sample(tick, *self._layout.unpack(body))
        elif kind == MessageKind.IDENTITY:
            self._take_identity(tick, body)
        elif kind == MessageKind.VERDICT and self._offered and len(body) == VERDICT.size:
            self._take_verdict(tick, *VERDICT.unpack(body))

    def _take_identity(self, tick: int, body: bytes) -> None:
        now = self.port.clock()
        if body[0] != VERSION or len(body) != IDENTITY.size:
            self._heard_at, self.error = now, wrong_version(self.port.name, body[0])
            return
        _, has_settings, nonce, _ = IDENTITY.unpack(body)
        self._frames.greeted(nonce)
        self.connected, self._heard_at = has_settings and nonce == self._nonce, now
        if self.connected:
            self._send(MessageKind.PING, tick)  # so that it knows where to send its samples
        if self.connected or (self._offered and now < self._offered_at + _SETUP_TIME):
            return
        if self._offered and not self.error:
            self.error = f"the board on {self.port.name} does not take its settings"
        if self._nonce is not None:
            self.odometer.restarts += 1
            self._astray, self._nonce = self._driven, None
            self._note_restart(self._astray)
        self._offered, self._offered_at = nonce, now
        self._send(MessageKind.SETTINGS, tick, self._settings.pack())

    def _take_verdict(self, tick: int, problem: int, subject: int) -> None:
        now = self._heard_at = self._delivered_at = self.port.clock()
        if problem:
            self.error = explain(self.robot, problem, subject)
            return
        self.connected, self.error, self._nonce, self._offered = True, "", self._offered, None
        self._epoch = max(now, self.odometer.time) - tick * self.period
        self._estimate = None
        self._tick, self._answered, self._totals = tick, 0, None
        self._measured = [-1] * len(self._measured)
        self._sent.clear()

    def _take_sample(self, tick: int, heard: int, stamped: int, begun: int, *rest: int) -> None:
        totals, faults = rest[:3], rest[3]
        before = self._totals or totals
        left, right, gyro = (wrapped(new - old) for new, old in zip(totals, before, strict=True))
        ticks, time = tick - self._tick, self._epoch + tick * self.period
        has_gyro = self._totals is not None and self.robot.gyro and not faults & Flag.NO_GYRO
        yaw_rate = gyro * self._gyro_unit / ticks if has_gyro else math.nan
        self._tick, self._totals, self._heard_at = tick, totals, self.port.clock()
        self._is_deaf = heard > self._settings.general.patience + _SPARE_TICKS
        self.running = self._sent.get(tick - stamped)
        at = self.odometer
        rolled: tuple[float, ...] = left, right, yaw_rate
        if ticks > 2 * _SPARE_TICKS and self.running and (left or right):
            rolled = self._fill(self.running, time - begun * self.period, time, *rolled)
        at.totals = at.totals[0] + left, at.totals[1] + right
        at.roll(time, *rolled[:2])
        self._held.append(Sample(time, at.motion, at.totals, self._readings(rest[4:]), rolled[2]))
        if faults:
            self._note_faults(faults)

    def _readings(self, fields: tuple[int, ...]) -> list[Reading]:
        readings, now = [], self.odometer.time
        for number, sensor in enumerate(self.robot.sensors):
            counts, age = fields[2 * number], fields[2 * number + 1]
            if not sensor.chip:
                level = math.nan if counts == SATURATED else counts
                readings.append(self._fresh(sensor, now, level, self.period))
            elif age < NEVER and self._tick - age > self._measured[number]:
                self._measured[number] = self._tick - age
                readings.append(Reading(sensor, now - age * self.period, counts))
        return [*filter(None, readings)]

    def _note_faults(self, faults: int) -> None:
        for side, name in enumerate(SIDES):
            for flag, text in ((Flag.STALLED, BLOCKED), (Flag.RUNAWAY, _RUNAWAY)):
                if faults & flag << side:
                    self.wheel_faults[side], self._astray = text.format(name), True
        if faults & Flag.NO_GYRO:
            self.notice("gyro", "the MPU6050 has stopped answering")

    def _fill(
        self, horizon: Horizon, began: float, now: float, left: float, right: float, yaw_rate: float
    ) -> tuple[float, float, float]:
        """Make up the samples that a gap has lost, and return what is left for the one after it.

        The counts say how far each wheel has rolled, but not when, and a turn made early ends in
        another place than one made late. The horizon that the board was driving by says when.
        """
        at, robot, knots = self.odometer, self.robot, horizon.knots
        gap, end = now - at.time, min(now, max(began + knots[-1, AFTER], at.time) + 4 * LAG)
        count = min(max(round((end - at.time) / self.period / 2), 1), _FILLED)
        step = (end - at.time) / count
        times = at.time + step * np.arange(1, count + 1)
        moments = np.arange(0.5, count * _PARTS) * step / _PARTS + at.time - LAG - began
        v, w = (
            np.interp(moments, knots[:, AFTER], knots[:, column]).reshape(count, -1).mean(1) * step
            for column in (SPEED, YAW_RATE)
        )
        counts = np.array([v - w * robot.track / 2, v + w * robot.track / 2]) / robot.count_length
        counts += (np.array([left, right]) - counts.sum(axis=1))[:, None] / count
        turns = (counts[1] - counts[0]) * robot.count_length / robot.track
        rates = turns / step + yaw_rate - turns.sum() / gap
        *filled, last = zip(times.tolist(), *counts.tolist(), rates.tolist(), strict=True)
        if end < now:  # it has been at rest since
            filled, last = [*filled, last], (now, 0.0, 0.0, yaw_rate - turns.sum() / gap)
        for time, *rolled, rate in filled:
            at.roll(time, *rolled)
            self._held.append(Sample(time, at.motion, at.totals, (), rate))
        return last[1:]


def _share(value: float) -> int:
    return round(FULL * value) if abs(value) < 2 else round(math.copysign(2 * FULL, value))
