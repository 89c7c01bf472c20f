import math
import tracemalloc

import numpy as np
import pytest
from scipy import stats

from micromouse import Conditions, load_maze, load_robot
from micromouse.contest.rules import RULES
from micromouse.sim.contest_run import Result
from micromouse.sweeps import report
from micromouse.sweeps.code import Code
from micromouse.sweeps.ranking import points_of, standings
from micromouse.sweeps.standings import ranked as tables_of
from micromouse.sweeps.trial import Entrant, Heat, Trial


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


@pytest.mark.parametrize("luck", ["normal", "crashes"])
def test_among_thirty_equals_anyone_is_seldom_surely_behind(luck):
    random, parted = np.random.default_rng(0), 0
    for _ in range(60):
        scores = random.uniform(3, 30, (12, 1)) * random.lognormal(0, 0.1, (30, 12, 1))
        if luck == "crashes":
            scores[random.random(scores.shape) < 0.2] = math.inf
        parted += any(each.places != (1, 30) for each in standings(points_of(scores)))
    assert parted <= 6  # 3 are to be expected at most


def test_one_clear_winner_among_thirty_is_found():
    scores = np.random.default_rng(0).lognormal(0, 0.05, (30, 16, 1))
    scores[7] *= 0.7
    assert standings(points_of(scores))[7].places == (1, 1)


@pytest.mark.long
def test_a_thousand_entrants_need_little_memory():
    points = np.random.default_rng(0).uniform(0, 100, (1000, 12))
    tracemalloc.start()
    standings(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_the_interval_is_students_with_a_failure_and_a_win_added():
    points = np.random.default_rng(0).uniform(30, 70, 12)
    padded = [*points, 0, 100]
    expected = stats.ttest_1samp(padded, 0).confidence_interval(0.95)
    assert standings(points[None])[0].interval == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("mazes", "places"), [(5, (1, 2)), (6, (1, 1))])
def test_it_takes_six_wins_to_be_surely_ahead(mazes, places):
    assert ranked([1] * mazes, [2] * mazes)[0].places == places


def summary(rules, **scores):
    """`bench --json`'s rows, for explorers with those scores. None is a failure."""
    heat = Heat("club", load_robot("club"), "standard", Conditions(), rules, RULES[rules])
    races = [
        (
            Trial(f"maze-{i}", load_maze("small-1"), heat, Entrant(Code(name)), 0),
            Result(score is not None, 0, 0, 10, 10.0, score, score, 20.0, ""),
        )
        for name, own in scores.items()
        for i, score in enumerate(own)
    ]
    tables = tables_of(races)
    return {row["explorer"]: row for row in report.as_dict(tables, races, {})["summary"]}


def test_a_median_counts_a_failure_as_the_worst():
    rows = summary("uk", flood=[1.0, 3.0, None], tarry=[1.0, None, None])
    assert (rows["flood"]["score_s"], rows["tarry"]["score_s"]) == (3, None)


def test_points_leave_out_a_bonus_that_can_take_scores_below_zero():
    rows = summary("apec-2009", flood=[-0.5], tarry=[1.0])  # runs of 1.5 and 3 s
    assert (rows["flood"]["points"], rows["tarry"]["points"]) == (100, 50)
