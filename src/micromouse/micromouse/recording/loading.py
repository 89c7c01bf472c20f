"""A rosbag2 to a `Recording`. Messages are read by the definitions that the bag itself holds."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from micromouse.contest.status import Status
from micromouse.errors import InputError
from micromouse.faults import Cause, Fault
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import UNKNOWN, Maze
from micromouse.recording import cdr, setup
from micromouse.recording.block import Block
from micromouse.recording.collector import Collector
from micromouse.recording.extra import serde, typesys, zstd
from micromouse.recording.mcap import Topic
from micromouse.recording.mcap_reader import read_chunks
from micromouse.recording.recording import Recording
from micromouse.recording.topics import COVARIANCE_PLACES, LATCHED, RANGE, STREAMS
from micromouse.resources import user_path
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import COLUMNS, Trajectory

#: What bytes that are not as they were written can raise, here and in the libraries
_DAMAGE = (
    ValueError, LookupError, TypeError, AttributeError, AssertionError, RuntimeError,
    ArithmeticError, struct.error, zstd.ZstdError, typesys.TypesysError, serde.SerdeError,
)  # fmt: skip
_TYPES = STREAMS | LATCHED


def load_recording(bag: str | Path, robot: Robot | None = None) -> Recording:
    """Read a rosbag2 folder or an MCAP file, whole or cut short.

    `robot` is needed only for a bag that `ros2 bag record` made, which does not describe one.
    """
    path, reader = user_path(bag), _Reader()
    try:
        for chunk in read_chunks(path):
            block = Block()
            for topic, spans in chunk.spans.items():
                reader.read(topic, _Messages(reader.types, topic, chunk.data, spans), block)
            reader.collector.add(block)
        about = reader.setup or (setup.Setup(robot) if robot else None)
        if about is None:
            reader.collector.require_race()
            raise InputError("it does not say which robot drove: give --robot")
        return reader.collector.finish(about)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except _DAMAGE as error:
        raise InputError(f"{path}: it is damaged, or is of other messages ({error!r})") from error


class _Messages:
    """Those of one topic in one chunk."""

    def __init__(self, types: cdr.Types, topic: Topic, data: bytes, spans: list[tuple[int, int]]):
        self._types, self._type, self._data, self._spans = types, topic.type, data, spans

    def __getitem__(self, i: int) -> Any:
        start, end = self._spans[i]
        return self._types.deserialize_cdr(self._data[start:end], self._type)

    def timed(self) -> Iterator[tuple[float, Any]]:
        for i, time in enumerate(self.series()[:, 0].tolist()):
            yield time, self[i]

    def columns(self, *paths: str) -> list[NDArray]:
        starts = np.array([start for start, _ in self._spans])
        return cdr.read_columns(self._types, self._type, self._data, starts, paths)

    def series(self, *paths: str) -> Floats:
        """Rows of the stamp and those fields."""
        sec, nanosec, *columns = self.columns("header.stamp.sec", "header.stamp.nanosec", *paths)
        return np.column_stack(((sec.astype(np.int64) * 10**9 + nanosec) / 1e9, *columns))

    def poses(self, pose: str, *more: str) -> Floats:
        """Rows of the stamp, x, y, yaw and any more fields."""
        parts = [f"position.{axis}" for axis in "xy"] + [f"orientation.{axis}" for axis in "xyzw"]
        rows = self.series(*(f"{pose}.{part}" for part in parts), *more)
        x, y, z, w = rows[:, 3:7].T
        yaw = np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
        return np.column_stack((rows[:, :3], yaw, rows[:, 7:]))


class _Reader:
    def __init__(self) -> None:
        self.types = typesys.get_typestore(typesys.Stores.EMPTY)
        self.collector = Collector()
        self.setup: setup.Setup | None = None
        self._namespaces: dict[str, str] = {}  # in which each of our topics was found

    def read(self, topic: Topic, messages: _Messages, block: Block) -> None:
        """Add some messages to the block, if they are on one of our topics."""
        if not (name := self._recognise(topic)):
            return
        series = block.series
        if topic.type == RANGE:
            series[name] = _ranges(messages)
        elif name in ("odom", "sim/truth"):
            rows = messages.poses("pose.pose", "twist.twist.linear.x", "twist.twist.angular.z")
            series["odometry" if name == "odom" else "truth"] = rows
        elif name == "imu":
            series["gyro"] = messages.series("angular_velocity.z")
        elif name == "cmd_vel":
            series["commands"] = messages.series("twist.linear.x", "twist.angular.z")
        elif name == "pose":
            series["estimate"] = messages.poses("pose")
        elif name == "pose_with_covariance":
            paths = (f"pose.covariance.{places[0]}" for places in COVARIANCE_PLACES)
            series["covariance"] = messages.series(*paths)
        elif name == "motion/state":
            _read_motion(messages, block)
        elif name == "motion/profile":
            block.plans = [(time, _trajectory(time, message)) for time, message in messages.timed()]
        elif name == "maze":
            block.maps = [(time, _maze(message)) for time, message in messages.timed()]
        elif name == "mapper/beliefs":
            block.beliefs = [
                (time, grid.data.reshape(grid.info.height, -1).copy())
                for time, grid in messages.timed()
            ]
        elif name == "race/status":
            block.statuses = [
                (time, Status(*(getattr(message, field) for field in Status._fields)))
                for time, message in messages.timed()
            ]
        elif name == "diagnostics":
            block.problems = [
                (time, status.name, status.message.split("; ") if status.level else [])
                for time, message in messages.timed()
                for status in message.status
            ]
        elif name == setup.TOPIC:
            self.setup = setup.Setup.from_json(messages[0].data)

    def _recognise(self, topic: Topic) -> str:
        """Our name for a topic, in whatever namespace it is; "" for one of no interest."""
        parts = topic.name.split("/")
        for name in ("/".join(parts[-2:]), parts[-1]):
            if topic.type == (RANGE if name.startswith("ir/") else _TYPES.get(name)):
                break
        else:
            return ""
        if self._namespaces.setdefault(name, topic.name) != topic.name:
            raise InputError(
                f"it has both {self._namespaces[name]} and {topic.name}: keep one robot's topics"
            )
        if topic.type not in self.types.fielddefs:
            self.types.register(typesys.get_types_from_msg(topic.definition, topic.type))
        return name


def _ranges(messages: _Messages) -> Floats:
    t, distance, least, most = messages.series("range", "min_range", "max_range").T
    # In single precision, a reading at either limit may have been rounded to just outside it.
    distance = distance + 1e-7 * (distance == least) - 1e-7 * (distance == most)
    distance[np.abs(distance - most - 1) < 1e-4] = np.inf  # as some Gazebo bridges spell it
    return np.column_stack((t, distance))


def _read_motion(messages: _Messages, block: Block) -> None:
    paths = (f"reference_{column}" for column in COLUMNS[1:])
    rows = messages.series(*paths, "busy", "worst_error", "fault_cause", "hazard_cause")
    block.series["reference"], block.series["motion"] = rows[:, :6], rows[:, [0, 6, 7]]
    for i in np.flatnonzero(np.diff(rows[:, 8:], axis=0, prepend=-1).any(axis=1)).tolist():
        state = messages[i]
        fault = Fault(Cause(state.fault_cause), state.fault)
        hazard = Fault(Cause(state.hazard_cause), state.hazard)
        block.faults.append((float(rows[i, 0]), fault, hazard))


def _trajectory(time: float, message: Any) -> Trajectory:
    return Trajectory.from_columns(message.t + time, *(getattr(message, c) for c in COLUMNS[1:]))


def _maze(message: Any) -> Maze:
    lattice = message.lattice.reshape(2 * message.height + 1, 2 * message.width + 1).copy()
    if lattice.max() > UNKNOWN:
        raise InputError("it is damaged: a wall is not open, present or unknown")
    start, *goals = ((cell.x, cell.y) for cell in (message.start, *message.goals))
    return Maze(lattice, start, tuple(goals), message.heading)
