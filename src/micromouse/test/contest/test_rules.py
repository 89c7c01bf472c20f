import math

import pytest

from micromouse.contest.rules import RULES, Rules, TimedRun, choose_rules
from micromouse.contest.stopwatch import Stopwatch
from micromouse.errors import InputError
from micromouse.maze.walls import OPEN, Maze


def test_uk_scores_the_fastest_of_the_first_five_runs_in_time():
    runs = [TimedRun(60 * i, 60 * i + 20 - i) for i in range(6)]
    assert RULES["uk"].score(runs) == 16
    assert RULES["uk"].score([TimedRun(0, 30), TimedRun(595, 601)]) == 30
    assert RULES["uk"].score([]) is None


def test_apec_adds_a_thirtieth_of_the_time_spent_and_two_seconds_for_a_touch():
    runs = [TimedRun(240, 260)]
    assert (RULES["apec"].score(runs), RULES["apec"].score(runs, touched=True)) == (28, 30)
    assert RULES["apec-2009"].score(runs) == 26  # those rules' own example


def test_a_file_changes_what_it_names(tmp_path):
    path = tmp_path / "heats.yaml"
    path.write_bytes(b"\xef\xbb\xbfbased_on: apec\r\nruns: 3\r\nmaze_time_weight: 1/60\r\n")
    assert choose_rules(path, 8) == Rules("heats", 420, 3, 1, 1 / 60, touch_penalty=2)
    path.write_text("time_limit: .inf")
    assert choose_rules(path, 8) == Rules("heats", math.inf)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wait: 1\ntime_limt: 300", "line 2: unknown key 'time_limt'.*did you mean time_limit"),
        ("time_limit: 5 min", "plain number"),
        ("time_limit: nan", "must be from 1"),
        ("wait: 0,5", "decimal point"),
        ("runs: 2.5", "whole number"),
        ("runs: 2\nscored_runs: 3", "give one"),
        ("based_on: mars", "one of uk"),
        ("", "empty"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, cause):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        choose_rules(tmp_path / "r.yaml", 8)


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
