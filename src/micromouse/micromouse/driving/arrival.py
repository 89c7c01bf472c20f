"""Planning to a goal that has a heading, as ROS's goals do."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from micromouse.driving.manoeuvre import recentre
from micromouse.maze.geometry import Pose, cell_at, wrap
from micromouse.maze.grid import rotation
from micromouse.planning.grid.clear_path import circle_fits
from micromouse.planning.grid_planner import GridPlanner
from micromouse.planning.result import Drive, Plan, PlanStatus
from micromouse.trajectory.sampling import sample, spinning
from micromouse.trajectory.straights import spin
from micromouse.trajectory.trajectory import YAW, Trajectory, X

_SAME_HEADING = 1e-3  # rad
_STOP_AND_TURN = "flood"  # a planner whose route in a maze ends in the middle of a cell


def plan_to_pose(
    planner: GridPlanner, name: str, start: Pose, goal: Pose, tolerance: float = 0.0
) -> Plan:
    """The route to the goal's place, and then a spin to its heading."""
    if not math.isfinite(goal[2]):
        return Plan(PlanStatus.INVALID, "the goal's yaw is not a number")
    plan = planner.plan(name, start, [goal[:2]], tolerance)
    if not plan.found or abs(wrap(goal[2] - plan.path[-1, 2])) < _SAME_HEADING:
        return plan
    run, path = plan.trajectory, plan.path.copy()
    if run and not _can_spin(planner, run.end_pose) and (move := _to_middle(planner, run.end_pose)):
        run, path = run.then(move), np.vstack((path, move.end_pose))
    x, y, yaw = path[-1].tolist()
    if not _can_spin(planner, (x, y, yaw)):
        if planner.maze and name != _STOP_AND_TURN:
            plan = plan_to_pose(planner, _STOP_AND_TURN, start, goal, tolerance)
            why = f"; it is {_STOP_AND_TURN}'s, as {name}'s ends too near a wall to turn"
            return replace(plan, message=plan.message + why, fell_back=True) if plan.found else plan
        cause = f"there is no room at ({x:g}, {y:g}) to turn to the goal's yaw of {goal[2]:g}"
        return Plan(PlanStatus.GOAL_BLOCKED, cause)
    path[-1, 2] = goal[2]
    if run:
        x, y, yaw = run.end_pose
        angle = wrap(goal[2] - yaw)
        turn = spinning((x, y, yaw), angle, spin(planner.robot, angle))
        run = run.then(sample([turn], (x, y, yaw + angle)))
    return replace(plan, make_drive=partial(Drive, path, plan.length, plan.time, lambda: run))


def _can_spin(planner: GridPlanner, pose: Pose) -> bool:
    return circle_fits(planner.grid, planner.inflated, pose[:2], planner.robot.spin_radius)


def _to_middle(planner: GridPlanner, pose: Pose) -> Trajectory | None:
    """A racing line stops wherever it can in the goal cell, which may be beside a wall."""
    if not planner.maze:
        return None
    (maze, corner), pitch = planner.maze, planner.robot.cell
    turn = rotation(corner[2])
    x, y = (turn @ np.subtract(pose[:2], corner[:2])).tolist()
    move = recentre(maze, planner.robot, (x, y, pose[2] - corner[2]), cell_at(x, y, pitch))
    if move is None:
        return None
    move.table[:, X:YAW] = move.table[:, X:YAW] @ turn + corner[:2]
    move.table[:, YAW] += corner[2]
    return move
