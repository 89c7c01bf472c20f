"""What each piece of a line costs and how near it is to the drive's limits, with derivatives.

Each knot has four unknowns: how far it slides along its *normal*, a direction across the line; its
curvature; its speed squared; and its acceleration. A *term* of a piece is a row of nine numbers:
the derivatives by the unknowns of its two knots, and then its value. A limit is kept when its value
is at most zero.
"""

import math

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.planning.racing_line.line import ACCEL, CURVATURE, SQUARED, piece_after, slant
from micromouse.trajectory.limits import Limits

UNKNOWNS = 4
VALUE = 2 * UNKNOWNS

# The terms of a piece. First come the limits, most of them at each of four control points,
GRIP = 0
YAW_RATE = 4
YAW_ACCEL = 8  #: to the left, and then to the right
SPEED = 16
WALLS = 17  #: eight: see `line_walls`
LIMITS = 25
# then the terms whose outer products stand for second derivatives,
ROUND_GRIP = 25
ROUND_TIME = 29
# and then the cost, and what must or should be zero.
TIME = 32
WORK = 33  #: the gain in speed squared, less what the acceleration accounts for
JERK = 34
HEADING = 35  #: at each end
TERMS = 37

Pair = tuple[float, float]  #: derivatives by an unknown of the near knot, and of the far one
NEITHER = (0.0, 0.0)


@kernel
def drive_terms(knots: Floats, normals: Floats, limits: Limits, terms: Floats) -> None:
    """Fill in every term but the walls'."""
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
        _limit_terms(knots[i : i + 2], length, stretch, limits, rows)

        b0, b1 = knots[i, SQUARED], knots[i + 1, SQUARED]
        a0, a1 = knots[i, ACCEL], knots[i + 1, ACCEL]
        first = i & 0  # as a plain integer, so that `_put` is compiled once
        unit = 1 / (limits.accel * length)
        gain, jac_a = (b1 - b0) * unit, -1 / limits.accel
        work = gain + jac_a * (a0 + a1)
        _put(rows[WORK], first, work, stretch, -gain, NEITHER, (-unit, unit), (jac_a, jac_a))
        _put(rows[JERK], first, jac_a * (a0 - a1), stretch, 0.0, NEITHER, NEITHER, (jac_a, -jac_a))
        unit = 1 / (limits.speed * limits.speed)
        jac_a = length * unit
        used = b0 * unit + a0 * jac_a
        _put(rows[SPEED], first, used - 1, stretch, a0 * jac_a, NEITHER, (unit, 0.0), (jac_a, 0.0))

        # The start of the series in `Line.times`.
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


@kernel
def _limit_terms(
    ends: Floats, length: float, stretch: tuple[float, float, float], limits: Limits, rows: Floats
) -> None:
    """Grip, yaw rate and yaw acceleration at the control points of a cubic Bézier curve.

    Such a curve stays among its control points, so a limit that is kept at those four is kept all
    along the piece. They are the value at each end, and that plus a third of its inward slope.
    """
    for point in range(4):
        end, h = point >> 1, (point & 1) / 3
        k, b, a = ends[end, CURVATURE], ends[end, SQUARED], ends[end, ACCEL]
        dk, da = ends[1 - end, CURVATURE] - k, ends[1 - end, ACCEL] - a
        inward = (1 - 2 * end) * length
        db = 2 * a * inward
        inner_k, inner_b, inner_a = k + h * dk, b + h * db, a + h * da

        # The grip ellipse bounds the length of (a, v² κ), each as a share of its limit.
        ahead, sideways = inner_a / limits.accel, (inner_k * b + h * k * db) / limits.lateral
        used = math.sqrt(ahead * ahead + sideways * sideways) + 1e-12
        cos, sin = ahead / used, sideways / used
        for term in (GRIP, ROUND_GRIP):
            p, q = cos / limits.accel, sin / limits.lateral
            jac_k = q * (inner_b - h * b), q * h * b
            jac_a = p * (1 - h) + q * 2 * h * k * inward, p * h
            row = rows[term + point]
            _put(row, end, used - 1, stretch, q * h * k * db, jac_k, (q * inner_k, 0.0), jac_a)
            cos, sin = -sin, cos

        # Yaw rate is v κ. At rest the slope of v is infinite, so there a mean slope stands in.
        v, crawl = math.sqrt(b) + 1e-9, math.sqrt(limits.accel * length / 4)
        gain = h * inward / max(v, crawl)
        rate = inner_k * v + k * a * gain
        p = math.copysign(1 / limits.yaw_rate, rate)
        jac_k, jac_a = (p * ((1 - h) * v + a * gain), p * h * v), p * k * gain
        jac_b = p * inner_k / (2 * v) - (a * jac_a / (2 * b) if v > crawl else 0.0)
        row = rows[YAW_RATE + point]
        jac_stretch = a * jac_a * (1.0 if v > crawl else 0.5)
        _put(row, end, p * rate - 1, stretch, jac_stretch, jac_k, (jac_b, 0.0), (jac_a, 0.0))

        # Yaw acceleration is v² dκ/ds + κ a.
        for side in range(2):
            p = (1 - 2 * side) / limits.yaw_accel
            q = p / inward
            used = q * dk * inner_b + p * (inner_k * a + h * k * da)
            jac_k = p * (inner_a - h * a) - q * inner_b, p * h * a + q * inner_b
            jac_a = p * (inner_k - h * k + 2 * h * dk), p * h * k
            row = rows[YAW_ACCEL + 4 * side + point]
            _put(row, end, used - 1, stretch, -q * dk * b, jac_k, (q * dk, 0.0), jac_a)


@kernel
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
