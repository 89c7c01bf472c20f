"""The base node and the stack, on the firmware emulator."""

import re
import shutil
import signal
import time
from itertools import pairwise
from threading import Event, Thread

import pytest
from ament_index_python.packages import get_package_share_directory
from geometry_msgs.msg import Twist, TwistStamped
from micromouse_msgs.action import Race
from micromouse_msgs.msg import Horizon, RaceStatus
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, Range
from std_msgs.msg import Int32MultiArray
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

import micromouse
from micromouse import load_robot
from micromouse.hardware.bridge.model import BOOT, BridgeModel
from micromouse.hardware.emulator import Emulator
from micromouse.maze.formats import draw_maze, parse_maze
from micromouse.maze.geometry import cell_at, cell_pose
from micromouse.recording.misses import distance
from micromouse.recording.recording import EventKind
from micromouse.recording.rerun import rerun
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.course import course_parameters
from micromouse.ros.node import LATCHED
from micromouse.ros.nodes.base import BaseNode
from micromouse.ros.nodes.ir_ranges import IrRangesNode
from micromouse.ros.nodes.mapper import MapperNode
from micromouse.ros.nodes.planner import PlannerNode
from micromouse.ros.nodes.race import RaceNode
from micromouse.viz.replay.page import write_replay
from micromouse_testing.ros_harness import Ros
from micromouse_testing.stepped_board import SteppedBoard

LAB = load_robot("lab")
MAZE = parse_maze("o---o---o\n|     G |\no   o   o\n| S |   |\no---o---o\n")
needs_launch = pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")


@pytest.fixture
def rig(tmp_path, request):
    """The board outlasts the nodes, so that they can stop it as they end."""
    board = None
    try:
        with Ros(tmp_path) as ros:
            board = SteppedBoard(ros, MAZE, load_robot(getattr(request, "param", "lab")))
            try:
                yield ros, board
            finally:
                board.hold_for()
    finally:
        if board:
            board.close()


def pass_time(ros, board, seconds):
    end = board.now + seconds
    ros.wait_until(lambda: board.now > end, "the clock")


def test_the_base_drives_reports_its_faults_and_stops(rig):
    ros, board = rig
    settings = {"use_sim_time": True, "reply_timeout": 30, "enable_stamped_cmd_vel": False}
    base = ros.start("base", robot="lab", port=board.port, **settings)
    odometry, left = ros.listen(Odometry, "odom"), ros.listen(Range, "ir/left")
    transforms = ros.listen(TFMessage, "tf")
    wheel = ros.node.create_publisher(Twist, "cmd_vel", 1)
    ros.wait_until(lambda: odometry and transforms and wheel.get_subscription_count(), "the base")
    command = Twist()
    board.each_tick = lambda: wheel.publish(command)
    board.hold_for("odom")

    def x():
        return odometry[-1].pose.pose.position.x

    command.linear.x = 0.01
    ros.wait_until(lambda: x() > 0.01, "the robot to move")
    assert odometry[-1].twist.twist.linear.x == pytest.approx(0.01, abs=0.004)
    assert transforms[-1].transforms[0].child_frame_id == "base_link"
    assert sorted(m.range for m in left if m.range < 1)[len(left) // 3] == pytest.approx(
        0.074, abs=0.008
    )

    board.hold_for()
    board.emulator.garble = lambda data: re.sub(rb"\d ", b"\xff", data)
    ros.wait_for_report("base", "garbled")
    board.emulator.garble, heard = bytes, len(odometry)
    ros.wait_until(lambda: len(odometry) > heard + 3, "odometry after the garbage")

    command.linear.x = 0.0
    with board.lock:
        board.emulator.unplug()
    ros.wait_for_report("base", "No such file")
    with board.lock:
        board.emulator.plug()
    ros.wait_for_report("base", "the board restarted")
    for before, after in pairwise(odometry):
        seconds = convert.seconds(after.header.stamp) - convert.seconds(before.header.stamp)
        step = after.pose.pose.position.x - before.pose.pose.position.x
        assert -1e-4 < step < 0.012 * seconds + 0.002

    board.hold_for("odom")
    board.firmware.freeze(1)
    command.linear.x = 0.01
    ros.wait_for_report("base", "the right wheel is blocked or its encoder is frozen")
    assert board.firmware.targets == (0, 0)
    board.firmware.frozen.clear()
    command.linear.x = 0.0
    pass_time(ros, board, 0.2)

    command.linear.x = 0.01
    ros.wait_until(lambda: any(board.firmware.targets), "the robot to move again")
    base.signal(signal.SIGTERM)
    board.hold_for()
    ros.wait_until(lambda: base.status is not None, "the base to end")
    assert (base.status, board.firmware.targets, board.simulator.contacts) == (0, (0, 0), 0)
    assert "encoder is frozen" in base.log


