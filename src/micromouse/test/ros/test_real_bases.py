"""What real bases do that the simulator does not."""

import math
from dataclasses import replace

import pytest
import rclpy
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from micromouse_msgs.msg import MotionState, RaceStatus
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Range
from std_srvs.srv import SetBool

from micromouse import load_maze, load_robot
from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED
from micromouse.ros.nodes.mapper import MapperNode
from micromouse.ros.nodes.motion import MotionNode
from micromouse.ros.nodes.sim import SimNode
from micromouse.ros.nodes.watchdog import WatchdogNode
from micromouse.ros.real_bases import base_beside_simulator
from micromouse.ros.topics import Topics
from micromouse_testing.ros_rig import NODES, SHORT, Rig, quick_robot


def assert_races(rig):
    status = rig.status(rig.race())
    assert status.finished and len(status.run_times) == 2, status.message
    rig.until_at_rest()
    rig.assert_unharmed()


@pytest.mark.parametrize(
    ("source", "offset", "words"),
    [
        ("odom", -0.15, "odom is stamped 0.15 s behind"),
        ("odom", 0.2, "odom is stamped 0.20 s ahead"),
        ("ir", 30.0, "ir/left is stamped 30.00 s ahead"),
    ],
)
def test_stamps_that_are_off_the_clock_are_named(ros, source, offset, words):
    rig = Rig(ros, SHORT)
    rig.sim.clock_offset = 100.0
    statuses = ros.listen(RaceStatus, "race/status", LATCHED)

    def shifted(true):
        time = true.time + offset * (source == "odom")
        return [replace(true, time=time, stamps=[true.time + offset] * len(true.stamps))]

    rig.sim.spoil = shifted
    rig.until_reported("mapper", f"hazard: {words[:15]}")
    rig.race()
    rig.until(lambda: statuses and words in statuses[-1].message, "the race to say why")
    rig.wait(0.5)
    assert not any(v or w for _, v, w in rig.sim.commands)


@pytest.mark.slow
@pytest.mark.parametrize("beyond", [0.0, 0.002])
def test_the_longest_range_or_a_little_more_is_no_return(ros, beyond):
    rig = Rig(ros, SHORT)
    most = rig.robot.sensors[0].max_range + beyond
    rig.sim.spoil = lambda true: [replace(true, ranges=[min(r, most) for r in true.ranges])]
    assert_races(rig)
    assert not [status for status in ros.diagnostics if "ir/" in status.message]


@pytest.mark.slow
def test_odometry_that_arrives_50_ms_late_with_true_stamps(ros):
    rig, past = Rig(ros, SHORT, robot="club"), []

    def late(true):
        past.append(true)
        old = past[max(len(past) - 6, 0)]
        return [replace(old, stamps=true.stamps, ranges=true.ranges)]

    rig.sim.spoil = late
    assert_races(rig)


@pytest.mark.slow
@pytest.mark.parametrize(("base", "described"), [(50.0, 100.0), (100.0, 50.0)])
def test_odometry_at_another_rate_than_the_control_rate(ros, base, described):
    rig = Rig(
        ros, SHORT, robot=quick_robot(ros.folder, described), base=quick_robot(ros.folder, base)
    )
    assert_races(rig)


@pytest.mark.slow
def test_a_hand_before_the_front_sensor_starts_the_race(ros):
    rig = Rig(ros, SHORT, hand_start=True)
    ahead = [abs(sensor.yaw) < 0.3 for sensor in rig.robot.sensors]
    rig.wait(1.5)
    sound, rig.sim.spoil = (
        rig.sim.spoil,
        lambda true: [
            replace(
                true, ranges=[0.03 if a else r for a, r in zip(ahead, true.ranges, strict=True)]
            )
        ],
    )
    rig.wait(0.6)
    rig.sim.spoil = sound
    rig.wait(0.9)
    assert not rig.sim.commands
    rig.until(lambda: rig.cell in rig.maze.goals, "the goal")
    assert rig.simulator.contacts == 0


def test_a_base_with_another_frame_is_told_what_to_set(ros):
    ros.host(MapperNode)
    wheels = ros.node.create_publisher(Odometry, "odom", 1)
    ros.wait_until(wheels.get_subscription_count, "the mapper")
    wheels.publish(Odometry(child_frame_id="base_footprint"))
    ros.wait_for_report("mapper", "set base_frame to base_footprint")


