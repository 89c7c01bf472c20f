import math
import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from micromouse import InputError, Maze, fastest_route, fastest_trajectory, load_maze, load_robot
from micromouse.maze.geometry import cell_at, cell_pose, clearance
from micromouse.maze.walls import EAST, OPEN, SOUTH, UNKNOWN, WALL, heading_between, wall_index
from micromouse.planning import fastest
from micromouse.planning.racing_line import solver
from micromouse.planning.racing_line.detours import quickest_route
from micromouse.planning.stop_and_turn import stop_and_turn, stop_and_turn_along, stop_and_turn_time
from micromouse.trajectory import sampling
from micromouse.trajectory.check import faults, limit_use
from micromouse.trajectory.profile import STEP
from micromouse_testing.random_mazes import any_maze
from micromouse_testing.random_robots import any_robot

ROBOTS = [load_robot(name) for name in ("club", "racer", "halfsize", "lab")]
CLUB, RACER, _, LAB = ROBOTS


def assert_sound(run, maze, robot):
    start = cell_pose(maze.start, maze.heading, robot.cell)
    assert run.table[0, 1:4] == pytest.approx(start, abs=1e-8)
    assert np.abs(run.table[[0, -1], 4:]).max() == 0
    assert np.diff(run.t) == pytest.approx(STEP)
    assert cell_at(*run.end_pose[:2], robot.cell) in maze.goals
    poses = run.table[:, 1:4].tolist()
    gap = min(clearance(maze.lattice, robot.footprint, *pose, 0.02) for pose in poses)
    assert gap >= min(robot.margin, 0.02)
    assert max(limit_use(run, robot).values()) <= 1.001

    # The speeds are those of the poses, and the time is when the goal is entered.
    speeds = np.hypot(np.diff(run.x), np.diff(run.y)) / STEP
    assert np.abs(speeds - (run.v[1:] + run.v[:-1]) / 2).max() <= robot.accel * STEP
    rates = np.diff(run.yaw) / STEP
    assert np.abs(rates - (run.w[1:] + run.w[:-1]) / 2).max() <= robot.yaw_accel * STEP
    for delay, inside in ((-STEP, maze.start in maze.goals), (STEP, True)):
        x, y = (np.interp(run.time + delay, run.t, column) for column in (run.x, run.y))
        assert (cell_at(x, y, robot.cell) in maze.goals) == inside


def corridors(width, height, *paths):
    """A maze that is walled everywhere but along the paths, from the first's start to its end."""
    lattice = Maze.filled(width, height, WALL).lattice.copy()
    for path in paths:
        for cell, ahead in pairwise(path):
            lattice[wall_index(cell, heading_between(cell, ahead))] = OPEN
    return Maze.from_walls(lattice, paths[0][0], paths[0][-1:])


@pytest.mark.parametrize("robot", ROBOTS, ids=lambda robot: robot.name)
def test_a_contest_maze_takes_about_its_price_and_half_the_textbook_time(robot):
    maze = load_maze("classic-1")
    run, textbook = fastest_trajectory(maze, robot), stop_and_turn(maze, robot)
    assert run.optimised and not textbook.optimised
    assert_sound(run, maze, robot)
    assert_sound(textbook, maze, robot)
    assert run.time < 0.55 * textbook.time
    assert run.time == pytest.approx(fastest_route(maze, robot).time, rel=0.05)


@pytest.mark.parametrize("seed", range(40))
def test_any_ends_walls_limits_and_margin(seed):
    rng, robot = random.Random(seed), ROBOTS[seed % 4]
    maze = replace(any_maze(seed, (7, 6), unknown=seed % 3 == 0), heading=rng.randrange(4))
    scales = {name: rng.uniform(0.5, 1.2) for name in ("speed", "accel", "lateral", "yaw_rate")}
    scales |= {"yaw_accel": rng.uniform(0.3, 1.2), "margin": rng.uniform(0.1, 1.3)}
    robot = replace(robot, **{name: getattr(robot, name) * by for name, by in scales.items()})
    run, textbook = fastest_trajectory(maze, robot), stop_and_turn(maze, robot)
    if textbook is None:
        assert run is None
        return
    assert run.optimised
    assert_sound(run, maze, robot)
    assert run.time <= 1.01 * textbook.time


