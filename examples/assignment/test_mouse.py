"""The assignment's tests, from the easiest. Each is worth a quarter.

MOUSE names the file to test, and MAZES a folder of mazes in place of the bundled ones. The file is
raced in a process of its own, so one that hangs or crashes only fails.
"""

import os
from pathlib import Path

import pytest

import micromouse

MOUSE = os.environ.get("MOUSE", Path(__file__).with_name("mouse.py"))
MAZES = os.environ.get("MAZES", [f"classic-{number}" for number in range(1, 6)])


@pytest.fixture(scope="module")
def mine():
    return micromouse.bench(MAZES, explorer=MOUSE, jobs=1)


@pytest.fixture(scope="module")
def flood():
    """The baseline, which stops searching at the goal."""
    return micromouse.bench(MAZES, explorer="flood", jobs=1)


def total(races, column):
    for race in races:
        assert race["finished"], f"in {race['maze']}: {race['message']}"
    return sum(race[column] for race in races)


def test_it_reaches_the_goal_of_a_small_maze():
    assert total(micromouse.bench("small-1", explorer=MOUSE), "contacts") == 0


def test_it_reaches_the_goal_of_contest_mazes(mine):
    assert total(mine, "contacts") == 0


def test_its_search_is_at_most_half_as_long_again_as_flood_fills(mine, flood):
    assert total(mine, "search_moves") <= 1.5 * total(flood, "search_moves")


def test_it_searches_on_and_finds_quicker_routes_than_flood_fill(mine, flood):
    assert total(mine, "score_s") < 0.98 * total(flood, "score_s")
