"""A stretch of a race, as it passes from where it is recorded or read to where it is kept."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from micromouse.contest.status import Status
from micromouse.faults import Fault
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import COLUMNS, Trajectory

#: The columns of each series. There is also `ir/NAME` for each sensor.
SERIES = {
    "odometry": COLUMNS,
    "gyro": ("t", "w"),
    "commands": ("t", "v", "w"),
    "estimate": ("t", "x", "y", "yaw"),
    "covariance": ("t", "xx", "xy", "xyaw", "yy", "yyaw", "yawyaw"),
    "reference": COLUMNS,
    "motion": ("t", "busy", "worst_error"),
    "truth": COLUMNS,
}
RANGES = ("t", "range")


@dataclass
class Block:
    """Each item of a list begins with its time."""

    series: dict[str, Floats] = field(default_factory=dict)  #: a row for each sample
    maps: list[tuple[float, Maze]] = field(default_factory=list)
    beliefs: list[tuple[float, NDArray[np.int8]]] = field(default_factory=list)  #: in percent
    plans: list[tuple[float, Trajectory]] = field(default_factory=list)
    statuses: list[tuple[float, Status]] = field(default_factory=list)
    faults: list[tuple[float, Fault, Fault]] = field(default_factory=list)  #: motion's; the hazard
    #: A node's name and its standing problems, each as "subject: problem"
    problems: list[tuple[float, str, list[str]]] = field(default_factory=list)


def belief_period(robot: Robot) -> float:
    """Seconds between looks at the wall beliefs."""
    return max(0.2, 20 / robot.control_rate)


def percent(probabilities: Floats) -> NDArray[np.int8]:
    return np.rint(100 * probabilities).astype(np.int8)


def upper_triangle(covariances: Floats) -> Floats:
    """Many 3 by 3 matrices as the columns of the series `covariance`."""
    return covariances.reshape(-1, 9)[:, [0, 1, 2, 4, 5, 8]]
