"""Planning on a grid that pictures a maze. The start and the goal stand for their cells."""

from dataclasses import replace
from functools import partial

import numpy as np

from micromouse.maze.grid import Origin, cell_under, heading_nearest, rotation
from micromouse.maze.walls import Maze
from micromouse.planning import planners
from micromouse.planning.catalogue import TIMED
from micromouse.planning.cells.flood import UNREACHABLE, flood
from micromouse.planning.grid.request import GOAL, NO_ROUTE, GridRequest
from micromouse.planning.result import Drive, Plan, path_along, path_through
from micromouse.trajectory.trajectory import YAW, X

_LONGEST_RUN = 3600.0  # seconds; a wall follower's walk could be gigabytes of samples


def plan_in_maze(request: GridRequest, maze: Maze, corner: Origin) -> Plan:
    """`corner` is the pose of the maze's south-west post in the grid's frame."""
    pitch, turn = request.robot.cell, rotation(corner[2])
    start = cell_under(request.start, corner, pitch)
    reachable = flood(maze.with_ends(start, [start])) != UNREACHABLE
    refusals = [request.refusal(goal, GOAL) for goal in request.goals]
    cells = [cell_under(goal, corner, pitch) for goal in request.goals]
    goals = [
        cell
        for cell, refusal in zip(cells, refusals, strict=True)
        if not refusal and maze.contains(cell) and reachable[cell[::-1]]
    ]
    message = ""
    if not goals:
        failure = refusals[0] if refusals[0] and all(refusals) else NO_ROUTE
        places = np.subtract(request.goals, corner[:2]) @ turn.T / pitch - 0.5
        end = (
            request.fall_short(failure, reachable, places, pitch) if request.tolerance else failure
        )
        if isinstance(end, Plan):
            return end
        message, y, x = end
        goals = [(x, y)]
    maze = maze.with_ends(start, goals)
    if request.facing is not None:
        maze = replace(maze, heading=heading_nearest(request.facing, corner))

    plan = planners.plan(maze, request.robot, request.planner, request.options)
    if not plan.found:
        return plan
    path = path_through((plan.cells + 0.5) * pitch @ turn + corner[:2], request.facing)
    run = None
    if plan.time is not None and plan.time < _LONGEST_RUN and plan.trajectory:
        run = replace(plan.trajectory, table=plan.trajectory.table.copy())
        run.table[:, X:YAW] = run.table[:, X:YAW] @ turn + corner[:2]
        run.table[:, YAW] += corner[2]
        if request.planner in TIMED:
            path = path_along(run, pitch / 16)
    in_grid_frame = partial(Drive, path, plan.length, plan.time, lambda: run)
    return replace(plan, message=message or plan.message, make_drive=in_grid_frame)
