"""What planning on an occupancy grid gives back."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from micromouse.maze.geometry import Floats
from micromouse.trajectory.trajectory import Trajectory, V, X


class Outcome(IntEnum):
    """With the numbers of micromouse_msgs/srv/Plan."""

    SUCCESS = 0
    UNKNOWN_PLANNER = 1
    NO_MAP = 2
    NO_POSE = 3
    WRONG_FRAME = 4
    START_OFF_MAP = 5
    GOAL_OFF_MAP = 6
    START_BLOCKED = 7
    GOAL_BLOCKED = 8
    NO_ROUTE = 9
    GAVE_UP = 10  #: the planner is not complete, and a route may exist
    INVALID = 11  #: the request makes no sense


@dataclass(frozen=True, eq=False)
class GridPlan:
    outcome: Outcome
    message: str
    #: x, y and yaw in the map's frame
    path: Floats = field(default_factory=lambda: np.empty((0, 3)))
    #: (x, y) of each cell of a maze or, as its users count them, of each pixel of any other map
    cells: NDArray[np.int64] = field(default_factory=lambda: np.empty((0, 2), np.int64))
    length: float = 0.0  #: metres
    trajectory: Trajectory | None = None
    time: float | None = None  #: seconds until the goal is reached
    expanded: int = 0
    largest_frontier: int | None = None

    @property
    def found(self) -> bool:
        return self.outcome is Outcome.SUCCESS

    @property
    def moves(self) -> int:
        return max(len(self.cells) - 1, 0)


def path_through(points: Floats, facing: float | None) -> Floats:
    """Poses that each face the next point."""
    steps = np.diff(points, axis=0)
    yaws = np.arctan2(steps[:, 1], steps[:, 0])
    return np.column_stack((points, np.append(yaws, yaws[-1] if len(yaws) else facing or 0.0)))


def path_along(trajectory: Trajectory, spacing: float) -> Floats:
    """Poses about `spacing` apart, and nearer in bends so that the chords stay true to them."""
    moved = np.hypot(np.diff(trajectory.x), np.diff(trajectory.y))
    turned = abs(np.diff(trajectory.yaw)) * (moved > 0)
    progress = np.floor(np.cumsum(moved / spacing + turned / 0.1))
    keep = np.append(True, np.diff(progress, prepend=0) > 0)
    keep[-1] = moved.any()
    return trajectory.table[keep, X:V]
