"""What users ask of the mapper, motion and the race."""

import math
import time

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist
from micromouse_msgs.action import FollowTrajectory, Race
from micromouse_msgs.msg import MotionState, RaceStatus
from micromouse_msgs.srv import MapFile, Plan
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from micromouse.exploration.navigator import Navigator
from micromouse.maze.walls import UNKNOWN
from micromouse.ros import libraries
from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED
from micromouse.ros.nodes.motion import MotionNode
from micromouse.trajectory.trajectory import Trajectory
from micromouse_testing import ros_harness
from micromouse_testing.ros_rig import SHORT, Rig

Result = FollowTrajectory.Result


def dash(distance, seconds):
    """East from the middle of the start cell, from rest to rest."""
    t = np.linspace(0, seconds, 101)
    phase, still = math.tau * t / seconds, np.zeros_like(t)
    x = 0.09 + distance * (phase - np.sin(phase)) / math.tau
    v = distance / seconds * (1 - np.cos(phase))
    return Trajectory.from_columns(t, x, still + 0.09, still, v, still)


def follow(rig, trajectory, frame=""):
    message = convert.trajectory_message(Header(frame_id=frame), trajectory)
    goal = rig.ros.send_goal(FollowTrajectory, "motion/follow", trajectory=message)
    return rig.ros.result(goal.get_result_async()).result


def test_motion_refuses_bad_trajectories_and_follows_a_good_one(ros):
    rig = Rig(ros, SHORT, enable_stamped_cmd_vel=False)
    twists = ros.listen(Twist, "cmd_vel")
    rig.wait(0.3)
    holed = dash(0.18, 0.8)
    holed.table[50, 1] = math.nan
    elsewhere = Trajectory(dash(0.18, 0.8).table + np.array([0, 0.18, 0, 0, 0, 0]))
    for trajectory, frame, cause in [
        (holed, "", "not a finite number"),
        (dash(0.5, 0.4), "", "exceeds"),
        (Trajectory(dash(0.18, 0.8).table[:50]), "", "does not end at rest"),
        (elsewhere, "", "does not start where"),
        (dash(0.18, 0.8), "odom", "frame"),
        (None, "", "empty"),
    ]:
        result = follow(rig, trajectory, frame)
        assert result.outcome == Result.REFUSED and cause in result.message
        rig.until_reported("motion", cause)
    assert not twists
    assert follow(rig, dash(0.18, 0.8)).outcome == Result.ARRIVED
    rig.until_at_rest()
    assert rig.simulator.pose[0] == pytest.approx(0.27, abs=0.008)
    assert max(twist.linear.x for twist in twists) > 0.4 and twists[-1] == Twist()


def test_a_lowered_pace_is_on_diagnostics_and_its_drift_stays_out_of_the_log(ros, capfd):
    governor = ros.host(MotionNode)._supervisor.governor
    for now, share in (0.0, "65%"), (1.0, "57%"):
        governor.back_off(now, "the wheels skid")
        ros.wait_for_report("motion", f"pace: is down to {share}: the wheels skid")
    assert capfd.readouterr().err.count("is down to") == 1


def test_the_other_type_of_cmd_vel_is_reported(ros):
    ros.host(MotionNode, enable_stamped_cmd_vel=False)
    ros.start("sim")
    ros.wait_for_report("motion", "is Twist here, but sim has it as TwistStamped")


@pytest.mark.slow
def test_the_nodes_run_on_the_plain_executor_of_early_jazzy(tmp_path, monkeypatch):
    monkeypatch.setattr(ros_harness, "Executor", SingleThreadedExecutor)
    with ros_harness.Ros(tmp_path) as ros:
        rig = Rig(ros, SHORT)
        rig.wait(0.06)
        assert follow(rig, dash(0.01, 0.2)).outcome == Result.ARRIVED
        assert rig.sim.path[-1][1] - rig.sim.path[0][1] == pytest.approx(0.01, abs=0.004)


def test_a_goal_from_rviz_is_driven_to(ros):
    rig = Rig(ros, SHORT)
    statuses = ros.listen(RaceStatus, "race/status", LATCHED)
    goals = ros.node.create_publisher(PoseStamped, "goal_pose", 1)
    refusals = ros.listen(MarkerArray, "markers/refusal")
    ros.wait_until(lambda: rig.time and goals.get_subscription_count() == 2, "discovery")
    goals.publish(convert.pose_message(convert.header(0.0, "map"), -1, 0, 0))
    rig.until_reported("race", "outside the maze")
    assert "outside the maze" in ros.wait_until(lambda: refusals)[0].markers[1].text
    goals.publish(convert.pose_message(convert.header(0.0, "map"), 0.3, 0.3, 0))
    rig.until(lambda: statuses and not statuses[-1].running, "arrival")
    assert statuses[-1].message == "arrived" and rig.cell == (1, 1)
    rig.assert_unharmed()


