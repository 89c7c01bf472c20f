"""The loops of one Newton step of `solver`, which has the equations."""

import numpy as np

from micromouse.jit import fast_kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.planning.racing_line.line_terms import (
    GRIP,
    HEADING,
    JERK,
    ROUND_GRIP,
    ROUND_TIME,
    SWERVE,
    TIME,
    UNKNOWNS,
    VALUE,
    WORK,
)

BANDS = 3 * UNKNOWNS  #: a joint between two pieces involves three knots

# The weights of costs other than time.
STIFF = 1e8  #: what must be zero
SMOOTH = 0.03  #: yaw acceleration, and changes in either acceleration: they cost 0.05% of the time
NEGLIGIBLE = 1e-3  #: a lesser weight would change a step too little to be worth adding up


@fast_kernel
def add_pieces(
    terms: Floats,
    time_weights: Floats,
    slacks: Floats,
    duals: Floats,
    barrier: float,
    bands: Floats,
    gradient: Floats,
) -> float:
    """Add each piece's terms to the equations, in LAPACK's banded layout.

    Returns the worst excess over a limit.
    """
    excess = 0.0
    weights, multipliers = np.zeros(HEADING), np.zeros(HEADING)  # second and first derivatives
    for i in range(len(terms)):
        rows = terms[i]
        for term in range(slacks.shape[1]):
            value = rows[term, VALUE]
            excess = max(excess, value)
            # A slack follows its limit's true room, but shrinks only so fast if that is used up.
            slack = max(-value, 0.3 * slacks[i, term])
            inverse = 1 / slack
            dual = central = barrier * inverse
            if duals[i, term]:
                dual = min(max(duals[i, term], 0.1 * central), 1e3 * central)
            slacks[i, term], duals[i, term] = slack, dual
            weights[term] = dual * inverse
            multipliers[term] = central + weights[term] * (value + slack)
        for end in range(2):
            weights[SWERVE + end] = 2 * SMOOTH
            multipliers[SWERVE + end] = 2 * SMOOTH * rows[SWERVE + end, VALUE]
        for point in range(8):
            used = rows[GRIP + point, VALUE] + 1
            weights[ROUND_GRIP + point] = duals[i, GRIP + point] / max(used, 0.3)
        for term in range(ROUND_TIME, TIME):
            weights[term] = time_weights[i]
        multipliers[TIME] = time_weights[i]
        weights[WORK], multipliers[WORK] = STIFF, STIFF * rows[WORK, VALUE]
        weights[JERK], multipliers[JERK] = SMOOTH, SMOOTH * rows[JERK, VALUE]
        excess = max(excess, abs(rows[WORK, VALUE]))

        block, slope = bands[UNKNOWNS * i :], gradient[UNKNOWNS * i :]
        for term in range(HEADING):
            row, weight, multiplier = rows[term], weights[term], multipliers[term]
            jacobian = row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7]
            if multiplier:
                for a in range(VALUE):
                    slope[a] += multiplier * jacobian[a]
            if weight > NEGLIGIBLE or (weight and term >= ROUND_TIME):
                for a in range(VALUE):
                    for b in range(VALUE):
                        if b >= a:
                            block[a, b - a] += weight * jacobian[a] * jacobian[b]
    return excess


@fast_kernel
def add_joints(terms: Floats, bands: Floats, gradient: Floats) -> float:
    """Heading must not jump at a knot, and yaw acceleration had better not.

    The first of `terms` is for the piece before the first knot, and the equations begin a knot
    early to match. Returns the worst jump of heading.
    """
    kink, jacobian = 0.0, np.zeros(BANDS)
    for i in range(len(terms) - 1):
        block, slope = bands[UNKNOWNS * i :], gradient[UNKNOWNS * i :]
        for start in (HEADING, SWERVE):
            weight = STIFF if start == HEADING else SMOOTH
            before, after = terms[i, start + 1], terms[i + 1, start]
            jump = after[VALUE] - before[VALUE]
            if start == HEADING:
                jump = wrap(jump)
                kink = max(kink, abs(jump))
            for a in range(UNKNOWNS):
                jacobian[a] = -before[a]
                jacobian[UNKNOWNS + a] = after[a] - before[UNKNOWNS + a]
                jacobian[VALUE + a] = after[UNKNOWNS + a]
            for a in range(BANDS):
                scaled = weight * jacobian[a]
                if scaled:
                    slope[a] += scaled * jump
                    for b in range(BANDS - a):
                        block[a, b] += scaled * jacobian[a + b]
    return kink


@fast_kernel
def slack_changes(terms: Floats, slacks: Floats, step: Floats, changes: Floats) -> float:
    """What a step does to each slack. Returns the most of any slack that it would use up."""
    most = 0.0
    for i in range(len(terms)):
        own = step[UNKNOWNS * i :]
        for term in range(slacks.shape[1]):
            row = terms[i, term]
            change = -row[VALUE] - slacks[i, term]
            for a in range(VALUE):
                change -= row[a] * own[a]
            changes[i, term] = change
            if -change > most * slacks[i, term]:
                most = -change / slacks[i, term]
    return most


@fast_kernel
def advance_limits(
    slacks: Floats, duals: Floats, changes: Floats, barrier: float, share: float
) -> None:
    """Take that share of the slacks' step, and all of the duals'. The arrays are flat."""
    for i in range(len(slacks)):
        aim = (barrier - duals[i] * changes[i]) / slacks[i]
        duals[i] = max(aim, 0.05 * duals[i])
        slacks[i] += share * changes[i]
