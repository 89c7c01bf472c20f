"""What RViz draws of the maze and the plans: walls, flood values and speeds."""

import math

import numpy as np
from numpy.typing import NDArray
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from micromouse.maze.geometry import Floats
from micromouse.maze.walls import UNKNOWN, WALL, Maze
from micromouse.robot.body import wall_height
from micromouse.robot.description import Robot
from micromouse.ros.displays.shapes import WHITE, label, marker, picture, points, rgba
from micromouse.trajectory.trajectory import Trajectory

RED, AMBER = (1.0, 0.2, 0.18, 1.0), (1.0, 0.7, 0.1, 1.0)
START, GOAL = (0.1, 0.3, 0.9, 0.6), (0.1, 0.55, 0.2, 0.6)
#: From slow to fast; it brightens all the way, so it reads without colour vision.
SPEEDS = np.array([(0.45, 0.2, 0.9), (0.9, 0.25, 0.55), (1.0, 0.55, 0.15), (1.0, 0.95, 0.3)])
#: From near the goal to far from it; each stands out from the dark floor by 4.5 to 1 or more.
DISTANCES = np.array([(1.0, 1.0, 0.85), (0.6, 0.72, 0.9)])
HEIGHTS = 5  #: steps in which a wall grows with the belief in it
MOST_LABELS = 1024  #: RViz makes an object of each, and crawls when there are many more


def wall_markers(
    header: Header, maze: Maze, probabilities: Floats | None, robot: Robot
) -> MarkerArray:
    """Sure walls in white with red tops; suspected ones in amber, as tall as they are likely."""
    height, lattice = wall_height(robot), maze.lattice
    suspected = np.zeros(lattice.shape, int)
    if probabilities is not None:
        lean = np.clip(2 * np.reshape(probabilities, lattice.shape) - 1, 0, 1)
        suspected = np.where(lattice == UNKNOWN, np.ceil(lean * (HEIGHTS - 1) - 0.1), 0)
    layers = [("walls", lattice == WALL, height, WHITE)] + [
        (f"suspected {step}", suspected == step, height * step / HEIGHTS, AMBER)
        for step in range(1, HEIGHTS)
    ]
    rows, columns = np.indices(lattice.shape) % 2
    spans = (robot.wall, robot.cell - robot.wall)
    markers = _tops(header, maze, robot)
    for name, chosen, tall, colour in layers:
        # The boxes of one marker share a size: posts, east-west walls, north-south walls.
        for number, (odd_row, odd_column) in enumerate(((0, 0), (0, 1), (1, 0))):
            y, x = np.nonzero(chosen & (rows == odd_row) & (columns == odd_column))
            size = (spans[odd_column], spans[odd_row], tall)
            boxes = marker(header, name, number, Marker.CUBE_LIST, size, colour)
            boxes.points = points(x * robot.cell / 2, y * robot.cell / 2, tall / 2)
            markers.append(boxes)
    for name, cells, colour in (("start", [maze.start], START), ("goal", maze.goals, GOAL)):
        tiles = marker(header, name, 0, Marker.CUBE_LIST, (spans[1], spans[1], 1e-3), colour)
        x, y = (np.transpose(cells) + 0.5) * robot.cell
        tiles.points = points(x, y, 1e-3)
        markers.append(tiles)
    return picture(header, [each for each in markers if each.points])


def _tops(header: Header, maze: Maze, robot: Robot) -> list[Marker]:
    """Lines and points, which RViz does not shade as it does boxes."""
    height, half = 1.1 * wall_height(robot), robot.cell / 2
    y, x = np.nonzero(maze.lattice == WALL)
    is_wall, ends = (x + y) % 2 == 1, np.array([[-1], [1]])
    east, north = ((each + ends * (each % 2)).T[is_wall] * half for each in (x, y))
    walls = marker(header, "tops", 0, Marker.LINE_LIST, (robot.wall, 0, 0), RED)
    walls.points = points(east, north, height)
    posts = marker(header, "tops", 1, Marker.POINTS, (robot.wall, robot.wall, 0), RED)
    posts.points = points(x[~is_wall] * half, y[~is_wall] * half, height)
    return [walls, posts]


def flood_markers(header: Header, distances: NDArray, robot: Robot) -> MarkerArray:
    """Each cell's moves to the goal, from `distances[y, x]`: in a large maze, the nearest cells."""
    y, x = np.nonzero(np.isfinite(distances) & (distances >= 0))
    moves = distances[y, x]
    nearest = np.argsort(moves, kind="stable")[:MOST_LABELS]
    places = points((x[nearest] + 0.5) * robot.cell, (y[nearest] + 0.5) * robot.cell, robot.wall)
    colours = _ramp(DISTANCES, moves[nearest] / moves.max(initial=1))
    labels = []
    for number, (place, colour) in enumerate(zip(places, colours, strict=True)):
        text = label(header, "flood", number, f"{moves[nearest[number]]:g}", robot.cell / 3)
        text.pose.position, text.color = place, colour
        labels.append(text)
    return picture(header, labels)


def speed_markers(header: Header, trajectory: Trajectory, robot: Robot) -> MarkerArray:
    """The line of a run, from violet at rest to yellow at the robot's top speed."""
    wall = robot.wall or robot.width / 7  # a robot for grids has no maze to take its scale from
    count = math.ceil(trajectory.length / (robot.cell or 15 * wall) * 12) + 2
    kept = np.unique(np.linspace(0, len(trajectory.t) - 1, count).astype(int))
    line = marker(header, "speed", 0, Marker.LINE_STRIP, (1.7 * wall, 0, 0), WHITE)
    line.points = points(trajectory.x[kept], trajectory.y[kept], wall / 2)
    line.colors = _ramp(SPEEDS, np.abs(trajectory.v[kept]) / robot.speed)
    return picture(header, [line] if len(kept) > 1 else [])


def _ramp(colours: NDArray, shares: NDArray) -> list[ColorRGBA]:
    stops = np.linspace(0, 1, len(colours))
    channels = np.transpose([np.interp(shares, stops, channel) for channel in colours.T])
    return [rgba((r, g, b, 1.0)) for r, g, b in channels.tolist()]
