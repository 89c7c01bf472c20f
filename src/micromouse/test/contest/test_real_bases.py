"""`Stack` on bases that behave as real ones do, and on robots other than it was told of."""

import math
from collections import deque
from dataclasses import replace

import numpy as np
import pytest

from micromouse import InputError, Stack, load_robot
from micromouse.maze.generator import generate
from micromouse.maze.walls import UNKNOWN
from micromouse.sim.simulator import Simulator
from micromouse_testing.plausible_robots import plausible_robot

CLUB, LAB = load_robot("club"), load_robot("lab")


def race(robot, seed, base=lambda *readings: readings, true_robot=None, drives=True):
    """`base` turns the simulator's readings into those that the stack gets."""
    maze = generate(7, 7, seed)
    sim = Simulator(maze, true_robot or robot, seed=seed)
    stack = Stack(maze.unexplored(), robot, rules="practice")
    while not stack.done:
        readings = sim.time, sim.odometry[:3], sim.yaw_rate, sim.stamps.copy(), sim.ranges.copy()
        command = stack.step(*base(*readings))
        sim.step(*command if drives else (0.0, 0.0))
        base.command = command
        assert not sim.contacts, stack.message
    assert (stack.maze.lattice == maze.lattice)[stack.maze.lattice != UNKNOWN].all()
    return stack


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "ukmarsbot", "tof"])
@pytest.mark.parametrize("late", ["true stamps", "stamped on arrival", "with its gyro"])
def test_odometry_that_is_50_ms_late(name, late):
    robot = load_robot(name)
    past = deque(maxlen=round(0.05 * robot.control_rate) + 1)

    def base(time, odometry, yaw_rate, *ir):
        past.append((time, odometry, yaw_rate))
        then, odometry, old_rate = past[0]
        time = then if late == "true stamps" else time
        return time, odometry, old_rate if late == "with its gyro" else yaw_rate, *ir

    assert race(robot, len(late), base).finished


@pytest.mark.parametrize("rate", [30, 50, 250])
def test_a_base_that_runs_at_another_rate(rate):
    assert race(CLUB, rate, true_robot=replace(CLUB, control_rate=rate)).finished


@pytest.mark.parametrize("every", [2, 3])
@pytest.mark.parametrize("with_its_stamp", [True, False])
def test_odometry_that_is_slower_than_the_control_loop(every, with_its_stamp):
    held = []

    def base(time, odometry, *rest):
        if round(time * CLUB.control_rate) % every == 0:
            held[:] = time, odometry
        return held[0] if with_its_stamp else time, held[1], *rest

    assert race(CLUB, every, base).finished


@pytest.mark.parametrize("offset", [-5.0, -0.15, 0.4, 1000.0])
def test_ranges_on_another_clock_are_named(offset):
    def base(time, odometry, yaw_rate, stamps, ranges):
        return time, odometry, yaw_rate, stamps + offset, ranges

    stack = race(replace(CLUB, control_rate=20), 0, base)
    assert f"{abs(offset):.2f} s" in stack.message and not stack.finished


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "lab"])
@pytest.mark.parametrize("share", [1.0, 1.02])
def test_max_range_is_no_return(name, share):
    def base(*readings):
        return *readings[:4], np.minimum(readings[4], share * 0.3)

    assert race(load_robot(name), 1, base).finished


@pytest.mark.parametrize("counts", [20, 48, 64])
def test_coarse_encoders(counts):
    assert race(replace(LAB, encoder_counts=counts), counts).message == "finished"


@pytest.mark.parametrize("name", ["club", "lab", "pico", "tof"])
def test_motors_that_are_off_under_odometry_that_repeats_the_commands(name):
    robot, pose = load_robot(name), [0.0, 0.0, 0.0]

    def base(time, _, *rest):
        v, w = (speed / robot.control_rate for speed in getattr(base, "command", (0, 0)))
        pose[:] = pose[0] + v * math.cos(pose[2]), pose[1] + v * math.sin(pose[2]), pose[2] + w
        return time, tuple(pose), *rest

    assert "not moving" in race(robot, 2, base, drives=False).message


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "pico", "tof", "lab"])
@pytest.mark.parametrize("factor", [0.6, 1.5])
def test_beams_and_mounts_that_are_not_as_described(name, factor):
    robot = load_robot(name)
    true = [replace(s, beam=factor * s.beam, x=s.x - 0.002) for s in robot.sensors]
    assert race(robot, 3, true_robot=replace(robot, sensors=tuple(true))).finished


@pytest.mark.long
@pytest.mark.parametrize("seed", range(9))
def test_a_plausible_robot_finishes_or_is_refused(seed):
    try:
        assert race(plausible_robot(seed), seed).finished
    except InputError as refusal:
        assert "would do" in str(refusal)


def with_sensors(robot, names, **changes):
    kept = (replace(s, **changes) for s in robot.sensors if s.name in names)
    return replace(robot, sensors=tuple(kept))


@pytest.mark.parametrize(
    "robot, words",
    [
        (with_sensors(LAB, ["front"]), "cannot see a wall on the left"),
        (with_sensors(LAB, ["left", "right"]), "cannot see a wall ahead"),
        (with_sensors(LAB, ["left", "front", "right"], max_range=0.07), "0.097 m would do"),
        (replace(CLUB, front=0.065, width=0.1), "0.0780 m would do"),
        (replace(CLUB, margin=0.03), "0.0158 m would do"),
    ],
)
def test_a_robot_that_cannot_work_is_refused_with_the_cause(robot, words):
    with pytest.raises(InputError, match=words):
        Stack(generate(5, 5, 0).unexplored(), robot)
