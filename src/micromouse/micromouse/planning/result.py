"""What every planner gives back, on a maze or on an occupancy grid."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from micromouse.maze.geometry import Floats
from micromouse.search import Outcome
from micromouse.trajectory.trajectory import Trajectory, V, X


class PlanStatus(IntEnum):
    """The answer to a request for a plan, with the numbers of micromouse_msgs/srv/Plan."""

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


MESSAGES = {
    Outcome.FOUND: "found a route",
    Outcome.NONE_EXISTS: "no route from the start to the goal",
    Outcome.CUT_OFF: "cut off at the limit on nodes or depth; a route may exist",
    Outcome.STUCK: "stuck where this planner sees no way on; a route may exist",
}
_STATUSES = {
    Outcome.FOUND: PlanStatus.SUCCESS,
    Outcome.NONE_EXISTS: PlanStatus.NO_ROUTE,
    Outcome.CUT_OFF: PlanStatus.GAVE_UP,
    Outcome.STUCK: PlanStatus.GAVE_UP,
}


class Drive(NamedTuple):
    """A route in metres and seconds. `Plan` has the meanings."""

    path: Floats = np.empty((0, 3))
    length: float = 0.0
    time: float | None = None
    make_trajectory: Callable[[], Trajectory | None] = lambda: None  #: a long walk's is large


@dataclass(frozen=True, eq=False)
class Plan:
    outcome: PlanStatus
    message: str
    #: (x, y) of each cell of a maze or, as its users count them, of each pixel of any other map
    cells: NDArray[np.int64] = field(default_factory=lambda: np.empty((0, 2), np.int64))
    expanded: int = 0
    largest_frontier: int | None = None  #: None if the planner does not count it
    search_outcome: Outcome = Outcome.NONE_EXISTS  #: tells the two ways of giving up apart
    planning_time: float = 0.0  #: seconds
    fell_back: bool = False  #: `fastest` found no racing line, so its run stops to turn
    #: Called on demand: timing a route takes far longer than a compiled search for it.
    make_drive: Callable[[], Drive] = field(default=Drive, repr=False)

    @classmethod
    def of_search(
        cls,
        outcome: Outcome,
        cells: NDArray[np.int64],
        expanded: int = 0,
        largest_frontier: int | None = None,
    ) -> "Plan":
        status, message = _STATUSES[outcome], MESSAGES[outcome]
        return cls(status, message, cells, expanded, largest_frontier, outcome)

    @classmethod
    def of_failure(cls, message: str) -> "Plan":
        """Of a user's planner that went wrong."""
        return cls(PlanStatus.GAVE_UP, message)

    @property
    def found(self) -> bool:
        return self.outcome is PlanStatus.SUCCESS

    @property
    def failed(self) -> bool:
        """Whether it is `of_failure`."""
        return self.outcome is PlanStatus.GAVE_UP and self.search_outcome is Outcome.NONE_EXISTS

    @property
    def verdict(self) -> str:
        """A word or two, for a table or a caption."""
        if self.search_outcome is not Outcome.NONE_EXISTS:
            return self.search_outcome.value
        return "failed" if self.failed else "no route"

    @property
    def moves(self) -> int:
        return max(len(self.cells) - 1, 0)

    @property
    def path(self) -> Floats:
        """Rows of x, y and yaw in the map's frame."""
        return self._drive.path

    @property
    def length(self) -> float:
        """Metres. In a maze, as far as the middle of the first goal cell."""
        return self._drive.length

    @property
    def time(self) -> float | None:
        """Seconds from rest until the goal is reached, if there is a trajectory."""
        return self._drive.time

    @cached_property
    def trajectory(self) -> Trajectory | None:
        """The planner's own or else, in a maze, stop-and-turn along the cells."""
        return self._drive.make_trajectory()

    @property
    def run(self) -> Trajectory | None:
        """The trajectory, by the name that it has in a maze."""
        return self.trajectory

    @cached_property
    def _drive(self) -> Drive:
        return self.make_drive()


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
