import math
from dataclasses import replace

import numpy as np
import pytest

from micromouse import load_robot
from micromouse.control.controller import Kanayama
from micromouse.control.drive_model import LAGS
from micromouse.control.follower import Follower, Refused
from micromouse.control.supervisor import STOPPED
from micromouse.faults import NO_FAULT
from micromouse.maze.walls import OPEN, Maze
from micromouse.sim.conditions import named_conditions
from micromouse.sim.simulator import Simulator
from micromouse.trajectory.primitives import Pieces
from micromouse.trajectory.trajectory import T, Trajectory, V, X

CLUB = load_robot("club")


class Rig:
    """A follower that is told the true pose, in an empty hall."""

    def __init__(self, robot=CLUB, conditions="standard", seed=0, controller=None):
        hall = Maze.filled(40, 40, OPEN, start=(20, 5))
        hall.lattice[1:-1, 1:-1] = OPEN
        self.robot, self.follower = robot, Follower(robot, controller)
        self.sim = Simulator(hall, robot, conditions, seed)
        self.tick()

    def tick(self, pose=True, odometry=True):
        sim = self.sim
        if pose:
            self.follower.observe_pose(sim.time, *sim.pose)
        if odometry:
            self.follower.observe_odometry(sim.time, *sim.odometry[:3])
        self.command = self.follower.command(sim.time)
        sim.step(*self.command)

    def dash(self):
        pieces = Pieces(self.robot, self.sim.pose)
        pieces.straight(12 * self.robot.cell, self.robot.speed / 4)
        pieces.turn(math.pi / 2, 1.5 * self.robot.cell, 0.3)
        pieces.straight(2 * self.robot.cell)
        pieces.spin(-math.pi)
        return pieces.trajectory().starting_at(self.sim.time + 0.04)

    def run(self, until=60.0, **heard):
        while self.follower.busy and self.sim.time < until:
            self.tick(**heard)

    def at_full_speed(self):
        self.follower.follow(self.dash(), self.sim.time)
        self.run(until=0.7)
        assert self.sim.truth[3] == pytest.approx(self.robot.speed, rel=0.05)
        return self


@pytest.mark.parametrize("name", ["club", "racer", "halfsize", "lab"])
@pytest.mark.parametrize("conditions", ["ideal", "standard", "harsh"])
def test_it_arrives_and_rests(name, conditions):
    rig = Rig(load_robot(name), conditions, seed=4)
    trajectory = rig.dash()
    rig.follower.follow(trajectory, rig.sim.time)
    rig.run()
    assert rig.follower.fault is NO_FAULT
    assert rig.command == (0, 0)
    assert math.dist(rig.sim.pose[:2], trajectory.end_pose[:2]) < rig.robot.cell / 40
    assert rig.sim.pose[2] == pytest.approx(trajectory.end_pose[2], abs=0.03)


@pytest.mark.parametrize("pace", [1.0, 0.6])
def test_a_controller_sees_ahead_and_is_told_the_tick_the_speeds_and_the_robot(pace):
    seen = []

    class Watching(Kanayama):
        def command(self, reference, pose):
            assert (reference.robot, reference.tick) == (CLUB, 0.01)
            assert reference.measured[0] == pytest.approx(rig.sim.truth[3], abs=0.1)
            assert reference.measured[1] == pytest.approx(rig.sim.truth[4], abs=1.5)
            assert reference.ahead(0) == pytest.approx(reference)
            seen.append((reference, reference.ahead(0.2), reference.ahead(100)))
            return super().command(reference, pose)

    rig = Rig(conditions="ideal", controller=Watching(CLUB))
    rig.follower.set_pace(pace)
    rig.follower.follow(trajectory := rig.dash(), rig.sim.time)
    rig.run()
    now, soon, last = np.transpose(seen, (1, 0, 2))
    assert len(now) > 300
    np.testing.assert_allclose(soon[:-20, :2], now[20:, :2], atol=0.01)
    np.testing.assert_allclose(last - [*trajectory.end_pose, 0, 0], 0, atol=1e-9)


