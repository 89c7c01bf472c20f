"""An output may replace an earlier one of its kind, and anything else only by force."""

import errno
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from PIL import Image

from micromouse import InputError, load_maze, load_robot, outputs
from micromouse.cli.main import main
from micromouse.maze.formats import save_map

CASES = Path(__file__).parents[1] / "maze/formats/cases"
SOLVE = "solve small-1 --planner stop-and-turn"
COMMANDS = [
    "race small-1 --runs 0 --trace out.csv",
    "race small-1 --runs 0 --save-map out.yaml",
    "race small-1 --runs 0 --plot out.png",
    "race small-1 --runs 0 --plot out.html",
    f"{SOLVE} --trajectory out.csv",
    f"{SOLVE} --plot out.svg",
    "explain small-1 --out out.html",
    "explain small-1 --out out.gif",
    "bench small-1 --jobs 1 --out out.csv",
    "bench small-1 --jobs 1 --plot out.svg",
    "convert small-1 out.png",
    "generate --size 5 out.yaml",
]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def refuses(line, words):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = run(line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    return done.exit_code == 2 and words in done.output


@pytest.mark.long
@pytest.mark.parametrize("line", COMMANDS)
def test_every_output_follows_the_rule(line):
    out = Path(line.split()[-1])
    out.write_text("distance,left\n0.05,470\n")
    assert refuses(line, f"{out} exists")
    assert run(f"{line} --force").exit_code == 0
    assert b"distance,left" not in out.read_bytes()
    assert run(line).exit_code == 0


def test_a_saved_maze_replaces_no_other_map_or_image():
    shutil.copy(CASES / "grey.pgm", "grey.pgm")
    assert refuses("race small-1 --save-map grey.yaml", "grey.pgm exists")
    shutil.copy(CASES / "grey_025.yaml", "grey.yaml")
    assert refuses("race small-1 --save-map grey.yaml", "grey.yaml exists")
    save_map(load_maze("small-1"), "m.yaml", load_robot("club"))
    shutil.copy("grey.pgm", "m.pgm")
    assert refuses("race small-1 --save-map m.yaml", "m.yaml exists")


def test_a_plot_replaces_no_other_picture():
    Image.open(CASES / "grey.pgm").save("m.png")
    Path("m.yaml").write_text((CASES / "grey_025.yaml").read_text().replace("grey.pgm", "m.png"))
    assert refuses("solve m.yaml --start 0.25,1.25 --goal 1.85,1.25 --plot m.png", "m.png exists")


@pytest.mark.parametrize("name", ["f.png", "f.svg", "f.pdf"])
def test_our_figures_are_told_from_a_users_own(name):
    outputs.save_figure(Figure(), name)
    assert outputs.PICTURE.recognise(Path(name))
    Figure().savefig(name)
    assert not outputs.PICTURE.recognise(Path(name))


def test_two_outputs_cannot_share_a_file():
    assert refuses("race small-1 --trace m.pgm --save-map m.yaml --force", "two outputs")


@pytest.mark.parametrize("line", COMMANDS)
def test_a_huge_file_is_refused_at_a_glance(line):
    with open(line.split()[-1], "wb") as file:
        file.truncate(3 << 30)
    assert "exists" in run(line).output
    os.remove(file.name)


def test_a_failed_write_names_the_file_and_keeps_the_old_one():
    Path("old.csv").write_text("old")
    with pytest.raises(OSError, match=r"No space.*old\.csv"), outputs.replacing("old.csv") as file:
        file.write(b"half of the n")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_a_link_stays_one_and_a_device_is_written_to():
    Path("link").symlink_to("real")
    outputs.write("link", "new")
    assert Path("link").is_symlink() and Path("real").read_text() == "new"
    with pytest.raises(InputError, match="is an input"):
        outputs.check((Path("link"), outputs.TRAJECTORY), inputs=[Path("real")])
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    outputs.check((Path("pipe"), outputs.TRAJECTORY))
    outputs.write("pipe", "through")
    assert os.read(reader, 99) == b"through"
    os.close(reader)


@pytest.mark.parametrize("command", ["solve --planner flood", "race", "explain"])
def test_the_start_and_goal_used_are_printed(command):
    shutil.copy(CASES / "start_p.txt", "m.txt")
    assert "start 0,1, goal 2,0" in run(f"{command} m.txt").output
    assert '"start": [0, 1], "goals": [[2, 0]]' in run(f"{command} m.txt --json").output
