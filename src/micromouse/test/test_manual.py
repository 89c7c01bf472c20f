"""The manual's Python blocks and commands, run in each page's order.

The tutorial has a test of its own, and launch commands are left to the ROS tests.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from micromouse import load_robot
from micromouse.cli.main import main
from micromouse.maze.formats import save_map
from micromouse.maze.grid import OccupancyGrid

TOP = Path(__file__).parents[3]
BLOCK = re.compile(r"```(python|sh)\n(.*?)```", re.DOTALL)
#: These need a serial port or another's program. The tests of hardware/ and mms/ have stand-ins.
UNRUN = re.compile(r"micromouse (emulate|calibrate) |--port |mms:")
EXTRAS = {"debugging.md": "rosbags", "gymnasium.md": "gymnasium"}


def steps(page):
    """Each Python block, and each line for the shell that needs no ROS and no installing."""
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield language, text
        else:
            lines = re.findall(r"^(?:micromouse|mkdir|cp|for) .*", text, re.MULTILINE)
            yield from ((language, line) for line in lines if not UNRUN.search(line))


PAGES = [
    page
    for page in (TOP / "README.md", *sorted(TOP.glob("docs/*.md")))
    if page.name != "tutorial.md" and any(steps(page))
]


def run(line):
    if line.startswith("micromouse"):
        done = CliRunner().invoke(main, shlex.split(line, comments=True)[1:])
        assert done.exit_code == 0, f"{line}\n{done.output}\n{done.exception!r}"
    else:
        command = f'micromouse() {{ {shlex.quote(sys.executable)} -m micromouse "$@"; }}'
        subprocess.run(["bash", "-ec", f"{command}; {line}"], check=True)


def provide_files(text):
    """Stand-ins for those of the reader's own files that the text names."""
    shutil.copytree(TOP / "examples", "examples")
    run("micromouse convert classic-1 japan2004.maz")
    run("micromouse convert classic-2 training.num")
    floor = np.zeros((150, 300), np.int8)
    floor[40:110, 140:160] = 100
    save_map(OccupancyGrid(floor, 0.1), "depot.yaml", load_robot("club"))
    Path("maze512-32-9.map").write_text(
        "type octile\nheight 512\nwidth 512\nmap\n" + ("." * 512 + "\n") * 512
    )
    Path("maze512-32-9.map.scen").write_text(
        "version 1\n0\tmaze512-32-9.map\t512\t512\t0\t0\t3\t0\t3\n"
    )
    for name in ("mine.yaml", "calibrated.yaml"):
        shutil.copy(TOP / "config/robots/club.yaml", name)
    Path("mine.py").write_text("from micromouse import Mapper\n\nclass Mine(Mapper):\n    pass\n")
    if "bench mazes/" in text:
        for folder, file in {
            "maps": "maps/small-1.txt",
            "mazes": "maps/small-1.txt",
            "students": "examples/explorer.py",
        }.items():
            Path(folder).mkdir()
            shutil.copy(TOP / file, folder)
    if "run2" in text:
        run("micromouse race small-1 --record run2")


@pytest.mark.long
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_page_s_code_and_commands_run(page, tmp_path, monkeypatch):
    if page.name in EXTRAS:
        pytest.importorskip(EXTRAS[page.name])
    monkeypatch.chdir(tmp_path)
    provide_files(page.read_text(encoding="utf-8"))
    names = {}
    for language, text in steps(page):
        if language == "python":
            exec(text, names)
        else:
            run(text)


@pytest.mark.parametrize(
    ("page", "key", "command"),
    [
        ("racing.md", "time_limit", "race small-1 --rules"),
        ("racing.md", "ir_noise", "race small-1 --conditions"),
        ("robot.md", "corner_radius", "solve depot.yaml --start 2,12 --goal 25,2 --robot"),
    ],
)
def test_the_sample_files_are_accepted(page, key, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (TOP / "docs" / page).read_text(encoding="utf-8")
    (sample,) = (b for b in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL) if key in b)
    provide_files("")
    Path("sample.yaml").write_text(sample)
    run(f"micromouse {command} sample.yaml")


def test_the_readme_s_explorer_finishes(capsys):
    exec(next(text for language, text in steps(TOP / "README.md") if language == "python"), {})
    assert "finished=True, contacts=0" in capsys.readouterr().out


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\(docs/([\w-]+\.md)", (TOP / "README.md").read_text(encoding="utf-8"))
    assert set(linked) == {page.name for page in TOP.glob("docs/*.md")}
