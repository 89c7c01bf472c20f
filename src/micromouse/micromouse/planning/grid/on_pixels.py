"""Planning on a grid of any layout. The robot is the circle that it spins in, plus its margin."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from micromouse.maze.geometry import path_length
from micromouse.maze.grid import OccupancyGrid, Pixel, Point
from micromouse.planning import planners
from micromouse.planning.catalogue import Options
from micromouse.planning.grid.ends import way_in, way_out
from micromouse.planning.grid.inflated_map import InflatedMap, Mask, inflate
from micromouse.planning.grid.line import smooth_run
from micromouse.planning.grid.path import flood_grid, reachable, search_grid
from micromouse.planning.grid.request import GOAL, NO_ROUTE, START, End, GridRequest
from micromouse.planning.result import Drive, Plan, PlanStatus, path_along, path_through
from micromouse.robot.description import Robot
from micromouse.search import Outcome

COMPILED = ("flood", "astar", "fastest")  #: the other planners step through Python


def inflate_for(grid: OccupancyGrid, robot: Robot, unknown_is_free: bool) -> InflatedMap:
    blocked = grid.occupied() if unknown_is_free else grid.blocked()
    return inflate(blocked, (robot.spin_radius + robot.margin) / grid.resolution)


def plan_on_pixels(request: GridRequest, inflated: InflatedMap) -> Plan:
    grid = request.grid
    facing = None if request.facing is None else request.facing - grid.origin[2]
    first = way_out(inflated, *_place(grid, request.start), facing, request.robot, grid.resolution)
    if first is None:
        return _too_near(request, request.start, START)
    if request.start in request.goals:
        there = Plan.of_search(Outcome.FOUND, np.array([first[::-1]]))
        return _completed(request, inflated, there, request.start)

    ends = {
        pixel: goal
        for goal in request.goals
        if not request.refusal(goal, GOAL) and (pixel := way_in(inflated, *_place(grid, goal)))
    }
    if ends:
        plan = _search(request, inflated.free, first, list(ends))
    else:
        plan = _too_near(request, request.goals[0], GOAL)
    if request.tolerance and not plan.found and plan.outcome is not PlanStatus.GAVE_UP:
        places = np.array([_place(grid, goal) for goal in request.goals])
        end = request.fall_short(plan, reachable(inflated.free, first), places, grid.resolution)
        if isinstance(end, Plan):
            return end
        message, row, column = end
        x, y = grid.to_metres(np.array([column, row]) + 0.5).tolist()
        ends = {(row, column): (x, y)}
        plan = _search(request, inflated.free, first, list(ends))
        plan = replace(plan, message=message) if plan.found else plan
    if not plan.found:
        return plan
    column, row = plan.cells[-1].tolist()
    return _completed(request, inflated, plan, ends[row, column])


def _place(grid: OccupancyGrid, point: Point) -> Point:
    """A point in the coordinates of an `InflatedMap`."""
    x, y = grid.to_pixels(point)
    return x - 0.5, y - 0.5


def _too_near(request: GridRequest, point: Point, end: End) -> Plan:
    what = "an obstacle" if request.unknown_is_free else "an obstacle or unknown space"
    need = request.robot.spin_radius + request.robot.margin
    cause = f"is too near {what}: the robot needs {need:.3f} m all round"
    return request.refusal(point, end) or Plan(
        end.blocked, f"{request.describe(point, end)} {cause}"
    )


def _search(request: GridRequest, free: Mask, start: Pixel, goals: list[Pixel]) -> Plan:
    """A plan with only its cells, as (column, row), and its counts."""
    options = request.options or Options(diagonal=request.grid.diagonal)
    if request.planner not in COMPILED:
        return planners.plan_on_blocks(free, start, goals, request.planner, options)
    if request.planner == "flood":
        path, expanded, largest = flood_grid(free, start, goals)
        outcome = Outcome.FOUND if len(path) else Outcome.NONE_EXISTS
        return Plan.of_search(outcome, path[:, ::-1], expanded, largest)
    diagonal = options.diagonal or request.grid.diagonal
    plan, shortest, expanded = NO_ROUTE, math.inf, 0
    if len(goals) > 1:  # one sweep, in place of one for each goal that is walled off
        ours = reachable(free, start)
        goals = sorted(filter(ours.__getitem__, goals), key=lambda goal: math.dist(start, goal))
    for goal in goals:
        if math.dist(start, goal) >= shortest:
            break
        path, count = search_grid(free, start, goal, diagonal)
        expanded += count
        if len(path) and (length := path_length(path)) < shortest:
            plan, shortest = Plan.of_search(Outcome.FOUND, path[:, ::-1]), length
    return replace(plan, expanded=expanded)


def _completed(request: GridRequest, inflated: InflatedMap, plan: Plan, end: Point) -> Plan:
    """Add the way in metres, from and to the very points asked for."""
    grid, cells = request.grid, plan.cells.copy()
    middle = cells if request.start != end else cells[:0]
    points = np.vstack((_place(grid, request.start), middle, _place(grid, end)))
    points = points[np.append(True, (abs(np.diff(points, axis=0)) > 1e-6).any(axis=1))]
    if grid.rows_down:
        cells[:, 1] = grid.height - 1 - cells[:, 1]
    plan = replace(plan, cells=cells)
    if request.planner == "fastest":
        if run := smooth_run(grid, inflated, points, request.facing, request.robot):
            path = path_along(run, grid.resolution / 2)
            return replace(
                plan, make_drive=partial(Drive, path, run.length, run.duration, lambda: run)
            )
        plan = replace(plan, message=f"{plan.message}, but it is over a day's drive: not timed")
    path = path_through(grid.to_metres(points + 0.5), request.facing)
    return replace(plan, make_drive=partial(Drive, path, path_length(points) * grid.resolution))
