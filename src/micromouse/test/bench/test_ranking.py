import math

import numpy as np
import pytest

from micromouse.bench.ranking import points_of, standings


def ranked(*scores):
    return standings(points_of(np.array(scores, float)[..., None]))


def test_finishing_only_the_easy_mazes_does_not_win():
    steady = np.linspace(3, 12, 30)
    lucky = np.where(np.arange(30) < 7, 0.9 * steady, math.inf)
    first, second = ranked(steady, lucky)
    assert (first.place, first.places, second.place, second.places) == (1, (1, 1), 2, (2, 2))
    assert second.points == pytest.approx(100 * 7 / 30)
    assert second.interval[1] < first.interval[0]


def test_a_small_steady_lead_shows_though_the_mazes_differ_far_more():
    mazes = np.linspace(3, 30, 12)
    assert [each.places for each in ranked(mazes, 1.01 * mazes)] == [(1, 1), (2, 2)]


def test_three_mazes_settle_nothing():
    first, second = ranked([1, 1, 1], [2, 2, 2])
    assert first.places == second.places == (1, 2) and first.interval[0] < 50


def test_equals_share_a_place_and_a_maze_that_beats_all_earns_nothing():
    assert [(each.place, each.points) for each in ranked(*[[0, math.inf]] * 2)] == [(1, 50)] * 2


def test_the_intervals_and_the_places_keep_their_confidence():
    random, covered, parted = np.random.default_rng(0), 0, 0
    for _ in range(200):
        first, _ = standings(100.0 * (random.random((2, 20)) < 0.9))
        covered += first.interval[0] <= 90 <= first.interval[1]
        parted += first.places != (1, 2)
    assert covered >= 186 and parted <= 14
