"""From a path of pixels to a few straight legs, with a bend that fits at each corner.

A bend is two mirrored clothoids: curvature rises evenly to the middle and falls again, so the
turning speed never jumps. Its *setback* is how far from the corner it begins.
Lengths are in pixels.
"""

import math
from typing import NamedTuple

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.planning.grid.inflated_map import InflatedMap, fits_along

PIECES = 32  #: in a bend
_SHARPEST = 2.6  #: radians; at a sharper corner the robot stops and spins


class BendLengths(NamedTuple):
    """The length of bend that the robot can take at full speed, and the least worth having."""

    per_radian: float  #: set by grip and by the turning speed
    per_root_radian: float  #: set by the turning acceleration
    shortest: float


def round_corners(
    inflated: InflatedMap, points: Floats, wanted: BendLengths
) -> tuple[Floats, Floats, Floats]:
    """The corners (x, y), ends included, and the length and the setback of each one's bend.

    Consecutive `points` must be safe to drive between. A bend of no length is a spin on the spot.
    """
    corners = _pull_tight(inflated, points)
    for _ in range(2):
        corners = _merge(inflated, _slide(inflated, corners), wanted)
    for _ in range(2):
        _fit_bends(inflated, corners, wanted, True)
    return corners, *_fit_bends(inflated, corners, wanted, False)


@kernel
def _line_of_sight(inflated: InflatedMap, a: Floats, b: Floats) -> bool:
    return fits_along(inflated, a[0], a[1], b[0], b[1], inflated.radius)


@kernel
def _pull_tight(inflated: InflatedMap, points: Floats) -> Floats:
    """Go from each corner to a far point in plain sight, found by doubling and then halving."""
    corners = np.empty_like(points)
    corners[0] = points[0]
    here, count, last = 0, 1, len(points) - 1
    while here < last:
        seen, stride, growing = here + 1, 1, True
        while stride and seen < last:
            trial = min(seen + stride, last)
            if _line_of_sight(inflated, points[here], points[trial]):
                seen = trial
            else:
                growing = False
            stride = 2 * stride if growing else stride // 2
        corners[count] = points[seen]
        here, count = seen, count + 1
    return corners[:count].copy()


@kernel
def _slide(inflated: InflatedMap, corners: Floats) -> Floats:
    """Drop the corners that are not needed, and slide the others in along their legs."""
    count, trial = 1, np.empty(2)
    for i in range(1, len(corners) - 1):
        before, corner, after = corners[count - 1], corners[i], corners[i + 1]
        if _line_of_sight(inflated, before, after):
            continue
        for along, other in ((before, after), (after, before)):
            share = 0.5
            while share > 0.01:
                trial[0] = corner[0] + share * (along[0] - corner[0])
                trial[1] = corner[1] + share * (along[1] - corner[1])
                if _line_of_sight(inflated, trial, other):
                    corner[0], corner[1] = trial[0], trial[1]
                share /= 2
        corners[count] = corner
        count += 1
    corners[count] = corners[-1]
    return corners[: count + 1]


@kernel
def _merge(inflated: InflatedMap, corners: Floats, wanted: BendLengths) -> Floats:
    """Replace two near corners of one hand by the point where their outer legs meet."""
    count, meeting = 1, np.empty(2)
    for i in range(1, len(corners)):
        if count > 1 and i < len(corners) - 1:
            before, first = corners[count - 2], corners[count - 1]
            second, after = corners[i], corners[i + 1]
            heading, early, _ = _turn(before, first, second)
            _, late, _ = _turn(first, second, after)
            gap = math.hypot(second[0] - first[0], second[1] - first[1])
            if (
                early * late > 1e-9
                and abs(early + late) < 2
                and gap < _wanted_length(early + late, wanted)
            ):
                onward = gap * math.sin(late) / math.sin(early + late)
                meeting[0] = first[0] + onward * math.cos(heading)
                meeting[1] = first[1] + onward * math.sin(heading)
                if _line_of_sight(inflated, first, meeting) and _line_of_sight(
                    inflated, meeting, second
                ):
                    first[0], first[1] = meeting[0], meeting[1]
                    continue
        corners[count] = corners[i]
        count += 1
    return corners[:count]


