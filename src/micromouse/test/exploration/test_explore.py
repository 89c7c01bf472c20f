from dataclasses import replace

import numpy as np
import pytest

from micromouse import fastest_route, fastest_trajectory, load_robot
from micromouse.exploration.explorer import Explorer, Stage
from micromouse.exploration.lower_bounds import LowerBounds, walls_along
from micromouse.maze.generator import generate
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, heading_between, wall_index

CLUB, RACER = load_robot("club"), load_robot("racer")


def explored(truth, explorer):
    """The map with which a robot comes home, if it sees just the walls of its own cell."""
    maze, cell, heading, reached = truth.unexplored(), truth.start, truth.heading, False
    for _ in range(2000):
        lattice = maze.lattice.copy()
        for way in range(4):
            lattice[wall_index(cell, way)] = truth.wall(cell, way)
        maze, reached = replace(maze, lattice=lattice), reached or cell in truth.goals
        step = explorer.step(maze, cell, heading, reached)
        if len(step.cells) == 1:
            break
        cell, heading = step.cells[1], heading_between(cell, step.cells[1])
    assert (step.stage, cell) == (Stage.HOME, truth.start)
    return maze


def test_one_explorer_proves_the_cheapest_route_of_one_maze_after_another():
    explorer = Explorer(CLUB)
    for seed in range(6):
        truth = generate(10, 8 + seed // 2, seed)
        maze = explored(truth, explorer)
        assert fastest_route(maze, CLUB).time == pytest.approx(fastest_route(truth, CLUB).time)
        assert (maze.lattice == UNKNOWN).any()


@pytest.mark.parametrize("side, seed", [(6, 39), (7, 138), (8, 141)])
def test_it_finds_a_quicker_route_that_costs_no_less(side, seed):
    truth = generate(side, side, seed)
    best = fastest_trajectory(truth, RACER)
    assert fastest_trajectory(explored(truth, Explorer(RACER)), RACER).time < 1.01 * best.time


def test_a_proof_is_taken_up_again_when_a_wall_is_overturned():
    truth, explorer = generate(10, 10, 3), Explorer(CLUB)
    maze = explored(truth, explorer)
    lattice = maze.lattice.copy()
    lattice[wall_index(truth.start, truth.heading)] = UNKNOWN
    step = explorer.step(replace(maze, lattice=lattice), truth.start, truth.heading, True)
    assert step.stage == Stage.PROVE


@pytest.mark.parametrize("seed", range(10))
def test_kept_prospects_agree_with_fresh_ones(seed):
    truth, random = generate(9, 9, seed), np.random.default_rng(seed)
    maze = truth.unexplored()
    kept = LowerBounds(maze, CLUB)
    for _ in range(25):
        seen = random.random(maze.lattice.shape) < 0.05
        maze = replace(maze, lattice=np.where(seen, truth.lattice, maze.lattice))
        fresh = LowerBounds(maze, CLUB)
        assert kept.update(maze)
        exact = kept.times < kept.exact_below
        assert kept.times[exact] == pytest.approx(fresh.times[exact])
        if random.random() < 0.5:
            kept.survey()
            assert kept.best.time == pytest.approx(fastest_route(maze.assuming(OPEN), CLUB).time)
            assert WALL not in maze.lattice[walls_along(maze, kept.best.cells)]
            assert kept.times == pytest.approx(fresh.times)
