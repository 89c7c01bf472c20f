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


def at(x, y, frame="map", yaw=0.0):
    return convert.pose_message(convert.header(0.0, frame), x, y, yaw)


def start_planner(ros, correction_ahead=0.0):
    """An empty room of 2 m by 2 m in a namespace. TF has the robot at (1.0, 0.7), facing north."""
    pytest.importorskip("tf2_ros")
    ros.start("planner", "red", warm_up_grids=False)
    room = OccupancyGrid(np.zeros((40, 40), np.int8), 0.05)
    maps = ros.node.create_publisher(msg.OccupancyGrid, "red/map", LATCHED)
    maps.publish(convert.grid_message(convert.header(0.0, "map"), room))
    tf = ros.node.create_publisher(TFMessage, "red/tf", 100)
    corrected = convert.header(5.0 + correction_ahead, "map")
    links = [
        convert.transform_message(corrected, "odom", 1.0, 0.5, math.pi / 2),
        convert.transform_message(convert.header(5.0, "odom"), "base_link", 0.2, 0.0, 0.0),
    ]
    ros.node.create_timer(0.05, lambda: tf.publish(TFMessage(transforms=links)))
    return maps


@pytest.fixture
def beside_slam(ros):
    """Gives the publisher of the map."""
    maps = start_planner(ros)
    ros.wait_until(lambda: plan(ros, at(1, 1)).outcome == Plan.Response.SUCCESS, "a map and TF")
    return maps


def plan(ros, goal, start=None):
    given = {"use_start": True, "start": start} if start else {}
    return ros.call(Plan, "red/planner/plan", planner="astar", goal=goal, **given)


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


def test_the_first_plan_succeeds_though_the_correction_is_dated_ahead(ros):
    """As AMCL's is. Here the odometry never catches up, so that waiting would not do."""
    start_planner(ros, correction_ahead=1.0)
    ros.wait_until(lambda: plan(ros, at(1, 1), at(9, 9)).outcome != Plan.Response.NO_MAP, "a map")
    assert ends(plan(ros, at(1.5, 1.5)).path) == pytest.approx([1.0, 0.7, 1.5, 1.5], abs=1e-3)


def places(path):
    return np.array([convert.read_pose(each.pose) for each in path.poses])


def test_compute_path_through_poses(ros, beside_slam):
    action = pytest.importorskip("nav2_msgs.action").ComputePathThroughPoses

    def compute(*goals):
        wanted = action.Goal().goals  # a message from Kilted on
        wanted = list(goals) if isinstance(wanted, list) else type(wanted)(goals=list(goals))
        goal = ros.send_goal(action, "red/compute_path_through_poses", goals=wanted)
        return ros.result(goal.get_result_async()).result

    path = places(compute(at(0.3, 1.6), at(1.5, 1.5, yaw=3.0)).path)
    assert np.hypot(*(path[:, :2] - (0.3, 1.6)).T).min() < 1e-3
    assert np.hypot(*np.diff(path[:, :2], axis=0).T).max() < 0.1
    assert path[-1] == pytest.approx([1.5, 1.5, 3.0], abs=1e-3)
    refusal = compute(at(1, 1), at(9, 9))
    assert refusal.error_code == refusal.GOAL_OUTSIDE_MAP and "goal 2 of 2" in refusal.error_msg
    assert compute().error_code == refusal.NO_VIAPOINTS_GIVEN


def test_a_goal_is_reached_with_its_yaw_and_by_its_viapoints(ros, beside_slam):
    action = pytest.importorskip("nav2_msgs.action").ComputePathToPose
    via = {"viapoints": [at(0.3, 1.6)]} if hasattr(action.Goal, "viapoints") else {}  # Lyrical's
    goal = ros.send_goal(action, "red/compute_path_to_pose", goal=at(1.5, 1.5, yaw=3.0), **via)
    path = places(ros.result(goal.get_result_async()).result.path)
    assert path[-1] == pytest.approx([1.5, 1.5, 3.0], abs=1e-3)
    assert (np.hypot(*(path[:, :2] - (0.3, 1.6)).T).min() < 1e-3) == bool(via)


def test_a_path_is_valid_until_an_obstacle_is_mapped_on_it(ros, beside_slam):
    services = pytest.importorskip("nav2_msgs.srv")
    path = plan(ros, at(1.0, 1.8)).path

    def validity(path):
        return ros.call(services.IsPathValid, "red/is_path_valid", path=path)

    ros.call(services.ClearEntireCostmap, "red/global_costmap/clear_entirely_global_costmap")
    assert validity(path).is_valid and not validity(msg.Path()).is_valid
    room = np.zeros((40, 40), np.int8)
    room[25] = 100  # from y = 1.25 to 1.3
    beside_slam.publish(convert.grid_message(path.header, OccupancyGrid(room, 0.05)))
    ros.wait_until(lambda: not validity(path).is_valid, "the new map")
    blocked = places(path)[list(validity(path).invalid_pose_indices)]
    assert len(blocked) and (abs(blocked[:, 1] - 1.275) < 0.08).all()
