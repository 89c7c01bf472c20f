import math

import pytest

from micromouse import Stack, load_maze, load_robot
from micromouse.faults import Cause
from micromouse.sim.simulator import Simulator

MAZE, CLUB = load_maze("small-1"), load_robot("club")


def hazards_with(restamp, robot=CLUB, seconds=1.5):
    """The stack, its hazard at each tick, and whether it drove, if stamps are changed so."""
    sim, stack = Simulator(MAZE, robot), Stack(MAZE.unexplored(), robot)
    hazards, has_driven = [], False
    while sim.time < seconds:
        stamps = restamp(sim.time, sim.stamps + 100)
        command = stack.step(sim.time + 100, sim.odometry[:3], sim.yaw_rate, stamps, sim.ranges)
        hazards.append(stack.supervisor.hazard)
        has_driven |= any(command)
        sim.step(*command)
    return stack, hazards, has_driven


@pytest.mark.parametrize(
    ("restamp", "words"),
    [
        (lambda _, stamps: stamps + 0.3, "s ahead of the odometry"),
        (lambda _, stamps: stamps - 30, "s behind the odometry"),
        (lambda _, stamps: [0.0] * len(stamps), "s behind the odometry"),
    ],
    ids=["ahead", "behind", "never stamped"],
)
def test_sensors_on_another_clock_are_named_and_the_robot_stays(restamp, words):
    stack, hazards, has_driven = hazards_with(restamp)
    assert hazards[-1].cause is Cause.CLOCK_OFFSET and words in stack.message
    assert not has_driven


def test_a_backlog_at_the_start_is_not_taken_for_another_clock():
    """After a stall, a node gets the newest ranges first and then 0.2 s of old odometry."""
    _, hazards, has_driven = hazards_with(lambda _, stamps: stamps.clip(min=100.2))
    assert has_driven and {hazard.cause for hazard in hazards if hazard} <= {Cause.STARTING}


def test_one_sensor_on_another_clock_is_named_but_is_no_hazard():
    stack, hazards, has_driven = hazards_with(lambda _, stamps: stamps - [5, 0, 0, 0, 0, 0])
    assert has_driven and not hazards[-1]
    assert [bool(clock.fault) for clock in stack.estimator.clocks] == [True] + [False] * 5


@pytest.mark.parametrize("silent_from", [0.0, 0.205, 0.299])
def test_silence_is_not_taken_for_another_clock(silent_from):
    last = [-math.inf] * 6

    def falling_silent(time, stamps):
        last[:] = stamps if time < silent_from else last
        return last

    _, hazards, _ = hazards_with(falling_silent)
    assert hazards[-1] and Cause.CLOCK_OFFSET not in {hazard.cause for hazard in hazards}
