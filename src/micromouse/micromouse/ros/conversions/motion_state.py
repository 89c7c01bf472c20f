"""What motion reports each tick, and its message."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from micromouse_msgs import msg

from micromouse.control.supervisor import MotionStatus
from micromouse.faults import Cause, Fault
from micromouse.maze.geometry import Pose
from micromouse.ros.conversions import convert


class MotionState(NamedTuple):
    time: float = -math.inf
    pose: Pose = (math.nan, math.nan, math.nan)  #: the mapper's newest
    status: MotionStatus = MotionStatus(busy=False)
    stopped: bool = False  #: by the stop service or shutdown, since the last of these


def state_message(
    state: MotionState, frame: str, speed: float, reference: Sequence[float] | None
) -> msg.MotionState:
    status, message = state.status, msg.MotionState(header=convert.header(state.time, frame))
    message.x, message.y, message.yaw = state.pose
    message.speed, message.worst_error = float(speed), float(status.tracking_error)
    message.behind, message.uncertainty = float(status.behind), float(status.uncertainty)
    message.busy, message.stopped = status.busy, state.stopped
    message.fault_cause, message.fault = int(status.fault.cause), status.fault.text
    message.hazard_cause, message.hazard = int(status.hazard.cause), status.hazard.text
    x, y, yaw, v, w = map(float, reference or [math.nan] * 5)
    message.reference_x, message.reference_y, message.reference_yaw = x, y, yaw
    message.reference_v, message.reference_w = v, w
    return message


def read_state(message: msg.MotionState) -> MotionState:
    fault = Fault(Cause(message.fault_cause), message.fault)
    hazard = Fault(Cause(message.hazard_cause), message.hazard)
    return MotionState(
        convert.seconds(message.header.stamp),
        (message.x, message.y, message.yaw),
        MotionStatus(
            message.busy, fault, hazard, message.worst_error, message.behind, message.uncertainty
        ),
        message.stopped,
    )
