"""What holds for any maze or grid, against scipy's shortest paths and against symmetry."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from micromouse import fastest_trajectory, grid_path
from micromouse.control.vetting import objection
from micromouse.maze.geometry import cell_at
from micromouse.maze.walls import OPEN, Maze
from micromouse.planning import planners
from micromouse.planning.alternatives import Alternatives
from micromouse.trajectory.check import faults
from micromouse_testing.strategies import CLUB, examples, mazes, pixels, robots


def distance(nodes, cost, start, goals):
    """`cost` of a step between two nodes is 0 where there is none."""
    matrix = np.array([[cost(a, b) for b in nodes] for a in nodes], float)
    lengths = shortest_path(matrix, indices=nodes.index(start))
    return min(lengths[nodes.index(goal)] for goal in goals)


def fewest_moves(maze):
    exits = {c: dict(maze.exits(c)).values() for c in np.ndindex(maze.width, maze.height)}
    return distance([*exits], lambda a, b: b in exits[a], maze.start, maze.goals)


def mirrored(maze):
    """About the diagonal, which swaps left with right."""
    goals = tuple(goal[::-1] for goal in maze.goals)
    return Maze(maze.lattice.T.copy(), maze.start[::-1], goals, (1 - maze.heading) % 4)


@examples(40)
@given(mazes(unknown=True))
def test_a_planner_finds_a_way_through_known_openings_just_when_there_is_one(maze):
    fewest = fewest_moves(maze)
    for name in "flood", "astar", "fastest":
        plan = planners.plan(maze, CLUB, name)
        assert plan.found == (fewest < np.inf)
        if plan.found:
            cells = [*map(tuple, plan.cells.tolist())]
            assert cells[0] == maze.start and cells[-1] in maze.goals
            assert all(b in dict(maze.exits(a)).values() for a, b in pairwise(cells))
            assert plan.moves >= fewest if name == "fastest" else plan.moves == fewest


def with_a_run(largest):
    return mazes(largest).filter(lambda maze: 0 < fewest_moves(maze) < np.inf)


@examples(20)
@given(with_a_run(5), robots())
@example(Maze.filled(1, 2, OPEN, (0, 1), [(0, 0)]), replace(CLUB, yaw_rate=1.0, yaw_accel=209.0))
def test_a_speed_run_is_safe_ends_in_the_goal_and_beats_stopping_to_turn(maze, robot):
    run = fastest_trajectory(maze, robot)
    assert faults(run, maze, robot) == [] and objection(run, robot) == ""
    assert cell_at(*run.end_pose[:2], robot.cell) in maze.goals
    assert run.time <= 1.01 * planners.plan(maze, robot, "flood").time


@examples(15)
@given(with_a_run(5))
def test_a_speed_run_takes_as_long_in_a_mirror(maze):
    times = [fastest_trajectory(each, CLUB).time for each in (maze, mirrored(maze))]
    assert times[0] == pytest.approx(times[1], rel=0.01)


@examples(15)
@given(with_a_run(5))
def test_a_robot_twice_as_quick_in_all_things_takes_half_the_time(maze):
    rates = {name: 2 * getattr(CLUB, name) for name in ("speed", "yaw_rate")}
    rates |= {name: 4 * getattr(CLUB, name) for name in ("accel", "lateral", "yaw_accel")}
    quick = fastest_trajectory(maze, replace(CLUB, **rates))
    assert 2 * quick.time == pytest.approx(fastest_trajectory(maze, CLUB).time, rel=0.01)


@examples(15)
@given(with_a_run(5))
def test_a_search_leaves_nothing_of_an_earlier_one_in_the_states_that_it_never_reached(maze):
    """Stale parents would pass for its own, and hide a route that may be the quickest."""
    for within in 3.0, 1.05:
        found = Alternatives(maze, CLUB, within)
        for tree in found._forward, found._backward:
            assert (tree.parent[np.isinf(tree.time)] == -1).all()
        del found, tree


@examples(50)
@given(pixels(st.sampled_from([True, True, True, False]), bool), st.booleans(), st.data())
def test_a_path_on_a_grid_is_the_shortest_that_cuts_no_corner(free, diagonal, data):
    def cost(a, b):
        rows, columns = abs(a[0] - b[0]), abs(a[1] - b[1])
        is_step = rows + columns == 1 or (diagonal and rows == columns == 1)
        is_clear = is_step and all(free[pixel] for pixel in product(*zip(a, b, strict=True)))
        return is_clear * (rows + columns) ** 0.5

    nodes = [*np.ndindex(free.shape)]
    start, goal = (data.draw(st.sampled_from(nodes)) for _ in range(2))
    shortest = distance(nodes, cost, start, [goal]) if free[start] else np.inf
    path = [*map(tuple, grid_path(free, start, goal, diagonal).tolist())]
    if shortest == np.inf:
        assert path == []
    else:
        steps = [cost(a, b) for a, b in pairwise(path)]
        assert (path[0], path[-1]) == (start, goal) and all(steps)
        assert sum(steps) == pytest.approx(shortest)
