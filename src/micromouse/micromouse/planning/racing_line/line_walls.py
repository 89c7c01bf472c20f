"""How near each piece of a line brings the body to walls and posts, with derivatives.

Two rectangles are nearest at a corner of one of them. So each side of the body has four limits: its
two corners against the maze, and the two facing corners of the nearest post against the body. Each
is taken where it is worst along the piece, not at the knots alone, or a post could slip between.
"""

import math
from typing import NamedTuple

from micromouse.jit import fast_kernel
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import OPEN, Lattice
from micromouse.planning.racing_line.line import Placing, piece_after, pose_on
from micromouse.planning.racing_line.line_terms import UNKNOWNS, VALUE, WALLS
from micromouse.robot.description import Footprint

LEAN = 8e-3  #: of a piece's length: how much gaps are overstated away from its middle
UNIT = 0.2  #: cells of gap to a unit of these limits, which makes them of a size with the drive's


class Contact(NamedTuple):
    """A gap, and its Jacobian by the robot's pose."""

    gap: float
    jac_x: float
    jac_y: float
    jac_yaw: float


@fast_kernel
def wall_terms(
    knots: Floats,
    normals: Floats,
    lattice: Lattice,
    body: Footprint,
    margin: float,
    terms: Floats,
) -> None:
    """Fill in the terms that keep each piece a margin from the maze."""
    # A body with round corners is a smaller rectangle with a wider margin.
    inset = body.corner_radius
    margin, reach = margin + inset, max(body.front, body.rear) + body.width / 2
    for i in range(len(knots) - 1):
        piece = piece_after(knots, i)
        length = piece.length
        poses = pose_on(piece, 0.5), pose_on(piece, 0.0), pose_on(piece, 1.0)
        sweep = (length + reach * (abs(piece.turn) + abs(piece.twist))) / 2  # from the middle
        for limit in range(8):
            row = terms[i, WALLS + limit]
            side, end, of_post = 1 - 2 * (limit & 1), 1 - (limit & 2), limit >= 4
            if of_post:
                px, py = _post_corner(lattice, body, poses[0], side, end)
            else:
                px = body.front - inset if end > 0 else inset - body.rear
                py = side * (body.width / 2 - inset)

            # Look at the middle and the ends, and then bisect downhill from the worst of them.
            # A slight lean to the middle holds the worst place still along a wall.
            least, lean, stride, look_at = math.inf, LEAN * length, 0.5, 0.5
            u = gap = jac_x = jac_y = jac_yaw = slope = 0.0
            for look in range(12):
                pose = poses[look] if look < 3 else pose_on(piece, look_at)
                found = _contact(lattice, body, pose, px, py, of_post)
                off = look_at - 0.5
                if look >= 3 or found.gap + lean * off * off < least:
                    u, least = look_at, found.gap + lean * off * off
                    gap, jac_x, jac_y, jac_yaw = found
                    slope = length * (jac_x * pose.cos + jac_y * pose.sin) + 2 * lean * off
                    slope += jac_yaw * (piece.turn + 2 * piece.twist * off)
                if gap - margin > sweep:  # so far off that the place does not matter
                    break
                if look < 2:
                    look_at = float(look)
                    continue
                look_at = u - math.copysign(stride / 2, slope)
                enough = 0.1 * abs(gap - margin) + 3e-5 * body.cell
                if abs(slope) * stride < enough or not 0 < look_at < 1:
                    break
                stride /= 2

            # Sliding a knot carries the chord along and swings it; curvature bows the piece out.
            scale = -1 / (UNIT * body.cell)
            bulge = (jac_x * piece.sin - jac_y * piece.cos) * length * length * u * (1 - u) / 6
            for knot in range(2):
                normal_x, normal_y = normals[i + knot, 0], normals[i + knot, 1]
                near, sign = u if knot else 1 - u, 2 * knot - 1
                swing = sign * (normal_y * piece.cos - normal_x * piece.sin) / piece.chord
                row[UNKNOWNS * knot] = scale * (
                    near * (jac_x * normal_x + jac_y * normal_y) + jac_yaw * swing
                )
                tilt = sign * length * (near * near / 2 - 1 / 6)
                row[UNKNOWNS * knot + 1] = scale * (bulge * (1 + near) + jac_yaw * tilt)
                row[UNKNOWNS * knot + 2] = row[UNKNOWNS * knot + 3] = 0.0
            row[VALUE] = scale * (gap - margin)


