"""The planner, on maps that anybody publishes."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from micromouse_msgs.srv import Plan, PlanLeg
from nav_msgs import msg
from nav_msgs.srv import GetPlan
from visualization_msgs.msg import MarkerArray

from micromouse import load_maze, load_robot
from micromouse.maze.grid import OccupancyGrid, to_grid
from micromouse.planning.catalogue import PLANNERS
from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED
from micromouse.ros.nodes.planner import PlannerNode
from micromouse.trajectory.check import faults

ROBOT, Outcome = load_robot("club"), Plan.Response


def at(x, y, yaw=0.0, frame="map"):
    return convert.pose_message(convert.header(0.0, frame), x, y, yaw)


def room():
    """2 m by 1 m from (-1, 0), with a partition, a shut cupboard and an unseen corner."""
    data = np.zeros((20, 40), np.int8)
    data[:12, 20] = data[13, 31:] = data[13:, 31] = 100
    data[:3, 37:] = -1
    return OccupancyGrid(data, 0.05, (-1.0, 0.0, 0.0))


def plan(ros, start, goal, planner="astar", **fields):
    fields |= {"use_start": True, "start": start} if start else {}
    return ros.call(Plan, "planner/plan", planner=planner, goal=goal, **fields)


def give(ros, grid, qos=LATCHED):
    publisher = ros.node.create_publisher(msg.OccupancyGrid, "map", qos)
    message = convert.grid_message(convert.header(0.0, "map"), grid)

    def taken():
        publisher.publish(message)
        return plan(ros, at(-9, -9), at(0, 0)).outcome != Outcome.NO_MAP

    ros.wait_until(taken, "the map to arrive")
    return publisher


def end_of(path):
    return convert.read_pose(path.poses[-1].pose)[:2]


@pytest.mark.parametrize("qos", [LATCHED, 1], ids=["latched", "not latched"])
def test_the_three_services_plan_on_a_room(ros, qos):
    ros.host(PlannerNode)
    give(ros, room(), qos)
    for name in ("flood_fill", "astar", "fastest"):
        path = ros.call(GetPlan, f"planner/{name}", start=at(-0.7, 0.2), goal=at(0.5, 0.2)).plan
        assert end_of(path) == pytest.approx((0.5, 0.2), abs=1e-3) and path.header.frame_id == "map"
        assert max(pose.pose.position.y for pose in path.poses) > 0.6 + ROBOT.width / 2
        shown = ros.listen(msg.Path, f"planner/{name}/path", LATCHED)
        ros.wait_until(lambda shown=shown: shown and shown[-1].poses, "the latched path")
        assert [p.pose for p in shown[-1].poses] == [p.pose for p in path.poses]


def test_a_body_and_limits_are_enough(ros, tmp_path):
    limits = "speed: 0.2, accel: 1, lateral: 1, yaw_rate: 2, yaw_accel: 3"
    (tmp_path / "disc.yaml").write_text(
        f"{{front: 0.1, rear: 0.1, width: 0.2, margin: 0, {limits}}}"
    )
    ros.host(PlannerNode, robot=str(tmp_path / "disc.yaml"))
    shown = ros.listen(MarkerArray, "markers/speed", LATCHED)
    give(ros, room())
    answer = plan(ros, at(-0.7, 0.2), at(0.4, 0.2), "fastest")
    assert answer.outcome == Outcome.SUCCESS and answer.driving_time > answer.length / 0.2
    ros.wait_until(lambda: shown and shown[-1].markers[-1].points, "the line")


def test_each_failure_has_its_own_outcome(ros):
    ros.host(PlannerNode)
    here, there = at(-0.7, 0.2), at(0.5, 0.2)
    assert plan(ros, here, there).outcome == Outcome.NO_MAP
    maps = give(ros, room())
    for start, goal, outcome in [
        (here, here, Outcome.SUCCESS),
        (None, there, Outcome.NO_POSE),
        (here, at(0.5, 0.2, frame="odom"), Outcome.WRONG_FRAME),
        (at(5, 5), there, Outcome.START_OFF_MAP),
        (here, at(5, 5), Outcome.GOAL_OFF_MAP),
        (at(0.02, 0.2), there, Outcome.START_BLOCKED),
        (here, at(0.02, 0.2), Outcome.GOAL_BLOCKED),
        (here, at(0.95, 0.05), Outcome.GOAL_BLOCKED),
        (here, at(0.8, 0.85), Outcome.NO_ROUTE),
        (here, at(math.nan, 0), Outcome.INVALID),
    ]:
        answer = plan(ros, start, goal)
        assert answer.outcome == outcome and answer.message
        assert bool(answer.path.poses) == (outcome == Outcome.SUCCESS)
    assert plan(ros, here, there, "psychic").outcome == Outcome.UNKNOWN_PLANNER

    assert not ros.call(GetPlan, "planner/astar", start=here, goal=at(0.02, 0.2)).plan.poses
    ros.wait_for_report("planner", "is inside an obstacle")
    near = ros.call(GetPlan, "planner/astar", start=here, goal=at(0.02, 0.2), tolerance=0.2).plan
    assert math.dist(end_of(near), (0.02, 0.2)) <= 0.2

    poses = ros.node.create_publisher(PoseStamped, "pose", 1)
    ros.wait_until(lambda: poses.publish(here) or plan(ros, None, there).path.poses, "the pose")

    broken = convert.grid_message(here.header, room())
    broken.info.width += 1
    maps.publish(broken)
    ros.wait_for_report("planner", "41x20 map came with 800 values")
    assert plan(ros, here, there).outcome == Outcome.INVALID  # and not a route on the old one


def test_a_click_that_cannot_be_planned_to_is_explained_in_rviz(ros):
    ros.host(PlannerNode)
    give(ros, room())
    refusals = ros.listen(MarkerArray, "markers/refusal")
    poses, clicks = (ros.node.create_publisher(PoseStamped, t, 1) for t in ("pose", "goal_pose"))
    ros.wait_until(lambda: poses.publish(at(-0.7, 0.2)) or plan(ros, None, at(0.5, 0.2)).length)
    clicks.publish(at(0.02, 0.2))
    text = ros.wait_until(lambda: refusals, "the reason")[0].markers[1].text
    assert "inside an obstacle" in " ".join(text.split())


def test_unknown_space_can_be_allowed(ros):
    ros.host(PlannerNode, allow_unknown=True)
    give(ros, OccupancyGrid(np.full((20, 20), -1, np.int8), 0.05))
    assert plan(ros, at(0.225, 0.225), at(0.825, 0.225)).length == pytest.approx(0.6)


def test_every_planner_can_be_chosen_on_a_maze(ros):
    ros.host(PlannerNode)
    maze = load_maze("small-1").with_ends(goals=[(1, 4)])
    give(ros, to_grid(maze, ROBOT.cell, ROBOT.wall))
    answers = {
        name: plan(ros, at(0.09, 0.09, math.pi / 2), at(0.27, 0.81), name) for name in PLANNERS
    }
    for name, answer in answers.items():
        assert answer.outcome == Outcome.SUCCESS, f"{name}: {answer.message}"
    assert answers["bfs"].length == pytest.approx(5 * ROBOT.cell) and answers["bfs"].expanded >= 5
    assert answers["fastest"].driving_time < answers["flood"].driving_time
    assert not faults(convert.read_trajectory(answers["fastest"].trajectory), maze, ROBOT)


@pytest.mark.parametrize("goal", [(0.5, 0.2, 3.0), (-0.7, 0.2, -2.0)], ids=["far", "on the spot"])
def test_a_path_and_its_trajectory_end_at_the_goals_yaw(ros, goal):
    ros.host(PlannerNode)
    give(ros, room())
    for name in ("flood_fill", "astar", "fastest"):
        path = ros.call(GetPlan, f"planner/{name}", start=at(-0.7, 0.2), goal=at(*goal)).plan
        assert convert.read_pose(path.poses[-1].pose) == pytest.approx(goal, abs=1e-3)
    run = convert.read_trajectory(plan(ros, at(-0.7, 0.2), at(*goal), "fastest").trajectory)
    assert math.remainder(run.end_pose[2] - goal[2], math.tau) == pytest.approx(0, abs=1e-6)


def test_a_senseless_request_for_a_leg_gets_an_answer(ros):
    ros.host(PlannerNode)
    answer = ros.call(PlanLeg, "planner/leg")
    assert answer.outcome == answer.STUCK and "0x0" in answer.message
