"""Goals that have a heading, and paths that have to stay clear."""

import math
from dataclasses import replace

import numpy as np
import pytest

from micromouse import load_maze, load_robot
from micromouse.control.vetting import objection
from micromouse.driving.arrival import plan_to_pose
from micromouse.maze.geometry import cell_at, cell_pose, wrap
from micromouse.maze.grid import OccupancyGrid, to_grid
from micromouse.planning.grid.clear_path import blocked_rows
from micromouse.planning.grid_planner import GridPlanner
from micromouse.planning.result import PlanStatus
from micromouse.trajectory.check import least_gap

CLUB, MAZE = load_robot("club"), load_maze("small-1")
GRID = to_grid(MAZE, CLUB.cell, CLUB.wall)


def room():
    """1 m square, with a wall from x = 0.5 to 0.55 in its southern half."""
    data = np.zeros((20, 20), np.int8)
    data[:10, 10] = 100
    return GridPlanner(OccupancyGrid(data, 0.05), CLUB)


def assert_ends_facing(plan, yaw):
    assert plan.found, plan.message
    assert plan.path[-1, 2] == yaw
    assert wrap(plan.trajectory.end_pose[2] - yaw) == pytest.approx(0, abs=1e-6)
    assert plan.trajectory.end_pose[:2] == pytest.approx(plan.path[-1, :2], abs=1e-6)
    assert not objection(plan.trajectory, CLUB)


@pytest.mark.parametrize("name", ["fastest", "flood"])
@pytest.mark.parametrize("seed", range(6))
def test_in_a_maze_it_turns_in_the_goal_cell_without_touching(name, seed):
    random = np.random.default_rng(seed)
    cell, yaw = tuple(random.integers(0, MAZE.width, 2).tolist()), random.uniform(-3, 3)
    start, goal = cell_pose(MAZE.start, MAZE.heading, CLUB.cell), cell_pose(cell, 0, CLUB.cell)
    plan = plan_to_pose(GridPlanner(GRID, CLUB), name, start, (*goal[:2], yaw))
    assert_ends_facing(plan, yaw)
    assert cell_at(*plan.path[-1, :2], CLUB.cell) == cell
    assert least_gap(plan.trajectory, MAZE, CLUB) > 0


@pytest.mark.parametrize("cell", [(2, 4), (4, 2)])
def test_a_racing_line_that_ends_along_a_wall_is_no_reason_to_refuse(cell):
    racer = load_robot("racer")
    start, goal = cell_pose(MAZE.start, MAZE.heading, racer.cell), cell_pose(cell, 0, racer.cell)
    plan = plan_to_pose(GridPlanner(GRID, racer), "fastest", start, (*goal[:2], 2.0))
    assert plan.found and plan.path[-1, 2] == 2.0
    assert least_gap(plan.trajectory, MAZE, racer) > 0


def test_a_maze_may_lie_anywhere_on_the_map():
    planner = GridPlanner(replace(GRID, origin=(5.0, -2.0, 0.7)), CLUB)
    start, goal = (
        planner.grid.to_metres(np.array(GRID.to_pixels(place))).tolist()
        for place in ((0.09, 0.09), (0.27, 0.81))
    )
    plan = plan_to_pose(planner, "fastest", (*start, 0.7 + math.pi / 2), (*goal, 3.0))
    assert_ends_facing(plan, 3.0)
    assert plan.path[-1, :2] == pytest.approx(goal, abs=0.003)


@pytest.mark.parametrize("goal", [(0.8, 0.2, 3.0), (0.2, 0.2, -1.0)])
def test_in_a_room_it_turns_at_the_very_goal(goal):
    plan = plan_to_pose(room(), "fastest", (0.2, 0.2, 0.0), goal)
    assert_ends_facing(plan, goal[2])
    assert plan.path[-1] == pytest.approx(goal)


def test_a_turn_that_has_no_room_or_no_number_is_refused():
    beside_the_wall = (0.5 - CLUB.width / 2 - 0.005, 0.2, math.pi / 2)
    plan = plan_to_pose(room(), "astar", beside_the_wall, (*beside_the_wall[:2], 0.0))
    assert plan.outcome in (PlanStatus.GOAL_BLOCKED, PlanStatus.START_BLOCKED)
    plan = plan_to_pose(room(), "astar", (0.2, 0.2, 0.0), (0.3, 0.3, math.nan))
    assert plan.outcome is PlanStatus.INVALID and "yaw" in plan.message


def test_a_planned_path_is_clear_and_one_through_a_wall_is_not():
    planner = room()

    def blocked(path):
        return blocked_rows(planner.grid, planner.inflated, CLUB, np.array(path))

    assert blocked(planner.plan("fastest", (0.2, 0.2, 0.0), [(0.8, 0.2)]).path) == []
    assert blocked([(x, 0.2, 0.0) for x in (0.4, 0.49, 0.52, 0.7, 1.5, math.nan)]) == [1, 2, 4, 5]
