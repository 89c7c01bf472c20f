"""Where walls are in metres, and how near a robot's body is to them.

The origin is the centre of the south-west post, x east, y north.
"""

import math

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.walls import OPEN, Cell, Lattice
from micromouse.robot.description import Footprint

Floats = NDArray[np.float64]
Pose = tuple[float, float, float]  #: x, y and yaw of the middle of the axle


def cell_pose(cell: Cell, heading: int, pitch: float) -> Pose:
    """The middle of a cell, facing along `heading`."""
    return (cell[0] + 0.5) * pitch, (cell[1] + 0.5) * pitch, heading * math.pi / 2


def cell_at(x: float, y: float, pitch: float) -> Cell:
    return int(x // pitch), int(y // pitch)


def path_length(points: NDArray[np.number]) -> float:
    """Along straight lines through rows of (x, y)."""
    return float(np.hypot(*np.diff(points, axis=0).T).sum())


@kernel
def wrap(angle: float) -> float:
    """The same direction, from -pi to pi."""
    return (angle + math.pi) % math.tau - math.pi


@kernel
def clearance(
    lattice: Lattice, body: Footprint, x: float, y: float, yaw: float, cap: float
) -> float:
    """The exact distance from the body to the nearest wall or post: 0 on contact, at most `cap`.

    Unknown walls count as present. A small `cap` is quicker, since fewer walls are in reach.
    """
    cos, sin = math.cos(yaw), math.sin(yaw)
    half_length, half_width = (body.front + body.rear) / 2, body.width / 2
    x += cos * (body.front - half_length)
    y += sin * (body.front - half_length)
    # A body with round corners is all that lies within their radius of a smaller rectangle.
    half_length, half_width = half_length - body.corner_radius, half_width - body.corner_radius
    given_cap, cap = cap, cap + body.corner_radius
    reach_x = abs(cos) * half_length + abs(sin) * half_width
    reach_y = abs(sin) * half_length + abs(cos) * half_width
    pitch = body.cell / 2  # of the lattice
    rows, columns = lattice.shape
    first_row = max(int((y - reach_y - cap - body.wall) / pitch), 0)
    last_row = min(int((y + reach_y + cap + body.wall) / pitch) + 1, rows - 1)
    first_column = max(int((x - reach_x - cap - body.wall) / pitch), 0)
    last_column = min(int((x + reach_x + cap + body.wall) / pitch) + 1, columns - 1)

    nearest = cap
    for row in range(first_row, last_row + 1):
        for column in range(first_column, last_column + 1):
            if lattice[row, column] == OPEN:
                continue
            dx, dy = column * pitch - x, row * pitch - y
            half_x = body.wall / 2 + pitch * (column % 2)
            half_y = body.wall / 2 + pitch * (row % 2)
            along, across = cos * dx + sin * dy, cos * dy - sin * dx
            # Two rectangles overlap unless one of their four axes separates them.
            gap = max(
                max(abs(dx) - half_x - reach_x, abs(dy) - half_y - reach_y),
                max(
                    abs(along) - half_length - abs(cos) * half_x - abs(sin) * half_y,
                    abs(across) - half_width - abs(sin) * half_x - abs(cos) * half_y,
                ),
            )
            if gap <= 0:
                return 0.0
            if gap < nearest:
                nearest = min(
                    nearest,
                    corner_gap(-dx, -dy, cos, sin, half_length, half_width, half_x, half_y),
                    corner_gap(along, across, cos, -sin, half_x, half_y, half_length, half_width),
                )
    return max(nearest - body.corner_radius, 0.0) if nearest < cap else given_cap


@kernel
def corner_gap(
    x: float, y: float, cos: float, sin: float, a: float, b: float, half_x: float, half_y: float
) -> float:
    """From the nearest corner of a turned rectangle (half sides a, b) to a box at the origin."""
    least = math.inf
    for along in (-a, a):
        for across in (-b, b):
            out_x = max(abs(x + cos * along - sin * across) - half_x, 0.0)
            out_y = max(abs(y + sin * along + cos * across) - half_y, 0.0)
            least = min(least, out_x * out_x + out_y * out_y)
    return math.sqrt(least)
