"""Whole contests through the driver and the firmware's model, with the core and without ROS."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from micromouse import load_maze
from micromouse.hardware.chassis import Motor
from micromouse.hardware.curves import to_range
from micromouse.mapping.mapper import Mapper
from micromouse.maze.formats import parse_maze
from micromouse.sim.contest_run import ContestRun
from micromouse_testing.serial_bench import LAB, Bench


class SerialBase:
    """Takes the simulator's place in a contest. Readings are 10 ms old when it gives them."""

    is_stalled = False

    def __init__(self, bench, events):
        self.bench, self.events = bench, events
        self.stamps, self.ranges = np.full(3, -np.inf), np.full(3, np.nan)
        self.odometry, self.yaw_rate = (0.0, 0.0, 0.0), math.nan
        self._due = bench.board.time
        self.step(0.0, 0.0)

    truth = property(lambda self: self.bench.simulator.truth)
    contacts = property(lambda self: self.bench.simulator.contacts)

    def step(self, v, w):
        self.bench.driver.command(v, w)
        self.events(self.bench)
        # A little off the board's frame, so that the two drift through every phase.
        self._due = max(self._due + 0.0331, self.bench.board.time)
        self.bench.board.advance(self._due)
        self.sample = next(iter(self.bench.driver.poll()), None)
        # With no sample, the stack hears only that time has passed.
        self.time = self.sample.time if self.sample else self.bench.board.time
        self.odometry = self.sample.odometry if self.sample else (math.nan,) * 3
        for reading in self.sample.readings if self.sample else ():
            index = self.bench.driver.robot.sensors.index(reading.sensor)
            self.stamps[index] = reading.time
            self.ranges[index] = to_range(reading.sensor, reading.counts)
        self.bench.sleep(0.005)


class SerialContest(ContestRun):
    def __init__(self, maze, seed=0, events=lambda bench: None, robot=LAB):
        super().__init__(maze, robot)
        self.bench = Bench(robot, maze, "standard", seed)

        def as_the_node(bench):
            if self.simulator.sample and self.simulator.sample.astray:
                self.stack.stop()
            events(bench)

        self.simulator = SerialBase(self.bench, lambda bench: None)
        self.simulator.events = as_the_node


MAZE = load_maze("small-1")
TINY = parse_maze("o---o---o\n|     G |\no   o   o\n| S |   |\no---o---o\n")


def assert_clean(result):
    assert (result.finished, result.contacts, result.wrong_walls) == (True, 0, 0), result.message


@pytest.mark.long
def test_lab_completes_a_contest_on_the_stock_loop_with_motors_that_need_45_to_start():
    contest = SerialContest(MAZE)
    assert_clean(contest.run())
    assert contest.bench.driver.protocol.bad_replies == contest.bench.board.overruns == 0
    assert contest.bench.board.gains == (20, 12, 0, 50)
    assert b"o " not in contest.bench.cable.written


@pytest.mark.long
@pytest.mark.parametrize("counts", [20, 48, 64])
def test_coarse_encoders_complete_a_contest(counts):
    assert_clean(SerialContest(MAZE, robot=replace(LAB, encoder_counts=counts)).run())


@pytest.mark.long
def test_lab_completes_a_contest_on_a_noisy_line():
    chance, contest = random.Random(0), SerialContest(MAZE, seed=1)
    contest.bench.cable.garble = lambda data: data[1:] if chance.random() < 0.005 else data
    assert_clean(contest.run())
    assert contest.bench.driver.protocol.bad_replies > 50


@pytest.mark.parametrize(("counts", "when"), [(3200, 3.5), (48, 0.0), (48, 3.0), (20, 0.0)])
@pytest.mark.parametrize("side", [0, 1])
def test_a_frozen_encoder_ends_the_race_at_rest(side, counts, when):
    def freeze(bench):
        if bench.board.time > when and not bench.board.frozen:
            bench.board.freeze(side)

    contest = SerialContest(MAZE, events=freeze, robot=replace(LAB, encoder_counts=counts))
    result = contest.run()
    assert (result.finished, result.contacts, result.wrong_walls) == (False, 0, 0)
    assert contest.bench.board.targets == (0, 0)
    assert "encoder is frozen" in contest.bench.said()


@pytest.mark.long
@pytest.mark.parametrize("counts", [20, 48, 100, 200])
def test_an_encoder_that_dies_in_the_opening_spin_does_not_let_its_wheel_run_away(counts):
    for seed in range(28, 36):
        when = random.Random(seed).uniform(2.4, 4.2)

        def freeze(bench, when=when, side=seed % 2):
            if bench.board.time > when and not bench.board.frozen:
                bench.board.freeze(side)

        result = SerialContest(MAZE, seed, freeze, replace(LAB, encoder_counts=counts)).run()
        assert (result.finished, result.contacts) == (False, 0), seed


@pytest.mark.long
@pytest.mark.parametrize(("counts", "seed"), [(20, 1), (48, 50), (100, 40)])
def test_stiff_motors_that_pause_in_the_opening_spin_are_not_taken_for_dead(counts, seed):
    contest = SerialContest(MAZE, seed=seed, robot=replace(LAB, encoder_counts=counts))
    contest.bench.board.motors = [Motor(LAB, 70, strength) for strength in (1.0, 0.95)]
    assert_clean(contest.run())


@pytest.mark.long
@pytest.mark.parametrize("counts", [0, 300])
def test_a_sharp_whose_output_sticks_is_reported_and_makes_no_false_wall(counts):
    def stick(bench):
        if bench.board.time > 6:
            bench.board.stuck[0] = counts

    contest = SerialContest(MAZE, events=stick)
    assert_clean(contest.run())
    assert set(contest.stack.mapper.faults(contest.simulator.time)) == {"left"}


@pytest.mark.parametrize("gap", [0.016, 0.02, 0.03])
def test_a_wall_too_near_a_sharp_reads_far_and_is_not_erased(gap):
    left, *others = LAB.sensors
    maze = replace(TINY, start=(1, 0))  # with an inner wall on its left
    robot = replace(LAB, sensors=(replace(left, y=0.084 - gap), *others))
    bench, mapper = Bench(robot, maze, "standard"), Mapper(maze, robot)
    base, seen = SerialBase(bench, lambda bench: None), []
    for _ in range(100):
        base.step(0.01, 0.0)
        mapper.move(base.sample.time, *base.sample.odometry[:3])
        mapper.sense(base.stamps, base.ranges)
        seen.append(base.ranges[0])
    assert np.nanmedian(seen) > gap + 0.01
    assert mapper.maze == maze
