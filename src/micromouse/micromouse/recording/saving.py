"""Blocks to a rosbag2, as the messages that the ROS nodes would have sent. It needs no ROS."""

import math
from collections.abc import Iterator
from functools import cache, reduce
from pathlib import Path
from typing import Any

import numpy as np

from micromouse.contest.failure import CONTACT
from micromouse.faults import NO_FAULT
from micromouse.maze.grid import to_grid
from micromouse.recording import needing_libraries, setup
from micromouse.recording.bag_writer import BagWriter, Message
from micromouse.recording.block import Block
from micromouse.recording.messages import fault_fields
from micromouse.recording.topics import LATCHED, Topic, name_in_bag, streams, topic_types
from micromouse.resources import MESSAGES, bundled
from micromouse.robot.body import fixed_links
from micromouse.robot.description import Robot
from micromouse.robot.urdf import robot_urdf
from micromouse.trajectory.trajectory import COLUMNS

with needing_libraries():
    from rosbags.interfaces import Nodetype
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

_TF_RATE = 50.0  # Hz, at most
_MAP_BYTES = 1000  # a tick, on average, that pictures of the map may take
_MAP_PERIOD = 0.5  # s between them, at least
_OK, _WARN, _ERROR = range(3)  # levels of a diagnostic
_NOT_MEASURED = [-1.0] + [0.0] * 8  # a covariance of an Imu's


@cache
def message_types() -> Any:
    """ROS's own, and ours from the .msg files that ROS builds them from."""
    types = get_typestore(Stores.ROS2_JAZZY)
    for name, path in bundled(MESSAGES).items():
        text = path.read_text(encoding="utf-8")
        types.register(get_types_from_msg(text, f"micromouse_msgs/msg/{name}"))
    return types


@cache
def _topic(name: str, kind: str) -> Topic:
    types = message_types()
    definition, _ = types.generate_msgdef(kind, ros_version=2)
    return Topic(name_in_bag(name), kind, definition, name in LATCHED, types.hash_rihs01(kind))


class BagSaver:
    """Give `add` each block of a simulated race, and then `close` it."""

    def __init__(self, folder: Path, about: setup.Setup) -> None:
        self._robot, self._writer = about.robot, BagWriter(folder, simulated=True)
        self.close = self._writer.close
        self._topics = {name: _topic(name, kind) for name, kind in topic_types(about.robot).items()}
        self._opening = list(self._descriptions(about))
        self._faults = -math.inf, NO_FAULT, NO_FAULT
        self._next_picture = 0.0

    def add(self, block: Block) -> None:
        parts = self._maps, self._streams, self._transforms, self._reports
        messages, self._opening = self._opening, []
        self._writer.write(messages + [message for part in parts for message in part(block)])

    def _descriptions(self, about: setup.Setup) -> Iterator[Message]:
        yield self._one(setup.TOPIC, 0.0, data=about.to_json())
        yield self._one("robot_description", 0.0, data=robot_urdf(self._robot))
        links = [
            _transform("base_link", link.name, link.yaw, *link.position)
            for link in fixed_links(self._robot)
        ]
        yield self._one("tf_static", 0.0, transforms=links)

    def _streams(self, block: Block) -> Iterator[Message]:
        constants = _constants(self._robot)
        for name, stream in streams(self._robot).items():
            table = block.series[name]
            columns = {path: table[column] for column, path in stream.fields.items()}
            if name == "motion/state":
                changes = [self._faults, *block.faults]
                self._faults, faults = changes[-1], [fault_fields(*rest) for _, *rest in changes]
                standing = np.searchsorted([time for time, *_ in changes], table.t, "right") - 1
                columns |= {key: np.array([f[key] for f in faults])[standing] for key in faults[0]}
            yield from self._many(name, table.t, columns, constants[name])

    def _transforms(self, block: Block) -> Iterator[Message]:
        every = math.ceil(self._robot.control_rate / _TF_RATE)
        pose, wheels = block.series["pose"][::every], block.series["odom"][::every]
        turn = pose.yaw - wheels.yaw
        shift = pose.x + 1j * pose.y - (wheels.x + 1j * wheels.y) * np.exp(1j * turn)
        columns: dict[str, Any] = {}
        for i, parts in enumerate(
            [(shift.real, shift.imag, turn), (wheels.x, wheels.y, wheels.yaw)]
        ):
            paths = "transform.translation.x", "transform.translation.y", "transform.rotation.yaw"
            columns |= {f"transforms.{i}.{path}": v for path, v in zip(paths, parts, strict=True)}
            columns |= _stamps(f"transforms.{i}.header", pose.t)
        links = [_transform("map", "odom"), _transform("odom", "base_link")]
        yield from self._many("tf", pose.t, columns, {"transforms": links})

    def _maps(self, block: Block) -> Iterator[Message]:
        robot = self._robot
        for i, (time, maze) in enumerate(block.maps, 1):
            start, *goals = ({"x": x, "y": y} for x, y in (maze.start, *maze.goals))
            same = {name: getattr(maze, name) for name in ("width", "height", "heading", "lattice")}
            header = _header("map", time)
            yield self._one("maze", time, header=header, start=start, goals=goals, **same)
            if time >= self._next_picture or i == len(block.maps):
                grid = to_grid(maze, robot.cell, robot.wall)
                wait = grid.data.size / _MAP_BYTES / robot.control_rate
                self._next_picture = time + max(wait, _MAP_PERIOD)
                yield self._grid("map", time, grid.data, grid.resolution)
        for time, beliefs in block.beliefs:
            yield self._grid("mapper/beliefs", time, beliefs, robot.cell / 2)

    def _reports(self, block: Block) -> Iterator[Message]:
        for time, plan in block.plans:
            columns = dict(zip(COLUMNS, plan.table.T, strict=True)) | {"t": plan.t - time}
            yield self._one("motion/profile", time, header=_header("map", time), **columns)
        for time, status in block.statuses:
            yield self._one("race/status", time, header=_header("", time), **status._asdict())
        for time, node, problems in block.problems:
            levels = (_ERROR if text.startswith(CONTACT) else _WARN for text in problems)
            report = {
                "level": max(levels, default=_OK),
                "name": node,
                "message": "; ".join(problems) or "OK",
                "hardware_id": self._robot.name,
            }
            yield self._one("diagnostics", time, header=_header("", time), status=[report])

    def _grid(self, topic: str, time: float, picture: np.ndarray, resolution: float) -> Message:
        """It has the middle of its first pixel on the south-west post."""
        height, width = picture.shape
        corner = {"position": dict.fromkeys("xy", -resolution / 2), "orientation": {"w": 1.0}}
        info = {"resolution": resolution, "width": width, "height": height, "origin": corner}
        return self._one(topic, time, header=_header("map", time), info=info, data=picture)

    def _one(self, name: str, time: float, /, **fields: Any) -> Message:
        topic = self._topics[name]
        data = message_types().serialize_cdr(build(topic.type, fields), topic.type)
        return max(round(time * 1e9), 0), topic, data

    def _many(
        self, name: str, times: np.ndarray, columns: dict[str, Any], constants: dict[str, Any]
    ) -> Iterator[Message]:
        """One message is filled in again for each row, which is far quicker than building it."""
        topic, serialize = self._topics[name], message_types().serialize_cdr
        message = build(topic.type, constants)
        if "header" in constants:
            columns = columns | _stamps("header", times)
        places = [place for column in columns.items() for place in _places(message, *column)]
        for row, time in enumerate(_nanoseconds(times).tolist()):
            for container, key, values in places:
                container[key] = values[row]
            yield time, topic, serialize(message, topic.type)


