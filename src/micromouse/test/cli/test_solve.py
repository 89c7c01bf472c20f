import json
import math
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from micromouse.cli.main import main
from micromouse.planning.catalogue import PLANNERS

SHUT = "o---o---o\n| S | G |\no---o---o\n"
BLOCKS = "#####\n#S  #\n#   #\n#  E#\n#####\n"
MOVING_AI = "type octile\nheight 3\nwidth 4\nmap\n....\n.@@.\n..@.\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"shut.txt": SHUT, "blocks.txt": BLOCKS, "grid.map": MOVING_AI}.items():
        (tmp_path / name).write_text(text)
    pixels = np.full((40, 60), 254, np.uint8)
    pixels[:30, 29:31] = 0
    Image.fromarray(pixels).save("room.pgm")
    (tmp_path / "room.yaml").write_text(
        "image: room.pgm\nresolution: 0.05\norigin: [-1, -1, 0]\n"
        "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )


def solve(line, status=0):
    result = CliRunner().invoke(main, ["solve", *line.split()], catch_exceptions=False)
    assert result.exit_code == status, result.output
    if "--json" in line:
        return json.loads(result.stdout.splitlines()[-1])
    return result.output


def test_figures_and_trajectory():
    flood = solve("small-1 --planner flood --json --trajectory run.csv")
    assert flood["found"] and flood["cells"][0] == [0, 0]
    assert flood["moves"] == len(flood["cells"]) - 1 == round(flood["length_m"] / 0.18)
    assert flood["expanded"] > 0 and flood["planning_ms"] > 0
    run = np.genfromtxt("run.csv", delimiter=",", names=True)
    assert run.dtype.names == ("t", "x", "y", "yaw", "v", "w")
    assert run["t"][-1] > flood["time_s"] > solve("small-1 --json")["time_s"] > 0


def test_start_and_goals_override_the_file():
    made = solve("blocks.txt --planner astar --start 3,3 --goal 1,1 --goal 3,2 --json")
    assert made["cells"] == [[3, 3], [3, 2]]


@pytest.mark.parametrize("planner", ["fastest", "flood", "astar", "tremaux"])
def test_no_route_is_status_1(planner, tmp_path):
    assert "no route" in solve(f"shut.txt --planner {planner} --trajectory t.csv --plot p.png", 1)
    assert not (tmp_path / "t.csv").exists()
    made = solve(f"shut.txt --planner {planner} --json", 1)
    assert (made["found"], made["moves"], made["cells"], made["time_s"]) == (False, None, [], None)


def test_giving_up_is_not_called_no_route():
    assert solve("classic-1 --planner left-hand --json", 1)["outcome"] == "stuck"
    assert solve("classic-1 --planner depth-limited --depth 3 --json", 1)["outcome"] == "cut off"
    ends = "--start 1,2 --goal 3,2"
    assert solve(f"grid.map {ends} --planner hill-climbing --json", 1)["outcome"] == "stuck"


def test_all_compares_every_planner():
    rows = solve("small-1 --planner all").splitlines()[-len(PLANNERS) :]
    assert [row.split()[0] for row in rows] == list(PLANNERS)
    assert {len(row.split()) for row in rows} == {8}
    compared = solve("grid.map --start 1,2 --goal 3,2 --planner all --json")["planners"]
    assert set(PLANNERS) - set(compared) == {"stop-and-turn"}
    assert compared["astar"]["moves"] == compared["divide-and-conquer"]["moves"] == 8


def test_block_mazes_step_diagonally_only_if_asked():
    assert solve("blocks.txt --planner astar --json")["moves"] == 4
    made = solve("blocks.txt --planner astar --diagonal --json")
    assert made["length_m"] == pytest.approx(2 * math.sqrt(2) * 0.18, abs=1e-6)


def test_moving_ai_counts_rows_from_the_top():
    made = solve("grid.map --start 0,2 --goal 3,2 --planner astar --json")
    assert made["cells"] == [[0, 2], [0, 1], [0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [3, 2]]


def test_a_ros_map_is_in_metres():
    line = "room.yaml --start -0.5,0.5 --goal 1.5,0.5 --json"
    lengths = [
        solve(f"{line} {more}")["length_m"]
        for more in (
            "--planner astar",
            "--planner uniform-cost",
            "--planner astar --no-diagonal",
            "--planner flood",
        )
    ]
    assert 2.9 < lengths[0] == pytest.approx(lengths[1]) and lengths[1] < lengths[
        2
    ] == pytest.approx(lengths[3])
    solve(f"{line} --trajectory run.csv --plot room.png")
    assert np.loadtxt("run.csv", delimiter=",", skiprows=1)[-1, 1:3] == pytest.approx((1.5, 0.5))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nowhere.txt", "no such file"),
        ("~nowhere.txt", "no such file"),
        (".", "not a file"),
        ("small-1 --planner best", "is not one of"),
        ("small-1 --goal 99,0", "outside"),
        ("small-1 --start 0.5,0", "not a cell"),
        ("small-1 --weight nan", "finite"),
        ("small-1 --plot run.jpg", ".png"),
        ("small-1 --planner all --trajectory run.csv", "one planner"),
        ("blocks.txt --planner bfs --diagonal --trajectory run.csv", "no trajectory"),
        ("room.yaml", "--start"),
        ("room.yaml --start 0.5,0.5 --goal 1.5,0.5", "inside an obstacle"),
        ("room.yaml --start 0,0 --goal 9,9", "off the map"),
    ],
)
def test_bad_input_is_status_2(line, cause):
    assert cause in solve(line, 2)


