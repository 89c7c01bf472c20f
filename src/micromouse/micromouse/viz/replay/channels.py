"""The numbers of the replay page, and how they are packed."""

import base64
import math
import zlib

import numpy as np

from micromouse.contest.gaps import gaps, nearest_walls
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import WALL
from micromouse.recording.block import Table
from micromouse.recording.misses import at_impact, distance, heading_error, tracking_errors
from micromouse.recording.recording import EventKind, Recording, newest, sample

MOST_FRAMES = 60_000  #: a longer recording is thinned, but not round its troubles
_KEPT = 2.0  # s on either side of a trouble
_TROUBLES = (EventKind.FAULT, EventKind.HAZARD, EventKind.CONTACT, EventKind.FAILED)
_LENGTH, _ANGLE, _SPEED, _TIME = 1e-4, 1e-3, 1e-3, 1e-4  # resolutions, in SI units
_NAN = -(2**30)  # and the next two are -inf and +inf: see unpack.js
Channels = dict[str, tuple[np.ndarray, float]]  #: by name, the values and their resolution


def drive_channels(recording: Recording) -> Channels:
    """What the robot did, which no other mapper can change. `t` has the times of the frames."""
    shown = at_impact(recording)
    times, true_maze = _frame_times(shown), shown.setup.true_maze
    ahead, left = tracking_errors(shown, times)
    return {
        "t": (times, _TIME),
        **_body("truth", shown.truth, times),
        **_body("reference", shown.reference, times),
        "truth.v": (sample(shown.truth, "v", times), _SPEED),
        "reference.v": (sample(shown.reference, "v", times), _SPEED),
        "wheels.v": (sample(shown.odometry, "v", times), _SPEED),
        "ahead": (ahead, _LENGTH),
        "left": (left, _LENGTH),
        "askew": (heading_error(shown.estimate, shown.reference, times), _ANGLE),
        "trueLattice": (true_maze.lattice.ravel() if true_maze else np.empty(0), 1),
        **_plans(shown),
    }


def mapper_channels(recording: Recording, drive: Channels) -> Channels:
    """What a mapper made of the drive."""
    shown, times, lattice = at_impact(recording), drive["t"][0], recording.course.lattice
    channels = _body("estimate", shown.estimate, times)
    for name, table in shown.ranges.items():
        channels[f"ir/{name}"] = newest(table, "range", times), 5 * _LENGTH
    channels["error"] = distance(shown.estimate, shown.truth, times), _LENGTH
    channels["headingError"] = heading_error(shown.estimate, shown.truth, times), _ANGLE
    channels |= _gaps(shown, drive | channels)

    # The ellipse within which the mapper expects to be: two standard deviations.
    xx, xy, yy = (sample(shown.covariance, name, times) for name in ("xx", "xy", "yy"))
    mean, half_gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    channels["major"] = 2 * np.sqrt(np.abs(mean + half_gap)), _LENGTH
    channels["minor"] = 2 * np.sqrt(np.abs(mean - half_gap)), _LENGTH
    channels["tilt"] = np.arctan2(2 * xy, xx - yy) / 2, 50 * _ANGLE

    channels["lattice"] = lattice.ravel(), 1
    for name, table in (("walls", shown.walls), ("beliefs", shown.beliefs)):
        channels[f"{name}.t"] = table.t, _TIME
        channels[f"{name}.index"] = table.row * lattice.shape[1] + table.column, 1
        channels[f"{name}.value"] = table.value, 1
    return channels


def pack(channels: Channels) -> dict[str, object]:
    """Whole numbers of each resolution, as differences, with all the low bytes first, deflated.

    Little changes from one tick to the next, so a value takes about half a byte.
    """
    counts = np.concatenate([np.rint(values / step) for values, step in channels.values()])
    counts = np.where(np.isfinite(counts), counts.clip(_NAN + 3, -_NAN - 1), counts)
    whole = np.nan_to_num(counts, nan=_NAN, neginf=_NAN + 1, posinf=_NAN + 2).astype("<i4")
    change = np.diff(whole, prepend=np.int32(0))
    zigzag = (change << 1) ^ (change >> 31)  # so that a small negative has no high bytes
    planes = zigzag.astype("<i4").view(np.uint8).reshape(-1, 4).T
    return {
        "layout": [(name, len(values), step) for name, (values, step) in channels.items()],
        "packed": base64.b64encode(zlib.compress(planes.tobytes(), 4)).decode(),
    }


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


def _body(name: str, table: Table, times: Floats) -> Channels:
    steps = {"x": _LENGTH, "y": _LENGTH, "yaw": _ANGLE}
    return {f"{name}.{part}": (sample(table, part, times), step) for part, step in steps.items()}


def _gaps(recording: Recording, channels: Channels) -> Channels:
    """From each body to one wall: that nearest the true body or, on a real robot, the estimate."""
    robot, maze = recording.setup.robot, recording.setup.true_maze or recording.maze_at()
    poses = {
        body: np.column_stack([channels[f"{body}.{part}"][0] for part in ("x", "y", "yaw")])
        for body in ("reference", "estimate", "truth")
    }
    solid = maze.lattice == WALL
    walls = nearest_walls(robot, solid, poses["truth" if len(recording.truth) else "estimate"])
    none_near = np.where(solid[walls[:, 0], walls[:, 1]], 0, np.nan)
    return {f"{body}.gap": (gaps(robot, poses[body], walls) + none_near, _LENGTH) for body in poses}


def _plans(recording: Recording) -> Channels:
    """The points of all the planned lines in one row, a tenth of a cell apart."""
    lines = [np.empty((0, 3))]
    for _, plan in recording.plans:
        along = np.concatenate(([0], np.hypot(np.diff(plan.x), np.diff(plan.y)).cumsum()))
        _, rows = np.unique(along // (recording.setup.robot.cell / 10), return_index=True)
        lines.append(np.column_stack((plan.x, plan.y, np.abs(plan.v)))[[*rows, -1]])
    x, y, v = np.concatenate(lines).T
    return {
        "plans.t": (np.array([time for time, _ in recording.plans]), _TIME),
        "plans.start": (np.cumsum([len(line) for line in lines]), 1),
        "plans.x": (x, _LENGTH),
        "plans.y": (y, _LENGTH),
        "plans.v": (v, 10 * _SPEED),
    }
