"""The decisions that the nodes and `Stack` share."""

import math

import pytest

from micromouse import InputError, Mapper, Stack, load_maze, load_robot, race
from micromouse.contest.manager import RaceManager, RaceRequest
from micromouse.contest.status import status_of
from micromouse.control.follower import Refused
from micromouse.control.supervisor import MotionStatus, Supervisor
from micromouse.faults import NO_FAULT, Cause
from micromouse.mapping.mapper import BLIND
from micromouse.maze.geometry import cell_pose
from micromouse.trajectory.primitives import Pieces

CLUB, MAZE = load_robot("club"), load_maze("small-1")
START = (0.09, 0.09, math.pi / 2)


def test_a_trip_gives_way_to_a_contest_which_gives_way_to_nothing():
    ended = []
    manager = RaceManager(CLUB, lambda *_: None, lambda entry, race: ended.append(race.message))
    manager.enter(0.0, RaceRequest(target=(1, 1)))
    manager.update(0.0, START, MAZE, MotionStatus(False))
    manager.enter(0.1, contest := RaceRequest())
    with pytest.raises(InputError, match="under way"):
        manager.enter(0.1, RaceRequest(target=(2, 2)))
    manager.update(0.2, START, MAZE, MotionStatus(True))
    assert not ended and manager.waiting is contest  # until the robot is at rest
    for now in (0.3, 0.4):
        manager.update(now, START, MAZE, MotionStatus(False))
    assert ended == ["given a new goal"] and manager.running[0] is contest


def test_no_trajectory_is_admitted_in_a_hazard_or_just_after_a_stop():
    def follow(now):
        supervisor.follower.observe_pose(now, *START)
        supervisor.follower.observe_odometry(now, 0.0, 0.0, 0.0)
        supervisor.follow(dash.trajectory().starting_at(now), now)

    supervisor, dash = Supervisor(CLUB), Pieces(CLUB, START)
    dash.straight(0.1)
    supervisor.stop(1.0)
    with pytest.raises(Refused, match="told to stop"):
        follow(1.2)
    supervisor.observe_hazard(BLIND)
    with pytest.raises(Refused, match="IR sensors"):
        follow(2.0)
    supervisor.observe_hazard(NO_FAULT)
    follow(3.0)
    supervisor.observe_hazard(BLIND)
    assert supervisor.follower.fault is BLIND


def test_a_race_whose_sensors_never_start_waits_and_then_ends():
    stack, said, tick = Stack(MAZE.unexplored(), CLUB, rules="practice"), [], 0
    while not stack.done:
        tick += 1
        assert stack.step(tick / 100, (0, 0, 0), 0, [-math.inf] * 6, [math.nan] * 6) == (0, 0)
        said.append(stack.supervisor.hazard.cause)
    assert (said[900], said[1100]) == (Cause.STARTING, Cause.BLIND)
    assert 6000 < tick < 6200 and not stack.finished and stack.message == BLIND.text


def test_a_reset_world_puts_the_robot_at_the_start():
    mapper = Mapper(MAZE, CLUB)
    for tick in range(100):
        mapper.move(5 + tick / 100, tick / 1000, 0.0, 0.0, 0.0)
    assert mapper.pose[1] > 0.18
    mapper.move(0.0, 0.0, 0.0, 0.0, 0.0)
    assert mapper.pose == pytest.approx(START)


def test_a_race_is_one_call():
    assert race(MAZE, CLUB, seed=1, runs=2).finished


def attempt(manager, now, run_time=None):
    """Carry the robot back at that time, and have the stopwatch see it make a run."""
    manager.restart(now, entry := RaceRequest("apec"), busy=False)
    entry.carried_back = False
    for _ in range(2):  # the first may end the attempt before
        manager.update(now, START, MAZE, MotionStatus(False))
    race = manager.running[1]
    if run_time:
        race.stopwatch.start(now)
        race.stopwatch.watch(now + 1, 0.09, 0.27)
        race.stopwatch.watch(now + 1 + run_time, *cell_pose(MAZE.goals[0], 0, CLUB.cell)[:2])
    return status_of(race, now + 1 + (run_time or 0))


def test_the_clock_and_the_runs_go_on_after_a_restart_and_a_touch_costs_later_runs():
    manager = RaceManager(CLUB, lambda *_: None)
    attempt(manager, 50.0)  # putting the robot down before it has moved is no touch
    assert attempt(manager, 100.0, 9.0).score == pytest.approx(9 + 1 / 30)
    second = attempt(manager, 130.0, 8.5)
    assert (second.elapsed, second.run_times) == (39.5, [9.0, 8.5])
    assert second.score == pytest.approx(9 + 1 / 30)
    assert attempt(manager, 159.0, 4.0).score == pytest.approx(4 + 60 / 30 + 2)
    attempt(manager, 200.0, 9.0), attempt(manager, 220.0, 9.0)
    assert attempt(manager, 240.0, 0.1).score == pytest.approx(8)  # the sixth run does not count


@pytest.mark.parametrize("later", [100.0 + 421, 20.0])
def test_a_restart_begins_a_new_contest_once_the_time_is_over_or_the_world_is_reset(later):
    manager = RaceManager(CLUB, lambda *_: None)
    attempt(manager, 100.0, 3.0)
    manager.update(later, START, MAZE, MotionStatus(False))
    status = attempt(manager, later, 9.0)
    assert (status.elapsed, status.run_times) == (10.0, [9.0])
