"""Bends: one turn or several through known cells, as one line that cuts corners and zigzags.

A bend leaves a corridor's centre line and comes back to one. It is shaped for the worst case, with
a wall wherever the route does not pass, so it depends on its turns alone and is made only once.
"""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from micromouse.exploration.elastic_band import HELD, as_clothoids, tighten
from micromouse.maze.geometry import Floats, Pose
from micromouse.maze.walls import OPEN, WALL, Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.profile import STEP, speed_profile
from micromouse.trajectory.sampling import driving_clothoids
from micromouse.trajectory.straights import driving
from micromouse.trajectory.trajectory import T, Trajectory, V, W, X

_SPACING = 0.2  # cells between control points
_SLACKS = (
    0.004,
    0.015,
)  # cells added to the margin: the band looks at the walls only in places
_EASINGS = (0.2, 0.26, 0.32)  # shares of a turn within a cell over which the curvature builds up
_APEX = 1.8  # the curvature in its middle, over that
_GRIP = 0.995  # of each limit: the rest is for closing the gap that the clothoids leave


@dataclass(frozen=True, eq=False)
class Bend:
    """A chain of clothoids, in the frame of the robot as it enters."""

    lengths: Floats
    curvature: Floats
    end: Pose
    limits: Limits
    step: float  #: between samples

    @cached_property
    def _ceiling(self) -> Floats:
        """Speeds that keep to the yaw rate all along each clothoid, and not only at its ends."""
        size = np.pad(abs(self.curvature), 1, "edge") + 1e-9
        return self.limits.yaw_rate / np.max((size[:-2], size[1:-1], size[2:]), axis=0)

    def speeds(self, first: float, last: float) -> Floats:
        """The greatest at the ends of the clothoids, given the most at the first and last."""
        ceiling = self._ceiling.copy()
        ceiling[0], ceiling[-1] = min(first, ceiling[0]), min(last, ceiling[-1])
        return speed_profile(self.lengths, self.curvature, ceiling, self.limits)

    def trajectory(self, pose: Pose, speeds: Floats) -> Trajectory:
        duration, fill = driving_clothoids(pose, self.lengths, self.curvature, speeds)
        table = np.zeros((math.ceil(duration / self.step) + 1, 6))
        share = np.arange(len(table)) / (len(table) - 1)
        table[:, T] = duration * share
        fill(table)
        # The clothoids miss the spline's end by a fraction of a millimetre. Ease that out.
        place = complex(*pose[:2]) + complex(*self.end[:2]) * cmath.exp(1j * pose[2])
        miss = np.array((place.real, place.imag, pose[2] + self.end[2])) - table[-1, X:V]
        table[:, X:V] += np.outer(share**2 * (3 - 2 * share), miss)
        table[0, W] = table[-1, W] = 0.0
        table[-1, V] = speeds[-1]
        return Trajectory(table)


@lru_cache(maxsize=1024)
def shape_bend(robot: Robot, turns: tuple[int, ...], lead: float, tail: float) -> Bend | None:
    """None if no line is found that keeps the robot's margin.

    `turns` has 1, 0 or -1 for each cell: left, straight on or right. The bend begins `lead` cells
    before the first of them, and ends `tail` cells after the last.
    """
    if len(turns) == 1 and lead == tail == 0:
        return _within_a_cell(robot, turns[0])
    corridor, centre_line, heading = _corridor(turns, lead, tail)
    centre_line *= robot.cell
    along = np.append(0, np.cumsum(abs(np.diff(centre_line))))
    spans = max(round(along[-1] / (_SPACING * robot.cell)), 2 * HELD)
    spacing, start, end = along[-1] / spans, centre_line[0], centre_line[-1]
    guess = np.interp(spacing * np.arange(-1, spans + 2), along, centre_line)
    held = spacing * np.arange(-1, 2)
    guess[:HELD], guess[-HELD:] = start + held, end + heading * held
    points = np.column_stack((guess.real, guess.imag))

    shift, angle = complex(end - start), sum(turns) * math.pi / 2
    for slack in _SLACKS:
        tighten(points, corridor.lattice, robot.footprint, robot.margin + slack * robot.cell)
        bend = Bend(*as_clothoids(points), (shift.real, shift.imag, angle), *_drive(robot))
        if _fits(bend, start, corridor, robot):
            return bend
    return None