def test_the_watchdog_stops_a_base_whose_commands_cease(ros):
    watchdog = ros.host(WatchdogNode, use_sim_time=True)
    commands = ros.listen(TwistStamped, "cmd_vel")
    motion, forward = ros.node.create_publisher(TwistStamped, "cmd_vel", 1), TwistStamped()
    forward.twist.linear.x = 0.3
    ros.wait_until(lambda: motion.get_subscription_count() == 2, "the watchdog")
    motion.publish(forward)
    ros.wait_until(lambda: not watchdog.settled(), "the command")

    def speeds_at(time):
        watchdog.set_simulated_time(time)
        seen = len(ros.diagnostics)
        ros.wait_until(lambda: len(ros.diagnostics) > seen + 1, "a second to pass")
        return [command.twist.linear.x for command in commands]

    assert speeds_at(0.15) == [0.3]
    speeds_at(0.2)
    ros.wait_until(watchdog.settled, "the zeros")
    assert set(speeds_at(9.0)[1:]) == {0.0} and len(commands) <= 6  # and the topic is free again
    assert math.isclose(convert.seconds(commands[1].header.stamp), 0.2)


def test_the_watchdog_switches_the_motors_on_and_at_the_end_off(ros):
    switched = []

    def switch(request, _):
        switched.append(request.data)
        return SetBool.Response(success=True)

    watchdog = ros.start("watchdog", motor_power="motor_power")
    ros.wait_for_report("watchdog", "waiting for")
    ros.node.create_service(SetBool, "motor_power", switch)
    ros.wait_until(lambda: "all right now" in watchdog.log, "power")
    watchdog.signal()
    ros.wait_until(lambda: watchdog.status is not None, "exit")
    assert switched == [True, False] and watchdog.status == 0


@pytest.mark.parametrize("odometry", ["odom", "wheels/odom"])
def test_a_simulation_ends_rather_than_drive_a_real_base(ros, odometry):
    base, speeds = ros.add(rclpy.create_node("wheels", context=ros.context)), []
    base.create_publisher(Odometry, odometry, 1)
    base.create_subscription(TwistStamped, "cmd_vel", lambda m: speeds.append(m.twist), 100)
    stack = ros.start_stack(load_maze("small-1"), composed=True, use_sim_time=True, autostart=True)
    stack["stack"].may_exit = True
    ros.host(SimNode, maze="small-1")
    assert ros.wait_until(lambda: stack["stack"].status, "exit") == 2
    assert "error: the node wheels may be a real robot" in stack["stack"].log
    assert all(speed == Twist() for speed in speeds)


@pytest.mark.slow
def test_a_base_that_appears_under_way_is_not_driven(ros):
    stack = ros.start_stack(load_maze("small-1"), composed=True, use_sim_time=True, autostart=True)
    stack["stack"].may_exit = True
    simulated, speeds = ros.listen(TwistStamped, "cmd_vel"), []
    ros.host(SimNode, maze="small-1")
    ros.wait_until(lambda: simulated and simulated[-1].twist.linear.x > 0.1, "speed")
    base = ros.add(rclpy.create_node("wheels", context=ros.context))
    base.create_publisher(Odometry, "odom", 1)
    base.create_subscription(TwistStamped, "cmd_vel", lambda m: speeds.append(m.twist), 100)
    assert ros.wait_until(lambda: stack["stack"].status, "exit") == 2
    assert all(speed == Twist() for speed in speeds)


def test_a_node_that_passes_a_simulators_odometry_on_is_no_real_base(ros):
    ros.host(SimNode, remap={"odom": "raw"}, maze="small-1")
    ros.node.create_publisher(Odometry, "odom", 1)
    ros.listen(TwistStamped, "cmd_vel")
    ros.wait_for_report("sim", "OK")
    assert not base_beside_simulator(ros.node)
    ros.add(rclpy.create_node("wheels", context=ros.context)).create_publisher(Odometry, "odom", 1)
    ros.wait_until(lambda: base_beside_simulator(ros.node), "the second source")


def test_a_pose_that_came_half_a_tick_late_does_not_cost_the_next_its_tick(ros):
    """As in Gazebo, whose clock moves twice in a tick."""
    topics = Topics()
    clock, odometry, pose = (
        topics.outlet(ros.node, kind, name, 1)
        for kind, name in ((Clock, "/clock"), (Odometry, "odom"), (PoseStamped, "pose"))
    )
    ros.host(MotionNode, topics=topics, use_sim_time=True)
    ticks = []
    topics.listen(ros.node, MotionState, "motion/state", lambda state: ticks.append(state.time), 1)
    for stamp, now in (1.0, 1.0), (1.01, 1.015), (1.02, 1.02), (1.025, 1.025), (1.03, 1.03):
        clock.send(now)
        odometry.send((stamp, 0.0, 0.0, 0.0, 0.0, 0.0))
        pose.send((stamp, 0.09, 0.09, 0.0))
    assert ticks == [1.0, 1.015, 1.02, 1.03]


