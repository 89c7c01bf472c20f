"""A model of a board that runs the sketch, on a robot in the embedded simulator.

It has what moves the robot: the ticks, the horizon and the wheels' loops. A test in simavr holds it
to the sketch itself. What each pin of a board can do is left out.
"""

import math
import secrets
from collections import deque

from micromouse.hardware.chassis import FULL_SCALE, Chassis
from micromouse.hardware.ports import BITS_PER_BYTE
from micromouse.hardware.sketch.frames import Unframer, frame
from micromouse.hardware.sketch.messages import (
    FULL,
    HEADER,
    IDENTITY,
    KNOT,
    NEVER,
    NO_PIN,
    READING,
    SAMPLE,
    SATURATED,
    VERDICT,
    VERSION,
    Flag,
    Gains,
    MessageKind,
    Problem,
    Settings,
)
from micromouse.hardware.sketch.settings import gyro_unit, settings_for
from micromouse.hardware.wheels import FULL_POWER, wrapped
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.sim.conditions import Conditions

BOOT = 1.5  #: s for which the bootloader ignores the line after a reset
_WORK = 0.001  # s from the start of a tick until its sample is sent
_CRAWL = 0.002  # share of full speed, below which the push against friction eases off
_SETTLING = 60_000  # µs after a horizon's end, for which the loops hold the wheels


def _clamp(value: float, most: float) -> float:
    return -most if value < -most else most if value > most else value


class WheelLoop:
    """The twin of the one in firmware/micromouse/loop.h, which explains it."""

    def __init__(self, gains: Gains) -> None:
        self.gains = gains
        self.reference = self.expected = self.speed = self.behind = self.integral = 0.0
        self.disobeyed = 0

    def coast(self, counts: int) -> None:
        self.speed += self.gains.filter * (counts * self.gains.per_count - self.speed)
        self.reference = self.expected = self.speed
        self.behind = self.integral = self.disobeyed = 0

    def drive(self, counts: int, command: float) -> float:
        gains, moved = self.gains, counts * self.gains.per_count
        self.speed += gains.filter * (moved - self.speed)
        self.expected += gains.filter * (self.reference - self.expected)
        self.behind = _clamp(self.behind + self.reference - moved, gains.most_behind)
        error = self.expected - self.speed
        is_off = abs(self.behind) >= gains.most_behind and abs(error) >= 0.75 * abs(self.expected)
        self.disobeyed = self.disobeyed + 1 if is_off else 0
        change = _clamp(gains.smoothing * (command - self.reference), gains.most_change)
        self.reference += change
        power = self.reference * (1 - gains.friction) + gains.inertia * change
        power += gains.friction * _clamp(self.reference / _CRAWL, 1.0)
        power += gains.kp * self.behind + gains.kd * error + self.integral
        if abs(power) < 1:
            self.integral += gains.ki * self.behind
        return power

    @property
    def fault(self) -> int:
        is_still = abs(self.speed) <= 0.25 * abs(self.expected) + _CRAWL
        return Flag.STALLED if is_still else Flag.RUNAWAY


