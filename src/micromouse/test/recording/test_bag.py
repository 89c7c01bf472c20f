"""Bags are checked against rosbags' own reader and writer, which share no code with ours."""

import math
import re
import resource
import shutil
import tracemalloc
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
import yaml

pytest.importorskip("rosbags")
pytest.importorskip("mcap")
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from micromouse import InputError, load_maze, load_recording, load_robot
from micromouse.recording.folder import DRAFT, FILE_NAME, METADATA, play_arguments
from micromouse.recording.recorder import recording
from micromouse.recording.recording import EventKind
from micromouse.recording.setup import Setup
from micromouse.recording.topics import LATCHED, topic_types
from micromouse.resources import ROBOTS, bundled
from micromouse.sim.contest_run import ContestRun
from micromouse_testing.recorded import record, shove, stop

CLUB = load_robot("club")
TABLES = "odometry gyro commands estimate covariance reference motion truth walls beliefs"


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bags") / "race"
    return folder, *record(folder)


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    """The folder and the recording of a race that is stopped in its second cell."""
    folder = tmp_path_factory.mktemp("bags") / "short"
    return folder, record(folder, meddle=stop).recording


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("micromouse.recording.recorder._TICKS", 256)


def messages(folder):
    found = defaultdict(list)
    with AnyReader([folder]) as reader:
        for connection, time, data in reader.messages():
            found[connection.topic].append((time, reader.deserialize(data, connection.msgtype)))
    return found


def rewrite(source, target, rename=lambda topic: topic, later=0, span=(None, None), mode="STORAGE"):
    """With rosbags' writer. `rename` gives each topic none, one or several names."""
    writer = Writer(target, version=9, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode[mode], CompressionFormat.ZSTD)
    with AnyReader([source]) as reader, writer:
        copies = {
            old.id: [
                writer.add_connection(name, old.msgtype, typestore=reader.typestore)
                for name in (rename(old.topic) or "").split()
            ]
            for old in reader.connections
        }
        for old, time, data in reader.messages(start=span[0], stop=span[1]):
            if later and "Header header" in old.msgdef.data.partition("=" * 80)[0]:
                sec = int.from_bytes(data[4:8], "little") + later
                data = data[:4] + sec.to_bytes(4, "little") + data[8:]
            for copy in copies[old.id]:
                writer.write(copy, time + later * 10**9, data.replace(b"\0ir_", b"\0tf_"))
    return target


def assert_same(loaded, kept, tolerance=1e-8):
    for name in TABLES.split():
        ours, theirs = getattr(loaded, name), getattr(kept, name)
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
    phases = [event.text for event in loaded.events if event.kind is EventKind.PHASE]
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


def test_motions_state_has_every_number_that_the_node_sends(tmp_path):
    statuses = {}

    def meddle(contest):
        contest.stack.supervisor.follower.behind = 0.125
        contest.observer(0.0, 0.0)
        statuses[contest.simulator.time] = contest.stack.supervisor.status()
        stop(contest)

    kept = record(tmp_path, meddle=meddle).recording
    sent = [state for _, state in messages(tmp_path)["/motion/state"]]
    numbers = [name for name, value in vars(sent[0]).items() if isinstance(value, float)]
    assert len(numbers) >= 12
    assert all(any(abs(getattr(state, name)) > 0 for state in sent) for name in numbers)
    for time, status in statuses.items():
        row = kept.motion[kept.motion.t == time][0]
        assert (row.behind, row.uncertainty) == (0.125, status.uncertainty)


def test_another_writers_bag_in_a_namespace_and_on_the_wall_clock(short, tmp_path):
    rewrite(short[0], tmp_path / "copy", lambda topic: f"/lab/mouse{topic}", later=1_800_000_000)
    loaded = load_recording(tmp_path / "copy")
    assert loaded.epoch == 1_800_000_000
    assert_same(loaded, short[1], 1e-6)


def test_a_bag_that_describes_no_robot_needs_one(short, tmp_path):
    rewrite(short[0], tmp_path / "copy", lambda topic: None if "setup" in topic else topic)
    with pytest.raises(InputError, match="give --robot"):
        load_recording(tmp_path / "copy")
    assert_same(load_recording(tmp_path / "copy", CLUB), short[1])


