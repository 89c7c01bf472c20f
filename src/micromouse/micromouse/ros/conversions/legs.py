"""The race's requests to the planner, and their answers, as the service PlanLeg."""

import math

from micromouse_msgs.msg import Cell
from micromouse_msgs.srv import PlanLeg
from std_msgs.msg import Header

from micromouse.errors import InputError
from micromouse.exploration.legs import Leg, LegStatus, Request, Task
from micromouse.faults import Cause
from micromouse.ros.conversions import convert


def request_message(request: Request) -> PlanLeg.Request:
    return PlanLeg.Request(
        task=int(request.task),
        maze=convert.maze_message(Header(), request.maze),
        **{name: float(getattr(request, name)) for name in ("x", "y", "yaw", "speed", "pace")},
        margin=float(request.margin),
        turning_to=-1 if request.turning_to is None else request.turning_to,
        yaw_rate=float(request.yaw_rate),
        explorer=request.explorer,
        race=request.race,
        trail=[part for cell in request.trail if request.maze.contains(cell) for part in cell],
        target=Cell(x=request.target[0], y=request.target[1]),
    )


def read_request(message: PlanLeg.Request) -> Request:
    maze = convert.read_maze(message.maze)
    state = message.x, message.y, message.yaw, message.speed
    trail = tuple(zip(message.trail[::2], message.trail[1::2], strict=False))
    if message.task > max(Task):
        raise InputError(f"there is no task {message.task}")
    if not (math.isfinite(sum(state)) and 0 < message.pace <= 1 and all(map(maze.contains, trail))):
        raise InputError("the state must be finite, the pace up to 1, and the trail in the maze")
    if not 0 <= message.margin < math.inf:
        raise InputError(f"the margin cannot be {message.margin}")
    if message.turning_to > 3 or not math.isfinite(message.yaw_rate):
        raise InputError("turning_to must be a heading up to 3, and the yaw rate finite")
    target = message.target.x, message.target.y
    task, explorer, pace = Task(message.task), message.explorer, message.pace
    more = {"race": message.race, "margin": message.margin, "yaw_rate": message.yaw_rate}
    more["turning_to"] = message.turning_to if message.turning_to >= 0 else None
    return Request(task, maze, *state, explorer, trail, target, pace, **more)


def leg_message(leg: Leg) -> PlanLeg.Response:
    trajectory = convert.trajectory_message(Header(), leg.trajectory)
    return PlanLeg.Response(
        outcome=int(leg.outcome),
        trajectory=trajectory,
        message=leg.message,
        cause=int(leg.cause),
        each_cell=leg.each_cell,
    )


def read_leg(message: PlanLeg.Response) -> Leg:
    return Leg(
        LegStatus(message.outcome),
        convert.read_trajectory(message.trajectory),
        message.message,
        cause=Cause(message.cause),
        each_cell=message.each_cell,
    )