@pytest.mark.slow
def test_a_half_explored_map_is_saved_loaded_and_raced_on(ros, tmp_path):
    rig, path = Rig(ros, SHORT), str(tmp_path / "carte é.yaml")
    refused = ros.result(ros.send_goal(Race, "race", explorer="psychic").get_result_async())
    assert "unknown explorer" in refused.result.status.message
    ending = rig.race()
    rig.until(lambda: rig.cell == (1, 0), "the second cell")
    second = ros.result(ros.send_goal(Race, "race").get_result_async())
    assert "under way" in second.result.status.message
    assert "moving" in ros.call(Trigger, "mapper/reset").message
    ros.call(Trigger, "motion/stop")
    rig.status(ending)
    rig.wait(0.5)
    assert ros.call(MapFile, "mapper/save", path=path).success
    saved = rig.map
    assert (saved.lattice == UNKNOWN).any() and saved != rig.maze.unexplored()
    assert not ros.call(MapFile, "mapper/save", path=str(tmp_path / "no" / "such.yaml")).success
    assert "not at the start" in ros.call(MapFile, "mapper/load", path=path).message

    ros.call(Trigger, "sim/carry_back")
    assert ros.call(Trigger, "mapper/reset").success
    rig.until(lambda: rig.maze.unexplored() in rig.maps[1:], "an empty map")
    assert "no such file" in ros.call(MapFile, "mapper/load", path="nowhere.yaml").message
    seen = len(rig.maps)
    assert ros.call(MapFile, "mapper/load", path=path).success
    rig.until(lambda: saved in rig.maps[seen:], "the saved map")
    rig.race()
    rig.until(lambda: rig.cell in rig.maze.goals, "the goal")
    assert rig.simulator.contacts == 0


@pytest.mark.slow
def test_the_everyday_calls_in_their_order_touch_no_wall(ros, tmp_path):
    rig = Rig(ros, SHORT)
    statuses = ros.listen(RaceStatus, "race/status", LATCHED)
    assert rig.status(rig.race(runs=1)).finished
    assert ros.call(Trigger, "motion/stop").success
    rig.wait(0.5)
    ros.call(Trigger, "race/restart")  # though nobody has carried the robot back from the goal
    place = rig.simulator.pose
    rig.wait(2.0)
    assert rig.simulator.pose == pytest.approx(place, abs=2e-3)
    assert "start" in statuses[-1].message and statuses[-1].message != "starting"
    rig.assert_unharmed()

    ros.call(Trigger, "sim/carry_back")
    assert ros.call(Trigger, "race/restart").success
    rig.until(lambda: rig.cell in rig.maze.goals, "the goal")
    assert ros.call(MapFile, "mapper/save", path=str(tmp_path / "maze.yaml")).success
    assert rig.simulator.contacts == 0


def test_odometry_and_the_estimate_carry_covariances(ros):
    rig = Rig(ros, SHORT, spin=False)
    odometry = ros.listen(Odometry, "odom")
    estimates = ros.listen(PoseWithCovarianceStamped, "pose_with_covariance")
    beliefs, states = (
        ros.listen(OccupancyGrid, "mapper/beliefs"),
        ros.listen(MotionState, "motion/state"),
    )
    rig.race()
    rig.until(lambda: rig.cell == (2, 0), "the third cell")
    assert 0 < odometry[0].pose.covariance[35] < odometry[-1].pose.covariance[35]
    assert odometry[-1].twist.covariance[0] > 0
    deviations = np.sqrt(estimates[-1].pose.covariance[[0, 7, 35]])
    assert (deviations > 0).all() and (deviations < (0.02, 0.02, 0.1)).all()
    assert convert.read_grid(beliefs[-1]).data[2, 1] > 95  # the wall beside the start
    assert math.isnan(states[0].reference_x)
    assert states[-1].reference_x == pytest.approx(states[-1].x, abs=0.03)


@pytest.mark.slow
def test_lock_step_gives_the_same_path_however_slow_the_planner(tmp_path, monkeypatch):
    def path(delay, composed):
        monkeypatch.setattr(Navigator, "plan", lambda *given: time.sleep(delay) or plan(*given))
        with ros_harness.Ros(tmp_path) as ros:
            rig = Rig(ros, SHORT, autostart=True, seed=3, patience=60, composed=composed)
            rig.wait(2.5)
            return rig.sim.path[:125]

    plan = Navigator.plan
    quick = path(0.0, True)
    assert quick == path(0.3, False) and quick[-1][1] - quick[0][1] > 0.05


def test_an_exception_in_a_service_goes_to_its_caller(ros, monkeypatch):
    """As from a library that is too old."""

    def broken(*_):
        raise AttributeError("has_transparency_data")

    monkeypatch.setitem(libraries.LEAST_VERSIONS, "Pillow", "999.0")
    rig = Rig(ros, SHORT, known=True)
    rig.wait(0.5)
    monkeypatch.setattr("micromouse.ros.nodes.mapper.load_maze", broken)
    monkeypatch.setattr("micromouse.ros.nodes.planner.plan_to_pose", broken)
    loaded, planned = (
        ros.call(MapFile, "mapper/load", path="a.yaml"),
        ros.call(Plan, "planner/plan"),
    )
    assert not loaded.success and planned.outcome == planned.GAVE_UP
    for answer in loaded, planned:
        assert answer.message.startswith("AttributeError: has_transparency_data; ")
        assert "999.0 or later is needed" in answer.message
    assert ros.call(Trigger, "mapper/reset").success
