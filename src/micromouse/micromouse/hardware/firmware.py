"""A model of a board that runs ros_arduino_bridge, on a robot in the embedded simulator.

It has the firmware's parser, timing, time-out and speed loop. Modelled motors turn the
simulator's wheels.
"""

import math
import re
from collections import deque
from dataclasses import replace

from micromouse.hardware.curves import reading_at, require
from micromouse.hardware.link import BITS_PER_BYTE
from micromouse.hardware.motors import START_POWER, Motor, Pid, short
from micromouse.hardware.wheels import STOCK_PID, Counts, directions, limited, wrapped
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot, Sensor
from micromouse.sim.conditions import Conditions, named_conditions
from micromouse.sim.simulator import Simulator

AUTO_STOP = 2.0  #: s after the last `m` or `o`
BOOT = 1.5  #: s for which the bootloader ignores the line after a reset
FULL_SCALE = 1023
_CONVERSION = 0.00011  # s for one analogue reading
_AMBIENT = 30  # counts that daylight adds to a phototransistor
_STEPS = 8  # of the simulator in a frame
_LONGEST_ARGUMENT = 15
_STRENGTHS = 1.0, 0.95  # no two motors are alike
_GRIP = 3.0  # m/s² of a rubber tyre. A slow robot's `accel` is its motors' limit, not this.


