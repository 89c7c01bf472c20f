"""A contest over a link with faults, in simulated time, judged by the board's simulator."""

import math
import random
from typing import NamedTuple

from micromouse.contest.race import Phase
from micromouse.contest.stopwatch import Stopwatch
from micromouse.hardware.emulator import model_of
from micromouse.hardware.robot_run import RobotRun
from micromouse_testing.serial_bench import Bench

#: What a gap does: loses frames both ways or one way, holds them up, or stalls the computer
GAPS = ("both", "samples", "commands", "held", "computer")


class Outcome(NamedTuple):
    finished: bool
    contacts: int
    speed_run_s: float | None
    simulated_s: float
    message: str


class LinkedRace:
    def __init__(self, maze, robot, seed=0, kind=model_of, known=None, **options):
        self.bench = Bench(robot, maze, "standard", seed, connect=False, kind=kind)
        self.board, self.cable = self.bench.board, self.bench.cable
        self.simulator = self.bench.simulator
        self.run = RobotRun(known or maze.unexplored(), self.bench.driver, **options)
        self.stack, self.timekeeper = self.run.stack, Stopwatch(maze.unexplored(), robot.cell)
        self.chance = random.Random(seed)
        self.damage = 0.0  #: share of frames, each way
        self._gap, self._gap_ends, self._held = "", -math.inf, b""
        self.cable.garble = lambda data: self._carry(data, "samples")
        self.cable.garble_requests = lambda data: self._carry(data, "commands")
        turn = self.board.turn

        def watched_turn(left, right):
            turn(left, right)
            self.timekeeper.watch(self.simulator.time, *self.simulator.truth[:2])

        self.board.turn = watched_turn
        assert self.run.get_ready(), self.run.trouble
        self.timekeeper.start(self.simulator.time)

    @property
    def on_speed_run(self):
        return self.stack.race.phase is Phase.SPEED_RUN and self.stack.follower.busy

    def gap(self, seconds, kind="both"):
        self._gap, self._gap_ends = kind, self.board.time + seconds
        if kind == "computer":
            self.bench.sleep(seconds)

    def tick(self):
        """False once the race is over."""
        self.cable.delay = max(self._gap_ends - self.board.time, 0) if self._gap == "held" else 0
        return self.run.tick() and not self.simulator.contacts

    def race(self, gap_every=math.inf, longest_gap=0.3):
        due = self.board.time + gap_every * self.chance.random()
        while self.tick():
            if self.board.time > due:
                self.gap(self.chance.uniform(0, longest_gap), self.chance.choice(GAPS))
                due = self.board.time + gap_every * self.chance.uniform(0.5, 1.5)
        contacts, runs = self.simulator.contacts, self.timekeeper.runs
        finished = self.stack.finished and not contacts
        message = self.run.trouble or self.stack.message
        return Outcome(
            finished, contacts, runs[-1].time if finished else None, self.board.time, message
        )

    def _carry(self, data, way):
        if self.board.time < self._gap_ends and self._gap in (way, "both"):
            return b""
        if way == "commands":
            data, self._held = self._held + data, b""
            if self.cable.delay:
                data, self._held = b"", data
        if data and self.chance.random() < self.damage:
            place = self.chance.randrange(len(data))
            wrong = bytes([data[place] ^ self.chance.randrange(1, 256)]) * self.chance.randrange(2)
            return data[:place] + wrong + data[place + 1 :]
        return data
