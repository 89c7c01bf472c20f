import math
from dataclasses import replace

import numpy as np
import pytest

from micromouse import flood, grid_path, load_maze, load_robot
from micromouse.maze.grid import OccupancyGrid, rotation, to_grid
from micromouse.planning.catalogue import Options
from micromouse.planning.grid.inflated_map import inflate
from micromouse.planning.grid.path import flood_grid
from micromouse.planning.grid_planner import GridPlanner
from micromouse.planning.result import PlanStatus
from micromouse.trajectory.check import limit_use

ROBOT = load_robot("club")
PLANNERS = ["flood", "astar", "fastest"]


def rooms(door=8, door_value=0):
    """Two rooms of 1 x 2 m, with a door of that many 5 cm pixels. The top corner is unknown."""
    data = np.zeros((40, 41), np.int8)
    data[:, 20] = 100
    data[4 : 4 + door, 20] = door_value
    data[36:, 37:] = -1
    return OccupancyGrid(data, 0.05)


def gaps(blocked, points):
    """From each point (x, y in pixels from the corner) to the nearest blocked square."""
    centres = np.argwhere(blocked)[:, ::-1] + 0.5
    outside = np.maximum(abs(points[:, None] - centres) - 0.5, 0)
    return np.hypot(*outside.T).min(axis=0, initial=math.inf)


@pytest.mark.parametrize("radius", [0.08, 0.5, 0.51, 1.5, 1.6, 4.3, 1e5])
def test_inflation_is_exact(radius):
    blocked = np.random.default_rng(0).random((23, 31)) < 0.02
    centres = np.argwhere(np.ones_like(blocked))[:, ::-1] + 0.5
    assert (inflate(blocked, radius).free.ravel() == (gaps(blocked, centres) >= radius)).all()


@pytest.mark.parametrize("name", ["club", "racer", "halfsize", "lab"])
@pytest.mark.parametrize(("resolution", "density"), [(0.02, 0.002), (0.05, 0.015), (0.3, 0.25)])
def test_paths_keep_their_distance_and_runs_keep_to_the_limits(name, resolution, density):
    robot, rng = load_robot(name), np.random.default_rng(3)
    radius = math.hypot(max(robot.front, robot.rear), robot.width / 2) + robot.margin
    blocked = rng.random((50, 60) if resolution < 0.1 else (12, 15)) < density
    grid = OccupancyGrid(blocked * np.int8(100), resolution, (3.0, -2.0, 0.7))
    planner, found = GridPlanner(grid, robot), 0
    for _ in range(5):
        start, goal = grid.to_metres(rng.choice(np.argwhere(planner.free), 2)[:, ::-1] + 0.5)
        plans = [planner.plan(kind, (*start, 2.0), [goal]) for kind in PLANNERS]
        assert len({plan.outcome for plan in plans}) == 1
        if not plans[0].found:
            continue
        found += 1
        run = plans[2].trajectory
        for points in (plans[0].path[:, :2], plans[1].path[:, :2], run.table[::3, 1:3]):
            pixels = (points - grid.origin[:2]) @ rotation(-0.7) / resolution
            assert gaps(blocked, pixels).min() * resolution > radius - 5e-4
        for plan in plans:
            assert plan.path[[0, -1], :2] == pytest.approx(np.array([start, goal]))
        assert plans[1].length <= plans[0].length + 1e-9
        assert run.table[0, 1:] == pytest.approx([*start, 2.0, 0, 0])
        assert run.table[-1, 4:].tolist() == [0, 0]
        assert max(limit_use(run, robot).values()) < 1 + 1e-6
        # The poses are what driving at v and w gives.
        step, middle = run.t[1], (run.table[1:] + run.table[:-1]) / 2
        moved = np.diff(run.x + 1j * run.y)
        assert abs(moved - middle[:, 4] * step * np.exp(1j * middle[:, 3])).max() < 1e-4
        assert abs(np.diff(run.yaw) - middle[:, 5] * step).max() < 3e-3
    assert found >= 2


def test_fastest_takes_a_door_without_stopping():
    planner = GridPlanner(rooms(), ROBOT)
    plan = planner.plan("fastest", (0.3, 1.2), [(1.7, 1.2)])
    assert plan.trajectory.v[20:-20].min() > 0.2
    assert plan.time < 1.25 * (plan.length / ROBOT.speed + ROBOT.speed / ROBOT.accel)


