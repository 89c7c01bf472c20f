"""What each piece of a line costs and how near it is to the drive's limits, with derivatives.

Each knot has four unknowns: its offset along a *normal*, a fixed direction across the line; its
curvature k; its speed squared b; and its acceleration a. A *term* of a piece is a row of nine
numbers: its Jacobian by the unknowns of the piece's two knots, and then its value. A limit is kept
when its value is at most zero. With s the distance along the line, db/ds = 2 a, and the budget of
`trajectory.limits` is in terms of

    v = √b        w = √b k        v w = b k        α = b dk/ds + a k
"""

import math

import numpy as np

from micromouse.jit import fast_kernel
from micromouse.maze.geometry import Floats
from micromouse.planning.racing_line.line import ACCEL, CURVATURE, SQUARED, piece_after, slant
from micromouse.trajectory.limits import Limits

UNKNOWNS = 4
VALUE = 2 * UNKNOWNS

# The terms of a piece. First come the limits, most of them at each of four control points,
GRIP = 0  #: of the left tyre, and then of the right
YAW_RATE = 8
SPEED = 12
MOVING = 13  #: the robot does not stop between the knots
BEND = 14  #: a piece turns by no more than its series hold for
WALLS = 15  #: eight: see `line_walls`
ALONG = 23  #: two, for `accel` and `braking` alone; from here, what is not needed is left out
MOTORS = 25  #: the left, and then the right
YAW_ACCEL = 33  #: to the right, and then to the left, where it is less than the grip allows
LIMITS = 41
# then the terms whose outer products stand for second derivatives,
ROUND_GRIP = 41
ROUND_TIME = 49
# and then the cost, and what must or should be zero.
TIME = 52
WORK = 53  #: the gain in speed squared, less what the acceleration accounts for
JERK = 54
SWERVE = 55  #: the share of `yaw_accel` that is used, at each end
HEADING = 57  #: at each end
TERMS = 59

_V, _W, _A, _ALPHA, _CORNERING = range(5)  # the rows of the motion at a control point
_LIFT = 0.6

Pair = tuple[float, float]  #: derivatives by an unknown of the near knot, and of the far one
NEITHER = (0.0, 0.0)


def limit_count(limits: Limits) -> int:
    """How many of a piece's limits this robot has."""
    if limits.yaw_accel < limits.spin_grip:
        return LIMITS
    if min(limits.stall_accel, limits.no_load_speed) < math.inf:
        return YAW_ACCEL
    return MOTORS if limits.braking != limits.accel else ALONG


