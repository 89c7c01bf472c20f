"""The nodes and `Stack` are one program, and motion can also be fed by somebody else's nodes."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from micromouse_msgs import msg
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64

from micromouse import Stack
from micromouse.estimate import Estimate, Wheels
from micromouse.exploration.navigator import Navigator
from micromouse.faults import Cause, Fault
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.estimate import estimate_message, read_estimate
from micromouse.ros.nodes.motion import MotionNode
from micromouse.ros.topics import Topics
from micromouse.sim.simulator import Simulator
from micromouse_testing.ros_rig import Rig

SEED = 3
ZIGZAG = """
o---o---o---o
|   |     G |
o---o   o---o
| S         |
o---o---o---o
"""
EITHER_WAY = pytest.mark.parametrize(
    "composed", [True, pytest.param(False, marks=pytest.mark.slow)], ids=["calls", "messages"]
)


def race_through_stack(maze, robot):
    """With the readings rounded as messages round them. Returns the true path too."""
    sim, stack = Simulator(maze, robot, seed=SEED), Stack(maze.unexplored(), robot, 1, "practice")
    limits = np.float32([(each.min_range, each.max_range) for each in robot.sensors]).tolist()
    command, path = (0.0, 0.0), []
    while not stack.done:
        sim.step(*command)
        path.append((sim.time, *sim.truth))
        x, y, yaw, *_ = sim.odometry
        stamps = [convert.stamped(stamp) if stamp > -np.inf else stamp for stamp in sim.stamps]
        ranges = np.float32(sim.ranges).tolist()
        ranges = [convert.rep_117(r, *limit) for r, limit in zip(ranges, limits, strict=True)]
        wheels = x, y, convert.oriented(yaw)
        command = stack.step(convert.stamped(sim.time), wheels, sim.yaw_rate, stamps, ranges)
    return stack, np.array(path)


def has_a_bend(trajectory):
    """Corners are taken at one speed, and spins at none."""
    is_turning = (trajectory.w[1:] != 0) & (trajectory.w[:-1] != 0)
    return np.abs(np.diff(trajectory.v))[is_turning].sum() > 0.02


@EITHER_WAY
def test_one_seed_gives_the_same_race_through_the_nodes_and_through_stack(
    ros, composed, monkeypatch
):
    requests, legs, plan = [], [], Navigator.plan

    def noted(navigator, request):
        requests.append((request.task, request.trail, request.maze))
        legs.append(plan(navigator, request))
        return legs[-1]

    rig = Rig(ros, ZIGZAG, composed=composed, proven=False, seed=SEED)
    monkeypatch.setattr(Navigator, "plan", noted)
    status = rig.status(rig.race())
    assert status.finished, status.message
    searching = [leg.trajectory for leg, asked in zip(legs, requests, strict=True) if asked[1]]
    assert any(map(has_a_bend, filter(None, searching)))

    through_nodes = requests.copy()
    requests.clear()
    stack, path = race_through_stack(rig.maze, rig.robot)
    assert requests == through_nodes and stack.maze == rig.map
    np.testing.assert_allclose(rig.sim.path[: len(path)], path, rtol=0, atol=1e-6)
    assert status.run_times == pytest.approx([run.time for run in stack.race.stopwatch.runs])


@EITHER_WAY
def test_motion_is_told_why_the_race_halts_it(ros, composed):
    rig = Rig(ros, known=True, composed=composed, spin=False)
    states = ros.listen(msg.MotionState, "motion/state")
    rig.race()
    rig.until(lambda: rig.speed > 0.3, "speed")
    reason = Fault(Cause.WALL_APPEARED, "a wall")
    rig.nodes["race"]._orders.halt(reason)
    rig.until(lambda: states[-1].fault, "the brakes")
    assert (states[-1].fault_cause, states[-1].fault) == reason


def test_an_estimate_comes_back_whole():
    wheels = Wheels(*np.linspace(0.1, 0.9, len(Wheels._fields)))
    estimate = Estimate(1.25, (0.1, 0.2, 7.0), 0.003, Fault(Cause.LOST, "lost"), wheels, 0.4)
    assert not any(getattr(estimate, k) == v for k, v in Estimate._field_defaults.items())
    assert read_estimate(estimate_message((1.5, estimate), "map")) == (1.5, estimate)


@pytest.mark.parametrize("pose_topic", ["pose", "mocap"])
def test_motion_can_be_fed_a_plain_pose_a_hazard_and_an_uncertainty(ros, pose_topic):
    """By a user's own localiser; where `pose` is remapped, beside the bundled mapper."""
    topics, states = Topics(), []
    names = "/clock", "odom", pose_topic, "mapper/hazard", "mapper/uncertainty", "pose/estimate"
    kinds = Clock, Odometry, PoseStamped, msg.Fault, Float64, msg.Estimate
    clock, odometry, pose, hazard, uncertainty, mappers = (
        topics.outlet(ros.node, kind, name, 1) for kind, name in zip(kinds, names, strict=True)
    )
    ros.host(MotionNode, remap={"pose": pose_topic}, topics=topics, use_sim_time=True)
    topics.listen(ros.node, msg.MotionState, "motion/state", states.append, 1)
    hazard.send(msg.Fault(cause=int(Cause.OBSTACLE), text="a cat"))
    uncertainty.send(Float64(data=0.004))
    clock.send(1.0)
    odometry.send((1.0, 0.0, 0.0, 0.0, 0.0, 0.0))
    if pose_topic != "pose":
        mappers.send((1.0, Estimate(1.0, (0.5, 0.5, 0.0))))
    pose.send((1.0, 0.09, 0.27, 1.0))
    (state,) = states
    assert state.pose == (0.09, 0.27, 1.0)
    assert (state.status.hazard.text, state.status.uncertainty) == ("a cat", 0.004)


def test_a_second_publisher_of_pose_is_heard_beside_the_mapper(ros):
    rig = Rig(ros, composed=False, absent=["race"], lock_step=False, real_time_factor=1.0)
    states = ros.listen(msg.MotionState, "motion/state")
    own = ros.node.create_publisher(PoseStamped, "pose", 1)

    def answer(state):
        later = convert.seconds(state.header.stamp) + 0.015
        own.publish(convert.pose_message(convert.header(later, "map"), 0.1, 0.2, 0.0))

    ros.node.create_subscription(Odometry, "odom", answer, 1)
    rig.until(lambda: any((state.x, state.y) == (0.1, 0.2) for state in states[-5:]), "that pose")