def test_readings_that_piled_up_during_start_up_raise_no_alarm(ros):
    """The base is up first, as ros2_control is."""
    robot = load_robot("tof")
    wheels = ros.node.create_publisher(Odometry, "odom", 10)
    sensors = [ros.node.create_publisher(Range, f"ir/{each.name}", 10) for each in robot.sensors]
    topics, ticks = Topics(deferred=True), []
    node = MapperNode(
        topics=topics, context=ros.context, parameter_overrides=[Parameter("robot", value="tof")]
    )
    topics.listen(node, PoseStamped, "pose", lambda pose: ticks.append(pose[0]), 1)

    def publish(time):
        for sensor in sensors:
            sensor.publish(Range(header=convert.header(time), range=0.054, max_range=1.0))
        wheels.publish(Odometry(header=convert.header(time)))

    for tick in range(20):
        publish(100 + tick / 100)
    topics.subscribe()
    ros.add(node)
    ros.wait_until(lambda: all(each.get_subscription_count() for each in sensors), "the mapper")
    publish(100.2)
    assert ros.wait_until(lambda: ticks, "a tick") == [100.2]
    ros.wait_for_report("mapper", "")
    assert not [status for status in ros.diagnostics if "is stamped" in status.message]


def test_topics_that_nobody_publishes_are_named_and_no_race_waits_for_them(ros):
    rig = Rig(ros, SHORT, absent=NODES)
    rig.remap |= {"odom": "wheel/odom", "imu": "gyro", "ir/left": "range/left"}
    for name in NODES:
        rig.start(name)
    status = rig.status(rig.race())
    assert status.message.startswith("nobody publishes /wheel/odom; did you mean /odom")
    rig.until_reported("mapper", "imu: nobody publishes /gyro; did you mean /imu?")
    rig.until_reported("mapper", "ir/left: nobody publishes /range/left; did you mean /ir/left?")


def test_commands_that_nobody_takes_are_named(ros):
    rig = Rig(ros, SHORT, absent=["motion"])
    rig.remap |= {"cmd_vel": "base/cmd_vel"}
    rig.start("motion")
    ros.node.create_publisher(TwistStamped, "cmd_vel", 1)  # the simulator starts once there is one
    ros.host(WatchdogNode, remap=rig.remap, use_sim_time=True)  # which listens, and is no base
    words = "nobody takes /base/cmd_vel; did you mean /cmd_vel?"
    status = rig.status(rig.race())
    assert not status.finished and words in status.message
    rig.until_reported("motion", words, within=8.0)


def test_the_motors_are_switched_on_for_each_race_but_not_during_one(ros):
    switched = []

    def switch(request, _):
        switched.append(request.data)
        return SetBool.Response(success=True)

    ros.node.create_service(SetBool, "motor_power", switch)
    statuses = ros.node.create_publisher(RaceStatus, "race/status", LATCHED)
    ros.host(WatchdogNode, motor_power="motor_power")
    ros.wait_until(lambda: switched, "power")
    for running, count in (True, 2), (True, 2), (False, 2), (True, 3):
        statuses.publish(RaceStatus(running=running))
        seen = len(ros.diagnostics)
        ros.wait_until(lambda seen=seen: len(ros.diagnostics) > seen + 1, "a second to pass")
        assert switched == [True] * count


def test_the_speed_scale_can_be_set_under_way(ros):
    rig = Rig(ros, SHORT, known=True, spin=False)

    def set_scale(value):
        change = Parameter("speed_scale", value=value).to_parameter_msg()
        return ros.call(SetParameters, "motion/set_parameters", parameters=[change]).results[0]

    for value in 0, 1.5, math.nan, "slow":
        answer = set_scale(value)
        assert not answer.successful and "speed_scale must be" in answer.reason
    assert set_scale(1).successful
    ending = rig.race(runs=0)
    rig.until_fast(0.7)
    assert set_scale(0.5).successful
    rig.wait(0.5)
    since = len(rig.sim.path)
    assert rig.status(ending).finished
    assert 0.4 < max(row[4] for row in rig.sim.path[since:]) / rig.robot.speed < 0.55
    rig.until_at_rest()
    rig.assert_unharmed()
