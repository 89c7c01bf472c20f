"""Compiling, or loading from disk, what each part of the stack needs, so that none does under way.

numba compiles on one core. But its machine code goes to disk, so the parts can be compiled side by
side in other processes.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from micromouse import jit
from micromouse.maze.geometry import cell_pose
from micromouse.maze.walls import OPEN, UNKNOWN, Maze
from micromouse.robot.description import Robot
from micromouse.robot.reader import load_robot
from micromouse.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from micromouse.control.follower import Follower

# Each function imports its own part, so that a node by itself loads no other's.


def mapping(robot: Robot) -> None:
    predicting(robot)
    sensing(robot)


def predicting(robot: Robot) -> None:
    from micromouse.mapping.mapper import Mapper

    Mapper(Maze.filled(2, 2, UNKNOWN), robot).move(0.0, 0.0, 0.0, 0.0, 0.0)


def sensing(robot: Robot) -> None:
    from micromouse.mapping.mapper import Mapper

    spare, count = Mapper(Maze.filled(2, 2, UNKNOWN), robot), len(robot.sensors)
    spare.sense(np.full(count, -np.inf), np.full(count, np.nan))


def following(robot: Robot) -> "Follower":
    from micromouse.control.follower import Follower

    spare = Follower(robot)
    spare.observe_pose(0.0, 0.0, 0.0, 0.0)
    spare.observe_odometry(0.0, 0.0, 0.0, 0.0)
    spare.follow(Trajectory(np.array([[0.0] * 6, [1.0] + [0.0] * 5])), 0.0)
    spare.command(0.0)
    return spare


def buffering(robot: Robot) -> None:
    """What the follower needs besides, for a base that takes horizons."""
    spare = following(robot)
    horizon = spare.horizon()
    spare.follow(Trajectory(np.array([[0.0] * 6, [2.0] + [0.0] * 5])), 0.0)
    spare.resume(horizon, 1.0)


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


def plugins() -> None:
    """What most users' code calls, so that it is loaded once and not for each race."""
    from micromouse.control.follower import Follower
    from micromouse.planning.cells.flood import flood

    flood(Maze.filled(2, 2, UNKNOWN))
    Follower(load_robot("club")).preview(0.0)


def simulating(robot: Robot) -> None:
    from micromouse.sim.simulator import Simulator

    Simulator(Maze.filled(2, 2, UNKNOWN), robot).step(0.0, 0.0)


def routing(robot: Robot) -> None:
    from micromouse.planning.alternatives import Alternatives

    alternatives = Alternatives(Maze.filled(3, 3, OPEN, goals=[(2, 2)]), robot)
    alternatives.wall_times()
    list(alternatives.routes())


def optimising(robot: Robot) -> None:
    from micromouse.planning.fastest import trajectory_along

    corner = np.array([(0, 0), (0, 1), (1, 1)])
    trajectory_along(Maze.filled(2, 2, OPEN, goals=[(1, 1)]), robot, corner)


def searching(robot: Robot) -> None:
    """As far as the goal: after that, a search needs `routing` and `optimising` too."""
    from micromouse.exploration.legs import Request, Task
    from micromouse.exploration.navigator import Navigator

    course = Maze.filled(3, 3, OPEN, goals=[(2, 2)])
    Navigator(robot).plan(
        Request(Task.SEARCH, course, *cell_pose(course.start, course.heading, robot.cell))
    )


#: What a race needs, the slowest to compile first. They are dealt out to and fro.
PARTS = (sensing, optimising, simulating, routing, following, predicting, searching, racing)


@contextmanager
def on_all_cores() -> Iterator[None]:
    """If anything has to be compiled meanwhile, first compile what a race needs in parallel."""
    jit.before_compiling.append(_compile_in_parallel)
    try:
        yield
    finally:
        jit.before_compiling.clear()


def usable_cores() -> int:
    """A container or a batch job may have far fewer than its machine."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _compile_in_parallel() -> None:
    """A helper that fails only leaves its part for this process to compile."""
    if (count := min(usable_cores(), len(PARTS))) == 1:
        return
    with ExitStack() as helpers:
        for first in range(count):
            code = f"import sys; sys.path[:] = {sys.path!r}; from micromouse import warm_up"
            helper = subprocess.Popen(
                [sys.executable, "-c", f"{code}; warm_up.compile_share({first}, {count})"],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            helpers.enter_context(helper)  # which waits for it on leaving


def compile_share(first: int, count: int) -> None:
    """The machine code is the same for every robot."""
    robot = load_robot("club")
    for part, helper in zip(PARTS, cycle([*range(count), *reversed(range(count))])):
        if helper == first:
            part(robot)


def real_race(robot: Robot) -> None:
    """A simulator waits for a kernel to load, and a real robot does not."""
    from micromouse.exploration.navigator import Navigator

    for part in (mapping, buffering, racing):
        part(robot)
    Navigator(robot).warm_up()


def everything() -> None:
    """`ros2 run micromouse precompile`"""
    from micromouse.exploration.navigator import Navigator

    if not jit.numba:
        raise SystemExit("error: there is nothing to compile without numba: see docs/ros.md")
    robot = load_robot("club")
    with on_all_cores():
        compile_share(0, 1)
    Navigator(robot).warm_up()
    buffering(robot)
    planning(robot, on_grids=False)
    planning(robot, on_grids=True)
    print("compiled: the nodes will start without waiting")