@pytest.mark.long
@pytest.mark.parametrize("seed", range(40))
def test_any_robot_that_a_description_allows_gets_a_line(seed):
    robot, maze = any_robot(seed, likely=seed % 2), load_maze(f"small-{seed % 4 + 1}")
    line = fastest.trajectory_along(maze, robot, fastest_route(maze, robot).cells)
    assert not faults(line, maze, robot)
    assert fastest_trajectory(maze, robot).time <= stop_and_turn(maze, robot).time


def test_weak_motors_keep_their_speed_through_the_turns():
    run = fastest_trajectory(load_maze("classic-3"), replace(CLUB, accel=0.1))
    assert run.optimised and run.time < 15.5


def test_real_motors_and_brakes_are_used_fully_and_no_more():
    maze = load_maze("classic-1")
    robot = replace(RACER, stall_force=8 * RACER.mass, no_load_speed=2.5, braking=12.0)
    run = fastest_trajectory(maze, robot)
    accels, speeds = np.diff(run.v) / STEP, (run.v[1:] + run.v[:-1]) / 2
    assert (accels / 8 + speeds / 2.5).max() == pytest.approx(1, abs=0.002)
    assert limit_use(run, robot)["motors"] == pytest.approx(1, abs=0.002)
    assert accels.min() == pytest.approx(-12, rel=0.02)
    assert run.time == pytest.approx(fastest_route(maze, robot).time, rel=0.05)


def test_a_straight_takes_what_the_motors_exponential_does():
    robot = replace(CLUB, stall_force=2 * CLUB.mass, no_load_speed=1.0, braking=20.0)
    maze = corridors(1, 10, [(0, y) for y in range(10)])
    for run in (fastest_trajectory(maze, robot), stop_and_turn(maze, robot)):
        assert run.time - (1 - math.exp(-2 * run.time)) / 2 == pytest.approx(1.53, rel=0.005)


def test_round_corners_give_a_tighter_line():
    maze, rounded = load_maze("small-2"), replace(CLUB, corner_radius=0.035)
    run = fastest_trajectory(maze, rounded)
    assert faults(run, maze, CLUB) == ["is inside the margin"]
    assert run.time < fastest_trajectory(maze, CLUB).time


def test_a_line_is_the_same_in_batches(monkeypatch):
    maze = load_maze("small-2")
    whole = fastest_trajectory(maze, CLUB)
    monkeypatch.setattr(solver, "BATCH", 7)
    monkeypatch.setattr(sampling, "BATCH", 50)
    assert fastest_trajectory(maze, CLUB).table == pytest.approx(whole.table, abs=1e-5)


def test_the_fastest_route_is_not_the_shortest():
    round_the_edge = [(0, y) for y in range(5)] + [(x, 4) for x in range(1, 8)]
    round_the_edge += [(7, y) for y in (3, 2, 1)]
    twisting = [(0, 0), (1, 0), (1, 1), (2, 1), (2, 0), (3, 0), (3, 1), (4, 1), (4, 0), (5, 0)]
    twisting += [(5, 1), (6, 1), (7, 1)]
    maze = corridors(8, 5, round_the_edge, twisting)
    run = fastest_trajectory(maze, RACER)
    assert len(twisting) < len(round_the_edge)
    assert list(map(tuple, run.cells.tolist())) == round_the_edge
    assert run.time < 0.95 * fastest.trajectory_along(maze, RACER, np.array(twisting)).time
    assert len(fastest_trajectory(maze, replace(RACER, speed=0.4)).cells) == len(twisting)


def test_a_straight_takes_what_a_trapezoid_does():
    maze = corridors(1, 10, [(0, y) for y in range(10)])
    textbook = 0.5 + 0.5 + (1.62 - 0.75) / 1.5 - math.sqrt(2 * 0.09 / 3)
    assert stop_and_turn(maze, CLUB).time == pytest.approx(textbook)
    run = fastest_trajectory(maze, CLUB)
    assert run.time == pytest.approx(textbook, rel=0.002)
    assert np.abs(run.x - 0.09).max() < 0.002