@pytest.mark.parametrize("planner", [*PLANNERS, "bfs"])
@pytest.mark.parametrize(
    ("grid", "start", "goal", "outcome", "words"),
    [
        (rooms(), (0.3, 1), (1.7, 1), "SUCCESS", "found"),
        (rooms(), (0.31, 1), (0.31, 1), "SUCCESS", "found"),
        (rooms(), (0.93, 1), (1.14, 1), "SUCCESS", "found"),
        (rooms(), (0.3, 1), (1.12, 1), "GOAL_BLOCKED", "needs 0.080 m"),
        (rooms(), (-0.1, 1), (1.7, 1), "START_OFF_MAP", "start (-0.1, 1) is off the map"),
        (rooms(), (0.3, 1), (1.7, 9), "GOAL_OFF_MAP", "goal (1.7, 9) is off the map"),
        (rooms(), (1.02, 1), (1.7, 1), "START_BLOCKED", "inside an obstacle"),
        (rooms(), (0.97, 1), (1.7, 1), "START_BLOCKED", "too near"),
        (rooms(), (0.3, 1), (1.02, 1), "GOAL_BLOCKED", "inside an obstacle"),
        (rooms(), (0.3, 1), (2, 1.95), "GOAL_BLOCKED", "unknown space"),
        (rooms(2), (0.3, 1), (1.7, 1), "NO_ROUTE", "no route"),
        (rooms(8, -1), (0.3, 1), (1.7, 1), "NO_ROUTE", "no route"),
        (rooms(), (math.nan, 1), (1.7, 1), "INVALID", "finite"),
    ],
)
def test_outcomes(planner, grid, start, goal, outcome, words):
    plan = GridPlanner(grid, ROBOT).plan(planner, start, [goal])
    assert plan.outcome is PlanStatus[outcome]
    assert words in plan.message
    assert bool(len(plan.path)) == plan.found


def test_an_unknown_planner_and_one_that_gives_up():
    planner = GridPlanner(rooms(), ROBOT)
    assert planner.plan("magic", (0.3, 1), [(1.7, 1)]).outcome is PlanStatus.UNKNOWN_PLANNER
    assert planner.plan("hill-climbing", (0.3, 1), [(1.7, 1)]).outcome is PlanStatus.GAVE_UP


def test_unknown_may_be_passable():
    assert GridPlanner(rooms(8, -1), ROBOT, True).plan("astar", (0.3, 1), [(2, 1.95)]).found


def test_no_slipping_through_a_diagonal_wall():
    grid = OccupancyGrid.from_blocks(np.eye(6, dtype=bool))
    for planner in PLANNERS:
        assert (
            GridPlanner(grid, ROBOT).plan(planner, (4, 1), [(1, 4)]).outcome is PlanStatus.NO_ROUTE
        )


@pytest.mark.parametrize(
    ("door", "goal", "end"),
    [(8, (1.02, 1.025), 109 / 120), (0, (1.3, 1.025), 109 / 120), (8, (2.4, 1.025), 245 / 120)],
)
def test_the_tolerance(door, goal, end):
    planner, gap = GridPlanner(rooms(door), ROBOT), abs(goal[0] - end)
    assert not planner.plan("astar", (0.3, 1), [goal], gap - 0.01).found
    for tolerance in (gap + 0.01, math.inf):
        plan = planner.plan("fastest", (0.3, 1), [goal], tolerance)
        assert plan.path[-1, :2] == pytest.approx((end, 1.025))
        assert f"{gap:.3f} m from the goal" in plan.message