@pytest.mark.parametrize("delay, lag", [(1, 0.015), (2, 0.03), (7, 0.02)])
def test_it_learns_the_delay_and_the_lag(delay, lag):
    conditions = replace(named_conditions("ideal"), delay_ticks=delay, lag=lag)
    drive = Rig(conditions=conditions).at_full_speed().follower._drive[0][0]
    # The simulator draws its lag within a quarter of that.
    learnt = drive.delay * drive.tick + LAGS[drive.lag]
    assert learnt == pytest.approx(delay * drive.tick + lag, abs=lag / 4 + 0.003)


@pytest.mark.parametrize("seed", range(40))
def test_a_few_missed_commands_are_not_taken_for_a_long_lag(seed):
    rig = Rig(conditions=replace(named_conditions("standard"), missed_commands=0.15), seed=seed)
    spin = Pieces(replace(CLUB, yaw_accel=40.0), rig.sim.pose)
    spin.spin(0.3)
    rig.follower.follow(spin.trajectory().starting_at(rig.sim.time + 0.04), rig.sim.time)
    while rig.follower.busy:
        rig.tick()
        assert abs(rig.sim.truth[4]) < 7  # twice what the spin needs


def test_a_robot_that_is_found_to_be_behind_still_turns_in_the_right_place():
    rig = Rig().at_full_speed()
    rig.run(until=1.3)
    rig.sim._drive.body.y -= 0.05
    path = rig.follower.trajectory
    while rig.follower.busy:
        rig.tick()
        assert np.hypot(path.x - rig.sim.pose[0], path.y - rig.sim.pose[1]).min() < 0.01
    assert not rig.follower.fault


def test_a_stop_brakes_as_hard_as_grip_allows():
    rig = Rig().at_full_speed()
    where = rig.sim.pose
    rig.follower.stop(STOPPED)
    rig.run()
    assert (rig.command, rig.follower.fault) == ((0, 0), STOPPED)
    assert math.dist(rig.sim.pose[:2], where[:2]) < 1.05 * CLUB.speed**2 / (2 * CLUB.accel)


@pytest.mark.parametrize("silent", ["pose", "odometry"])
def test_silence_starts_the_braking_within_a_fifth_of_a_second(silent):
    rig = Rig().at_full_speed()
    rig.run(until=0.9, **{silent: False})
    assert f"{silent} is silent" in rig.follower.fault.text
    assert rig.sim.truth[3] < 0.95 * CLUB.speed
    rig.run(**{silent: False})
    assert rig.command == (0, 0)


def test_frozen_encoders_stop_it():
    rig = Rig().at_full_speed()
    frozen = rig.sim.odometry[:3]
    while rig.follower.busy and rig.sim.time < 5:
        rig.follower.observe_odometry(rig.sim.time, *frozen)
        rig.tick(odometry=False)
    assert "encoders" in rig.follower.fault.text
    assert rig.sim.time < 1.5


def test_a_push_stops_it():
    rig = Rig().at_full_speed()
    x, y, yaw = rig.sim.pose
    rig.sim.place((x + 0.04, y, yaw))
    rig.run()
    assert "off its line" in rig.follower.fault.text


def spoilt(table, row, column, value):
    table = table.copy()
    table[row, column] = value
    return table


@pytest.mark.parametrize(
    "spoil, cause",
    [
        (lambda table: spoilt(table, 9, X, math.nan), "finite"),
        (lambda table: spoilt(table, 9, T, 0.0), "times"),
        (lambda table: spoilt(table, 9, V, 2.0), "speed"),
        (lambda table: spoilt(table, 9, X, 1.0), "do not match"),
        (lambda table: Trajectory(table).slowed(1.2).table, "grip"),
        (lambda table: table[:40], "end at rest"),
        (lambda table: table[:1], "two samples"),
        (lambda table: table + np.array([0, 0.1, 0, 0, 0, 0]), "where the robot is"),
        (lambda table: table - np.array([0.5, 0, 0, 0, 0, 0]), "start"),
    ],
)
def test_it_refuses_what_it_cannot_drive(spoil, cause):
    rig = Rig()
    with pytest.raises(Refused, match=cause):
        rig.follower.follow(Trajectory(spoil(rig.dash().table)), rig.sim.time)
    rig.tick()
    assert rig.command == (0, 0)
