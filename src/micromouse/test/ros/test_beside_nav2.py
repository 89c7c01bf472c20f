"""The planner on another stack's map and frames."""

import math

import numpy as np
import pytest
from micromouse_msgs.srv import Plan
from nav_msgs import msg
from tf2_msgs.msg import TFMessage

from micromouse.maze.grid import OccupancyGrid
from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED


def at(x, y, frame="map"):
    return convert.pose_message(convert.header(0.0, frame), x, y, 0.0)


@pytest.fixture
def beside_slam(ros):
    """An empty room of 2 m by 2 m in a namespace. TF has the robot at (1.0, 0.7), facing north."""
    pytest.importorskip("tf2_ros")
    ros.start("planner", "red", warm_up_grids=False)
    room = OccupancyGrid(np.zeros((40, 40), np.int8), 0.05)
    maps = ros.node.create_publisher(msg.OccupancyGrid, "red/map", LATCHED)
    maps.publish(convert.grid_message(convert.header(0.0, "map"), room))
    tf = ros.node.create_publisher(TFMessage, "red/tf", 100)
    links = [
        convert.transform_message(convert.header(5.0, "map"), "odom", 1.0, 0.5, math.pi / 2),
        convert.transform_message(convert.header(5.0, "odom"), "base_link", 0.2, 0.0, 0.0),
    ]
    ros.node.create_timer(0.05, lambda: tf.publish(TFMessage(transforms=links)))
    ros.wait_until(lambda: plan(ros, at(1, 1)).outcome == Plan.Response.SUCCESS, "a map and TF")


def plan(ros, goal):
    return ros.call(Plan, "red/planner/plan", planner="astar", goal=goal)


def ends(path):
    return [place for end in (0, -1) for place in convert.read_pose(path.poses[end].pose)[:2]]


def test_the_robot_and_the_goal_are_found_through_tf(ros, beside_slam):
    path = plan(ros, at(0.5, 0.3, "base_link")).path
    assert ends(path) == pytest.approx([1.0, 0.7, 0.7, 1.2], abs=1e-3)
    assert plan(ros, at(0.5, 0.3, "moon")).outcome == Plan.Response.WRONG_FRAME


def test_compute_path_to_pose(ros, beside_slam):
    action = pytest.importorskip("nav2_msgs.action").ComputePathToPose

    def compute(**fields):
        goal = ros.send_goal(action, "red/compute_path_to_pose", **fields)
        return ros.result(goal.get_result_async()).result

    for planner in ("", "GridBased", "flood_fill", "astar"):
        result = compute(goal=at(1.5, 1.5), planner_id=planner)
        assert result.error_code == result.NONE
        assert ends(result.path) == pytest.approx([1.0, 0.7, 1.5, 1.5], abs=1e-3)
    given = compute(goal=at(1.5, 1.5), start=at(0.3, 0.3), use_start=True)
    assert ends(given.path)[:2] == pytest.approx([0.3, 0.3], abs=1e-3)
    assert compute(goal=at(1, 1), planner_id="psychic").error_code == result.INVALID_PLANNER
    assert compute(goal=at(9, 9)).error_code == result.GOAL_OUTSIDE_MAP
