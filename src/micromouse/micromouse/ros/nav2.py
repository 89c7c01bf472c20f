"""What Nav2's behaviour trees ask of its planner_server. Only this file imports nav2_msgs."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav2_msgs.srv import ClearEntireCostmap, IsPathValid
from nav_msgs.msg import Path
from rclpy.duration import Duration

from micromouse.maze.geometry import Floats
from micromouse.planning.result import Plan, PlanStatus
from micromouse.ros.conversions import convert
from micromouse.ros.goals import Goal, serve_goals
from micromouse.ros.node import RobotNode

#: GridBased is what Nav2's behaviour trees ask for unless told otherwise.
_ALIASES = {"": "fastest", "GridBased": "fastest", "flood_fill": "flood"}
#: The two actions have the same names for their errors, and different numbers.
_ERRORS = {
    PlanStatus.UNKNOWN_PLANNER: "INVALID_PLANNER",
    PlanStatus.NO_POSE: "TF_ERROR",
    PlanStatus.WRONG_FRAME: "TF_ERROR",
    PlanStatus.START_OFF_MAP: "START_OUTSIDE_MAP",
    PlanStatus.GOAL_OFF_MAP: "GOAL_OUTSIDE_MAP",
    PlanStatus.START_BLOCKED: "START_OCCUPIED",
    PlanStatus.GOAL_BLOCKED: "GOAL_OCCUPIED",
    PlanStatus.NO_ROUTE: "NO_VALID_PATH",
    PlanStatus.GAVE_UP: "NO_VALID_PATH",
}


class Nav2Server:
    def __init__(
        self,
        node: RobotNode,
        plan: Callable[[str, PoseStamped | None, PoseStamped], Plan],
        path_of: Callable[[Floats], Path],
        blocked: Callable[[Path], list[int] | None],
    ):
        """`blocked` gives the poses of a path that are in obstacles, or None if it cannot tell."""
        self._node, self._plan, self._path_of, self._blocked = node, plan, path_of, blocked
        for kind, name in (
            (ComputePathToPose, "compute_path_to_pose"),
            (ComputePathThroughPoses, "compute_path_through_poses"),
        ):
            serve_goals(node, kind, name, partial(self._compute, kind.Result))
        node.serve(IsPathValid, "is_path_valid", self._validate, lambda _: IsPathValid.Response())
        # The planner marks no obstacles of its own, so there is never anything to clear.
        name = "global_costmap/clear_entirely_global_costmap"
        node.create_service(ClearEntireCostmap, name, lambda _, response: response)

    def _compute(self, result_type: Any, goal: Goal) -> None:
        began = time.perf_counter()
        try:
            result = self._route(result_type, goal.request)
        except Exception as error:
            result = result_type(error_code=result_type.UNKNOWN, error_msg=self._node.blame(error))
        result.planning_time = Duration(seconds=time.perf_counter() - began).to_msg()
        goal.end(result.error_code == result_type.NONE, result)

    def _route(self, result_type: Any, request: Any) -> Any:
        """Each leg begins where the one before ends."""
        if not (goals := _goals_of(request)):
            return result_type(error_code=result_type.NO_VIAPOINTS_GIVEN, error_msg="no goals")
        planner = _ALIASES.get(request.planner_id, request.planner_id)
        start, legs = request.start if request.use_start else None, []
        for number, goal in enumerate(goals, 1):
            plan = self._plan(planner, start, goal)
            if not plan.found:
                which = f"goal {number} of {len(goals)}: " if len(goals) > 1 else ""
                code = getattr(result_type, _ERRORS.get(plan.outcome, "UNKNOWN"))
                return result_type(error_code=code, error_msg=which + plan.message)
            legs.append(plan.path)
            start = convert.pose_message(convert.header(0.0), *plan.path[-1])
        return result_type(path=self._path_of(np.vstack(legs)))

    def _validate(self, request: IsPathValid.Request, response: IsPathValid.Response) -> Any:
        blocked = self._blocked(request.path)
        response.is_valid, response.invalid_pose_indices = blocked == [], blocked or []
        if hasattr(response, "success"):  # from Lyrical on
            response.success = blocked is not None
        return response


def _goals_of(request: Any) -> list[PoseStamped]:
    """Lyrical adds `viapoints` to a single goal, and Kilted wraps a list of goals in a message."""
    if hasattr(request, "goal"):
        return [*getattr(request, "viapoints", ()), request.goal]
    return list(getattr(request.goals, "goals", request.goals))
