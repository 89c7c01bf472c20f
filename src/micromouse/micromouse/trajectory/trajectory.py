"""A timed path: what planners give and motion follows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from micromouse import outputs
from micromouse.display import Pictured
from micromouse.maze.geometry import Floats, Pose

COLUMNS = ("t", "x", "y", "yaw", "v", "w")
T, X, Y, YAW, V, W = range(6)


@dataclass(frozen=True, eq=False)
class Trajectory(Pictured):
    """Samples of the axle's midpoint, near enough together to interpolate in straight lines.

    Time increases, and yaw is continuous: it is not wrapped to a half turn.
    """

    table: Floats  #: one row a sample, with the `COLUMNS`; C order

    @classmethod
    def from_columns(
        cls, t: Floats, x: Floats, y: Floats, yaw: Floats, v: Floats, w: Floats
    ) -> "Trajectory":
        return cls(np.column_stack((t, x, y, yaw, v, w)).astype(np.float64, copy=False))

    @property
    def t(self) -> Floats:
        return self.table[:, T]

    @property
    def x(self) -> Floats:
        return self.table[:, X]

    @property
    def y(self) -> Floats:
        return self.table[:, Y]

    @property
    def yaw(self) -> Floats:
        return self.table[:, YAW]

    @property
    def v(self) -> Floats:
        return self.table[:, V]

    @property
    def w(self) -> Floats:
        return self.table[:, W]

    @property
    def duration(self) -> float:
        return float(self.table[-1, T] - self.table[0, T])

    @property
    def length(self) -> float:
        return float(np.hypot(np.diff(self.x), np.diff(self.y)).sum())

    @property
    def end_pose(self) -> Pose:
        x, y, yaw = self.table[-1, X:V].tolist()
        return x, y, yaw

    def at(self, time: float) -> list[float]:
        """The x, y, yaw, v and w at a time; before the start or after the end, those there."""
        row = min(max(int(np.searchsorted(self.t, time)), 1), len(self.table) - 1)
        before, after = self.table[row - 1], self.table[row]
        share = min(max((time - before[T]) / (after[T] - before[T]), 0.0), 1.0)
        return (before + share * (after - before))[X:].tolist()

    def slowed(self, pace: float) -> "Trajectory":
        """The same path at that share of its speeds."""
        return Trajectory(self.table * (1 / pace, 1, 1, 1, pace, pace))

    def starting_at(self, time: float) -> "Trajectory":
        table = self.table.copy()
        table[:, T] += time - table[0, T]
        return Trajectory(table)

    def then(self, following: "Trajectory") -> "Trajectory":
        """This trajectory continued by one whose first sample is this one's last."""
        rest = following.starting_at(self.table[-1, T]).table
        rest[:, YAW] += np.round((self.table[-1, YAW] - rest[0, YAW]) / (2 * np.pi)) * 2 * np.pi
        return Trajectory(np.concatenate((self.table[:-1], rest)))

    def save_csv(self, path: Path) -> None:
        with outputs.replacing(path) as file:
            np.savetxt(file, self.table, "%.17g", ",", header=",".join(COLUMNS), comments="")
