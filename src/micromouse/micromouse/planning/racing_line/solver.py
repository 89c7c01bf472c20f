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

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpbsv

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.maze.walls import Lattice
from micromouse.planning.racing_line.line import ACCEL, CURVATURE, SQUARED, Line, X, Y
from micromouse.planning.racing_line.line_terms import (
    GRIP,
    HEADING,
    JERK,
    LIMITS,
    ROUND_GRIP,
    ROUND_TIME,
    TERMS,
    TIME,
    UNKNOWNS,
    VALUE,
    WORK,
    YAW_ACCEL,
    drive_terms,
)
from micromouse.planning.racing_line.line_walls import wall_terms
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import Limits


class Precision(NamedTuple):
    first: float  #: the barrier to start from: large for a poor first line
    last: float  #: and to end at: time is lost in proportion
    excess: float  #: the share by which a limit may still be exceeded


ROUGH = Precision(0.03, 0.003, 0.008)
FAIR = Precision(0.003, 0.003, 0.008)  #: enough to compare the times of two lines
EXACT = Precision(0.003, 0.00005, 0.0007)
STEADY = Precision(0.003, 0.003, 0.0007)  #: for a line that does not settle when pressed

MOST_STEPS = 80
BANDS = 3 * UNKNOWNS  #: a joint between two pieces involves three knots
PAD = 6e-4  #: cells, kept beyond the margin for what the solver leaves unresolved

# The weights of costs other than time until the goal.
BRAKING = 0.02  #: time after it
STIFF = 1e8  #: what must be zero
SMOOTH = 0.03  #: yaw acceleration, and changes in either acceleration: they cost 0.05% of the time
STRAIGHT = 0.1  #: curvature after the goal, or a robot with weak brakes would snake to gain room
CENTRED = 0.02  #: stopping to one side of the last cell's middle
CROSS_TRACK = 0.3  #: cells to one side, beyond which that cost climbs steeply


def optimise(line: Line, lattice: Lattice, robot: Robot, precision: Precision) -> Line | None:
    """The quickest line near this one, with the same start and finishing line, or None if it fails.

    The given line may break limits and the margin, but not pass on the wrong side of a post.
    """
    line = line._replace(knots=line.knots.copy())
    knots, normals, time_unit = line.knots, _normals(line, robot.cell), line.time / line.finish
    limits, body, margin = Limits.of(robot), robot.footprint, robot.margin + PAD * robot.cell
    middle = (np.floor(knots[-1, :2] / robot.cell) + 0.5) * robot.cell

    pieces = len(knots) - 1
    terms = np.zeros((pieces, TERMS, VALUE + 1))
    time_weights = np.where(np.arange(pieces) < line.finish, 1.0, BRAKING) / time_unit
    slacks, duals = np.full((pieces, LIMITS), 10 * precision.first), np.zeros((pieces, LIMITS))
    weights, multipliers = np.empty((2, pieces, HEADING))
    changes = np.empty_like(slacks)
    barrier, damping, share = precision.first, 0.1, 0.0
    for _ in range(MOST_STEPS):
        drive_terms(knots, normals, limits, terms)
        wall_terms(knots, normals, lattice, body, margin, terms)
        excess = _weigh(terms, time_weights, slacks, duals, barrier, weights, multipliers)
        bands, gradient = np.zeros((UNKNOWNS * len(knots), BANDS)), np.zeros(UNKNOWNS * len(knots))
        kink = _assemble(terms, weights, multipliers, line.yaw, bands, gradient)
        if barrier <= precision.last and share > 0.5 and max(excess, 10 * kink) < precision.excess:
            return line.joined()

        if kink > 0.05:  # the last step went further than its model holds
            damping *= 4
        diagonal = bands[:, 0].reshape(-1, UNKNOWNS)
        cross_track = (knots[-1, :2] - middle) @ normals[-1]
        _tidy_braking(line, cross_track, robot.cell, diagonal, gradient.reshape(-1, UNKNOWNS))
        diagonal[:, :2] += damping / robot.cell**2, damping * 0.01 * robot.cell**2
        diagonal[0, 0] = diagonal[0, 2] = diagonal[-1, 2] = 1e100  # the start; rest at each end
        step, failed = dpbsv(bands.T, -gradient, lower=1, overwrite_ab=1, overwrite_b=1)[1:]
        if failed or not np.isfinite(step).all():
            break
        share = _advance(knots, normals, terms, slacks, duals, changes, barrier, step, robot.cell)
        # Some second derivatives are left out, so the last steps can circle. Damping ends that.
        if barrier <= precision.last and share > 0.5:
            damping *= 2
        barrier = max(barrier * (1 - share / 2), precision.last)
    return None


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
    diagonal[after, 1] += STRAIGHT * cell**2
    gradient[after, 1] += STRAIGHT * cell**2 * line.knots[after, CURVATURE]
    reach = CROSS_TRACK * cell
    diagonal[-1, 0] += (CENTRED + 7 * (cross_track / reach) ** 6) / reach**2
    gradient[-1, 0] += (CENTRED * cross_track / reach + (cross_track / reach) ** 7) / reach