@fast_kernel
def drive_terms(
    knots: Floats, normals: Floats, limits: Limits, count: int, most_turn: float, terms: Floats
) -> None:
    """Fill in every term but the walls', for a robot with that count of limits."""
    motion = np.empty((5, VALUE + 1))
    for i in range(len(knots) - 1):
        piece, rows = piece_after(knots, i), terms[i]
        length = piece.length
        # Sliding either knot swings the chord and stretches the piece. Bending it stretches it too.
        swing0 = (normals[i, 0] * piece.sin - normals[i, 1] * piece.cos) / piece.chord
        swing1 = (normals[i + 1, 1] * piece.cos - normals[i + 1, 0] * piece.sin) / piece.chord
        stretch = (
            -(normals[i, 0] * piece.cos + normals[i, 1] * piece.sin) / piece.chord,
            (normals[i + 1, 0] * piece.cos + normals[i + 1, 1] * piece.sin) / piece.chord,
            length * piece.turn / 24,
        )
        for end in range(2):
            angle, side = slant(piece, float(end)), (2 * end - 1) * length / 6
            value, row = math.atan2(piece.sin, piece.cos) + angle, rows[HEADING + end]
            _put(row, end, value, stretch, angle, (2 * side, side), NEITHER, NEITHER)
            row[0] += swing0
            row[UNKNOWNS] += swing1
        for point in range(4):
            _motion_terms(knots[i : i + 2], point, length, stretch, motion)
            _limit_terms(motion, point, limits, count, rows)

        b0, b1 = knots[i, SQUARED], knots[i + 1, SQUARED]
        a0, a1 = knots[i, ACCEL], knots[i + 1, ACCEL]
        first = i & 0  # as a plain integer, so that `_put` is compiled once
        hardest = max(limits.accel, limits.braking)
        jac_a = -1 / min(hardest, (b0 + b1) / length)  # in a slow turn, small errors matter
        unit = -jac_a / length
        gain = (b1 - b0) * unit
        work = gain + jac_a * (a0 + a1)
        _put(rows[WORK], first, work, stretch, -gain, NEITHER, (-unit, unit), (jac_a, jac_a))
        unit = 1 / hardest
        _put(rows[JERK], first, unit * (a1 - a0), stretch, 0.0, NEITHER, NEITHER, (-unit, unit))

        # Along a piece b is a parabola, which lies between its ends and this control point.
        control = b0 + a0 * length
        unit = 1 / limits.speed**2
        value, jac_a = unit * control - 1, unit * length
        _put(rows[SPEED], first, value, stretch, a0 * jac_a, NEITHER, (unit, 0.0), (jac_a, 0.0))
        unit = -2 / (b0 + b1)
        value, jac_a = unit * control, unit * length
        jac_b = unit * (1 + value / 2), unit * value / 2
        _put(rows[MOVING], first, value, stretch, a0 * jac_a, NEITHER, jac_b, (jac_a, 0.0))

        bend = (piece.turn**2 + piece.twist**2) / most_turn**2
        unit = length / most_turn**2
        jac_k = unit * (piece.turn - piece.twist), unit * (piece.turn + piece.twist)
        _put(rows[BEND], first, bend - 1, stretch, 2 * bend, jac_k, NEITHER, NEITHER)

        # A step may take the acceleration from one side of the grip ellipse through the other.
        for term, unit in ((ALONG, 1 / limits.accel), (ALONG + 1, -1 / limits.braking)):
            _put(rows[term], first, unit * a0 - 1, stretch, 0.0, NEITHER, NEITHER, (unit, 0.0))

        # The start of the series in `Timing.times`.
        v0, v1 = math.sqrt(b0) + 1e-9, math.sqrt(b1) + 1e-9
        even, per_accel = 2 * length / (v0 + v1), length / ((v0 + v1) * (v0 + v1))
        z = (a1 - a0) * per_accel
        time, jac_z = even * (1 + z * (1 / 3 + z / 5)), even * (1 / 3 + z * 2 / 5)
        jac_v = -(time + 2 * z * jac_z) / (v0 + v1)
        jac_b, jac_a = (jac_v / (2 * v0), jac_v / (2 * v1)), jac_z * per_accel
        _put(rows[TIME], first, time, stretch, time + z * jac_z, NEITHER, jac_b, (-jac_a, jac_a))
        root = math.sqrt(even)
        rows[ROUND_TIME, 0], rows[ROUND_TIME, UNKNOWNS] = swing0 * root, swing1 * root
        rows[ROUND_TIME + 1, 2] = root * math.sqrt(0.75 / (v0 * (v0 + v1))) / v0
        rows[ROUND_TIME + 2, UNKNOWNS + 2] = root * math.sqrt(0.75 / (v1 * (v0 + v1))) / v1


@fast_kernel
def _motion_terms(
    ends: Floats, point: int, length: float, stretch: tuple[float, float, float], motion: Floats
) -> None:
    """v, w, a, α and v w at one control point of the cubic Bézier curves that they follow.

    Such a curve stays among its control points, so a limit that is kept at those four is kept all
    along the piece. They are the value at each end, and that plus a third of its inward slope.
    """
    end, h = point >> 1, (point & 1) / 3
    k, b, a = ends[end, CURVATURE], ends[end, SQUARED], ends[end, ACCEL]
    dk, da = ends[1 - end, CURVATURE] - k, ends[1 - end, ACCEL] - a
    inward = (1 - 2 * end) * length
    db = 2 * a * inward
    inner_k, inner_b, inner_a = k + h * dk, b + h * db, a + h * da

    _put(motion[_A], end, inner_a, stretch, 0.0, NEITHER, NEITHER, (1 - h, h))
    value, jac_k = inner_k * b + h * k * db, (inner_b - h * b, h * b)
    jac_a = 2 * h * k * inward, 0.0
    _put(motion[_CORNERING], end, value, stretch, h * k * db, jac_k, (inner_k, 0.0), jac_a)

    sharpness = dk / inward
    value = sharpness * inner_b + inner_k * a + h * k * da
    jac_k = inner_a - h * a - inner_b / inward, h * a + inner_b / inward
    jac_a = inner_k - h * k + 2 * h * dk, h * k
    _put(motion[_ALPHA], end, value, stretch, -sharpness * b, jac_k, (sharpness, 0.0), jac_a)

    # At rest the slope of v is infinite, so there a mean slope stands in.
    far_b = ends[1 - end, SQUARED]
    v, crawl = math.sqrt(b) + 1e-9, math.sqrt(far_b / 8)
    per_accel = h * inward / max(v, crawl)
    gain = a * per_accel
    near, far = (-gain / (2 * b), 0.0) if v > crawl else (0.0, -gain / (2 * far_b))
    # From rest v is a square root, which a cubic stays above only if it starts a little higher.
    lift = 0.0 if v > crawl else _LIFT
    jac_b = (1 - lift) / (2 * v) + near, far + lift / (16 * max(v, crawl))
    value = v + gain + lift * (crawl - v)
    _put(motion[_V], end, value, stretch, gain, NEITHER, jac_b, (per_accel, 0.0))
    jac_k, jac_b = ((1 - h) * v + gain, h * v), (inner_k / (2 * v) + k * near, k * far)
    value = inner_k * v + k * gain
    _put(motion[_W], end, value, stretch, k * gain, jac_k, jac_b, (k * per_accel, 0.0))


