"""A whole contest in real Gazebo: the processes of gazebo.launch.py, with the stand-in bridge."""

import contextlib
import os
import sys
from pathlib import Path

import numpy as np
import yaml
from ament_index_python.packages import get_package_share_directory
from micromouse_msgs.msg import RaceStatus

from micromouse.contest.stopwatch import Stopwatch
from micromouse.maze.formats import load_maze
from micromouse.robot.reader import load_robot
from micromouse.ros.node import LATCHED
from micromouse.sim.gazebo.model import physics_step
from micromouse.sim.gazebo.world import world_sdf
from micromouse.trajectory.trajectory import Trajectory
from micromouse_testing import real_gazebo
from micromouse_testing.ros_harness import PATIENCE

TABLE = Path(get_package_share_directory("micromouse"), "config", "bridge.yaml")
_LOOP = 0.05  # s; a paused Gazebo keeps going round its loop, which had better be slowly


@contextlib.contextmanager
def simulation(
    ros, maze_name, robot_name, ir="gpu_lidar", namespace="", patience=120.0, **parameters
):
    """Start everything in lock step, and give the nodes by name. The trace is `truth.csv`."""
    robot = load_robot(robot_name)
    maze, world = load_maze(maze_name), ros.folder / "maze.sdf"
    pace = physics_step(robot) / _LOOP
    lidars = ir == "gpu_lidar"
    world.write_text(
        world_sdf(maze, robot, namespace=namespace, lidars=lidars, real_time_factor=pace)
    )
    parameters |= {"use_sim_time": True, "hold_clock": PATIENCE}
    with real_gazebo.server(world):
        start_bridge(ros, namespace, robot=robot_name, lock_step=True, patience=patience)
        trace = str(ros.folder / "truth.csv")
        base = ros.start("gazebo", namespace, robot=robot_name, maze=maze_name, ir=ir, trace=trace)
        stack = ros.start_stack(maze, namespace, robot=robot_name, **parameters)
        yield stack | {"gazebo": base}


def start_bridge(ros, namespace="", **parameters):
    parameters |= {"config_file": str(TABLE), "expand_gz_topic_names": True}
    file = ros.folder / "bridge.yaml"
    file.write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
    program = [sys.executable, Path(__file__).with_name("stand_in_bridge.py")]
    command = [*program, "--ros-args", "--params-file", file, "-r", f"__ns:=/{namespace}"]
    return ros.run("bridge", command, PYTHONPATH=os.pathsep.join(sys.path))


def final_status(ros, topic="race/status"):
    """Wait for as long as the race goes on, and give its last RaceStatus."""
    statuses = ros.listen(RaceStatus, topic, LATCHED)
    while not (statuses and statuses[-1].elapsed > 0 and not statuses[-1].running):
        heard = len(statuses)
        ros.wait_until(lambda heard=heard: len(statuses) > heard, "news of the race")
    return statuses[-1]


def true_path(ros):
    lines = (ros.folder / "truth.csv").read_text().splitlines()
    return Trajectory(np.loadtxt(lines[1:-1], delimiter=",", ndmin=2))


def timed(path, maze, robot):
    """A timekeeper's figures for a search and one speed run."""
    watch = Stopwatch(maze, robot.cell)
    at_start = np.flatnonzero(np.all(path.table[:, 1:3] // robot.cell == maze.start, axis=1))
    moving = np.abs(path.v) + np.abs(path.w) * robot.track > robot.speed / 1000
    watch.start(path.t[np.argmax(moving & (path.t > 0.05))])
    for row, (t, x, y) in enumerate(path.table[:, :3].tolist()):
        watch.searching = row <= at_start[-1]
        watch.watch(t, x, y)
    return watch
