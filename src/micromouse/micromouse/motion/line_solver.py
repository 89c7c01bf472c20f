"""Least time over a line's shape and speeds together, by a primal-dual interior-point method.

Every term touches only neighbouring knots, so each Newton step is one banded solve, and the work
grows in proportion to the line's length.
"""

import numpy as np
from scipy.linalg.lapack import dpbsv

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.maze.walls import Lattice
from micromouse.motion.line import ACCEL, CURVATURE, SQUARED, Line, X, Y
from micromouse.motion.line_terms import (
    GRIP,
    HEADING,
    LIMITS,
    ROUND_GRIP,
    TERMS,
    TIME,
    UNKNOWNS,
    VALUE,
    WORK,
    YAW_ACCEL,
    drive_terms,
)
from micromouse.motion.line_walls import wall_terms
from micromouse.motion.profile import Limits
from micromouse.robot import Robot

BANDS = 12  #: a term of two neighbouring pieces spans the unknowns of three knots
PAD = 6e-4  #: cells, kept beyond the margin for what the solver leaves unresolved
BRAKING = 0.02  #: what a second counts for once the clock has stopped
STIFF = 1e8
W_JERK = 0.002
YAW_JERK = 0.002
DAMP = 0.1
SHRINK = 0.5
RESET = 0.5
PULL = 0.1
KDAMP = 0.01
GROW = 2


def optimise(
    line: Line, lattice: Lattice, robot: Robot, first: float, last: float, steps: int = 60
) -> Line | None:
    """The quickest line near this one, with the same start, finishing line and way round posts."""
    knots, pieces = line.knots.copy(), len(line.knots) - 1
    rails = _rails(line, robot.cell)
    limits, body = Limits.of(robot), robot.footprint
    margins = np.full(pieces, robot.margin + PAD * robot.cell)
    terms = np.zeros((pieces, TERMS, VALUE + 1))
    tick = line.time / line.finish
    barrier = first * tick
    slacks, duals = np.full((pieces, LIMITS), 0.1 / RESET), np.zeros((pieces, LIMITS))
    changes = np.empty((pieces, LIMITS))
    middle = (np.floor(knots[-1, :2] / robot.cell) + 0.5) * robot.cell
    damping, share = DAMP, 0.0
    for _ in range(steps):
        drive_terms(knots, rails, limits, terms)
        wall_terms(knots, rails, lattice, body, margins, terms)
        bands, slope = np.zeros((UNKNOWNS * len(knots), BANDS)), np.zeros(UNKNOWNS * len(knots))
        excess = _assemble(
            terms,
            slacks,
            duals,
            barrier,
            line.yaw,
            line.finish,
            tick,
            RESET,
            W_JERK,
            YAW_JERK,
            bands,
            slope,
        )
        if barrier <= last * tick and excess < 2.5 * last + 5e-4 and share > 0.5:
            return line._replace(knots=knots).joined()
        bands[::UNKNOWNS, 0] += damping * tick / robot.cell**2
        bands[1::UNKNOWNS, 0] += damping * KDAMP * tick * robot.cell**2
        pull = PULL * tick / robot.cell**2
        bands[-UNKNOWNS, 0] += pull
        slope[-UNKNOWNS] += pull * (knots[-1, :2] - middle) @ rails[-1]
        bands[[0, 2, -2], 0] = 1e100
        _, step, failed = dpbsv(bands.T, -slope, lower=1, overwrite_ab=1, overwrite_b=1)
        if failed:
            break
        share = _advance(knots, rails, terms, slacks, duals, changes, barrier, step, robot.cell)
        if barrier <= last * tick:
            damping *= GROW
        barrier = max(barrier * (1 - share * (1 - SHRINK)), last * tick)
    return None


def _rails(line: Line, cell: float) -> Floats:
    """The direction in which each knot may slide: across the line, or along the finishing line."""
    points = line.knots[:, X] + 1j * line.knots[:, Y]
    distance = np.append(0, np.cumsum(np.abs(np.diff(points))))
    ahead = np.interp(distance + 0.4 * cell, distance, points)
    ahead -= np.interp(distance - 0.4 * cell, distance, points)
    # The finishing line is a cell's edge. The rails turn gradually to it, or knots would bunch.
    finish = points[line.finish] / cell
    across_x = abs(finish.real - round(finish.real)) < abs(finish.imag - round(finish.imag))
    way = ahead[line.finish]
    square = np.sign(way.real) if across_x else 1j * np.sign(way.imag)
    nearness = np.clip(1 + (distance - distance[line.finish]) / cell, 0, 1)
    ahead *= np.exp(1j * nearness * np.angle(square / way))
    ahead[line.finish :] = square
    return np.column_stack((-ahead.imag, ahead.real)) / np.abs(ahead)[:, None]