@kernel
def _fit_bends(
    inflated: InflatedMap, corners: Floats, wanted: BendLengths, widen: bool
) -> tuple[Floats, Floats]:
    """The longest bend that fits each corner, and its setback.

    A tight path touches the obstacle just where a bend would cut inside. To `widen` is to move
    the corner out by the depth of that cut, if there is room.
    """
    lengths, setbacks = np.zeros(len(corners)), np.zeros(len(corners))
    shape, moved = np.empty((PIECES + 1, 2)), np.empty(2)
    for i in range(1, len(corners) - 1):
        before, corner, after = corners[i - 1], corners[i], corners[i + 1]
        heading, angle, leg = _turn(before, corner, after)
        if abs(angle) > _SHARPEST:
            continue
        setback = _unit_bend(angle, shape)
        depth = math.hypot(shape[PIECES // 2, 0] - setback, shape[PIECES // 2, 1])
        outward = heading + angle / 2 - math.copysign(math.pi / 2, angle)
        length = min(max(_wanted_length(angle, wanted), wanted.shortest), 0.49 * leg / setback)
        while length >= wanted.shortest:
            if _bend_fits(inflated, corner, heading, shape, setback, length):
                lengths[i], setbacks[i] = length, length * setback
                break
            if widen:
                moved[0] = corner[0] + 1.3 * depth * length * math.cos(outward)
                moved[1] = corner[1] + 1.3 * depth * length * math.sin(outward)
                if _could_turn_at(inflated, before, moved, after, length):
                    corner[0], corner[1] = moved[0], moved[1]
                    break
            length *= 0.75
    return lengths, setbacks


@kernel
def _could_turn_at(
    inflated: InflatedMap, before: Floats, corner: Floats, after: Floats, length: float
) -> bool:
    heading, angle, _ = _turn(before, corner, after)
    if abs(angle) > _SHARPEST or not (
        _line_of_sight(inflated, corner, before) and _line_of_sight(inflated, corner, after)
    ):
        return False
    shape = np.empty((PIECES + 1, 2))
    return _bend_fits(inflated, corner, heading, shape, _unit_bend(angle, shape), length)


@kernel
def _bend_fits(
    inflated: InflatedMap,
    corner: Floats,
    heading: float,
    shape: Floats,
    setback: float,
    length: float,
) -> bool:
    cos, sin = length * math.cos(heading), length * math.sin(heading)
    x, y = corner[0] - setback * cos, corner[1] - setback * sin
    for turn in range(PIECES):
        piece = (turn + PIECES // 2) % PIECES  # the middle is likeliest to fail
        a, b = shape[piece], shape[piece + 1]
        from_x, from_y = x + cos * a[0] - sin * a[1], y + sin * a[0] + cos * a[1]
        to_x, to_y = x + cos * b[0] - sin * b[1], y + sin * b[0] + cos * b[1]
        if not fits_along(inflated, from_x, from_y, to_x, to_y, inflated.radius):
            return False
    return True


@kernel
def _unit_bend(angle: float, shape: Floats) -> float:
    """Fill in the points of a bend of length 1 that sets off along x. Returns its setback."""
    shape[0, 0] = shape[0, 1] = 0.0
    for piece in range(PIECES):
        x, y = shape[piece, 0], shape[piece, 1]
        for offset, weight in ((0.0, 1.0), (0.5, 4.0), (1.0, 1.0)):  # Simpson's rule
            along = (piece + offset) / PIECES
            yaw = angle * (2 * along**2 if along < 0.5 else 1 - 2 * (1 - along) ** 2)
            x += weight * math.cos(yaw) / (6 * PIECES)
            y += weight * math.sin(yaw) / (6 * PIECES)
        shape[piece + 1, 0], shape[piece + 1, 1] = x, y
    return shape[PIECES, 0] / (1 + math.cos(angle))


@kernel
def _turn(before: Floats, corner: Floats, after: Floats) -> tuple[float, float, float]:
    """The heading into a corner, the angle turned there, and the shorter leg's length."""
    in_x, in_y = corner[0] - before[0], corner[1] - before[1]
    out_x, out_y = after[0] - corner[0], after[1] - corner[1]
    heading = math.atan2(in_y, in_x)
    leg = min(math.hypot(in_x, in_y), math.hypot(out_x, out_y))
    return heading, wrap(math.atan2(out_y, out_x) - heading), leg


@kernel
def _wanted_length(angle: float, wanted: BendLengths) -> float:
    return max(wanted.per_radian * abs(angle), wanted.per_root_radian * math.sqrt(abs(angle)))
