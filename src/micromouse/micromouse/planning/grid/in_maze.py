"""Planning on a grid that pictures a maze. The start and the goal stand for their cells."""

from dataclasses import replace

import numpy as np

from micromouse.maze.grid import Origin, cell_under, heading_nearest, rotation
from micromouse.maze.walls import Maze
from micromouse.planning import planners
from micromouse.planning.cells.flood import UNREACHABLE, flood
from micromouse.planning.grid.outcome import GridPlan, path_along, path_through
from micromouse.planning.grid.request import FOUND, NO_ROUTE, Request, from_cells
from micromouse.trajectory.trajectory import YAW, Trajectory, X

_LONGEST_RUN = 3600.0  # seconds; a wall follower's walk could be gigabytes of samples


def plan_in_maze(request: Request, maze: Maze, corner: Origin) -> GridPlan:
    """`corner` is the pose of the maze's south-west post in the grid's frame."""
    pitch, turn = request.robot.cell, rotation(corner[2])
    start = cell_under(request.start, corner, pitch)
    reachable = flood(maze.with_ends(start, [start])) != UNREACHABLE
    refusals = [request.refusal(goal, "goal") for goal in request.goals]
    cells = [cell_under(goal, corner, pitch) for goal in request.goals]
    goals = [
        cell
        for cell, refusal in zip(cells, refusals, strict=True)
        if not refusal and maze.contains(cell) and reachable[cell[::-1]]
    ]
    message = FOUND
    if not goals:
        failure = refusals[0] if refusals[0] and all(refusals) else NO_ROUTE
        places = np.subtract(request.goals, corner[:2]) @ turn.T / pitch - 0.5
        end = (
            request.fall_short(failure, reachable, places, pitch) if request.tolerance else failure
        )
        if isinstance(end, GridPlan):
            return end
        message, y, x = end
        goals = [(x, y)]
    maze = maze.with_ends(start, goals)
    if request.facing is not None:
        maze = replace(maze, heading=heading_nearest(request.facing, corner))

    made = planners.plan(maze, request.robot, request.planner, request.options)
    plan = from_cells(made)
    if not made.found:
        return plan
    path = path_through((made.cells + 0.5) * pitch @ turn + corner[:2], request.facing)
    if made.time is not None and made.time < _LONGEST_RUN and made.run:
        run = Trajectory(made.run.table.copy())
        run.table[:, X:YAW] = run.table[:, X:YAW] @ turn + corner[:2]
        run.table[:, YAW] += corner[2]
        plan = replace(plan, trajectory=run)
        path = path_along(run, pitch / 16) if made.line else path
    return replace(plan, message=message, path=path, length=made.length, time=made.time)
