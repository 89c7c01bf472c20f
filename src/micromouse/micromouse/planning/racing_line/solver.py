"""Least time over a line's shape and speeds together, by a primal-dual interior-point method.

With z the unknowns of all the knots (`line_terms` has them), the problem is

    minimise    T(z), the time to the finish
    subject to  g(z) + s = 0, s > 0     the drive's limits and the margin, with their slacks s
                c(z) = 0                no jump in heading or in speed at a knot

Each limit has a *dual* y, the time that more slack would save. Newton's method drives every product
s y to a small *barrier* m, which shrinks as it goes. With J and C the Jacobians of g and c, a step
dz solves

    (H + J' (y / s) J + k C' C) dz = -(grad T + J' (m / s + (y / s) (g + s)) + k C' c)

where k is a stiff penalty and H is the convex part of the second derivatives. Terms touch only
neighbouring knots, so this is one banded solve, linear in the line's length. See Nocedal and
Wright, Numerical Optimization, 2nd edition, chapter 19.

Times are in units of the mean time over a piece, so that one set of weights suits any robot.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpbsv

from micromouse.maze.geometry import Floats
from micromouse.maze.walls import Lattice
from micromouse.planning.racing_line.line import CURVATURE, SQUARED, Line, X, Y
from micromouse.planning.racing_line.line_terms import (
    HEADING,
    SWERVE,
    TERMS,
    UNKNOWNS,
    VALUE,
    drive_terms,
    limit_count,
)
from micromouse.planning.racing_line.line_walls import wall_terms
from micromouse.planning.racing_line.newton import (
    BANDS,
    add_joints,
    add_pieces,
    advance_limits,
    slack_changes,
)
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.profile import STEP


class Precision(NamedTuple):
    first: float  #: the barrier to start from: large for a poor first line
    last: float  #: and to end at: time is lost in proportion
    excess: float  #: the share by which a limit may still be exceeded
    most_turn: float  #: radians in a piece


ROUGH = Precision(0.03, 0.003, 0.03, 1.6)
FAIR = Precision(0.003, 0.003, 0.008, 1.0)  #: enough to compare the times of two lines
EXACT = Precision(0.003, 0.00005, 0.0007, 0.6)
STEADY = Precision(0.003, 0.003, 0.0007, 0.45)  #: for a line that does not settle when pressed

_OFFSET, _CURVATURE, _SQUARED = range(3)  # the first of the unknowns of a knot
#: The knots and unknowns that never change: the start's place and speed, and the end's speed
_HELD = (0, 0, -1), (_OFFSET, _SQUARED, _SQUARED)

MOST_STEPS = 80
DAMPING = 0.1  #: the least weight against large steps of offset and curvature
NEARLY = 0.003  #: the excess of a line that never settled, but may yet pass the exact check
BATCH = 2048  #: pieces whose terms are kept at once, at 4 kB each; longer lines compute them twice
PAD = 6e-4  #: cells, kept beyond the margin for what the solver leaves unresolved

# The weights of costs other than time until the goal.
BRAKING = 0.02  #: time after it
STRAIGHT = 0.1  #: curvature after the goal, or a robot with weak brakes would snake to gain room
CENTRED = 0.02  #: stopping to one side of the last cell's middle
CROSS_TRACK = 0.3  #: cells to one side, beyond which that cost climbs steeply


def optimise(line: Line, lattice: Lattice, robot: Robot, precision: Precision) -> Line | None:
    """The quickest line near this one, or None if it fails.

    It keeps the first knot's pose and speed, the last one's speed, and the finishing line.
    The given line may break limits and the margin, but not pass on the wrong side of a post.
    """
    problem, nearly = _Problem(line, lattice, robot, precision), None
    barrier, damping, share = precision.first, DAMPING, 0.0
    for _ in range(MOST_STEPS):
        excess, kink = problem.linearise(barrier)
        sound = max(excess, 10 * kink) < precision.excess
        if sound and barrier <= precision.last and share > 0.5:
            return problem.line.joined()
        if share and max(excess, 3 * kink) < NEARLY:
            nearly = problem.line._replace(knots=problem.line.knots.copy())
        if kink > 0.05:  # the last step went further than its model holds
            damping *= 4
        elif kink < 0.01 and barrier > precision.last:
            damping = max(damping / 2, DAMPING)

        if (step := problem.newton_step(damping)) is None:
            break
        share = problem.advance(step, barrier)
        if sound and barrier <= 2 * precision.last and share > 0.7 and _slight(step, robot.cell):
            return problem.line.joined()  # so near the end, such a step needs no second look
        # Some second derivatives are left out, so the last steps can circle. Damping ends that.
        if barrier <= precision.last and share > 0.5:
            damping *= 2
        barrier = max(barrier * (1 - share / 2), precision.last)
    return nearly and nearly.joined()


class _Problem:
    """A line on its way to the optimum, with the slacks and duals of its limits."""

    def __init__(self, line: Line, lattice: Lattice, robot: Robot, precision: Precision) -> None:
        self.line = line._replace(knots=line.knots.copy())
        self._lattice, self._body, self._cell = lattice, robot.footprint, robot.cell
        self._limits, self._margin = Limits.of(robot), robot.margin + _pad(robot)
        self._most_turn = precision.most_turn
        self._normals = _normals(line, robot.cell)
        self._middle = (np.floor(line.knots[-1, :2] / robot.cell) + 0.5) * robot.cell

        pieces = len(line.knots) - 1
        self._time_weights = np.full(pieces, line.finish / line.time)
        self._time_weights[line.finish :] *= BRAKING
        self._slacks = np.full((pieces, limit_count(self._limits)), 10 * precision.first)
        self._duals, self._changes = np.zeros((2, *self._slacks.shape))
        # These three begin with room for a piece before the first, which has the starting heading.
        self._terms = np.zeros((1 + min(pieces, BATCH), TERMS, VALUE + 1))
        self._bands = np.empty((UNKNOWNS * (pieces + 2), BANDS))
        self._gradient = np.empty(len(self._bands))

    def linearise(self, barrier: float) -> tuple[float, float]:
        """Set up Newton's equations. Returns the worst excess over a limit, and jump of heading."""
        bands, gradient, before = self._bands, self._gradient, self._terms[0]
        bands[:] = gradient[:] = before[:] = 0
        before[HEADING + 1, VALUE] = self.line.yaw
        excess = kink = 0.0
        for part, terms in self._batches(compute=True):
            if part.start == 0:
                before[SWERVE + 1, VALUE] = terms[0, SWERVE, VALUE]
            first = UNKNOWNS * part.start
            own = slice(first + UNKNOWNS, None)
            limits = self._time_weights[part], self._slacks[part], self._duals[part], barrier
            excess = max(excess, add_pieces(terms, *limits, bands[own], gradient[own]))
            joined = self._terms[: 1 + len(terms)]
            kink = max(kink, add_joints(joined, bands[first:], gradient[first:]))
            before[:] = terms[-1]
        return excess, kink

    def newton_step(self, damping: float) -> Floats | None:
        """The change in every unknown, or None if the equations have no solution."""
        bands, gradient, cell = self._bands[UNKNOWNS:], self._gradient[UNKNOWNS:], self._cell
        diagonal = bands[:, 0].reshape(-1, UNKNOWNS)
        cross_track = (self.line.knots[-1, :2] - self._middle) @ self._normals[-1]
        _tidy_braking(self.line, cross_track, cell, diagonal, gradient.reshape(-1, UNKNOWNS))
        diagonal[:, _OFFSET] += damping / cell**2
        diagonal[:, _CURVATURE] += damping * (0.01 * cell**2 + 0.3 * self._strain() ** 2)
        diagonal[_HELD] = 1e100
        _, step, failed = dpbsv(bands.T, -gradient, lower=1, overwrite_ab=1, overwrite_b=1)
        return None if failed or not np.isfinite(step).all() else step

    def advance(self, step: Floats, barrier: float) -> float:
        """Take, and return, the share of a step that leaves every slack and speed positive."""
        knots, by_knot = self.line.knots, step.reshape(-1, UNKNOWNS)
        by_knot[_HELD] = 0
        overshoots = [  # how many times too long the step is
            1.0,
            np.abs(by_knot[:, _OFFSET]).max() / (0.15 * self._cell),
            -(by_knot[1:-1, _SQUARED] / knots[1:-1, SQUARED]).min() / 0.7,
        ]
        for part, terms in self._batches(compute=len(self._slacks) > BATCH):
            own = step[UNKNOWNS * part.start :]
            overshoots.append(
                slack_changes(terms, self._slacks[part], own, self._changes[part]) / 0.95
            )
        share = 1 / max(overshoots)
        advance_limits(
            self._slacks.ravel(), self._duals.ravel(), self._changes.ravel(), barrier, share
        )
        knots[:, :2] += share * by_knot[:, _OFFSET, None] * self._normals
        knots[:, CURVATURE:] += share * by_knot[:, _CURVATURE:]
        return float(share)

    def _strain(self) -> Floats:
        """At each knot, the share of the grip or of the yaw rate that a unit of curvature uses."""
        squared = self.line.knots[:, SQUARED]
        return np.maximum(squared / self._limits.lateral, np.sqrt(squared) / self._limits.yaw_rate)

    def _batches(self, compute: bool) -> Iterator[tuple[slice, Floats]]:
        """The pieces, a batch at a time, with their terms."""
        for first in range(0, len(self._slacks), BATCH):
            ends = slice(first, first + BATCH + 1)
            knots, normals = self.line.knots[ends], self._normals[ends]
            terms = self._terms[1 : len(knots)]
            if compute:
                count = self._slacks.shape[1]
                drive_terms(knots, normals, self._limits, count, self._most_turn, terms)
                wall_terms(knots, normals, self._lattice, self._body, self._margin, terms)
            yield slice(first, first + BATCH), terms