@pytest.mark.parametrize(
    "names",
    [
        {"/odom": "/gz/odom /odom", "/imu": "/imu /gz/imu", "/sim/truth": "/sim/truth /gz/truth"},
        {f"/ir/{sensor.name}": f"/{sensor.name}/range" for sensor in CLUB.sensors}
        | {"/odom": "/diff_drive_controller/odom", "/imu": "/imu/data"}
        | {"/recorder/cmd_vel": "/diff_drive_controller/cmd_vel", "/pose": "/pose /goal_pose"},
    ],
    ids=["all of Gazebo's", "ros2_control's"],
)
def test_the_robots_topics_are_found_among_others(short, tmp_path, names):
    copy = rewrite(short[0], tmp_path / "copy", lambda topic: names.get(topic, topic))
    assert_same(load_recording(copy), short[1])


@pytest.mark.parametrize(
    ("name", "others"), [("ir/left", "/sonar1"), ("odom", "/a/odom /b/odom"), ("imu", "/bno055")]
)
def test_a_topic_that_cannot_be_told_is_asked_for(short, tmp_path, name, others):
    copy = rewrite(short[0], tmp_path / "copy", lambda old: others if old == f"/{name}" else old)
    topic = others.split()[0]
    with pytest.raises(InputError, match=f"--topic {name}:={topic}"):
        load_recording(copy)
    assert_same(load_recording(copy, topics={name: topic}), short[1])
    for wrong, words in (({name: "/none"}, "on /none"), ({"nose": topic}, "nose is not one of")):
        with pytest.raises(InputError, match=words):
            load_recording(copy, topics=wrong)


def test_two_robots_are_refused(short, tmp_path):
    with pytest.raises(InputError, match="one robot's topics"):
        load_recording(rewrite(short[0], tmp_path / "copy", lambda topic: f"/a{topic} /b{topic}"))


@pytest.mark.parametrize("mode", ["NONE", "MESSAGE", "FILE"])
def test_each_kind_of_compression_is_read(short, tmp_path, mode):
    copy = rewrite(short[0], tmp_path / "copy", mode=mode)
    for path in (copy, *copy.glob("*.mcap*")):
        assert_same(load_recording(path), short[1])


@pytest.mark.long
@pytest.mark.parametrize("pattern", ["run_{0}.mcap", "{0}_run_2026_06_01-10_00_{0:02}.mcap"])
def test_a_split_bag_is_joined_in_order_with_or_without_its_metadata(short, tmp_path, pattern):
    cuts, names = [None, 4 * 10**8, 8 * 10**8, None], [pattern.format(n) for n in (9, 10, 11)]
    for i, name in enumerate(names):
        part = rewrite(short[0], tmp_path / str(i), span=cuts[i : i + 2])
        (part / f"{i}.mcap").rename(tmp_path / name)
    assert_same(load_recording(tmp_path), short[1])
    shutil.copy(tmp_path / names[0], tmp_path / "other_0.mcap")
    with pytest.raises(InputError, match="several recordings"):
        load_recording(tmp_path)
    about = {"rosbag2_bagfile_information": {"relative_file_paths": names}}
    (tmp_path / METADATA).write_text(yaml.safe_dump(about))
    assert_same(load_recording(tmp_path), short[1])
    (tmp_path / names[1]).unlink()
    with pytest.raises(FileNotFoundError, match=names[1]):
        load_recording(tmp_path)


def test_a_player_gives_one_clock_and_no_commands(short, tmp_path):
    gazebos = rewrite(short[0], tmp_path / "all", lambda old: "/clock" if old == "/tf" else old)
    assert "--clock" in play_arguments(short[0]) and "--clock" not in play_arguments(gazebos)
    (gazebos / METADATA).unlink()  # as a killed recorder leaves it
    path, _, excluded, clock = play_arguments(gazebos)
    assert (path, clock) == (str(gazebos / "all.mcap"), "--clock")
    assert all(re.fullmatch(excluded, topic) for topic in ("/clock", "/gz/cmd_vel", "/cmd_vel"))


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


def test_a_bag_opens_while_it_is_written_and_after_an_exception(tmp_path, small_chunks):
    def meddle(contest):
        if contest.simulator.time > 2.6:
            shutil.copytree(tmp_path / "race", tmp_path / "killed")
            raise KeyboardInterrupt(contest.simulator.time)

    with pytest.raises(KeyboardInterrupt) as ending:
        record(tmp_path / "race", meddle=meddle)
    killed, interrupted = (load_recording(tmp_path / name) for name in ("killed", "race"))
    assert len(killed.odometry) == 256 and killed.ending == "cut short in the search"
    assert interrupted.truth.t[-1] == pytest.approx(ending.value.args[0] - 0.01)
    assert len(messages(tmp_path / "race")["/odom"]) == len(interrupted.odometry)


