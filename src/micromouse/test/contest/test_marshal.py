"""The decisions that the nodes and `Stack` share."""

import math

import pytest

from micromouse import InputError, Mapper, Stack, load_maze, load_robot, race
from micromouse.contest.marshal import Marshal, RaceRequest
from micromouse.control.follower import Refused
from micromouse.control.supervisor import MotionStatus, Supervisor
from micromouse.faults import NO_FAULT, Cause
from micromouse.mapping.mapper import BLIND
from micromouse.trajectory.primitives import Pieces

CLUB, MAZE = load_robot("club"), load_maze("small-1")
START = (0.09, 0.09, math.pi / 2)


def test_a_trip_gives_way_to_a_contest_which_gives_way_to_nothing():
    ended = []
    marshal = Marshal(CLUB, lambda *_: None, lambda entry, race: ended.append(race.message))
    marshal.enter(0.0, RaceRequest(target=(1, 1)))
    marshal.update(0.0, START, MAZE, MotionStatus(False))
    marshal.enter(0.1, contest := RaceRequest())
    with pytest.raises(InputError, match="under way"):
        marshal.enter(0.1, RaceRequest(target=(2, 2)))
    marshal.update(0.2, START, MAZE, MotionStatus(True))
    assert not ended and marshal.waiting is contest  # until the robot is at rest
    for now in (0.3, 0.4):
        marshal.update(now, START, MAZE, MotionStatus(False))
    assert ended == ["given a new goal"] and marshal.running[0] is contest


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


def test_carrying_the_robot_back_is_a_touch_but_putting_it_down_at_first_is_not():
    marshal, first, second = Marshal(CLUB, lambda *_: None), RaceRequest(), RaceRequest()
    marshal.restart(0.0, first, busy=False)
    first.carried_back = False
    marshal.update(0.0, START, MAZE, MotionStatus(False))
    marshal.restart(1.0, second, busy=False)
    assert (first.touched, second.touched) == (False, True)
