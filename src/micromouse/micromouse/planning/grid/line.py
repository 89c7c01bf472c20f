"""A smooth, timed trajectory along a path on a grid."""

import math
from itertools import pairwise

import numpy as np

from micromouse.maze.geometry import Floats, Pose, path_length
from micromouse.maze.grid import OccupancyGrid
from micromouse.planning.grid.corners import PIECES, BendLengths, round_corners
from micromouse.planning.grid.inflated_map import InflatedMap
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.profile import STEP, speed_profile
from micromouse.trajectory.sampling import Motion, driving_clothoids, sample, spinning
from micromouse.trajectory.straights import driving, spin
from micromouse.trajectory.trajectory import Trajectory

MAX_DURATION = 24 * 3600.0  #: seconds; a longer drive would be gigabytes of samples
_FINE_DURATION = 120.0  #: a longer one is sampled a fifth as often


def smooth_run(
    grid: OccupancyGrid, inflated: InflatedMap, points: Floats, facing: float | None, robot: Robot
) -> Trajectory | None:
    """Drive from rest at the first of `points` (x, y in pixels) to rest at the last.

    The robot first spins from `facing`, if that is given. None if it takes over `MAX_DURATION`.
    """
    scale = grid.resolution
    if path_length(points) * scale > 1.5 * MAX_DURATION * robot.speed:
        return None
    wanted = BendLengths(
        2 * max(robot.speed**2 / robot.lateral, robot.speed / robot.yaw_rate) / scale,
        2 * robot.speed / math.sqrt(robot.yaw_accel) / scale,
        robot.width / 23 / scale,
    )
    if len(points) > 1:
        points, bends, setbacks = round_corners(inflated, points, wanted)
    corners = grid.to_metres(points + 0.5)
    legs = np.diff(corners, axis=0)
    yaws = np.unwrap(np.arctan2(legs[:, 1], legs[:, 0]))
    if facing is None:
        yaw = float(yaws[0]) if len(yaws) else 0.0
    else:
        yaw, yaws = facing, np.unwrap([facing, *yaws])[1:]

    motions = []
    if len(points) > 1:
        straights = np.hypot(*legs.T) - (setbacks[:-1] + setbacks[1:]) * scale
        for first, last in pairwise(np.flatnonzero(bends == 0).tolist()):
            x, y = corners[first]
            turn = yaws[first] - yaw
            motions.append(spinning((x, y, yaw), turn, spin(robot, turn)))
            angles = np.diff(yaws[first:last])
            pieces = _pieces(straights[first:last], bends[first + 1 : last] * scale, angles, robot)
            motions.append(_drive((x, y, yaws[first]), *pieces, robot))
            yaw = yaws[last - 1]
    duration = sum(motion.duration for motion in motions)
    if duration > MAX_DURATION:
        return None
    x, y = corners[-1]
    return sample(motions, (x, y, yaw), STEP if duration < _FINE_DURATION else 5 * STEP)


def _pieces(
    straights: Floats, bends: Floats, angles: Floats, robot: Robot
) -> tuple[Floats, Floats]:
    """Cut up straights and the bends between: the pieces' lengths and their ends' curvature."""
    ramps = driving(robot)
    spacing = min(ramps.launch_length(ramps.top), ramps.stopping_length(ramps.top)) / 8
    spans, counts = np.empty(2 * len(bends) + 1), np.full(2 * len(bends) + 1, PIECES)
    spans[::2], spans[1::2] = straights, bends
    counts[::2] = np.maximum(np.ceil(straights / spacing), 4)
    lengths = np.repeat(spans / counts, counts)
    curvature = np.zeros(len(lengths) + 1)
    rise = 1 - abs(np.linspace(-1, 1, PIECES + 1))
    places = np.cumsum(counts)[:-1:2, None] + np.arange(PIECES + 1)
    curvature[places] = np.outer(2 * angles / bends, rise)
    return lengths, curvature


def _drive(pose: Pose, lengths: Floats, curvature: Floats, robot: Robot) -> Motion:
    ceiling = np.full(len(curvature), math.inf)
    ceiling[[0, -1]] = 0
    # The profile holds at the pieces' ends, and between them a bend can ask a little more.
    limits = Limits.of(robot).scaled(0.99)
    speeds = speed_profile(lengths, curvature, ceiling, limits)
    return driving_clothoids(pose, lengths, curvature, speeds)
