"""The wheels' budget, against forces worked out by Newton's laws."""

import math
import random
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from micromouse import Maze, Trajectory, load_maze, load_robot
from micromouse.control.vetting import from_rest, objection
from micromouse.driving.fitness import within_control
from micromouse.errors import InputError
from micromouse.exploration.navigator import as_raced
from micromouse.maze.walls import OPEN
from micromouse.planning.planners import plan
from micromouse.planning.racing_line.balance import balanced
from micromouse.planning.stop_and_turn import stop_and_turn
from micromouse.recording.setup import Setup
from micromouse.robot.body import GRAVITY, least_friction, yaw_inertia
from micromouse.robot.reader import parse_robot
from micromouse.robot.urdf import robot_urdf
from micromouse.trajectory.check import faults, limit_use
from micromouse.trajectory.limits import Limits, drive_use, motor_use, steady_speed, tyre_use
from micromouse_testing.random_robots import any_robot

CLUB = load_robot("club")


def with_inertia(seed):
    robot = any_robot(seed, likely=True)
    share = random.Random(seed).uniform(0.02, 1)
    return replace(robot, inertia=share * robot.mass * robot.spin_radius**2)


ROBOTS = [any_robot(seed, likely=True) for seed in range(20)] + [*map(with_inertia, range(20))]


def test_each_limit_alone_takes_all_of_the_budget():
    limits = Limits.of(replace(CLUB, braking=5.0))
    alone = (1, 0, 3, 0), (1, 0, -5, 0), (-1, 0, 5, 0), (1, 4, 0, 0), (0, 0, 0, -100)
    for motion in alone:
        assert drive_use(limits, *map(float, motion)) == pytest.approx(1)


def test_pushing_and_turning_in_add_up_and_cornering_is_square_to_them():
    limits = Limits.of(CLUB)
    assert tyre_use(limits, 1.0, 1.5, 0.0, -50.0) == pytest.approx(1)
    assert tyre_use(limits, 1.0, -0.9, 3.2, 30.0) == pytest.approx(1)


def test_a_light_inertia_earns_a_closer_budget_but_yaw_accel_still_holds():
    robot = replace(CLUB, inertia=5e-5)
    limits, a, alpha = Limits.of(robot), 1.5, 50.0
    force = robot.mass * a / 2 + robot.inertia * alpha / robot.track
    assert tyre_use(limits, 1.0, a, 0.0, alpha) == pytest.approx(force / (robot.mass * 3.0 / 2))
    assert drive_use(limits, 0.0, 0.0, 0.0, 110.0) == pytest.approx(1.1)


def test_a_heavy_inertia_takes_nothing_from_what_was_measured():
    assert Limits.of(replace(CLUB, inertia=5e-4)).spin_grip == CLUB.yaw_accel


def test_the_outer_motor_pays_for_its_speed_and_for_turning():
    robot = replace(CLUB, inertia=2e-4, stall_force=1.2, no_load_speed=2.0)
    v, w, a, alpha = 1.0, 3.0, 1.0, 20.0
    force, speed = robot.mass * a / 2 + robot.inertia * alpha / robot.track, v + w * robot.track / 2
    for ahead, left in (1, 1), (1, -1), (-1, 1), (-1, -1):
        use = motor_use(Limits.of(robot), ahead * v, left * w, ahead * a, left * alpha)
        assert use == pytest.approx(force / 0.6 + speed / 2.0)


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_steady_speed_just_reaches_some_limit(robot):
    limits, rng = Limits.of(robot), random.Random(robot.name)
    for _ in range(20):
        curvature, sharpness = rng.uniform(-30, 30), rng.uniform(-500, 500)
        v = steady_speed(limits, curvature, sharpness)
        ways = v * v * sharpness, -v * v * sharpness  # it holds whichever way the path is driven
        use = max(drive_use(limits, v, v * curvature, 0.0, alpha) for alpha in ways)
        rates = v / limits.speed, abs(v * curvature) / limits.yaw_rate
        assert max(use, *rates) == pytest.approx(1)


