"""gazebo.launch.py, through the real ros_gz_bridge where that is installed; plan.launch.py."""

import re
import shutil
import time
import uuid

import psutil
import pytest
from ament_index_python.packages import get_packages_with_prefixes
from nav_msgs.msg import Odometry, Path
from tf2_msgs.msg import TFMessage

from micromouse import load_maze, load_robot
from micromouse.ros.node import LATCHED
from micromouse.trajectory.check import least_gap
from micromouse_testing.gazebo_race import final_status, true_path
from micromouse_testing.ros_harness import program

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs launch and ros2cli")
LAUNCH = ["ros2", "launch", "-n", "micromouse"]
MAZE = "o---o---o---o\n|         G |\no   o---o---o\n| S |       |\no---o---o---o\n"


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
    links = ros.listen(TFMessage, "tf_static", LATCHED)
    assert "map" in {link.header.frame_id for link in ros.wait_until(links.copy)[0].transforms}


@pytest.mark.gazebo
@pytest.mark.skipif(
    not (shutil.which("gz") and "ros_gz_bridge" in get_packages_with_prefixes()),
    reason="needs Gazebo and ros_gz_bridge",
)
@pytest.mark.parametrize("uncompiled", ["0", "1"], ids=["numba", "no numba"])
def test_a_contest_through_the_real_bridge_and_a_killed_launch_leaves_no_gazebo(ros, uncompiled):
    maze = ros.folder / "maze.txt"
    maze.write_text(MAZE)
    files = f"maze:={maze}", f"trace:={ros.folder}/truth.csv"
    command = [*LAUNCH, "gazebo.launch.py", *files, "headless:=true"]
    process = ros.run(
        "launch", command, GZ_PARTITION=f"test-{uuid.uuid4()}", NUMBA_DISABLE_JIT=uncompiled
    )
    odometry = ros.listen(Odometry, "odom")
    ros.wait_until(lambda: odometry and odometry[-1].twist.twist.linear.x > 0.2, "speed")
    children = psutil.Process(process.popen.pid).children()
    (stack,) = (child for child in children if str(program("stack")) in child.cmdline())
    stack.suspend()  # as on a machine that is far too busy
    resumed = time.monotonic() + 2.0
    ros.wait_until(lambda: time.monotonic() > resumed, "a while")
    stack.resume()
    ros.wait_for_report("gazebo", "Gazebo waits for the nodes")
    status = final_status(ros)
    assert status.finished and len(status.run_times) == 2, status.message
    ros.kill_and_see_its_children_end(process)
    assert least_gap(true_path(ros), load_maze(maze), load_robot("club")) > 0.002
