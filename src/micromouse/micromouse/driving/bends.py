"""Bends: one turn or several through known cells, as one line that cuts corners and zigzags.

A bend leaves a corridor's centre line and comes back to one. It is shaped for the worst case, with
a wall wherever the route does not pass, so it depends on its turns alone and is made only once.
When the next cell's walls come into view, the rest of it is shaped again from where the robot is.
"""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, dropwhile

import numpy as np

from micromouse.driving.elastic_band import HELD, as_clothoids, tighten
from micromouse.driving.lanes import Lane
from micromouse.maze.geometry import Floats, Pose, wrap
from micromouse.maze.walls import OPEN, WALL, Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.primitives import integrate
from micromouse.trajectory.profile import STEP, speed_profile
from micromouse.trajectory.straights import driving
from micromouse.trajectory.trajectory import T, Trajectory, V, W, X

_SPACING = 0.17  # cells between control points
_SLACKS = (0.002, 0.015)  # cells added to the margin: the band looks at the walls only in places
_EASINGS = (0.2, 0.26, 0.32)  # shares of a turn within a cell over which the curvature builds up
_APEX = 1.8  # the curvature in its middle, over that
_STRAIGHT, _CURVED = np.array((-1, 0, 1)), np.array((2, -1, 2)) / 6
_GRIP = 0.998  # of each limit: the rest is for closing the gap that the clothoids leave
_SPARE = 0.995  # of the cornering speed, so that another bend can take over at any point


@dataclass(frozen=True, eq=False)
class Bend:
    """A chain of clothoids, in the frame of the robot as it enters."""

    lengths: Floats
    curvature: Floats
    end: Pose
    limits: Limits
    step: float  #: between samples
    slow_length: float = 0.0  #: at its end, in which it may yet have to turn again
    slow_speed: float = math.inf

    @cached_property
    def _ceiling(self) -> Floats:
        """Speeds that keep to the limits all along each clothoid, and not only at its ends."""
        size = abs(self.curvature) + 1e-9
        around = size.copy()
        around[1:] = np.maximum(around[1:], size[:-1])
        around[:-1] = np.maximum(around[:-1], size[1:])
        limits = self.limits
        ceiling = _SPARE * np.minimum(limits.yaw_rate / around, np.sqrt(limits.lateral / size))
        slow = 1 + int(np.searchsorted(self.lengths[::-1].cumsum(), self.slow_length))
        ceiling[-slow:] = np.minimum(ceiling[-slow:], self.slow_speed)
        if self.curvature[0]:  # it takes over from another bend, and may use what that one spared
            ceiling[:2] = math.inf
        return ceiling

    def speeds(self, first: float, last: float) -> Floats:
        """The greatest at the ends of the clothoids, given the most at the first and last."""
        ceiling = self._ceiling.copy()
        ceiling[0], ceiling[-1] = min(first, ceiling[0]), min(last, ceiling[-1])
        return speed_profile(self.lengths, self.curvature, ceiling, self.limits)

    def trajectory(self, pose: Pose, speeds: Floats) -> Trajectory:
        table = _driven(self.lengths, self.curvature, speeds, pose, self.step)
        share = table[:, T] / table[-1, T]
        # The clothoids miss the spline's end by a fraction of a millimetre. Ease that out.
        place = complex(*pose[:2]) + complex(*self.end[:2]) * cmath.exp(1j * pose[2])
        miss = np.array((place.real, place.imag, pose[2] + self.end[2])) - table[-1, X:V]
        table[:, X:V] += (share**2 * (3 - 2 * share))[:, None] * miss
        table[-1, W] = 0.0
        return Trajectory(table)


@lru_cache(maxsize=4096)
def shape_bend(
    robot: Robot, turns: tuple[int, ...], lead: float, tail: float, stride: float = 1.0
) -> Bend | None:
    """None if no line is found that keeps the robot's margin.

    `turns` has 1, 0 or -1 for each cell: left, straight on or right. The bend begins `lead` cells
    before the first of them, and ends `tail` cells after the last. With a `stride` above 1 it is
    shaped for a robot that comes in fast: it turns later, and leaves time to brake.
    """
    if len(turns) == 1 and lead == tail == 0:
        return _within_a_cell(robot, turns[0])
    corridor, centre_line = _corridor(turns, lead, tail)
    start = robot.cell * centre_line[0]
    pose, angle = (start.real, start.imag, 0.0), sum(turns) * math.pi / 2
    return _band(robot, corridor, robot.cell * centre_line, pose, 0.0, angle, stride)


def reshape_bend(
    robot: Robot, maze: Maze, lane: Lane, turns: tuple[int, ...], tail: float, stride: float
) -> Bend | None:
    """The rest of the turn on to a lane, as one bend with the turns from the lane's cell on."""
    assert lane.pose is not None
    x, y, yaw = lane.pose
    passed = _SPACING - lane.distance / robot.cell
    ahead = dropwhile(lambda p: p.real < passed and not p.imag, _centre_line(turns, 0.0, tail))
    middle = complex(*lane.cell) + 0.5 + 0.5j
    line = np.array([complex(x, y), *(robot.cell * (middle + 1j**lane.heading * p) for p in ahead)])
    if len(line) < 2:
        return None
    angle = wrap(lane.heading * math.pi / 2 - yaw) + sum(turns) * math.pi / 2
    posts = maze.lattice.copy()
    posts[::2, ::2] = WALL  # even in the goal, or the band could cut across a cell of the route
    return _band(
        robot, replace(maze, lattice=posts), line, lane.pose, lane.curvature, angle, stride
    )


