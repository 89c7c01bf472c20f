"""The straight row of cells that a calibration uses, and what a sensor reads in it.

Its frame has the origin in the middle of the start cell, x toward the way out, and y to the left.
Wall 0 closes the start cell behind, wall 1 closes the far end, and then come the left and the right
wall of each cell in turn. Only the start cell's three are known to stand.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from micromouse.maze.geometry import Floats
from micromouse.robot.description import Kind

MOST_CELLS = 6
BACK, END = 0, 1
WALLS = 2 + 2 * MOST_CELLS
#: A reading is a mean of distance to this power, weighted by light; or, with 0, the light itself.
MOMENT = {Kind.REFLECTIVE: 0, Kind.TRIANGULATING: -1, Kind.TIME_OF_FLIGHT: 1}

_RAYS = np.linspace(-2.25, 2.25, 13)  # in beam widths from the axis
_WEIGHTS = 0.5 ** (_RAYS**2) / np.sum(0.5 ** (_RAYS**2))
_EDGE = 0.1  # cells; a ray that lands so near to an opening may have gone through it


def sides_of(cell: int) -> tuple[int, int]:
    return 2 + 2 * cell, 3 + 2 * cell


@dataclass
class Corridor:
    cell: float
    wall: float
    cells: int = 1  #: that the robot has been in
    standing: set[int] = field(default_factory=lambda: {BACK, *sides_of(0)})

    @property
    def half_width(self) -> float:
        return (self.cell - self.wall) / 2

    @property
    def length(self) -> float:
        """From the middle of the first cell to that of the last."""
        return (self.cells - 1) * self.cell


class Beams:
    """A fan of rays from each of many poses of a sensor, cast as if every wall stood."""

    def __init__(self, corridor: Corridor, x: Floats, y: Floats, yaw: Floats, beam: Floats):
        self._corridor, half = corridor, corridor.half_width
        off_axis = beam[:, None] * _RAYS
        cos, sin = np.cos(yaw[:, None] + off_axis), np.sin(yaw[:, None] + off_axis)
        far = corridor.length if END in corridor.standing else MOST_CELLS * corridor.cell
        self._is_left, self._is_ahead = sin > 0, cos > 0
        gaps = (
            np.where(self._is_left, half - y[:, None], half + y[:, None]),
            np.where(self._is_ahead, far + half - x[:, None], half + x[:, None]),
        )
        self._facing = np.abs(sin) + 1e-9, np.abs(cos) + 1e-9  # the cosine of the incidence
        to_side, to_end = (np.maximum(g, 1e-3) / f for g, f in zip(gaps, self._facing, strict=True))
        self._distance = np.minimum(to_side, to_end)
        self._along = x[:, None] + self._distance * cos
        # A ray stands for a slice of the beam. Sharing it at a corner keeps the fit smooth.
        past_corner = (self._facing[0] * gaps[1] - self._facing[1] * gaps[0]) / np.hypot(*gaps)
        self._on_side = np.clip(0.5 + past_corner / (off_axis[:, 1:2] - off_axis[:, :1]), 0, 1)
        self._square_on = np.maximum(np.cos(off_axis), 0) ** 3 @ _WEIGHTS

    def ranges(self, moment: Floats, shades: Floats, post_shade: float) -> Floats:
        """What ideal sensors read, given the reflectance of each wall and of the posts."""
        cell, wall = self._corridor.cell, self._corridor.wall
        from_post = np.abs(self._along % cell - cell / 2)
        on_post = np.clip(1 - from_post / wall, 0, 1)
        side = shades[self._side_walls(0.0)] * (1 - on_post) + post_shade * on_post
        end = np.where(self._is_ahead, shades[END], shades[BACK])
        bright = self._on_side * side * self._facing[0]
        bright += (1 - self._on_side) * end * self._facing[1]
        light = bright / self._distance**2
        total = light @ _WEIGHTS
        mean = (light * self._distance) @ _WEIGHTS / total
        spot = total / ((light / self._distance) @ _WEIGHTS)
        return np.choose(moment.astype(int) + 1, (spot, np.sqrt(self._square_on / total), mean))

    def share_on(self, walls: set[int]) -> Floats:
        """Of each beam, that falls on those walls and well away from any other."""
        chosen, edge = np.isin(np.arange(WALLS), [*walls]), _EDGE * self._corridor.cell
        side = chosen[self._side_walls(-edge)] & chosen[self._side_walls(edge)]
        side &= self._along < (MOST_CELLS - 0.5) * self._corridor.cell
        end = np.where(self._is_ahead, chosen[END], chosen[BACK])
        return (self._on_side * side + (1 - self._on_side) * end) @ _WEIGHTS

    def wall_on_axis(self) -> NDArray[np.int64]:
        """The side wall on which each beam's middle falls, or -1 for a post or an end."""
        middle, corridor = len(_RAYS) // 2, self._corridor
        from_post = np.abs(self._along[:, middle] % corridor.cell - corridor.cell / 2)
        is_wall = (self._on_side[:, middle] > 0.5) & (from_post > corridor.wall / 2)
        return np.where(is_wall, self._side_walls(0.0)[:, middle], -1)

    def _side_walls(self, shift: float) -> NDArray[np.int64]:
        corridor = self._corridor
        last = corridor.cells - 1 if END in corridor.standing else MOST_CELLS - 1
        cell = np.clip(np.rint((self._along + shift) / corridor.cell), 0, last)
        return 3 + 2 * cell.astype(np.int64) - self._is_left


def range_ahead(corridor: Corridor, x: float, yaw: float, kind: Kind) -> float:
    """What a sensor so mounted reads of the wall ahead, from the middle of a cell."""
    slant = math.cos(yaw) ** (1.5 if kind is Kind.REFLECTIVE else 1.0)
    return (corridor.half_width - x) / slant
