import json
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from micromouse import load_maze, load_robot
from micromouse.cli.main import main
from micromouse.maze.formats import draw_maze, load_map, load_scenario, parse_maze, save_map
from micromouse.maze.generator import generate
from micromouse.maze.grid import OccupancyGrid


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.mark.parametrize(
    "out",
    ["m.txt", "m.maze", "m.map", "m.MAZ", "m.num", "m.blocks", "m.yaml", "m.x --to movingai"],
)
def test_there_and_back(run, out):
    said = run(f"convert classic-1 {out}") + run(f"convert {out.split()[0]} back.txt")
    assert load_maze("back.txt") == load_maze("classic-1")
    assert not said or "movingai" in out


def test_it_says_what_is_lost(run, tmp_path):
    (tmp_path / "in.txt").write_text(draw_maze(load_maze("classic-1").unexplored()))
    said = run("convert in.txt m.maz --start 1,1 --goal 3,3")
    for words in ("unknown walls: 480 become walls", "the start (1, 1)", "the goal"):
        assert f"m.maz cannot hold {words}" in said
    assert run("convert in.txt m.yaml --start 1,1 --goal 3,3") == ""
    assert load_maze("m.yaml") == load_maze("in.txt").with_ends((1, 1), [(3, 3)])


def test_a_ros_map_as_blocks(run):
    data = np.array([[0, 100, -1], [0, 0, 30]], np.int8)
    save_map(OccupancyGrid(data, 0.1), "in.yaml", load_robot("club"))
    said = run("convert in.yaml m.map")
    assert all(words in said for words in ("unknown pixels: 1", "shades", "resolution"))
    assert load_map("m.map").data.tolist() == [[0, 100, 100], [0, 0, 0]]
    assert "not a picture of a maze" in run("convert in.yaml m.txt", 2)
    assert "off the map" in run("convert in.yaml m.blocks --start 5,5", 2)


def test_a_scenario_states_the_length_that_solve_finds(run):
    run("convert small-1 m.scen")
    assert load_scenario("m.scen")[1][0].length == 32
    assert json.loads(run("solve m.scen --planner astar --json"))["length_m"] == 32


@pytest.mark.parametrize(
    ("out", "existing"),
    [("m.txt", "m.txt"), ("m.yaml", "m.pgm"), ("m.scen", "m.map"), ("m.sdf", "m.sdf")],
)
def test_nothing_is_replaced_unasked(run, tmp_path, out, existing):
    (tmp_path / existing).write_text("mine")
    assert f"{existing} exists" in run(f"convert small-1 {out}", 2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    run(f"convert small-1 {out} --force")
    assert (tmp_path / existing).read_bytes() != b"mine"


def test_a_refusal_writes_nothing(run, tmp_path):
    assert "16x16, not 5x5" in run("convert small-1 m.maz", 2)
    assert ".num" in run("convert small-1 m.doc", 2)
    assert not list(tmp_path.iterdir())


def test_pictures_and_worlds(run):
    for out in ("m.png", "m.svg", "m.sdf"):
        run(f"convert small-1 {out}")
    with Image.open("m.png") as image:
        assert np.asarray(image.convert("L")).min() < 100
    assert ElementTree.parse("m.svg").getroot().tag.endswith("svg")
    assert ElementTree.parse("m.sdf").find("world") is not None


def test_generate(run):
    assert parse_maze(run("generate --size 7X5 --seed 3")) == generate(7, 5, 3)
    run("generate m.maz --seed 2")
    assert load_maze("m.maz") == generate(16, 16, 2)
    assert "exists" in run("generate m.maz", 2)
    assert "not a size" in run("generate --size big", 2)
    assert "3 to 256" in run("generate --size 1000", 2)


def test_a_name_may_begin_with_a_tilde(run):
    run("convert small-1 ~draft.yaml")
    assert load_maze("~draft.yaml") == load_maze("small-1")


@pytest.mark.parametrize("out", ["m.yaml", "m.png", "m.txt", "m.sdf"])
def test_a_robot_needs_only_what_the_format_does(run, tmp_path, out):
    body = "front: .05\nrear: .04\nwidth: .07\nmargin: .01\nspeed: 1\naccel: 3\nlateral: 4\n"
    body += "yaw_rate: 10\nyaw_accel: 150\n"
    (tmp_path / "bare.yaml").write_text(body)
    (tmp_path / "sized.yaml").write_text(f"{body}cell: 0.2\nwall: 0.01\n")
    line = f"convert small-1 {out} --force --goal (1,2) --robot"
    if out == "m.sdf":
        assert "lacks sensors" in run(f"{line} sized.yaml", 2)
    elif out == "m.txt":
        run(f"{line} bare.yaml")
        assert load_maze(out).goals == ((1, 2),)
    else:
        assert "lacks cell and wall" in run(f"{line} bare.yaml", 2)
        run(f"{line} sized.yaml")
        assert out == "m.png" or load_map(out).pitch == (0.2, 0.01)
