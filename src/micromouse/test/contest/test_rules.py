import pytest

from micromouse.contest.rules import RULES, TimedRun, choose_rules
from micromouse.contest.stopwatch import Stopwatch
from micromouse.errors import InputError
from micromouse.maze.walls import OPEN, Maze


def test_uk_scores_the_fastest_of_the_first_five_runs_in_time():
    runs = [TimedRun(60 * i, 60 * i + 20 - i) for i in range(6)]
    assert RULES["uk"].score(runs) == 16
    assert RULES["uk"].score([TimedRun(0, 30), TimedRun(595, 601)]) == 30
    assert RULES["uk"].score([]) is None


def test_apec_adds_a_thirtieth_of_the_time_spent_and_takes_off_the_bonus():
    assert RULES["apec"].score([TimedRun(240, 260)]) == 26


def test_a_slow_robot_has_no_time_limit_by_default():
    assert (choose_rules("", 8).name, choose_rules("", 1).name) == ("uk", "practice")
    with pytest.raises(InputError, match="apec"):
        choose_rules("olympic", 8)


def test_a_run_is_from_last_leaving_the_start_to_entering_the_goal():
    stopwatch = Stopwatch(Maze.filled(3, 1, OPEN, goals=[(2, 0)]), 1.0)
    stopwatch.start(10)
    for time, x in enumerate([0.5, 1.1, 0.9, 1.1, 1.9, 2.1, 1.9, 2.1, 1.5, 0.5], 10):
        stopwatch.watch(time, x, 0.5)
    assert stopwatch.runs == [TimedRun(3, 5)]
    assert (stopwatch.search_moves, stopwatch.search_time) == (8, 9)
