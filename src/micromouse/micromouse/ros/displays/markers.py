"""What RViz draws beside the map and the paths: walls, flood values, speeds, status and trail.

Each function returns the whole picture, so the newest message on a latched topic is all that a
late subscriber needs.
"""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, Vector3
from micromouse_msgs.msg import RaceStatus
from nav_msgs.msg import Path
from numpy.typing import NDArray
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from micromouse.maze.geometry import Floats
from micromouse.maze.walls import UNKNOWN, WALL, Maze
from micromouse.robot.body import Colour, Vector, wall_height
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory

WHITE, RED, AMBER = (0.95, 0.95, 0.95, 1.0), (0.85, 0.05, 0.05, 1.0), (1.0, 0.7, 0.1, 1.0)
START, GOAL = (0.1, 0.3, 0.9, 0.6), (0.9, 0.7, 0.05, 0.6)
#: From slow or near to fast or far; it brightens all the way, so it reads without colour vision.
RAMP = np.array([(0.25, 0.1, 0.6), (0.8, 0.2, 0.5), (1.0, 0.55, 0.15), (1.0, 0.95, 0.3)])
HEIGHTS = 5  #: steps in which a wall grows with the belief in it
MOST_LABELS = 1024  #: RViz makes an object of each, and crawls when there are many more
MOST_TRAIL_POSES = 300


def wall_markers(
    header: Header, maze: Maze, probabilities: Floats | None, robot: Robot
) -> MarkerArray:
    """Sure walls in white with red tops; suspected ones in amber, as tall as they are likely."""
    height, lattice = wall_height(robot), maze.lattice
    suspected = np.zeros(lattice.shape, int)
    if probabilities is not None:
        lean = np.clip(2 * np.reshape(probabilities, lattice.shape) - 1, 0, 1)
        suspected = np.where(lattice == UNKNOWN, np.ceil(lean * (HEIGHTS - 1) - 0.1), 0)
    layers = [
        ("walls", lattice == WALL, 0.0, height, WHITE),
        ("tops", lattice == WALL, height, height / 50, RED),
    ] + [
        (f"suspected {step}", suspected == step, 0.0, height * step / HEIGHTS, AMBER)
        for step in range(1, HEIGHTS)
    ]
    rows, columns = np.indices(lattice.shape) % 2
    spans = (robot.wall, robot.cell - robot.wall)
    markers = []
    for name, chosen, bottom, tall, colour in layers:
        # The boxes of one marker share a size: posts, east-west walls, north-south walls.
        for number, (odd_row, odd_column) in enumerate(((0, 0), (0, 1), (1, 0))):
            y, x = np.nonzero(chosen & (rows == odd_row) & (columns == odd_column))
            size = (spans[odd_column], spans[odd_row], tall)
            boxes = _marker(header, name, number, Marker.CUBE_LIST, size, colour)
            boxes.points = _points(x * robot.cell / 2, y * robot.cell / 2, bottom + tall / 2)
            markers.append(boxes)
    for name, cells, colour in (("start", [maze.start], START), ("goal", maze.goals, GOAL)):
        tiles = _marker(header, name, 0, Marker.CUBE_LIST, (spans[1], spans[1], 1e-3), colour)
        x, y = (np.transpose(cells) + 0.5) * robot.cell
        tiles.points = _points(x, y, 1e-3)
        markers.append(tiles)
    return _picture(header, [marker for marker in markers if marker.points])


def flood_markers(header: Header, distances: NDArray, robot: Robot) -> MarkerArray:
    """Each cell's moves to the goal, from `distances[y, x]`: in a large maze, the nearest cells."""
    y, x = np.nonzero(np.isfinite(distances) & (distances >= 0))
    moves = distances[y, x]
    nearest = np.argsort(moves, kind="stable")[:MOST_LABELS]
    places = _points((x[nearest] + 0.5) * robot.cell, (y[nearest] + 0.5) * robot.cell, robot.wall)
    colours = _ramp(1 - 0.7 * moves[nearest] / moves.max(initial=1))
    labels = []
    for number, (place, colour) in enumerate(zip(places, colours, strict=True)):
        label = _text(header, "flood", number, f"{moves[nearest[number]]:g}", robot.cell / 3)
        label.pose.position, label.color = place, colour
        labels.append(label)
    return _picture(header, labels)


