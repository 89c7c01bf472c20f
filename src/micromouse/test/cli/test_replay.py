import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from micromouse.cli.main import main
from micromouse.sim.contest_run import ContestRun
from micromouse_testing.recorded import shove

pytest.importorskip("rosbags")
pytest.importorskip("mcap")
RACE = "race small-1 --runs 0"
BAG = Path(__file__).parents[1] / "recording" / "version-1"
MAPPER = """from micromouse import Mapper
class Mine(Mapper):
    def sense(self, stamps, ranges):
        {}
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def crashing(monkeypatch):
    race = ContestRun.run
    monkeypatch.setattr(ContestRun, "run", lambda self, _: race(self, lambda _: shove(self)))


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def answer(line):
    return json.loads(run(f"{line} --json").stdout.splitlines()[-1])


@pytest.mark.long
def test_a_crash_explains_itself_everywhere(crashing):
    failure = answer(f"{RACE} --seed 4 --record crash --plot crash.svg")["failure"]
    assert failure["wall"] == "west wall of cell (0, 1)" and failure["estimate_error_m"] > 0.04
    close = {key: pytest.approx(value, abs=2e-6) for key, value in failure.items()}
    assert answer("replay crash")["failure"] == close
    assert "Touched: the west wall" in Path("crash.svg").read_text("utf-8")
    assert "club in small-1: seed 4" in Path("crash.svg").read_text("utf-8")
    for line, status in ((RACE, 1), ("replay crash/recording_0.mcap --out a.html", 0)):
        result = run(line)
        assert result.exit_code == status and "the west wall of cell (0, 1)" in result.output
    assert Path("crash.html").exists()


@pytest.mark.long
def test_a_mapper_is_run_again_from_its_file():
    assert answer(f"{RACE} --record race")["failure"] is None
    Path("mine.py").write_text(
        "from micromouse import Mapper\n"
        "class Deaf(Mapper):\n"
        "    def sense(self, stamps, ranges): pass\n"
    )
    own, same = (answer(f"replay race {how}") for how in ("--mapper mine.py:Deaf", "--robot club"))
    assert own["rerun"]["walls"] == 20 < own["recorded"]["walls"]  # the border
    assert same["rerun"] == pytest.approx(same["recorded"], abs=1e-4)
    assert answer("replay race")["rerun"] is None
    pages = {path.name for path in Path().glob("*.html")}
    assert pages == {"race.html", "race-Deaf.html", "race-club.html"}


@pytest.mark.long
@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("while True: pass", "did not return within 0.2 s (mine.py, line 4)"),
        ("raise SystemExit(0)", "raised SystemExit: 0 (mine.py, line 4)"),
        ("import os; os._exit(0)", "the mapper"),
        ("1 / 0", "raised ZeroDivisionError"),
        ("type(self).pose = property(lambda _: None)", "has None as its pose"),
        ("self.maze.lattice[1, 2] = 7", "has a wall that is not"),
    ],
)
def test_a_mapper_that_fails_is_named(code, words, monkeypatch):
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "0.2")
    Path("mine.py").write_text(MAPPER.format(code))
    result = run(f"replay {BAG} --mapper mine.py --json")
    assert result.exit_code == 1 and words in json.loads(result.stdout)["message"]
    assert not list(Path().glob("*.html"))


@pytest.mark.long
def test_what_a_mapper_prints_stays_out_of_the_json():
    Path("mine.py").write_text(
        "import os; os.write(1, b'loaded')\n" + MAPPER.format("print('sensed')")
    )
    command = [sys.executable, "-m", "micromouse", "replay", BAG, "--mapper", "mine.py", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["out"] == "version-1-mine.html" and "sensed" in done.stderr


@pytest.mark.long
def test_two_races_are_compared():
    run(f"{RACE} --seed 1 --record b")
    both = answer(f"replay {BAG} b")
    assert both["out"] == "version-1-b.html" and both["failure"]["cause"] == "contact"
    assert both["other"]["recorded"] == answer("replay b")["recorded"] != both["recorded"]
    assert "b (1): club in small-1" in run("replay b b").output
    run("race small-3 --runs 0 --record c")
    for line, words in (("b c", "different mazes"), ("b b --robot club", "one bag")):
        result = run(f"replay {line}")
        assert result.exit_code == 2 and words in result.output


def test_a_sensor_with_no_readings_is_named():
    assert "no readings of ir/left" in run(f"replay {BAG} --topic ir/left:=").stderr
    assert "such as ir/left:=" in run(f"replay {BAG} --topic left").stderr


def test_a_new_recording_ignores_the_metadata_beside_its_folder():
    Path("metadata.yaml").write_text("mine")
    assert run(f"{RACE} --record run1 --force").exit_code == 0
    assert Path("metadata.yaml").read_text() == "mine"


@pytest.mark.long
def test_a_recording_replaces_only_that_of_a_simulated_race():
    assert run(f"{RACE} --record race").exit_code == run(f"{RACE} --record race").exit_code == 0
    file = Path("race/recording_0.mcap")
    file.write_bytes(
        real := file.read_bytes().replace(b"micromouse simulation", b"micromouse robot     ")
    )
    Path("theirs").mkdir()
    Path("theirs/metadata.yaml").write_text("mine")
    for folder, words in (
        ("race", "--force"),
        ("theirs", "--force"),
        (file, "is a file"),
        ("a/b", "no folder"),
    ):
        result = run(f"{RACE} --record {folder}")
        assert result.exit_code == 2 and words in result.output
    assert run(f"{RACE} --record race --force --map missing.yaml").exit_code == 2
    assert file.read_bytes() == real and Path("theirs/metadata.yaml").read_text() == "mine"
    assert run(f"{RACE} --record theirs --force").exit_code == 0


@pytest.mark.parametrize(
    ("bag", "words"), [("nowhere", "no such"), (".", "no .mcap"), ("notes.txt", "not a recording")]
)
def test_what_is_no_recording_is_named(bag, words):
    Path("notes.txt").write_text("hello")
    result = run(f"replay {bag}")
    assert result.exit_code == 2 and words in result.output


@pytest.mark.parametrize("library", ["mcap", "rosbags"])
def test_only_a_bag_needs_the_extra(library, monkeypatch):
    for name in ("bag_reader", "bag_writer", "saving"):
        monkeypatch.delitem(sys.modules, f"micromouse.recording.{name}", raising=False)
    for name in [library, *(name for name in sys.modules if name.startswith(f"{library}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    assert run(f"{RACE} --plot race.html").exit_code == 0
    for line in (f"{RACE} --record race", f"replay {BAG}"):
        result = run(line)
        assert result.exit_code == 2 and f"need {library}" in result.output
    assert not Path("race").exists()


@pytest.mark.long
def test_every_public_name_and_a_plain_race_do_without_the_extra():
    script = f"""import sys
sys.modules.update(mcap=None, rosbags=None, zstandard=None)
from micromouse import *
from micromouse.cli.main import main
main({RACE.split()})"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.long
def test_the_page_of_a_classic_race_at_500_hz_is_small():
    assert run("race classic-1 --robot racer --plot race.html").exit_code == 0
    assert Path("race.html").stat().st_size < 1e6
