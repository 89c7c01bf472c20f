"""Choosing the way by the time that each robot takes to drive it."""

import heapq
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from micromouse import EAST, NORTH, OPEN, UNKNOWN, Maze, load_robot
from micromouse.exploration.move_costs import BACK, HAIRPIN, STRAIGHT, TURN, ZIGZAG, move_costs
from micromouse.exploration.travel import places, travel
from micromouse.maze.generator import generate
from micromouse.maze.walls import heading_between
from micromouse_testing.random_robots import any_robot

RACER = load_robot("racer")


def turns_along(cells):
    return sum(a != b for a, b in pairwise(heading_between(*pair) for pair in pairwise(cells)))


def test_a_robot_that_cuts_corners_takes_the_diagonal_and_one_without_a_gyro_goes_round():
    hall = Maze.filled(6, 6, OPEN, goals=[(5, 5)])
    for robot, turns in (RACER, range(7, 10)), (replace(RACER, gyro=False), [1]):
        cells = travel(hall, move_costs(robot), (0, 0), NORTH, places(hall.goals))
        assert turns_along(cells) in turns


@pytest.mark.parametrize("seed", range(10))
def test_any_robots_costs_are_positive_and_known_cells_no_dearer(seed):
    known, new = move_costs(any_robot(seed))
    assert (known > 0).all() and (known <= new).all() and new[STRAIGHT] <= new[TURN]


@pytest.mark.parametrize("seed", range(10))
def test_no_way_costs_less_than_the_one_chosen_but_for_a_late_turn(seed):
    maze, (costs, _) = generate(9, 7, seed), move_costs(RACER)

    def cost(turned, turn):
        sideways = TURN if turned % 2 == 0 else HAIRPIN if turn == turned else ZIGZAG
        return costs[(STRAIGHT, sideways, BACK, sideways)[turn]]

    waiting, done = [(0, maze.start, NORTH, 0)], set()
    while (state := heapq.heappop(waiting))[1] not in maze.goals:
        total, cell, heading, turned = state
        for way, onward in maze.exits(cell) if state[1:] not in done else ():
            turn = (way - heading) % 4
            heapq.heappush(waiting, (total + cost(turned, turn), onward, way, turn))
        done.add(state[1:])
    cells = travel(maze, move_costs(RACER), maze.start, NORTH, places(maze.goals))
    turns = np.diff([NORTH, *(heading_between(*pair) for pair in pairwise(cells))]) % 4
    assert sum(cost(*pair) for pair in pairwise([0, *turns])) == pytest.approx(state[0], abs=4)


def test_a_robot_at_rest_keeps_to_the_way_that_it_has_spun_to_face():
    maze, costs = Maze.filled(8, 8, UNKNOWN, goals=[(7, 7)]), move_costs(RACER)
    for heading, ahead in (NORTH, (1, 2)), (EAST, (2, 1)):
        assert travel(maze, costs, (1, 1), heading, places(maze.goals))[1] == ahead
