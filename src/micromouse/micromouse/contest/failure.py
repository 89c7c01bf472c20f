"""Where, when and why a race failed, and the shares of the estimate and the tracking in it."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from micromouse.contest.gaps import gaps, nearest_walls
from micromouse.maze.geometry import cell_at, wrap
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Cell, Maze
from micromouse.robot.description import Robot

TOUCHED = "the robot touched a wall"
CONTACT = "contact"  #: a cause beside those of `faults.Cause`: only a simulator can know of it
GAVE_UP = "gave_up"  #: and another: the race itself ended, with no fault to blame
_SIDES = {
    (0, 1): "east wall", (1, 0): "north wall", (0, -1): "west wall", (-1, 0): "south wall",
    (1, 1): "north-east post", (1, -1): "north-west post",
    (-1, -1): "south-west post", (-1, 1): "south-east post",
}  # fmt: skip
_STATES = {OPEN: "open", WALL: "wall", UNKNOWN: "unknown"}


class Moment(NamedTuple):
    """One control tick. Each pose begins with x, y and yaw."""

    time: float
    phase: str
    speed: float
    estimate: Sequence[float]
    reference: Sequence[float] | None  #: where the trajectory asked it to be; None at rest
    truth: Sequence[float] | None  #: None on a real robot


@dataclass(frozen=True)
class Diagnosis:
    """After a contact, the two errors are how much of `planned_gap_m` each took, so one that led
    away from the wall is negative. Otherwise they are plain distances.
    """

    cause: str  #: `CONTACT`, `GAVE_UP`, or the name of a `faults.Cause` in lower case
    phase: str
    time_s: float
    cell: Cell
    speed_m_s: float
    estimate_error_m: float | None  #: from the estimate to the truth
    tracking_error_m: float | None  #: from the reference to the estimate
    truth: tuple[float, ...] | None
    estimate: tuple[float, ...]
    reference: tuple[float, ...] | None
    wall: str | None = None  #: what it touched, such as "north wall of cell (3, 4)"
    wall_index: tuple[int, int] | None = None  #: its row and column in the lattice
    mapped_as: str | None = None  #: "wall", "open" or "unknown"
    planned_gap_m: float | None = None  #: between it and the body at the reference

    def as_dict(self) -> dict[str, object]:
        return asdict(self)

    def in_words(self) -> list[tuple[str, str]]:
        """Lines for a person, each with a label."""
        lines = [
            ("when", f"{self.time_s:.3f} s, in the {self.phase}"),
            ("where", f"cell {self.cell}, at {abs(self.speed_m_s):.2f} m/s"),
        ]
        errors = {"estimate": self.estimate_error_m, "tracking": self.tracking_error_m}
        known = {name: error for name, error in errors.items() if error is not None}
        if self.wall is None:
            sizes = ", ".join(f"{name} off by {_mm(error)}" for name, error in known.items())
            return [*lines, ("errors", sizes)] if sizes else lines
        surprise = "" if self.mapped_as == "wall" else f", which the map had as {self.mapped_as}"
        lines.append(("touched", f"the {self.wall}{surprise}"))
        parts = [
            f"the {name} {'lost' if error >= 0 else 'gained'} {_mm(error)}"
            for name, error in known.items()
        ]
        if (gap := self.planned_gap_m) is not None:
            parts.insert(0, f"the plan {'left' if gap >= 0 else 'overlapped it by'} {_mm(gap)}")
        return [*lines, ("miss", ", ".join(parts))]


def explain_stop(moment: Moment, cause: str, robot: Robot) -> Diagnosis:
    truth, estimate, reference = _poses(moment)
    x, y, _ = truth or estimate
    return Diagnosis(
        cause=cause,
        phase=moment.phase,
        time_s=round(moment.time, 6),
        cell=cell_at(x, y, robot.cell),
        speed_m_s=round(moment.speed, 6),
        estimate_error_m=round(math.dist(truth[:2], estimate[:2]), 6) if truth else None,
        tracking_error_m=round(math.dist(reference[:2], estimate[:2]), 6) if reference else None,
        truth=truth,
        estimate=estimate,
        reference=reference,
    )


def explain_contact(moment: Moment, robot: Robot, true_maze: Maze, believed: Maze) -> Diagnosis:
    """The gap to the wall is measured three times: at the reference, the estimate and the truth.

    What is left of it at the truth is how far the wall stood from where the maze is drawn.
    """
    truth, estimate, reference = _poses(moment)
    assert truth
    row, column = nearest_walls(robot, true_maze.lattice != OPEN, np.array([truth]))[0].tolist()
    index, poses = (row, column), np.array([truth, estimate, reference or estimate])
    true_gap, believed_gap, planned = gaps(robot, poses, np.array([index] * 3)).tolist()
    return replace(
        explain_stop(moment, CONTACT, robot),
        estimate_error_m=round(believed_gap - true_gap, 6),
        tracking_error_m=round(planned - believed_gap, 6) if reference else None,
        wall=_name(index, cell_at(truth[0], truth[1], robot.cell)),
        wall_index=index,
        mapped_as=_STATES[int(believed.lattice[index])],
        planned_gap_m=round(planned, 6) if reference else None,
    )


def impact(before: Moment, after: Moment, robot: Robot) -> Moment:
    """The moment within a tick at which a wall stopped the robot.

    For the rest of that tick the wheels spin on, and the estimate and reference run ahead.
    """

    def sweep(start: Sequence[float], end: Sequence[float]) -> float:
        return math.dist(start[:2], end[:2]) + robot.spin_radius * abs(end[2] - start[2])

    assert before.truth and after.truth
    moved, expected = sweep(before.truth, after.truth), sweep(before.estimate, after.estimate)
    share = moved / expected if moved < expected else 1.0

    def between(start: Sequence[float], end: Sequence[float]) -> list[float]:
        return [a + share * (b - a) for a, b in zip(start[:3], end[:3], strict=True)]

    first, last = before.reference, after.reference
    return after._replace(
        speed=before.speed,
        estimate=between(before.estimate, after.estimate),
        reference=between(first, last) if first and last else first or last,
    )


def wrong_walls(believed: Maze, true_maze: Maze) -> int:
    """How many walls a map is sure of, as there or as not, and has wrong."""
    map_, true = believed.lattice, true_maze.lattice
    wrong = (map_ != UNKNOWN) & ((map_ == OPEN) != (true == OPEN))
    return int(wrong[1::2, ::2].sum() + wrong[::2, 1::2].sum())


def _name(index: tuple[int, int], cell: Cell) -> str:
    """As a side or corner of the cell that it borders and that is nearest to the robot's."""
    row, column = index
    y, x = (
        min(max(own, (at - 1) // 2), at // 2) for own, at in zip(cell[::-1], index, strict=True)
    )
    return f"{_SIDES[row - 2 * y - 1, column - 2 * x - 1]} of cell {x, y}"


def _poses(moment: Moment) -> tuple[Any, ...]:
    return tuple(
        None if pose is None else tuple(round(float(x), 6) for x in (*pose[:2], wrap(pose[2])))
        for pose in (moment.truth, moment.estimate, moment.reference)
    )


def _mm(length: float) -> str:
    return f"{abs(length) * 1000:.1f} mm"
