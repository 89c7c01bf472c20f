"""The mapper's model of a sensor, and what it learns of one that differs from the description."""

import math
from dataclasses import replace

import numpy as np
import pytest

from micromouse import Mapper, Stack, load_robot
from micromouse.faults import Cause
from micromouse.mapping import pose_filter as state
from micromouse.maze.generator import generate
from micromouse.maze.geometry import cell_pose
from micromouse.sim.conditions import named_conditions
from micromouse.sim.contest_run import ContestRun
from micromouse.sim.simulator import Simulator

CLUB, MAZE = load_robot("club"), generate(8, 8, 2)
IDEAL = named_conditions("ideal")


def learnt(spoil=lambda *readings: readings, true_robot=CLUB, conditions=IDEAL):
    sim, stack = Simulator(MAZE, true_robot, conditions), Stack(MAZE.unexplored(), CLUB)
    sim._drive.body.slip = conditions.slip  # the whole of it, and not a random share
    while not stack.done:
        yaw_rate, stamps, ranges = spoil(sim.yaw_rate, sim.stamps, sim.ranges)
        sim.step(*stack.step(sim.time, sim.odometry[:3], yaw_rate, stamps, ranges))
    assert stack.finished and not sim.contacts
    mean = stack.mapper._mean
    return mean, mean[state.SENSORS :].reshape(-1, state.PER_SENSOR)


def test_it_learns_each_sensors_gain_and_the_mazes_brightness():
    gains = np.array([1.12, 1.08, 1.04, 1.08, 1.08, 1.05])
    mean, sensors = learnt(lambda rate, stamps, ranges: (rate, stamps, ranges * gains))
    assert sensors[:, state.GAIN] + mean[state.DARKNESS] == pytest.approx(np.log(gains), abs=0.02)
    assert mean[state.DARKNESS] > 0.04


def test_it_learns_a_sensors_aim_and_width():
    first, second, *others = CLUB.sensors
    sensors = first, replace(second, yaw=second.yaw + 0.05, beam=1.3 * second.beam), *others
    _, found = learnt(true_robot=replace(CLUB, sensors=sensors))
    assert found[1, state.AIM] == pytest.approx(0.05, abs=0.012)
    assert found[1, state.WIDTH] == pytest.approx(math.log(1.3), abs=0.1)


def test_it_learns_a_sensors_delay():
    late = np.array([0.008, 0, 0, 0, 0, 0])
    _, sensors = learnt(lambda rate, stamps, ranges: (rate, stamps + late, ranges))
    assert sensors[0, state.DELAY] - sensors[5, state.DELAY] == pytest.approx(0.008, abs=0.003)


def test_it_learns_the_gyros_lead_and_scale():
    rates = [0.0]

    def spoil(rate, *ir):
        rates.append(rate)
        return 1.01 * (0.4 * rates[-1] + 0.6 * rates[-2]), *ir

    mean, _ = learnt(spoil)
    assert mean[state.GYRO_LEAD] == pytest.approx(-0.006, abs=0.002)
    assert mean[state.GYRO_SCALE] == pytest.approx(-0.01, abs=0.003)


def test_it_learns_how_the_tyres_slip():
    mean, _ = learnt(
        conditions=replace(IDEAL, lag=0.01, slip=0.04, least_side_slip=0.05, side_slip=0.05)
    )
    assert mean[state.SLIP] == pytest.approx(0.04, abs=0.015)
    assert mean[state.SIDE_SLIP] == pytest.approx(0.05, abs=0.015)


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "lab", "tof"])
def test_a_robot_that_is_not_at_the_start_says_so_and_keeps_its_map(name):
    contest = ContestRun(MAZE, robot := load_robot(name))
    contest.run()
    mapper, sim = contest.stack.mapper, contest.simulator
    before = mapper.maze

    def stand():  # for as long as a Sharp's few readings take to clear it
        for _ in range(round(1.5 * robot.control_rate)):
            sim.step(0.0, 0.0)
            mapper.move(sim.time, *sim.odometry[:3], sim.yaw_rate)
            mapper.sense(sim.stamps, sim.ranges)
        return mapper.hazard(sim.time).cause

    mapper.restart()
    assert stand() is Cause.MISPLACED and mapper.maze == before
    sim.place(cell_pose(MAZE.start, MAZE.heading, robot.cell))
    assert stand() is Cause.NONE


def test_a_saved_maps_openings_are_on_the_map_but_not_yet_to_be_driven_through():
    mapper = Mapper(MAZE, CLUB)
    assert mapper.maze == MAZE
    assert not list(mapper.verified.exits(MAZE.start))
