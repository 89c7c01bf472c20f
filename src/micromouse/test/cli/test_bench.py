import csv
import json
import re
import shlex
import shutil

import pytest
from click.testing import CliRunner
from PIL import Image

from micromouse import Conditions, Rules, load_maze, load_robot
from micromouse.cli.main import main
from micromouse.resources import MAZES, bundled
from micromouse.sim.contest_run import Result
from micromouse.sweeps.ledger import Ledger
from micromouse.sweeps.trial import Entrant, Heat, Trial

SEALED = "o---o---o\n| S | G |\no---o---o\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bench(*arguments):
    return CliRunner().invoke(main, ["bench", "--out", "r.csv", "--jobs", "1", *arguments])


def rows():
    with open("r.csv", encoding="utf-8-sig", newline="") as file:
        return [row | {"cpu_s": None} for row in csv.DictReader(file)]  # which varies


@pytest.mark.long
def test_a_row_for_each_combination_and_the_same_on_any_number_of_cores(tmp_path):
    sweep = ["small-1", "--seeds", "2", "--conditions", "ideal", "--conditions", "harsh"]
    done = bench(*sweep, "--plot", "r.png")
    assert done.exit_code == 0 and "2/2" in done.stdout
    assert Image.open("r.png").width > 500
    alone = rows()
    assert len({(row["seed"], row["conditions"]) for row in alone}) == 4
    (tmp_path / "r.csv").unlink()
    assert bench(*sweep, "--jobs", "2").exit_code == 0
    assert sorted(rows(), key=str) == sorted(alone, key=str)


@pytest.mark.long
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: text.rstrip(),
        lambda text: text + "small-1,2,club,fastest,stan",
        lambda text: text.replace("\n", "\r") + "small-1,2,club,fastest,stan",
        lambda text: text.replace("small-1,1,", "small-1,1.0,"),
        lambda text: "\ufeff" + text.replace("True", "TRUE").replace("\n", "\r\n"),
    ],
)
def test_it_resumes_without_racing_anything_twice(tmp_path, save):
    bench("small-1", "--seeds", "2")
    marked = (tmp_path / "r.csv").read_text().replace(",finished\n", ",kept\n")
    (tmp_path / "r.csv").write_bytes(save(marked).encode())
    assert json.loads(bench("small-1", "--seeds", "3", "--json").stdout)["summary"][0]["races"] == 3
    assert [row["message"] for row in rows() if row["message"]] == ["kept", "kept", "finished"]
    assert (tmp_path / "r.csv").read_bytes().startswith(save(marked).encode())


def test_an_edited_maze_is_raced_again(tmp_path):
    shutil.copy(bundled(MAZES)["small-1"], "m.txt")
    assert bench("m.txt").exit_code == 0
    (tmp_path / "m.txt").write_text(SEALED)
    assert bench("m.txt").exit_code == 1
    assert len(rows()) == 2


def test_a_spoilt_figure_is_named(tmp_path):
    bench("small-1")
    (tmp_path / "r.csv").write_text((tmp_path / "r.csv").read_text().replace("True,0", "True,nan"))
    assert "line 2: contacts is 'nan'" in bench("small-1").output


@pytest.mark.long
@pytest.mark.parametrize(
    "footer",
    ["raced on Monday", "Total" + "," * 14, "Late penalty,10,two days", "small-1,1,absent"],
)
def test_a_last_line_of_the_users_is_not_taken_for_a_broken_row(tmp_path, footer):
    bench("small-1")
    text = (tmp_path / "r.csv").read_text() + footer
    (tmp_path / "r.csv").write_text(text)
    assert bench("small-1", "--seeds", "2").exit_code == 0
    assert (tmp_path / "r.csv").read_text().startswith(text + "\nsmall-1,1,")


@pytest.mark.long
@pytest.mark.parametrize(("delimiter", "point"), [(";", ","), (";", "."), ("\t", "."), (",", ".")])
def test_new_rows_follow_a_spreadsheets_layout(tmp_path, delimiter, point):
    bench("small-1", "--seeds", "2")
    saved = (tmp_path / "r.csv").read_text().replace(",", delimiter).replace(".", point)
    saved = f"Tuesday's sweep{delimiter}\n\n{saved}".replace("\n", "\r\n").encode()
    (tmp_path / "r.csv").write_bytes(saved[: saved.rindex(b"small-1")])
    assert bench("small-1", "--seeds", "2").exit_code == 0
    cpu_time = rb"\d+%s\d+(?=.finished)" % re.escape(point).encode()
    assert re.sub(cpu_time, b"", (tmp_path / "r.csv").read_bytes()) == re.sub(cpu_time, b"", saved)


def test_sweeps_that_share_a_new_file_keep_each_race_once(tmp_path):
    maze, robot = load_maze("small-1"), load_robot("club")
    heat = Heat("club", robot, "standard", Conditions(), "", Rules())
    trials = [Trial("m", maze, heat, Entrant(), seed) for seed in range(6)]
    result = Result(True, 0, 0, 9, 2.5, 1.5, 1.75, 8.0, "finished")
    ledgers = [Ledger(tmp_path / "r.csv") for _ in range(2)]
    for turn, trial in enumerate([*trials, trials[-1]]):
        ledgers[turn % 2].add(trial, result)
    assert [row["seed"] for row in rows()] == list("012345")
    assert all(Ledger(tmp_path / "r.csv").find(trial) == result for trial in trials)


def test_a_folder_stands_for_its_block_mazes_too(tmp_path):
    (tmp_path / "m.blocks").write_text("####\n#SE#\n####\n")
    bench(".")
    assert [row["maze"] for row in rows()] == ["m.blocks"]


def test_another_file_is_left_alone(tmp_path):
    (tmp_path / "r.csv").write_text("name,mark\nA,1")
    done = bench("small-1")
    assert done.exit_code == 2 and "is not a sweep's results" in done.output
    assert (tmp_path / "r.csv").read_text() == "name,mark\nA,1"


def test_a_failure_replays_and_its_name_stays_text(tmp_path):
    (tmp_path / "=1+1 $(x).txt").write_text(SEALED)
    done = bench(".", "--json")
    (failure,) = json.loads(done.stdout)["failures"]
    assert rows()[0]["maze"] == "./=1+1 $(x).txt"
    replay = CliRunner().invoke(main, shlex.split(failure["replay"])[1:])
    assert (done.exit_code, replay.exit_code) == (1, 1) and failure["message"] in replay.stdout


def test_a_notebook_s_hidden_copies_are_not_raced(tmp_path):
    (tmp_path / ".heats/.ipynb_checkpoints").mkdir(parents=True)
    for name in ("a.txt", "._a.txt", ".ipynb_checkpoints/a-checkpoint.txt"):
        shutil.copy(bundled(MAZES)["small-1"], tmp_path / ".heats" / name)
    assert bench(".heats", "--plot", "r.pdf").exit_code == 0
    assert [row["maze"] for row in rows()] == [".heats/a.txt"]
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")
