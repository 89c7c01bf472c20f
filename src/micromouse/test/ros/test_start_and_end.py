"""Nodes that start in any order, and processes that end at any moment."""

import signal
import time

import psutil
import pytest
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from micromouse_msgs.msg import RaceStatus
from nav_msgs.msg import Odometry
from std_msgs.msg import String

from micromouse.exploration.legs import Leg, LegStatus
from micromouse.exploration.navigator import Navigator
from micromouse.mapping.mapper import BLIND
from micromouse.ros.conversions import convert
from micromouse.ros.node import ERROR, LATCHED, OK
from micromouse.ros.nodes.mapper import MapperNode
from micromouse.ros.nodes.sim import SimNode
from micromouse_testing.ros_harness import program
from micromouse_testing.ros_rig import SHORT, Rig


def test_ctrl_c_during_the_imports_is_quiet(ros):
    # Python then logs each import as it ends.
    node = ros.run("planner", [program("planner")], PYTHONPROFILEIMPORTTIME="1")
    ros.wait_until(lambda: "numpy" in node.log, "the slow imports")
    node.signal()
    ros.wait_until(lambda: node.status is not None, "exit")
    assert node.status == 0 and "Traceback" not in node.log


@pytest.mark.parametrize(
    ("line", "cause"), [("map_frame:", "No value at line 3"), ("use_sim_time: 2", "use_sim_time")]
)
def test_a_parameters_file_that_ros_refuses_ends_a_node_with_a_message(ros, line, cause):
    file = ros.folder / "params.yaml"
    file.write_text(f"/**:\n  ros__parameters:\n    {line}\n")
    node = ros.run("motion", [program("motion"), "--ros-args", "--params-file", file])
    node.may_exit = True
    assert ros.wait_until(lambda: node.status, "exit") == 2
    assert cause in node.log.partition("error: ")[2]


def test_a_node_sends_zero_and_ends_when_what_started_it_is_killed(ros):
    commands = ros.listen(TwistStamped, "cmd_vel")
    shell = ros.run("shell", ["sh", "-c", '"$0" & wait', program("motion")])
    ros.wait_for_report("motion", "OK")
    (node,) = psutil.Process(shell.popen.pid).children()
    try:
        shell.signal(signal.SIGKILL)
        ros.wait_until(lambda: commands and not ros.node.count_publishers("cmd_vel"), "exit")
    finally:
        if node.is_running():
            node.kill()
    assert commands[-1].twist == Twist() and "has gone" in shell.log


def test_ir_sensors_that_have_yet_to_start_are_an_error_only_after_ten_seconds(ros):
    rate = ros.host(MapperNode, robot="lab", use_sim_time=True).robot.control_rate
    hazards, poses = ros.listen(String, "hazard", LATCHED), ros.listen(PoseStamped, "pose")
    wheels = ros.node.create_publisher(Odometry, "odom", 20)
    ros.wait_until(lambda: wheels.get_subscription_count() and ros.diagnostics, "the mapper")

    def run_until(seconds):
        while len(poses) < seconds * rate:
            ticks = range(len(poses), len(poses) + 15)
            for tick in ticks:
                wheels.publish(Odometry(header=convert.header(tick / rate)))
            ros.wait_until(lambda ticks=ticks: len(poses) == ticks.stop, "poses")

    run_until(9)
    ros.wait_for_report("mapper", "waiting for the IR sensors")
    assert {status.level for status in ros.diagnostics} == {OK}
    assert ros.wait_until(lambda: hazards)[-1].data  # the robot may not drive meanwhile
    run_until(11)
    assert ros.wait_for_report("mapper", BLIND.text).level == ERROR


def test_autostart_waits_for_the_planner_where_the_clock_does_not(ros):
    statuses = ros.listen(RaceStatus, "race/status", LATCHED)
    rig = Rig(ros, SHORT, autostart=True, lock_step=False, real_time_factor=0.2, absent=["planner"])
    rig.until_reported("race", "waiting for planner")
    rig.wait(0.5)
    assert not statuses
    rig.start("planner")
    assert ros.wait_until(lambda: statuses, "the race to begin")[0].running


def test_a_simulator_that_was_itself_held_up_still_waits_for_the_answer(ros, monkeypatch):
    """Here the planner shares its thread, so no news can come in the meantime."""
    times = []

    def slow(*_):
        times.append(rig.time)
        time.sleep(1.2)
        return Leg(LegStatus.STUCK, None, "lost in thought")

    rig = Rig(ros, SHORT, spin=False, patience=1)
    rig.wait(0.1)
    monkeypatch.setattr(Navigator, "plan", slow)
    rig.nodes["race"]._orders.answered = lambda *_: times.append(rig.time)
    rig.race()
    rig.until(lambda: len(times) == 2, "the answer")
    assert times[0] == times[1]


def test_a_slow_simulator_that_the_stack_has_left_is_not_swamped_by_its_timers(ros):
    class Slow(SimNode):
        def publish_readings(self):
            time.sleep(0.03)

    began, calls = time.monotonic(), []
    sim = ros.host(Slow, maze="small-1")
    sim._stack.stepped(0.01)  # as if the stack had been there for the first tick
    sim.every(0.5, lambda: calls.append((time.monotonic() - began) / 0.5))
    ros.wait_until(lambda: len(calls) >= 6 and sim.now() > 0.5, "the clock to run on")
    assert all(periods >= number for number, periods in enumerate(calls, 1))