@fast_kernel
def _limit_terms(motion: Floats, point: int, limits: Limits, count: int, rows: Floats) -> None:
    """The limits at a control point, from the motion there."""
    per_w = math.copysign(1 / limits.yaw_rate, motion[_W, VALUE])
    per_a = 1 / (limits.accel if motion[_A, VALUE] > 0 else limits.braking)
    per_alpha, per_cornering = 1 / limits.yaw_accel, 1 / limits.lateral
    for j in range(VALUE + 1):
        rows[YAW_RATE + point, j] = per_w * motion[_W, j]
    rows[YAW_RATE + point, VALUE] -= 1
    for j in range(0 if point & 1 else VALUE + 1):
        rows[SWERVE + (point >> 1), j] = per_alpha * motion[_ALPHA, j]

    for wheel in range(2):
        side, term = 2 * wheel - 1, 4 * wheel + point
        # The grip bounds the length of the tyre's force, ahead and sideways.
        per_turn = side / limits.spin_grip
        ahead = per_a * motion[_A, VALUE] + per_turn * motion[_ALPHA, VALUE]
        sideways = per_cornering * motion[_CORNERING, VALUE]
        used = math.sqrt(ahead * ahead + sideways * sideways) + 1e-12
        cos, sin = ahead / used, sideways / used
        for j in range(VALUE + 1):
            ahead = per_a * motion[_A, j] + per_turn * motion[_ALPHA, j]
            sideways = per_cornering * motion[_CORNERING, j]
            rows[GRIP + term, j] = cos * ahead + sin * sideways
            rows[ROUND_GRIP + term, j] = cos * sideways - sin * ahead
        rows[GRIP + term, VALUE] -= 1
        if count > MOTORS:
            for j in range(VALUE + 1):
                force = motion[_A, j] + side * limits.lever * motion[_ALPHA, j]
                speed = motion[_V, j] + side * limits.arm * motion[_W, j]
                rows[MOTORS + term, j] = force / limits.stall_accel + speed / limits.no_load_speed
                rows[YAW_ACCEL + term, j] = side * per_alpha * motion[_ALPHA, j]
            rows[MOTORS + term, VALUE] -= 1
            rows[YAW_ACCEL + term, VALUE] -= 1


@fast_kernel
def _put(
    row: Floats,
    end: int,
    value: float,
    stretch: tuple[float, float, float],
    jac_stretch: float,
    jac_curvature: Pair,
    jac_squared: Pair,
    jac_accel: Pair,
) -> None:
    """Write a term whose near knot is that end. `jac_stretch` is by the logarithm of length."""
    near, far = UNKNOWNS * end, UNKNOWNS * (1 - end)
    row[0], row[UNKNOWNS], row[VALUE] = jac_stretch * stretch[0], jac_stretch * stretch[1], value
    row[near + 1] = jac_curvature[0] + jac_stretch * stretch[2]
    row[far + 1] = jac_curvature[1] + jac_stretch * stretch[2]
    row[near + 2], row[far + 2] = jac_squared
    row[near + 3], row[far + 3] = jac_accel
