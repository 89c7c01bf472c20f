"""Whole races in the embedded simulator, with and without things going wrong."""

import math
from dataclasses import replace

import numpy as np
import pytest

from micromouse import fastest_trajectory, load_maze, load_robot
from micromouse.contest.failure import wrong_walls
from micromouse.contest.pilot import Pilot
from micromouse.contest.race import Phase
from micromouse.contest.rules import RULES
from micromouse.contest.stopwatch import Stopwatch
from micromouse.faults import Cause, Fault
from micromouse.mapping.mapper import Mapper
from micromouse.maze.generator import generate
from micromouse.maze.geometry import cell_at, cell_pose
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
from micromouse.planning.catalogue import EXPLORERS
from micromouse.sim.contest_run import ContestRun
from micromouse.stack import Stack
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.primitives import Pieces

CLUB = load_robot("club")
SMALL = generate(6, 6, 3)


def with_walls(maze, walls, state=WALL):
    lattice = maze.lattice.copy()
    for cell, heading in walls:
        lattice[wall_index(cell, heading)] = state
    return replace(maze, lattice=lattice)


def corridor(length):
    """Up the west side between plain walls, to a goal through a side door just short of the end."""
    maze = Maze.filled(2, length + 2, WALL, goals=[(1, length - 1)])
    ways = [((0, y), NORTH) for y in range(length + 1)] + [((0, length - 1), EAST)]
    return with_walls(maze, ways, OPEN).with_ends()


def run_until(contest, condition, spoil=lambda: None):
    while not (condition() or contest.stack.race.done):
        spoil()
        contest.tick()
        assert contest.simulator.time < 200 and not contest.simulator.contacts


def assert_clean(contest):
    result = contest.run()
    assert (result.message, result.contacts, result.wrong_walls) == ("finished", 0, 0)
    x, y, _, v, _ = contest.simulator.truth
    assert cell_at(x, y, contest.stack.robot.cell) in contest.stack.mapper.maze.goals
    assert abs(v) < 0.02
    return result


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "racer", "halfsize", "lab"])
@pytest.mark.parametrize("conditions", ["ideal", "standard", "harsh"])
def test_every_robot_races_cleanly(name, conditions):
    assert_clean(ContestRun(generate(7, 7, len(name)), load_robot(name), conditions, seed=2))


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_the_speed_run_is_as_fast_as_one_planned_on_the_true_maze(seed):
    maze = generate(10, 10, seed)
    planned, clock = fastest_trajectory(maze, CLUB), Stopwatch(maze, CLUB.cell)
    clock.start(0.0)
    for t, x, y in planned.table[:, :3]:  # so that both are timed from leaving the start cell
        clock.watch(t, x, y)
    driven = assert_clean(ContestRun(maze, CLUB, seed=seed)).best_run_s
    assert driven == pytest.approx(clock.runs[0].time, rel=0.015)


def test_slipping_tyres_do_not_swing_it_off_a_weaving_line():
    maze = generate(10, 10, 3)
    contest = ContestRun(maze, CLUB, "harsh", seed=3, known=maze)
    assert_clean(contest)
    assert contest.stack.follower.worst_error < CLUB.margin / 2


def test_a_seed_repeats():
    assert ContestRun(SMALL, CLUB, seed=5).run() == ContestRun(SMALL, CLUB, seed=5).run()


def test_it_begins_gently_and_has_earned_its_full_pace_by_the_speed_run():
    contest = ContestRun(generate(8, 8, 3), CLUB)
    governor = contest.stack.supervisor.governor
    run_until(contest, lambda: contest.timekeeper.search_moves == 2)
    assert governor.earned < 0.85
    run_until(contest, lambda: contest.stack.race.phase == Phase.SPEED_RUN)
    assert governor.earned == 1


@pytest.mark.long
@pytest.mark.parametrize("explorer", EXPLORERS)
def test_every_explorer_finds_a_goal_on_the_border(explorer):
    assert_clean(ContestRun(SMALL.with_ends(goals=[(5, 5)]), CLUB, explorer=explorer))


@pytest.mark.parametrize("explorer", ["left-hand", "right-hand"])
def test_a_wall_follower_says_that_it_circles(explorer):
    result = ContestRun(generate(8, 8, 0), CLUB, explorer=explorer).run()
    assert not result.finished and not result.contacts and "circle" in result.message


@pytest.mark.parametrize("seed", range(6))
def test_any_start_and_goal(seed):
    start, goal = map(tuple, np.random.default_rng(seed).integers(0, 6, (2, 2)).tolist())
    assert_clean(ContestRun(generate(6, 6, seed).with_ends(start, [goal]), CLUB, seed=seed))


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "halfsize", "lab"])
@pytest.mark.parametrize("seed", range(3))
def test_it_stays_localised_down_a_long_corridor(name, seed):
    assert_clean(ContestRun(corridor(30), load_robot(name), seed=seed))


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "lab", "tof"])
def test_walls_that_come_into_view_do_not_drag_the_pose_back_along_a_corridor(name):
    robot, errors = load_robot(name), []
    for seed in range(12):
        contest = ContestRun(corridor(30), robot, seed=seed)
        run_until(contest, lambda c=contest: c.simulator.truth[1] > 28 * robot.cell)
        errors.append(contest.stack.pose[1] - contest.simulator.truth[1])
    assert np.abs(errors).max() < 0.015 * 28 * robot.cell  # as much as wheels and pitch may be off


