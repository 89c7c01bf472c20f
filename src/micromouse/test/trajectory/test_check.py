from dataclasses import replace

import numpy as np
import pytest

from micromouse import Maze, Trajectory, load_robot
from micromouse.maze.walls import OPEN, UNKNOWN
from micromouse.trajectory.check import faults, least_gap, limit_use
from micromouse.trajectory.sampling import BATCH

CLUB = load_robot("club")
HALL = Maze.filled(4, 4, OPEN, (0, 0), [(3, 3)])


def through(t, x, y, yaw):
    return Trajectory.from_columns(*np.broadcast_arrays(t, x, y, yaw, 0.0, 0.0))


def test_limits_are_measured_from_the_poses():
    t = np.arange(0, 1, 0.004)
    use = limit_use(through(t, 0.2 * np.sin(5 * t), -0.2 * np.cos(5 * t), 5 * t), CLUB)
    expected = {"speed": 1 / 1.5, "grip": 5 / 4, "yaw_rate": 0.5, "yaw_accel": 0, "slide": 0}
    assert use == pytest.approx(expected | {"motors": 0}, abs=1e-3)


def test_a_post_between_two_samples_is_seen():
    passing = through([0, 1], 0.125, [0.09, 0.27], np.pi / 2)
    assert least_gap(passing, HALL, CLUB) == pytest.approx(0.18 - 0.006 - 0.04 - 0.125)
    assert faults(passing, HALL, CLUB) == ["is inside the margin"]
    assert faults(passing, HALL, replace(CLUB, margin=0.008)) == []


def test_a_spin_sweeps_the_corners_of_the_body():
    spin = through([0, 1], 0.09, 0.09, [0, np.pi])
    expected = 0.084 - np.hypot(0.055, 0.04)
    assert least_gap(spin, HALL, CLUB) == pytest.approx(expected, abs=1e-6)


def test_each_fault_is_named():
    ahead = through([0, 1], 0.09, [0.09, 0.27], np.pi / 2)
    unknown = Maze.filled(4, 4, UNKNOWN)
    assert faults(ahead, unknown, replace(CLUB, margin=0)) == ["is inside the margin"]
    assert faults(ahead, HALL, replace(CLUB, speed=0.1)) == ["exceeds speed"]
    assert faults(through([0, 1], [0.09, 0.1], 0.09, np.pi / 2), HALL, CLUB) == ["exceeds slide"]
    assert faults(through([0, 1], [0.09, np.nan], 0.09, 0), HALL, CLUB) == ["is not finite"]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(("gain", "share"), [(1.0, 1 / 2), (-1.0, 1 / 5)])
def test_speeding_up_and_braking_each_have_their_own_limit(direction, gain, share):
    t, robot = np.arange(0, 0.5, 0.004), replace(CLUB, accel=2.0, braking=5.0)
    run = through(t, direction * (t + gain * t**2 / 2), 0.0, 0.0)
    assert limit_use(run, robot)["grip"] == pytest.approx(share)


def test_grip_is_shared_between_speeding_up_and_turning():
    t, robot = np.arange(0, 1, 0.001), replace(CLUB, accel=1.25, lateral=1.25)
    turn = t**2 / 2  # round a circle of 1 m at 1 m/s²: at the end, as much again sideways
    use = limit_use(through(t, np.sin(turn), -np.cos(turn), turn), robot)
    assert use["grip"] == pytest.approx(np.hypot(0.8, 0.8), rel=0.01)


@pytest.mark.parametrize("row", range(BATCH - 2, BATCH + 2))
def test_a_jolt_is_seen_where_two_batches_meet(row):
    t = 0.004 * np.arange(BATCH + 10)
    use = limit_use(through(t, 0.1 * np.maximum(t - t[row], 0), 0.0, 0.0), CLUB)
    assert use["grip"] == pytest.approx(0.1 / 0.004 / CLUB.accel)
