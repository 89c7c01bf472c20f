"""A model of a board that runs ros_arduino_bridge, on a robot in the embedded simulator.

It has the firmware's parser, timing, time-out and speed loop.
"""

import math
import re
from collections import deque
from dataclasses import dataclass

from micromouse.hardware.chassis import Chassis
from micromouse.hardware.ports import BITS_PER_BYTE
from micromouse.hardware.wheels import FULL_POWER, STOCK_PID, Counts, directions, limited, wrapped
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.sim.conditions import Conditions

AUTO_STOP = 2.0  #: s after the last `m` or `o`
BOOT = 1.5  #: s for which the bootloader ignores the line after a reset
_CONVERSION = 0.00011  # s for one analogue reading
_IDLE = 0.02  # s
_STEPS = 8  # of the simulator in a frame
_LONGEST_ARGUMENT = 15


@dataclass
class Pid:
    """One wheel's loop, in the firmware's whole numbers.

    Each frame's result is *added* to the power, so kp acts as an integral gain. The division
    drops the remainder: with the stock gains, an error under 3 counts a frame changes nothing.
    """

    counts: int  #: on the encoder at the last frame
    target: int = 0
    speed: int = 0
    integral: int = 0
    power: int = 0

    def update(self, counts: int, gains: tuple[int, ...]) -> int:
        kp, kd, ki, ko = gains
        speed = counts - self.counts
        error = self.target - speed
        change = kp * error - short(kd * (speed - self.speed)) + self.integral
        self.power = limited(self.power + (int(change / ko) if ko else 0))
        if abs(self.power) < FULL_POWER:
            self.integral = short(self.integral + ki * error)
        self.counts, self.speed = counts, speed
        return self.power


class BridgeModel(Chassis):
    """Bytes go in by `receive` and come out by `transmit`, each at the pace of the baud rate."""

    def __init__(
        self, maze: Maze, robot: Robot, conditions: str | Conditions = "standard", seed: int = 0
    ):
        super().__init__(maze, robot, conditions, seed, robot.board.frame / _STEPS)
        self.time = 0.0
        self.unanswered: set[str] = set()  #: commands that get no reply
        self.overruns = 0  #: arguments too long for the real firmware's memory
        self._byte_time = BITS_PER_BYTE / robot.board.bit_rate
        self._steps = 0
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

    @property
    def idle_until(self) -> float:
        """When to look at the board again, if the wire is quiet."""
        return self.time + _IDLE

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
                left, right = (
                    loop.update(self.rolled(side), self.gains)
                    for side, loop in enumerate(self._loops)
                )
                self.powers = left, right
            self._before = simulator.counts
            signs = directions(robot)
            self.turn(signs[0] * self.powers[0], signs[1] * self.powers[1])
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
                return self.analogue(first, self._high & self._outputs)
            case "b":
                return self.robot.board.bit_rate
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
                self.powers = limited(first), limited(second)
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
        self.powers = 0, 0

    def _reset_loops(self) -> None:
        self._loops: list[Pid] = [Pid(self.rolled(side)) for side in (0, 1)]

    def freeze(self, side: int) -> None:
        self.frozen[side] = directions(self.robot)[side] * self.rolled(side)

    def rolled(self, side: int) -> int:
        ahead = (self.simulator.time - self.time) / self.step
        counts = self.simulator.counts[side]
        counts = round(counts - ahead * (counts - self._before[side]))
        return directions(self.robot)[side] * self.counted(side, counts)


def short(number: int) -> int:
    """As an 8-bit Arduino's `int` holds it: in 16 bits."""
    return (number + 2**15) % 2**16 - 2**15


def _atoi(text: str) -> int:
    """Leading digits only."""
    digits = re.match(r"\s*[-+]?[0-9]{1,20}", text)
    return short(int(digits[0])) if digits else 0
