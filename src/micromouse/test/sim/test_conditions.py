"""Each error of the drive, the gyro and the maze, measured by itself from outside."""

import math
from dataclasses import astuple, replace

import numpy as np
import pytest

from micromouse import load_maze, load_robot
from micromouse.maze.geometry import clearance
from micromouse.maze.walls import OPEN, Maze
from micromouse.sim.arena import SHADE, Arena
from micromouse.sim.conditions import Conditions, named_conditions
from micromouse.sim.contest_run import ContestRun
from micromouse.sim.simulator import Simulator
from micromouse_testing.conditions import only

CLUB, RACER, HALFSIZE, LAB = map(load_robot, ("club", "racer", "halfsize", "lab"))
SURE = replace(CLUB, encoder_counts=10**8, sensors=(replace(CLUB.sensors[0], beam=0.0),))
GLUED = replace(SURE, accel=1e4, lateral=1e4, yaw_accel=1e6)
FIELD = Maze.filled(24, 24, OPEN, start=(12, 12))
FIELD.lattice[1:-1, 1:-1] = OPEN  # not even posts
X, Y, YAW, V, W = range(5)


def driven(robot, conditions, seed, commands):
    """The truth, the odometry and the gyro after each command."""
    sim, rows = Simulator(FIELD, robot, conditions, seed), []
    for v, w in commands:
        sim.step(v, w)
        rows.append((*sim.truth, *sim.odometry, sim.yaw_rate))
    rows = np.array(rows)
    return rows[:, :5], rows[:, 5:10], rows[:, 10]


def assert_fills(measure, low, high):
    found = (np.array([measure(seed) for seed in range(50)]) - low) / (high - low)
    assert -0.02 < found.min() < 0.12 and 0.88 < found.max() < 1.02


def test_ideal_has_no_error_and_harsh_has_each_twice():
    assert not any(astuple(named_conditions("ideal")))
    assert astuple(named_conditions("harsh")) == tuple(2 * e for e in astuple(Conditions()))


def test_errors_are_drawn_from_the_maze_too():
    first, second = (Simulator(load_maze(name), CLUB) for name in ("classic-1", "classic-2"))
    assert first.yaw_rate != second.yaw_rate
    assert first.pose != second.pose


def test_a_command_takes_effect_one_or_two_ticks_later():
    late = only("delay_ticks", "extra_delay_ticks")
    speeds = [driven(GLUED, late, seed, [(0.1, 0)] * 4)[0][:, V] for seed in range(12)]
    assert {int(np.argmax(speed > 0)) for speed in speeds} == {1, 2}


def test_one_command_in_twenty_misses_its_tick():
    wanted = np.linspace(1, 2, 4000)
    turning = driven(GLUED, only("missed_commands"), 0, [(0, w) for w in wanted])[0][:, W]
    missed = np.flatnonzero(np.abs(turning - wanted) > 1e-6)
    assert len(missed) == pytest.approx(200, abs=35)
    assert turning[missed] == pytest.approx(turning[missed - 1])


@pytest.mark.parametrize(("rate", "lag"), [(500, 0.008), (100, 0.01), (30, 1 / 30)])
def test_the_wheels_lag_by_about_8_ms_or_a_tick(rate, lag):
    robot = replace(GLUED, control_rate=rate)
    errors = only("lag", "lag_ticks", "least_overshoot", "overshoot")
    ticks = round(12 * lag * rate)

    def measure(seed):
        return ticks / rate - driven(robot, errors, seed, [(1, 0)] * ticks)[1][-1, X]

    assert_fills(measure, 0.75 * lag, 1.25 * lag)


def test_the_wheels_overshoot_with_a_damping_of_06_to_09():
    robot, errors = replace(GLUED, control_rate=4000), only("lag", "least_overshoot", "overshoot")

    def damping(seed):
        decay = -math.log(driven(robot, errors, seed, [(1, 0)] * 200)[0][:, V].max() - 1)
        return decay / math.hypot(math.pi, decay)

    assert_fills(damping, 0.6, 0.9)


@pytest.mark.parametrize(("share", "moves"), [(0.99, False), (-0.99, False), (1.01, True)])
def test_the_dead_band_is_a_400th_of_top_speed(share, moves):
    truth, *_ = driven(GLUED, only("dead_band"), 0, [(share * CLUB.speed / 400, 0)] * 3)
    assert (truth[-1, V] != 0) == moves


