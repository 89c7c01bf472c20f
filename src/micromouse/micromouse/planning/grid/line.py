"""A smooth, timed trajectory along a path on a grid."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from micromouse.maze.geometry import Floats, Pose, path_length
from micromouse.maze.grid import OccupancyGrid
from micromouse.planning.grid.corners import PIECES, Wishes, round_corners
from micromouse.planning.grid.inflated_map import Room
from micromouse.robot.description import Robot
from micromouse.trajectory.profile import STEP, Limits, Trapezoid, speed_profile
from micromouse.trajectory.trajectory import YAW, T, Trajectory, V, W, X, Y

MAX_DURATION = 24 * 3600.0  #: seconds; a longer drive would be gigabytes of samples
_FINE_DURATION = 120.0  #: a longer one is sampled a fifth as often

#: A part of the drive, from rest to rest: its duration, and what fills in rows of a table whose
#: times count from the part's start.
_Part = tuple[float, Callable[[Floats], None]]


def smooth_run(
    grid: OccupancyGrid, room: Room, points: Floats, facing: float | None, robot: Robot
) -> Trajectory | None:
    """Drive from rest at the first of `points` (x, y in pixels) to rest at the last.

    The robot first spins from `facing`, if that is given. None if it takes over `MAX_DURATION`.
    """
    scale = grid.resolution
    if path_length(points) * scale > 1.5 * MAX_DURATION * robot.speed:
        return None
    wishes = Wishes(
        2 * max(robot.speed**2 / robot.lateral, robot.speed / robot.yaw_rate) / scale,
        2 * robot.speed / math.sqrt(robot.yaw_accel) / scale,
        robot.track / 20 / scale,
    )
    if len(points) > 1:
        points, bends, takes = round_corners(room, points, wishes)
    corners = grid.to_metres(points + 0.5)
    legs = np.diff(corners, axis=0)
    yaws = np.unwrap(np.arctan2(legs[:, 1], legs[:, 0]))
    if facing is not None:
        yaws = np.unwrap([facing, *yaws])[1:]
    yaw = facing if facing is not None else float(yaws[0]) if len(yaws) else 0.0

    parts = []
    if len(points) > 1:
        straights = np.hypot(*legs.T) - (takes[:-1] + takes[1:]) * scale
        for first, last in pairwise(np.flatnonzero(bends == 0).tolist()):
            x, y = corners[first]
            parts.append(_spin((x, y, yaw), yaws[first] - yaw, robot))
            angles = np.diff(yaws[first:last])
            pieces = _pieces(straights[first:last], bends[first + 1 : last] * scale, angles, robot)
            parts.append(_drive((x, y, yaws[first]), *pieces, robot))
            yaw = yaws[last - 1]
    x, y = corners[-1]
    return _sample(parts, (x, y, yaw))


def _sample(parts: list[_Part], end: Pose) -> Trajectory | None:
    starts = np.cumsum([0.0, *(duration for duration, _ in parts)])
    if starts[-1] > MAX_DURATION:
        return None
    step = STEP if starts[-1] < _FINE_DURATION else 5 * STEP
    t = step * np.arange(int(starts[-1] / step) + 2)
    table = np.zeros((len(t), 6))
    table[:, X:V] = end
    for (_, fill), (began, ended) in zip(parts, pairwise(starts), strict=True):
        rows = np.s_[np.searchsorted(t, began) : np.searchsorted(t, ended)]
        table[rows, T] = t[rows] - began
        fill(table[rows])
    table[:, T] = t
    return Trajectory(table)


def _spin(pose: Pose, angle: float, robot: Robot) -> _Part:
    turn = Trapezoid(abs(angle), robot.yaw_rate, robot.yaw_accel)

    def fill(rows: Floats) -> None:
        turned, rate = turn.at(rows[:, T])
        rows[:, X:V] = pose
        rows[:, YAW] += np.sign(angle) * turned
        rows[:, W] = np.sign(angle) * rate

    return turn.duration, fill


def _pieces(
    straights: Floats, bends: Floats, angles: Floats, robot: Robot
) -> tuple[Floats, Floats]:
    """Cut up straights and the bends between: the pieces' lengths and their ends' curvature."""
    spacing = robot.speed**2 / robot.accel / 16  # eight pieces to reach full speed in
    spans, counts = np.empty(2 * len(bends) + 1), np.full(2 * len(bends) + 1, PIECES)
    spans[::2], spans[1::2] = straights, bends
    counts[::2] = np.maximum(np.ceil(straights / spacing), 4)
    lengths = np.repeat(spans / counts, counts)
    curvature = np.zeros(len(lengths) + 1)
    rise = 1 - abs(np.linspace(-1, 1, PIECES + 1))
    places = np.cumsum(counts)[:-1:2, None] + np.arange(PIECES + 1)
    curvature[places] = np.outer(2 * angles / bends, rise)
    return lengths, curvature


def _drive(pose: Pose, lengths: Floats, curvature: Floats, robot: Robot) -> _Part:
    ceiling = np.full(len(curvature), math.inf)
    ceiling[[0, -1]] = 0
    # The profile holds at the pieces' ends, and between them a bend can ask a little more.
    limits = Limits(robot.speed, *(0.99 * limit for limit in Limits.of(robot)[1:]))
    speeds = speed_profile(lengths, curvature, ceiling, limits)
    durations = 2 * lengths / (speeds[:-1] + speeds[1:])
    sharpness = np.diff(curvature) / lengths
    times = np.cumsum(np.append(0, durations))
    yaws = np.cumsum(np.append(pose[2], lengths * (curvature[:-1] + curvature[1:]) / 2))

    def advance(piece: slice | np.ndarray, distance: Floats) -> tuple[np.ndarray, Floats]:
        """The shift (x + iy, by Simpson's rule) and the yaw at some distance into pieces."""
        first, middle, last = (
            yaws[piece] + (curvature[piece] + sharpness[piece] * along / 2) * along
            for along in (0, distance / 2, distance)
        )
        return distance * (
            np.exp(1j * first) + 4 * np.exp(1j * middle) + np.exp(1j * last)
        ) / 6, last

    places = np.cumsum(np.append(complex(*pose[:2]), advance(np.s_[: len(lengths)], lengths)[0]))

    def fill(rows: Floats) -> None:
        piece = np.searchsorted(times[:-1], rows[:, T], "right") - 1
        elapsed = rows[:, T] - times[piece]
        rows[:, V] = np.interp(rows[:, T], times, speeds)
        distance = elapsed * (speeds[piece] + rows[:, V]) / 2
        shift, rows[:, YAW] = advance(piece, distance)
        rows[:, X], rows[:, Y] = (places[piece] + shift).real, (places[piece] + shift).imag
        rows[:, W] = rows[:, V] * (curvature[piece] + sharpness[piece] * distance)

    return float(times[-1]), fill