def test_the_base_obeys_no_command_that_another_clock_stamped(ros):
    """With no board, what it has been told is all that there is to see."""
    base = ros.host(BaseNode, robot="lab", port=str(ros.folder / "port"), command_timeout=2.0)
    wheel = ros.node.create_publisher(TwistStamped, "cmd_vel", 1)
    ros.wait_until(wheel.get_subscription_count, "the base")

    def obeys(stamp):
        command = TwistStamped(header=convert.header(stamp))
        command.twist.linear.x = 0.05
        ros.diagnostics.clear()
        wheel.publish(command)
        ignored = "stamped by another clock"
        ros.wait_until(lambda: base.driver.moving or ignored in str(ros.diagnostics), "an effect")
        moving = base.driver.moving
        wheel.publish(TwistStamped())
        ros.wait_until(lambda: not base.driver.moving and ignored not in str(ros.diagnostics[-1:]))
        return moving

    assert obeys(0.0) and obeys(time.time())
    assert not obeys(12.5) and not obeys(time.time() - 60) and not obeys(time.time() + 60)


def launch_robot(ros, *arguments):
    file = f"{get_package_share_directory('micromouse')}/launch/robot.launch.py"
    return ros.run("launch", ["ros2", "launch", "-n", file, *arguments])


@pytest.mark.slow
def test_in_real_time_readings_are_stamped_by_the_ros_clock(ros):
    emulator, stop = Emulator(BridgeModel(MAZE, LAB), ros.folder / "port"), Event()
    emulator.firmware.reset = lambda: None  # as if it had booted before the port was opened
    emulator.firmware.advance(BOOT)
    server = Thread(target=emulator.run, args=(stop,))
    server.start()
    try:
        began = time.time()
        ros.start("base", robot="lab", port=str(emulator.port), reply_timeout=30)
        odometry, left = ros.listen(Odometry, "odom"), ros.listen(Range, "ir/left")
        ros.wait_until(lambda: min(len(odometry), len(left)) > 10, "readings")
    finally:
        stop.set()
        server.join()
        emulator.unplug()
    for messages in (odometry, left):
        stamps = [convert.seconds(message.header.stamp) for message in messages]
        assert began < min(stamps) < max(stamps) < time.time()


def wait_and_race(ros, board):
    ros.wait_until(lambda: min(board.reached.values()) > 0, "all nodes")
    board.hold_for("odom", "race/step")
    pass_time(ros, board, 1)
    assert not any(any(targets) for _, targets in board.targets)
    race = ros.send_goal(Race, "race")
    status = ros.result(race.get_result_async(), "the race").result.status
    assert (status.finished, len(status.run_times)) == (True, 2), status.message
    assert cell_at(*board.simulator.pose[:2], LAB.cell) in MAZE.goals
    pass_time(ros, board, 0.2)  # the sketch holds its wheels for a moment after the last zero
    assert (board.simulator.contacts, board.targets[-1][1]) == (0, (0, 0))