def _slight(step: Floats, cell: float) -> bool:
    offsets, curvatures = np.abs(step[_OFFSET::UNKNOWNS]), np.abs(step[_CURVATURE::UNKNOWNS])
    return bool(offsets.max() < 0.02 * cell and curvatures.max() < 0.3 / cell)


def _pad(robot: Robot) -> float:
    """Kept beyond the margin. A quick robot's samples are joined by chords that cut inside."""
    swerve = min(robot.lateral, robot.speed * robot.yaw_rate) + robot.yaw_accel * robot.spin_radius
    return max(PAD * robot.cell, PAD * robot.cell / 4 + swerve * STEP**2 / 8)


def _normals(line: Line, cell: float) -> Floats:
    """The direction in which each knot may slide: across the line, or along the finishing line."""
    points = line.knots[:, X] + 1j * line.knots[:, Y]
    distance = np.append(0, np.cumsum(np.abs(np.diff(points))))
    ahead = np.interp(distance + 0.4 * cell, distance, points)
    ahead -= np.interp(distance - 0.4 * cell, distance, points)
    # The finishing line is a cell's edge. The normals turn gradually to it, or knots would bunch.
    finish = points[line.finish] / cell
    across_x = abs(finish.real - round(finish.real)) < abs(finish.imag - round(finish.imag))
    way = ahead[line.finish]
    square = np.sign(way.real) if across_x else 1j * np.sign(way.imag)
    nearness = np.clip(1 + (distance - distance[line.finish]) / cell, 0, 1)
    ahead *= np.exp(1j * nearness * np.angle(square / way))
    ahead[line.finish :] = square
    return np.column_stack((-ahead.imag, ahead.real)) / np.abs(ahead)[:, None]


def _tidy_braking(
    line: Line, cross_track: float, cell: float, diagonal: Floats, gradient: Floats
) -> None:
    """Add the costs that keep the braking straight, and its end well inside the last cell."""
    after = slice(line.finish + 1, None)
    diagonal[after, _CURVATURE] += STRAIGHT * cell**2
    gradient[after, _CURVATURE] += STRAIGHT * cell**2 * line.knots[after, CURVATURE]
    reach = CROSS_TRACK * cell
    diagonal[-1, _OFFSET] += (CENTRED + 7 * (cross_track / reach) ** 6) / reach**2
    gradient[-1, _OFFSET] += (CENTRED * cross_track / reach + (cross_track / reach) ** 7) / reach
