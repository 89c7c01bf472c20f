"""A racing line: clothoids joined with continuous curvature, and a speed at each joint.

Along each *piece*, curvature and acceleration change evenly with distance. So the line is given
whole by its *knots*, and what the optimiser sees of a piece is exactly what the robot will drive.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_banded

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.trajectory import trajectory as columns
from micromouse.trajectory.sampling import Motion, sample
from micromouse.trajectory.trajectory import Trajectory

X, Y, CURVATURE, SQUARED, ACCEL = range(5)  #: the columns of knots; SQUARED is speed squared


class Piece(NamedTuple):
    """The clothoid between two knots."""

    x: float
    y: float
    cos: float  #: with `sin`, the direction of its chord
    sin: float
    chord: float
    length: float
    turn: float  #: the change of heading along it
    twist: float  #: half its length times the change of curvature


class Line(NamedTuple):
    knots: Floats
    yaw: float  #: the heading at the first knot
    finish: int  #: the knot at which the clock stops; the rest is for braking

    @property
    def lengths(self) -> Floats:
        return _measure(self.knots, self.yaw)[0]

    @property
    def times(self) -> Floats:
        """When each knot is passed."""
        speeds, lengths = np.sqrt(self.knots[:, SQUARED]), self.lengths
        # A piece takes atanh(√z) / √z times as long as it would at an even acceleration.
        sums = speeds[:-1] + speeds[1:]
        root = np.sqrt(self._sags(lengths) + 1e-30j) / sums
        return np.append(0, np.cumsum(2 * lengths / sums * (np.arctanh(root) / root).real))

    @property
    def time(self) -> float:
        return float(self.times[self.finish])

    def joined(self) -> "Line":
        """The same knots, with the curvatures that leave no kink at any of them."""
        knots = self.knots.copy()
        for _ in range(8):  # Newton's method: nearly linear, as for a cubic spline
            lengths, kinks = _measure(knots, self.yaw)
            if not np.abs(kinks).max() > 1e-9:
                break
            before = np.append(0, lengths[:-1])
            bands = np.array([before, 2 * (before + lengths), lengths]) / 6
            knots[:-1, CURVATURE] += solve_banded((1, 1), bands, kinks, check_finite=False)
        return self._replace(knots=knots)

    def split(self, parts: int) -> "Line":
        """The same line, with each piece cut into that many."""
        places = np.arange((len(self.knots) - 1) * parts + 1) / parts
        knots = np.column_stack(
            [np.interp(places, np.arange(len(column)), column) for column in self.knots.T]
        )
        share = places[:-1] % 1
        sags = np.repeat(self._sags(self.lengths), parts)
        knots[:-1, SQUARED] -= sags * share * (1 - share)
        knots[:, :2] = _poses(self.knots, self.yaw, places)[:, :2]
        return Line(knots, self.yaw, self.finish * parts)

    def motion(self) -> Motion:
        times, speeds, lengths = self.times, np.sqrt(self.knots[:, SQUARED]), self.lengths
        rate = self._sags(lengths) / lengths**2

        def fill(rows: Floats) -> None:
            t = rows[:, columns.T]
            piece = np.clip(np.searchsorted(times, t) - 1, 0, len(times) - 2)
            elapsed = t - times[piece]
            # With acceleration even in distance, the motion is a sum of sinh and cosh: as series.
            u = rate[piece] * elapsed**2
            sinh = elapsed * (1 + u / 6 * (1 + u / 20 * (1 + u / 42 * (1 + u / 72))))
            cosh = elapsed**2 / 2 * (1 + u / 12 * (1 + u / 30 * (1 + u / 56 * (1 + u / 90))))
            speed, accel = speeds[piece], self.knots[piece, ACCEL]
            places = piece + (speed * sinh + accel * cosh) / lengths[piece]
            v = speed * (1 + rate[piece] * cosh) + accel * sinh
            curvature = np.interp(places, np.arange(len(times)), self.knots[:, CURVATURE])
            rows[:, columns.X : columns.V] = _poses(self.knots, self.yaw, places)
            rows[:, columns.V], rows[:, columns.W] = v, v * curvature

        return Motion(float(times[-1]), fill)

    def trajectory(self, before: Sequence[Motion] = ()) -> Trajectory:
        """Sample it, after any other motions."""
        x, y, yaw = _poses(self.knots, self.yaw, np.arange(len(self.knots), dtype=float))[-1]
        return sample([*before, self.motion()], (x, y, yaw))

    def _sags(self, lengths: Floats) -> Floats:
        """Each piece's length times its change of acceleration, so that speeds meet exactly."""
        return np.diff(self.knots[:, SQUARED]) - 2 * lengths * self.knots[:-1, ACCEL]


