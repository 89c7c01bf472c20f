"""Marks against a baseline."""

from pathlib import Path

import pytest

from micromouse_testing.entrants import bench, hand_in, rows


def marks(*words):
    bench(*words, "--rules", "apec", "--marks", "marks.csv", "--baseline", "flood")
    return {row["entrant"]: row for row in rows("marks.csv")}


def test_a_mark_is_the_share_of_the_baselines_score_whoever_else_races():
    alone = marks("--explorer", hand_in("ann.py"))
    ann, flood = (float(row["score_s"]) for row in rows())
    assert float(alone["ann.py"]["mark"]) == pytest.approx(100 * flood / ann, abs=0.05)
    others = ("--explorer", "fastest", "--explorer", hand_in("=bob.py", "1 / 0"))
    in_a_class = marks("--explorer", "ann.py", *others)
    assert in_a_class["ann.py"] == alone["ann.py"] and in_a_class["flood"]["mark"] == "100.0"
    bob = in_a_class["./=bob.py"]  # and no formula
    assert bob["mark"] == "0.0" and "ZeroDivisionError" in bob["first_failure"]


def test_the_baseline_takes_the_part_that_the_class_has_written():
    Path("p.py").write_text("def plan(maze, robot): return None")
    assert set(marks("--planner", "p.py")) == {"p.py", "flood"}
    assert [(row["explorer"], row["planner"]) for row in rows()][-1] == ("fastest", "flood")


def test_marks_that_were_edited_are_not_replaced():
    marks()
    edited = Path("marks.csv").read_text().replace("100.0", "90.0")
    Path("marks.csv").write_text(edited)
    done = bench("--marks", "marks.csv")
    assert done.exit_code == 2 and "--force" in done.output
    assert Path("marks.csv").read_text() == edited


def test_a_baseline_with_no_score_marks_nobody():
    done = bench("--marks", "marks.csv", "--baseline", "left-hand")
    assert done.exit_code == 2 and "baseline has no score" in done.output and len(rows()) == 2
