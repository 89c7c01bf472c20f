"""A recording as one web page that needs no other file."""

import base64
import math
import zlib
from pathlib import Path

import numpy as np

from micromouse import outputs
from micromouse.contest.failure import body_outline
from micromouse.maze.geometry import Floats
from micromouse.recording.misses import distance, tracking_errors
from micromouse.recording.recording import Kind, Recording, Table, newest, sample
from micromouse.viz.web.page import assemble

MOST_FRAMES = 60_000  #: a longer recording is thinned, but not round its troubles
_KEPT = 2.0  # s on either side of a trouble
_TROUBLES = (Kind.FAULT, Kind.HAZARD, Kind.CONTACT, Kind.FAILED)
_LENGTH, _ANGLE, _SPEED, _TIME = 1e-4, 1e-3, 1e-3, 1e-4  # resolutions, in SI units
_NAN = -(2**30)  # and the next two are -inf and +inf: see unpack.js
Channels = dict[str, tuple[np.ndarray, float]]  #: by name, the values and their resolution


def write_replay(path: Path, recording: Recording, again: Recording | None = None) -> None:
    outputs.write(path, replay_html(recording, again))


def replay_html(recording: Recording, again: Recording | None = None) -> str:
    """`again` is the recording with its mapper run again, to be shown beside what was recorded."""
    shown, failure = again or recording, recording.failure
    setup, robot, course = shown.setup, shown.setup.robot, shown.course
    channels = _frames(recording, again, _frame_times(recording)) | _plans(recording)
    for name, table in (("walls", shown.walls), ("beliefs", shown.beliefs)):
        index = table.row * course.lattice.shape[1] + table.column
        channels |= {f"{name}.t": (table.t, _TIME), f"{name}.index": (index, 1)}
        channels[f"{name}.value"] = table.value, 1
    channels["lattice"] = course.lattice.ravel(), 1
    channels["trueLattice"] = setup.true_maze.lattice.ravel() if setup.true_maze else np.empty(0), 1

    data: dict[str, object] = {
        **{name: getattr(course, name) for name in ("width", "height", "start", "goals")},
        "cell": robot.cell,
        "wall": robot.wall,
        "outline": body_outline(robot).round(5).tolist(),
        "sensors": [
            {name: getattr(sensor, name) for name in ("name", "x", "y", "yaw", "beam", "max_range")}
            for sensor in robot.sensors
        ],
        "events": [
            {"time": event.time, "kind": event.kind.value, "text": event.text}
            for event in shown.events
        ],
        "failure": failure
        and {
            "time": failure.time_s,
            "wall": failure.wall_index,
            "message": recording.failure_message,
            "lines": failure.in_words(),
        },
        "channels": [(name, len(values), step) for name, (values, step) in channels.items()],
        "packed": _pack(channels),
    }
    subtitle = ", ".join(filter(None, (setup.note, "mapper run again" if again else "")))
    return assemble(Path(__file__).parent, setup.title, subtitle, data)


def _frame_times(recording: Recording) -> Floats:
    times = recording.estimate.t
    if len(times) <= MOST_FRAMES:
        return times
    keep = np.zeros(len(times), bool)
    troubles = [event.time for event in recording.events if event.kind in _TROUBLES]
    for time in [times[-1], *troubles[:5], *troubles[-5:]]:
        keep |= np.abs(times - time) <= _KEPT
    others = max(MOST_FRAMES - int(keep.sum()), MOST_FRAMES // 2)
    keep[:: math.ceil(len(times) / others)] = True
    return times[keep]


def _frames(recording: Recording, again: Recording | None, times: Floats) -> Channels:
    shown = again or recording
    channels: Channels = {"t": (times, _TIME)}

    def add(name: str, table: Table, **steps: float) -> None:
        for column, step in steps.items():
            channels[f"{name}.{column}"] = sample(table, column, times), step

    pose = {"x": _LENGTH, "y": _LENGTH, "yaw": _ANGLE}
    add("truth", recording.truth, **pose, v=_SPEED)
    add("reference", recording.reference, **pose, v=_SPEED)
    add("estimate", shown.estimate, **pose)
    add("recorded", recording.estimate if again else recording.estimate[:0], **pose)
    add("wheels", shown.odometry, v=_SPEED)
    for name, table in shown.ranges.items():
        channels[f"ir/{name}"] = newest(table, "range", times), 5 * _LENGTH

    ahead, left = tracking_errors(recording, times)
    channels |= {"ahead": (ahead, _LENGTH), "left": (left, _LENGTH)}
    channels["error"] = distance(shown.estimate, recording.truth, times), _LENGTH
    if again and len(recording.truth):
        channels["recordedError"] = distance(recording.estimate, recording.truth, times), _LENGTH
    elif again:
        channels["change"] = distance(recording.estimate, again.estimate, times), _LENGTH

    # The ellipse within which the mapper expects to be: two standard deviations.
    xx, xy, yy = (sample(shown.covariance, name, times) for name in ("xx", "xy", "yy"))
    mean, half_gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    channels["major"] = 2 * np.sqrt(np.abs(mean + half_gap)), _LENGTH
    channels["minor"] = 2 * np.sqrt(np.abs(mean - half_gap)), _LENGTH
    channels["tilt"] = np.arctan2(2 * xy, xx - yy) / 2, 50 * _ANGLE
    return channels


def _plans(recording: Recording) -> Channels:
    """The points of all the planned lines in one row, a tenth of a cell apart."""
    lines = [np.empty((0, 2))]
    for _, plan in recording.plans:
        along = np.concatenate(([0], np.hypot(np.diff(plan.x), np.diff(plan.y)).cumsum()))
        _, rows = np.unique(along // (recording.setup.robot.cell / 10), return_index=True)
        lines.append(np.column_stack((plan.x, plan.y))[[*rows, -1]])
    x, y = np.concatenate(lines).T
    return {
        "plans.t": (np.array([time for time, _ in recording.plans]), _TIME),
        "plans.start": (np.cumsum([len(line) for line in lines]), 1),
        "plans.x": (x, _LENGTH),
        "plans.y": (y, _LENGTH),
    }


def _pack(channels: Channels) -> str:
    """Whole numbers of each resolution, as differences, with all the low bytes first, deflated.

    Little changes from one tick to the next, so a value takes about half a byte.
    """
    counts = np.concatenate([np.rint(values / step) for values, step in channels.values()])
    counts = np.where(np.isfinite(counts), counts.clip(_NAN + 3, -_NAN - 1), counts)
    whole = np.nan_to_num(counts, nan=_NAN, neginf=_NAN + 1, posinf=_NAN + 2).astype("<i4")
    change = np.diff(whole, prepend=np.int32(0))
    zigzag = (change << 1) ^ (change >> 31)  # so that a small negative has no high bytes
    planes = zigzag.astype("<i4").view(np.uint8).reshape(-1, 4).T
    return base64.b64encode(zlib.compress(planes.tobytes(), 4)).decode()
