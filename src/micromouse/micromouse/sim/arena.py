"""The maze as it was really built: every wall and post a box, a little out of place and shaded."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, corner_gap
from micromouse.maze.walls import OPEN, WALL, Maze
from micromouse.robot.description import Footprint, Robot
from micromouse.sim.conditions import CLASSIC_CELL, Conditions, Part, random_for

WEST, EAST, SOUTH, NORTH, SHADE = range(5)  #: a box's faces, and its reflectance: 0 if it is absent
_BLACKEST = 0.01
NEAREST = 1e-4  #: m; no face is nearer to a sensor, so that its light is finite


class Grid(NamedTuple):
    """Where the cells truly are."""

    pitch_x: float
    pitch_y: float
    verge: float  #: no wall or post reaches farther into a cell


@dataclass
class Fan:
    """A sensor's rays, and what each has met. Its arrays may have room for more than `rays`."""

    rays: int
    cos: Floats  #: with `sin`, of the angle from the sensor's axis
    sin: Floats
    distance: Floats
    brightness: Floats  #: reflectance * cos(incidence)


class Arena:
    """`boxes` is laid out like the maze's lattice. It is in true metres, which are those of the
    maze as drawn times `stretch`.
    """

    def __init__(self, maze: Maze, robot: Robot, errors: Conditions, seed: int) -> None:
        random = random_for(Part.ARENA, maze, seed)
        shape = maze.lattice.shape
        east, north = (1 + errors.pitch * random.uniform(-1, 1, 2)).tolist()
        self.stretch = east, north
        astray = errors.misplacement * robot.cell / CLASSIC_CELL
        self.grid = Grid(robot.cell * east, robot.cell * north, robot.wall / 2 + astray)

        rows, columns = np.indices(shape)
        post = (rows % 2 == 0) & (columns % 2 == 0)
        shift = astray * random.uniform(-1, 1, shape)
        bearing = random.uniform(0, math.tau, shape)
        x = columns * robot.cell * east / 2 + shift * np.where(post, np.cos(bearing), 1)
        y = rows * robot.cell * north / 2 + shift * np.where(post, np.sin(bearing), 1)
        half = robot.wall / 2
        self.boxes = boxes = np.stack([x - half, x + half, y - half, y + half, 0 * x], axis=-1)
        # A wall is out of place sideways only: its ends meet its posts.
        boxes[::2, 1::2, WEST] = boxes[::2, :-1:2, EAST]
        boxes[::2, 1::2, EAST] = boxes[::2, 2::2, WEST]
        boxes[1::2, ::2, SOUTH] = boxes[:-1:2, ::2, NORTH]
        boxes[1::2, ::2, NORTH] = boxes[2::2, ::2, SOUTH]

        whole = 1 + errors.maze_brightness * random.uniform(-1, 1)
        walls = 1 + errors.wall_brightness * random.uniform(-1, 1, shape)
        posts = 1 - errors.post_darkness * random.random(shape)
        self._shades = np.maximum(whole * np.where(post, posts, walls), _BLACKEST)
        self.rebuild(maze)

    def rebuild(self, maze: Maze) -> None:
        """Put up and take down walls. Those that a file leaves unknown are built."""
        self.boxes[..., SHADE] = np.where(maze.assuming(WALL).lattice == OPEN, 0.0, self._shades)


