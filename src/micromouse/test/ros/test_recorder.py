"""Races on ROS, recorded by the recorder node and replayed."""

import shutil
import signal

import pytest
import yaml
from micromouse_msgs.msg import RaceStatus
from nav_msgs.msg import Odometry
from visualization_msgs.msg import MarkerArray

import micromouse
from micromouse import load_maze, load_robot
from micromouse.recording.folder import FILE_NAME
from micromouse.recording.misses import figures
from micromouse.recording.recording import EventKind
from micromouse.recording.rerun import rerun
from micromouse.recording.topics import topic_types
from micromouse.resources import ROBOTS, find
from micromouse.ros.node import LATCHED
from micromouse.viz.replay.page import write_replay
from micromouse_testing import ros_scenarios as scenarios
from micromouse_testing.recorded import record

pytest.importorskip("mcap")
needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")


def wait_for_the_end(ros, namespace=""):
    statuses = ros.listen(RaceStatus, f"{namespace}/race/status", LATCHED)
    ros.wait_until(lambda: statuses and not statuses[-1].running, "the contest to end")


def check_the_race(bag, maze):
    pytest.importorskip("rosbags")
    from micromouse.recording.bag_reader import read_batches

    recording = micromouse.load_recording(bag)
    assert recording.ending == "finished" and recording.setup.true_maze == load_maze(maze)
    assert [event.kind for event in recording.events].count(EventKind.RUN) == 2
    assert recording.plans and len(recording.beliefs) and len(recording.covariance)
    assert max(recording.reference.v[recording.reference.v > 0]) > 0.5
    for found in map(figures, (recording, rerun(recording))):
        assert found["wrong_walls"] == 0 and found["pose_error_max_m"] < 0.01
    write_replay(bag / "race.html", recording)
    types = {topic.name[1:]: topic.type for topic, _ in read_batches(bag / FILE_NAME)}
    assert "cmd_vel" not in types and recording.commands.v.max() > 0.5
    types["cmd_vel"] = types.pop("recorder/cmd_vel")
    return types


@pytest.mark.slow
def test_a_contest_in_a_namespace_is_recorded_though_the_recorder_is_killed(ros, tmp_path):
    maze, bag = scenarios.write_maze(tmp_path), tmp_path / "bag"
    recorder = ros.start("recorder", "a", folder=str(bag), maze=str(maze), use_sim_time=True)
    ros.wait_for_report("a/recorder", "OK")
    ros.start_stack(load_maze(maze), "a", composed=True, use_sim_time=True, autostart=True)
    ros.start("sim", "a", maze=str(maze), patience=90.0)
    wait_for_the_end(ros, "a")
    size = (bag / FILE_NAME).stat().st_size
    for _ in range(2):  # the chunk that was being gathered, and the next
        ros.wait_until(lambda size=size: (bag / FILE_NAME).stat().st_size > size, "the disk")
        size = (bag / FILE_NAME).stat().st_size
    recorder.signal(signal.SIGKILL)
    ros.wait_until(lambda: recorder.status, "the recorder to end")
    types = check_the_race(bag, maze)
    ours = topic_types(load_robot("club"))
    del ours["robot_description"], ours["tf_static"]  # which robot_state_publisher gives
    assert ours.items() <= types.items()


@pytest.mark.slow
def test_a_contact_is_explained(ros, tmp_path):
    """The robot in the simulator is far wider than the stack is told."""
    maze, bag, wide = scenarios.write_maze(tmp_path), tmp_path / "bag", tmp_path / "wide.yaml"
    club = yaml.safe_load(find("club", ROBOTS).read_text("utf-8"))
    wide.write_text(yaml.safe_dump(club | {"width": 0.155, "margin": 0.001}, sort_keys=False))
    truth = {"maze": str(maze), "robot": str(wide)}
    recorder = ros.start("recorder", folder=str(bag), use_sim_time=True, **truth)
    ros.wait_for_report("recorder", "OK")
    ros.start_stack(load_maze(maze), composed=True, use_sim_time=True, autostart=True)
    ros.start("sim", patience=90.0, **truth)
    report = ros.wait_for_report("sim", "contact")
    recorder.signal()
    ros.wait_until(lambda: recorder.status is not None, "the recorder to end")
    pytest.importorskip("rosbags")
    failure = micromouse.load_recording(bag).failure
    assert f"at {failure.time_s:.2f} s" in report.message and failure.mapped_as == "wall"
    assert max(map(abs, (failure.planned_gap_m, failure.estimate_error_m))) < 0.01


def test_another_recording_is_not_replaced(ros, tmp_path):
    (tmp_path / "metadata.yaml").write_text("mine")
    recorder = ros.start("recorder", folder=str(tmp_path))
    recorder.may_exit = True
    assert ros.wait_until(lambda: recorder.status, "exit") == 2
    assert "name a new folder" in recorder.log


@needs_ros2
def test_the_launch_file_records(ros, tmp_path):
    maze, bag = scenarios.write_maze(tmp_path), tmp_path / "bag"
    arguments = f"maze:={maze}", f"record:={bag}", "seed:=3", "real_time_factor:=0"
    launch = ros.run("launch", ["ros2", "launch", "-n", "micromouse", "sim.launch.py", *arguments])
    wait_for_the_end(ros)
    launch.signal()
    ros.wait_until(lambda: launch.status is not None, "the launch to end")
    assert topic_types(load_robot("club")).items() <= check_the_race(bag, maze).items()
    assert "seed 3" in micromouse.load_recording(bag).setup.note


@needs_ros2
def test_ros_plays_a_bag_that_was_made_without_it(ros, tmp_path):
    pytest.importorskip("ros2bag")
    pytest.importorskip("rosbags")
    recording = record(tmp_path / "bag", runs=0).recording
    truths = ros.listen(Odometry, "sim/truth", 5000)
    drawn = [ros.listen(MarkerArray, f"markers/{name}", LATCHED) for name in ("walls", "robot")]
    arguments = f"bag:={tmp_path / 'bag'}", "real_time_factor:=5", "headless:=true"
    ros.run("launch", ["ros2", "launch", "-n", "micromouse", "replay.launch.py", *arguments])
    ros.wait_until(lambda: len(truths) > 300 and all(drawn), "the truth and the pictures")
    assert not ros.node.count_publishers("/cmd_vel")
    wait_for_the_end(ros)
    assert {truth.pose.pose.position.x for truth in truths} <= set(recording.truth.x)
