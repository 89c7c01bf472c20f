"""sim.launch.py under launch_testing. test_launch.py runs it."""

import os
import tempfile
import unittest
from pathlib import Path

import launch_testing
from launch.launch_description import LaunchDescription
from launch_testing.actions import ReadyToTest
from launch_testing.asserts import assertExitCodes, assertInStderr

from micromouse.ros.launching.actions import include
from micromouse_testing import ros_scenarios as scenarios
from micromouse_testing.ros_harness import Ros, new_domain


class Session:
    def __init__(self):
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        self.maze, self.trace = scenarios.write_maze(self.folder), self.folder / "trace.csv"
        self.domain = new_domain()
        self.status = None


def generate_test_description():
    session = Session()
    os.environ["ROS_DOMAIN_ID"] = str(session.domain)
    simulation = include("sim", {"maze": str(session.maze), "trace": str(session.trace)})
    return LaunchDescription([simulation, ReadyToTest()]), {"session": session}


class TestWhileRunning(unittest.TestCase):
    def test_a_contest_is_completed_and_another_begun(self, session):
        with Ros(session.folder, session.domain) as ros:
            session.status = scenarios.complete_a_contest(ros, session.maze)
            scenarios.set_off_again(ros)


@launch_testing.post_shutdown_test()
class TestAfterCtrlC(unittest.TestCase):
    def test_every_node_ends_cleanly(self, proc_info):
        assertExitCodes(proc_info)

    def test_the_robot_braked_to_rest(self, proc_output, session):
        assertInStderr(proc_output, scenarios.LAST_WORDS, "sim")
        scenarios.check_the_path(session.trace, session.maze, session.status)
