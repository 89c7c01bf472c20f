import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from micromouse import flood, load_robot
from micromouse.control.vetting import objection
from micromouse.driving.lanes import joins
from micromouse.errors import InputError
from micromouse.exploration.legs import LegStatus, Request, Task
from micromouse.exploration.move_costs import move_costs
from micromouse.exploration.navigator import Navigator
from micromouse.exploration.travel import places, travel
from micromouse.maze.generator import generate
from micromouse.maze.geometry import cell_pose, clearance
from micromouse.maze.walls import EAST, NORTH, OPEN, UNKNOWN, Maze, heading_between, wall_index
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.trajectory import V, X

CLUB = load_robot("club")
COSTS = move_costs(CLUB)


@pytest.mark.parametrize("seed", range(8))
def test_travel_is_a_walk_through_open_walls_and_nearly_the_shortest(seed):
    maze = generate(12, 9, seed)
    cells = travel(maze, COSTS, maze.start, NORTH, places(maze.goals))
    assert cells[0] == maze.start and cells[-1] in maze.goals
    assert all(maze.wall(a, heading_between(a, b)) == OPEN for a, b in pairwise(cells))
    assert len(cells) - 1 <= 1.2 * flood(maze)[0, 0]


def test_travel_expects_a_wall_where_a_post_has_no_other():
    maze = Maze.filled(2, 2, OPEN, goals=[(1, 0)])
    maze.lattice[wall_index((0, 0), EAST)] = UNKNOWN
    assert travel(maze, COSTS, (0, 0), EAST, places(maze.goals)) == [(0, 0), (0, 1), (1, 1), (1, 0)]
    maze.lattice[wall_index((0, 0), NORTH)] = UNKNOWN
    assert travel(maze, COSTS, (0, 0), EAST, places(maze.goals)) == [(0, 0), (1, 0)]


@pytest.mark.parametrize("name", ["club", "racer", "halfsize", "lab"])
def test_any_leg_can_take_over_from_any_other_and_ends_at_rest_in_known_space(name):
    robot, random = load_robot(name), np.random.default_rng(1)
    navigator, maze = Navigator(robot), generate(7, 7, 2)
    lattice = maze.lattice.copy()
    lattice[(lattice == OPEN) & (random.random(lattice.shape) < 0.1)] = UNKNOWN
    lattice[1::2, 1::2] = OPEN
    maze, state = replace(maze, lattice=lattice), (*cell_pose((3, 1), NORTH, robot.cell), 0.0)
    driven = 0
    for _ in range(120):
        target = tuple(random.integers(0, 7, 2).tolist())
        leg = navigator.plan(Request(Task.TRAVEL, maze, *state, target=target))
        assert leg.outcome in (LegStatus.DONE, LegStatus.UNDER_WAY)
        if leg.trajectory is not None:
            driven += 1
            assert objection(leg.trajectory, robot) == ""
            assert least_gap(leg.trajectory, maze, robot) > robot.margin
            first = leg.trajectory.table[0]
            assert first[[X, X + 1, V]] == pytest.approx(
                np.array(state)[[0, 1, 3]], abs=robot.cell / 29
            )
            state = random.choice(joins(leg.trajectory.table, robot.cell))[X : V + 1].tolist()
    assert driven > 60


def test_it_gets_back_to_a_middle_from_anywhere_with_room():
    navigator, maze, random = Navigator(CLUB), generate(5, 5, 1), np.random.default_rng(0)
    tried = 0
    while tried < 60:
        pose = (*random.uniform(0, 0.9, 2), random.uniform(-math.pi, math.pi))
        if clearance(maze.lattice, CLUB.footprint, *pose, 0.1) > CLUB.margin:
            tried += 1
            move = navigator.plan(Request(Task.LINE_UP, maze, *pose)).trajectory
            assert least_gap(move, maze, CLUB) > 0.002
            assert np.array(move.end_pose[:2]) % 0.18 == pytest.approx(0.09, abs=0.003)


def test_a_robot_that_cannot_turn_round_is_told_so():
    with pytest.raises(InputError, match="too big"):
        Navigator(replace(CLUB, front=0.08))
