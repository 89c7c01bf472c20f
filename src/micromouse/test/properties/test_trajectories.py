"""What holds for any robot and any move."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from micromouse.control.vetting import objection
from micromouse.maze.geometry import clearance
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.limits import Limits, drive_use
from micromouse.trajectory.primitives import Pieces
from micromouse.trajectory.profile import speed_profile
from micromouse.trajectory.trajectory import Trajectory
from micromouse_testing.strategies import CLUB, examples, mazes, numbers, poses, robots


def either_way(least, most):
    return numbers(least, most) | numbers(-most, -least)


#: Each is a straight and then a spin.
moves = st.lists(st.tuples(either_way(0.001, 1), either_way(0.01, 4)), min_size=1, max_size=3)


def driven(robot, pose, steps):
    pieces = Pieces(robot, pose)
    for length, angle in steps:
        pieces.straight(length)
        pieces.spin(angle)
    return pieces.trajectory()


@examples(40)
@given(robots(), poses, moves)
def test_straights_and_spins_end_where_they_should_within_the_limits(robot, pose, steps):
    x, y, yaw = pose
    for length, angle in steps:
        x, y, yaw = x + length * math.cos(yaw), y + length * math.sin(yaw), yaw + angle
    trajectory = driven(robot, pose, steps)
    assert trajectory.end_pose == pytest.approx((x, y, yaw), abs=1e-5)
    assert objection(trajectory, robot) == ""


@examples(25)
@given(robots(), moves, numbers(0.2, 1), numbers(0, 1))
def test_a_slower_pace_keeps_the_path_and_the_limits(robot, steps, pace, share):
    whole = driven(robot, (0, 0, 0), steps)
    slow = whole.slowed(pace)
    *pose, v, w = whole.at(share * whole.duration)
    assert slow.at(share * slow.duration) == pytest.approx([*pose, pace * v, pace * w], abs=1e-6)
    assert objection(slow, robot) == ""


@examples(25)
@given(moves, moves, st.integers(-2, 2))
def test_one_trajectory_goes_on_from_another_however_its_yaw_is_wrapped(first, second, turns):
    before = driven(CLUB, (0, 0, 0), first)
    x, y, yaw = before.end_pose
    joined = before.then(driven(CLUB, (x, y, yaw + turns * math.tau), second))
    np.testing.assert_allclose(
        joined.table, driven(CLUB, (0, 0, 0), first + second).table, atol=1e-9
    )


@examples(40)
@given(robots(), st.lists(st.tuples(numbers(0.005, 0.1), numbers(-20, 20)), min_size=3, max_size=8))
def test_a_speed_profile_keeps_the_limits_at_both_ends_of_every_piece(robot, knots):
    lengths, curvature = np.array(knots).T.copy()
    ceiling, limits = np.full(len(knots), robot.speed), Limits.of(robot)
    ceiling[[0, -1]] = 0
    speeds = speed_profile(lengths[:-1], curvature, ceiling, limits)
    assert (speeds <= ceiling + 1e-12).all() and (speeds[1:-1] > 0).all()
    for i, length in enumerate(lengths[:-1]):
        a = (speeds[i + 1] ** 2 - speeds[i] ** 2) / (2 * length)
        sharpness = (curvature[i + 1] - curvature[i]) / length
        for v, bend in zip(speeds[i : i + 2] + 1e-12, curvature[i : i + 2], strict=True):
            assert drive_use(limits, v, v * bend, a, v * v * sharpness + a * bend) <= 1.001


@examples(40)
@given(mazes(3), st.tuples(*[numbers(-0.05, 0.05)] * 4), numbers(-3, 3), numbers(-1, 1))
def test_the_least_gap_misses_nothing_between_two_samples(maze, shifts, yaw, turn):
    middle = (np.array(maze.start) + 0.5) * CLUB.cell
    ends = np.array([(*middle + shifts[:2], yaw), (*middle + shifts[2:], yaw + turn)])
    gaps = [
        clearance(maze.lattice, CLUB.footprint, *pose, CLUB.cell / 4)
        for pose in np.linspace(*ends, 400)
    ]
    table = np.column_stack(([0.0, 1.0], ends, np.zeros((2, 2))))
    assert least_gap(Trajectory(table), maze, CLUB) == pytest.approx(min(gaps), abs=CLUB.cell / 400)