@fast_kernel
def _post_corner(
    lattice: Lattice, body: Footprint, pose: Placing, side: int, slope: int
) -> tuple[float, float]:
    """The nearer end of one diagonal, rising or falling, of the nearest post on that side.

    Picked this way, a corner stays with the same limit from step to step as the heading changes.
    """
    x, y, cos, sin = pose
    out_x, out_y = -side * sin, side * cos
    column = _nearest_post(x + out_x * body.width / 2, body.cell, lattice.shape[1])
    row = _nearest_post(y + out_y * body.width / 2, body.cell, lattice.shape[0])
    if _is_bare(lattice, 2 * row, 2 * column):
        return x + out_x * body.cell, y + out_y * body.cell
    half = math.copysign(body.wall / 2, -out_x - slope * out_y)
    return column * body.cell + half, row * body.cell + slope * half


@fast_kernel
def _contact(
    lattice: Lattice, body: Footprint, pose: Placing, px: float, py: float, of_post: bool
) -> Contact:
    """From a post's corner (px, py) to the body, or from the body's corner (px, py) to the maze."""
    x, y, cos, sin = pose
    if of_post:
        arm_x, arm_y = px - x, py - y
        along = cos * arm_x + sin * arm_y - (body.front - body.rear) / 2
        across = cos * arm_y - sin * arm_x
        gap, ahead, sideways = _from_corner(
            abs(along) - (body.front + body.rear) / 2 + body.corner_radius,
            abs(across) - body.width / 2 + body.corner_radius,
        )
        if gap < 0:  # a post that the body runs over is to be passed, not backed away from
            gap, ahead, sideways = abs(across) - body.width / 2 + body.corner_radius, 0.0, 1.0
        ahead, sideways = math.copysign(ahead, -along), math.copysign(sideways, -across)
        jac_x, jac_y = cos * ahead - sin * sideways, sin * ahead + cos * sideways
    else:
        # Only the nearest post matters, and the two walls that lead from it to either side.
        arm_x, arm_y = cos * px - sin * py, sin * px + cos * py
        column = _nearest_post(x + arm_x, body.cell, lattice.shape[1])
        row = _nearest_post(y + arm_y, body.cell, lattice.shape[0])
        dx, dy = x + arm_x - column * body.cell, y + arm_y - row * body.cell
        if _is_bare(lattice, 2 * row, 2 * column):
            return Contact(body.cell, 0.0, 0.0, 0.0)
        out_x, out_y = abs(dx) - body.wall / 2, abs(dy) - body.wall / 2
        gap, jac_x, jac_y = _from_corner(out_x, out_y)
        beside = min(max(2 * column + (1 if dx > 0 else -1), 0), lattice.shape[1] - 1)
        if lattice[2 * row, beside] != OPEN and out_y < gap:
            gap, jac_x, jac_y = out_y, 0.0, 1.0
        beside = min(max(2 * row + (1 if dy > 0 else -1), 0), lattice.shape[0] - 1)
        if lattice[beside, 2 * column] != OPEN and out_x < gap:
            gap, jac_x, jac_y = out_x, 1.0, 0.0
        jac_x, jac_y = math.copysign(jac_x, dx), math.copysign(jac_y, dy)
    return Contact(gap, jac_x, jac_y, arm_x * jac_y - arm_y * jac_x)


@fast_kernel
def _from_corner(x: float, y: float) -> tuple[float, float, float]:
    """The signed distance from the quadrant where x and y are negative, and its gradient."""
    if x > 0 and y > 0:
        distance = math.sqrt(x * x + y * y)
        return distance, x / distance, y / distance
    return (x, 1.0, 0.0) if x > y else (y, 0.0, 1.0)


@fast_kernel
def _is_bare(lattice: Lattice, row: int, column: int) -> bool:
    """Whether nothing stands at a post's place: in a goal, an unknown wall may end there alone."""
    if lattice[row, column] != OPEN:
        return False
    south, north = max(row - 1, 0), min(row + 1, lattice.shape[0] - 1)
    west, east = max(column - 1, 0), min(column + 1, lattice.shape[1] - 1)
    walls = (
        lattice[south, column] | lattice[north, column] | lattice[row, west] | lattice[row, east]
    )
    return bool(walls == OPEN)


@fast_kernel
def _nearest_post(position: float, cell: float, lattice_side: int) -> int:
    return min(max(int(position / cell + 0.5), 0), lattice_side >> 1)