def _band(
    robot: Robot,
    maze: Maze,
    line: np.ndarray,
    pose: Pose,
    curvature: float,
    angle: float,
    stride: float,
) -> Bend | None:
    """From a pose, through that angle, to the end of a rough line whose points are x + iy."""
    along = np.append(0, np.cumsum(abs(np.diff(line))))
    spans = max(round(along[-1] / (_SPACING * robot.cell)), 2 * HELD)
    spacing, facing = along[-1] / spans, cmath.exp(1j * pose[2])
    guess = np.interp(spacing * np.arange(-1, spans + 2), along, line)
    # Three control points fix a spline's place, heading and curvature.
    first = spacing * stride
    guess[:HELD] = line[0] + facing * first * (_STRAIGHT + 1j * curvature * first * _CURVED)
    guess[-HELD:] = line[-1] + facing * cmath.exp(1j * angle) * spacing * _STRAIGHT
    points = np.column_stack((guess.real, guess.imag))

    shift = complex(line[-1] - line[0]) / facing
    # At a speed v, a second difference takes v² / (spacing² lateral) of the grip, and a third
    # v² / (spacing³ yaw_accel).
    jerk = (robot.lateral / robot.yaw_accel / spacing) ** 2
    for slack in _SLACKS:
        tighten(points, maze.lattice, robot.footprint, robot.margin + slack * robot.cell, jerk)
        lengths, curvatures = as_clothoids(points)
        curvatures[0] = curvature  # without the rounding
        bend = Bend(lengths, curvatures, (shift.real, shift.imag, angle), *_limits_and_step(robot))
        if _fits(bend, pose, maze, robot):
            return bend
    return None


def _within_a_cell(robot: Robot, turn: int) -> Bend | None:
    """From edge to edge, where a band has no room to do well.

    It is sharpest in the middle, so that the robot brakes into it and speeds up out of it.
    """
    corridor, centre_line = _corridor((turn,), 0.0, 0.0)
    half, ramps, angle = robot.cell / 2, driving(robot), turn * math.pi / 2
    pose = robot.cell * centre_line[0].real, robot.cell * centre_line[0].imag, 0.0
    bends = []
    for easing in _EASINGS:
        knots = 0, easing, 0.5, 1 - easing, 1
        along = np.interp(np.arange(0, 4.1, 0.25), range(5), knots)
        curvature = np.interp(along, knots, (0, 1, _APEX, 1, 0))
        lengths = np.diff(along)
        curvature *= angle / (lengths @ (curvature[1:] + curvature[:-1]) / 2)
        unit = _driven(lengths, curvature, np.ones(len(along)), (0.0, 0.0, 0.0), STEP)
        size = half / unit[-1, X]
        bends.append(
            Bend(
                lengths * size,
                curvature / size,
                (half, turn * half, angle),
                *_limits_and_step(robot),
            )
        )

    def time_with_a_straight(bend: Bend) -> float:
        stoppable = math.sqrt(2 * ramps.braking * half)
        speeds = bend.speeds(stoppable, stoppable)
        straight = ramps.phases(robot.cell, speeds[-1], speeds[-1])
        return 2 * (bend.lengths / (speeds[1:] + speeds[:-1])).sum() + sum(t for t, _ in straight)

    fitting = [bend for bend in bends if _fits(bend, pose, corridor, robot)]
    return min(fitting, key=time_with_a_straight, default=None)


def _driven(lengths: Floats, curvature: Floats, speeds: Floats, pose: Pose, step: float) -> Floats:
    """The table of a trajectory along clothoids, with that curvature and speed at their ends."""
    phases = np.zeros((len(speeds), 3))
    phases[1:, 0] = 2 * lengths / (speeds[1:] + speeds[:-1])
    phases[:, 1], phases[:, 2] = speeds, speeds * curvature
    return integrate(phases, *pose, step)


@lru_cache(maxsize=64)
def _limits_and_step(robot: Robot) -> tuple[Limits, float]:
    """The limits for a bend, and the time between its samples."""
    return Limits.of(robot).scaled(_GRIP), max(STEP, 1 / robot.control_rate)


def _fits(bend: Bend, pose: Pose, maze: Maze, robot: Robot) -> bool:
    trial = bend.trajectory(pose, bend.speeds(math.inf, math.inf))
    return least_gap(trial, maze, robot) >= robot.margin


def _centre_line(turns: tuple[int, ...], lead: float, tail: float) -> list[complex]:
    """In cells, as x + iy, for a route that heads along x into its first cell, which is at 0."""
    cell, heading = 0j, 1 + 0j
    line = [cell - 0.5 - lead]
    for turn in turns:
        onward = heading * 1j**turn
        line += [cell - heading / 2, cell + 0.15 * (onward - heading), cell + onward / 2]
        cell, heading = cell + onward, onward
    return [*line, cell + heading * (tail - 0.5)]


def _corridor(turns: tuple[int, ...], lead: float, tail: float) -> tuple[Maze, np.ndarray]:
    """A maze of the route alone, and the centre line in it."""
    headings = [1j**quarters for quarters in accumulate(turns)]
    steps = [1 + 0j] * (int(lead) + 1) + headings + headings[-1:] * int(tail)
    cells = list(accumulate(steps, initial=-1 - int(lead) + 0j))

    corner = complex(min(c.real for c in cells), min(c.imag for c in cells))
    middles = 2 * (np.array(cells) - corner) + 1 + 1j  # in the lattice
    maze = Maze.filled(int(middles.real.max()) // 2 + 1, int(middles.imag.max()) // 2 + 1, WALL)
    crossed = (middles[1:] + middles[:-1]) / 2
    maze.lattice[crossed.imag.astype(np.int64), crossed.real.astype(np.int64)] = OPEN
    return maze, np.array(_centre_line(turns, lead, tail)) - corner + 0.5 + 0.5j
