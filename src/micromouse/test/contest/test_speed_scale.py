"""Slowing the robot from outside."""

import math
import random

import pytest

from micromouse import load_maze, load_robot
from micromouse.control.supervisor import LEAST_SPEED_SCALE, Supervisor
from micromouse.errors import InputError
from micromouse.sim.contest_run import ContestRun

CLUB = load_robot("club")


def assert_ends_well(run):
    result = run.result()
    assert result.finished and not result.wrong_walls, result.message
    assert abs(run.simulator.truth[3]) < 0.01


@pytest.mark.parametrize("scale", [0.5, LEAST_SPEED_SCALE])
def test_a_slowed_robot_races_within_that_share_of_its_speed(scale):
    run = ContestRun(load_maze("small-1"), CLUB, record=True)
    run.stack.supervisor.set_speed_scale(scale)
    run.run()
    assert_ends_well(run)
    assert 0.8 * scale < run.trace.v.max() / CLUB.speed < 1.1 * scale


@pytest.mark.parametrize("seed", range(3))
def test_the_scale_may_change_at_any_moment(seed):
    run, dice = ContestRun(load_maze("small-1"), CLUB, seed=seed), random.Random(seed)
    while not (run.stack.done or run.simulator.contacts):
        if dice.random() < 0.02:
            run.stack.supervisor.set_speed_scale(dice.choice([LEAST_SPEED_SCALE, 0.5, 1.0]))
        run.tick()
    assert_ends_well(run)


@pytest.mark.parametrize("scale", [0.0, 0.1, -0.5, 1.01, math.nan, math.inf])
def test_a_scale_out_of_range_changes_nothing(scale):
    supervisor = Supervisor(CLUB)
    with pytest.raises(InputError, match=r"from 0\.2 to 1"):
        supervisor.set_speed_scale(scale)
    assert supervisor.speed_scale == 1.0
