"""The filter's derivatives against differences, and its stated uncertainty against its error."""

import math
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from micromouse import Mapper, load_robot
from micromouse.mapping import fusion
from micromouse.mapping import pose_filter as state
from micromouse.mapping.beam import Beam, trace
from micromouse.mapping.belief import FIXED, SURE
from micromouse.mapping.sensor_model import VIEW, new_optics, predict_reading
from micromouse.mapping.tuning import Tuning
from micromouse.maze.generator import generate
from micromouse.maze.walls import OPEN
from micromouse.records import pack
from micromouse.robot.description import Kind
from micromouse.sim.contest_run import ContestRun

CLUB, MAZE = load_robot("club"), generate(6, 6, 1)


def under_way(robot):
    """A mapper whose wheels speed up into a turn, and their next odometry."""
    mapper, pose = Mapper(MAZE.unexplored(), robot), np.zeros(3)
    for tick in range(26):
        v, w = 0.03 * tick, 0.2 * tick
        pose += 0.01 * np.array((v * math.cos(pose[2]), v * math.sin(pose[2]), w))
        odometry = tick / 100, *pose.tolist(), w if robot.gyro else math.nan
        if tick < 25:
            mapper.move(*odometry)
    mapper._fusion[0].reckoning.gap_time = 0.0  # so that the next step is a prediction alone
    return mapper, odometry


@pytest.mark.parametrize("gyro", [True, False])
def test_each_error_moves_the_covariance_as_it_moves_the_pose(gyro):
    mapper, odometry = under_way(replace(CLUB, gyro=gyro))

    def step(entry, nudge):
        mean, covariance = mapper._mean.copy(), np.zeros_like(mapper._covariance)
        mean[entry] += nudge
        covariance[entry, entry] = 1e6  # which drowns the noise that a step adds
        fusion.move(deepcopy(mapper._fusion), mean, covariance, odometry)
        return mean[:3], covariance[:3, entry] / 1e6

    moved = set()
    for entry in range(state.SENSORS):
        measured = (step(entry, 1e-6)[0] - step(entry, -1e-6)[0]) / 2e-6
        assert step(entry, 0.0)[1] == pytest.approx(measured, rel=0.01, abs=2e-6), entry
        moved |= {entry} if abs(measured).max() > 1e-5 else set()
    by_turn = {state.GYRO_SCALE, state.GYRO_BIAS, state.GYRO_LEAD} if gyro else {state.SWING}
    assert moved >= {state.STRETCH, state.SLIP, state.SIDE_SLIP, state.SLIDE, *by_turn}
    assert state.ASPECT in moved


@pytest.mark.parametrize(("gyro_rate", "is_frozen"), [(10.0, False), (5.0, True)])
def test_a_pivot_is_no_frozen_encoder_though_the_gyro_differs_for_a_moment(gyro_rate, is_frozen):
    mapper, arm = Mapper(MAZE.unexplored(), CLUB), CLUB.track / 2
    for tick in range(20):  # about the left wheel
        yaw, rate = 0.1 * tick, (10.0, 11.0, gyro_rate)[(tick > 9) + (tick > 10)] + tick % 2 / 10
        odometry = tick / 100, arm * math.sin(yaw), arm * (1 - math.cos(yaw)), yaw, rate
        fusion.move(mapper._fusion, mapper._mean, mapper._covariance, odometry)
    assert mapper._fusion[0].monitor.is_frozen == is_frozen


def test_the_view_depends_on_the_state_as_its_jacobian_says():
    mapper, _ = under_way(CLUB)
    box, channel, size = mapper._fusion, mapper._channels[1], len(mapper._mean)
    channel.beside = 300.0

    def look(entry, nudge):
        mean = mapper._mean.copy()
        mean[entry] += nudge
        odometer = box[0].odometer
        time = odometer.time - 0.025 + mean[state.ODOMETRY_LAG] - mean[channel.first + state.DELAY]
        motion = fusion.motion_at(odometer, *mean[:3], time)
        jacobian = fusion._look(box[0], channel, mean, np.eye(size), motion, 0.1)
        sight = box[0].sight
        view = sight["mean"] if isinstance(sight, np.record) else sight.mean
        return view.copy(), (jacobian[:, entry])

    for entry in range(size):
        measured = (look(entry, 1e-6)[0] - look(entry, -1e-6)[0]) / 2e-6
        assert look(entry, 0.0)[1] == pytest.approx(measured, rel=0.05, abs=0.02), entry


@pytest.mark.parametrize("kind", Kind)
def test_a_reading_depends_on_the_view_as_its_jacobian_says(kind):
    sensor = pack(new_optics(replace(CLUB.sensors[0], kind=kind), CLUB))
    beam, tuning = pack(Beam(CLUB.cell, CLUB.wall, reach=0.45, sure=SURE)), pack(Tuning())
    log_odds, random = np.where(MAZE.lattice == OPEN, -FIXED, FIXED), np.random.default_rng(0)

    def predicted(view):
        beam.width, jacobian = sensor.width * math.exp(view[4]), np.zeros(VIEW)
        trace(beam, log_odds, *view[:3])
        return predict_reading(sensor, beam, tuning, view[3], view[5], jacobian)[0], jacobian

    stated, measured = [], []
    for _ in range(150):
        place = CLUB.cell * (random.integers(6, size=2) + random.uniform(0.3, 0.7, 2))
        view = np.array([*place, random.uniform(0, math.tau), 0.0, 0.0, 0.01 + 5 * sensor.by_shade])
        stated.append(predicted(view)[1])
        nudges = 1e-5 * np.eye(VIEW)
        measured.append([(predicted(view + n)[0] - predicted(view - n)[0]) / 2e-5 for n in nudges])
    # The beam's slices stand for a smooth beam, so the two agree only as closely as they do.
    for column in range(VIEW):
        one, other = np.array(stated)[:, column], np.array(measured)[:, column]
        assert np.median(abs(one - other)) < 0.15 * np.median(abs(other)) + 1e-3
        assert np.corrcoef(one, other)[0, 1] > 0.9


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "pico", "tof"])
def test_its_errors_are_as_large_as_it_says(name):
    """The squared error in deviations has a mean of 1 for each of x, y and yaw, if it is honest."""
    squares = []
    for seed in range(4):
        contest = ContestRun(generate(7, 7, seed), load_robot(name), seed=seed, runs=0)
        while not contest.stack.done:
            truth = contest.simulator.pose
            if contest.tick():
                error = np.subtract(contest.stack.pose, truth)
                squares.append(error @ np.linalg.solve(contest.stack.mapper.covariance, error) / 3)
    assert 0.3 < np.mean(squares) < 2.0
