"""Stretches of a race's true path."""

import numpy as np

from micromouse.contest.rules import TimedRun
from micromouse.contest.stopwatch import Stopwatch
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import YAW, Trajectory

Span = tuple[float, float]  #: start and end times


def between(trace: Trajectory, start: float, end: float) -> Trajectory:
    first, last = np.searchsorted(trace.t, (start, end)).clip(max=len(trace.t) - 1)
    return Trajectory(trace.table[first : last + 1])


def timed_part(maze: Maze, robot: Robot, trace: Trajectory, run: Span) -> TimedRun | None:
    """The part of a run that the contest times, in seconds from rest. None if it fell short."""
    stopwatch = Stopwatch(maze, robot.cell)
    stopwatch.start(run[0])
    for time, x, y in between(trace, *run).table[:, :YAW].tolist():
        stopwatch.watch(time, x, y)
    return stopwatch.runs[0] if stopwatch.runs else None
