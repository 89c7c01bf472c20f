"""What a user does with sim.launch.py. Run under launch_testing, and on plain processes."""

import numpy as np
from micromouse_msgs.action import Race
from micromouse_msgs.msg import MotionState, RaceStatus
from nav_msgs.msg import OccupancyGrid

from micromouse import load_maze, load_robot
from micromouse.maze.grid import locate_maze
from micromouse.maze.walls import UNKNOWN
from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.trajectory import Trajectory

ROBOT = load_robot("club")
#: The start is not the corner and opens east, and the goal is one cell on the border.
DRAWING = """
o---o---o---o---o---o
|           |     G |
o---o---o   o   o---o
| S                 |
o---o---o---o---o   o
|                   |
o---o---o---o---o---o
"""


def write_maze(folder):
    file = folder / "a maze.txt"
    file.write_text(DRAWING)
    return file


def complete_a_contest(ros, maze_file):
    """The race was started by `autostart`."""
    statuses = ros.listen(RaceStatus, "race/status", LATCHED)
    ros.wait_until(lambda: statuses and not statuses[-1].running, "the contest to end")
    status = statuses[-1]
    assert status.finished, status.message
    assert len(status.run_times) == 2 and status.best_run == status.run_times[1] == status.score

    maps, maze = ros.listen(OccupancyGrid, "map", LATCHED), load_maze(maze_file)  # joining late
    ros.wait_until(lambda: maps, "the map")
    seen = locate_maze(convert.read_grid(maps[-1]), ROBOT.cell, ROBOT.wall)[0].lattice
    assert (seen == maze.lattice)[seen != UNKNOWN].all() and (seen[3, 2:8] != UNKNOWN).all()
    return status


def set_off_again(ros):
    """Return while the robot is moving fast, for the caller to interrupt it."""
    states = ros.listen(MotionState, "motion/state")
    ros.send_goal(Race, "race")
    ros.wait_until(lambda: states and states[-1].speed > 0.5 * ROBOT.speed, "speed")


def check_the_path(trace_file, maze_file, status):
    """After the interruption: the contest ended at rest in the goal, and braking was gentle."""
    trace, maze = (
        Trajectory(np.loadtxt(trace_file, delimiter=",", skiprows=1)),
        load_maze(maze_file),
    )
    assert least_gap(trace, maze, ROBOT) > 0
    # The last command takes a tick to act, and the next race waits 0.3 s before it moves.
    end = convert.seconds(status.header.stamp)
    x, y, _, _, _ = trace.at(end)
    later_x, later_y, _, v, _ = trace.at(end + 0.2)
    assert (x // ROBOT.cell, y // ROBOT.cell) in maze.goals
    assert np.hypot(later_x - x, later_y - y) < 0.0005 and abs(v) < 0.001
    assert abs(trace.v[-1]) < 0.01
    assert np.abs(np.diff(trace.v) / np.diff(trace.t)).max() < 1.3 * ROBOT.accel


LAST_WORDS = "0 contacts; last command 0 m/s, 0 rad/s"