class Firmware:
    """Bytes go in by `receive` and come out by `transmit`, each at the pace of the baud rate."""

    def __init__(
        self,
        maze: Maze,
        robot: Robot,
        conditions: str | Conditions = "standard",
        seed: int = 0,
        start_power: float = START_POWER,
    ):
        require(robot, "pin", "curve")
        self.robot = robot
        self.motors = [Motor(robot, start_power, strength) for strength in _STRENGTHS]
        self.simulator = _without_drive(maze, robot, named_conditions(conditions), seed)
        self.time = 0.0
        self.frozen: dict[int, int] = {}  #: encoders that no longer count, by side
        self.stuck: dict[int, int] = {}  #: analogue inputs that hold a value, by pin
        self.unanswered: set[str] = set()  #: commands that get no reply
        self.overruns = 0  #: arguments too long for the real firmware's memory
        self._byte_time = BITS_PER_BYTE / robot.board.baud
        self._steps = 0
        self._uncounted = [0, 0]  # while frozen
        self._before = self.simulator.counts
        self.simulator.step(0.0, 0.0)  # it keeps a step ahead, so that counts can be interpolated
        self.reset()

    def reset(self) -> None:
        """What opening the port or a dip in the supply does."""
        self.awake_at = self.time + BOOT
        self.gains: tuple[int, ...] = STOCK_PID
        self._cut_drive()
        self._stop_at = math.inf
        self._zero = [0, 0]
        self._outputs: set[int] = set()
        self._high: set[int] = set()
        self._request = b""
        self._incoming: deque[tuple[float, int]] = deque()
        self._outgoing: deque[tuple[float, int]] = deque()
        self._booting = True

    @property
    def targets(self) -> Counts:
        """Of the speed loop, in counts a frame."""
        return self._loops[0].target, self._loops[1].target

    @property
    def powers(self) -> Counts:
        return self.motors[0].power, self.motors[1].power

    def set_encoders(self, left: int, right: int) -> None:
        self._zero = [self.rolled(0) - left, self.rolled(1) - right]

    def receive(self, data: bytes) -> None:
        self._queue(self._incoming, data, self.time)

    def transmit(self) -> bytes:
        """The bytes that have crossed the wire by now."""
        sent = bytearray()
        while self._outgoing and self._outgoing[0][0] <= self.time:
            sent.append(self._outgoing.popleft()[1])
        return bytes(sent)

    @property
    def busy_until(self) -> float | None:
        """When the next request or reply will have crossed the wire, if any is on it."""
        lines = ((self._incoming, ord("\r")), (self._outgoing, ord("\n")))
        ends = [
            next((when for when, byte in line if byte == end), line[-1][0])
            for line, end in lines
            if line
        ]
        return min(ends, default=None)

    def advance(self, time: float) -> None:
        while self._incoming and self._incoming[0][0] <= time:
            arrival, byte = self._incoming.popleft()
            self._roll(arrival)
            if self._booting:
                continue
            if byte == ord("\r"):
                command, *arguments = self._parse(self._request)
                reply, self._request = f"{self._run(command, *arguments)}\r\n", b""
                if command not in self.unanswered:
                    self._queue(self._outgoing, reply.encode(), self.time + _CONVERSION)
            else:
                self._request += bytes([byte])
        self._roll(time)

    def _queue(self, line: deque[tuple[float, int]], data: bytes, start: float) -> None:
        start = max(start, line[-1][0]) if line else start
        line.extend((start + (i + 1) * self._byte_time, byte) for i, byte in enumerate(data))

    def _roll(self, time: float) -> None:
        robot, simulator = self.robot, self.simulator
        while simulator.time < time:
            self._steps += 1
            if simulator.time > self._stop_at:
                self._cut_drive()
            self.time = max(simulator.time, self.time)
            if self._speed_loop and self._steps % _STEPS == 0:
                for side, (motor, loop) in enumerate(zip(self.motors, self._loops, strict=True)):
                    motor.power = loop.update(self.rolled(side), self.gains)
            left, right = (
                sign * motor.turn(robot.board.frame / _STEPS)
                for sign, motor in zip(directions(robot), self.motors, strict=True)
            )
            self._before = simulator.counts
            simulator.step((left + right) / 2, (right - left) / robot.track)
        self.time = max(time, self.time)
        if self._booting and self.time >= self.awake_at:
            self._booting = False
            self.set_encoders(0, 0)

    def _parse(self, request: bytes) -> tuple[str, str, str]:
        """The last letter before a space is the command, and the second argument takes the rest."""
        word, first, *rest = [*request.decode("latin-1").split(" "), ""]
        second = "".join(rest)
        self.overruns += max(len(first), len(second)) > _LONGEST_ARGUMENT
        return word[-1:], first, second

    def _run(self, command: str, *arguments: str) -> object:
        first, second = map(_atoi, arguments)
        match command:
            case "a":
                return self._analogue(first)
            case "b":
                return self.robot.board.baud
            case "d":
                return int(first in self._high)
            case "e":
                return " ".join(str(wrapped(self.rolled(i) - self._zero[i])) for i in (0, 1))
            case "p":
                return 0  # no sonar answers
            case "c" | "w" if second in (0, 1):
                pins = self._outputs if command == "c" else self._high
                (pins.add if second else pins.discard)(first)
            case "m":
                self._loops[0].target, self._loops[1].target = first, second
                self._speed_loop, self._stop_at = True, self.time + AUTO_STOP
                if first == second == 0:
                    self._cut_drive()
            case "o":
                self._cut_drive()
                self.motors[0].power, self.motors[1].power = limited(first), limited(second)
                self._stop_at = self.time + AUTO_STOP
            case "r":
                self.set_encoders(0, 0)
                self._reset_loops()
            case "u":
                given = [_atoi(gain) for gain in arguments[0].split(":") if gain]
                self.gains = (*given, 0, 0, 0, 0)[:4]
            case "c" | "w" | "x":
                pass
            case _:
                return "Invalid Command"
        return "OK"

    def _cut_drive(self) -> None:
        self._speed_loop = False
        self._reset_loops()
        self.motors[0].power = self.motors[1].power = 0

    def _reset_loops(self) -> None:
        self._loops: list[Pid] = [Pid(self.rolled(side)) for side in (0, 1)]

    def freeze(self, side: int) -> None:
        self.frozen[side] = self.rolled(side)

    def rolled(self, side: int) -> int:
        ahead = (self.simulator.time - self.time) * _STEPS / self.robot.board.frame
        counts = self.simulator.counts[side]
        counts = directions(self.robot)[side] * round(
            counts - ahead * (counts - self._before[side])
        )
        if side in self.frozen:
            self._uncounted[side] = counts - self.frozen[side]
        return counts - self._uncounted[side]

    def _analogue(self, pin: int) -> int:
        if pin in self.stuck:
            return self.stuck[pin]
        level = 0.0
        for sensor, distance in zip(self.robot.sensors, self.simulator.ranges, strict=True):
            if sensor.pin != pin:
                continue
            if sensor.emitter is not None:
                level = max(level, _AMBIENT)
            if sensor.emitter is None or sensor.emitter in self._high & self._outputs:
                level += _signal(sensor, float(distance))
        return round(min(max(level, 0), FULL_SCALE))


def _without_drive(maze: Maze, robot: Robot, errors: Conditions, seed: int) -> Simulator:
    """A simulator whose wheels turn exactly as told, since the motors are modelled here."""
    body = replace(
        robot,
        control_rate=_STEPS / robot.board.frame,
        accel=max(robot.accel, _GRIP),
        braking=max(robot.braking or robot.accel, _GRIP),
        lateral=max(robot.lateral, _GRIP),
        yaw_accel=max(robot.yaw_accel, 2 * _GRIP / robot.track),
        stall_force=math.inf,
        no_load_speed=math.inf,
    )
    prompt = replace(errors, delay_ticks=0, extra_delay_ticks=0, missed_commands=0)
    return Simulator(maze, body, replace(prompt, lag=0, lag_ticks=0, dead_band=0), seed)


def _signal(sensor: Sensor, distance: float) -> float:
    assert sensor.curve is not None
    if math.isnan(distance):
        return 0.0
    return reading_at(sensor.curve, min(max(distance, sensor.min_range / 2), 2 * sensor.max_range))


def _atoi(text: str) -> int:
    """Leading digits only."""
    digits = re.match(r"\s*[-+]?[0-9]{1,20}", text)
    return short(int(digits[0])) if digits else 0
