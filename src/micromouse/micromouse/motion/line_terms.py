"""What each piece of a line costs and how near it is to the drive's limits, with derivatives.

Each knot has three unknowns: how far it slides along its *rail*, a direction across the line; its
curvature; and its speed squared. A *term* of a piece is a row of seven numbers: the derivatives by
the unknowns of its two knots, and then its value. A limit is kept when its value is at most zero.
"""

import math

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.motion.line import CURVATURE, SQUARED, piece_after, slant
from micromouse.motion.profile import Limits

VALUE = 6

# The terms of a piece. First come the limits,
GRIP = 0  #: 3: at the start, at the worst place between, and at the end
YAW_ACCEL = 3  #: 4: to the left at each end, and then to the right
YAW_RATE = 7  #: 2: at the start, and at the worst place after it
SPEED = 9
WALLS = 10  #: 8: see `line_walls`
LIMITS = 18
# then those whose outer products stand for second derivatives,
ROUND_GRIP = 18  #: 3: along the grip ellipse
ROUND_TIME = 21  #: 3
# and then the cost, and what should match between one piece and the next.
TIME = 24
HEADING = 25  #: 2: at each end
ACCEL = 27
TERMS = 28


@kernel
def drive_terms(knots: Floats, rails: Floats, limits: Limits, terms: Floats) -> None:
    """Fill in every term but the walls'."""
    for i in range(len(knots) - 1):
        piece, rows = piece_after(knots, i), terms[i]
        length = piece.length
        k0, k1 = knots[i, CURVATURE], knots[i + 1, CURVATURE]
        b0, b1 = knots[i, SQUARED], knots[i + 1, SQUARED]
        accel, sharpness = (b1 - b0) / (2 * length), (k1 - k0) / length

        # Sliding either knot swings the chord and stretches the piece. Bending it stretches it too.
        swing0 = (rails[i, 0] * piece.sin - rails[i, 1] * piece.cos) / piece.chord
        swing1 = (rails[i + 1, 1] * piece.cos - rails[i + 1, 0] * piece.sin) / piece.chord
        stretch = (
            -(rails[i, 0] * piece.cos + rails[i, 1] * piece.sin) / piece.chord,
            (rails[i + 1, 0] * piece.cos + rails[i + 1, 1] * piece.sin) / piece.chord,
            length * piece.turn / 24,
        )

        for end in range(2):
            angle, side = slant(piece, float(end)), (2 * end - 1) * length / 6
            value = math.atan2(piece.sin, piece.cos) + angle
            row = rows[HEADING + end]
            _put(row, value, stretch, angle, side * (2 - end), side * (1 + end), 0.0, 0.0)
            row[0] += swing0
            row[3] += swing1

        # The grip ellipse, as the length of the vector (ahead, aside).
        ahead, push = accel / limits.accel, 1 / (2 * length * limits.accel)
        _put(rows[ACCEL], ahead, stretch, -ahead, 0.0, 0.0, -push, push)
        for place in range(3):
            u = _peak(k0, k1, b0, b1, 1.0) if place == 1 else place / 2
            k, b = (k0 + u * (k1 - k0)) / limits.lateral, b0 + u * (b1 - b0)
            used = math.sqrt(ahead * ahead + k * b * k * b) + 1e-12
            p, q = ahead / used, k * b / used
            for row in (rows[GRIP + place], rows[ROUND_GRIP + place]):
                by_k, by_b = q * b / limits.lateral, q * k
                by_b0, by_b1 = by_b * (1 - u) - p * push, by_b * u + p * push
                _put(row, used - 1, stretch, -p * ahead, by_k * (1 - u), by_k * u, by_b0, by_b1)
                p, q = -q, p

        # Yaw acceleration is v² dκ/ds + κ a, which is greatest at an end.
        for place in range(4):
            u, scale = place & 1, (1 - (place & 2)) / limits.yaw_accel
            k, b = (k1, b1) if u else (k0, b0)
            used = scale * (b * sharpness + k * accel)
            by_k, by_b = scale * b / length, scale * k / (2 * length)
            by_k0, by_k1 = scale * accel * (1 - u) - by_k, scale * accel * u + by_k
            by_b0, by_b1 = scale * sharpness * (1 - u) - by_b, scale * sharpness * u + by_b
            _put(rows[YAW_ACCEL + place], used - 1, stretch, -used, by_k0, by_k1, by_b0, by_b1)

        for place in range(2):
            u = place * _peak(k0, k1, b0, b1, 2.0)
            k, v = k0 + u * (k1 - k0), math.sqrt(b0 + u * (b1 - b0)) + 1e-9
            by_k, by_b = math.copysign(v, k) / limits.yaw_rate, abs(k) / (2 * v * limits.yaw_rate)
            value = by_k * k - 1
            row = rows[YAW_RATE + place]
            _put(row, value, stretch, 0.0, by_k * (1 - u), by_k * u, by_b * (1 - u), by_b * u)

        scale = 1 / (limits.speed * limits.speed)
        _put(rows[SPEED], b1 * scale - 1, stretch, 0.0, 0.0, 0.0, 0.0, scale)

        v0, v1 = math.sqrt(b0) + 1e-9, math.sqrt(b1) + 1e-9
        time = 2 * length / (v0 + v1)
        by_b0, by_b1 = -time / (2 * v0 * (v0 + v1)), -time / (2 * v1 * (v0 + v1))
        _put(rows[TIME], time, stretch, time, 0.0, 0.0, by_b0, by_b1)
        rows[ROUND_TIME, 0], rows[ROUND_TIME, 3] = (
            swing0 * math.sqrt(time),
            swing1 * math.sqrt(time),
        )
        rows[ROUND_TIME + 1, 2] = math.sqrt(-1.5 * by_b0) / v0
        rows[ROUND_TIME + 2, 5] = math.sqrt(-1.5 * by_b1) / v1


@kernel
def _peak(k0: float, k1: float, b0: float, b1: float, power: float) -> float:
    """The share of the way along a piece at which curvature ** power * speed squared is greatest.

    It is kept away from the ends, which have limits of their own.
    """
    # One Newton step on its logarithm, damped so that the place holds still where the peak is flat.
    by_k, by_b = 2 * (k1 - k0) / (k0 + k1 + 1e-9), 2 * (b1 - b0) / (b0 + b1)
    shift = (power * by_k + by_b) / (power * by_k * by_k + by_b * by_b + 0.03)
    return 0.5 + min(max(shift, -0.25), 0.25)


@kernel
def _put(
    row: Floats,
    value: float,
    stretch: tuple[float, float, float],
    by_stretch: float,
    by_k0: float,
    by_k1: float,
    by_b0: float,
    by_b1: float,
) -> None:
    """Write a term, given its derivatives by the logarithm of length, the curvatures and speeds."""
    row[0], row[1], row[2] = by_stretch * stretch[0], by_k0 + by_stretch * stretch[2], by_b0
    row[3], row[4], row[5] = by_stretch * stretch[1], by_k1 + by_stretch * stretch[2], by_b1
    row[VALUE] = value
