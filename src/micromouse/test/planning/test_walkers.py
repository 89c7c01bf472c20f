from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

from micromouse.maze.formats import load_maze, parse_maze
from micromouse.maze.walls import NORTH, OPEN, WALL, Maze, neighbour, wall_index
from micromouse.planning.cells.walkers import WALKERS, NoRoute, Stuck
from micromouse_testing.search_mazes import scattered_walls, true_distances

HANDS = ["left-hand", "right-hand"]
FORK = parse_maze("""
o---o---o---o
|           |
o   o   o   o
|   | S | G |
o---o---o---o
""")


def explore(truth, choose):
    """Walk with a map that gains the walls of each cell entered."""
    known, trail, heading = truth.unexplored(), [truth.start], truth.heading
    while trail[-1] not in truth.goals:
        lattice = known.lattice.copy()
        for way in range(4):
            lattice[wall_index(trail[-1], way)] = truth.wall(trail[-1], way)
        known = replace(known, lattice=lattice)
        heading = choose(known, trail, heading)
        assert truth.wall(trail[-1], heading) == OPEN
        trail.append(neighbour(trail[-1], heading))
    return trail


@pytest.mark.parametrize("name", WALKERS)
def test_exploring_ends_at_the_goal_or_says_truly_why_not(name):
    for maze in scattered_walls(150):
        solvable = true_distances(maze)[maze.start[::-1]] >= 0
        try:
            explore(maze, WALKERS[name]().choose)
            assert solvable
        except NoRoute:
            assert not solvable
        except Stuck:
            assert name in HANDS


@pytest.mark.parametrize("name", WALKERS)
def test_one_walker_serves_one_trail_after_another(name):
    walker = WALKERS[name]()
    for maze in (FORK, FORK.with_ends((0, 0)), FORK.with_ends((2, 0), [(0, 0)]), FORK):
        assert explore(maze, walker.choose) == explore(maze, WALKERS[name]().choose)


@pytest.mark.parametrize("name", WALKERS)
def test_a_new_walker_can_take_over_any_trail(name):
    for maze in scattered_walls(40, most=7):
        try:
            trail = explore(maze, WALKERS[name]().choose)
        except (NoRoute, Stuck):
            continue
        assert explore(maze, lambda *question: WALKERS[name]().choose(*question)) == trail


def test_modified_flood_makes_the_same_moves_as_flood():
    maze = load_maze("classic-1")
    assert explore(maze, WALKERS["flood"]().choose) == explore(
        maze, WALKERS["modified-flood"]().choose
    )


@pytest.mark.parametrize("name", ["tremaux", "tarry"])
def test_no_passage_is_taken_twice_the_same_way(name):
    for maze in scattered_walls(100):
        walker = WALKERS[name]()
        try:
            list(walker.walk(maze))
        except NoRoute:
            assert walker.trail[-1] == maze.start
        assert set(Counter(pairwise(walker.trail)).values()) <= {1}


def test_only_tremaux_must_turn_back_on_closing_a_loop():
    lattice = Maze.filled(4, 4, OPEN).lattice.copy()
    lattice[wall_index((3, 0), NORTH)] = lattice[1, 6] = WALL  # round the goal
    maze = Maze.from_walls(lattice, (0, 0), [(3, 0)])
    trails = {}
    for name in ("tremaux", "tarry"):
        walker = WALKERS[name]()
        with pytest.raises(NoRoute):
            list(walker.walk(maze))
        trails[name] = walker.trail
    assert trails["tremaux"] != trails["tarry"]
    trail = trails["tremaux"]
    for i in range(1, len(trail) - 1):
        if trail[i] in trail[:i] and (trail[i], trail[i - 1]) not in pairwise(trail[:i]):
            assert trail[i + 1] == trail[i - 1]


def test_each_hand_turns_its_own_way():
    assert list(WALKERS["right-hand"]().walk(FORK)) == [(1, 0), (1, 1), (2, 1), (2, 0)]
    assert list(WALKERS["left-hand"]().walk(FORK))[2:4] == [(0, 1), (0, 0)]


@pytest.mark.parametrize("name", HANDS)
def test_a_hand_in_open_space_first_finds_a_wall(name):
    room = Maze.filled(7, 7, OPEN, (3, 3), [(0, 0)])
    assert list(WALKERS[name]().walk(room))[-1] == (0, 0)


@pytest.mark.parametrize("name", HANDS)
def test_weakness_a_hand_never_reaches_an_island(name):
    with pytest.raises(Stuck, match="circle"):
        list(WALKERS[name]().walk(Maze.filled(3, 3, OPEN)))


@pytest.mark.parametrize("name", ["blind", "tremaux", "tarry"])
def test_weakness_a_walker_pays_for_dead_ends(name):
    mirrored = FORK.with_ends((1, 0), [(0, 0)])
    assert max(len(list(WALKERS[name]().walk(maze))) for maze in (FORK, mirrored)) > 4