@kernel
def cast_fan(boxes: Floats, grid: Grid, fan: Fan, x: float, y: float, yaw: float) -> None:
    """Follow each of a fan's rays from cell to cell, to the first wall or post that it meets."""
    height, width = boxes.shape[0] // 2, boxes.shape[1] // 2
    pitch_x, pitch_y, verge = grid.pitch_x, grid.pitch_y, grid.verge
    cos, sin = math.cos(yaw), math.sin(yaw)
    first_x, first_y = math.floor(x / pitch_x), math.floor(y / pitch_y)
    for ray in range(fan.rays):
        # The tiny addend keeps a ray along an axis from dividing by zero.
        along, across = float(fan.cos[ray]), float(fan.sin[ray])
        dx, dy = cos * along - sin * across + 1e-30, sin * along + cos * across + 1e-30
        per_x, per_y = 1 / dx, 1 / dy
        step_x, near_x, far_x = (1, WEST, EAST) if dx > 0 else (-1, EAST, WEST)
        step_y, near_y, far_y = (1, SOUTH, NORTH) if dy > 0 else (-1, NORTH, SOUTH)
        cell_x, cell_y = first_x, first_y
        gone, nearest, brightness = 0.0, math.inf, 0.0
        while gone < nearest and 0 <= cell_x < width and 0 <= cell_y < height:
            west, south = cell_x * pitch_x - x, cell_y * pitch_y - y
            to_x, to_y = (west + (dx > 0) * pitch_x) * per_x, (south + (dy > 0) * pitch_y) * per_y
            leaving = to_x if to_x < to_y else to_y
            # Only a side of the cell that the ray comes near to can be in its way.
            left, right = (gone * dx, leaving * dx) if dx > 0 else (leaving * dx, gone * dx)
            low, high = (gone * dy, leaving * dy) if dy > 0 else (leaving * dy, gone * dy)
            first_row = 2 * cell_y + (low > south + verge)
            last_row = 2 * cell_y + 1 + (high > south + pitch_y - verge)
            first_column = 2 * cell_x + (left > west + verge)
            last_column = 2 * cell_x + 1 + (right > west + pitch_x - verge)
            for row in range(first_row, last_row + 1):
                for column in range(first_column, last_column + 1):
                    shade = boxes[row, column, SHADE]
                    if shade == 0:
                        continue
                    # The ray is in the box while it is between both pairs of opposite faces.
                    in_x = (boxes[row, column, near_x] - x) * per_x
                    in_y = (boxes[row, column, near_y] - y) * per_y
                    out_x = (boxes[row, column, far_x] - x) * per_x
                    out_y = (boxes[row, column, far_y] - y) * per_y
                    entry = max(in_x, in_y, NEAREST)
                    if entry < out_x and entry < out_y and entry < nearest:
                        nearest, brightness = entry, shade * abs(dx if in_x > in_y else dy)
            gone = leaving
            if to_x < to_y:
                cell_x += step_x
            else:
                cell_y += step_y
        fan.distance[ray], fan.brightness[ray] = nearest, brightness


@kernel
def within(
    boxes: Floats, grid: Grid, body: Footprint, x: float, y: float, yaw: float, gap: float
) -> bool:
    """Whether the body is no farther than `gap` from a wall or post."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    x += cos * (body.front - body.rear) / 2
    y += sin * (body.front - body.rear) / 2
    # A body with round corners is all that lies within their radius of a smaller rectangle.
    a, b = (body.front + body.rear) / 2 - body.corner_radius, body.width / 2 - body.corner_radius
    gap += body.corner_radius
    reach_x, reach_y = abs(cos) * a + abs(sin) * b + gap, abs(sin) * a + abs(cos) * b + gap
    first_row = max(2 * int((y - reach_y) / grid.pitch_y), 0)
    first_column = max(2 * int((x - reach_x) / grid.pitch_x), 0)
    rows = min(2 * int((y + reach_y) / grid.pitch_y) + 3, boxes.shape[0])
    columns = min(2 * int((x + reach_x) / grid.pitch_x) + 3, boxes.shape[1])
    for row in range(first_row, rows):
        for column in range(first_column, columns):
            half_x = (boxes[row, column, EAST] - boxes[row, column, WEST]) / 2
            half_y = (boxes[row, column, NORTH] - boxes[row, column, SOUTH]) / 2
            dx, dy = boxes[row, column, WEST] + half_x - x, boxes[row, column, SOUTH] + half_y - y
            apart = max(abs(dx) - half_x - reach_x, abs(dy) - half_y - reach_y)
            if apart > 0 or boxes[row, column, SHADE] == 0:
                continue
            along, across = cos * dx + sin * dy, cos * dy - sin * dx
            apart = max(
                apart + gap,
                abs(along) - a - abs(cos) * half_x - abs(sin) * half_y,
                abs(across) - b - abs(sin) * half_x - abs(cos) * half_y,
            )
            if apart > 0:  # the rectangles do not overlap, so they are nearest at a corner
                apart = min(
                    corner_gap(-dx, -dy, cos, sin, a, b, half_x, half_y),
                    corner_gap(along, across, cos, -sin, half_x, half_y, a, b),
                )
            if apart <= gap:
                return True
    return False
