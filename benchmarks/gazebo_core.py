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

from micromouse import Maze, Robot, load_maze, load_robot
from micromouse.control.differences import Differences
from micromouse.maze.geometry import clearance
from micromouse.sim.gazebo.model import physics_step
from micromouse.sim.gazebo.scans import CONDITIONS, Scans
from micromouse.sim.simulator import Simulator

TOUCHING = 1e-4  #: m


def serve(maze_name: str, robot_name: str, lidars: bool) -> None:
    """For each command on standard input, step one control tick and print what Gazebo says."""
    from micromouse_testing import real_gazebo

    maze, robot = load_maze(maze_name), load_robot(robot_name)
    newest = {"odom": (0.0,), "imu": (0.0 if robot.gyro else math.inf, math.nan)}
    names, scans = [f"ir_{sensor.name}" for sensor in robot.sensors], {}

    def scan(message):
        number = names.index(message.frame.rpartition("::")[2])
        scans[number] = number, real_gazebo.seconds(message), list(message.ranges)

    def gyro(message):
        newest["imu"] = real_gazebo.seconds(message), message.angular_velocity.z

    # A paused Gazebo keeps going round its loop: a low real-time factor makes that cheap.
    pace = physics_step(robot) / 0.012
    with (
        tempfile.TemporaryDirectory() as folder,
        real_gazebo.paused_world(
            Path(folder), maze, robot, lidars=lidars, real_time_factor=pace
        ) as world,
    ):
        world.listen("ir", "LaserScan", scan)
        world.listen("imu", "IMU", gyro)
        world.listen("odom", "Odometry", lambda m: newest.update(odom=real_gazebo.planar(m)))
        while lidars and len(scans) < len(names):
            world.run(1 / robot.control_rate)
            time.sleep(1)
        for line in sys.stdin:
            before = world.time + 1e-6
            world.drive(*json.loads(line))
            world.run(1 / robot.control_rate)
            while min(newest["odom"][0], newest["imu"][0], world.truth[-1][0]) < before:
                time.sleep(0.004)
            fresh = [scans.pop(number) for number in list(scans)]
            said = newest["odom"], world.truth[-1], newest["imu"][1], fresh
            print("tick", json.dumps(said), flush=True)


class Gazebo(Simulator):
    """Gazebo's physics, with its rendered sensors or with the embedded simulator's."""

    def __init__(self, server: subprocess.Popen, maze: Maze, robot: Robot, lidars: bool) -> None:
        super().__init__(maze, robot, CONDITIONS)
        self._server, self._wheels, self._body = server, Differences(), Differences()
        self._lidars, self._scans = lidars, Scans(robot)
        self._outline = maze.lattice, robot.footprint
        self.step(0.0, 0.0)

    def step(self, v: float, w: float) -> None:
        print(json.dumps([v, w]), file=self._server.stdin, flush=True)
        line = next(line for line in self._server.stdout if line.startswith("tick"))
        (self.time, *wheels), (_, *pose), self.yaw_rate, scans = json.loads(line[4:])
        self.odometry = self._wheels.add(self.time, wheels)
        self.truth = self._body.add(self.time, pose)
        self.contacts += clearance(*self._outline, *self.pose, TOUCHING) < TOUCHING
        if not self._lidars:
            self._ir.read(self.time, self.pose)
        for number, stamp, rays in scans:
            self.stamps[number], self.ranges[number] = stamp, self._scans.reading(number, rays)


@click.command(help=__doc__)
@click.argument("maze_name", metavar="MAZE")
@click.option("--robot", "robot_name", default="club")
@click.option("--ir", type=click.Choice(["gpu_lidar", "raycast"]), default="gpu_lidar")
@click.option("--python", default=sys.executable, help="The command that runs Gazebo's Python.")
@click.option("--trace", type=click.Path(path_type=Path), help="For Gazebo's true path.")
@click.option("--serve", "serving", is_flag=True, hidden=True)
def main(
    maze_name: str, robot_name: str, ir: str, python: str, trace: Path | None, serving: bool
) -> None:
    if serving:
        return serve(maze_name, robot_name, ir == "gpu_lidar")
    from micromouse.sim.contest_run import ContestRun
    from micromouse.trajectory.check import least_gap

    maze, robot = load_maze(maze_name), load_robot(robot_name)
    contests = {name: ContestRun(maze, robot, record=True) for name in ("embedded", "Gazebo")}
    command = [*shlex.split(python), __file__, maze_name, "--robot", robot_name]
    command += ["--ir", ir, "--serve"]
    print("simulator  moves  search s  run s  least gap mm  wrong walls  outcome")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as gz:
        for name, contest in contests.items():
            if name == "Gazebo":
                contest.simulator = Gazebo(gz, maze, robot, ir == "gpu_lidar")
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
