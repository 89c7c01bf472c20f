import math

import numpy as np
import pytest

from micromouse import load_maze, load_robot
from micromouse.maze.walls import OPEN, Maze
from micromouse.sim.simulator import Simulator

CLUB = load_robot("club")
HALL = Maze.filled(8, 8, OPEN)


def drive(sim, v, w, seconds):
    for _ in range(round(seconds * 100)):
        sim.step(v, w)
    return sim


def test_a_seed_repeats_and_another_differs():
    first, again, other = (
        drive(Simulator(load_maze("small-1"), CLUB, "standard", seed), 0.1, 0, 0.3)
        for seed in (1, 1, 2)
    )
    assert first.truth == again.truth != other.truth
    np.testing.assert_array_equal(first.ranges, again.ranges)


def test_an_ideal_robot_does_as_it_is_told():
    sim = drive(Simulator(HALL, CLUB, "ideal"), 0.03, 0, 1)
    assert sim.pose == pytest.approx((0.09, 0.12, math.pi / 2))
    assert sim.odometry[0] == pytest.approx(0.03, abs=1e-4)
    assert sim.ranges[0] == pytest.approx(0.09 - 0.006 - 0.025, abs=1e-5)


def test_too_much_demand_slides():
    sim = drive(Simulator(HALL, CLUB, "standard"), 1.5, 0, 0.2)
    before = sim.truth[3]
    assert drive(sim, 1.5, 0, 0.1).truth[3] - before == pytest.approx(0.125 * CLUB.accel, rel=0.01)
    assert sim.odometry[3] == pytest.approx(1.5, rel=0.01)


def test_a_wall_stops_the_body_and_counts_once():
    sim = drive(Simulator(HALL, CLUB, "ideal"), -0.03, 0, 3)
    assert sim.contacts == 1
    assert sim.pose[1] == pytest.approx(CLUB.rear + CLUB.wall / 2, abs=3e-4)
