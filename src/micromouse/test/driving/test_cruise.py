from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest

from micromouse import load_robot
from micromouse.control.vetting import objection
from micromouse.driving.cruise import Cruise
from micromouse.driving.lanes import Lane, find_lane, joins, last_turn, turning_lane
from micromouse.exploration.move_costs import move_costs
from micromouse.exploration.navigator import cruise_for
from micromouse.exploration.travel import places, travel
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
from micromouse.trajectory.check import faults, least_gap
from micromouse.trajectory.trajectory import T, V, W, X

CLUB, RACER = load_robot("club"), load_robot("racer")
STAIRS = [(0, 0), (1, 0), (2, 0), (2, 1), (3, 1), (3, 2), (4, 2), (4, 3), (5, 3), (6, 3), (7, 3)]
HOOK = [(0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (2, 1), (1, 1), (1, 2), (1, 3)]
AT_REST = Lane((0, 0), EAST, 0.0, 0.0)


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


@pytest.mark.parametrize("robot", [CLUB, RACER], ids=lambda robot: robot.name)
def test_a_known_zigzag_is_cut_with_room_to_spare(robot):
    maze = corridor(STAIRS)
    cut = cruise_for(robot).drive(maze, AT_REST, STAIRS)
    assert cut.duration < 0.75 * Cruise(robot).drive(maze, AT_REST, STAIRS).duration
    assert least_gap(cut, maze, robot) > max(robot.margin, robot.cell / 25 + 0.0039)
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
        lane = find_lane(maze, robot, tuple(row[X:V]), row[V])
        rest = cruise.drive(maze, lane, STAIRS[STAIRS.index(lane.cell) :])
        assert row[T] + rest.duration == pytest.approx(whole.duration, abs=0.002)


def test_a_leg_takes_over_without_a_jump_after_turning_back_near_a_middle():
    maze, cruise, back = corridor(STAIRS), cruise_for(CLUB), STAIRS[1::-1]
    stopping = 0.3**2 / (2 * CLUB.accel)
    driven = cruise.drive(maze, Lane((1, 0), EAST, stopping + 0.004, 0.3), back, True)
    for row in joins(driven.table, CLUB.cell)[:-1]:
        lane = find_lane(maze, CLUB, tuple(row[X:V]), row[V])
        onward = cruise.drive(maze, lane, back[back.index(lane.cell) :])
        assert onward.x[0] == pytest.approx(row[X], abs=1e-6)


def lane_in_the_turn(maze, robot, driven, row):
    heading = round(driven.end_pose[2] / (np.pi / 2)) % 4
    return turning_lane(maze, robot.cell, tuple(row[X:V].tolist()), row[V], row[W], heading)


@pytest.mark.parametrize("robot", [CLUB, RACER], ids=lambda robot: robot.name)
@pytest.mark.parametrize("cells", [STAIRS, HOOK], ids=["stairs", "hook"])
@pytest.mark.parametrize("known", range(2, 7))
def test_a_new_cell_is_entered_so_that_the_robot_can_turn_in_it(robot, cells, known):
    cruise, maze = cruise_for(robot), corridor(cells)
    partial = corridor(cells[: known + 1])
    partial.lattice[(partial.lattice == WALL) & (maze.lattice == OPEN)] = UNKNOWN
    driven = cruise.drive(partial, AT_REST, cells)
    # Its walls are known by its edge on a straight, and a quarter of a cell before that in a turn.
    turn = last_turn(driven.table, robot.cell)
    is_turning = len(turn) and (turn[-1, X : X + 2] // robot.cell == cells[known]).all()
    is_turning = is_turning and turn[-1, T] > joins(driven.table, robot.cell)[0, T]
    rows = turn if is_turning else joins(driven.table, robot.cell)
    distances = np.hypot(*(rows[:, X : X + 2] - driven.end_pose[:2]).T) / robot.cell
    row = rows[np.argmin(abs(distances - (0.75 if is_turning else 0.5)))]
    if is_turning:
        lane = lane_in_the_turn(maze, robot, driven, row)
    else:
        lane = find_lane(maze, robot, tuple(row[X:V]), row[V])
    assert lane.cell == cells[known]
    assert cruise.drive(maze, lane, cells[known:]).v[:-1].min() > 0


@pytest.mark.long
@pytest.mark.parametrize("seed", range(20))
def test_any_robot_goes_on_from_the_middle_of_a_turn_without_a_jump(seed):
    random = np.random.default_rng(seed)
    robot, maze = replace(random_robot(random), gyro=True), generate(8, 8, seed)
    cruise, taken_over = cruise_for(robot), 0
    for _ in range(40):
        via, target = (tuple(cell) for cell in random.integers(0, 8, (2, 2)).tolist())
        first = travel(maze, move_costs(robot), (0, 0), NORTH, places((via,)))
        driven = cruise.drive(maze, Lane((0, 0), NORTH, 0.0, 0.0), first)
        if driven is None or not len(rows := last_turn(driven.table, robot.cell)):
            continue
        row = random.choice(rows)
        lane = lane_in_the_turn(maze, robot, driven, row)
        assert lane.cell == via
        cells = travel(maze, move_costs(robot), lane.cell, lane.heading, places((target,)))
        if (onward := cruise.drive(maze, lane, cells)) is None:
            continue
        taken_over += 1
        assert onward.table[0, X:] == pytest.approx(row[X:], abs=1e-6)
        assert objection(onward, robot) == ""
        assert least_gap(onward, maze, robot) > robot.margin
        assert cells_of(onward, robot)[-len(cells) :] == cells
        assert onward.end_pose[:2] == pytest.approx(robot.cell * (np.array(target) + 0.5))
    assert taken_over


def test_a_bend_that_comes_back_to_the_row_where_it_began_ends_on_a_centre_line():
    cells = [(1, 3), (1, 2), (1, 1), (2, 1), (2, 2), (3, 2), (3, 3), (4, 3), (5, 3)]
    maze = corridor([(2, 2), (2, 3), *cells])
    lane = turning_lane(maze, CLUB.cell, (0.4, 0.59, 2.35), 0.4, 2.0, 2)
    driven = cruise_for(CLUB).drive(maze, lane, cells)
    assert driven.end_pose[:2] == pytest.approx((5.5 * CLUB.cell, 3.5 * CLUB.cell))


@pytest.mark.parametrize("robot", [CLUB, RACER], ids=lambda robot: robot.name)
def test_the_robot_turns_back_before_the_middle_of_a_dead_end(robot):
    maze, back = corridor(STAIRS[:3]), STAIRS[2::-1]
    lane = Lane((2, 0), EAST, robot.cell * 0.8, np.sqrt(robot.accel * robot.cell))
    early, late = (cruise_for(robot).drive(maze, lane, back, early) for early in (True, False))
    assert early.duration < 0.95 * late.duration
    assert early.end_pose[:2] == pytest.approx(late.end_pose[:2], abs=1e-5)
    assert faults(early, maze, robot) == []


@pytest.mark.long
@pytest.mark.parametrize("seed", [*range(30), 68, 336])
def test_any_robot_keeps_its_limits_and_enters_every_cell_however_it_changes_its_mind(seed):
    random = np.random.default_rng(seed)
    robot, maze = random_robot(random), generate(8, 8, seed)
    cruise, lane = cruise_for(robot), Lane((0, 0), NORTH, 0.0, 0.0)
    for _ in range(25):
        target = tuple(random.integers(0, 8, 2).tolist())
        cells = travel(maze, move_costs(robot), lane.cell, lane.heading, places((target,)))
        if len(cells) < 2:
            continue
        driven = cruise.drive(maze, lane, cells)
        assert objection(driven, robot) == ""
        assert driven.v[0] == pytest.approx(lane.speed, abs=1e-6)
        assert driven.v.max() <= robot.search_speed * (1 + 1e-9)
        assert least_gap(driven, maze, robot) > robot.margin
        assert cells_of(driven, robot)[-len(cells) :] == cells
        row = random.choice(joins(driven.table, robot.cell))
        lane = find_lane(maze, robot, tuple(row[X:V].tolist()), row[V].item())