def test_a_detour_that_the_costs_misjudge_is_found():
    gains = []
    for seed in range(25):
        maze = any_maze(seed, (12, 12), unknown=False, ends=False)
        cheapest, chosen = fastest_route(maze, RACER), quickest_route(maze, RACER)
        if cheapest and not np.array_equal(cheapest.cells, chosen.cells):
            before, after = (
                fastest.trajectory_along(maze, RACER, route.cells) for route in (cheapest, chosen)
            )
            gains.append(before.time / after.time)
    assert max(gains, default=1) > 1.01
    assert min(gains) > 0.99


def test_acceleration_does_not_chatter():
    run = fastest_trajectory(load_maze("classic-2"), CLUB)
    turns = np.diff(run.cells, 2, axis=0).any(axis=1).sum()
    for speeds, limit in ((run.v, CLUB.accel), (run.w, CLUB.yaw_accel)):
        swings = np.abs(np.diff(speeds, 2)).sum() / STEP / limit
        assert swings < 2.5 * turns  # braking for each turn and speeding up again would make 4


def test_a_body_too_wide_for_a_diagonal_weaves_along_it():
    maze = corridors(6, 6, [(i // 2, (i + 1) // 2) for i in range(11)])
    wide = replace(CLUB, width=0.104)
    run = fastest_trajectory(maze, wide)
    assert run.optimised
    assert_sound(run, maze, wide)


def test_weak_brakes_stop_inside_an_open_goal():
    for goal in ((3, 3), (4, 2), (1, 4)):
        maze = Maze.filled(6, 6, OPEN, (0, 0), [goal])
        run = fastest_trajectory(maze, LAB)
        assert run.optimised
        assert_sound(run, maze, LAB)


def test_the_next_cell_behind_the_robot():
    maze = replace(corridors(1, 2, [(0, 0), (0, 1)]), heading=SOUTH)
    run = fastest_trajectory(maze, CLUB)
    assert_sound(run, maze, CLUB)
    assert run.time == pytest.approx(math.pi / 10 + 0.1 + math.sqrt(2 * 0.09 / 3), rel=0.03)


def test_starting_in_the_goal_and_having_no_route():
    maze = Maze.filled(1, 1, WALL)
    run = fastest_trajectory(maze, CLUB)
    assert (run.time, run.length, run.optimised) == (0, 0, True)
    assert_sound(run, maze, CLUB)
    assert fastest_trajectory(Maze.filled(4, 4, UNKNOWN), CLUB) is None


def test_a_line_that_fails_its_check_is_never_returned(monkeypatch):
    optimise = fastest.optimise

    def careless(line, lattice, robot, precision):
        return optimise(line, lattice, replace(robot, margin=0.008), precision)

    monkeypatch.setattr(fastest, "optimise", careless)
    maze = load_maze("small-1")
    run = fastest_trajectory(maze, CLUB)
    assert not run.optimised
    assert_sound(run, maze, CLUB)


def test_a_margin_that_nothing_can_keep_is_refused():
    with pytest.raises(InputError, match=r"margin of 0\.05 m"):
        fastest_trajectory(load_maze("small-1"), replace(CLUB, margin=0.05))


def test_stop_and_turn_along_a_walk_that_turns_back():
    maze = replace(Maze.filled(3, 2, OPEN, (0, 0), [(1, 1)]), heading=EAST)
    walk = [(0, 0), (1, 0), (2, 0), (1, 0), (1, 1)]
    run = stop_and_turn_along(maze, CLUB, walk)
    assert_sound(run, maze, CLUB)
    spins = (math.pi + math.pi / 2) / 10 + 2 * 0.1
    straights = sum(math.sqrt(2 * metres / 3) for metres in (0.18, 0.18, 0.09, 0.09, 0.09))
    assert run.time == stop_and_turn_time(maze, CLUB, walk) == pytest.approx(spins + straights)


@pytest.mark.parametrize("robot", ROBOTS, ids=lambda robot: robot.name)
def test_unknown_walls_round_the_missing_post_of_the_goal(robot):
    for start in ((0, 0), (1, 0), (0, 1), (4, 0), (5, 4), (2, 0)):
        lattice = Maze.filled(6, 6, OPEN).lattice.copy()
        lattice[6, [5, 7]] = lattice[[5, 7], 6] = UNKNOWN
        maze = Maze.from_walls(lattice, start)
        run = fastest_trajectory(maze, robot)
        assert run.optimised
        assert_sound(run, maze, robot)