@needs_launch
@pytest.mark.parametrize("rig", ["lab", "tof"], indirect=True)
def test_a_contest_through_the_launch_file(rig):
    ros, board = rig
    (ros.folder / "maze.txt").write_text(draw_maze(MAZE))
    (ros.folder / "params.yaml").write_text("/**/base: {ros__parameters: {reply_timeout: 30}}")
    files = f"maze:={ros.folder}/maze.txt", f"params_file:={ros.folder}/params.yaml"
    robot = f"robot:={board.firmware.robot.name}"
    launch_robot(ros, *files, robot, f"port:={board.port}", "use_sim_time:=true")
    wait_and_race(ros, board)


@pytest.mark.slow
def test_lab_races_and_is_stopped_by_a_pulled_cable_or_a_killed_motion_node(rig):
    pytest.importorskip("mcap")
    ros, board = rig
    settings = {"robot": "lab", "use_sim_time": True}
    ros.start("base", port=board.port, reply_timeout=30, **settings)
    motion = ros.start("motion", **settings)
    recorder = ros.start("recorder", folder=str(ros.folder / "bag"), **settings)
    ros.wait_for_report("recorder", "OK")
    for kind in (MapperNode, PlannerNode, RaceNode):
        ros.host(kind, **settings, **course_parameters(MAZE))
    statuses = ros.listen(RaceStatus, "race/status", LATCHED)
    commands = ros.listen(TwistStamped, "cmd_vel")
    wait_and_race(ros, board)

    def race_again_until_moving():
        with board.lock:
            board.simulator.place(cell_pose(MAZE.start, MAZE.heading, LAB.cell))
        ros.wait_until(lambda: ros.call(Trigger, "race/restart").success, "a restart")
        ros.wait_until(lambda: board.simulator.truth[3] > 0.01, "the robot to move")

    race_again_until_moving()
    board.hold_for()
    with board.lock:
        board.emulator.unplug()
    ros.wait_for_report("motion", "silent")
    with board.lock:
        board.emulator.plug()
    ros.wait_for_report("base", "call race/restart")
    board.hold_for("odom", "race/step")
    ros.wait_until(lambda: not statuses[-1].running, "the race to end")
    assert statuses[-1].message == "stopped"
    pass_time(ros, board, 1)

    race_again_until_moving()
    motion.signal(signal.SIGKILL)
    board.hold_for("odom")
    ros.wait_for_report("base", "commands ceased")
    pass_time(ros, board, 0.3)
    last_driven = max(when for when, targets in board.targets if any(targets))
    assert 0.1 < last_driven - convert.seconds(commands[-1].header.stamp) < 0.25
    assert board.simulator.contacts == 0

    recorder.signal()
    ros.wait_until(lambda: recorder.status is not None, "the recorder to end")
    pytest.importorskip("rosbags")
    recording = micromouse.load_recording(ros.folder / "bag")
    kinds = {event.kind for event in recording.events}
    assert {EventKind.FINISHED, EventKind.FAULT, EventKind.PROBLEM, EventKind.FAILED} <= kinds
    assert recording.failure.truth is None and recording.setup.robot == LAB
    again = rerun(recording)
    assert distance(again.estimate, recording.estimate, again.estimate.t[:300]).max() < 0.005
    write_replay(ros.folder / "race.html", recording, again)


@pytest.mark.parametrize("rig", ["tof"], indirect=True)
def test_the_sketch_gives_its_gyro_and_drives_a_horizon_only_with_its_cmd_vel(rig):
    ros, board = rig
    ros.start("base", robot="tof", port=board.port, use_sim_time=True)
    gyro, left = ros.listen(Imu, "imu"), ros.listen(Range, "ir/left")
    wheel = ros.node.create_publisher(TwistStamped, "cmd_vel", 1)
    ahead = ros.node.create_publisher(Horizon, "cmd_horizon", 1)
    ros.wait_until(lambda: gyro and len(left) > 2 and ahead.get_subscription_count(), "the base")
    assert sorted(m.range for m in left[:3])[1] == pytest.approx(0.054, abs=0.012)

    def turned(with_command):
        """The horizon is a turn of 0.6 rad. Its first command alone would turn by 0.02."""
        with board.lock:  # so that the clock stands still until both have arrived
            before, command = board.simulator.pose[2], TwistStamped()
            command.twist.angular.z = 0.1
            knots = {"t": [0.0, 0.2, 0.4], "v": [0.0] * 3, "w": [0.1, 2.95, 0.0]}
            ahead.publish(Horizon(header=convert.header(board.now), **knots))
            if with_command:
                wheel.publish(command)
            time.sleep(1)
        pass_time(ros, board, 0.6)
        return board.simulator.pose[2] - before

    assert turned(with_command=False) == 0
    assert turned(with_command=True) == pytest.approx(0.6, abs=0.05)
    assert max(m.angular_velocity.z for m in gyro) == pytest.approx(2.8, abs=0.4)


