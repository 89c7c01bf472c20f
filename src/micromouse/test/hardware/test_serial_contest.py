"""Whole contests through the driver and the firmware's model, with the core and without ROS."""

import math
import random

import numpy as np
import pytest

from micromouse import load_maze
from micromouse.hardware.curves import to_range
from micromouse.sim.contest_run import ContestRun
from serial_bench import LAB, Bench


class SerialBase:
    """Takes the simulator's place in a contest. Readings are 10 ms old when it gives them."""

    def __init__(self, bench, events):
        self.bench, self.events = bench, events
        self.stamps, self.ranges = np.full(3, -np.inf), np.full(3, np.nan)
        self._due = bench.board.time
        self.step(0.0, 0.0)

    time = property(lambda self: self.bench.board.time)
    truth = property(lambda self: self.bench.simulator.truth)
    contacts = property(lambda self: self.bench.simulator.contacts)

    def step(self, v, w):
        self.bench.driver.command(v, w)
        self.events(self.bench)
        # A little off the board's frame, so that the two drift through every phase.
        self._due = max(self._due + 0.0331, self.time)
        self.bench.board.advance(self._due)
        self.sample = self.bench.driver.poll()
        for reading in self.sample.readings if self.sample else ():
            index = LAB.sensors.index(reading.sensor)
            self.stamps[index] = reading.time
            self.ranges[index] = to_range(reading.sensor, reading.counts)
        self.bench.sleep(0.005)


class SerialContest(ContestRun):
    def __init__(self, maze, seed=0, events=lambda bench: None):
        super().__init__(maze, LAB)
        self.bench = Bench(LAB, maze, "standard", seed)
        self.simulator = SerialBase(self.bench, events)

    def sense(self):
        base = self.simulator
        if sample := base.sample:
            x, y, yaw, v, w = sample.odometry
            self.mapper.move(sample.time, x, y, yaw, math.nan)
            self.mapper.sense(base.stamps, base.ranges)
            self.follower.observe_odometry(sample.time, v, w)
            self.follower.observe_pose(sample.time, *self.mapper.pose)


MAZE = load_maze("small-1")


def assert_clean(result):
    assert (result.finished, result.contacts, result.wrong_walls) == (True, 0, 0), result.message


def test_lab_completes_a_contest():
    contest = SerialContest(MAZE)
    assert_clean(contest.run())
    assert contest.bench.driver.bad_replies == contest.bench.board.overruns == 0


def test_lab_completes_a_contest_on_a_noisy_line():
    chance, contest = random.Random(0), SerialContest(MAZE, seed=1)
    contest.bench.cable.garble = lambda data: data[1:] if chance.random() < 0.005 else data
    assert_clean(contest.run())
    assert contest.bench.driver.bad_replies > 50


@pytest.mark.parametrize("side", [0, 1])
def test_a_frozen_encoder_ends_the_race_at_rest(side):
    def freeze(bench):
        if bench.board.time > 3.5 and not bench.board.frozen:
            bench.board.freeze(side)

    contest = SerialContest(MAZE, events=freeze)
    result = contest.run()
    assert (result.finished, result.contacts, result.wrong_walls) == (False, 0, 0)
    assert contest.bench.board.targets == (0, 0)
    assert "encoder is frozen" in contest.bench.said()


@pytest.mark.parametrize("counts", [0, 300, 1023])
def test_a_sharp_whose_output_sticks_is_reported_and_makes_no_false_wall(counts):
    def stick(bench):
        if bench.board.time > 6:
            bench.board.stuck[0] = counts

    contest = SerialContest(MAZE, events=stick)
    reported = set()
    result = contest.run(lambda _: reported.update(contest.mapper.faults(contest.simulator.time)))
    assert (result.contacts, result.wrong_walls, reported) == (0, 0, {"left"})
