"""Blocks to a rosbag2, as the messages that the ROS nodes would have sent. It needs no ROS."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from micromouse.contest.failure import CONTACT
from micromouse.faults import NO_FAULT
from micromouse.maze.geometry import Floats
from micromouse.maze.grid import to_grid
from micromouse.recording import cdr, setup
from micromouse.recording.block import Block
from micromouse.recording.extra import typesys, zstd
from micromouse.recording.mcap import Topic
from micromouse.recording.mcap_writer import BagWriter, Batch
from micromouse.recording.topics import COVARIANCE_PLACES, LATCHED, name_in_bag, topic_types
from micromouse.resources import MESSAGES, bundled
from micromouse.robot.body import fixed_links
from micromouse.robot.urdf import robot_urdf
from micromouse.trajectory.trajectory import COLUMNS

Columns = dict[str, ArrayLike]
_TF_RATE = 50.0  # Hz, at most
_MAP_BYTES = 1000  # a tick, on average, that pictures of the map may take
_MAP_PERIOD = 0.5  # s between them, at least
_ZSTD_LEVEL = -15  # twice as quick as -3, for a file half as large again
_OK, _WARN, _ERROR = range(3)  # levels of a diagnostic
_NOT_MEASURED = [-1.0] + [0.0] * 8  # a covariance of an Imu's


@cache
def message_types() -> cdr.Types:
    """ROS's own, and ours from the .msg files that ROS builds them from."""
    types = typesys.get_typestore(typesys.Stores.ROS2_JAZZY)
    for name, path in bundled(MESSAGES).items():
        text = path.read_text(encoding="utf-8")
        types.register(typesys.get_types_from_msg(text, f"micromouse_msgs/msg/{name}"))
    return types


@cache
def _topic(name: str, kind: str) -> Topic:
    types = message_types()
    definition, _ = types.generate_msgdef(kind, ros_version=2)
    return Topic(name_in_bag(name), kind, definition, name in LATCHED, types.hash_rihs01(kind))


