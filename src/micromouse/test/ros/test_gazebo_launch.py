"""The launch files that need neither the bridge nor RViz to get this far."""

import re
import shutil

import pytest
from nav_msgs.msg import Path

from micromouse.ros.node import LATCHED

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs launch and ros2cli")
LAUNCH = ["ros2", "launch", "-n", "micromouse"]


@pytest.mark.parametrize("argument", ["ir:=sonar", "real_time_factor:=0"])
def test_a_bad_argument_is_named_before_gazebo_starts(ros, argument):
    process = ros.run("launch", [*LAUNCH, "gazebo.launch.py", argument])
    process.may_exit = True
    ros.wait_until(lambda: process.status is not None, "exit")
    name, value = argument.split(":=")
    assert process.status == 1 and "process started" not in process.log
    assert re.search(rf"\b{name}\b", process.log) and value in process.log


def test_plan_launch_shows_a_path_with_no_robot(ros):
    ros.run("launch", [*LAUNCH, "plan.launch.py", "maze:=small-1", "goal:=0,4", "headless:=true"])
    paths = ros.listen(Path, "planner/astar/path", LATCHED)
    end = ros.wait_until(lambda: paths)[-1].poses[-1].pose.position
    assert (end.x // 0.18, end.y // 0.18) == (0, 4)
