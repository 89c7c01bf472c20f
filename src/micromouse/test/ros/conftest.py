"""Everything in this folder needs real ROS and the built workspace."""

import os
import uuid
from importlib.util import find_spec

import pytest

from micromouse_testing.required import (  # noqa: F401
    pytest_make_collect_report,
    pytest_runtest_makereport,
)

# With ROS's own packages, an int in a float field aborts the process; other builds let it pass.
os.environ.setdefault("ROS_PYTHON_CHECK_FIELDS", "1")

MISSING = [name for name in ("rclpy", "micromouse_msgs") if not find_spec(name)]


class NeedsRos(pytest.Module):
    def collect(self):
        if MISSING:
            reason = f"{self.path.name} needs ROS 2 and the built workspace: no {MISSING[0]}"
            if os.environ.get("MICROMOUSE_REQUIRE_ROS"):
                pytest.fail(reason, pytrace=False)
            pytest.skip(reason)
        self.add_marker(pytest.mark.ros)
        return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    return NeedsRos.from_parent(parent, path=module_path)


@pytest.fixture
def ros(tmp_path):
    """A ROS domain of the test's own."""
    from micromouse_testing.ros_harness import Ros

    with Ros(tmp_path) as domain:
        yield domain


@pytest.fixture
def gazebo(monkeypatch):
    """Gazebo's traffic stays on this machine, and apart from any other test's."""
    from micromouse_testing import real_gazebo

    if not real_gazebo.release():
        pytest.skip("needs Gazebo and its Python bindings")
    monkeypatch.setenv("GZ_IP", "127.0.0.1")
    monkeypatch.setenv("GZ_PARTITION", f"test-{uuid.uuid4()}")