@kernel
def _weigh(
    terms: Floats,
    time_weights: Floats,
    slacks: Floats,
    duals: Floats,
    barrier: float,
    weights: Floats,
    multipliers: Floats,
) -> float:
    """Find the second and first derivatives of the cost by each term. Returns the worst excess."""
    excess = 0.0
    for i in range(len(terms)):
        for term in range(LIMITS):
            value = terms[i, term, VALUE]
            excess = max(excess, value)
            # A slack follows its limit's true room, but shrinks only so fast if that is used up.
            slack = max(-value, 0.3 * slacks[i, term])
            central = barrier / slack
            dual = min(max(duals[i, term], central / 10), 1e3 * central)
            slacks[i, term], duals[i, term] = slack, dual if duals[i, term] else central
            weights[i, term] = duals[i, term] / slack
            multipliers[i, term] = central + weights[i, term] * (value + slack)
        for point in range(4):
            weights[i, YAW_ACCEL + point] += SMOOTH
            multipliers[i, YAW_ACCEL + point] += SMOOTH * (terms[i, YAW_ACCEL + point, VALUE] + 1)
            used = terms[i, GRIP + point, VALUE] + 1
            weights[i, ROUND_GRIP + point] = duals[i, GRIP + point] / max(used, 0.3)
            multipliers[i, ROUND_GRIP + point] = 0.0
        for term in range(ROUND_TIME, TIME):
            weights[i, term], multipliers[i, term] = time_weights[i], 0.0
        weights[i, TIME], multipliers[i, TIME] = 0.0, time_weights[i]
        weights[i, WORK], multipliers[i, WORK] = STIFF, STIFF * terms[i, WORK, VALUE]
        weights[i, JERK], multipliers[i, JERK] = SMOOTH, SMOOTH * terms[i, JERK, VALUE]
        excess = max(excess, abs(terms[i, WORK, VALUE]))
    return excess


@kernel
def _assemble(
    terms: Floats, weights: Floats, multipliers: Floats, yaw: float, bands: Floats, gradient: Floats
) -> float:
    """Add up Newton's equations, in LAPACK's banded layout. Returns the worst jump of heading."""
    kink = 0.0
    for i in range(len(terms)):
        first = UNKNOWNS * i
        for a in range(VALUE):
            total = 0.0
            for term in range(HEADING):
                total += multipliers[i, term] * terms[i, term, a]
            gradient[first + a] += total
            for b in range(a, VALUE):
                total = 0.0
                for term in range(HEADING):
                    total += weights[i, term] * terms[i, term, a] * terms[i, term, b]
                bands[first + a, b - a] += total

        # Heading must not jump at a knot, and yaw acceleration had better not.
        for joint in range(2 if i else 1):
            end, start = (YAW_ACCEL + 2, YAW_ACCEL) if joint else (HEADING + 1, HEADING)
            jump = wrap(terms[i, start, VALUE] - (terms[i - 1, end, VALUE] if i else yaw))
            if not joint:
                kink = max(kink, abs(jump))
            for a in range(-UNKNOWNS if i else 0, VALUE):
                scaled = (SMOOTH if joint else STIFF) * _across(terms, i, end, start, a)
                gradient[first + a] += scaled * jump
                for b in range(a, VALUE if scaled else a):
                    bands[first + a, b - a] += scaled * _across(terms, i, end, start, b)
    return kink


@kernel
def _across(terms: Floats, i: int, end: int, start: int, unknown: int) -> float:
    """The derivative of a jump at knot i by an unknown, counted from that knot's first."""
    after = terms[i, start, unknown] if unknown >= 0 else 0.0
    before = terms[i - 1, end, unknown + UNKNOWNS] if i and unknown < UNKNOWNS else 0.0
    return after - before


@kernel
def _advance(
    knots: Floats,
    normals: Floats,
    terms: Floats,
    slacks: Floats,
    duals: Floats,
    changes: Floats,
    barrier: float,
    step: Floats,
    cell: float,
) -> float:
    """Take, and return, the share of Newton's step that leaves every slack and speed positive."""
    overshoot = 1.0
    for i in range(len(terms)):
        for term in range(LIMITS):
            change = -terms[i, term, VALUE] - slacks[i, term]
            for a in range(VALUE):
                change -= terms[i, term, a] * step[UNKNOWNS * i + a]
            changes[i, term] = change
            overshoot = max(overshoot, -change / (0.95 * slacks[i, term]))
        overshoot = max(overshoot, abs(step[UNKNOWNS * (i + 1)]) / (0.15 * cell))
        if i:
            overshoot = max(overshoot, -step[UNKNOWNS * i + 2] / (0.7 * knots[i, SQUARED]))
    share = 1 / overshoot

    for i in range(len(terms)):
        for term in range(LIMITS):
            dual = duals[i, term]
            aim = (barrier - dual * changes[i, term]) / slacks[i, term]
            duals[i, term] = max(dual + share * (aim - dual), 0.05 * dual)
            slacks[i, term] += share * changes[i, term]
    for i in range(len(knots)):
        slide = share * step[UNKNOWNS * i]
        knots[i, X] += slide * normals[i, 0]
        knots[i, Y] += slide * normals[i, 1]
        knots[i, CURVATURE] += share * step[UNKNOWNS * i + 1]
        if 0 < i < len(terms):  # the ends stay at rest
            knots[i, SQUARED] += share * step[UNKNOWNS * i + 2]
        knots[i, ACCEL] += share * step[UNKNOWNS * i + 3]
    return share
