from dataclasses import replace

import numpy as np
import pytest

from micromouse import InputError, load_robot
from micromouse.hardware.curves import reading_at
from micromouse.recording.misses import distance, figures
from micromouse.recording.rerun import rerun
from micromouse_testing.recorded import record, swerve

CLUB = load_robot("club")


@pytest.fixture(scope="module")
def race():
    return record().recording


def test_the_same_mapper_finds_the_same(race):
    again = rerun(race, CLUB)
    np.testing.assert_allclose(again.estimate.tolist(), race.estimate.tolist(), atol=1e-9)
    assert again.maze_at() == race.maze_at() and figures(again) == figures(race)


def test_other_wheels_turn_the_same_counts_into_other_odometry(race):
    larger = replace(CLUB, wheel_radius=1.1 * CLUB.wheel_radius, track=1.1 * CLUB.track)
    again = rerun(race, larger)
    np.testing.assert_allclose(again.odometry.yaw, race.odometry.yaw, atol=1e-9)
    np.testing.assert_allclose(again.odometry.x, 1.1 * race.odometry.x, atol=1e-9)
    assert figures(again)["pose_error_max_m"] > 2 * figures(race)["pose_error_max_m"]

    narrower = rerun(race, replace(CLUB, track=CLUB.track / 1.1))
    np.testing.assert_allclose(narrower.odometry.yaw, 1.1 * race.odometry.yaw, atol=1e-9)
    back = rerun(narrower, CLUB)
    assert distance(back.odometry, race.odometry, race.odometry.t).max() < 1e-9


def test_another_curve_turns_the_same_counts_into_other_ranges():
    lab = load_robot("lab")
    race = record(robot=lab, meddle=lambda contest: contest.stack.stop()).recording
    old = lab.sensors[0]
    new = replace(old, curve=replace(old.curve, gain=1.05 * old.curve.gain))
    again = rerun(race, replace(lab, sensors=(new, *lab.sensors[1:])))
    before, after = (np.median(one.ranges[old.name].range) for one in (race, again))
    assert after > before
    assert reading_at(new.curve, after) == pytest.approx(reading_at(old.curve, before), rel=1e-3)


def test_a_mapper_needs_only_move_sense_maze_and_pose(race):
    class Wheels:
        covariance, probabilities = np.eye(5), (0.2, 0.8)  # of things of its own

        def __init__(self, course, robot):
            self.maze = course

        def move(self, time, x, y, yaw, yaw_rate):
            self.pose = 0.09 - y, 0.09 + x, yaw + np.pi / 2

        def sense(self, stamps, ranges):
            self.maze.lattice[1, 2] = 1

    again = rerun(race, mapper=Wheels)
    assert figures(again)["pose_error_max_m"] > 0.01 and np.isnan(again.covariance.xx).all()
    assert again.walls.tolist() == [(0.0, 1, 2, 1)]


def test_wheels_that_spin_against_a_wall_are_no_error_of_the_mapper():
    crash = record(meddle=swerve).recording
    crash.estimate.x[-1] -= 0.02  # as if they had spun for longer
    before = distance(crash.estimate, crash.truth, crash.estimate.t[:-1]).max()
    assert before < 0.01 and figures(crash)["pose_error_max_m"] < before + 0.005


def test_a_robot_with_other_sensors_is_refused(race):
    sensors = (replace(CLUB.sensors[0], name="nose"),)
    with pytest.raises(InputError, match="no sensor nose"):
        rerun(race, replace(CLUB, sensors=sensors))
