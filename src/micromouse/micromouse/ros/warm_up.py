"""Compiling, or loading from disk, what each node needs, so that none does so under way."""

import numpy as np

from micromouse import jit
from micromouse.maze.walls import UNKNOWN, Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory

# Each function imports its own part, so that a node by itself loads no other's.


def mapping(robot: Robot) -> None:
    from micromouse.mapping.mapper import Mapper

    spare, count = Mapper(Maze.filled(2, 2, UNKNOWN), robot), len(robot.sensors)
    spare.move(0.0, 0.0, 0.0, 0.0, 0.0)
    spare.sense(np.full(count, -np.inf), np.full(count, np.nan))


def following(robot: Robot) -> None:
    from micromouse.control.follower import Follower

    spare = Follower(robot)
    spare.observe_pose(0.0, 0.0, 0.0, 0.0)
    spare.observe_odometry(0.0, 0.0, 0.0, 0.0)
    spare.follow(Trajectory(np.array([[0.0] * 6, [1.0] + [0.0] * 5])), 0.0)
    spare.command(0.0)


def racing(robot: Robot) -> None:
    from micromouse.contest.race import Race
    from micromouse.planning.cells.flood import flood
    from micromouse.trajectory.check import least_gap

    course = Maze.filled(2, 2, UNKNOWN)
    Race(course, robot)
    flood(course)
    least_gap(Trajectory(np.zeros((2, 6))), course, robot)


def planning(robot: Robot, on_grids: bool) -> None:
    """The three planners that have services, in mazes or on other maps."""
    from micromouse.planning import grid_planner, planners

    for planner in ("flood", "astar", "fastest") if jit.numba else ():
        (grid_planner if on_grids else planners).warm_up(robot, planner)


def simulating(robot: Robot) -> None:
    from micromouse.sim.simulator import Simulator

    Simulator(Maze.filled(2, 2, UNKNOWN), robot).step(0.0, 0.0)


def everything() -> None:
    """`ros2 run micromouse precompile`. The machine code is the same for every robot."""
    from micromouse.exploration.navigator import Navigator
    from micromouse.robot.reader import load_robot

    if not jit.numba:
        raise SystemExit("error: there is nothing to compile without numba: see docs/ros.md")
    robot = load_robot("club")
    for part in mapping, following, racing, simulating:
        part(robot)
    Navigator(robot).warm_up()
    planning(robot, on_grids=False)
    planning(robot, on_grids=True)
    print("compiled: the nodes will start without waiting")
