"""The driver and a board's model on one simulated clock, so that timing is exact."""

import math

from micromouse import load_robot
from micromouse.hardware.driver import Driver
from micromouse.hardware.emulator import model_of
from micromouse.hardware.ports import REPLY_TIMEOUT, Port
from micromouse.maze.walls import OPEN, Maze

LAB = load_robot("lab")
HALL = Maze.filled(12, 12, OPEN)


class Cable(Port):
    """A port that leads to the board itself. Waiting for a reply is what moves time on."""

    def __init__(self, board):
        super().__init__("the cable", board.robot.board.bit_rate, clock=lambda: board.time)
        self.sleep = lambda seconds: board.advance(board.time + seconds)
        self.board = board
        self.plugged = True
        self.resets_on_opening = True
        self.garble = self.garble_requests = bytes
        self.delay = 0.0  #: of replies
        self.written = bytearray()
        self.under_way = []
        self._arrived = b""

    def open(self):
        self._check()
        if self.resets_on_opening:
            self.board.reset()
        self.board.transmit()
        return _Line(self)

    def _check(self):
        if not self.plugged:
            raise OSError(5, "Input/output error")

    def arrived(self):
        self._check()
        if data := self.board.transmit():
            self.under_way.append((self.board.time + self.delay, self.garble(data)))
        while self.under_way and self.under_way[0][0] <= self.board.time:
            self._arrived += self.under_way.pop(0)[1]
        return self._arrived

    def take(self, size):
        taken, self._arrived = self._arrived[:size], self._arrived[size:]
        return taken


class _Line:
    """As much of pyserial's port as the protocols use."""

    def __init__(self, cable):
        self.cable = cable

    @property
    def in_waiting(self):
        return len(self.cable.arrived())

    def write(self, data):
        self.cable.arrived()
        self.cable.written += data
        self.cable.board.receive(self.cable.garble_requests(data))

    def read(self, size):
        self._wait_for(lambda data: len(data) >= size)
        return self.cable.take(size)

    def read_until(self, end, size=4096):
        data = self._wait_for(lambda data: end in data)
        return self.cable.take(min(data.index(end) + len(end) if end in data else size, size))

    def _wait_for(self, is_enough):
        cable, board = self.cable, self.cable.board
        deadline = board.time + REPLY_TIMEOUT
        while not is_enough(data := cable.arrived()) and board.time < deadline:
            late = cable.under_way[0][0] if cable.under_way else math.inf
            board.advance(min(board.busy_until or min(board.idle_until, board.time + 0.002), late))
        return data

    def close(self):
        pass


class Bench:
    def __init__(
        self,
        robot=LAB,
        maze=HALL,
        conditions="ideal",
        seed=0,
        real=None,
        connect=True,
        kind=model_of,
    ):
        """`real` is the robot as built, if that differs from its description."""
        self.board = kind(maze, real or robot, conditions, seed)
        self.simulator = self.board.simulator
        self.cable = Cable(self.board)
        self.driver = Driver(robot, self.cable)
        self.sleep = self.cable.sleep
        self.samples = []
        if connect:
            self.run(2)
            assert self.driver.connected, self.said()

    def run(self, seconds, command=None):
        """Poll each tick, and send `command` as often. Returns the samples of this stretch."""
        end, first = self.board.time + seconds, len(self.samples)
        streams = self.driver.robot.board.runs_sketch
        while self.board.time < end:
            due = self.board.time + (0.0 if streams else self.driver.protocol.period)
            self.samples += self.driver.poll(wait=streams)
            if command:
                self.driver.command(*command)
            self.board.advance(due)
        return self.samples[first:]

    def said(self):
        return "; ".join(self.driver.errors() + self.driver.warnings())
