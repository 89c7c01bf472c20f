"""The driver and the firmware's model on one simulated clock, so that timing is exact."""

from micromouse import load_robot
from micromouse.hardware.driver import Driver
from micromouse.hardware.firmware import Firmware
from micromouse.hardware.link import REPLY_TIMEOUT, Link
from micromouse.maze.walls import OPEN, Maze

LAB = load_robot("lab")
HALL = Maze.filled(12, 12, OPEN)


class Cable(Link):
    """A link whose port is the board itself. Waiting for a reply is what moves time on."""

    def __init__(self, board):
        super().__init__("the cable", board.robot.board.baud, clock=lambda: board.time)
        self.board = board
        self.plugged = True
        self.resets_on_opening = True
        self.garble = bytes
        self.delay = 0.0
        self.written = b""
        self._under_way = []
        self._arrived = b""

    def open_port(self):
        self._check()
        if self.resets_on_opening:
            self.board.reset()
        self.board.transmit()
        return _Port(self)

    def _check(self):
        if not self.plugged:
            raise OSError(5, "Input/output error")

    def arrived(self):
        self._check()
        if data := self.board.transmit():
            self._under_way.append((self.board.time + self.delay, self.garble(data)))
        while self._under_way and self._under_way[0][0] <= self.board.time:
            self._arrived += self._under_way.pop(0)[1]
        return self._arrived

    def take(self, size):
        taken, self._arrived = self._arrived[:size], self._arrived[size:]
        return taken


class _Port:
    """As much of pyserial's port as the link uses."""

    def __init__(self, cable):
        self.cable = cable

    @property
    def in_waiting(self):
        return len(self.cable.arrived())

    def reset_input_buffer(self):
        self.cable.take(self.in_waiting)

    def write(self, data):
        self.cable.arrived()
        self.cable.written += data
        self.cable.board.receive(data)

    def read_until(self, end, size=4096):
        board = self.cable.board
        deadline = board.time + REPLY_TIMEOUT
        while end not in (data := self.cable.arrived()) and board.time < deadline:
            board.advance(board.busy_until or board.time + 0.002)
        return self.cable.take(min(data.index(end) + len(end) if end in data else size, size))

    def close(self):
        pass


class Bench:
    def __init__(self, robot=LAB, maze=HALL, conditions="ideal", seed=0, real=None, connect=True):
        """`real` is the robot as built, if that differs from its description."""
        self.board = Firmware(maze, real or robot, conditions, seed)
        self.simulator = self.board.simulator
        self.cable = Cable(self.board)
        self.driver = Driver(robot, self.cable, lambda: self.board.time)
        self.samples = []
        if connect:
            self.run(2)
            assert self.driver.connected

    def sleep(self, seconds):
        self.board.advance(self.board.time + seconds)

    def run(self, seconds, command=None):
        """Poll each frame, and send `command` as often. Returns the samples of this stretch."""
        end, first = self.board.time + seconds, len(self.samples)
        while self.board.time < end:
            due = self.board.time + self.driver.robot.board.frame
            if sample := self.driver.poll():
                self.samples.append(sample)
            if command:
                self.driver.command(*command)
            self.board.advance(due)
        return self.samples[first:]

    def said(self):
        return "; ".join(self.driver.errors() + self.driver.warnings())
