import math
import random
import runpy
from collections import Counter
from itertools import pairwise, permutations
from pathlib import Path
from types import SimpleNamespace

import pytest

from micromouse.search import Outcome, astar, bfs, bidirectional, dfs, uniform_cost

EXAMPLES = Path(__file__).parents[4] / "examples" / "puzzles"


def example(name):
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_it_runs_as_a_script(path, capsys):
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out


def test_wolf_goat_and_cabbage():
    river = example("wolf_goat_cabbage").River()
    assert bfs(river).solve().cost == 7
    assert len(list(bfs(river).states())) == 10
    assert len(list(dfs(river, tree=True).solutions())) == 2


def test_missionaries():
    crossing = example("missionaries").Crossing
    assert bfs(crossing()).solve().cost == 11
    assert bfs(crossing(4)).solve().outcome is Outcome.NONE_EXISTS


def test_water_jugs():
    jugs = example("water_jugs").Jugs
    result = bfs(jugs()).solve()
    assert (result.cost, result.states[-1]) == (5, (0, 2))
    assert bfs(jugs(6, 3, 2)).solve().outcome is Outcome.NONE_EXISTS


@pytest.mark.long
def test_eight_puzzle():
    puzzle = example("eight_puzzle")
    depths = {node.state: node.depth for node in bfs(puzzle.Puzzle(puzzle.SOLVED)).nodes()}
    assert len(depths) == 181_440
    assert max(depths.values()) == depths[puzzle.HARDEST] == 31
    board = next(board for board, depth in depths.items() if depth == 18)
    rough, good = (
        astar(puzzle.Puzzle(board, h)).solve() for h in (puzzle.misplaced, puzzle.manhattan)
    )
    assert rough.cost == good.cost == 18
    assert good.expanded < rough.expanded


@pytest.mark.parametrize("discs", range(7))
def test_hanoi(discs):
    hanoi = example("hanoi").Hanoi(discs)
    result = bidirectional(hanoi).solve()
    assert result.cost == 2**discs - 1
    for action, (before, after) in zip(result.actions, pairwise(result.states), strict=True):
        assert (action, after, 1) in hanoi.successors(before)


def test_queens():
    assert len(list(dfs(example("queens").Queens(), tree=True).solutions())) == 92


def test_salesman_matches_trying_every_tour():
    salesman = example("salesman")
    home, *others = salesman.TOWNS.values()
    tours = (
        sum(math.dist(*leg) for leg in pairwise((home, *order, home)))
        for order in permutations(others)
    )
    assert astar(salesman.Tour(salesman.TOWNS)).solve().cost == pytest.approx(min(tours))


def test_pacman_pays_for_turning():
    pacman = example("pacman")
    assert astar(pacman.PacMan("#.>.#")).solve().actions == [
        "forward",
        "left",
        "left",
        "forward",
        "forward",
    ]
    board = pacman.PacMan(pacman.BOARD)
    assert astar(board).solve().cost == uniform_cost(board).solve().cost == 17


def test_every_voyage_fits_the_logs():
    voyage = example("voyage")
    voyages = list(voyage.voyages(voyage.LOGS, "Bergen"))
    logged = Counter((port, bound) for port, log in voyage.LOGS.items() for bound in log)
    assert len(set(map(tuple, voyages))) == len(voyages) == 4
    assert all(Counter(pairwise(ports)) == logged for ports in voyages)


def test_euler_agrees_with_searching_for_a_chain_of_dominoes():
    dominoes, rng, answers = example("dominoes"), random.Random(0), set()
    for _ in range(200):
        tiles = [(rng.randrange(6), rng.randrange(6)) for _ in range(rng.randrange(7))]
        found = dfs(dominoes.Chain(tiles)).solve().found
        assert found == dominoes.has_chain(tiles)
        answers.add(found)
    assert answers == {True, False}