def test_a_file_name_stays_text_in_a_plot(tmp_path):
    name = "$\\oops{$<b>&.txt"
    (tmp_path / name).write_text(BLOCKS)
    solve(f"{name} --planner flood --planner dfs --plot plot.SVG")
    assert ElementTree.parse("plot.SVG").getroot().tag.endswith("svg")


TURTLEBOT = """front: 0.14
rear: 0.14
width: 0.28
corner_radius: 0.14
speed: 0.26
accel: 2.5
lateral: 1.0
yaw_rate: 1.8
yaw_accel: 3.2
margin: 0.02
"""
ACROSS = "room.yaml --start -0.5,0.5 --goal 1.5,0.5"


def test_a_body_and_limits_are_enough_for_a_grid_and_for_nothing_else(tmp_path):
    (tmp_path / "waffle.yaml").write_text(TURTLEBOT)
    plan = solve(f"{ACROSS} --robot waffle.yaml --json --plot a.png --trajectory a.csv")
    assert plan["time_s"] == pytest.approx(plan["length_m"] / 0.26, rel=0.1)
    assert "lacks cell and wall" in solve("small-1 --robot waffle.yaml", 2)
    for command in ("race", "bench small-1", "mms"):
        result = CliRunner().invoke(main, [*command.split(), "--robot", "waffle.yaml"])
        assert result.exit_code == 2 and "lacks sensors" in result.output
    (tmp_path / "mouse.yaml").write_text(TURTLEBOT + "cell: 0.6\nwall: 0.02\n")
    assert solve("small-1 --robot mouse.yaml --json")["found"]


def test_a_radius_is_enough_for_a_path():
    slim, wide = (solve(f"{ACROSS} --radius {radius} --json") for radius in (0.05, 0.3))
    assert slim["time_s"] is None and slim["length_m"] + 0.25 < wide["length_m"]
    assert solve(f"{ACROSS} --radius 0.3 --robot lab --json")["time_s"] > wide["length_m"] / 0.19
    assert "give --robot" in solve(f"{ACROSS} --radius 0.3 --trajectory a.csv", 2)
    assert "is for grids" in solve("small-1 --radius 0.05", 2)
    for radius in ("0", "nan", "-1"):
        solve(f"{ACROSS} --radius={radius}", 2)


def test_sensitivity_names_the_limit_that_holds_the_robot_back():
    slow = solve("classic-1 --robot lab --sensitivity --json")
    savings = slow["sensitivity_s"]
    assert next(iter(savings)) == "speed" and savings["lateral"] < 0.002 * slow["time_s"]
    # Speeds 10% higher, with accelerations 21% higher, are the same run in 10/11 of the time.
    together = 2 * sum(savings.values()) - savings["speed"] - savings["yaw_rate"]
    assert together == pytest.approx(slow["time_s"] / 11, rel=0.05)
    assert set(savings) == {"speed", "accel", "lateral", "yaw_rate", "yaw_accel"}
    assert "would win:\n  lateral" in solve("classic-1 --sensitivity")
    solve("classic-1 --sensitivity --planner all", 2)
    assert "no time to improve" in solve(f"{ACROSS} --sensitivity --planner astar", 2)


def test_the_summary_says_when_there_is_no_line(monkeypatch):
    assert not solve("small-1 --json")["fell_back"]
    monkeypatch.setattr("micromouse.planning.fastest.ATTEMPTS", ())
    assert solve("small-1 --json")["fell_back"]
    assert "stops to turn" in solve("small-1")
    assert "stops to turn" in solve("small-1 --planner fastest --planner flood")
