import sys

import pytest

from micromouse import InputError
from micromouse.plugins.files import sources
from micromouse.plugins.registry import EXPLORER, MAPPER, PLANNER

MINE = "class Mine:\n    def next_cells(self, maze, cell, heading):\n        return []\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    for name in ("m", "mine"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("name", ["mine.py:Mine", "mine.py", "./mine.py", "mine:Mine"])
def test_the_ways_to_name_a_class(tmp_path, name):
    (tmp_path / "mine.py").write_bytes(("\ufeff" + MINE.replace("\n", "\r\n")).encode())
    assert EXPLORER.find(name).__name__ == "Mine"


def test_an_installed_package_adds_a_name(tmp_path):
    (tmp_path / "lab_mice.py").write_text(MINE)
    (info := tmp_path / "lab_mice-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: lab-mice\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[micromouse.explorers]\nours = lab_mice:Mine\n")
    sys.path.append(str(tmp_path))
    assert EXPLORER.find("ours").__name__ == "Mine"
    with pytest.raises(InputError, match=r"not one of fastest, .*tarry, .*ours"):
        EXPLORER.find("theirs")


def test_arguments_are_bound(tmp_path):
    (tmp_path / "m (1).py").write_text(MINE + "    def __init__(self, **given): self.given = given")
    made = EXPLORER.find("m (1).py:Mine(gain=-2.5, file='a:b.py', on=True, at=(1, 2))")()
    assert made.given == {"gain": -2.5, "file": "a:b.py", "on": True, "at": (1, 2)}
    assert EXPLORER.find("m (1).py(gain=1)")().given == {"gain": 1}


@pytest.mark.parametrize("name", ["m.py", "./m.py:Mine", "os:getpid", "mms:touch x", "flood(a=1)"])
def test_a_request_may_name_only_what_the_node_was_given(tmp_path, name):
    (tmp_path / "m.py").write_text(MINE)
    EXPLORER.vet(name, own=name)
    EXPLORER.vet("flood", own=name)
    with pytest.raises(InputError, match="a request cannot name"):
        EXPLORER.vet(name, own="fastest")


def test_a_files_sources_are_what_it_imports_or_names(tmp_path):
    (tmp_path / "tools").mkdir()
    texts = {"m.py": "import os, tools.a\nopen('q.npy')", "tools/a.py": "from . import b"}
    for name in [*texts, "tools/b.py", "q.npy", "other.py"]:
        (tmp_path / name).write_text(texts.get(name, ""))
    found = {str(path.relative_to(tmp_path)) for path in sources(tmp_path / "m.py")}
    assert found == {*texts, "tools/b.py", "q.npy"}


@pytest.mark.parametrize(
    ("point", "name", "text", "cause"),
    [
        (EXPLORER, "absent.py:Mine", "", "there is no file absent.py"),
        (EXPLORER, "m.py:Min", MINE, "there is no Min in m.py; its explorers: Mine"),
        (EXPLORER, "m.py", MINE + MINE.replace("Mine", "Old"), "add :Mine or :Old"),
        (EXPLORER, "m.py", "", "needs a class with next_cells"),
        (EXPLORER, "m.py", "\nif x = 1:", r"SyntaxError.*\(m.py, line 2\)"),
        (EXPLORER, "m.py", "import absent", "No module named 'absent'"),
        (EXPLORER, "absent.module:Mine", "", "No module named 'absent'"),
        (EXPLORER, "m.py", "while True: pass", "did not return within 0.3 s"),
        (EXPLORER, "m.py:Mine(2)", MINE, "write the arguments"),
        (EXPLORER, "m.py(a=open('x'))", MINE, "write the arguments"),
        (EXPLORER, "m.py(a=1)(b=2)", MINE, "write the arguments"),
        (EXPLORER, "flood(a=1)", "", "takes no arguments"),
        (MAPPER, "m.py:Mine", MINE, "has no method move"),
        (PLANNER, "m.py:Mine", MINE, "has no method __call__"),
    ],
)
def test_a_name_that_cannot_be_loaded(tmp_path, monkeypatch, point, name, text, cause):
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "0.3" if "while" in text else "")
    (tmp_path / "m.py").write_text(text)
    with pytest.raises(InputError, match=cause):
        point.find(name)