@pytest.mark.long
@pytest.mark.parametrize("beam", [0.13, 0.17, 0.21])
def test_a_wide_time_of_flight_beam_maps_no_wall_across_a_corridor(beam):
    robot, maze = load_robot("tof"), corridor(20)
    robot = replace(robot, sensors=tuple(replace(sensor, beam=beam) for sensor in robot.sensors))
    for seed in range(3):
        contest = ContestRun(maze, robot, seed=seed, record=True)
        assert_clean(contest)
        assert not any(wrong_walls(believed, maze) for _, believed in contest.maps)


@pytest.mark.long
@pytest.mark.parametrize("seed", [9, 13, 18, 21])
def test_the_end_of_a_wall_places_a_robot_that_has_come_a_long_way(seed):
    maze, robot = corridor(30), load_robot("lab")
    contest = ContestRun(maze, robot, seed=seed, record=True)
    assert_clean(contest)
    assert least_gap(contest.trace, maze, robot) > 2 * robot.margin


@pytest.mark.parametrize("name", ["club", "lab"])
def test_it_stays_localised_among_bare_posts(name):
    assert_clean(ContestRun(Maze.filled(14, 14, OPEN, goals=[(11, 11)]), load_robot(name)))


@pytest.mark.parametrize("explorer", ["fastest", "flood", "tremaux"])
def test_a_sealed_goal_ends_at_rest_with_no_route(explorer):
    maze = with_walls(SMALL.with_ends(goals=[(5, 5)]), [((5, 4), NORTH), ((4, 5), EAST)])
    contest = ContestRun(maze, CLUB, explorer=explorer)
    result = contest.run()
    assert (result.finished, result.contacts, result.message) == (False, 0, "no route")
    assert not contest.stack.follower.busy


def test_a_false_wall_that_seals_the_route_is_looked_at_again():
    maze = corridor(8)
    contest = ContestRun(maze, CLUB)
    contest.stack.estimator.mapper = Mapper(with_walls(maze, [((0, 4), NORTH)]), CLUB)
    assert_clean(contest)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(12))
def test_the_saved_map_of_another_maze_costs_no_contact(seed):
    result = ContestRun(generate(10, 10, seed), CLUB, known=generate(10, 10, seed + 100)).run()
    assert not result.contacts
    assert result.finished


@pytest.mark.parametrize("seed", [51, 53, 132])
def test_early_in_a_search_a_dark_wall_at_a_slant_is_not_taken_for_an_opening(seed):
    maze = generate(16, 16, seed)
    contest = ContestRun(maze, load_robot("racer"), "harsh", record=True)
    while contest.timekeeper.search_moves < 8 and not contest.simulator.contacts:
        contest.tick()
    assert not any(wrong_walls(believed, maze) for _, believed in contest.maps)


@pytest.mark.parametrize("name", ["club", "lab"])
def test_a_true_saved_map_is_kept_whole(name):
    maze = generate(8, 8, 1)
    contest = ContestRun(maze, load_robot(name), "harsh", known=maze)
    assert_clean(contest)
    assert contest.stack.mapper.maze == maze


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "racer", "lab"])
@pytest.mark.parametrize("share", [0.3, 0.7])
def test_a_new_wall_across_a_saved_maps_route_is_never_hit(name, share):
    robot, old = load_robot(name), generate(8, 8, 1)
    cells = [tuple(cell) for cell in fastest_trajectory(old, robot).cells.tolist()]
    cell, following = cells[int(share * len(cells)) :][:2]
    result = ContestRun(
        with_walls(old, [(cell, heading_between(cell, following))]), robot, known=old
    ).run()
    assert not result.contacts and result.message in ("finished", "no route")


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "racer"])
@pytest.mark.parametrize("seed", range(3))
def test_it_gets_home_from_wherever_a_speed_run_ends(name, seed):
    assert_clean(ContestRun(load_maze(f"small-{seed + 2}"), load_robot(name), seed=seed, runs=2))


def test_a_speed_run_that_is_halted_every_time_is_given_up():
    contest = ContestRun(SMALL, CLUB, rules="practice")
    stack = contest.stack

    def spoil():
        if stack.race.phase == Phase.SPEED_RUN and contest.simulator.pose[1] > 0.2:
            stack.follower.stop(Fault(Cause.OBSTACLE, "a fly"))

    run_until(contest, lambda: False, spoil)
    assert stack.message == "cannot get on: a fly" and len(stack.speed_runs) == 3


def time_spent_proving(maze):
    contest = ContestRun(maze, CLUB, runs=0)
    return contest.run().search_s / contest.timekeeper.runs[0].ended