@kernel
def _assemble(
    terms: Floats,
    slacks: Floats,
    duals: Floats,
    barrier: float,
    yaw: float,
    finish: int,
    tick: float,
    reset: float,
    jerk: float,
    yaw_jerk: float,
    bands: Floats,
    slope: Floats,
) -> float:
    """Add up Newton's equations. Returns the most by which any limit is exceeded."""
    excess = 0.0
    joint = np.empty(BANDS)
    for i in range(len(terms)):
        rows, worth = terms[i], 1.0 if i < finish else BRAKING
        for term in range(HEADING):
            if term < LIMITS:
                value = rows[term, VALUE]
                excess = max(excess, value)
                slack = slacks[i, term] = max(-value, reset * slacks[i, term])
                dual = duals[i, term] = (
                    min(max(duals[i, term], 0.1 * barrier / slack), 1e3 * barrier / slack)
                    if duals[i, term]
                    else barrier / slack
                )
                weight, force = dual / slack, (barrier + dual * (value + slack)) / slack
            elif term < ROUND_GRIP + 4:
                used = rows[term, VALUE] + 1
                weight, force = duals[i, GRIP + term - ROUND_GRIP] / max(used, 0.3), 0.0
            elif term <= TIME:
                weight, force = (0.0, worth) if term == TIME else (worth, 0.0)
            else:
                weight = tick * (STIFF if term == WORK else jerk)
                force = weight * rows[term, VALUE]
            for a in range(VALUE):
                slope[UNKNOWNS * i + a] += force * rows[term, a]
                scaled = weight * rows[term, a]
                for b in range(VALUE - a):
                    bands[UNKNOWNS * i + a, b] += scaled * rows[term, a + b]
        excess = max(excess, abs(rows[WORK, VALUE]))

        # Heading must not jump at a knot, and yaw acceleration had better not.
        for end, start, weight in (
            (HEADING + 1, HEADING, STIFF),
            (YAW_ACCEL + 2, YAW_ACCEL, yaw_jerk),
        ):
            if i == 0 and start != HEADING:
                continue
            jump = wrap(rows[start, VALUE] - (terms[i - 1, end, VALUE] if i else yaw))
            for a in range(BANDS):
                joint[a] = rows[start, a - UNKNOWNS] if a >= UNKNOWNS else 0.0
                joint[a] -= terms[i - 1, end, a] if i and a < VALUE else 0.0
            for a in range(0 if i else UNKNOWNS, BANDS):
                scaled = weight * tick * joint[a]
                slope[UNKNOWNS * (i - 1) + a] += scaled * jump
                for b in range(BANDS - a):
                    bands[UNKNOWNS * (i - 1) + a, b] += scaled * joint[a + b]
            if start == HEADING:
                excess = max(excess, 10 * abs(jump))
    return excess


@kernel
def _advance(
    knots: Floats,
    rails: Floats,
    terms: Floats,
    slacks: Floats,
    duals: Floats,
    changes: Floats,
    barrier: float,
    step: Floats,
    cell: float,
) -> float:
    """Take as much of Newton's step as stays inside the limits, and return that share."""
    most = 1.0
    for i in range(len(terms)):
        for term in range(LIMITS):
            change = -terms[i, term, VALUE] - slacks[i, term]
            for a in range(VALUE):
                change -= terms[i, term, a] * step[UNKNOWNS * i + a]
            changes[i, term] = change
            most = max(most, -change / (0.95 * slacks[i, term]))
        most = max(most, abs(step[UNKNOWNS * (i + 1)]) / (0.15 * cell))
        if i:
            most = max(most, -step[UNKNOWNS * i + 2] / (0.7 * knots[i, SQUARED]))
    share = 1 / most
    for i in range(len(terms)):
        for term in range(LIMITS):
            slack, dual = slacks[i, term], duals[i, term]
            duals[i, term] = max(
                (barrier - dual * changes[i, term]) / slack * share + dual * (1 - share),
                0.05 * dual,
            )
            slacks[i, term] = slack + share * changes[i, term]
    for i in range(len(knots)):
        knots[i, CURVATURE] += share * step[UNKNOWNS * i + 1]
        knots[i, ACCEL] += share * step[UNKNOWNS * i + 3]
        if i:
            knots[i, X] += share * step[UNKNOWNS * i] * rails[i, 0]
            knots[i, Y] += share * step[UNKNOWNS * i] * rails[i, 1]
        if 0 < i < len(terms):
            knots[i, SQUARED] += share * step[UNKNOWNS * i + 2]
    return share
