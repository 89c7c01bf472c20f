"""A stretch of a race, as it passes from where it is recorded or read to where it is kept."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from micromouse.contest.status import Status
from micromouse.faults import Fault
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import Maze
from micromouse.recording.topics import COVARIANCE
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory

Table = Any  #: a numpy record array in order of time: `table.t`, `table["x"]`, `table[0]`


@dataclass
class Block:
    """Each item of a list begins with its time."""

    series: dict[str, Table] = field(default_factory=dict)  #: by the name of a `topics.Stream`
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


def upper_triangle(covariances: Floats) -> dict[str, Floats]:
    """Many 3 by 3 matrices as the columns of `COVARIANCE`."""
    rows, columns = np.triu_indices(3)
    return dict(zip(COVARIANCE, covariances[:, rows, columns].T, strict=True))


def table_of(**columns: ArrayLike) -> Table:
    return np.rec.fromarrays(list(columns.values()), [(name, float) for name in columns])
