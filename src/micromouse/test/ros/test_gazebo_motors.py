"""A description's motors in real Gazebo."""

import math
from dataclasses import replace

import numpy as np
import pytest

from micromouse.maze.walls import OPEN, Maze
from micromouse.robot.reader import load_robot
from micromouse_testing.real_gazebo import paused_world

pytestmark = [pytest.mark.gazebo, pytest.mark.usefixtures("gazebo")]
CLUB = load_robot("club")


def test_a_launch_follows_the_motors_exponential(tmp_path):
    robot = replace(CLUB, stall_force=2 * CLUB.mass, no_load_speed=0.6)
    with paused_world(tmp_path, Maze.filled(1, 7, OPEN), robot, lidars=False) as world:
        world.drive(1.5, 0.0)
        world.run(1.0)
    _, _, y, _ = np.array(world.truth).T
    exact = 0.6 * (1 - 0.3 * (1 - math.exp(-1 / 0.3)))
    assert y[-1] - y[0] == pytest.approx(exact, rel=0.05)