class BagSaver:
    """Give `add` each block of a simulated race, and then `close` it."""

    def __init__(self, folder: Path, about: setup.Setup) -> None:
        self._setup, self._robot, self._types = about, about.robot, message_types()
        self._writer = BagWriter(folder, simulated=True, zstd=zstd.ZstdCompressor(_ZSTD_LEVEL))
        self._topics = {name: _topic(name, kind) for name, kind in topic_types(about.robot).items()}
        self._templates: dict[str, tuple[str, cdr.Template]] = {}
        self._opening = list(self._descriptions())
        self._faults = NO_FAULT, NO_FAULT
        self._next_picture = 0.0

    def add(self, block: Block) -> None:
        parts = self._readings, self._maps, self._estimates, self._motion, self._reports
        batches, self._opening = self._opening, []
        self._writer.write(batches + [batch for part in parts for batch in part(block)])

    def close(self) -> None:
        self._writer.close()

    def _descriptions(self) -> Iterator[Batch]:
        yield self._one(setup.TOPIC, 0.0, data=self._setup.to_json())
        yield self._one("robot_description", 0.0, data=robot_urdf(self._robot))
        links = [
            {
                "header": _header("base_link"),
                "child_frame_id": link.name,
                "transform": {
                    "translation": dict(zip("xyz", link.position, strict=True)),
                    "rotation": {"z": math.sin(link.yaw / 2), "w": math.cos(link.yaw / 2)},
                },
            }
            for link in fixed_links(self._robot)
        ]
        yield self._one("tf_static", 0.0, transforms=links)

    def _readings(self, block: Block) -> Iterator[Batch]:
        for sensor in self._robot.sensors:
            t, ranges = block.series[f"ir/{sensor.name}"].T
            yield self._many(
                f"ir/{sensor.name}",
                t,
                {"range": ranges},
                header=_header(f"ir_{sensor.name}"),
                radiation_type=1,  # infrared
                field_of_view=2 * sensor.beam,
                min_range=sensor.min_range,
                max_range=sensor.max_range,
            )
        t, w = block.series["gyro"].T
        yield self._many(
            "imu",
            t,
            {"angular_velocity.z": w},
            header=_header("imu_link"),
            orientation_covariance=_NOT_MEASURED,
            linear_acceleration_covariance=_NOT_MEASURED,
        )
        for topic, name, frame in (("odom", "odometry", "odom"), ("sim/truth", "truth", "map")):
            t, x, y, yaw, v, w = block.series[name].T
            columns = _pose("pose.pose", x, y, yaw) | _twist("twist.twist", v, w)
            yield self._many(topic, t, columns, header=_header(frame), child_frame_id="base_link")

    def _maps(self, block: Block) -> Iterator[Batch]:
        robot = self._robot
        if block.maps:
            times, mazes = zip(*block.maps, strict=True)
            maze = mazes[0]
            start, *goals = ({"x": x, "y": y} for x, y in (maze.start, *maze.goals))
            yield self._many(
                "maze",
                np.array(times),
                {"lattice": [maze.lattice for maze in mazes]},
                header=_header("map"),
                **{name: getattr(maze, name) for name in ("width", "height", "heading")},
                lattice=np.zeros_like(maze.lattice),
                start=start,
                goals=goals,
            )
        for i, (time, maze) in enumerate(block.maps, 1):
            if time >= self._next_picture or i == len(block.maps):
                grid = to_grid(maze, robot.cell, robot.wall)
                wait = grid.data.size / _MAP_BYTES / robot.control_rate
                self._next_picture = time + max(wait, _MAP_PERIOD)
                yield self._grids("map", [(time, grid.data)], grid.resolution)
        if block.beliefs:
            yield self._grids("mapper/beliefs", block.beliefs, robot.cell / 2)

    def _estimates(self, block: Block) -> Iterator[Batch]:
        t, x, y, yaw = block.series["estimate"].T
        yield self._many("pose", t, _pose("pose", x, y, yaw), header=_header("map"))
        times, *triangle = block.series["covariance"].T
        rows = np.searchsorted(t, times)
        columns = _pose("pose.pose", x[rows], y[rows], yaw[rows])
        for places, values in zip(COVARIANCE_PLACES, triangle, strict=True):
            columns |= {f"pose.covariance.{place}": values for place in places}
        yield self._many("pose_with_covariance", times, columns, header=_header("map"))

        every = math.ceil(self._robot.control_rate / _TF_RATE)
        t, *wheels = block.series["odometry"][::every, :4].T
        turn = yaw[::every] - wheels[2]
        shift = (x + 1j * y)[::every] - (wheels[0] + 1j * wheels[1]) * np.exp(1j * turn)
        columns = {}
        for i, (x, y, yaw) in enumerate(((shift.real, shift.imag, turn), wheels)):
            columns |= _stamps(f"transforms.{i}.header", _nanoseconds(t))
            columns |= _pose(f"transforms.{i}.transform", x, y, yaw, ("translation", "rotation"))
        frames = ("map", "odom"), ("odom", "base_link")
        transforms = [{"header": _header(up), "child_frame_id": down} for up, down in frames]
        yield self._many("tf", t, columns, transforms=transforms)

    def _motion(self, block: Block) -> Iterator[Batch]:
        for time, plan in block.plans:
            columns = dict(zip(COLUMNS, plan.table.T, strict=True)) | {"t": plan.t - time}
            yield self._one("motion/profile", time, header=_header("map", time), **columns)
        t, v, w = block.series["commands"].T
        yield self._many("cmd_vel", t, _twist("twist", v, w), header=_header("base_link"))

        yield from self._states(block)

    def _states(self, block: Block) -> Iterator[Batch]:
        series = block.series
        state = dict(zip(("x", "y", "yaw"), series["estimate"].T[1:], strict=True))
        state |= {f"reference_{COLUMNS[i]}": series["reference"][:, i] for i in range(1, 6)}
        state["busy"], state["worst_error"] = series["motion"].T[1:]
        state["speed"] = series["odometry"][:, COLUMNS.index("v")]
        # A fault's text changes the size of the message, so each stretch is a batch of its own.
        t, stretches = series["motion"][:, 0], {0: self._faults}
        for time, fault, hazard in block.faults:
            if (fault, hazard) != self._faults:
                self._faults = stretches[int(np.searchsorted(t, time))] = fault, hazard
        for first, end in pairwise([*stretches, len(t)]):
            fault, hazard = stretches[first]
            yield self._many(
                "motion/state",
                t[first:end],
                {name: values[first:end] for name, values in state.items()},
                header=_header("map"),
                fault=fault.text,
                fault_cause=int(fault.cause),
                hazard=hazard.text,
                hazard_cause=int(hazard.cause),
            )

    def _reports(self, block: Block) -> Iterator[Batch]:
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

    def _grids(self, topic: str, grids: list[tuple[float, Any]], resolution: float) -> Batch:
        """Each has the middle of its first pixel on the south-west post."""
        times, pictures = zip(*grids, strict=True)
        height, width = pictures[0].shape
        corner = {"position": dict.fromkeys("xy", -resolution / 2), "orientation": {"w": 1.0}}
        info = {"resolution": resolution, "width": width, "height": height, "origin": corner}
        blank = np.zeros(width * height, np.int8)
        columns: Columns = {"data": pictures}
        return self._many(
            topic, np.array(times), columns, header=_header("map"), info=info, data=blank
        )

    def _one(self, topic: str, time: float, /, **fields: Any) -> Batch:
        message = cdr.encode(self._types, self._topics[topic].type, fields)
        return Batch(self._topics[topic], np.array([max(round(time * 1e9), 0)]), message)

    def _many(self, topic: str, times: Floats, columns: Columns, /, **fixed: Any) -> Batch:
        """A message for each time, with the `fixed` fields and a row of the `columns`."""
        key = repr({name: value for name, value in fixed.items() if not hasattr(value, "shape")})
        if self._templates.get(topic, ("",))[0] != key:
            self._templates[topic] = key, cdr.Template(self._types, self._topics[topic].type, fixed)
        template, nanoseconds = self._templates[topic][1], _nanoseconds(times)
        if "header" in fixed:
            columns = columns | _stamps("header", nanoseconds)
        return Batch(self._topics[topic], nanoseconds, template.message, template.patches(columns))


def _nanoseconds(times: Floats) -> NDArray[np.int64]:
    return np.rint(np.maximum(times, 0) * 1e9).astype(np.int64)


def _header(frame: str, time: float = 0.0) -> dict[str, Any]:
    sec, nanosec = divmod(round(time * 1e9), 10**9)
    return {"frame_id": frame, "stamp": {"sec": sec, "nanosec": nanosec}}


def _stamps(header: str, nanoseconds: NDArray[np.int64]) -> Columns:
    sec = nanoseconds // 10**9
    return {f"{header}.stamp.sec": sec, f"{header}.stamp.nanosec": nanoseconds - sec * 10**9}


def _pose(
    path: str,
    x: Floats,
    y: Floats,
    yaw: Floats,
    names: tuple[str, str] = ("position", "orientation"),
) -> Columns:
    place, turn = (f"{path}.{name}" for name in names)
    return {
        f"{place}.x": x,
        f"{place}.y": y,
        f"{turn}.z": np.sin(yaw / 2),
        f"{turn}.w": np.cos(yaw / 2),
    }


def _twist(path: str, v: Floats, w: Floats) -> Columns:
    return {f"{path}.linear.x": v, f"{path}.angular.z": w}
