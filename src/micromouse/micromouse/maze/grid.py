"""Occupancy grids, and the exact picture of a maze as one."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from micromouse.display import Pictured
from micromouse.errors import InputError
from micromouse.maze.walls import MAX_SIDE, OPEN, UNKNOWN, WALL, Cell, Maze

Point = tuple[float, float]  #: (x, y) in metres
Pixel = tuple[int, int]  #: (row, column)
Origin = tuple[float, float, float]  #: x, y and yaw

FREE, OCCUPIED, UNSEEN = 0, 100, -1
MAX_PIXELS = 8192  #: a side
_VALUES = np.array([FREE, OCCUPIED, UNSEEN], np.int8)  # of OPEN, WALL and UNKNOWN


@dataclass(frozen=True, eq=False)
class OccupancyGrid(Pictured):
    """The fields of nav_msgs/OccupancyGrid, and the start and goals if its file names any."""

    data: NDArray[np.int8]  #: [row, column], row 0 at the bottom: 0 to 100, or -1 for unknown
    resolution: float  #: metres a pixel
    origin: Origin = (0.0, 0.0, 0.0)  #: the pose of the outer corner of pixel (0, 0)
    start: Point | None = None
    goals: tuple[Point, ...] = ()
    facing: float | None = None  #: the yaw at the start
    pitch: tuple[float, float] | None = None  #: the cell and wall of the maze it was drawn from
    rows_down: bool = False  #: its users count y from the top row, as in Moving AI's files
    diagonal: bool = True  #: False for a block maze, whose moves go from side to side only

    def __post_init__(self) -> None:
        check_pixels(self.data.shape[1], self.data.shape[0])
        if not 1e-6 <= self.resolution <= 1e6:
            raise InputError(f"a map cannot have a resolution of {self.resolution:g} m")
        if not all(map(math.isfinite, self.origin)):
            raise InputError(f"a map cannot have its origin at {self.origin}")

    @classmethod
    def from_blocks(cls, blocked: NDArray[np.bool_], rows_down: bool = False) -> "OccupancyGrid":
        """A map with no scale of its own: block (x, y) is centred x and y metres from (0, 0)."""
        return cls(blocked * np.int8(OCCUPIED), 1.0, (-0.5, -0.5, 0.0), rows_down=rows_down)

    @property
    def in_blocks(self) -> bool:
        """Whether it has the scale that `from_blocks` gives."""
        return (self.resolution, *self.origin) == (1.0, -0.5, -0.5, 0.0)

    @property
    def width(self) -> int:
        return self.data.shape[1]

    @property
    def height(self) -> int:
        return self.data.shape[0]

    @cached_property
    def threshold(self) -> int:
        """The least value that counts as occupied."""
        # The message's own comment makes 1 "occupied", and some publishers follow it.
        return 1 if self.data.max() == 1 else OCCUPIED // 2

    def occupied(self) -> NDArray[np.bool_]:
        return self.data >= self.threshold

    def blocked(self) -> NDArray[np.bool_]:
        """Occupied or unknown."""
        return self.occupied() | (self.data < FREE)

    def to_pixels(self, point: Point) -> Point:
        """A point in pixels right of and above the grid's corner, unrounded."""
        return _seen_from(self.origin, point, self.resolution)

    def to_metres(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """The inverse of `to_pixels`, for one point or for rows of them."""
        return points * self.resolution @ rotation(self.origin[2]) + self.origin[:2]

    def pixel_at(self, point: Point) -> Pixel | None:
        """The pixel under a point, or None if that is off the map."""
        x, y = self.to_pixels(point)
        return (int(y), int(x)) if 0 <= x < self.width and 0 <= y < self.height else None

    def as_typed(self, point: Point) -> Point:
        """Between metres and the coordinates that this map's users type, in either direction."""
        return (point[0], self.height - 1 - point[1]) if self.rows_down else point

    def with_ends(self, start: Point | None = None, goals: Iterable[Point] = ()) -> "OccupancyGrid":
        """The same map with another start or goal, given as its users type them."""
        return replace(
            self,
            start=self.as_typed(start) if start else self.start,
            goals=tuple(map(self.as_typed, goals)) or self.goals,
            facing=None if start else self.facing,
        )


def check_pixels(width: int, height: int) -> None:
    if not (1 <= width <= MAX_PIXELS and 1 <= height <= MAX_PIXELS):
        raise InputError(f"a map has 1 to {MAX_PIXELS} pixels a side, not {width}x{height}")


def to_grid(maze: Maze, cell: float, wall: float) -> OccupancyGrid:
    """Draw a maze at one pixel to the thickness of a wall, with its south-west post at (0, 0)."""
    pixels = max(round(cell / wall), 4)  # to a cell
    check_pixels(maze.width * pixels + 1, maze.height * pixels + 1)
    data = _VALUES[maze.lattice]
    for axis in (1, 0):
        data = data.repeat(np.where(np.arange(data.shape[axis]) % 2, pixels - 1, 1), axis)
    resolution = cell / pixels
    origin = -resolution / 2, -resolution / 2, 0.0
    start, *goals = (((x + 0.5) * cell, (y + 0.5) * cell) for x, y in (maze.start, *maze.goals))
    facing = maze.heading * math.pi / 2
    return OccupancyGrid(data, resolution, origin, start, tuple(goals), facing, (cell, wall))


def locate_maze(
    grid: OccupancyGrid, cell: float, wall: float, start: Cell = (0, 0), goals: Iterable[Cell] = ()
) -> tuple[Maze, Origin] | None:
    """The maze that a grid pictures, with the pose of its south-west post in the grid's frame.

    Any resolution from four pixels to a cell will do, and any margin around the maze. The answer
    is None for anything that a maze cannot hold, such as an obstacle in a cell or half a wall.
    """
    pitch, thickness = cell / grid.resolution, wall / grid.resolution
    if pitch < 3.99:
        return None
    occupied = grid.occupied()
    rows = _bands(np.any(occupied, axis=1), pitch, thickness)
    columns = _bands(np.any(occupied, axis=0), pitch, thickness)
    if rows is None or columns is None:
        return None
    (row_edges, y), (column_edges, x) = rows, columns
    box = np.s_[: row_edges[-1], : column_edges[-1]]
    # WALL and UNKNOWN are single bits, so "or" and "and" say what a band holds anywhere and
    # everywhere. A wall counts if it is somewhere across its band, all the way along.
    bits = occupied[box].view(np.uint8) | (grid.data[box] < 0) * np.uint8(UNKNOWN)
    across_rows = np.bitwise_or.reduceat(bits, row_edges[:-1], axis=0)
    across_columns = np.bitwise_or.reduceat(bits, column_edges[:-1], axis=1)
    anywhere = np.bitwise_or.reduceat(across_rows, column_edges[:-1], axis=1)
    whole = np.bitwise_and.reduceat(across_rows, column_edges[:-1], axis=1)
    whole[1::2] = np.bitwise_and.reduceat(across_columns, row_edges[:-1], axis=0)[1::2]
    whole[::2, ::2], whole[1::2, 1::2] = anywhere[::2, ::2], OPEN
    if ((anywhere ^ whole) & WALL).any():
        return None

    lattice = np.where(anywhere & WALL, np.uint8(WALL), anywhere)
    border = np.concatenate((lattice[0], lattice[-1], lattice[:, 0], lattice[:, -1]))
    posts = lattice[2:-1:2, 2:-1:2]
    if (border != WALL).any() or (posts.size > 9 and (posts == OPEN).mean() > 0.9):
        return None  # not closed, or just an empty room
    unseen = np.argwhere(lattice[1::2, 1::2] == UNKNOWN) * 2 + 1
    for step in ((0, 1), (1, 0), (0, -1), (-1, 0)):  # nothing is known to lead into these cells
        sides = tuple((unseen + step).T)
        lattice[sides] = np.where(lattice[sides] == WALL, WALL, UNKNOWN)
    lattice[1::2, 1::2] = OPEN
    maze = replace(Maze.from_walls(lattice, start, goals), lattice=lattice)  # posts as pictured
    x, y = grid.to_metres(np.array([x, y])).tolist()
    return maze, (x, y, grid.origin[2])


def cell_under(point: Point, corner: Origin, cell: float) -> Cell:
    """The cell under a point, in a maze whose south-west post has the pose `corner`."""
    x, y = _seen_from(corner, point, cell)
    return math.floor(x), math.floor(y)


def heading_nearest(yaw: float, corner: Origin) -> int:
    """The heading that a yaw in the grid's frame comes to in such a maze."""
    return round((yaw - corner[2]) / (math.pi / 2)) % 4


def rotation(yaw: float) -> NDArray[np.float64]:
    """`points @ rotation(yaw)` turns rows of (x, y) to the left."""
    return np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])


