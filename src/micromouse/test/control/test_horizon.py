"""A simulated base that goes on by the follower's last horizon."""

import numpy as np
import pytest

from micromouse import fastest_trajectory, load_maze, load_robot
from micromouse.control.follower import Follower
from micromouse.control.horizon import AFTER, HOLD, MOST_KNOTS, SPEED, YAW_RATE
from micromouse.faults import Cause
from micromouse.sim.simulator import Simulator
from micromouse.trajectory.trajectory import Trajectory

MAZE = load_maze("small-1")


class Run:
    def __init__(self, name):
        self.robot = robot = load_robot(name)
        self.plan = fastest_trajectory(MAZE, robot).starting_at(0.05)
        self.simulator, self.follower = Simulator(MAZE, robot, "ideal"), Follower(robot)
        self.observe()
        self.follower.follow(self.plan, 0.0)
        self.horizon = self.follower.horizon()

    def observe(self):
        self.follower.observe_odometry(self.simulator.time, *self.simulator.odometry[:3])
        self.follower.observe_pose(self.simulator.time, *self.simulator.pose)

    def drive(self, until, ask=True):
        while self.simulator.time < until:
            self.follower.resume(self.horizon, self.simulator.time)
            self.observe()
            command = self.follower.command(self.simulator.time)
            if ask:
                self.horizon = self.follower.horizon()
                assert tuple(self.horizon.knots[0, 1:3]) == command
            self.simulator.step(*command)

    def coast(self, seconds):
        end, knots = self.simulator.time + seconds, self.horizon.knots
        while self.simulator.time < end:
            after = self.simulator.time - self.horizon.time
            self.simulator.step(
                *(np.interp(after, knots[:, AFTER], knots[:, n]) for n in (SPEED, YAW_RATE))
            )

    @property
    def off_line(self):
        x, y, _ = self.simulator.pose
        return np.hypot(self.plan.x - x, self.plan.y - y).min()


@pytest.mark.long
@pytest.mark.parametrize("name", ["ukmarsbot", "tof", "club"])
@pytest.mark.parametrize("share", [0.1, 0.3, 0.5, 0.7, 0.95])
def test_a_horizon_stops_on_the_line_and_the_follower_goes_on_from_there(name, share):
    run = Run(name)
    run.drive(share * run.plan.duration)
    knots = run.horizon.knots
    assert len(knots) <= MOST_KNOTS and (np.diff(knots[:, AFTER]) > 0).all()
    run.coast(knots[-1, AFTER] + 0.1)
    assert run.simulator.truth[3:] == pytest.approx((0, 0), abs=1e-6)
    assert run.off_line < 0.006
    run.drive(run.plan.duration + 3)
    assert not (run.follower.busy or run.follower.fault or run.simulator.contacts)
    assert run.simulator.pose[:2] == pytest.approx(run.plan.end_pose[:2], abs=0.003)


@pytest.mark.parametrize("share", [0.2, 0.4, 0.6])
def test_a_short_gap_costs_nothing(share):
    run = Run("ukmarsbot")
    run.drive(share * run.plan.duration)
    before = run.follower.behind
    run.coast(0.8 * HOLD)
    run.drive(run.simulator.time + 0.2)
    assert run.follower.behind - before == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize(("gap", "stops"), [(0.02, False), (0.25, True)])
def test_if_a_gap_hides_a_change_of_plan_it_stops_on_the_old_one(gap, stops):
    run = Run("tof")
    run.drive(0.2)
    kept = Trajectory(run.plan.table[run.plan.t < 0.26])
    _, x, y, yaw, v, _ = kept.table[-1]
    t = np.linspace(0, v / run.robot.accel, 50)
    slowing = v - run.robot.accel * t
    ahead = y + (v + slowing) / 2 * t
    stop = Trajectory.from_columns(t, x + 0 * t, ahead, yaw + 0 * t, slowing, 0 * t)
    run.follower.follow(kept.then(stop), run.simulator.time)
    run.coast(gap)
    run.drive(2.0)
    assert not run.follower.busy and run.off_line < 0.003
    assert run.follower.fault.cause is (Cause.ODOMETRY_SILENT if stops else Cause.NONE)
    assert (run.simulator.pose[1] > ahead[-1] + 0.01) == stops


def test_asking_for_horizons_changes_nothing():
    asked, unasked = Run("tof"), Run("tof")
    asked.drive(2.0)
    unasked.drive(2.0, ask=False)
    assert asked.simulator.truth == unasked.simulator.truth


def test_a_base_that_never_heard_of_a_trajectory_starts_it_late():
    run = Run("ukmarsbot")
    run.drive(0.01, ask=False)
    run.coast(0.5)
    run.drive(run.plan.duration + 2)
    assert not (run.follower.busy or run.follower.fault or run.simulator.contacts)
