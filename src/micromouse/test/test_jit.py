"""A kernel is compiled anew when any file that it could have baked in is edited."""

import pytest

from micromouse import jit


@pytest.mark.parametrize(
    "statement",
    [
        "from micromouse.room.middle import DEPTH",
        "from micromouse.room import middle",
        "from micromouse.room import (\n    other,\n    middle as m,\n)",
        "import micromouse.room.middle",
        "from .room import middle",
    ],
)
def test_every_form_of_import_is_followed(tmp_path, monkeypatch, statement):
    def digest(depth):
        package = tmp_path / str(depth) / "micromouse"
        (package / "room").mkdir(parents=True)
        (package / "top.py").write_text(statement)
        (package / "room/middle.py").write_text("from ..deep import DEPTH")
        (package / "deep.py").write_text(f"import micromouse.top\nDEPTH = {int(depth)}")
        monkeypatch.setattr(jit, "_PACKAGE", package)
        return jit._digest(package / "top.py")

    assert digest(1) == digest(1.0) != digest(2)
