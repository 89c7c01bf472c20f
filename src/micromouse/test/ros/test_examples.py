"""The two examples, started as the manual says, with the real ros2_control and Nav2.

They run in real time, so they need a machine that is not overloaded.
"""

import math
import shutil
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from ament_index_python.packages import get_packages_with_prefixes
from micromouse_msgs.msg import RaceStatus
from nav_msgs.msg import Odometry

from micromouse.maze.formats import load_map
from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED

EXAMPLES = Path(__file__).parents[4] / "examples"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("ros2"), reason="needs launch and ros2cli"),
]


def needs(package):
    return pytest.mark.skipif(
        package not in get_packages_with_prefixes(), reason=f"needs {package}"
    )


@needs("diff_drive_controller")
def test_a_contest_on_ros2_control(ros):
    launch = ros.run("launch", ["ros2", "launch", "-n", EXAMPLES / "ros2_control/mouse.launch.py"])
    statuses = ros.listen(RaceStatus, "mock/race/status", LATCHED)
    ros.wait_until(lambda: statuses and not statuses[-1].running, "the contest to end")
    assert statuses[-1].finished, statuses[-1].message
    assert "touches a wall" not in launch.log and "is stamped" not in launch.log


@needs("nav2_bt_navigator")
def test_nav2_drives_round_a_wall_to_a_pose(ros):
    from nav2_msgs.action import NavigateToPose

    launch = ros.run("launch", ["ros2", "launch", "-n", EXAMPLES / "nav2/navigate.launch.py"])
    ros.wait_until(lambda: "Managed nodes are active" in launch.log, "Nav2 to activate")
    odometry = ros.listen(Odometry, "odom")  # the simulated robot's is the truth
    pose = convert.pose_message(convert.header(0.0, "map"), 2.2, 0.0, 3.0)
    end = ros.result(
        ros.send_goal(NavigateToPose, "navigate_to_pose", pose=pose).get_result_async()
    )
    assert end.status == GoalStatus.STATUS_SUCCEEDED

    path = [convert.read_pose(each.pose.pose) for each in odometry]
    assert math.dist(path[-1][:2], (2.2, 0.0)) < 0.3
    assert abs(math.remainder(path[-1][2] - 3.0, math.tau)) < 0.3
    room = load_map(EXAMPLES / "nav2/room.yaml")
    assert all(room.data[room.pixel_at(place[:2])] == 0 for place in path)
