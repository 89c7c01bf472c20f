import csv
import math
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from micromouse import InputError, grid_path, load_maze, load_robot, search
from micromouse.maze.walls import OPEN, Maze, heading_between
from micromouse.planning.catalogue import PLANNERS, TIMED
from micromouse.planning.cells.astar import astar
from micromouse.planning.cells.maze_problem import MazeProblem
from micromouse.planning.cells.stepwise import search_cells
from micromouse.planning.planners import Options, plan, plan_on_blocks
from micromouse.search import Outcome
from micromouse_testing.search_mazes import scattered_walls, true_distances

CLUB = load_robot("club")
SHORTEST = [
    "flood",
    "modified-flood",
    "astar",
    "bfs",
    "iterative-deepening",
    "bidirectional",
    "uniform-cost",
    "divide-and-conquer",
]
INCOMPLETE = ["hill-climbing", "beam", "left-hand", "right-hand"]
DATA = Path(__file__).parents[5] / "shared" / "data"


@pytest.mark.long
@pytest.mark.parametrize("planner", [name for name in PLANNERS if name not in TIMED])
def test_on_random_mazes(planner):
    for maze in scattered_walls(120, unknown=0.05):
        moves = true_distances(maze)[maze.start[::-1]]
        made = plan(maze, CLUB, planner, Options(width=2))
        if made.found:
            cells = [tuple(cell) for cell in made.cells.tolist()]
            assert cells[0] == maze.start and cells[-1] in maze.goals
            assert all(maze.wall(a, heading_between(a, b)) == OPEN for a, b in pairwise(cells))
            assert made.length == pytest.approx(made.moves * CLUB.cell)
            assert made.moves == moves or planner not in SHORTEST
        elif made.search_outcome is Outcome.STUCK:
            assert planner in INCOMPLETE
        else:
            assert (made.search_outcome, moves) == (Outcome.NONE_EXISTS, -1)


def test_the_compiled_planners_do_the_same_work_as_the_readable_ones():
    for maze in scattered_walls(150):
        quick, plain = astar(maze), search.astar(MazeProblem(maze)).solve()
        assert [tuple(cell) for cell in quick.cells.tolist()] == plain.states
        assert quick[1:] == (plain.expanded, plain.largest_frontier)
        assert plan(maze, CLUB, "flood").expanded == search_cells(maze, "flood", Options()).expanded


@pytest.mark.parametrize("planner", ["astar", "uniform-cost", "bidirectional"])
def test_diagonal_steps_cost_their_length_and_cut_no_corner(planner):
    rng = np.random.default_rng(0)
    for _ in range(40):
        free = rng.random((9, 12)) > 0.25
        free[0, 0] = free[8, 11] = True
        best = grid_path(free, (0, 0), (8, 11))
        made = plan_on_blocks(free, (0, 0), [(8, 11)], planner, Options(diagonal=True))
        assert made.found == (len(best) > 0)
        assert made.length == pytest.approx(sum(math.dist(*step) for step in pairwise(best)))


def test_a_route_over_a_post_has_no_trajectory():
    made = plan(Maze.filled(2, 2, OPEN, goals=[(1, 1)]), CLUB, "astar", Options(diagonal=True))
    assert (made.moves, made.run, made.time) == (1, None, None)


def test_iterative_deepening_copes_with_loops():
    for maze in (Maze.filled(16, 16, OPEN, goals=[(15, 15)]), load_maze("classic-1")):
        made = plan(maze, CLUB, "iterative-deepening")
        assert made.found and made.expanded <= 256 * made.moves


def test_weakness_divide_and_conquer_searches_cells_again():
    corridor = Maze.filled(65, 1, OPEN, goals=[(64, 0)])
    assert (
        plan(corridor, CLUB, "divide-and-conquer").expanded
        > 6 * plan(corridor, CLUB, "bfs").expanded
    )


@pytest.mark.parametrize("planner", ["bfs", "iterative-deepening", "divide-and-conquer", "tarry"])
def test_a_limit_is_not_taken_for_no_route(planner):
    made = plan(load_maze("classic-1"), CLUB, planner, Options(max_nodes=10))
    assert (made.search_outcome, made.expanded) == (Outcome.CUT_OFF, 10)


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_start_in_the_goal_takes_no_time(planner):
    made = plan(Maze.filled(2, 2, OPEN), CLUB, planner)
    assert (made.found, made.moves, made.length, made.time) == (True, 0, 0, 0)


def test_an_unknown_name_is_refused():
    with pytest.raises(InputError, match="not one of fastest"):
        plan(load_maze("small-1"), CLUB, "best")


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the collection of contest mazes")
def test_contest_mazes_have_their_known_shortest_routes():
    with (DATA / "reference.csv").open() as file:
        known = {row["maze"]: row["shortest_moves"] for row in csv.DictReader(file)}
    for name, moves in known.items():
        maze = load_maze(DATA / "mazes" / name)
        for planner in ("flood", "astar"):
            made = plan(maze, CLUB, planner)
            assert (str(made.moves) if made.found else "") == moves, name