def speed_markers(header: Header, trajectory: Trajectory, robot: Robot) -> MarkerArray:
    """The line of a run, from violet at rest to yellow at the robot's top speed."""
    count = math.ceil(trajectory.length / robot.cell * 12) + 2
    kept = np.unique(np.linspace(0, len(trajectory.t) - 1, count).astype(int))
    line = _marker(header, "speed", 0, Marker.LINE_STRIP, (robot.wall, 0, 0), WHITE)
    line.points = _points(trajectory.x[kept], trajectory.y[kept], robot.wall / 2)
    line.colors = _ramp(np.abs(trajectory.v[kept]) / robot.speed)
    return _picture(header, [line] if len(kept) > 1 else [])


def status_markers(header: Header, status: RaceStatus, maze: Maze, robot: Robot) -> MarkerArray:
    """The phase and the times, written beyond the north wall."""
    lines = [f"{status.phase}: {status.message}" if status.message else status.phase]
    times = [("elapsed", status.elapsed), ("search", status.search_time)]
    times += [(f"run {number}", time) for number, time in enumerate(status.run_times, 1)]
    lines.append(", ".join(f"{name} {time:.2f} s" for name, time in times if math.isfinite(time)))
    size = max(maze.width, maze.height) * robot.cell / 28
    text = _text(header, "status", 0, "\n".join(lines).strip(), size)
    text.pose.position = Point(
        x=maze.width * robot.cell / 2, y=maze.height * robot.cell + 2 * size, z=2 * size
    )
    return _picture(header, [text] if text.text else [])


class Trail:
    """The last stretch of where the robot has been."""

    def __init__(self, robot: Robot):
        self._spacing = robot.cell / 4
        self._poses: deque[PoseStamped] = deque(maxlen=MOST_TRAIL_POSES)
        self._added = 0

    def add(self, pose: PoseStamped) -> bool:
        """Note a pose. True about once a cell, when `path` is worth publishing again."""
        if self._poses:
            here, last = pose.pose.position, self._poses[-1].pose.position
            if math.hypot(here.x - last.x, here.y - last.y) < self._spacing:
                return False
        self._poses.append(pose)
        self._added += 1
        return self._added % 4 == 1

    def clear(self) -> None:
        self._poses.clear()
        self._added = 0

    @property
    def path(self) -> Path:
        header = self._poses[-1].header if self._poses else Header()
        return Path(header=header, poses=list(self._poses))


def _picture(header: Header, markers: Iterable[Marker]) -> MarkerArray:
    """These markers and no others."""
    return MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL), *markers])


def _marker(
    header: Header, name: str, number: int, kind: int, size: Vector, colour: Colour
) -> Marker:
    x, y, z = map(float, size)
    r, g, b, a = colour
    return Marker(
        header=header,
        ns=name,
        id=number,
        type=kind,
        scale=Vector3(x=x, y=y, z=z),
        color=ColorRGBA(r=r, g=g, b=b, a=a),
    )


def _text(header: Header, name: str, number: int, text: str, size: float) -> Marker:
    # For text, RViz takes scale.x as the width of a space; left at 0 it is far too wide.
    marker = _marker(header, name, number, Marker.TEXT_VIEW_FACING, (size / 3, 0, size), WHITE)
    marker.text = text
    return marker


def _points(x: NDArray, y: NDArray, z: float) -> list[Point]:
    return [Point(x=east, y=north, z=z) for east, north in zip(x.tolist(), y.tolist(), strict=True)]


def _ramp(shares: NDArray) -> list[ColorRGBA]:
    stops = np.linspace(0, 1, len(RAMP))
    channels = np.transpose([np.interp(shares, stops, channel) for channel in RAMP.T])
    return [ColorRGBA(r=r, g=g, b=b, a=1.0) for r, g, b in channels.tolist()]
