"""Bags are checked against rosbags' own reader and writer, which share no code with ours."""

import math
import shutil
import tracemalloc
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rosbags")
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from micromouse import InputError, load_maze, load_recording, load_robot
from micromouse.recording import cdr
from micromouse.recording.block import SERIES
from micromouse.recording.mcap import FILE_NAME
from micromouse.recording.recorder import recording
from micromouse.recording.recording import Kind
from micromouse.recording.saving import message_types
from micromouse.recording.setup import Setup
from micromouse.recording.topics import LATCHED, topic_types
from micromouse.resources import ROBOTS, bundled
from micromouse.sim.contest_run import ContestRun
from micromouse_testing.recorded import record, shove, stop

CLUB = load_robot("club")


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bags") / "race"
    return folder, *record(folder)


def messages(folder):
    found = defaultdict(list)
    with AnyReader([folder]) as reader:
        for connection, time, data in reader.messages():
            found[connection.topic].append((time, reader.deserialize(data, connection.msgtype)))
    return found


def rewrite(source, target, rename=lambda topic: topic, later=0, stop=None):
    """With rosbags' writer. Topics that are renamed to None are left out."""
    writer = Writer(target, version=9, storage_plugin=StoragePlugin.MCAP)
    if not stop:  # a short one is left unpacked, so that damage gets through to its messages
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with AnyReader([source]) as reader, writer:
        copies = {
            old.id: writer.add_connection(name, old.msgtype, typestore=reader.typestore)
            for old in reader.connections
            if (name := rename(old.topic))
        }
        for old, time, data in reader.messages(stop=stop):
            if later and "Header header" in old.msgdef.data.partition("=" * 80)[0]:
                sec = int.from_bytes(data[4:8], "little") + later
                data = data[:4] + sec.to_bytes(4, "little") + data[8:]
            if old.id in copies:
                writer.write(copies[old.id], time + later * 10**9, data)


def assert_same(loaded, kept, tolerance=1e-8):
    tables = [
        (getattr(loaded, name), getattr(kept, name)) for name in (*SERIES, "walls", "beliefs")
    ]
    for ours, theirs in tables:
        np.testing.assert_allclose(ours.tolist(), theirs.tolist(), rtol=0, atol=tolerance)
    for name, table in kept.ranges.items():
        np.testing.assert_allclose(loaded.ranges[name].tolist(), table.tolist(), atol=1e-6)
    assert [event[1:] for event in loaded.events] == [event[1:] for event in kept.events]
    for (_, ours), (_, theirs) in zip(loaded.plans, kept.plans, strict=True):
        np.testing.assert_allclose(ours.table, theirs.table, rtol=0, atol=tolerance)


def test_a_bag_loads_as_what_was_recorded(bag):
    folder, contest, kept = bag
    loaded = load_recording(folder)
    assert_same(loaded, kept)
    np.testing.assert_allclose(loaded.truth.tolist(), contest.trace.table, atol=1e-8)
    assert loaded.setup == kept.setup and loaded.maze_at() == contest.stack.maze
    assert loaded.maze_at(-1) == loaded.course == contest.maps[0][1]
    assert loaded.failure is None and loaded.ending == "finished"
    phases = [event.text for event in loaded.events if event.kind is Kind.PHASE]
    assert phases == ["search", "return", "speed run"]


def test_another_reader_finds_the_topics_of_the_stack(bag):
    folder, contest, kept = bag
    with AnyReader([folder]) as reader:
        found = {c.topic[1:]: c for c in reader.connections}
    expected = topic_types(CLUB)
    expected["recorder/cmd_vel"] = expected.pop("cmd_vel")  # which no robot listens to
    assert expected.keys() - found.keys() <= {"diagnostics"}
    for name, connection in found.items():
        assert connection.msgtype == expected[name]
        durability = connection.ext.offered_qos_profiles[0].durability.name
        assert (durability == "TRANSIENT_LOCAL") == (name in LATCHED)

    read = messages(folder)
    assert all(len(read[f"/{name}"]) == found[name].msgcount for name in found)
    time, estimate = read["/pose_with_covariance"][-1]
    assert time == round(kept.estimate.t[-1] * 1e9)
    covariance = estimate.pose.covariance.reshape(6, 6)[np.ix_([0, 1, 5], [0, 1, 5])]
    np.testing.assert_allclose(covariance, contest.stack.mapper.covariance, atol=1e-15)
    assert read["/race/status"][-1][1].finished
    assert read["/map"][-1][1].data.size == (15 * 5 + 1) ** 2
    assert read["/ir/left"][0][1].header.frame_id in read["/robot_description"][0][1].data

    time, tf = read["/tf"][300]
    shifts = [complex(t.transform.translation.x, t.transform.translation.y) for t in tf.transforms]
    turn = 2 * math.atan2(
        tf.transforms[0].transform.rotation.z, tf.transforms[0].transform.rotation.w
    )
    _, x, y, _ = kept.estimate[round(time / 1e9 * CLUB.control_rate)]
    assert shifts[0] + shifts[1] * np.exp(1j * turn) == pytest.approx(complex(x, y))


