import heapq
import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from micromouse import Maze, fastest_route, load_maze, load_robot
from micromouse.maze.walls import EAST, OPEN, SOUTH, UNKNOWN, heading_between, wall_index
from micromouse.planning.alternatives import Alternatives
from micromouse.planning.route.costs import diagonal_play, racing_costs
from micromouse.planning.route.graph import FINISH, OPPOSITE, SAME, START, ZIGZAG
from micromouse.planning.speed_run import run_out
from micromouse_testing.random_mazes import any_maze

ROBOTS = [load_robot(name) for name in ("club", "racer", "halfsize", "lab")]
CLUB = ROBOTS[0]


def plain_search(maze, robot, along=None):
    """Dijkstra's search a cell at a time, with the length of the run so far in the state."""
    costs = racing_costs(robot, max(maze.width, maze.height))
    queue, done = [], set()
    for heading, cell in maze.exits(maze.start):
        spin = min((heading - maze.heading) % 4, (maze.heading - heading) % 4)
        for hand in (1, -1):
            queue.append((costs[START, spin], False, cell, heading, hand, 0, 0, maze.start))
    heapq.heapify(queue)
    while queue:
        time, arrived, *state = heapq.heappop(queue)
        if arrived:
            return time
        cell, heading, hand, zigzag, straight, before = state
        if tuple(state) in done or (along and (before, cell) not in along):
            continue
        done.add(tuple(state))
        closed = time + (costs[ZIGZAG, zigzag] if zigzag else 0)
        if cell in maze.goals:
            room = len(run_out(maze, np.array([before, cell])))
            heapq.heappush(queue, (closed + costs[FINISH + room, straight], True, *state))
            continue
        for way, ahead in maze.exits(cell):
            turn = (way - heading + 1) % 4 - 1
            if turn == 0:
                step = closed, False, ahead, way, hand, 0, straight + 1
            elif zigzag and turn == -hand:
                step = time, False, ahead, way, turn, zigzag + 1, 0
            elif turn != 2:
                cost = costs[SAME if turn == hand else OPPOSITE, straight]
                step = closed + cost, False, ahead, way, turn, 1, 0
            else:
                continue
            heapq.heappush(queue, (*step, cell))
    return math.inf


def moves(cells):
    return set(pairwise(map(tuple, cells.tolist())))


def sample_maze(seed):
    """Cluttered mazes, and every third with so few walls that the search's pruning is at work."""
    maze = any_maze(seed, (13, 11) if seed % 3 == 0 else None)
    if seed % 3 == 0:
        lattice = maze.lattice.copy()
        lattice[1:-1, 1:-1][np.random.default_rng(seed).random((21, 25)) < 0.85] = OPEN
        maze = Maze.from_walls(lattice, maze.start, maze.goals[:1])
    return replace(maze, heading=seed // 4 % 4)


@pytest.mark.parametrize("seed", range(60))
def test_the_route_is_the_cheapest_there_is(seed):
    maze, robot = sample_maze(seed), ROBOTS[seed % 4]
    route = fastest_route(maze, robot)
    if maze.start in maze.goals:
        assert (route.time, route.cells.tolist()) == (0, [list(maze.start)])
    elif route is None:
        assert plain_search(maze, robot) == math.inf
    else:
        assert route.time == pytest.approx(plain_search(maze, robot))
        assert route.time == pytest.approx(plain_search(maze, robot, moves(route.cells)))


@pytest.mark.parametrize("name", ["classic-2", "classic-4", "halfsize-1", "open"])
def test_alternatives_are_distinct_rightly_costed_and_in_order(name):
    maze = Maze.filled(6, 5, OPEN) if name == "open" else load_maze(name)
    alternatives = Alternatives(maze, CLUB, 1.4)
    routes = list(alternatives.routes())[:12]
    assert len({route.cells.tobytes() for route in routes}) == len(routes) > 1
    assert routes[0].time == fastest_route(maze, CLUB).time
    assert all(a.time <= b.time + 1e-9 <= 1.4 * routes[0].time for a, b in pairwise(routes))
    wall_times = alternatives.wall_times()
    for route in routes:
        assert route.time == pytest.approx(plain_search(maze, CLUB, moves(route.cells)))
        for cell, ahead in moves(route.cells):
            assert wall_times[wall_index(cell, heading_between(cell, ahead))] <= route.time + 1e-9


@pytest.mark.parametrize("seed", range(30))
def test_closing_every_wall_that_is_dearer_than_the_best_changes_nothing(seed):
    maze, robot = sample_maze(seed), ROBOTS[seed % 4]
    alternatives = Alternatives(maze, robot, 1.0)
    times = alternatives.wall_times()
    if alternatives.best is None or maze.start in maze.goals:
        assert np.isinf(times).all()
        return
    assert times.min() == pytest.approx(alternatives.best.time)
    lattice = np.where(np.isinf(times), np.uint8(UNKNOWN), maze.lattice)
    for x, y in maze.goals:  # the room to brake in is no part of a route
        lattice[2 * y : 2 * y + 3, 2 * x : 2 * x + 3] = maze.lattice[
            2 * y : 2 * y + 3, 2 * x : 2 * x + 3
        ]
    narrowed = fastest_route(replace(maze, lattice=lattice), robot)
    assert narrowed.time == pytest.approx(alternatives.best.time)


def test_unknown_walls_are_closed():
    assert fastest_route(Maze.filled(4, 4, UNKNOWN), CLUB) is None


def test_facing_away_costs_a_spin():
    maze = Maze.filled(5, 1, OPEN, (0, 0), [(4, 0)])
    ahead, aside = (fastest_route(replace(maze, heading=way), CLUB).time for way in (EAST, SOUTH))
    assert aside - ahead == pytest.approx(math.pi / 2 / 10 + 10 / 100)


def test_a_body_too_wide_for_diagonals_goes_round():
    maze = Maze.filled(12, 12, OPEN, (0, 0), [(11, 11)])
    wide = replace(CLUB, width=0.11)
    assert diagonal_play(wide) < 0 < diagonal_play(CLUB)

    def turns(robot):
        return np.diff(fastest_route(maze, robot).cells, 2, axis=0).any(axis=1).sum()

    assert turns(CLUB) > 15
    assert turns(wide) < 5
