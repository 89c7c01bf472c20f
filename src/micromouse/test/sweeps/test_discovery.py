"""Which files of a class's folder are entered."""

from pathlib import Path

import pytest

from micromouse import InputError
from micromouse.plugins.registry import EXPLORER, PLANNER
from micromouse.sweeps.discovery import expand
from micromouse_testing.entrants import bench, hand_in, rows

MOUSE = "class Mouse:\n    def next_cells(self, maze, cell, heading): ...\n"
PLAN = "def plan(maze, robot): ...\n"


def entered(point, files, typed="class"):
    for name, text in files.items():
        Path("class", name).parent.mkdir(parents=True, exist_ok=True)
        Path("class", name).write_text(text)
    return [Path(name).relative_to("class").as_posix() for name in expand(point, typed).names]


@pytest.mark.parametrize(("point", "text"), [(EXPLORER, MOUSE), (PLANNER, PLAN)])
def test_a_clone_is_one_entrant(point, text):
    clone = {
        "mouse.py": "import utils\n" + text,
        "utils.py": "def distance(a, b): ...",
        "run.py": "import mouse\ndef main(): ...",
        "setup.py": "",
        "tests/test_mouse.py": "import mouse\n" + text,
        "test_quick.py": "import mouse\ndef test_it(): ...",
        ".git/hooks/old.py": text,
        "env/pyvenv.cfg": "",
        "env/lib/other.py": text,
    }
    files = {f"{who}/{name}": content for who in "abc" for name, content in clone.items()}
    assert entered(point, files) == ["a/mouse.py", "b/mouse.py", "c/mouse.py"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"_j.py": MOUSE, "K.PY": MOUSE, "._j.py": MOUSE}, ["K.PY", "_j.py"]),
        ({"a.py": "import lib\n" + MOUSE, "lib.py": ""}, ["a.py"]),
        ({"a.py": MOUSE, "b.py": "from a import Mouse as Old\n" + MOUSE}, ["a.py", "b.py"]),
        ({"a/base.py": MOUSE, "a/z.py": "import base\nclass Z(base.Mouse): ..."}, ["a/z.py"]),
        ({"a/run.py": "import m", "a/m.py": MOUSE + "if"}, ["a/m.py"]),  # to show its typo
        ({"a/run.py": "import m", "a/m.py": MOUSE.replace("cells", "cell")}, ["a/m.py"]),
        (
            {"a/src/b/__init__.py": "from .m import *", "a/src/b/m.py": MOUSE},
            ["a/src/b/m.py"],
        ),
        ({"test_jones.py": MOUSE, "empty.py": ""}, ["empty.py", "test_jones.py"]),
    ],
)
def test_nobody_vanishes(files, expected):
    assert entered(EXPLORER, files) == expected


def test_a_pattern_names_a_class_and_its_arguments_in_each_file():
    found = entered(EXPLORER, {"a.py": MOUSE, "b.py": MOUSE}, "class/*.py:Mouse(gain=2)")
    assert found == ["a.py:Mouse(gain=2)", "b.py:Mouse(gain=2)"]


def test_a_folder_with_nothing_to_enter_is_bad_input():
    with pytest.raises(InputError, match="holds no Python files"):
        entered(EXPLORER, {"notes.txt": ""})


def test_bench_lists_what_it_left_out(caplog):
    for name in ("K.PY", "ann/mouse.py", "ann/tests/test_mouse.py"):
        hand_in(f"class/{name}")
    Path("class/ann/run.py").write_text("import mouse")
    Path("class/bob.ipynb").touch()
    assert bench("--explorer", "class").exit_code == 0
    assert [Path(row["explorer"]).name for row in rows()] == ["K.PY", "mouse.py"]
    assert all(name in caplog.text for name in ("tests", "run.py", "bob.ipynb"))
