"""The whole stack in real Gazebo, judged on Gazebo's true pose."""

import signal

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from micromouse_msgs.msg import RaceStatus
from nav_msgs.msg import Odometry

from micromouse import load_maze, load_robot
from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED
from micromouse.sim.contest_run import ContestRun
from micromouse.trajectory.check import least_gap
from micromouse_testing import real_gazebo
from micromouse_testing.gazebo_race import final_status, simulation, timed, true_path

pytestmark = pytest.mark.gazebo
CLUB = load_robot("club")
MAZE = """\
o---o---o---o
|     G     |
o   o---o---o
|       |   |
o   o---o   o
| S |       |
o---o---o---o
"""


@pytest.fixture
def maze_file(tmp_path):
    (tmp_path / "maze.txt").write_text(MAZE)
    return str(tmp_path / "maze.txt")


def test_search_return_and_speed_run_with_rendered_sensors(gazebo, ros, maze_file):
    with simulation(ros, maze_file, "club", autostart=True, rules="practice"):
        status = final_status(ros)
    assert status.finished, status.message
    maze, path = load_maze(maze_file), true_path(ros)
    assert least_gap(path, maze, CLUB) > 0.002
    _, speed_run = timed(path, maze, CLUB).runs
    embedded = ContestRun(maze, CLUB, rules="practice").run()
    assert speed_run.time == pytest.approx(embedded.best_run_s, rel=0.1)


@pytest.mark.slow
def test_a_reset_ends_the_race_and_the_robot_stops_when_motion_dies(gazebo, ros, maze_file):
    statuses = ros.listen(RaceStatus, "one/race/status", LATCHED)
    odometry = ros.listen(Odometry, "one/odom")
    goals = ros.node.create_publisher(PoseStamped, "one/goal_pose", 1)

    def speed():
        return odometry[-1].twist.twist.linear.x if odometry else 0.0

    def now():
        return convert.seconds(odometry[-1].header.stamp)

    with simulation(
        ros, maze_file, "club", "raycast", "one", patience=10.0, autostart=True
    ) as nodes:
        ros.wait_until(lambda: speed() > 0.2, "the robot to set off")
        world = real_gazebo.transport_node()
        reset = real_gazebo.message_type("WorldControl")(pause=True, reset={"all": True})
        # Gazebo drops a reset if the bridge asks for a step in the same turn of its loop.
        asked = 0.0
        while now() >= asked:
            asked = now()
            real_gazebo.ask_world(world, "control", reset)
            ros.wait_until(lambda asked=asked: not asked <= now() < asked + 0.1, "the reset")
        ros.wait_until(lambda: statuses and not statuses[-1].running, "the race to end")
        assert "clock" in statuses[-1].message

        goals.publish(convert.pose_message(convert.header(0.0, "map"), 0.09, 0.45, 0.0))
        ros.wait_until(lambda: speed() > 0.1, "the robot to set off again")
        nodes["motion"].signal(signal.SIGKILL)
        ros.wait_for_report("one/gazebo", "motors are stopped")
        ros.wait_until(lambda: abs(speed()) < 1e-4, "the robot to stop")
    path = true_path(ros)
    assert np.hypot(*(path.table[-1, 1:3] - 0.09)) < 0.1
    assert least_gap(path, load_maze(maze_file), CLUB) > 0.002
