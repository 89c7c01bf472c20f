"""What the nodes say of old libraries."""

import re
from pathlib import Path

import pytest

from micromouse.ros import libraries


def test_the_least_versions_are_those_that_pip_asks_for():
    project = (Path(__file__).parents[3] / "pyproject.toml").read_text()
    asked = dict(re.findall(r'"([\w.]+)>=([\d.]+)"', project))
    assert libraries.LEAST_VERSIONS.items() <= asked.items()


@pytest.mark.parametrize(
    ("version", "is_old"),
    [("9.4.0", True), ("10.1.9", True), ("10.2.0", False), ("10.10", False), ("11.0.dev0", False)],
)
def test_an_old_library_is_named(monkeypatch, version, is_old):
    monkeypatch.setattr(libraries.metadata, "version", lambda n: version if n == "Pillow" else "99")
    warning = f"Pillow is {version}, and 10.2 or later is needed"
    assert libraries.outdated() == (warning if is_old else "")
