from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest

from micromouse import load_robot
from micromouse.control.vetting import objection
from micromouse.exploration.cruise import Cruise, Lane, joins
from micromouse.exploration.navigator import as_raced, cruise_for
from micromouse.exploration.travel import places, travel
from micromouse.jit import numba
from micromouse.maze.generator import generate
from micromouse.maze.walls import (
    EAST,
    NORTH,
    OPEN,
    UNKNOWN,
    WALL,
    Maze,
    heading_between,
    wall_index,
)
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.trajectory import T, V, X

CLUB, RACER = load_robot("club"), load_robot("racer")
STAIRS = [(0, 0), (1, 0), (2, 0), (2, 1), (3, 1), (3, 2), (4, 2), (4, 3), (5, 3), (6, 3), (7, 3)]
AT_REST = Lane((0, 0), EAST, 0.0, 0.0)
needs_bends = pytest.mark.skipif(numba is None, reason="there are no bends without numba")


def corridor(cells):
    maze = Maze.filled(8, 4, WALL)
    for a, b in pairwise(cells):
        maze.lattice[wall_index(a, heading_between(a, b))] = OPEN
    return maze


def cells_of(trajectory, robot):
    entered = (trajectory.table[:, X : X + 2] // robot.cell).astype(int).tolist()
    return [tuple(cell) for cell, _ in groupby(entered)]


def random_robot(random):
    robot = load_robot(str(random.choice(["club", "racer", "halfsize", "tof"])))
    names = "speed", "accel", "lateral", "yaw_rate", "yaw_accel"
    robot = replace(robot, **{n: getattr(robot, n) * 3 ** random.uniform(-1, 1) for n in names})
    return replace(
        robot,
        braking=robot.accel * random.uniform(0.3, 2),
        stall_force=robot.mass * robot.accel * random.uniform(0.5, 3),
        no_load_speed=robot.speed * random.uniform(0.4, 2),
        search_speed=robot.speed * random.uniform(0.2, 2),
        gyro=random.random() < 0.8,
    )


@needs_bends
@pytest.mark.parametrize("robot", [CLUB, RACER], ids=lambda robot: robot.name)
def test_a_known_zigzag_is_cut_with_room_to_spare(robot):
    maze = corridor(STAIRS)
    cut = cruise_for(robot).drive(maze, AT_REST, STAIRS)
    assert cut.duration < 0.75 * Cruise(robot).drive(maze, AT_REST, STAIRS).duration
    assert least_gap(cut, maze, robot) > as_raced(robot).margin + 0.0039
    assert cells_of(cut, robot) == STAIRS


def test_a_robot_without_a_gyro_keeps_to_the_middle():
    maze, robot = corridor(STAIRS), replace(CLUB, gyro=False)
    driven = cruise_for(robot).drive(maze, AT_REST, STAIRS)
    assert np.array_equal(driven.table, Cruise(robot).drive(maze, AT_REST, STAIRS).table)


@pytest.mark.parametrize("robot", [CLUB, RACER], ids=lambda robot: robot.name)
def test_planning_again_on_the_way_loses_no_time(robot):
    maze, cruise = corridor(STAIRS), cruise_for(robot)
    whole = cruise.drive(maze, AT_REST, STAIRS)
    for row in joins(whole.table, robot.cell)[:-1]:
        lane = cruise.lane(maze, tuple(row[X:V]), row[V])
        rest = cruise.drive(maze, lane, STAIRS[STAIRS.index(lane.cell) :])
        assert row[T] + rest.duration == pytest.approx(whole.duration, abs=0.002)


def test_a_leg_takes_over_without_a_jump_after_turning_back_near_a_middle():
    maze, cruise, back = corridor(STAIRS), cruise_for(CLUB), STAIRS[1::-1]
    stopping = 0.3**2 / (2 * CLUB.accel)
    driven = cruise.drive(maze, Lane((1, 0), EAST, stopping + 0.004, 0.3), back, True)
    for row in joins(driven.table, CLUB.cell)[:-1]:
        lane = cruise.lane(maze, tuple(row[X:V]), row[V])
        onward = cruise.drive(maze, lane, back[back.index(lane.cell) :])
        assert onward.x[0] == pytest.approx(row[X], abs=1e-6)


@pytest.mark.parametrize("known", range(2, 9))
def test_a_new_cell_is_entered_so_that_the_robot_can_turn_in_it(known):
    cruise, maze = cruise_for(RACER), corridor(STAIRS)
    partial = corridor(STAIRS[: known + 1])
    partial.lattice[(partial.lattice == WALL) & (maze.lattice == OPEN)] = UNKNOWN
    rows = joins(cruise.drive(partial, AT_REST, STAIRS).table, RACER.cell)
    distances = np.hypot(*(rows[:, X : X + 2] - rows[-1, X : X + 2]).T)
    edge = rows[np.argmin(abs(distances - RACER.cell / 2))]
    lane = cruise.lane(maze, tuple(edge[X:V]), edge[V])
    assert lane.cell == STAIRS[known]
    assert cruise.drive(maze, lane, STAIRS[known:]).v[:-1].min() > 0


@pytest.mark.parametrize("seed", [*range(30), 68, 336])
def test_any_robot_keeps_its_limits_and_enters_every_cell_however_it_changes_its_mind(seed):
    random = np.random.default_rng(seed)
    robot, maze = random_robot(random), generate(8, 8, seed)
    cruise, lane = cruise_for(robot), Lane((0, 0), NORTH, 0.0, 0.0)
    for _ in range(25):
        target = tuple(random.integers(0, 8, 2).tolist())
        cells = travel(maze, lane.cell, lane.heading, places((target,)))
        if len(cells) < 2:
            continue
        driven = cruise.drive(maze, lane, cells)
        assert objection(driven, robot) == ""
        assert driven.v[0] == pytest.approx(lane.speed, abs=1e-6)
        assert driven.v.max() <= robot.search_speed * (1 + 1e-9)
        assert least_gap(driven, maze, robot) > robot.margin
        assert cells_of(driven, robot)[-len(cells) :] == cells
        row = random.choice(joins(driven.table, robot.cell))
        lane = cruise.lane(maze, tuple(row[X:V].tolist()), row[V].item())