def build(kind: str, fields: dict[str, Any]) -> Any:
    """A message, from nested dicts and lists. Fields that are left out are zero or empty."""
    parts = message_types().fielddefs[kind][1]
    values = {name: _value(form, detail, fields.get(name)) for name, (form, detail) in parts}
    return message_types().types[kind](**fields | values)  # which refuses an unknown field


def _value(form: Nodetype, detail: Any, value: Any) -> Any:
    if form == Nodetype.NAME:
        return build(detail, value or {})
    if form == Nodetype.BASE:
        return ("" if detail[0] == "string" else 0) if value is None else value
    (form_of_item, item), count = detail
    values: Any = [0] * (count if form == Nodetype.ARRAY else 0) if value is None else value
    if form_of_item == Nodetype.NAME:
        return [build(item, part) for part in values]
    return values if item[0] == "string" else np.array(values, item[0]).ravel()


def _places(message: Any, path: str, values: np.ndarray) -> list[tuple[Any, Any, list]]:
    """Where in the message a column goes: in which container, under which key, and as what."""

    def step(part: Any, name: str) -> Any:
        return part[int(name)] if name.isdecimal() else getattr(part, name)

    *steps, last = path.split(".")
    parent = reduce(step, steps, message)
    if steps and last == "yaw":
        halves = {"z": np.sin(values / 2), "w": np.cos(values / 2)}
        return [(vars(parent), key, half.tolist()) for key, half in halves.items()]
    if last.isdecimal():  # a covariance is symmetric
        row, column = divmod(int(last), 6)
        return [(parent, key, values.tolist()) for key in (6 * row + column, 6 * column + row)]
    return [(vars(parent), last, values.tolist())]


def _constants(robot: Robot) -> dict[str, dict[str, Any]]:
    """For each stream, the fields that are the same in all its messages."""
    on_map = {"header": _header("map")}
    ranges = {
        f"ir/{sensor.name}": {
            "header": _header(f"ir_{sensor.name}"),
            "radiation_type": 1,  # infrared
            "field_of_view": 2 * sensor.beam,
            "min_range": sensor.min_range,
            "max_range": sensor.max_range,
        }
        for sensor in robot.sensors
    }
    unmeasured = "orientation_covariance", "linear_acceleration_covariance"
    return ranges | {
        "odom": {"header": _header("odom"), "child_frame_id": "base_link"},
        "imu": {"header": _header("imu_link"), **dict.fromkeys(unmeasured, _NOT_MEASURED)},
        "cmd_vel": {"header": _header("base_link")},
        "sim/truth": on_map | {"child_frame_id": "base_link"},
        **dict.fromkeys(("pose", "pose_with_covariance", "motion/state"), on_map),
    }


def _nanoseconds(times: np.ndarray) -> np.ndarray:
    return np.rint(np.maximum(times, 0) * 1e9).astype(np.int64)


def _stamps(header: str, times: np.ndarray) -> dict[str, np.ndarray]:
    sec, nanosec = np.divmod(_nanoseconds(times), 10**9)
    return {f"{header}.stamp.sec": sec, f"{header}.stamp.nanosec": nanosec}


def _header(frame: str, time: float = 0.0) -> dict[str, Any]:
    sec, nanosec = divmod(round(time * 1e9), 10**9)
    return {"frame_id": frame, "stamp": {"sec": sec, "nanosec": nanosec}}


def _transform(parent: str, child: str, yaw: float = 0.0, *place: float) -> dict[str, Any]:
    rotation = {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
    transform = {"translation": dict(zip("xyz", place, strict=False)), "rotation": rotation}
    return {"header": _header(parent), "child_frame_id": child, "transform": transform}