@pytest.mark.parametrize("sign", [1, -1])
def test_tyres_slip_by_up_to_2_percent_at_full_acceleration(sign):
    robot, ramp = replace(SURE, control_rate=500), np.arange(200) * CLUB.accel / 500
    commands = [(v, 0) for v in (ramp if sign > 0 else [*ramp, *ramp[:100:-1]])]

    def lost(seed):
        truth, odometry, _ = driven(robot, only("slip"), seed, commands)
        return sign * (1 - truth[-1, V] / odometry[-1, V])

    assert_fills(lost, 0, 0.02)


def test_tyres_drift_outward_by_001_to_004_rad_at_full_cornering():
    errors, commands = only("least_side_slip", "side_slip"), [(0.8, 0)] * 15 + [(0.8, 5)] * 40

    def drift(seed):
        before, after = driven(SURE, errors, seed, commands)[0][-2:]
        dx, dy, turn, *_ = after - before
        return math.remainder(before[YAW] + turn / 2 - math.atan2(dy, dx), math.tau)

    assert_fills(drift, 0.01, 0.04)


def test_demand_beyond_the_grip_slides_and_braking_has_a_grip_of_its_own():
    robot = replace(SURE, control_rate=500, braking=6.0)
    truth, *_ = driven(robot, "ideal", 0, [(1, 0)] * 200 + [(0, 0)] * 100)
    accel = np.diff(truth[:, V]) * 500
    assert (accel.max(), accel.min()) == pytest.approx((1.25 * 3.0, -1.25 * 6.0))


def test_a_spin_has_the_grip_for_its_yaw_acceleration_and_a_quarter_more():
    truth, odometry, _ = driven(replace(SURE, control_rate=500), "ideal", 0, [(0, 10)] * 10)
    assert np.diff(truth[:, W]) * 500 == pytest.approx(1.25 * CLUB.yaw_accel, rel=0.1)
    assert odometry[-1, W] == pytest.approx(10, rel=1e-3)  # the encoders do not show the skid


@pytest.mark.parametrize(("share", "skids"), [(0.5, False), (0.9, True)])
def test_speeding_up_and_turning_share_the_grip_of_the_outer_tyre(share, skids):
    time = np.arange(1, 41) / 500
    commands = zip(share * CLUB.accel * time, share * CLUB.yaw_accel * time, strict=True)
    truth, odometry, _ = driven(replace(SURE, control_rate=500), "ideal", 0, commands)
    left, right = ((truth - odometry)[-1, [V, W]] @ (1, side * CLUB.track / 2) for side in (-1, 1))
    assert (right < -0.02) == skids
    assert abs(left) < 0.001


def test_too_fast_a_turn_slides_outward_with_no_more_than_the_tyres_grip():
    turn_in = [(1.2, w) for w in np.linspace(0, 6, 100)]
    truth, *_ = driven(replace(SURE, control_rate=500), "ideal", 0, [(1.2, 0)] * 200 + turn_in)
    accel = np.hypot(*np.diff(truth[200:, :2], 2, axis=0).T) * 500**2
    assert accel.max() == pytest.approx(1.25 * CLUB.lateral, rel=0.02)


def test_a_lag_too_short_to_matter_is_none():
    sluggish, prompt = (driven(SURE, only(lag=lag), 0, [(0.01, 0)] * 5)[0] for lag in (1e-300, 0))
    assert sluggish == pytest.approx(prompt)


@pytest.mark.parametrize("conditions", ["ideal", only("lag")])
@pytest.mark.parametrize("sign", [1, -1])
def test_motors_weaken_evenly_with_speed_but_do_not_limit_braking(conditions, sign):
    robot = replace(GLUED, control_rate=500, stall_force=0.6, no_load_speed=1.0)
    truth, odometry, _ = driven(robot, conditions, 0, [(2 * sign, 0)] * 150 + [(0, 0)] * 30)
    time = (np.arange(150) + 0.5) / 500
    wanted = sign * (1 - np.exp(-1.25 * 0.6 / robot.mass * time))
    assert truth[:150, V] == pytest.approx(wanted, abs=0.003)
    assert odometry[:150, V] == pytest.approx(wanted, abs=0.003)  # the wheels do not spin
    assert abs(truth[-1, V]) < 0.001


def test_each_wheel_is_off_by_up_to_1_percent_and_the_track_by_2():
    def wheel(seed, side):
        *_, v, w = driven(GLUED, only("wheel_radius"), seed, [(1, 0)] * 3)[0][-1]
        return v + side * w * CLUB.track / 2 - 1

    assert_fills(lambda seed: wheel(seed, 1), -0.01, 0.01)
    assert_fills(lambda seed: wheel(seed, -1), -0.01, 0.01)
    assert wheel(0, 1) != pytest.approx(wheel(0, -1), abs=1e-4)
    assert_fills(lambda s: 1 / driven(GLUED, only("track"), s, [(0, 1)])[0][0, W], 0.98, 1.02)