def test_the_nearest_goal_is_by_route():
    plan = GridPlanner(rooms(), ROBOT).plan("astar", (0.8, 1.6), [(1.3, 1.6), (0.2, 0.5)])
    assert plan.path[-1, :2] == pytest.approx((0.2, 0.5))


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_pictured_maze_is_planned_as_one_wherever_it_lies(planner):
    maze = load_maze("small-2")
    grid = to_grid(maze, ROBOT.cell, ROBOT.wall)
    moved = replace(grid, origin=(5.0, 1.0, 2.0))

    def carried(points):
        return (np.array(points) + 0.006) @ rotation(2.0) + (5, 1)

    here = GridPlanner(grid, ROBOT).plan(planner, (*grid.start, math.pi / 2), grid.goals)
    start = *carried(grid.start), math.pi / 2 + 2
    there = GridPlanner(moved, ROBOT).plan(planner, start, carried(grid.goals))
    assert here.moves == flood(maze)[0, 0] or planner == "fastest"
    assert (there.cells.tolist(), there.time) == (here.cells.tolist(), here.time)
    assert there.path[:, :2] == pytest.approx(carried(here.path[:, :2]))


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_passage_that_fits_the_robot_only_between_pixel_centres(planner):
    grid = to_grid(load_maze("small-1"), ROBOT.cell, ROBOT.wall)
    grid.data[1, 1] = 100  # a speck, and this is no longer a maze
    plan = GridPlanner(grid, ROBOT).plan(planner, grid.start, grid.goals)
    assert 0.8 * 16 * ROBOT.cell < plan.length < 1.01 * 16 * ROBOT.cell
    assert (abs(np.diff(plan.cells, axis=0)).max(axis=1) == 1).all()
    assert plan.cells[0, ::-1] == pytest.approx(grid.pixel_at(grid.start), abs=1)


def test_outcomes_in_a_maze():
    grid = to_grid(load_maze("small-2").unexplored(), ROBOT.cell, ROBOT.wall)
    planner, start = GridPlanner(grid, ROBOT), grid.start
    assert planner.plan("fastest", start, [start]).moves == 0
    assert planner.plan("astar", start, grid.goals).outcome is PlanStatus.NO_ROUTE
    assert planner.plan("astar", start, [(0, 0.09)]).outcome is PlanStatus.GOAL_BLOCKED
    assert planner.plan("astar", start, [(0, 0.09)], 0.1).cells.tolist() == [[0, 0]]
    assert GridPlanner(grid, ROBOT, True).plan("astar", start, grid.goals).moves == 6


def test_flood_is_a_wavefront_where_astar_heads_for_the_goal():
    planner = GridPlanner(
        replace(OccupancyGrid.from_blocks(np.zeros((100, 100), bool)), diagonal=False), ROBOT
    )
    start, goal = planner.grid.to_metres(np.array([(0.5, 0.5), (99.5, 99.5)])).tolist()
    wave, guided = (planner.plan(name, start, [goal], options=Options()) for name in PLANNERS[:2])
    assert (wave.expanded, wave.largest_frontier, guided.expanded) == (9999, 100, 199)
    assert wave.moves == guided.moves == 198


@pytest.mark.parametrize("seed", range(20))
def test_the_wave_finds_the_nearest_goal(seed):
    rng = np.random.default_rng(seed)
    free = rng.random((20, 30)) > 0.35
    start, *goals = map(tuple, rng.permutation(np.argwhere(free))[:4].tolist())
    path = flood_grid(free, start, goals)[0]
    lengths = [len(grid_path(free, start, goal, diagonal=False)) for goal in goals]
    assert len(path) == min(filter(None, lengths), default=0)
    if len(path):
        assert tuple(path[0]) == start and tuple(path[-1]) in goals
        assert free[tuple(path.T)].all() and (abs(np.diff(path, axis=0)).sum(1) == 1).all()


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize("gap", [0.09, 0.1, 0.11, 0.149])
def test_a_start_in_the_inflated_zone_drives_out_and_goes_no_deeper(planner, gap):
    disc = replace(ROBOT, front=0.1, rear=0.1, width=0.2, corner_radius=0.1, margin=0.05)
    grid = rooms()
    plan = GridPlanner(grid, disc).plan(planner, (1 - gap, 1.51, 0.0), [(0.3, 1)])
    assert plan.path[0, :2] == pytest.approx((1 - gap, 1.51))
    assert 0.05 * gaps(grid.occupied(), plan.path[:, :2] / 0.05).min() == pytest.approx(gap)


def test_a_long_body_leaves_a_wall_only_if_it_can_turn_away():
    planner = GridPlanner(rooms(), replace(ROBOT, front=0.05, rear=0.2, width=0.1))
    assert planner.plan("fastest", (0.795, 1.5, math.pi), [(0.3, 1)]).found
    beside = planner.plan("fastest", (0.94, 1.5, math.pi / 2), [(0.3, 1)])
    assert beside.outcome is PlanStatus.START_BLOCKED
