"""What the race asks of the planner, and what it gets back.

A request holds all that is needed to answer it, so the planner may restart at any moment.
"""

from dataclasses import dataclass
from enum import IntEnum

from micromouse.faults import Cause
from micromouse.maze.walls import Cell, Maze
from micromouse.trajectory.trajectory import Trajectory


class Task(IntEnum):
    SEARCH = 0  #: find the goal, and then the best route to it
    TRAVEL = 1  #: to the middle of `target`, through unknown cells if need be
    LINE_UP = 2  #: to the middle of the start cell, facing the way out
    SPEED_RUN = 3


class LegStatus(IntEnum):
    UNDER_WAY = 0  #: drive the trajectory, and ask again when more is known
    DONE = 1  #: nothing is left to do after the trajectory, if there is one
    NO_ROUTE = 2  #: the walls on the map shut the target off
    STUCK = 3  #: the explorer gives up, or the robot has no room to move


@dataclass(frozen=True)
class Request:
    task: Task
    maze: Maze  #: the map so far
    x: float  #: with `y`, `yaw` and `speed`, the state that the trajectory is to start from
    y: float
    yaw: float
    speed: float = 0.0
    explorer: str = ""  #: by default, the planner's own
    trail: tuple[Cell, ...] = ()  #: the cells entered so far in the search
    target: Cell = (0, 0)
    pace: float = 1.0  #: of a speed run, as a share of the fastest
    margin: float = 0.0  #: the least to keep from walls, if more than the robot's own
    race: int = 0  #: differs from one race to the next, so that each has a new explorer
    turning_to: int | None = None  #: the heading that it is turning to, if it is not on a lane
    yaw_rate: float = 0.0


@dataclass(frozen=True)
class Leg:
    outcome: LegStatus
    trajectory: Trajectory | None = None  #: from time 0, and ending at rest in known space
    message: str = ""
    cells: tuple[Cell, ...] = ()  #: the way that it means to go on, for onlookers
    cause: Cause = Cause.NONE  #: of a failure in a user's code, which ends the race at once
    each_cell: bool = True  #: ask again in each cell entered, and not only when the map changes
