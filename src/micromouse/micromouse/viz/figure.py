"""The parts of a still picture: a map, a run coloured by speed, and a velocity profile."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from micromouse.maze.geometry import Floats
from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import UNKNOWN, WALL, Maze
from micromouse.outputs import printable
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory
from micromouse.viz import palette
from micromouse.viz.shapes import Boxes, cell_boxes, solid_runs, wall_runs

MAP_INCHES = 7.0
_MOST_PIXELS = 1000  # a side: a larger grid is drawn coarser, with no obstacle lost
# Each segment of a coloured line is an element of an SVG, but too few would cut through the walls.
_SEGMENTS, _SEGMENTS_A_METRE = 3000, 100


def new_figure(width: float, height: float, title: str = "") -> Figure:
    figure = Figure(figsize=(width, height), dpi=130, layout="constrained")
    if title:
        figure.suptitle(printable(title), parse_math=False)  # a file's name is not TeX
    return figure


def map_height(world: Maze | OccupancyGrid) -> float:
    """Inches, for a map that is `MAP_INCHES` wide."""
    return MAP_INCHES * min(max(world.height / world.width, 0.3), 1.3)


def draw_map(axes: Axes, world: Maze | OccupancyGrid, robot: Robot, labels: bool = True) -> None:
    """The axes' data are in metres. The ticks count in what users type for a start or goal."""
    axes.set_aspect("equal")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=8, labelcolor="0.4")
    if isinstance(world, Maze):
        _draw_maze(axes, world, robot)
    else:
        _draw_grid(axes, world)
    if not labels:
        axes.set(xticks=[], yticks=[])


def draw_by_speed(axes: Axes, run: Trajectory, colorbar: bool = True) -> None:
    length = np.hypot(np.diff(run.x), np.diff(run.y)).sum()
    count = min(max(_SEGMENTS, int(_SEGMENTS_A_METRE * length)), len(run.t))
    keep = np.linspace(0, len(run.t) - 1, count).round().astype(int)
    points = np.column_stack((run.x, run.y))[keep]
    line = LineCollection(
        list(np.stack((points[:-1], points[1:]), axis=1)),
        array=np.abs(run.v[keep[1:]]),
        cmap=palette.SPEED,
        norm=Normalize(0, max(np.abs(run.v).max(), 0.01)),
        linewidth=3,
        capstyle="round",
        zorder=4,
    )
    axes.add_collection(line, autolim=False)
    if colorbar:
        axes.figure.colorbar(line, ax=axes, label="speed (m/s)", shrink=0.6, aspect=30, pad=0.02)


def draw_profile(axes: Axes, t: Floats, v: Floats, colour: str = palette.LINES[1]) -> None:
    axes.plot(t, v, color=colour, linewidth=1.2)
    axes.set(xlabel="time (s)", ylabel="speed (m/s)", xmargin=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(True, color="0.92")


def _draw_maze(axes: Axes, maze: Maze, robot: Robot) -> None:
    pitch, half = robot.cell, robot.wall / 2

    def fill(boxes: Boxes, colour: str, grow: float = 0.0) -> None:
        sides = boxes * pitch + np.array([-grow, -grow, grow, grow])
        corners = sides[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
        axes.add_collection(
            PolyCollection(list(corners), facecolor=colour, linewidth=0, snap=False)
        )

    fill(cell_boxes(maze.goals), palette.GOAL, half)
    fill(cell_boxes([maze.start]), palette.START, half)
    fill(solid_runs(maze), palette.WALL)
    fill(wall_runs(maze, UNKNOWN), palette.UNKNOWN, half)
    fill(wall_runs(maze, WALL), palette.WALL, half)
    for set_limits, set_ticks, cells in (
        (axes.set_xlim, axes.set_xticks, maze.width),
        (axes.set_ylim, axes.set_yticks, maze.height),
    ):
        numbers = np.arange(0, cells, math.ceil(max(maze.width, maze.height) / 16))
        set_ticks((numbers + 0.5) * pitch, [str(number) for number in numbers])
        set_limits(-2 * half, cells * pitch + 2 * half)


def _draw_grid(axes: Axes, grid: OccupancyGrid) -> None:
    shades = np.where(grid.occupied(), np.uint8(2), grid.data < 0)
    step = math.ceil(max(shades.shape) / _MOST_PIXELS)
    for axis in (0, 1):
        shades = np.maximum.reduceat(shades, np.arange(0, shades.shape[axis], step), axis)
    x, y, yaw = grid.origin
    axes.imshow(
        shades,
        ListedColormap([palette.FLOOR, palette.UNKNOWN, palette.WALL]),
        vmin=0,
        vmax=2,
        origin="lower",
        extent=(0, shades.shape[1] * step, 0, shades.shape[0] * step),
        transform=Affine2D().scale(grid.resolution).rotate(yaw).translate(x, y) + axes.transData,
    )
    corners = grid.to_metres(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (grid.width, grid.height))
    (west, south), (east, north) = corners.min(axis=0), corners.max(axis=0)
    axes.set(xlim=(west, east), ylim=(south, north))
    if grid.rows_down:
        rows = range(0, grid.height, math.ceil(grid.height / 8))
        axes.set_yticks([grid.as_typed((0, row))[1] for row in rows], [str(row) for row in rows])
    ends = [(grid.start, "o", palette.START_MARK)] if grid.start else []
    for point, marker, colour in ends + [(goal, "s", palette.GOAL_MARK) for goal in grid.goals]:
        axes.plot(
            *point,
            marker,
            color=colour,
            markeredgecolor="white",
            markersize=9,
            zorder=5,
            clip_on=False,
        )