@pytest.mark.parametrize("gentler", [within_control, as_raced, balanced])
def test_what_a_gentler_robot_can_do_the_true_one_can(gentler):
    rng = random.Random(0)
    for robot in ROBOTS:
        robot = replace(robot, control_rate=30)
        true, gentle = Limits.of(robot), Limits.of(gentler(robot))
        for _ in range(20):
            most = gentle.speed, gentle.yaw_rate, gentle.accel, gentle.yaw_accel
            motion = [rng.uniform(-1, 1) * limit for limit in most]
            assert drive_use(true, *motion) <= drive_use(gentle, *motion) * (1 + 1e-12)


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_urdf_has_the_whole_robots_inertia(robot):
    urdf, total = ElementTree.fromstring(robot_urdf(robot)), 0.0
    places = {joint.find("child").get("link"): joint.find("origin") for joint in urdf.iter("joint")}
    for link in urdf.iter("link"):
        if (part := link.find("inertial")) is not None:
            x, y, _ = map(
                float, places.get(link.get("name"), part.find("origin")).get("xyz").split()
            )
            moments = [float(part.find("inertia").get(axis)) for axis in ("ixx", "iyy", "izz")]
            assert 0 < 2 * max(moments) <= sum(moments) * (1 + 1e-8)
            total += moments[2] + float(part.find("mass").get("value")) * (x * x + y * y)
    assert total == pytest.approx(robot.inertia or yaw_inertia(robot))


def test_friction_is_for_the_hardest_limit_with_the_weight_that_the_skids_leave():
    cornering = replace(CLUB, accel=1.0, yaw_accel=10.0)
    assert least_friction(cornering, 1.25, 0.0) * GRAVITY == pytest.approx(1.25 * 4.0)
    assert least_friction(cornering, 1.25, 0.0255) * GRAVITY == pytest.approx(2 * 1.25 * 4.0)
    assert least_friction(replace(cornering, accel=4.0), 1.25, 0.0) * GRAVITY > 1.1 * 1.25 * 4.0
    heavy = replace(CLUB, inertia=4e-4)
    spin_force = 2 * heavy.inertia * heavy.yaw_accel / heavy.track
    grip = least_friction(heavy, 1.25, 0.0) * heavy.mass * GRAVITY
    assert grip == pytest.approx(1.25 * spin_force)


def test_inertia_is_read_and_kept_in_a_recording():
    robot = parse_robot("based_on: club\ninertia: 9e-05", Path("mine.yaml"))
    assert robot.inertia == 9e-5
    assert Setup.from_json(Setup(robot).to_json()).robot == robot


@pytest.mark.parametrize("slip", [0.19, 1.9e-3, 1.9e-7])
def test_an_inertia_in_other_units_is_refused_with_the_usual_figure(slip):
    with pytest.raises(InputError, match=r"line 2: inertia .* an even box has 0.00019 kg"):
        parse_robot(f"based_on: club\ninertia: {slip}", Path("mine.yaml"))


def all_at_once(scale=1.0):
    """Up a corridor and to rest, weaving at full `yaw_accel` while at nearly full `accel`."""
    t = np.linspace(0, 0.72, 721)
    v = 0.92 * scale * CLUB.accel * np.minimum(t, t[-1] - t)
    w = CLUB.yaw_accel * 0.06 / math.tau * np.sin(math.tau * t / 0.06) * np.sign(0.36 - t)

    def integral(rate):
        return np.append(0, np.cumsum((rate[1:] + rate[:-1]) / 2 * np.diff(t)))

    yaw = math.pi / 2 + integral(w)
    x, y = 0.09 + integral(v * np.cos(yaw)), 0.09 + integral(v * np.sin(yaw))
    return Trajectory.from_columns(t, x, y, yaw, v, w)


def test_a_planners_run_that_asks_for_its_limits_at_once_is_driven_evenly_slower():
    maze, hasty = Maze.filled(1, 3, OPEN, (0, 0), [(0, 2)]), all_at_once()
    assert faults(hasty, maze, CLUB) == ["exceeds grip"]
    planned = plan(maze, CLUB, lambda maze, robot: hasty)
    run = planned.trajectory
    assert np.array_equal(run.table[:, 1:4], hasty.table[:, 1:4])
    assert limit_use(run, CLUB)["grip"] == pytest.approx(1, abs=0.01) and not objection(run, CLUB)
    assert run.at(planned.time)[1] == pytest.approx(0.36)


def test_so_is_one_that_is_sent_to_a_robot_at_rest_unless_it_breaks_a_limit_alone():
    hasty = all_at_once().starting_at(7.0)
    run = from_rest(hasty, CLUB)
    assert objection(hasty, CLUB) and not objection(run, CLUB) and run.t[0] == 7.0
    assert from_rest(run, CLUB) is run
    assert "grip" in objection(from_rest(all_at_once(1.2), CLUB), CLUB)


@pytest.mark.parametrize("seed", [5028, 5039, 5041])
def test_a_spin_straight_after_braking_keeps_the_budget_with_next_to_no_side_grip(seed):
    robot, maze = any_robot(seed), load_maze("small-2")
    assert faults(stop_and_turn(maze, robot), maze, robot) == []
