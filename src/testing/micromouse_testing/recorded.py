"""Races to test recordings on."""

import math
from typing import NamedTuple

from micromouse import load_maze, load_robot
from micromouse.recording.collector import Collector
from micromouse.recording.recorder import recording
from micromouse.recording.recording import Recording
from micromouse.recording.setup import Setup
from micromouse.sim.contest_run import ContestRun


class Raced(NamedTuple):
    contest: ContestRun
    recording: Recording  #: as it was collected in memory


def record(folder=None, maze="small-1", robot="club", meddle=None, **options):
    """Race, calling `meddle(contest)` in each cell, and write a bag if there is a folder."""
    robot = load_robot(robot) if isinstance(robot, str) else robot
    setup = Setup(robot, maze, load_maze(maze, robot), "seed 0")
    contest, collector = ContestRun(setup.true_maze, robot, record=True, **options), Collector()
    with recording(contest, setup, folder, collector):
        contest.run(lambda race: meddle and meddle(contest))
    return Raced(contest, collector.finish(setup))


def shove(contest):
    """Once it is out of the start, put the robot against the maze's west wall."""
    simulator, robot = contest.simulator, contest.stack.robot
    if contest.timekeeper.cell == (0, 1):
        simulator.place((robot.width / 2, simulator.pose[1] + robot.cell / 2, math.pi / 2))


def swerve(contest):
    """Once it is under way, drive it into the maze's west wall whatever the stack commands."""
    simulator, step = contest.simulator, type(contest.simulator).step
    if contest.timekeeper.cell == (0, 1):
        simulator.step = lambda v, w: step(simulator, max(v, 0.6), 6.0)


def stop(contest):
    if contest.timekeeper.cell == (0, 1):
        contest.stack.stop()
