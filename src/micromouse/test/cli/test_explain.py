import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from micromouse import load_maze, load_robot
from micromouse.cli.main import main
from micromouse.maze.formats import save_map
from micromouse.planning.catalogue import PLANNERS, TIMED, Options
from micromouse.planning.query import Query
from micromouse.viz.explainer.story import tell

STEPWISE = [name for name in PLANNERS if name not in TIMED]
QUERY = Query("small-1", load_maze("small-1"), load_robot("club"), Options())


def explain(*arguments):
    return CliRunner().invoke(main, ["explain", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("planner", STEPWISE)
def test_the_table_of_nodes_gives_the_lists_of_the_trace(planner):
    story = tell(QUERY, planner)
    for step, lists in enumerate(story.result.trace.snapshots()):
        listed = story.nodes[(story.nodes["opened"] <= step) & (step < story.nodes["dropped"])]
        waiting = np.sort(listed[listed["taken"] > step], order="place")
        closed = np.sort(listed[listed["taken"] <= step], order="taken")
        assert waiting[["x", "y"]].tolist() == [node.state for node in lists.open]
        assert closed[["x", "y"]].tolist() == [node.state for node in lists.closed]


@pytest.mark.parametrize("planner", ["astar", "modified-flood", "tremaux"])
def test_a_gif_has_a_frame_for_each_step(planner, tmp_path):
    result = explain("small-1", "--planner", planner, "--out", tmp_path / "a.gif", "--json")
    with Image.open(tmp_path / "a.gif") as image:
        assert image.n_frames == json.loads(result.stdout.splitlines()[-1])["steps"] + 1


@pytest.mark.parametrize("planner", STEPWISE)
@pytest.mark.parametrize("moves", [0, 1])
def test_a_route_too_short_to_search_for(planner, moves, tmp_path):
    line = "--planner", planner, "--goal", f"0,{moves}", "--out", tmp_path / "a.gif"
    assert f"found a route of {moves} moves" in explain("small-1", *line).output


def test_a_failed_search_is_shown_too(tmp_path):
    result = explain("classic-1", "--planner", "hill-climbing", "--out", tmp_path / "a.html")
    assert result.exit_code == 1 and "Stuck" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_grids_are_explained(tmp_path):
    grid, out = tmp_path / "grid.map", tmp_path / "a.gif"
    grid.write_text("type octile\nheight 3\nwidth 4\nmap\n....\n.@@.\n..@.\n")
    assert "of 7 moves" in explain(grid, "--start", "0,2", "--goal", "3,2", "--out", out).output
    assert explain(grid, "--start", "1,1", "--goal", "3,2", "--out", out).exit_code == 2
    save_map(QUERY.world, tmp_path / "saved.yaml", QUERY.robot)
    assert tell(QUERY, "astar").ending in explain(tmp_path / "saved.yaml", "--out", out).output


@pytest.mark.parametrize("name", ["small-1", "small-2", "classic-1", "classic-2"])
def test_bidirectional_searches_meet_on_the_route_and_guess_towards_each_other(name):
    story = tell(replace(QUERY, world=load_maze(name)), "bidirectional")
    step, (x, y) = story.meeting
    there = story.nodes[(story.nodes["x"] == x) & (story.nodes["y"] == y)]
    assert sorted(there["backward"]) == [0, 1] and there["g"].sum() == story.result.cost
    assert there["opened"].max() == step and (x, y) in story.result.states
    back = story.nodes[story.nodes["backward"] == 1]
    assert np.array_equal(back["h"], back["x"] + back["y"])


def test_tremaux_marks_no_doorway_in_the_same_place_twice():
    story = tell(replace(QUERY, world=load_maze("classic-1")), "tremaux")
    assert len({mark[1:] for mark in story.marks}) == len(story.result.actions)
    assert story.marks[0] == (2, 0.3, 1.0)
