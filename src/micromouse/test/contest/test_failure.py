import math
from dataclasses import replace

import numpy as np
import pytest

from micromouse import load_maze, load_robot
from micromouse.contest.failure import Moment, explain_contact, explain_stop, impact
from micromouse.contest.gaps import gaps, nearest_walls
from micromouse.maze.geometry import clearance
from micromouse.maze.walls import OPEN, Maze

CLUB = replace(load_robot("club"), front=0.055, rear=0.04, width=0.08, corner_radius=0.0)
MAZE, NORTH = load_maze("small-1"), math.pi / 2


def contact(truth, estimate, reference, maze=MAZE, believed=MAZE, robot=CLUB):
    moment = Moment(1.5, "search", 0.7, estimate, reference, truth)
    return explain_contact(moment, robot, maze, believed)


def test_a_miss_is_shared_between_the_estimate_and_the_tracking():
    # The west wall's face is at x = 6 mm, and the body's side is 40 mm from its middle.
    failure = contact((0.046, 0.09, NORTH), (0.080, 0.1, NORTH), (0.09, 0.09, NORTH))
    assert failure.in_words() == [
        ("when", "1.500 s, in the search"),
        ("where", "cell (0, 0), at 0.70 m/s"),
        ("touched", "the west wall of cell (0, 0)"),
        ("miss", "the plan left 44.0 mm, the estimate lost 34.0 mm, the tracking lost 10.0 mm"),
    ]


def test_an_error_away_from_the_wall_counts_as_a_gain():
    failure = contact((0.046, 0.09, NORTH), (0.044, 0.09, NORTH), (0.09, 0.09, NORTH))
    assert (failure.estimate_error_m, failure.tracking_error_m) == (-0.002, 0.046)
    assert "the estimate gained 2.0 mm" in failure.in_words()[-1][1]


def test_wheels_that_spin_on_against_the_wall_are_no_error_of_the_estimate():
    start, west = (0.064, 0.09, math.pi), (0.049, 0.09, math.pi)
    before = Moment(1.0, "search", 1.5, start, start, start)
    after = Moment(1.01, "search", 0.0, west, west, (0.061, 0.09, math.pi))
    failure = explain_contact(impact(before, after, CLUB), CLUB, MAZE, MAZE)
    assert (failure.time_s, failure.speed_m_s, failure.estimate_error_m) == (1.01, 1.5, 0)


def test_a_wall_that_was_not_on_the_map_is_said_to_be_so():
    pose = (0.134, 0.09, NORTH)
    failure = contact(pose, pose, None, believed=MAZE.unexplored())
    assert failure.in_words()[2][1] == "the east wall of cell (0, 0), which the map had as unknown"
    assert failure.tracking_error_m is failure.planned_gap_m is None


def test_a_bare_post_is_named():
    floor, pose = Maze.filled(5, 5, OPEN), (0.18, 0.119, NORTH)
    assert contact(pose, pose, pose, floor, floor).wall.endswith("post of cell (1, 0)")


@pytest.mark.parametrize("corner_radius", [0.0, 0.03])
def test_the_planned_gap_is_the_exact_clearance(corner_radius):
    robot, random = replace(CLUB, corner_radius=corner_radius), np.random.default_rng(0)
    poses = random.uniform((0.03, 0.03, -4), (0.87, 0.87, 4), (300, 3))
    found = gaps(robot, poses, nearest_walls(robot, MAZE.lattice != OPEN, poses))
    exact = [clearance(MAZE.lattice, robot.footprint, *pose, 0.2) for pose in poses.tolist()]
    assert found.clip(0) == pytest.approx(exact, abs=1e-9) and found.min() < -0.01
    pose = poses[found.argmax()].tolist()
    assert contact(pose, pose, pose, robot=robot).planned_gap_m == pytest.approx(
        max(exact), abs=1e-6
    )


def test_a_stop_with_no_truth_has_only_the_tracking_error():
    moment = Moment(2.0, "return", 0.0, (0.27, 0.09, 0.0), (0.273, 0.094, 0.0), None)
    failure = explain_stop(moment, "off_line", CLUB)
    assert failure.cell == (1, 0) and failure.in_words()[-1] == ("errors", "tracking off by 5.0 mm")