@kernel
def piece_after(knots: Floats, i: int) -> Piece:
    dx, dy = knots[i + 1, X] - knots[i, X], knots[i + 1, Y] - knots[i, Y]
    chord = math.sqrt(dx * dx + dy * dy)
    mean = (knots[i + 1, CURVATURE] + knots[i, CURVATURE]) / 2
    change = (knots[i + 1, CURVATURE] - knots[i, CURVATURE]) / 2
    # Series for the length of the arc, in the squares of its turn and its twist.
    a, b = chord * mean * chord * mean, chord * change * chord * change
    length = chord * (1 + a * (1 / 24 + a * (3 / 640 + a * (5 / 7168))) + b * (1 / 360 + a / 1951))
    x, y = knots[i, X], knots[i, Y]
    return Piece(x, y, dx / chord, dy / chord, chord, length, length * mean, length * change)


@kernel
def slant(piece: Piece, share: float) -> float:
    """The heading, measured from the chord, at that share of the way along a piece."""
    u = share - 0.5
    return piece.turn * u + piece.twist * (u * u - 1 / 12 + piece.turn * piece.turn * (1 / 360))


@kernel
def pose_on(piece: Piece, share: float) -> tuple[float, float, float, float]:
    """The position, and the cosine and sine of the heading, at that share of the way along."""
    along = across = 0.0
    for point, weight in (
        (0.1127016653792583, 5 / 18),
        (0.5, 8 / 18),
        (0.8872983346207417, 5 / 18),
    ):
        cos, sin = _cos_sin(slant(piece, share * point))  # Gauss-Legendre quadrature
        along += weight * share * piece.length * cos
        across += weight * share * piece.length * sin
    cos, sin = _cos_sin(slant(piece, share))
    return (
        piece.x + along * piece.cos - across * piece.sin,
        piece.y + along * piece.sin + across * piece.cos,
        cos * piece.cos - sin * piece.sin,
        cos * piece.sin + sin * piece.cos,
    )


@kernel
def _cos_sin(angle: float) -> tuple[float, float]:
    """Taylor's series: far quicker than the library's, and as good for a piece's small slant."""
    a = angle * angle
    cos = 1 - a * (1 / 2 - a * (1 / 24 - a * (1 / 720)))
    return cos, angle * (1 - a * (1 / 6 - a * (1 / 120 - a * (1 / 5040))))


def _measure(knots: Floats, yaw: float) -> Floats:
    """Two rows: the length of each piece, and the jump of heading at its start."""
    measures = np.empty((2, len(knots) - 1))
    _fill_measures(knots, yaw, measures)
    return measures


@kernel
def _fill_measures(knots: Floats, yaw: float, measures: Floats) -> None:
    for i in range(len(knots) - 1):
        piece = piece_after(knots, i)
        direction = math.atan2(piece.sin, piece.cos)
        measures[0, i], measures[1, i] = piece.length, wrap(direction + slant(piece, 0.0) - yaw)
        yaw = direction + slant(piece, 1.0)


def _poses(knots: Floats, yaw: float, places: Floats) -> Floats:
    """The x, y and yaw at places in order along the line; 2.5 is halfway from knot 2 to knot 3."""
    poses = np.empty((len(places), 3))
    _fill_poses(knots, yaw, places, poses)
    return poses


@kernel
def _fill_poses(knots: Floats, yaw: float, places: Floats, poses: Floats) -> None:
    for row in range(len(places)):
        i = min(int(places[row]), len(knots) - 2)
        piece, share = piece_after(knots, i), places[row] - i
        x, y, cos, sin = pose_on(piece, share)
        # The series miss the next knot by under a micron, but a jump would read as acceleration.
        end_x, end_y, _, _ = pose_on(piece, 1.0)
        mend = share * share * (3 - 2 * share)
        x, y = x + mend * (knots[i + 1, X] - end_x), y + mend * (knots[i + 1, Y] - end_y)
        yaw += wrap(math.atan2(sin, cos) - yaw)
        poses[row, 0], poses[row, 1], poses[row, 2] = x, y, yaw