@pytest.mark.long
def test_the_search_is_cut_short_to_leave_time_for_a_run(monkeypatch):
    maze = max((generate(12, 12, seed) for seed in range(4)), key=time_spent_proving)
    unhurried = ContestRun(maze, CLUB).run()
    limit = 0.97 * unhurried.simulated_s
    monkeypatch.setitem(RULES, "uk", replace(RULES["uk"], time_limit=limit))
    hurried = assert_clean(ContestRun(maze, CLUB))
    assert hurried.search_moves < unhurried.search_moves and hurried.simulated_s < limit


class SlowPlanner(Stack):
    """Answers come late, and every seventh not at all."""

    def __init__(self, delay):
        super().__init__(SMALL.unexplored(), CLUB)
        self.delay, self.pending, self.count = delay, [], 0
        self.dispatcher.plan = lambda race, pending: self.pending.append(pending)

    def step(self, now, *readings):
        command = super().step(now, *readings)
        if self.pending and now >= self.pending[0].sent_at + self.delay:
            pending, self.count = self.pending.pop(0), self.count + 1
            if self.count % 7:
                leg = self.navigator.plan(pending.request)
                self.dispatcher.answered(self.race, pending, leg)
        return command


@pytest.mark.long
@pytest.mark.parametrize("delay", [0.02, 0.1, 0.5, 1.5])
def test_a_late_planner_costs_only_time(delay):
    contest = ContestRun(SMALL, CLUB)
    contest.stack = SlowPlanner(delay)
    assert_clean(contest)


def on_a_speed_run():
    contest = ContestRun(corridor(12), CLUB)
    run_until(contest, lambda: contest.stack.race.phase == Phase.SPEED_RUN)
    run_until(contest, lambda: contest.simulator.truth[3] > 0.8)
    return contest


def test_an_obstacle_on_a_speed_run_is_braked_for():
    contest = on_a_speed_run()
    contest.simulator.rebuild(with_walls(corridor(12), [((0, 2), NORTH)]))
    run_until(contest, lambda: not contest.stack.follower.busy)
    assert contest.simulator.pose[1] < 3 * 0.18
    assert contest.stack.race.phase != Phase.SPEED_RUN


def test_silent_sensors_halt_it_and_it_goes_on_when_they_return():
    contest = on_a_speed_run()
    sim = contest.simulator
    live, sim.stamps, began = sim.stamps, sim.stamps.copy(), sim.time
    run_until(contest, lambda: contest.stack.follower.fault)
    assert sim.time - began < 0.2
    run_until(contest, lambda: sim.time > began + 3)
    assert sim.truth[3] == pytest.approx(0, abs=1e-6) and "silent" in contest.stack.race.message
    sim.stamps = live
    assert_clean(contest)


@pytest.mark.long
@pytest.mark.parametrize("sensor", range(6))
@pytest.mark.parametrize("value", [0.07, math.nan, math.inf, 0.0, 0.4])
def test_one_broken_sensor_gives_no_false_wall_and_is_reported(sensor, value):
    contest, reported = ContestRun(SMALL, CLUB), set()

    def spoil():
        if contest.simulator.time > 1:
            contest.simulator.ranges[sensor] = value
            reported.update(contest.stack.mapper.faults(contest.simulator.time))

    run_until(contest, lambda: False, spoil)
    assert contest.result().finished and contest.result().wrong_walls == 0
    assert reported == {CLUB.sensors[sensor].name}


def test_a_lifted_robot_stops_and_says_why():
    contest = on_a_speed_run()
    run_until(contest, lambda: False, lambda: contest.simulator.ranges.fill(math.inf))
    assert "lifted" in contest.stack.race.message
    assert contest.result().wrong_walls == 0


def test_a_stop_from_outside_ends_the_race():
    contest = on_a_speed_run()
    contest.stack.stop()
    result = contest.run()
    assert (result.finished, result.contacts, result.message) == (False, 0, "stopped")


def test_it_can_just_drive_to_a_cell():
    contest = ContestRun(SMALL, CLUB)
    contest.stack = Stack(SMALL.unexplored(), CLUB, target=(5, 0))
    assert contest.run().message == "arrived"
    assert contest.simulator.pose[:2] == pytest.approx((5.5 * 0.18, 0.09), abs=0.005)


@pytest.mark.parametrize("cell, halts", [(1, True), (4, False)])
def test_a_forgotten_opening_stops_the_robot_only_if_it_is_near_or_proves_a_wall(cell, halts):
    clear = Maze.filled(2, 8, OPEN)
    pieces = Pieces(CLUB, cell_pose(clear.start, NORTH, CLUB.cell))
    pieces.straight(7 * CLUB.cell)
    pilot = Pilot(CLUB)
    pilot.drive(0.0, pieces.trajectory())
    forgotten, walled = (replace(clear, lattice=clear.lattice.copy()) for _ in range(2))
    forgotten.lattice[wall_index((0, cell), NORTH)] = UNKNOWN
    walled.lattice[wall_index((0, cell), NORTH)] = WALL
    assert pilot.is_blocked(0.0, clear, forgotten) == halts
    assert pilot.is_blocked(0.0, forgotten, walled)
