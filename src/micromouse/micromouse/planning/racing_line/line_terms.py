"""What each piece of a line costs and how near it is to the drive's limits, with derivatives.

Each knot has four unknowns: its offset along a *normal*, a fixed direction across the line; its
curvature k; its speed squared b; and its acceleration a. A *term* of a piece is a row of nine
numbers: its Jacobian by the unknowns of the piece's two knots, and then its value. A limit is kept
when its value is at most zero. With s the distance along the line, db/ds = 2 a, and

    grip        (a / accel)² + (b k / lateral)² <= 1, with `braking` for `accel` where a < 0
    motors      a / stall_accel + √b / no_load_speed <= 1
    yaw rate    |√b k| <= yaw_rate
    yaw accel   |b dk/ds + a k| <= yaw_accel
"""

import math

from micromouse.jit import fast_kernel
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
MOVING = 17  #: the robot does not stop between the knots
BEND = 18  #: a piece turns by no more than its series hold for
WALLS = 19  #: eight: see `line_walls`
ALONG = 27  #: two, for `accel` and `braking` alone; these and the next are left out if not needed
MOTORS = 29  #: three
LIMITS = 32
# then the terms whose outer products stand for second derivatives,
ROUND_GRIP = 32
ROUND_TIME = 36
# and then the cost, and what must or should be zero.
TIME = 39
WORK = 40  #: the gain in speed squared, less what the acceleration accounts for
JERK = 41
HEADING = 42  #: at each end
TERMS = 44

Pair = tuple[float, float]  #: derivatives by an unknown of the near knot, and of the far one
NEITHER = (0.0, 0.0)


def limit_count(limits: Limits) -> int:
    """How many of a piece's limits this robot has."""
    if limits.stall_accel < math.inf:
        return LIMITS
    return MOTORS if limits.braking != limits.accel else ALONG


@fast_kernel
def drive_terms(
    knots: Floats, normals: Floats, limits: Limits, most_turn: float, terms: Floats
) -> None:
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

        # Speed is below its tangent at the mean of b, which makes the motors' limit a parabola too.
        mean = (b0 + b1) / 2
        unit = 0.5 / (math.sqrt(mean) * limits.no_load_speed)
        for point in range(3 if limits.stall_accel < math.inf else 0):
            far = point / 2
            b = (b0, control, b1)[point]
            value = (a0 + far * (a1 - a0)) / limits.stall_accel + unit * (b + mean) - 1
            inner = unit * length if point == 1 else 0.0
            shift = unit * (1 - b / mean) / 4
            jac_b = (shift, shift + unit) if point == 2 else (shift + unit, shift)
            jac_accel = (1 - far) / limits.stall_accel + inner, far / limits.stall_accel
            _put(rows[MOTORS + point], first, value, stretch, a0 * inner, NEITHER, jac_b, jac_accel)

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
        along = limits.accel if inner_a > 0 else limits.braking
        ahead, sideways = inner_a / along, (inner_k * b + h * k * db) / limits.lateral
        used = math.sqrt(ahead * ahead + sideways * sideways) + 1e-12
        cos, sin = ahead / used, sideways / used
        for term in (GRIP, ROUND_GRIP):
            p, q = cos / along, sin / limits.lateral
            jac_k = q * (inner_b - h * b), q * h * b
            jac_a = p * (1 - h) + q * 2 * h * k * inward, p * h
            row = rows[term + point]
            _put(row, end, used - 1, stretch, q * h * k * db, jac_k, (q * inner_k, 0.0), jac_a)
            cos, sin = -sin, cos

        # Yaw rate is v κ. At rest the slope of v is infinite, so there a mean slope stands in.
        v, crawl = math.sqrt(b) + 1e-9, math.sqrt(ends[1 - end, SQUARED] / 8)
        gain = h * inward / max(v, crawl)
        rate = inner_k * v + k * a * gain
        p = math.copysign(1 / limits.yaw_rate, rate)
        jac_k, jac_a = (p * ((1 - h) * v + a * gain), p * h * v), p * k * gain
        jac_b = p * inner_k / (2 * v) - (a * jac_a / (2 * b) if v > crawl else 0.0)
        row = rows[YAW_RATE + point]
        jac_far = 0.0 if v > crawl else -a * jac_a / (2 * ends[1 - end, SQUARED])
        _put(row, end, p * rate - 1, stretch, a * jac_a, jac_k, (jac_b, jac_far), (jac_a, 0.0))

        # Yaw acceleration is v² dκ/ds + κ a.
        for side in range(2):
            p = (1 - 2 * side) / limits.yaw_accel
            q = p / inward
            used = q * dk * inner_b + p * (inner_k * a + h * k * da)
            jac_k = p * (inner_a - h * a) - q * inner_b, p * h * a + q * inner_b
            jac_a = p * (inner_k - h * k + 2 * h * dk), p * h * k
            row = rows[YAW_ACCEL + 4 * side + point]
            _put(row, end, used - 1, stretch, -q * dk * b, jac_k, (q * dk, 0.0), jac_a)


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
