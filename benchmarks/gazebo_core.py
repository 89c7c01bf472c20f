"""Race the core in real Gazebo with no ROS in between, beside the embedded simulator.

It takes a third of the computing of gazebo_races.py. Gazebo is stepped by a second process, which
may be another Python: the one that has Gazebo's bindings, with src/testing on its path.
"""

import json
import math
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from micromouse import load_maze, load_robot


def serve(maze_name: str, robot_name: str) -> None:
    """For each command on standard input, step one control tick and print the readings."""
    from micromouse.control.differences import Differences
    from micromouse.sim.gazebo.scans import Scans
    from micromouse_testing import real_gazebo

    robot, wheels, truth = load_robot(robot_name), Differences(), Differences()
    newest = {"odom": (0.0,), "imu": (0.0 if robot.gyro else math.inf, math.nan)}
    scans = {f"ir_{sensor.name}": (-math.inf, math.nan) for sensor in robot.sensors}

    maze, optics = load_maze(maze_name), Scans(robot)

    def scan(message):
        frame = message.frame.rpartition("::")[2]
        reading = optics.reading(list(scans).index(frame), list(message.ranges))
        scans[frame] = real_gazebo.seconds(message), reading

    def gyro(message):
        newest["imu"] = real_gazebo.seconds(message), message.angular_velocity.z

    # A paused Gazebo keeps going round its loop: a low real-time factor makes that cheap.
    with (
        tempfile.TemporaryDirectory() as folder,
        real_gazebo.paused_world(Path(folder), maze, robot, real_time_factor=0.2) as world,
    ):
        world.listen("ir", "LaserScan", scan)
        world.listen("imu", "IMU", gyro)
        world.listen("odom", "Odometry", lambda m: newest.update(odom=real_gazebo.planar(m)))
        while min(scans.values())[0] < 0:
            world.run(1 / robot.control_rate)
            time.sleep(1)
        for line in sys.stdin:
            before = world.time + 1e-6
            world.drive(*json.loads(line))
            world.run(1 / robot.control_rate)
            while min(newest["odom"][0], newest["imu"][0], world.truth[-1][0]) < before:
                time.sleep(0.002)
            now, *pose = newest["odom"]
            motions = wheels.add(now, pose), truth.add(now, world.truth[-1][1:])
            print(
                "tick", json.dumps([now, *motions, newest["imu"][1], [*scans.values()]]), flush=True
            )


class Gazebo:
    """What ContestRun asks of a simulator. Contacts are judged afterwards, from the true path."""

    contacts = 0

    def __init__(self, server: subprocess.Popen) -> None:
        self._server = server
        self.step(0.0, 0.0)

    def step(self, v: float, w: float) -> None:
        print(json.dumps([v, w]), file=self._server.stdin, flush=True)
        line = next(line for line in self._server.stdout if line.startswith("tick"))
        self.time, self.odometry, self.truth, self.yaw_rate, scans = json.loads(line[4:])
        self.stamps, self.ranges = np.array(scans).T.copy()


@click.command(help=__doc__)
@click.argument("maze_name", metavar="MAZE")
@click.option("--robot", "robot_name", default="club")
@click.option("--python", default=sys.executable, help="The command that runs Gazebo's Python.")
@click.option("--trace", type=click.Path(path_type=Path), help="For Gazebo's true path.")
@click.option("--serve", "serving", is_flag=True, hidden=True)
def main(maze_name: str, robot_name: str, python: str, trace: Path | None, serving: bool) -> None:
    if serving:
        return serve(maze_name, robot_name)
    from micromouse.sim.contest_run import ContestRun
    from micromouse.trajectory.check import least_gap

    maze, robot = load_maze(maze_name), load_robot(robot_name)
    contests = {name: ContestRun(maze, robot, record=True) for name in ("embedded", "Gazebo")}
    command = [*shlex.split(python), __file__, maze_name, "--robot", robot_name, "--serve"]
    print("simulator  moves  search s  run s  least gap mm  wrong walls  outcome")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as gz:
        for name, contest in contests.items():
            if name == "Gazebo":
                contest.simulator = Gazebo(gz)
            clock = contest.simulator
            result = contest.run(
                lambda _, c=clock: print(f"{c.time:.0f} s", end="\r", file=sys.stderr)
            )
            gap = 1000 * least_gap(contest.trace, maze, robot)
            print(
                f"{name:9}  {result.search_moves:5}  {result.search_s:8.2f}"
                f"  {result.best_run_s or math.nan:5.2f}  {gap:12.1f}  {result.wrong_walls:11}"
                f"  {result.message}"
            )
    if trace:
        contests["Gazebo"].trace.save_csv(trace)


if __name__ == "__main__":
    main()
