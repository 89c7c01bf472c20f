"""What motion reports each tick, and its message."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from micromouse_msgs import msg

from micromouse.control.supervisor import MotionStatus
from micromouse.maze.geometry import Pose
from micromouse.recording.messages import MOTION_FIELDS, fault_fields, motion_numbers, read_faults
from micromouse.ros.conversions import convert


class MotionState(NamedTuple):
    time: float = -math.inf
    pose: Pose = (math.nan, math.nan, math.nan)  #: the mapper's newest
    status: MotionStatus = MotionStatus(busy=False)
    stopped: bool = False  #: by the stop service or shutdown, since the last of these


def state_message(
    state: MotionState, frame: str, speed: float, reference: Sequence[float] | None
) -> msg.MotionState:
    status, header = state.status, convert.header(state.time, frame)
    numbers = map(float, motion_numbers(state.pose, speed, status, reference))
    fields = dict(zip(MOTION_FIELDS, numbers, strict=True)) | {"busy": status.busy}
    faults = fault_fields(status.fault, status.hazard)
    return msg.MotionState(header=header, stopped=state.stopped, **fields, **faults)


def read_state(message: msg.MotionState) -> MotionState:
    fault, hazard = read_faults(message)
    return MotionState(
        convert.seconds(message.header.stamp),
        (message.x, message.y, message.yaw),
        MotionStatus(
            message.busy, fault, hazard, message.worst_error, message.behind, message.uncertainty
        ),
        message.stopped,
    )