class SketchModel(Chassis):
    """`robot` is the one that is built. The host's settings may be for another."""

    def __init__(
        self, maze: Maze, robot: Robot, conditions: str | Conditions = "standard", seed: int = 0
    ):
        self._wiring = settings_for(robot)
        super().__init__(maze, robot, conditions, seed, self._wiring.general.period / 1e6)
        self.time = 0.0
        self.version = VERSION
        self._byte_time = BITS_PER_BYTE / robot.board.bit_rate
        self.reset()

    def reset(self) -> None:
        """What opening the port or a dip in the supply does."""
        self.awake_at = self.time + BOOT
        self.nonce = secrets.token_bytes(8)
        self.powers = [0, 0]  #: of 255, and forward if the settings are right
        self._settings: Settings | None = None
        self._tick = self._heard = self._stamp = self._began = self._gyro = self._faults = 0
        self._kind, self._knots = MessageKind.SPEEDS, [(0, 0, 0)]
        self._unframer = Unframer()
        self._incoming: deque[tuple[float, bytes]] = deque()
        self._outgoing: deque[tuple[float, bytes]] = deque()

    def receive(self, data: bytes) -> None:
        if data:
            self._queue(self._incoming, data, self.time)

    def transmit(self) -> bytes:
        """The bytes that have crossed the wire by now."""
        sent = b""
        while self._outgoing and self._outgoing[0][0] <= self.time:
            sent += self._outgoing.popleft()[1]
        return sent

    @property
    def busy_until(self) -> float | None:
        """When the next frame will have crossed the wire, if any is on it."""
        return min((line[0][0] for line in (self._incoming, self._outgoing) if line), default=None)

    @property
    def idle_until(self) -> float:
        """When the next tick's sample sets off."""
        return self.simulator.time + self.step + _WORK

    def advance(self, time: float) -> None:
        while True:
            due = self.simulator.time + self.step
            while self._incoming and self._incoming[0][0] <= min(due, time):
                arrival, data = self._incoming.popleft()
                self.time = max(self.time, arrival)
                for message in self._unframer.feed(data) if arrival >= self.awake_at else ():
                    self._obey(message)
            if due > time:
                break
            self.time, self._tick = due, self._tick + 1
            self._turn_motors()
            if self._settings:
                self._run(self._settings)
        self.time = max(time, self.time)

    def _queue(self, line: deque[tuple[float, bytes]], data: bytes, start: float) -> None:
        start = max(start, line[-1][0]) if line else start
        line.append((start + len(data) * self._byte_time, data))

    def _send(self, kind: MessageKind, body: bytes, start: float) -> None:
        self._queue(self._outgoing, frame(HEADER.pack(kind, self._tick) + body), start)

    def _obey(self, message: bytes) -> None:
        if len(message) < HEADER.size:
            return
        (kind, stamp), body = HEADER.unpack_from(message), message[HEADER.size :]
        age, settings = self._tick - stamp, self._settings
        if kind == MessageKind.HELLO:
            identity = IDENTITY.pack(self.version, settings is not None, self.nonce, b"")
            self._send(MessageKind.IDENTITY, identity, self.time)
        elif kind == MessageKind.SETTINGS and self._heard <= stamp <= self._tick:
            self._heard = stamp
            self._send(
                MessageKind.VERDICT, VERDICT.pack(*self._set_up(Settings.unpack(body))), self.time
            )
        elif settings and stamp >= self._heard and 0 <= age <= settings.general.patience:
            self._heard = stamp
            if kind in (MessageKind.SPEEDS, MessageKind.POWERS):
                self._kind, self._knots = kind, [*KNOT.iter_unpack(body)]
                self._stamp, self._began = stamp, self._tick + 1
                self._faults *= len(self._knots) > 1

    def _set_up(self, settings: Settings) -> tuple[Problem, int]:
        self._settings, self.powers, self._faults = None, [0, 0], 0
        self._knots, self._began, self._settling = [(0, 0, 0)], 0, 0
        built = [sensor[:3] for sensor in self._wiring.sensors]
        self._chips: dict[int, int] = {}  # the built sensor, for each of the settings' chips
        for number, sensor in enumerate(settings.sensors):
            if sensor.chip and sensor[:3] not in built:
                return Problem.NO_CHIP, number
            if sensor.chip:
                self._chips[number] = built.index(sensor[:3])
        general = settings.general
        if general.gyro_range != NO_PIN and not self.robot.gyro:
            return Problem.NO_GYRO, 0
        if self._battery(settings) < 0.5:
            return Problem.FLAT, general.battery
        self._settings, self._counts = settings, self._read_encoders(settings)
        self._loops = WheelLoop(settings.gains), WheelLoop(settings.gains)
        return Problem.NONE, 0

    def _battery(self, settings: Settings) -> float:
        general = settings.general
        has_one = general.battery != NO_PIN
        return self.analogue(general.battery, ()) / general.battery_counts if has_one else 1.0

    def _turn_motors(self) -> None:
        """A motor turns only if the settings have its pins."""
        powers = [0, 0]
        for wheel, power in zip(self._settings.wheels if self._settings else (), self.powers):  # noqa: B905
            for side, built in enumerate(self._wiring.wheels):
                if wheel[:3] == built[:3]:
                    powers[side] = power * wheel.motor_sign * built.motor_sign
        self.turn(*powers)

    def _read_encoders(self, settings: Settings) -> list[int]:
        counts, rolled = [0, 0], self.simulator.counts
        for number, wheel in enumerate(settings.wheels):
            for side, built in enumerate(self._wiring.wheels):
                if wheel[3:5] == built[3:5]:
                    sign = wheel.encoder_sign * built.encoder_sign
                    counts[number] = sign * self.counted(side, rolled[side])
        return counts

    def _run(self, settings: Settings) -> None:
        before, self._counts = self._counts, self._read_encoders(settings)
        elapsed, general = self._tick - self._began, settings.general
        over = elapsed - self._knots[-1][0]
        commands = self._commands(elapsed) if over < 0 else (0.0, 0.0)
        is_slowing = self._settling > 0 and any(
            abs(loop.reference) > _CRAWL for loop in self._loops
        )
        self._settling = _SETTLING if over < 0 or is_slowing else self._settling - general.period
        is_off = self._faults or self._settling <= 0
        battery = max(self._battery(settings), 0.5)
        for side, loop in enumerate(self._loops):
            counts = self._counts[side] - before[side]
            if is_off or (self._kind == MessageKind.POWERS and over < 0):
                loop.coast(counts)
                power = 0.0 if is_off else commands[side]
            else:
                power = loop.drive(counts, commands[side])
            self.powers[side] = round(FULL_POWER * _clamp(_clamp(power, 1.0) / battery, 1.0))
            if loop.disobeyed >= general.fault_ticks:
                self._faults |= loop.fault << side
        if self._faults:
            self.powers = [0, 0]
        self._report(settings, elapsed)

    def _commands(self, elapsed: int) -> tuple[float, float]:
        after = next(row for row, knot in enumerate(self._knots) if knot[0] > elapsed)
        first, second = self._knots[max(after - 1, 0)], self._knots[after]
        share = (elapsed - first[0]) / (second[0] - first[0]) if after else 0.0
        left, right = (
            (a + share * (b - a)) / FULL for a, b in zip(first[1:], second[1:], strict=True)
        )
        return left, right

    def _report(self, settings: Settings, elapsed: int) -> None:
        simulator = self.simulator
        if settings.general.gyro_range != NO_PIN:
            rate = simulator.yaw_rate * (-1 if self.robot.board.gyro_reversed else 1)
            self._gyro = wrapped(self._gyro + round(_clamp(rate / gyro_unit(settings), 32767)))
        ages = (self._tick - self._heard, self._tick - self._stamp, elapsed)
        totals = *map(wrapped, self._counts), self._gyro
        body = SAMPLE.pack(*(min(age, 0xFFFF) for age in ages), *totals, self._faults)
        for number, (chip, pin, switch, _) in enumerate(settings.sensors):
            if chip:
                built = self._chips[number]
                age = min((simulator.time - simulator.stamps.item(built)) / self.step, NEVER)
                is_missing = math.isnan(simulator.ranges.item(built))
                body += READING.pack(self.millimetres(built), NEVER if is_missing else round(age))
            else:
                dark = 0 if switch == NO_PIN else self.analogue(pin, ())
                lit = self.analogue(pin, (switch,))
                body += READING.pack(lit - dark if lit < FULL_SCALE else SATURATED, 0)
        self._send(MessageKind.SAMPLE, body, self.time + _WORK)