def _seen_from(origin: Origin, point: Point, unit: float) -> Point:
    x, y, yaw = origin
    dx, dy = (point[0] - x) / unit, (point[1] - y) / unit
    return math.cos(yaw) * dx + math.sin(yaw) * dy, math.cos(yaw) * dy - math.sin(yaw) * dx


def _bands(
    occupied: NDArray[np.bool_], pitch: float, thickness: float
) -> tuple[NDArray[np.intp], float] | None:
    """Cut one axis into bands of wall and cell by turns: their edges, and the first wall's middle.

    All lengths are in pixels.
    """
    used = np.flatnonzero(occupied)
    if not used.size:
        return None
    low, high = int(used[0]), int(used[-1]) + 1
    cells = round((high - low - thickness) / pitch)
    if not 1 <= cells <= MAX_SIDE or abs(high - low - thickness - cells * pitch) > 2:
        return None
    lines = (low + high) / 2 + (np.arange(cells + 1) - cells / 2) * pitch
    # Unless cells are a whole number of pixels, each wall is rounded in its own way.
    reach = thickness / 2 + (-0.01 if abs(pitch - round(pitch)) < 1e-4 else 0.49)
    edges = np.column_stack((np.floor(lines - reach), np.ceil(lines + reach))).ravel()
    edges[0], edges[-1] = low, high
    return (edges.astype(np.intp), float(lines[0])) if (np.diff(edges) > 0).all() else None
