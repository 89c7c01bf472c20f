"""Faults of the sensors, the planner and the world, on the real nodes."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from micromouse_msgs.msg import Fault, RaceStatus
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Trigger

from micromouse.maze.walls import EAST, UNKNOWN, WALL, wall_index
from micromouse.resources import ROBOTS, find
from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED
from micromouse_testing.ros_rig import SHORT, Rig, quick_robot


def driving(ros, share=0.95, **options):
    rig = Rig(ros, **{"known": True, **options})
    ending = rig.race(runs=0)
    rig.until_fast(share)
    return rig, ending


def assert_reaches_the_goal(rig, ending=None):
    rig.until(lambda: rig.cell in rig.maze.goals or (ending and ending.done()), "the goal", 20)
    assert rig.cell in rig.maze.goals, ending.result().result.status.message
    rig.ros.call(Trigger, "motion/stop")
    rig.until_at_rest()
    rig.assert_unharmed()


@pytest.mark.slow
def test_a_planner_that_answers_half_a_second_late(ros):
    rig = Rig(ros, SHORT, hold_clock=0)
    planner, slow = rig.nodes["planner"], SingleThreadedExecutor(context=ros.context)
    ros.executor.remove_node(planner)
    slow.add_node(planner)
    ending, orders = rig.race(runs=0), rig.nodes["race"]._orders
    while rig.cell not in rig.maze.goals and rig.time < 20:
        rig.until(lambda: "planner" in orders.awaited(math.inf), "a request")
        rig.wait(0.5)
        for _ in range(30):  # all that has piled up
            slow.spin_once(0)
    slow.remove_node(planner)
    ros.executor.add_node(planner)
    rig.until_reported("race", "planner: answers late")
    assert_reaches_the_goal(rig, ending)


def test_a_planner_that_goes_away_and_comes_back(ros):
    rig, ending = driving(ros, 0.2, drawing=SHORT, known=False, spin=False)
    ros.remove(rig.nodes["planner"])
    rig.until_reported("race", "the robot waits for it")
    rig.until_at_rest()
    rig.wait(0.5)
    assert rig.speed == pytest.approx(0, abs=1e-3) and rig.cell not in rig.maze.goals
    rig.start("planner")
    assert_reaches_the_goal(rig, ending)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["odometry", "pose", "IR"])
def test_braking_begins_soon_after_silence_and_the_race_resumes(ros, source, monkeypatch):
    rig, ending = driving(ros, patience=1)
    silent_from, sound = rig.time, rig.sim.spoil
    if source == "odometry":
        rig.sim.spoil = lambda true: [replace(true, odometry=None)]
    elif source == "IR":
        rig.sim.spoil = lambda true: [replace(true, stamps=[], ranges=[])]
    else:
        monkeypatch.setattr(rig.nodes["mapper"]._estimates, "publish", lambda *_: None)
    rig.until_at_rest()
    assert 0 < rig.braking_began(silent_from) <= 0.2
    assert rig.cell not in rig.maze.goals
    rig.until_reported("motion", source)
    rig.sim.spoil = sound
    monkeypatch.undo()
    assert_reaches_the_goal(rig, ending)


@pytest.mark.slow
@pytest.mark.parametrize(
    "reading",
    [
        0.039,
        math.nan,
        math.inf,
        -math.inf,
        0.0,
        0.7,
    ],
)
def test_one_broken_sensor_is_reported_and_invents_no_wall(ros, reading):
    rig = Rig(ros, SHORT)
    assert rig.robot.sensors[0].name == "left"  # where the openings are
    rig.sim.spoil = lambda true: [replace(true, ranges=[reading, *true.ranges[1:]])]
    assert_reaches_the_goal(rig, rig.race(runs=0))
    rig.until_reported("mapper", "ir/left")


@pytest.mark.slow
def test_a_reversed_gyro_ends_the_race_after_the_opening_spin(ros):
    rig = Rig(ros, SHORT, conditions="gyro-reversed")
    hazards = ros.listen(Fault, "mapper/hazard", LATCHED)
    assert "the gyro's sign is reversed" in rig.status(rig.race()).message
    rig.until_reported("mapper", "hazard: the gyro's sign is reversed")
    assert hazards[-1].cause == Fault.MISWIRED and rig.cell == rig.maze.start
    rig.assert_unharmed()


@pytest.mark.slow
def test_a_race_ends_when_no_sensor_is_left_to_see_ahead(ros):
    rig, ending = driving(ros, 0.2, robot="tof", known=False)
    hazards, front = ros.listen(Fault, "mapper/hazard", LATCHED), rig.robot.sensors[1]
    rig.sim.spoil = lambda true: [replace(true, ranges=[true.ranges[0], math.nan, true.ranges[2]])]
    assert f"the sensor {front.name}" in rig.status(ending).message
    assert hazards[-1].cause == Fault.PART_FAILED
    rig.assert_unharmed()


@pytest.mark.slow
def test_a_sharp_sensor_that_is_too_near_does_not_erase_the_wall(ros):
    outboard = ros.folder / "lab.yaml"  # lab's own sensors are set too far in to get so near
    outboard.write_text(find("lab", ROBOTS).read_text().replace("y: 0.01", "y: 0.035"))
    rig = Rig(ros, SHORT, robot=str(outboard))
    rig.wait(1.0)
    left = rig.robot.sensors[0]
    assert left.folds_back and rig.map.lattice[2, 1] == WALL
    x, y, yaw = rig.simulator.pose
    room = (rig.robot.cell - rig.robot.wall - rig.robot.width) / 2
    for step in np.linspace(0, 0.7 * room, 20):
        rig.simulator.place((x, y + step, yaw))
        rig.wait(0.06)
    gap = rig.robot.cell - rig.robot.wall / 2 - rig.simulator.pose[1] - left.y
    assert gap < left.min_range < rig.simulator.ranges[0]
    rig.wait(2.0)
    assert rig.map.lattice[2, 1] == WALL


def assert_pose_kept_to_the_truth(rig, poses, clock_offset=lambda stamp: 0.0):
    t, x, y = np.transpose(rig.sim.path)[:3]
    for pose in poses:
        stamp, place = convert.seconds(pose.header.stamp), pose.pose.position
        time = stamp + clock_offset(stamp)
        assert math.dist((place.x, place.y), (np.interp(time, t, x), np.interp(time, t, y))) < 0.015


@pytest.mark.slow
def test_readings_that_come_late_twice_or_out_of_order(ros):
    rig, past, dice = Rig(ros, SHORT), [], random.Random(1)
    poses = ros.listen(PoseStamped, "pose")

    def shuffle(true):
        past.append(true)
        late, older = past[max(len(past) - 3, 0)], dice.choice(past[-8:])
        return [replace(true, stamps=late.stamps, ranges=late.ranges), older]

    rig.sim.spoil = shuffle
    assert_reaches_the_goal(rig, rig.race(runs=0))
    stamps = [convert.seconds(pose.header.stamp) for pose in poses]
    assert len(stamps) > 50 and (np.diff(stamps) > 0).all()
    assert_pose_kept_to_the_truth(rig, poses)


@pytest.mark.slow
def test_the_clock_jumps_back(ros):
    rig = Rig(ros, known=True, patience=1)
    poses = ros.listen(PoseStamped, "pose")
    rig.sim.clock_offset = 100.0
    ending = rig.race(runs=0)
    rig.until_fast()
    rig.sim.clock_offset = 50.0
    assert "the clock jumped" in rig.status(ending).message
    rig.until_at_rest()
    rig.assert_unharmed()
    assert_pose_kept_to_the_truth(rig, poses, lambda stamp: -50.0 * (stamp // 50))
    assert_reaches_the_goal(rig, rig.race(runs=0))


def frozen_encoders(rig):
    still = (*rig.simulator.odometry[:3], 0.0, 0.0)
    return lambda true: [replace(true, odometry=still)]


def lifted(rig):
    return lambda true: [replace(true, ranges=[math.inf] * len(true.ranges))]


def blocked(rig):
    """The robot is held where it is, and its wheels stall."""
    place, stalled = rig.simulator.pose, frozen_encoders(rig)
    return lambda true: rig.simulator.place(place) or stalled(true)


def pushed(rig):
    """Knocked askew, faster than the gyro can follow."""
    rig.simulator._drive.body.yaw += 0.6
    return lambda true: [true]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mishap", "word"),
    [(frozen_encoders, "frozen"), (lifted, "lifted"), (blocked, "blocked"), (pushed, "pushed")],
)
def test_a_mishap_stops_the_robot_and_it_says_why(ros, mishap, word):
    speed = 0.15 if mishap is pushed else 0.8  # askew at speed, no robot could miss the wall
    rig, _ = driving(ros, 0.3, robot=quick_robot(ros.folder, speed=speed))
    rig.sim.spoil = mishap(rig)
    rig.until_reported("motion", word, 1.5)
    rig.until(lambda: rig.sim.commands[-1][1:] == (0, 0), "a zero command", 1.0)
    rig.assert_unharmed()


@pytest.mark.slow
def test_a_nudge_of_three_centimetres_is_seen_and_steered_out(ros):
    rig, ending = driving(ros, 0.3)
    poses = ros.listen(PoseStamped, "pose")
    rig.simulator._drive.body.y += 0.03
    assert_reaches_the_goal(rig, ending)
    assert poses[-1].pose.position.y == pytest.approx(rig.simulator.pose[1], abs=0.005)


@pytest.mark.slow
def test_an_obstacle_on_a_speed_run(ros):
    rig = Rig(ros, known=True)
    lattice = rig.maze.lattice.copy()
    lattice[wall_index((1, 0), EAST)] = WALL
    statuses = ros.listen(RaceStatus, "race/status")
    rig.race()
    rig.until(lambda: statuses and statuses[-1].phase == "speed run", "the speed run", 20)
    rig.until_fast(0.1)
    rig.simulator.rebuild(replace(rig.maze, lattice=lattice))
    rig.until_reported("motion", "braked", 1.0)
    rig.until_at_rest()
    assert rig.simulator.contacts == 0 and rig.cell in [(0, 0), (1, 0)]


@pytest.mark.slow
def test_one_call_restarts_a_robot_that_was_carried_back(ros):
    rig = Rig(ros, SHORT)
    ending = rig.race(runs=0)
    rig.until(lambda: rig.cell == (2, 0), "the third cell")
    ros.call(Trigger, "motion/stop")
    assert not (first := rig.status(ending)).finished
    before, statuses = rig.map.lattice, ros.listen(RaceStatus, "race/status", LATCHED)
    ros.call(Trigger, "sim/carry_back")
    assert ros.call(Trigger, "race/restart").success
    rig.until_fast(0.1)
    assert rig.cell == rig.maze.start
    assert (rig.map.lattice == before)[before != UNKNOWN].all()
    assert_reaches_the_goal(rig)
    assert statuses[-1].elapsed > first.elapsed and statuses[-1].search_moves > 3


@pytest.mark.slow
def test_two_robots_in_two_namespaces_do_not_disturb_each_other(ros):
    red, blue = Rig(ros, SHORT, namespace="red"), Rig(ros, namespace="blue", robot="lab")
    red.race(runs=0), blue.race(runs=0)
    blue.until_fast(0.2)
    ros.call(Trigger, "blue/motion/stop")
    red.until(lambda: max(x for _, x, *_ in red.sim.path) > 3 * 0.18, "red to reach its goal")
    blue.until_at_rest()
    blue.assert_unharmed()
    assert red.simulator.contacts == 0 and (red.map.width, blue.map.width) == (4, 8)
    shared = {name for name, _ in ros.node.get_topic_names_and_types()}
    shared = {name for name in shared if not name.startswith(("/red/", "/blue/"))}
    assert shared <= {"/diagnostics", "/parameter_events", "/rosout"}
