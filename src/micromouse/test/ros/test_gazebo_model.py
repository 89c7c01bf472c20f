"""The generated world and robot in real Gazebo, with no node in between."""

import math
import time
from dataclasses import replace

import numpy as np
import pytest

from micromouse.maze.walls import OPEN, Maze
from micromouse.robot.description import Kind
from micromouse.robot.reader import load_robot
from micromouse.sim.conditions import named_conditions
from micromouse.sim.gazebo.scans import Scans
from micromouse.sim.ir import IrSensors
from micromouse_testing.real_gazebo import paused_world, planar

pytestmark = [pytest.mark.gazebo, pytest.mark.usefixtures("gazebo")]
CLUB = load_robot("club")


def test_a_parked_robot_reads_as_in_the_embedded_simulator_and_stays_put(tmp_path):
    maze, scans = Maze.filled(3, 3, OPEN), {}
    poses = [(0.091, 0.071, math.pi), (0.315, 0.115, math.pi), (0.1, 0.09, 2.4), (0.27, 0.25, 0.6)]
    with paused_world(tmp_path, maze, CLUB) as world:
        world.listen("ir", "LaserScan", lambda scan: scans.update({scan.frame: list(scan.ranges)}))
        while len(scans) < len(CLUB.sensors):  # the renderer starts in its own time
            world.run(0.02)
            time.sleep(0.2)
        for pose in poses:
            world.place(*pose)
            world.run(0.1)
            first = len(world.truth)
            world.run(0.2)
            creep = np.ptp(np.array(world.truth[first:])[:, 1:3], axis=0).max()
            assert creep < 0.001 * 0.2 / 120  # the rate that makes 1 mm in two minutes
            for kind in Kind:
                robot = replace(CLUB, sensors=tuple(replace(s, kind=kind) for s in CLUB.sensors))
                rendered = Scans(robot, conditions=named_conditions("ideal"))
                read = [
                    rendered.reading(number, scans[f"mouse::base_link::ir_{sensor.name}"])
                    for number, sensor in enumerate(robot.sensors)
                ]
                cast = IrSensors(maze, robot, "ideal")
                cast.read(0.0, pose)
                errors = np.abs(np.minimum(read, 0.3) / np.minimum(cast.ranges, 0.3) - 1)
                # A pixel may put one ray on the other side of a post's edge.
                assert np.median(errors) < 0.005 and errors.max() < 0.12, (pose, kind)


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


def test_round_corners_let_a_body_spin_where_its_rectangle_could_not(tmp_path):
    robot = load_robot("raspimouse")
    start = robot.wall / 2 + robot.spin_radius + 0.002, robot.cell / 2, 0
    with paused_world(tmp_path, Maze.filled(3, 3, OPEN), robot, lidars=False, pose=start) as world:
        world.drive(0.0, 3.0)
        world.run(0.6)
    _, x, y, yaw = world.truth[-1]
    assert (x, y) == pytest.approx(start[:2], abs=0.001)
    assert yaw > 1.5