def test_odometry_comes_in_whole_counts():
    _, odometry, _ = driven(replace(GLUED, encoder_counts=20), "ideal", 0, [(0.1, 0)] * 50)
    assert np.unique(odometry[:, X]) == pytest.approx(np.arange(11) * math.tau * 0.016 / 20)


def test_the_gyro():
    def degrees(error, seed, commands):
        return np.degrees(driven(GLUED, only(error), seed, commands)[2])

    assert_fills(lambda seed: degrees("gyro_bias", seed, [(0, 0)])[0], -0.5, 0.5)
    assert_fills(lambda seed: math.radians(degrees("gyro_scale", seed, [(0, 1)])[0]), 0.995, 1.005)
    assert degrees("gyro_noise", 0, [(0, 0)] * 4000).std() == pytest.approx(0.2, rel=0.04)
    each_second = degrees("gyro_wander", 0, [(0, 0)] * 20000)[::100]
    assert np.diff(each_second).std() == pytest.approx(0.01, rel=0.15)
    assert math.isnan(driven(LAB, "standard", 0, [(0, 0)])[2][0])


def test_walls_differ_in_shade_and_posts_are_only_darker():
    errors = only("wall_brightness", "post_darkness")
    shades = Arena(Maze.filled(16, 16, 1), CLUB, errors, 0).boxes[..., SHADE]
    for found, low, high in (shades[::2, 1::2], 0.9, 1.1), (shades[:16:2, ::2], 0.7, 1.0):
        assert low <= found.min() < low + 0.01 and high - 0.01 < found.max() <= high


@pytest.mark.parametrize("axis", [X, Y])
def test_the_pitch_is_off_and_the_truth_is_in_the_maze_as_drawn(axis):
    def pitch(seed):
        sim = Simulator(FIELD, GLUED, only("pitch"), seed)
        sim.place((2.0, 2.0, axis * math.pi / 2))
        sim.step(1.0, 0.0)
        return sim.odometry[X] / (sim.pose[axis] - 2.0)

    assert_fills(pitch, 0.997, 1.003)


@pytest.mark.parametrize("robot", [RACER, HALFSIZE])
@pytest.mark.parametrize("at_post", [False, True])
def test_contact_is_with_walls_and_posts_where_they_truly_stand(robot, at_post):
    maze, most = Maze.filled(3, 3, OPEN), 0.001 * robot.cell / 0.18
    nominal = robot.cell * at_post + robot.wall / 2 + robot.front

    def touching_at(seed):
        sim = Simulator(maze, robot, only("misplacement"), seed)
        sim.place((nominal + 1.1 * most, robot.cell * (1.0 if at_post else 1.5), math.pi))
        while not sim.contacts:
            sim.step(0.005, 0.0)
        return sim.pose[X] - nominal

    found = np.array([touching_at(seed) for seed in range(60)]) / most
    assert -1.03 < found.min() < -0.6 and 0.6 < found.max() < 1


@pytest.mark.parametrize("radius", [0.0, 0.02, 0.04])
def test_contact_agrees_with_the_planners_geometry(radius):
    robot, maze = replace(GLUED, corner_radius=radius), load_maze("small-1")
    touches = 0
    for pose in np.random.default_rng(0).uniform(0.03, (0.87, 0.87, 6), (300, 3)):
        sim = Simulator(maze, robot, "ideal")
        sim.place(pose)
        sim.step(1e-7, 0.0)
        assert sim.contacts == (clearance(maze.lattice, robot.footprint, *pose, 0.01) == 0)
        touches += sim.contacts
    assert 50 < touches < 250


@pytest.mark.parametrize("robot", [CLUB, HALFSIZE])
def test_the_start_is_off_by_up_to_3_mm_and_a_degree(robot):
    poses = np.array([Simulator(FIELD, robot, "standard", seed).pose for seed in range(50)])
    offsets = np.hypot(*(poses[:, :2] - 12.5 * robot.cell).T) * 0.18 / robot.cell
    assert 0.0027 < offsets.max() <= 0.003
    assert_fills(lambda seed: math.degrees(poses[seed, YAW]), 89, 91)


def test_a_trace_ends_with_the_tick_of_a_contact():
    maze = load_maze("small-1")
    contest = ContestRun(maze, CLUB, "ideal", record=True)
    contest.stack.step = lambda *readings: (-0.03, 0.0)
    assert contest.run().contacts == 1
    gaps = [clearance(maze.lattice, CLUB.footprint, *row[1:4], 0.01) for row in contest.trace.table]
    assert gaps[-1] == 0 < gaps[-2]
