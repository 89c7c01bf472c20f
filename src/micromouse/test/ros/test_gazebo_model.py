"""The generated world and robot in real Gazebo, with no node in between."""

import math
import time
from collections import defaultdict

import numpy as np
import pytest

from micromouse.maze.walls import OPEN, Maze
from micromouse.robot.reader import load_robot
from micromouse.sim.gazebo.model import IR_NOISE
from micromouse_testing.real_gazebo import paused_world, planar

pytestmark = [pytest.mark.gazebo, pytest.mark.usefixtures("gazebo")]
CLUB = load_robot("club")


def test_a_parked_robot_reads_true_distances_and_stays_put(tmp_path):
    readings = defaultdict(list)
    with paused_world(tmp_path, Maze.filled(3, 3, OPEN), CLUB) as world:
        world.listen("ir", "LaserScan", lambda scan: readings[scan.frame].append(scan.ranges[0]))
        while len(readings) < len(CLUB.sensors):  # the renderer starts in its own time
            world.run(0.02)
            time.sleep(0.2)
        for gap in (0.04, 0.084, 0.264):
            # Facing west in the south row, this far from the walls ahead and on the left.
            world.place(0.006 + gap + 0.045, 0.006 + min(gap, 0.084) + 0.025, math.pi)
            world.run(0.1)
            readings.clear()
            first = len(world.truth)
            world.run(0.5)
            ahead, left = (readings[f"mouse::base_link::ir_{n}"] for n in ("front_left", "left"))
            assert len(ahead) >= 20
            assert np.mean(ahead) == pytest.approx(gap, abs=0.003)
            assert np.mean(left) == pytest.approx(min(gap, 0.084), abs=0.003)
            assert IR_NOISE / 3 < np.std(ahead) < 2 * IR_NOISE
            assert set(readings["mouse::base_link::ir_right"]) == {math.inf}
            creep = np.ptp(np.array(world.truth[first:])[:, 1:3], axis=0).max()
            assert creep < 0.001 * 0.5 / 120  # the rate that makes 1 mm in two minutes


@pytest.mark.parametrize("name", ["club", "halfsize"])
def test_the_robot_goes_where_its_wheels_say_at_the_limit_of_its_grip(tmp_path, name):
    robot = load_robot(name)
    v = robot.speed / 2
    w = robot.lateral / v
    middle = 3.5 * robot.cell
    maze = Maze.filled(7, 7, OPEN)
    maze.lattice[1:-1, 1:-1] = OPEN  # no posts
    wheels = []
    with paused_world(tmp_path, maze, robot, lidars=False, pose=(middle, middle, 0)) as world:
        world.listen("odom", "Odometry", lambda message: wheels.append(planar(message)))
        for command in (v, 0.0), (v, w), (0.0, 0.0):
            world.drive(*command)
            world.run(0.2)
        world.run(0.04)
    assert wheels[-1][3] == pytest.approx(0.2 * w, rel=0.1)
    _, x, y, yaw = world.truth[-1]
    assert (x - middle, y - middle) == pytest.approx(wheels[-1][1:3], abs=robot.cell / 60)
    assert yaw == pytest.approx(wheels[-1][3], abs=0.02)


@pytest.mark.parametrize(("gap", "passes"), [(0.002, True), (-0.002, False)])
def test_a_post_stops_the_body_and_nothing_outside_it(tmp_path, gap, passes):
    cell, post = CLUB.cell, CLUB.wall / 2
    start = cell - post - CLUB.front - 0.005, cell + post + gap + CLUB.width / 2, 0
    with paused_world(tmp_path, Maze.filled(3, 3, OPEN), CLUB, lidars=False, pose=start) as world:
        world.drive(0.3, 0.0)
        world.run(0.3)
    _, x, y, yaw = world.truth[-1]
    assert (x > cell and abs(y - start[1]) < 0.0005 and abs(yaw) < 0.005) == passes
