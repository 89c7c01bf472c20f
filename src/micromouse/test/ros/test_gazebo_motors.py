"""A description's motors in real Gazebo."""

from dataclasses import replace

import numpy as np
import pytest

from micromouse.maze.walls import OPEN, Maze
from micromouse.robot.reader import load_robot
from micromouse_testing.real_gazebo import paused_world

pytestmark = [pytest.mark.gazebo, pytest.mark.usefixtures("gazebo")]
CLUB = load_robot("club")


@pytest.mark.parametrize(("stall_accel", "top"), [(2.0, 0.6), (3.0, 0.3)])
def test_a_launch_follows_the_motors_exponential(tmp_path, stall_accel, top):
    robot = replace(CLUB, stall_force=stall_accel * CLUB.mass, no_load_speed=top)
    with paused_world(tmp_path, Maze.filled(1, 7, OPEN), robot, lidars=False) as world:
        world.drive(1.5, 0.0)
        world.run(0.8)
    t, _, y, _ = np.array(world.truth).T
    exact = top * (1 - np.exp(-stall_accel / top * (t[1:] - 0.02)))  # a command takes a tick or two
    assert (np.diff(y) / np.diff(t))[5:] == pytest.approx(exact[5:], abs=0.06 * top)