@pytest.mark.long
@pytest.mark.parametrize("zeros", [0, 100_000])
def test_a_file_cut_anywhere_gives_its_whole_chunks(tmp_path, small_chunks, zeros):
    _, kept = record(
        tmp_path, meddle=lambda contest: contest.simulator.time > 5 and contest.stack.stop()
    )
    whole, ticks = (tmp_path / FILE_NAME).read_bytes(), set()
    for length in np.linspace(0, len(whole) - 1, 6).astype(int):
        (tmp_path / "cut.mcap").write_bytes(whole[:length] + bytes(zeros))
        try:
            ticks.add(len(load_recording(tmp_path / "cut.mcap").truth))
        except InputError:
            assert not ticks
    assert {256, len(kept.truth)} <= ticks


@pytest.mark.parametrize("flips", [30, pytest.param(400, marks=pytest.mark.long)])
def test_a_flipped_bit_is_refused_unless_it_changes_nothing(short, tmp_path, flips):
    whole, random = np.fromfile(short[0] / FILE_NAME, np.uint8), np.random.default_rng(0)
    refused = 0
    # Half are in the first bytes, which give the kind and the length of the first chunk.
    for place in random.integers([len(whole), 120] * (flips // 2)):
        data = whole.copy()
        data[place] ^= 1 << random.integers(8)
        data.tofile(tmp_path / "bad.mcap")
        try:
            assert_same(load_recording(tmp_path / "bad.mcap"), short[1])
        except InputError as error:
            refused += "bad.mcap" in str(error)
    assert refused > flips / 2


def test_damage_with_no_checksum_gives_a_message_and_never_a_traceback(short, tmp_path):
    plain = rewrite(short[0], tmp_path / "plain", span=(None, 50_000_000), mode="NONE")
    random, refused = np.random.default_rng(0), 0
    for _ in range(10):
        data = np.fromfile(plain / "plain.mcap", np.uint8)
        data[random.integers(len(data), size=10)] = random.integers(256, size=10)
        data.tofile(tmp_path / "bad.mcap")
        try:
            load_recording(tmp_path / "bad.mcap")
        except InputError as error:
            refused += "bad.mcap" in str(error)
    assert refused > 2


@pytest.mark.parametrize("room", [0, 0.5, 0.999])
def test_a_full_disk_leaves_the_earlier_bag(short, tmp_path, room):
    folder = shutil.copytree(short[0], tmp_path / "bag")
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(room * len(before[FILE_NAME])), limits[1]))
    try:
        with pytest.raises(OSError, match=DRAFT):
            record(folder, meddle=stop)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_a_race_that_is_killed_over_an_earlier_bag_leaves_both(short, tmp_path, small_chunks):
    def meddle(contest):
        if contest.simulator.time > 2.6:
            shutil.copytree(folder, tmp_path / "killed", dirs_exist_ok=True)
            contest.stack.stop()

    folder = shutil.copytree(short[0], tmp_path / "bag")
    assert_same(record(folder, meddle=meddle).recording, load_recording(folder))
    with pytest.raises(InputError, match=f"beside {DRAFT}"):
        load_recording(tmp_path / "killed")
    assert_same(load_recording(tmp_path / "killed" / FILE_NAME), short[1])
    assert len(load_recording(tmp_path / "killed" / DRAFT).truth) == 256


@pytest.mark.long
def test_memory_does_not_grow_with_the_race(tmp_path, small_chunks):
    maze, peaks = load_maze("small-1"), []
    contest = ContestRun(maze, CLUB, runs=0)
    contest.run()  # what follows is only the recorder's: the robot stands still
    with recording(contest, Setup(CLUB), tmp_path):
        for _ in range(2):
            tracemalloc.start()
            for _ in range(256 * (1 + 3 * len(peaks))):
                contest.tick()
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0] < 10e6


@pytest.mark.parametrize("name", bundled(ROBOTS))
def test_a_setup_keeps_the_whole_robot(name):
    setup = Setup(replace(load_robot(name), name="my.mouse é"), "a", load_maze("small-3"), "seed 1")
    assert Setup.from_json(setup.to_json()) == setup
