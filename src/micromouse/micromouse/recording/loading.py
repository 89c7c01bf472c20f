"""A rosbag2 to a `Recording`."""

from collections import defaultdict
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from micromouse.contest.status import Status
from micromouse.errors import InputError
from micromouse.recording import messages as fields
from micromouse.recording import setup
from micromouse.recording.block import Block, Table, table_of
from micromouse.recording.collector import Collector
from micromouse.recording.folder import bag_files
from micromouse.recording.recording import Recording
from micromouse.recording.topics import OTHERS, RANGE, STREAMS, Topic, name_in_bag, streams
from micromouse.resources import user_path
from micromouse.robot.description import Robot

_BY_TYPE = {stream.type: stream for stream in (RANGE, *STREAMS.values())}
_FOR_RVIZ = ("robot_description", "tf_static", "tf", "map")


def load_recording(
    bag: str | Path, robot: Robot | None = None, topics: Mapping[str, str] | None = None
) -> Recording:
    """Read a rosbag2 folder or an MCAP file, whole or cut short.

    `robot` is needed only for a bag that `ros2 bag record` made, which does not describe one.
    `topics` says where such a bag has a topic that it cannot find, as `{"ir/left": "/sonar1"}`.
    """
    from micromouse.recording.bag_reader import DAMAGE, decode, read_batches  # the extra `bag`

    path, reader = user_path(bag), _Reader()
    try:
        for file in bag_files(path):
            for topic, batch in read_batches(file):
                if (name := _our_name(topic)) or topic.type in _BY_TYPE:
                    reader.read(name, topic, decode(topic, batch))
        return reader.finish(robot, topics or {})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except DAMAGE as error:
        problem = f"{type(error).__name__}: {error}"
        raise InputError(f"{path}: it is damaged, or is of other messages ({problem})") from error


def _our_name(topic: Topic) -> str:
    """The plain name of a topic that is no table, in any namespace; "" if it is not ours."""
    names = (name for name, kind in OTHERS.items() if kind == topic.type and name not in _FOR_RVIZ)
    return next((name for name in names if f"/{topic.name}".endswith(f"/{name}")), "")


class _Reader:
    def __init__(self) -> None:
        self._collector = Collector()
        self._setup: setup.Setup | None = None
        self._found: dict[str, str] = {}  # by our name, the bag's
        # Which of several topics of a type is the robot's is known only at the end.
        self._tables: dict[str, list[Table]] = defaultdict(list)
        self._names: dict[str, dict[str, set[str]]] = defaultdict(dict)  # by type and topic

    def read(self, name: str, topic: Topic, messages: list[Any]) -> None:
        if not name:
            return self._read_table(topic, messages)
        if self._found.setdefault(name, topic.name) != topic.name:
            both = f"{self._found[name]} and {topic.name}"
            raise InputError(f"it has both {both}: keep one robot's topics")
        if name == setup.TOPIC:
            self._setup = setup.Setup.from_json(messages[0].data)
            return
        block = Block()
        for time, message in zip(_times(messages), messages, strict=True):
            if name == "maze":
                block.maps.append((time, fields.read_maze(message)))
            elif name == "mapper/beliefs":
                block.beliefs.append((time, message.data.reshape(message.info.height, -1)))
            elif name == "motion/profile" and (plan := fields.read_trajectory(message)):
                block.plans.append((time, plan))
            elif name == "race/status":
                block.statuses.append((time, Status(*attrgetter(*Status._fields)(message))))
            elif name == "diagnostics":
                for node in message.status:
                    problems = node.message.split("; ") if node.level else []
                    block.problems.append((time, node.name, problems))
        self._collector.add(block)

    def finish(self, robot: Robot | None, given: Mapping[str, str]) -> Recording:
        if "maze" not in self._found:
            self._collector.require_race()
        about = self._setup or (robot and setup.Setup(robot))
        if not about:
            raise InputError("it does not say which robot drove: give --robot")
        for name, topic in self._choose(about.robot, given).items():
            for table in self._tables.pop(topic, ()):
                self._collector.add(Block({name: table}))
        return self._collector.finish(about)

    def _read_table(self, topic: Topic, messages: list[Any]) -> None:
        stream, times = _BY_TYPE[topic.type], _times(messages)
        columns = {name: _column(messages, path) for name, path in stream.fields.items()}
        if stream is RANGE:
            columns["range"] = np.array([fields.read_range(message) for message in messages])
        elif stream is STREAMS["motion/state"]:
            states = zip(times, messages, strict=True)
            self._collector.add(Block(faults=[(t, *fields.read_faults(s)) for t, s in states]))
        self._tables[topic.name].append(table_of(t=times, **columns))
        frame = messages[0].header.frame_id.removeprefix("ir_") if stream is RANGE else ""
        self._names[topic.type][topic.name] = {*topic.name.split("/"), frame}

    def _choose(self, robot: Robot, given: Mapping[str, str]) -> dict[str, str]:
        """The bag's topic for each table: as given, or beside `maze`, or the one with its name."""
        home, wanted, chosen = self._found["maze"].removesuffix("/maze"), streams(robot), {}
        for name, stream in wanted.items():
            for topic in (f"{home}/{name}", home + name_in_bag(name)):
                if topic in self._names[stream.type]:
                    chosen[name] = topic
        for name, topic in given.items():
            if name not in wanted:
                raise InputError(f"{name} is not one of the topics {', '.join(wanted)}")
            if topic and topic not in self._names[wanted[name].type]:
                raise InputError(f"it has no {wanted[name].type} on {topic}")
            chosen[name] = topic

        def spare(name: str) -> dict[str, set[str]]:
            of_its_type = self._names[wanted[name].type].items()
            return {topic: words for topic, words in of_its_type if topic not in chosen.values()}

        for name in [name for name in wanted if name not in chosen]:
            like = [topic for topic, words in spare(name).items() if name.split("/")[-1] in words]
            chosen |= {name: like[0]} if len(like) == 1 else {}
        for name, stream in wanted.items():
            is_input = stream is RANGE or name == "odom" or (name == "imu" and robot.gyro)
            if is_input and name not in chosen and (others := sorted(spare(name))):
                raise InputError(
                    f"it has no {name}, but has {', '.join(others)}: "
                    f"say which it is, as --topic {name}:={others[0]}"
                )
        return chosen


def _times(messages: list[Any]) -> list[float]:
    return [fields.seconds(message.header.stamp) for message in messages]


def _column(messages: list[Any], path: str) -> np.ndarray:
    parent, _, last = path.rpartition(".")
    if parent and last == "yaw":
        x, y, z, w = (_column(messages, f"{parent}.{axis}") for axis in "xyzw")
        return np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
    if last.isdecimal():
        return _column(messages, parent)[:, int(last)]
    return np.array(list(map(attrgetter(path), messages)))
