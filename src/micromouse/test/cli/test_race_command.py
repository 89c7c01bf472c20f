import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from micromouse import load_maze, load_robot
from micromouse.cli.main import main
from micromouse.maze.formats import save_map
from micromouse.resources import MAZES, ROBOTS, bundled


def race(*arguments):
    return CliRunner().invoke(main, ["race", *map(str, arguments)])


def test_json_trace_and_plot(tmp_path):
    done = race("small-1", "--json", "--trace", tmp_path / "t.csv", "--plot", tmp_path / "p.png")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["finished"], result["contacts"]) == (0, True, 0)
    assert 0 < result["best_run_s"] < result["search_s"] < result["simulated_s"]
    trace = np.genfromtxt(tmp_path / "t.csv", delimiter=",", names=True)
    assert trace.dtype.names == ("t", "x", "y", "yaw", "v", "w")
    assert np.diff(trace["t"]) == pytest.approx(0.01)
    crossings = sum(np.count_nonzero(np.diff(trace[axis] // 0.18)) for axis in "xy")
    assert result["search_moves"] < crossings
    assert Image.open(tmp_path / "p.png").width > 500


def test_the_summary_has_every_run_and_the_score():
    done = race("small-1", "--runs", 2, "--rules", "apec")
    assert done.stdout.startswith("Finished")
    assert "run 3" in done.stdout and "apec rules" in done.stdout
    runs = [line for line in done.stdout.splitlines() if line.startswith("  run ")]
    assert [line.endswith("while searching") for line in runs] == [True, False, False]


@pytest.mark.parametrize(
    "line",
    [
        "--trace mine.txt",
        "small-1 --robot mine.yaml --save-map mine.yaml",
        "maze.yaml --save-map maze.yaml",
    ],
)
def test_a_slip_replaces_no_maze_or_robot(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    shutil.copy(bundled(MAZES)["small-1"], "mine.txt")
    shutil.copy(bundled(ROBOTS)["club"], "mine.yaml")
    save_map(load_maze("small-1"), "maze.yaml", load_robot("club"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = race(*line.split())
    assert done.exit_code == 2 and "would replace" in done.output
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_race_replaces_its_own_files(tmp_path):
    line = "small-1", "--trace", tmp_path / "t.txt", "--save-map", tmp_path / "m.yaml"
    assert race(*line).exit_code == race(*line, "--map", tmp_path / "m.yaml").exit_code == 0


@pytest.mark.long
def test_a_race_resumes_from_a_saved_map(tmp_path):
    first = json.loads(race("--json", "--save-map", tmp_path / "map.yaml").stdout)
    second = json.loads(race("--json", "--map", tmp_path / "map.yaml").stdout)
    assert second["finished"] and second["search_moves"] < first["search_moves"]
    assert second["best_run_s"] == pytest.approx(first["best_run_s"], rel=0.01)
    assert race("small-1", "--map", tmp_path / "map.yaml").exit_code == 2


def test_no_route_exits_1(tmp_path):
    (tmp_path / "m.txt").write_text("o---o---o\n| S | G |\no---o---o\n")
    done = race(tmp_path / "m.txt")
    assert done.exit_code == 1 and "no route" in done.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["nowhere.txt"],
        ["--robot", "nobody"],
        ["--goal", "99,0"],
        ["--start", "1.5,0"],
        ["--seed", "-1"],
        ["--trace", "no/such/folder/t.csv"],
        ["--plot", "race.doc"],
    ],
)
def test_bad_input_exits_2(arguments):
    done = race(*arguments)
    assert done.exit_code == 2 and "Error" in done.output