@pytest.mark.slow
@pytest.mark.parametrize("rig", ["tof"], indirect=True)
def test_tof_races_on_the_sketch_and_stops_on_its_path_when_motion_is_killed(rig):
    ros, board = rig
    settings = {"robot": "tof", "use_sim_time": True}
    ros.start("base", port=board.port, **settings)
    motion = ros.start("motion", **settings)
    for kind in (MapperNode, PlannerNode, RaceNode):
        ros.host(kind, **settings, **course_parameters(MAZE))
    wait_and_race(ros, board)
    with board.lock:
        board.simulator.place(cell_pose(MAZE.start, MAZE.heading, LAB.cell))
    ros.wait_until(lambda: ros.call(Trigger, "race/restart").success, "a restart")

    def kill_in_the_turn():
        if board.simulator.truth[3] > 0.3 and board.simulator.truth[4] < -1:
            motion.signal(signal.SIGKILL)
            board.awaited, board.each_tick = {"odom"}, lambda: None

    board.each_tick = kill_in_the_turn
    ros.wait_for_report("base", "commands ceased")
    pass_time(ros, board, 0.6)
    assert (board.simulator.contacts, board.targets[-1][1]) == (0, (0, 0))


def publish_counts_until_ranges_come(ros, counts_topic, range_topic):
    ranges = ros.listen(Range, range_topic)
    counts = ros.node.create_publisher(Int32MultiArray, counts_topic, 1)
    ros.wait_until(lambda: counts.publish(Int32MultiArray(data=[20, 500, 224])) or ranges, "ranges")
    return counts, ranges


def test_raw_counts_become_ranges(ros):
    ros.host(IrRangesNode, robot="lab")
    counts, ranges = publish_counts_until_ranges_come(ros, "ir_counts", "ir/right")
    assert ranges[0].range == pytest.approx(0.1, abs=1e-3)
    assert ranges[0].header.frame_id == "ir_right"
    counts.publish(Int32MultiArray(data=[1, 2]))
    ros.wait_for_report("ir_ranges", "has no number at data[2]")


@needs_launch
def test_another_base_is_fitted_by_its_topics(ros):
    ros.node.create_subscription(Twist, "/drive/cmd_vel", lambda _: None, 1)
    topics = "cmd_vel_topic:=/drive/cmd_vel", "odom_topic:=/drive/odom", "ir_topics:=/l /f /r"
    fields = "ir_counts_topic:=/light", "ir_fields:=data[2] data[1] data[0]"
    launch = launch_robot(ros, "base:=none", "namespace:=mouse", *topics, *fields)
    ros.wait_until(lambda: launch.log.count("]: ready") == 6, "all nodes")
    _, ranges = publish_counts_until_ranges_come(ros, "/light", "/l")
    assert ranges[0].range == pytest.approx(0.1, abs=1e-3)
    for name in "motion", "watchdog":
        ros.wait_for_report(f"mouse/{name}", "test has it as Twist")
    ros.wait_until(lambda: ros.node.count_subscribers("/drive/odom"), "the stack to listen")
    assert {end.node_name for end in ros.node.get_subscriptions_info_by_topic("/l")} == {
        "mapper",
        "test",
    }
