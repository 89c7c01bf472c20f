"""A racing line: clothoids joined with continuous curvature, and a speed at each joint.

Along each *piece*, curvature and acceleration change evenly with distance. So the line is given
whole by its *knots*, and what the optimiser sees of a piece is exactly what the robot will drive.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dgtsv

from micromouse.jit import fast_kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.trajectory import trajectory as columns
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.profile import speed_profile
from micromouse.trajectory.sampling import Motion, sample
from micromouse.trajectory.trajectory import Trajectory

X, Y, CURVATURE, SQUARED, ACCEL = range(5)  #: the columns of knots; SQUARED is speed squared
_GAUSS_LEGENDRE = (  # the places and weights of a quadrature from 0 to 1
    (0.06943184420297371, 0.17392742256872692),
    (0.33000947820757187, 0.32607257743127305),
    (0.66999052179242813, 0.32607257743127305),
    (0.93056815579702629, 0.17392742256872692),
)
_RETIMED = 16  # parts to a piece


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


class Placing(NamedTuple):
    """A pose, with its yaw as a direction."""

    x: float
    y: float
    cos: float
    sin: float


class Line(NamedTuple):
    knots: Floats
    yaw: float  #: the heading at the first knot
    finish: int  #: the knot at which the clock stops; the rest is for braking

    @property
    def lengths(self) -> Floats:
        return _measure(self.knots, self.yaw)[0]

    @property
    def timing(self) -> "Timing":
        speeds = np.sqrt(self.knots[:, SQUARED])
        return Timing(self, 1, self.lengths, speeds, self.knots[:-1, ACCEL])

    @property
    def time(self) -> float:
        return self.timing.time

    def joined(self) -> "Line":
        """The same knots, with the curvatures that leave no kink at any of them."""
        knots = self.knots.copy()
        for _ in range(8):  # Newton's method: nearly linear, as for a cubic spline
            lengths, kinks = _measure(knots, self.yaw)
            if not np.abs(kinks).max() > 1e-9:
                break
            diagonal = 2 * lengths
            diagonal[1:] += 2 * lengths[:-1]
            knots[:-1, CURVATURE] += dgtsv(lengths[:-1], diagonal, lengths[:-1], 6 * kinks)[3]
        return self._replace(knots=knots)

    def split(self, parts: int) -> "Line":
        """The same line, with each piece cut into that many."""
        places = np.arange((len(self.knots) - 1) * parts + 1) / parts
        knots = np.column_stack(
            [np.interp(places, np.arange(len(column)), column) for column in self.knots.T]
        )
        share = places[:-1] % 1
        sags = np.repeat(self.timing.sags, parts)
        knots[:-1, SQUARED] -= sags * share * (1 - share)
        knots[:, :2] = _poses(self.knots, self.yaw, places)[:, :2]
        return Line(knots, self.yaw, self.finish * parts)

    def retimed(self, limits: Limits) -> "Timing":
        """The same shape at the greatest speeds, whose acceleration may jump."""
        places = np.arange((len(self.knots) - 1) * _RETIMED + 1) / _RETIMED
        lengths = np.repeat(self.lengths / _RETIMED, _RETIMED)
        curvature = np.interp(places, np.arange(len(self.knots)), self.knots[:, CURVATURE])
        # Between two places, the speed of one could meet the curvature of the other.
        bend = np.pad(np.abs(curvature), 1, constant_values=0).clip(1e-9)
        bend = np.maximum(np.maximum(bend[:-2], bend[2:]), bend[1:-1])
        ceiling = np.minimum(limits.yaw_rate / bend, np.sqrt(limits.lateral / bend))
        ceiling[[0, -1]] = np.sqrt(self.knots[[0, -1], SQUARED])
        speeds = speed_profile(lengths, curvature, ceiling, limits)
        accels = np.diff(speeds**2) / (2 * lengths)
        return Timing(self, _RETIMED, lengths, speeds, accels)

    def trajectory(self) -> Trajectory:
        return self.timing.trajectory()


class Timing(NamedTuple):
    """The speeds along a line, each of whose pieces is cut into equal parts."""

    line: Line
    parts: int
    lengths: Floats
    speeds: Floats  #: at the ends of the parts
    accels: Floats  #: at their starts

    @property
    def sags(self) -> Floats:
        """Each part's length times its change of acceleration, so that speeds meet exactly."""
        return np.diff(self.speeds**2) - 2 * self.lengths * self.accels

    @property
    def times(self) -> Floats:
        """When the end of each part is passed."""
        # A part takes atanh(√z) / √z times as long as it would at an even acceleration.
        sums = self.speeds[:-1] + self.speeds[1:]
        root = np.sqrt(self.sags + 1e-30j) / sums
        return np.append(0, np.cumsum(2 * self.lengths / sums * (np.arctanh(root) / root).real))

    @property
    def time(self) -> float:
        """Until the finish."""
        return float(self.times[self.line.finish * self.parts])

    def slowed(self, pace: float) -> "Timing":
        return self._replace(speeds=pace * self.speeds, accels=pace**2 * self.accels)

    def trajectory(self, before: Sequence[Motion] = ()) -> Trajectory:
        """Sample it, after any other motions."""
        knots, times, rates = self.line.knots, self.times, self.sags / self.lengths**2
        numbers = np.arange(len(knots), dtype=np.float64)
        at_knots = _poses(knots, self.line.yaw, numbers)

        def fill(rows: Floats) -> None:
            t = rows[:, columns.T]
            part = np.clip(np.searchsorted(times, t) - 1, 0, len(times) - 2)
            elapsed, rate = t - times[part], rates[part]
            # With acceleration even in distance, the motion is a sum of sinh and cosh: as series.
            u = rate * elapsed**2
            sinh = cosh = np.ones_like(u)
            for n in range(8 if np.abs(u).max() < 0.3 else 30, 0, -2):
                sinh, cosh = 1 + sinh * u / (n * (n + 1)), 1 + cosh * u / ((n + 1) * (n + 2))
            sinh, cosh = elapsed * sinh, elapsed**2 / 2 * cosh
            speed, accel = self.speeds[part], self.accels[part]
            places = (part + (speed * sinh + accel * cosh) / self.lengths[part]) / self.parts
            v = speed * (1 + rate * cosh) + accel * sinh
            curvature = np.interp(places, numbers, knots[:, CURVATURE])
            yaw = at_knots[int(places[0]), 2]
            rows[:, columns.X : columns.V] = _poses(knots, yaw, places)
            rows[:, columns.V], rows[:, columns.W] = v, v * curvature

        x, y, yaw = at_knots[-1]
        return sample([*before, Motion(float(times[-1]), fill)], (x, y, yaw))


@fast_kernel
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


@fast_kernel
def slant(piece: Piece, share: float) -> float:
    """The heading, measured from the chord, at that share of the way along a piece."""
    u = share - 0.5
    return piece.turn * u + piece.twist * (u * u - 1 / 12 + piece.turn * piece.turn * (1 / 360))


@fast_kernel
def pose_on(piece: Piece, share: float) -> Placing:
    """At that share of the way along."""
    along = across = 0.0
    for point, weight in _GAUSS_LEGENDRE:
        cos, sin = _cos_sin(slant(piece, share * point))
        along += weight * share * piece.length * cos
        across += weight * share * piece.length * sin
    cos, sin = _cos_sin(slant(piece, share))
    return Placing(
        piece.x + along * piece.cos - across * piece.sin,
        piece.y + along * piece.sin + across * piece.cos,
        cos * piece.cos - sin * piece.sin,
        cos * piece.sin + sin * piece.cos,
    )


@fast_kernel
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


@fast_kernel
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


@fast_kernel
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
