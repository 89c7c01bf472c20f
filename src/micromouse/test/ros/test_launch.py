"""The launch files. test_contest.py has the same scenario for machines without `launch`."""

import os
import shutil
import sys
from pathlib import Path

import psutil
import pytest
import yaml
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from micromouse.ros.node import LATCHED
from micromouse_testing import ros_scenarios as scenarios

pytestmark = pytest.mark.skipif(
    not (shutil.which("ros2") and shutil.which("launch_test")), reason="needs launch and ros2cli"
)


def launch(ros, *arguments, **environment):
    process = ros.run("launch", ["ros2", "launch", "-n", "micromouse", *arguments], **environment)
    process.may_exit = True
    return process


def test_a_contest_under_launch_testing(ros):
    command = ["launch_test", Path(__file__).with_name("launch_contest.py")]
    process = ros.run("launch_test", command, PYTHONPATH=os.pathsep.join(sys.path))
    process.may_exit = True
    ros.wait_until(lambda: process.status is not None, "launch_test to end", 1800)
    assert process.status == 0, process.log


def test_arguments_win_over_the_file_and_discovery_stays_local(ros, tmp_path):
    file = tmp_path / "params.yaml"
    race = {"ros__parameters": {"runs": 4, "explorer": "flood"}}
    file.write_text(yaml.safe_dump({"/**/race": race}))
    given = [f"maze:={scenarios.write_maze(tmp_path)}", f"params_file:={file}", "namespace:=red"]
    # ROS's setup script exports this value in every shell.
    inherited = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
    process = launch(ros, "sim.launch.py", *given, "runs:=2", "goal:=3,1", **inherited)
    clocks = ros.listen(Clock, "red/clock")
    ros.wait_until(lambda: clocks or process.status is not None, "the robot's own clock")
    assert clocks, process.log

    def read(node, *names):
        values = ros.call(GetParameters, f"red/{node}/get_parameters", names=names).values
        return [parameter_value_to_python(value) for value in values]

    assert read("race", "runs", "explorer", "use_sim_time") == [2, "flood", True]
    assert read("mapper", "width", "start", "goal", "heading") == [5, "0,1", "3,1", "east"]
    nodes = psutil.Process(process.popen.pid).children()
    assert [node.environ()["ROS_AUTOMATIC_DISCOVERY_RANGE"] for node in nodes] == ["LOCALHOST"] * 3


def test_a_seed_gives_the_same_race_however_the_nodes_share_processes(ros, tmp_path):
    def race(name, *arguments):
        trace, maze = tmp_path / f"{name}.csv", scenarios.write_maze(tmp_path)
        given = f"maze:={maze}", f"trace:={trace}", "robot:=racer", "seed:=5", "runs:=0"
        process = launch(ros, "sim.launch.py", *given, *arguments)
        ros.wait_until(lambda: "finished; " in process.log or "failed" in process.log, "the race")
        process.signal()
        ros.wait_until(lambda: process.status is not None, "exit")
        assert "finished; " in process.log and scenarios.LAST_WORDS in process.log
        return trace.read_text().splitlines()

    one, two = race("one", "real_time_factor:=0"), race("two", "real_time_factor:=50")
    five = race("five", "real_time_factor:=0", "use_composition:=false")
    ticks = min(map(len, (one, two, five)))
    assert one[:ticks] == two[:ticks] == five[:ticks]


def test_a_misspelt_parameter_is_named_before_anything_starts(ros, tmp_path):
    (tmp_path / "params.yaml").write_text("/**/race: {ros__parameters: {explroer: flood}}")
    process = launch(ros, "sim.launch.py", f"params_file:={tmp_path}/params.yaml")
    assert ros.wait_until(lambda: process.status, "exit") == 1
    assert "did you mean explorer?" in process.log and "process started" not in process.log


@pytest.mark.parametrize("own_publisher", [False, True])
def test_a_base_with_a_footprint_gets_one_tree_and_a_killed_launch_leaves_nothing(
    ros, own_publisher
):
    given = "base:=none", "base_frame:=base_footprint", "use_composition:=false"
    process = launch(ros, "robot.launch.py", *given, f"use_robot_state_pub:={not own_publisher}")
    links = ros.listen(TFMessage, "tf_static", LATCHED)
    ros.wait_until(lambda: process.log.count("]: ready") == 5, "the stack and the watchdog")
    if not own_publisher:
        transforms = ros.wait_until(lambda: links, "the robot's links")[0].transforms
        parents = {link.child_frame_id: link.header.frame_id for link in transforms}
        assert parents.pop("base_link") == "base_footprint"
        assert set(parents.values()) == {"base_link"} and "ir_left" in parents
    for topic in "robot_description", "tf_static":
        assert ros.node.count_publishers(topic) == (0 if own_publisher else 1)
    ros.kill_and_see_its_children_end(process)


def test_a_missing_maze_is_named_before_anything_starts(ros):
    process = launch(ros, "sim.launch.py", "maze:=nowhere.txt")
    assert ros.wait_until(lambda: process.status, "exit") == 1
    assert "nowhere.txt: no such file" in process.log and "process started" not in process.log
