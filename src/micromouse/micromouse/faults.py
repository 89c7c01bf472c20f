"""Why a robot stops, or may not start: a code for programs, with a text for people beside it."""

from enum import IntEnum
from typing import NamedTuple


class Cause(IntEnum):
    """With the numbers of micromouse_msgs/msg/Fault."""

    NONE = 0
    # The mapper's hazards
    STARTING = 1
    BLIND = 2
    LOST = 3
    OBSTACLE = 4
    MISPLACED = 5
    NOT_MOVING = 6
    MISWIRED = 7
    PART_FAILED = 8
    # What motion finds while it drives
    ODOMETRY_SILENT = 10
    POSE_SILENT = 11
    OFF_LINE = 12
    STALLED = 13
    CLOCK_JUMPED = 14
    BAD_TRAJECTORY = 15
    CLOCK_OFFSET = 16
    # What the race finds, or is told
    WALL_APPEARED = 20
    NO_PROGRESS = 21
    CANCELLED = 22
    STOPPED = 23
    SHUTTING_DOWN = 24
    # What a user's own explorer, planner, controller or mapper does wrong
    EXCEPTION = 30
    BAD_ANSWER = 31
    NEVER_RETURNED = 32


#: These pass by themselves, however long they last, and are no fault of the plan's.
SILENCES = frozenset(
    {Cause.STARTING, Cause.BLIND, Cause.ODOMETRY_SILENT, Cause.POSE_SILENT, Cause.CLOCK_OFFSET}
)
#: After any other, somebody has to look at the robot before it moves again.
RECOVERABLE = SILENCES | {Cause.OBSTACLE, Cause.WALL_APPEARED}
USER_FAULTS = frozenset({Cause.EXCEPTION, Cause.BAD_ANSWER, Cause.NEVER_RETURNED})


class Fault(NamedTuple):
    cause: Cause
    text: str

    def __bool__(self) -> bool:
        return self.cause is not Cause.NONE

    def __str__(self) -> str:
        return self.text


NO_FAULT = Fault(Cause.NONE, "")


class Failure(Exception):
    """A user's own code has failed."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault
