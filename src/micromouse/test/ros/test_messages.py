"""Conversions, parameters and the other parts that the nodes share."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from micromouse_msgs import msg
from micromouse_msgs.srv import Plan, PlanLeg
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Imu, Range
from std_msgs.msg import Header

from micromouse import load_maze
from micromouse.errors import InputError
from micromouse.exploration import legs
from micromouse.faults import Cause
from micromouse.maze.grid import OccupancyGrid
from micromouse.pipeline.gyro import Gyro
from micromouse.planning.result import PlanStatus
from micromouse.ros.conversions import convert, packed
from micromouse.ros.conversions.course import blank_maze, course_parameters, with_ends
from micromouse.ros.conversions.legs import read_request, request_message
from micromouse.ros.nodes.sim import SimNode
from micromouse.ros.nodes.watchdog import WatchdogNode
from micromouse.trajectory.trajectory import Trajectory
from micromouse_testing.ros_rig import NODES

PARAMETERS = Path(__file__).parents[4] / "config" / "params.yaml"
HEADER = convert.header(1_800_000_000.25, "map")


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize("seed", range(5))
def test_grids_and_trajectories_come_back_the_same(seed):
    random = np.random.default_rng(seed)
    data = random.integers(-1, 101, random.integers(1, 40, 2), np.int8).T
    grid = OccupancyGrid(data, 0.012, tuple(random.uniform(-3, 3, 3)))
    back = convert.read_grid(sent(convert.grid_message(HEADER, grid)))
    assert np.array_equal(back.data, data) and back.resolution == 0.012
    assert back.origin == pytest.approx(grid.origin)

    run = Trajectory(random.random((9, 6)).cumsum(axis=0)).starting_at(1_800_000_000.0)
    back = convert.read_trajectory(sent(convert.trajectory_message(HEADER, run)))
    assert np.allclose(back.table, run.table, rtol=0, atol=1e-6)


def test_a_request_for_a_leg_comes_back_the_same():
    maze = load_maze("small-1").with_ends((4, 0), [(0, 4), (1, 4)]).unexplored()
    trail = ((4, 0), (4, 1))
    request = legs.Request(legs.Task.TRAVEL, maze, 0.1, 0.2, 3, 0.5, "flood", trail, (2, 3), 0.9)
    request = replace(request, margin=0.012, race=7)
    assert read_request(sent(request_message(request))) == request


def test_a_saved_map_comes_with_the_part_that_may_be_driven_by():
    whole = load_maze("small-1")
    for seen in whole, whole.unexplored():
        message = sent(convert.maze_message(HEADER, whole, seen))
        assert (convert.read_maze(message), convert.read_maze(message, True)) == (whole, seen)


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        (legs.Task, PlanLeg.Request),
        (Cause, msg.Fault),
        (legs.LegStatus, PlanLeg.Response),
        (PlanStatus, Plan.Response),
    ],
)
def test_the_messages_number_things_as_the_core_does(numbers, message):
    assert all(getattr(message, number.name) == number for number in numbers)


def test_broken_messages_are_named():
    with pytest.raises(InputError, match="not a 2x2 maze"):
        convert.read_maze(msg.Maze(width=2, height=2))
    with pytest.raises(InputError, match="differ in length"):
        convert.read_trajectory(msg.Trajectory(t=[0.0, 1.0]))


def test_ranges_survive_single_precision_and_both_spellings_of_no_return():
    def read(distance):
        return convert.read_range(sent(Range(min_range=0.04, max_range=0.3, range=distance)))

    assert read(1.3) == read(math.inf) == math.inf
    assert 0.04 <= read(0.04) < read(0.299) < 0.3
    assert read(0.3) == read(0.31) == math.inf


@pytest.mark.parametrize("length", range(9))
def test_packed_messages_are_read_as_rclpy_reads_them(length):
    """Frames' names of every length shift the fields that follow through every alignment."""
    x, y, yaw, v, w = np.random.default_rng(length).uniform(-3, 3, 5).tolist()
    time, header = convert.seconds(HEADER.stamp), Header(stamp=HEADER.stamp, frame_id="f" * length)
    odometry, gyro = Odometry(header=header, child_frame_id="c" * (3 * length)), Imu(header=header)
    convert.write_odometry(odometry, x, y, yaw, v, w)
    gyro.angular_velocity.z = w
    for read, message, expected in [
        (packed.read_odometry, odometry, (x, y, yaw, v, w)),
        (packed.read_pose, convert.pose_message(header, x, y, yaw), (x, y, yaw)),
        (packed.read_gyro, gyro, (w,)),
        (packed.read_range, Range(header=header, min_range=x, max_range=y, range=v), (x, y, v)),
    ]:
        stamp, *values = read(data := serialize_message(message))
        assert stamp == packed.read_stamp(data) == time and values == pytest.approx(expected)


def test_cells_as_people_type_them():
    maze = load_maze("small-1")
    for goal in ("1,2 3,4", " 1, 2; 3, 4 ", "[(1,2), (3,4)]"):
        assert with_ends(maze, "", goal).goals == ((1, 2), (3, 4))
    for goal in ("1", "1.5,2", "-1,2", "1,2,3", "9,9"):
        with pytest.raises(InputError, match="goal"):
            with_ends(maze, "", goal)


@pytest.mark.parametrize("goals", [[], [(0, 3)], [(1, 1), (1, 2), (2, 1), (2, 2)]])
def test_the_course_has_the_posts_of_the_maze_wherever_the_goal_is(goals):
    for name in ("small-1", "small-2", "classic-1"):
        maze = load_maze(name).with_ends(goals=goals)
        told = course_parameters(maze)
        assert told.pop("heading") == "north"
        assert blank_maze(**told) == maze.unexplored()
    assert blank_maze(4, 4, "", "3,0", "").lattice[::2, ::2].all()


def test_the_gyro_is_averaged_awaited_and_given_up_on():
    gyro = Gyro()
    assert not gyro.owes(1.0) and math.isnan(gyro.take(1.0))
    for time, rate in ((1.005, 1.0), (1.010, 3.0), (1.010, 9.0), (1.007, 9.0), (1.015, 5.0)):
        gyro.add(time, rate)
    assert gyro.take(1.010) == 2.0
    assert gyro.owes(1.020) and not gyro.owes(1.017) and not gyro.owes(1.030)
    assert gyro.take(1.020) == gyro.take(1.030) == 5.0
    assert math.isnan(gyro.take(1.2))


@pytest.mark.parametrize("name", [*NODES, "sim", "watchdog"])
def test_parameters_are_described_and_the_file_has_their_defaults(ros, name):
    node = ros.host((NODES | {"sim": SimNode, "watchdog": WatchdogNode})[name])
    declared = {key: given.value for key, given in node.get_parameters_by_prefix("").items()}
    for key in ("use_sim_time", "start_type_description_service"):  # rclpy's own
        declared.pop(key, None)
    assert all(node.describe_parameter(key).description for key in declared)

    sections = yaml.safe_load(PARAMETERS.read_text())
    own = sections.get(f"/**/{name}", {}).get("ros__parameters", {})
    listed = sections["/**"]["ros__parameters"] | own
    assert own.keys() <= declared.keys()
    assert all(listed[key] == declared[key] for key in listed.keys() & declared.keys())
    arguments = {"robot", "maze", "start", "goal", "autostart"}  # which launch always gives
    assert declared.keys() - listed.keys() <= arguments


def test_a_whole_number_will_do_for_a_real_one_but_text_will_not(ros):
    assert ros.host(SimNode, real_time_factor=2)._period == 0.005
    with pytest.raises(InputError, match="seed must be a whole number, not 'one'"):
        ros.host(SimNode, seed="one")