def _within_a_cell(robot: Robot, turn: int) -> Bend | None:
    """From edge to edge, where a band has no room to do well.

    It is sharpest in the middle, so that the robot brakes into it and speeds up out of it.
    """
    corridor, centre_line, _ = _corridor((turn,), 0.0, 0.0)
    half, ramps, angle = robot.cell / 2, driving(robot), turn * math.pi / 2
    bends = []
    for easing in _EASINGS:
        knots = 0, easing, 0.5, 1 - easing, 1
        along = np.interp(np.arange(0, 4.1, 0.25), range(5), knots)
        curvature = np.interp(along, knots, (0, 1, _APEX, 1, 0))
        lengths = np.diff(along)
        curvature *= angle / (lengths @ (curvature[1:] + curvature[:-1]) / 2)
        unit = driving_clothoids((0.0, 0.0, 0.0), lengths, curvature, np.ones(len(along)))
        end = np.array([[unit.duration, 0, 0, 0, 0, 0]])
        unit.fill(end)
        size = half / end[0, X]
        bends.append(
            Bend(lengths * size, curvature / size, (half, turn * half, angle), *_drive(robot))
        )

    def time_with_a_straight(bend: Bend) -> float:
        stoppable = math.sqrt(2 * ramps.braking * half)
        speeds = bend.speeds(stoppable, stoppable)
        straight = ramps.phases(robot.cell, speeds[-1], speeds[-1])
        return 2 * (bend.lengths / (speeds[1:] + speeds[:-1])).sum() + sum(t for t, _ in straight)

    fitting = [bend for bend in bends if _fits(bend, robot.cell * centre_line[0], corridor, robot)]
    return min(fitting, key=time_with_a_straight, default=None)


@lru_cache(maxsize=64)
def _drive(robot: Robot) -> tuple[Limits, float]:
    """The limits for a bend, and the time between its samples."""
    return Limits(*(_GRIP * limit for limit in Limits.of(robot))), max(STEP, 1 / robot.control_rate)


def _fits(bend: Bend, start: complex, corridor: Maze, robot: Robot) -> bool:
    trial = bend.trajectory((start.real, start.imag, 0.0), bend.speeds(math.inf, math.inf))
    return least_gap(trial, corridor, robot) >= robot.margin


def _corridor(turns: tuple[int, ...], lead: float, tail: float) -> tuple[Maze, np.ndarray, complex]:
    """A maze of the route alone, its centre line in cells as x + iy, and its last heading."""
    cell, heading = 0j, 1 + 0j
    cells = [cell - i for i in range(int(lead) + 1, -1, -1)]
    line = [cell - 0.5 - lead]
    for turn in turns:
        onward = heading * 1j**turn
        line += [cell - heading / 2, cell + 0.15 * (onward - heading), cell + onward / 2]
        cell, heading = cell + onward, onward
        cells.append(cell)
    line.append(cell + heading * (tail - 0.5))
    cells += [cell + heading * i for i in range(1, int(tail) + 1)]

    corner = complex(min(c.real for c in cells), min(c.imag for c in cells))
    middles = 2 * (np.array(cells) - corner) + 1 + 1j  # in the lattice
    maze = Maze.filled(int(middles.real.max()) // 2 + 1, int(middles.imag.max()) // 2 + 1, WALL)
    crossed = (middles[1:] + middles[:-1]) / 2
    maze.lattice[crossed.imag.astype(np.int64), crossed.real.astype(np.int64)] = OPEN
    return maze, np.array(line) - corner + 0.5 + 0.5j, heading
