"""The generated SDF and URDF, read back as XML. test/ros has them in real Gazebo."""

import math
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from micromouse import load_maze, load_robot
from micromouse.errors import InputError
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Maze
from micromouse.robot.urdf import robot_urdf
from micromouse.sim.gazebo.model import ir_rate, physics_step
from micromouse.sim.gazebo.world import VIEW_WIDTH, overview, world_sdf

ROBOTS = [load_robot(name) for name in ("club", "racer", "halfsize", "lab")]
CLUB = ROBOTS[0]
each_robot = pytest.mark.parametrize("robot", ROBOTS, ids=lambda robot: robot.name)


def numbers(text):
    return [float(word) for word in text.split()]


def wall_boxes(sdf):
    """Rows of x, y, z and the three sides."""
    solids = ElementTree.fromstring(sdf).findall(".//model[@name='maze']//collision")
    return np.array(
        [
            numbers(solid.findtext("pose"))[:3] + numbers(solid.findtext("geometry/box/size"))
            for solid in solids
            if solid.get("name") != "ground"
        ]
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_boxes_fill_the_walls_and_posts_and_nothing_else(seed):
    random = np.random.default_rng(seed)
    shape = 2 * random.integers(1, 9, 2) + 1
    lattice = random.choice([OPEN, OPEN, WALL, UNKNOWN], shape)
    maze = Maze.from_walls(lattice, goals=[(0, 0)])
    robot = ROBOTS[seed % 4]
    boxes = wall_boxes(world_sdf(maze, robot))
    # Look just inside and just outside each face of a post, and at the middle of each cell.
    offsets = robot.wall * np.array([-0.51, -0.49, 0.49, 0.51])
    for (row, column), state in np.ndenumerate(maze.lattice):
        for dx, dy in [(d, 0) for d in offsets] + [(0, d) for d in offsets]:
            point = np.array([column, row]) * robot.cell / 2 + (dx, dy)
            inside = (np.abs(boxes[:, :2] - point) < boxes[:, 3:5] / 2).all(axis=1).any()
            if max(abs(dx), abs(dy)) < robot.wall / 2:
                assert inside == (state != OPEN)
            elif (row % 2 and not column % 2 and dx) or (column % 2 and not row % 2 and dy):
                assert not inside


def test_walls_have_contest_dimensions_and_are_merged():
    maze = load_maze("classic-1")
    boxes = wall_boxes(world_sdf(maze, CLUB))
    assert set(boxes[:, 5]) == {0.05}
    assert set(boxes[:, 3:5].min(axis=1)) == {0.012}
    assert boxes[:, 3].max() == pytest.approx(16 * 0.18 + 0.012)
    assert len(boxes) < np.count_nonzero(maze.lattice) / 4


def test_the_world_needs_no_other_file_and_renders_only_for_lidars():
    maze = load_maze("small-1")
    assert "<uri>" not in world_sdf(maze, CLUB)
    assert world_sdf(maze, CLUB).count('type="gpu_lidar"') == 6
    plain = world_sdf(maze, CLUB, lidars=False)
    assert "gpu_lidar" not in plain and "sensors-system" not in plain
    assert "imu" not in world_sdf(maze, load_robot("lab"))


@pytest.mark.parametrize("size", [(1, 1), (5, 5), (16, 16), (32, 3), (3, 32)])
def test_the_camera_sees_every_corner_in_a_wide_window(size):
    x, y, z, _, pitch, _ = overview(Maze.filled(*size, OPEN), CLUB)
    reach = math.tan(math.radians(VIEW_WIDTH / 2))
    for east in (0, size[0] * CLUB.cell):
        for north in (0, size[1] * CLUB.cell):
            ahead = (north - y) * math.cos(pitch) + z * math.sin(pitch)
            up = (north - y) * math.sin(pitch) - z * math.cos(pitch)
            assert abs(east - x) < reach * ahead and abs(up) < reach * ahead * 9 / 16


@each_robot
def test_both_descriptions_weigh_what_the_robot_does_and_could_be_built(robot):
    model = ElementTree.fromstring(world_sdf(load_maze("small-1"), robot))
    urdf = ElementTree.fromstring(robot_urdf(robot))
    assert sum(float(mass.text) for mass in model.iter("mass")) == pytest.approx(robot.mass)
    assert sum(float(mass.get("value")) for mass in urdf.iter("mass")) == pytest.approx(robot.mass)
    for inertia in urdf.iter("inertia"):
        least, middle, most = sorted(float(inertia.get(axis)) for axis in ("ixx", "iyy", "izz"))
        assert least > 0 and least + middle >= most
    children = {joint.find("child").get("link") for joint in urdf.iter("joint")}
    assert {link.get("name") for link in urdf.iter("link")} == children | {"base_link"}
    assert {f"ir_{sensor.name}" for sensor in robot.sensors} <= children


@each_robot
def test_a_control_tick_is_a_whole_number_of_steps_and_no_sensor_outruns_its_own_rate(robot):
    steps = 1 / robot.control_rate / physics_step(robot)
    assert steps == pytest.approx(round(steps))
    for sensor in robot.sensors:
        assert 1 / ir_rate(robot, sensor) >= max(sensor.period, 1 / robot.control_rate) - 1e-12


def test_the_windows_panels_are_anchored_to_the_title_of_the_scene():
    window = ElementTree.fromstring(world_sdf(load_maze("small-1"), CLUB)).find("world/gui")
    title = window.findtext("plugin[@filename='MinimalScene']/gz-gui/title")
    assert [anchors.get("target") for anchors in window.iter("anchors")] == [title, title]


def test_a_name_stays_text():
    name = 'a "<b>" & c'
    assert ElementTree.fromstring(robot_urdf(replace(CLUB, name=name))).get("name") == name


@pytest.mark.parametrize("factor", [0, -1, math.nan, math.inf])
def test_a_world_that_could_not_run_is_refused(factor):
    with pytest.raises(InputError, match="real_time_factor"):
        world_sdf(load_maze("small-1"), CLUB, real_time_factor=factor)