def test_another_writers_bag_in_a_namespace_and_on_the_wall_clock(bag, tmp_path):
    rewrite(bag[0], tmp_path / "copy", lambda topic: f"/lab/mouse{topic}", later=1_800_000_000)
    loaded = load_recording(tmp_path / "copy")
    assert loaded.epoch == 1_800_000_000
    assert_same(loaded, bag[2], 1e-6)


def test_a_bag_that_describes_no_robot_needs_one(bag, tmp_path):
    rewrite(bag[0], tmp_path / "copy", lambda topic: None if "setup" in topic else topic)
    with pytest.raises(InputError, match="give --robot"):
        load_recording(tmp_path / "copy")
    assert_same(load_recording(tmp_path / "copy", CLUB), bag[2])


@pytest.mark.parametrize("meddle", [shove, stop])
def test_a_bag_explains_a_failure_as_the_race_did(meddle, tmp_path):
    contest, kept = record(tmp_path, meddle=meddle)
    loaded, failure = load_recording(tmp_path), contest.result().failure
    assert_same(loaded, kept)
    assert failure.cause == ("contact" if meddle is shove else "stopped")
    assert (failure.phase, failure.cell) == ("search", (0, 1))
    assert loaded.failure.in_words()[1:] == failure.in_words()[1:]
    assert loaded.failure.time_s == pytest.approx(failure.time_s)
    assert loaded.ending == contest.result().message


def test_a_bag_is_whole_while_it_is_written_and_after_an_exception(tmp_path):
    def meddle(contest):
        if contest.simulator.time > 22:
            shutil.copytree(tmp_path / "race", tmp_path / "killed")
            raise KeyboardInterrupt(contest.simulator.time)

    with pytest.raises(KeyboardInterrupt) as ending:
        record(tmp_path / "race", "classic-1", meddle=meddle)
    assert len(messages(tmp_path / "killed")["/odom"]) == 2048
    assert load_recording(tmp_path / "killed").ending == "cut short in the search"
    assert load_recording(tmp_path / "race").truth.t[-1] == pytest.approx(
        ending.value.args[0] - 0.01
    )


def test_a_file_cut_anywhere_gives_its_whole_chunks(tmp_path):
    _, kept = record(tmp_path, runs=3)
    whole, ticks = (tmp_path / FILE_NAME).read_bytes(), set()
    for length in np.linspace(0, len(whole) - 1, 12).astype(int):
        (tmp_path / "cut.mcap").write_bytes(whole[:length])
        try:
            ticks.add(len(load_recording(tmp_path / "cut.mcap").truth))
        except InputError:
            assert not ticks
    assert {2048, len(kept.truth)} <= ticks


def test_damage_gives_a_message_and_never_a_traceback(tmp_path):
    record(tmp_path / "race", meddle=shove)
    rewrite(tmp_path / "race", tmp_path / "plain", stop=50_000_000)
    random, refused = np.random.default_rng(0), 0
    for path in (tmp_path / "race" / FILE_NAME, tmp_path / "plain/plain.mcap"):
        for _ in range(15):
            data = np.fromfile(path, np.uint8)
            data[random.integers(len(data), size=10)] = random.integers(256, size=10)
            data.tofile(tmp_path / "bad.mcap")
            try:
                load_recording(tmp_path / "bad.mcap")
            except InputError as error:
                refused += "bad.mcap" in str(error)
    assert refused > 5


def test_memory_does_not_grow_with_the_race(tmp_path):
    maze, peaks = load_maze("small-1"), []
    contest = ContestRun(maze, CLUB, runs=0)
    contest.run()  # what follows is only the recorder's: the robot stands still
    with recording(contest, Setup(CLUB), tmp_path):
        for _ in range(2):
            tracemalloc.start()
            for _ in range(2048 * (1 + 2 * len(peaks))):
                contest.tick()
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0] < 20e6


@pytest.mark.parametrize("name", bundled(ROBOTS))
def test_a_setup_keeps_the_whole_robot(name):
    setup = Setup(replace(load_robot(name), name="my.mouse é"), "a", load_maze("small-3"), "seed 1")
    assert Setup.from_json(setup.to_json()) == setup


def test_columns_are_found_behind_strings_of_any_length():
    types, kind = message_types(), "nav_msgs/msg/Odometry"
    random = np.random.default_rng(0)
    speeds = random.normal(size=40)
    encoded = [
        cdr.encode(types, kind, {
            "header": {"frame_id": "o" * random.integers(12)},
            "child_frame_id": "b" * random.integers(12),
            "twist": {"twist": {"linear": {"x": speed}}, "covariance": np.arange(36)},
        })
        for speed in speeds
    ]  # fmt: skip
    starts = np.cumsum([0, *map(len, encoded[:-1])])
    paths = "twist.twist.linear.x", "twist.covariance.35"
    found, last = cdr.read_columns(types, kind, b"".join(encoded), starts, paths)
    assert np.array_equal(found, speeds) and set(last) == {35}


def test_stamps_are_found_before_sequences_of_any_length():
    types, kind = message_types(), "diagnostic_msgs/msg/DiagnosticArray"
    encoded = [
        cdr.encode(types, kind, {"header": {"stamp": {"sec": count}}, "status": [{}] * count})
        for count in (3, 0)
    ]
    starts, paths = np.array([0, len(encoded[0])]), ("header.stamp.sec",)
    assert cdr.read_columns(types, kind, b"".join(encoded), starts, paths)[0].tolist() == [3, 0]
