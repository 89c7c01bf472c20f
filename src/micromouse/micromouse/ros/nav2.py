"""Nav2's action `compute_path_to_pose`. Only this file imports nav2_msgs."""

import time
from collections.abc import Callable

from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import ComputePathToPose
from nav_msgs.msg import Path
from rclpy.duration import Duration

from micromouse.planning.result import Plan, PlanStatus
from micromouse.ros.goals import Goal, serve_goals
from micromouse.ros.node import RobotNode

Result = ComputePathToPose.Result
#: GridBased is what Nav2's behaviour trees ask for unless told otherwise.
_ALIASES = {"": "fastest", "GridBased": "fastest", "flood_fill": "flood"}
_CODES = {
    PlanStatus.SUCCESS: Result.NONE,
    PlanStatus.UNKNOWN_PLANNER: Result.INVALID_PLANNER,
    PlanStatus.NO_POSE: Result.TF_ERROR,
    PlanStatus.WRONG_FRAME: Result.TF_ERROR,
    PlanStatus.START_OFF_MAP: Result.START_OUTSIDE_MAP,
    PlanStatus.GOAL_OFF_MAP: Result.GOAL_OUTSIDE_MAP,
    PlanStatus.START_BLOCKED: Result.START_OCCUPIED,
    PlanStatus.GOAL_BLOCKED: Result.GOAL_OCCUPIED,
    PlanStatus.NO_ROUTE: Result.NO_VALID_PATH,
    PlanStatus.GAVE_UP: Result.NO_VALID_PATH,
}


def serve_compute_path(
    node: RobotNode,
    plan: Callable[[str, PoseStamped | None, PoseStamped], Plan],
    path_of: Callable[[Plan], Path],
) -> None:
    def compute(goal: Goal) -> None:
        request, began = goal.request, time.perf_counter()
        planner = _ALIASES.get(request.planner_id, request.planner_id)
        answer = plan(planner, request.start if request.use_start else None, request.goal)
        result = Result(
            path=path_of(answer),
            planning_time=Duration(seconds=time.perf_counter() - began).to_msg(),
            error_code=_CODES.get(answer.outcome, Result.UNKNOWN),
            error_msg="" if answer.found else answer.message,
        )
        goal.end(answer.found, result)

    serve_goals(node, ComputePathToPose, "compute_path_to_pose", compute)
