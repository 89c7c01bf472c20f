"""A test that has to run may not pass by being skipped."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = {
    "in a test": "def test_it(): pytest.skip('needs Gazebo')",
    "by a mark": "@pytest.mark.skip(reason='needs Gazebo')\ndef test_it(): pass",
    "a whole file": "pytest.skip('needs Gazebo', allow_module_level=True)",
}


@pytest.mark.long
@pytest.mark.parametrize(
    ("how", "allowed", "passes"),
    [
        *((how, "RViz", False) for how in TESTS),
        ("in a test", "", False),
        ("in a test", "RViz, Gazebo", True),
    ],
)
def test_only_a_skip_that_is_named_passes(tmp_path, how, allowed, passes):
    (tmp_path / "test_it.py").write_text(f"import pytest\n{TESTS[how]}\n")
    environment = os.environ | {
        "MICROMOUSE_MAY_SKIP": allowed,
        "PYTHONPATH": str(Path(__file__).parents[2] / "testing"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    command = [sys.executable, "-m", "pytest", "-p", "micromouse_testing.required"]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (run.returncode == 0) == passes
    assert ("MICROMOUSE_MAY_SKIP does not allow" in run.stdout) != passes
