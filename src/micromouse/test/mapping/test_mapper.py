import math

import numpy as np
import pytest

from micromouse import load_robot
from micromouse.mapping.belief import SURE
from micromouse.mapping.mapper import BLIND, Mapper
from micromouse.maze.generator import generate
from micromouse.maze.geometry import cell_pose
from micromouse.maze.walls import EAST, NORTH, OPEN, UNKNOWN, WALL, Maze, wall_index
from micromouse.sim.contest_run import ContestRun
from micromouse.sim.ir import IrSensors

CLUB, LAB = load_robot("club"), load_robot("lab")


def with_wall(maze, cell, heading, state=WALL):
    lattice = maze.lattice.copy()
    lattice[wall_index(cell, heading)] = state
    return Maze(lattice, maze.start, maze.goals)


ROOM = Maze.filled(4, 4, OPEN, goals=[(3, 3)])
BLOCKED = with_wall(ROOM, (0, 1), NORTH)


def stand(mapper, robot, maze, ticks, began=0.0, pose=None, spoil=lambda ranges: ranges):
    sensors = IrSensors(maze, robot, seed=round(began))
    for tick in range(ticks):
        now = began + tick / robot.control_rate
        sensors.read(now, pose or cell_pose(maze.start, maze.heading, robot.cell))
        mapper.move(now, 0.0, 0.0, 0.0, 0.0)
        mapper.sense(sensors.stamps, spoil(sensors.ranges))
    return now


def test_a_beam_clears_what_it_crosses_and_supports_what_it_hits():
    mapper = Mapper(ROOM.unexplored(), CLUB)
    stand(mapper, CLUB, BLOCKED, 30)
    assert mapper.maze.wall((0, 0), NORTH) == OPEN
    assert mapper.maze.wall((0, 1), NORTH) == WALL
    assert mapper.maze.wall((0, 2), NORTH) == UNKNOWN
    assert mapper.probabilities[wall_index((0, 1), NORTH)] > 0.99
    assert mapper.probabilities[wall_index((0, 2), NORTH)] == 0.5


def test_two_readings_settle_nothing():
    mapper = Mapper(ROOM.unexplored(), CLUB)
    stand(
        mapper, CLUB, BLOCKED, 2, spoil=lambda ranges: np.where(np.arange(6) == 2, ranges, np.nan)
    )
    assert mapper.maze == ROOM.unexplored()


@pytest.mark.parametrize("was, now", [(WALL, OPEN), (OPEN, WALL)])
def test_later_readings_overturn_a_belief(was, now):
    mapper = Mapper(with_wall(BLOCKED, (0, 0), NORTH, was), CLUB)
    stand(mapper, CLUB, with_wall(BLOCKED, (0, 0), NORTH, now), 25)
    assert mapper.maze.wall((0, 0), NORTH) == now


@pytest.mark.parametrize("seed", range(8))
def test_carrying_the_robot_leaves_the_map_alone(seed):
    maze, random = generate(5, 5, seed), np.random.default_rng(seed)
    mapper = Mapper(maze, CLUB)
    stand(mapper, CLUB, maze, 100)
    elsewhere = cell_pose(random.integers(1, 5, 2).tolist(), seed % 4, CLUB.cell)
    stand(mapper, CLUB, maze, 200, began=1.0, pose=elsewhere)
    assert mapper.maze == maze


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf, 0.0, -1.0, 0.31, 0.039])
def test_no_special_or_repeated_reading_invents_a_wall(value):
    mapper = Mapper(ROOM.unexplored(), CLUB)
    only_one = np.array([math.nan] * 2 + [value] + [math.nan] * 3)
    stand(mapper, CLUB, ROOM, 50, spoil=lambda ranges: only_one)
    assert not (mapper.maze.lattice[ROOM.lattice == OPEN] == WALL).any()


def test_bad_and_silent_sensors_are_reported_until_they_recover():
    mapper = Mapper(ROOM.unexplored(), CLUB)
    now = stand(mapper, CLUB, BLOCKED, 30, spoil=lambda ranges: ranges * [math.nan, 1, 1, 1, 1, 1])
    assert list(mapper.faults(now)) == ["left"]
    assert not mapper.hazard(now)
    assert len(mapper.faults(now + 0.2)) == 6
    assert mapper.hazard(now + 0.2) == BLIND
    assert mapper.faults(stand(mapper, CLUB, BLOCKED, 3, began=1.0)) == {}


def test_a_sharp_sensor_too_near_a_wall_does_not_erase_it():
    maze = with_wall(ROOM, (0, 0), EAST)
    mapper = Mapper(maze, LAB)
    mapper._mean[0] = 0.136  # the right sensor is 28 mm from the wall
    stand(mapper, LAB, maze, 200, began=1.0, pose=(0.136, 0.09, math.pi / 2))
    assert mapper.maze.wall((0, 0), EAST) == WALL


@pytest.mark.parametrize("seed", range(5))
def test_walls_correct_a_misplaced_start(seed):
    maze = generate(5, 5, seed)
    mapper = Mapper(maze.unexplored(), CLUB)
    x = 0.09 + np.random.default_rng(seed).uniform(-0.008, 0.008)
    stand(mapper, CLUB, maze, 100, pose=(x, 0.09, math.pi / 2))
    # Until it has seen more walls, it allows for ones so dark that they read 6 mm farther.
    deviation = math.sqrt(mapper.covariance[0, 0])
    assert abs(mapper.pose[0] - x) < 1.5 * deviation and deviation < 0.003


def test_repeated_old_or_restarted_odometry_does_not_move_the_pose():
    mapper = Mapper(ROOM, CLUB)
    for time, x in [(5.0, 0), (5.01, 0.01), (5.01, 0.01), (5.0, 0), (5.02, 0.02)]:
        mapper.move(time, x, 0.0, 0.0, 0.0)
    assert mapper.pose[1] == pytest.approx(0.11)
    for time, x in [(5.03, 7.0), (5.04, math.nan), (0.0, 3.0), (0.01, 3.01)]:
        mapper.move(time, x, 0.0, 0.0, 0.0)
    assert mapper.pose[1] == pytest.approx(0.12)


def test_doubt_forgets_only_the_walls_that_seal():
    maze = with_wall(with_wall(BLOCKED, (3, 2), NORTH), (2, 3), EAST)
    mapper = Mapper(maze, CLUB)
    mapper._walls.log_odds[6, 7] = SURE
    mapper.doubt(1)
    assert np.argwhere(mapper.maze.lattice == UNKNOWN).tolist() == [[7, 6]]
    mapper = Mapper(maze, CLUB)
    mapper._walls.log_odds[6, 7] = SURE
    mapper.doubt(2)
    assert np.argwhere(mapper.maze.lattice == UNKNOWN).tolist() == [[6, 7], [7, 6]]


def test_a_plain_corridor_tells_the_robot_little_of_how_far_it_has_come():
    maze = Maze.filled(2, 16, WALL, goals=[(0, 15)])
    maze.lattice[2:-1:2, 1] = OPEN
    contest = ContestRun(maze.with_ends(), LAB)
    while contest.stack.pose[1] < 11 * LAB.cell:
        contest.tick()
    # The wheels' size is known to 0.8%, which is 15 mm by now.
    assert math.sqrt(contest.stack.mapper.covariance[1, 1]) > 0.013
