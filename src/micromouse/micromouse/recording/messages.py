"""What the fields of messages mean, for nodes and bags alike: rclpy and rosbags name them alike."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from micromouse.control.supervisor import MotionStatus
from micromouse.errors import InputError
from micromouse.faults import Cause, Fault
from micromouse.maze.walls import SOUTH, UNKNOWN, Maze, check_size
from micromouse.trajectory.trajectory import COLUMNS, Trajectory

REFERENCE_FIELDS = {name: f"reference_{name}" for name in COLUMNS[1:]}
STATUS_FIELDS = ("busy", "worst_error", "behind", "uncertainty")
#: The numbers of a MotionState
MOTION_FIELDS = ("x", "y", "yaw", "speed", *STATUS_FIELDS, *REFERENCE_FIELDS.values())
_AT_REST = (math.nan,) * len(REFERENCE_FIELDS)


def motion_numbers(
    pose: Sequence[float], speed: float, status: MotionStatus, reference: Sequence[float] | None
) -> tuple[float, ...]:
    """In the order of `MOTION_FIELDS`."""
    standing = status.busy, status.tracking_error, status.behind, status.uncertainty
    return *pose, speed, *standing, *(reference or _AT_REST)


def fault_fields(fault: Fault, hazard: Fault) -> dict[str, str | int]:
    """The rest of a MotionState."""
    causes = {"fault_cause": int(fault.cause), "hazard_cause": int(hazard.cause)}
    return {"fault": fault.text, "hazard": hazard.text, **causes}


def read_faults(state: Any) -> tuple[Fault, Fault]:
    fault, hazard = Cause(state.fault_cause), Cause(state.hazard_cause)
    return Fault(fault, state.fault), Fault(hazard, state.hazard)


def seconds(stamp: Any) -> float:
    return (stamp.sec * 10**9 + stamp.nanosec) / 1e9


def read_range(message: Any) -> float:
    return rep_117(message.range, message.min_range, message.max_range)


def rep_117(distance: float, least: float, most: float) -> float:
    """A Range's distance, with +inf for no return, which many drivers spell as `most` or more."""
    if distance >= most > 0:
        return math.inf
    return distance + 1e-7 if distance == least else distance  # it may have been rounded down


def read_maze(message: Any, verified: bool = False) -> Maze:
    """The whole map or, if `verified`, only what may be driven by."""
    check_size(message.width, message.height)
    rows, columns = 2 * message.height + 1, 2 * message.width + 1
    values = np.array((verified and message.verified) or message.lattice, np.uint8)
    if values.size != rows * columns or values.max() > UNKNOWN or message.heading > SOUTH:
        raise InputError(f"that is not a {message.width}x{message.height} maze")
    start, *goals = ((cell.x, cell.y) for cell in (message.start, *message.goals))
    return Maze(values.reshape(rows, columns), start, tuple(goals), message.heading)


def read_trajectory(message: Any) -> Trajectory | None:
    t, *columns = (np.asarray(getattr(message, name), float) for name in COLUMNS)
    if any(len(column) != len(t) for column in columns):
        raise InputError(f"its arrays {', '.join(COLUMNS)} differ in length")
    return Trajectory.from_columns(t + seconds(message.header.stamp), *columns) if len(t) else None
