"""The fastest speed run: the best few routes each get a line, and the winner is checked."""

import math
from dataclasses import replace
from itertools import islice, product

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.geometry import cell_pose, wrap
from micromouse.maze.walls import Maze
from micromouse.motion.check import faults, limit_use
from micromouse.motion.line import CURVATURE, SQUARED, Line
from micromouse.motion.line_solver import optimise
from micromouse.motion.profile import Limits, speed_profile
from micromouse.motion.trajectory import YAW, Trajectory, W
from micromouse.planning.alternatives import Alternatives
from micromouse.planning.lattice import Ints
from micromouse.planning.prices import spin
from micromouse.planning.speed_run import SpeedRun, run_out
from micromouse.planning.stop_and_turn import stop_and_turn
from micromouse.robot import Robot

ROUTES = 3
WITHIN = 1.05
ROUGH = 2.5
SPLIT = 2


def fastest_trajectory(maze: Maze, robot: Robot) -> SpeedRun | None:
    """The quickest safe run from the start to the goal, or None if there is no route.

    It starts at rest in the middle of `maze.start`, facing `maze.heading`, and ends at rest in the
    goal. Unknown walls count as present. If no optimised line passes the checks, the run stops to
    turn and its `optimised` is False. Raises InputError if not even that keeps the robot's margin.
    """
    alternatives = Alternatives(maze, robot, WITHIN)
    if alternatives.best is None:
        return None
    drafts = []
    for route in islice(alternatives.routes(), ROUTES if maze.start not in maze.goals else 0):
        line = optimise(first_line(maze, robot, route.cells), maze.lattice, robot, 0.03, 0.003)
        if line:
            drafts.append((line.time + spin(robot, _first_turn(maze, line)).duration, line, route))
    drafts.sort(key=lambda draft: draft[0])
    for (_, draft, route), extra in product(drafts, (0, 0.002, 0.006)):
        wary = replace(robot, margin=robot.margin + extra * robot.cell)
        line = optimise(draft.split(SPLIT), maze.lattice, wary, 0.005, 0.0003)
        if line is None:
            continue
        trajectory, time = _drive(maze, robot, line)
        use = limit_use(trajectory, robot)
        over = max(use["speed"] ** 2, use["yaw_rate"] ** 2, use["grip"], use["yaw_accel"])
        if over > 1.0005:
            line.knots[:, SQUARED] /= over
            trajectory, time = _drive(maze, robot, line)
        x, y, _ = trajectory.end_pose
        found = faults(trajectory, maze, robot)
        if not found and (int(x // robot.cell), int(y // robot.cell)) in maze.goals:
            return SpeedRun(trajectory.table, time, route.cells, True, route.expanded)
    run = stop_and_turn(maze, robot)
    if run and faults(run, maze, robot):
        raise InputError(f"{robot.name} cannot keep its margin of {robot.margin} m in this maze")
    return run


def first_line(maze: Maze, robot: Robot, cells: Ints) -> Line:
    """A line to start from: through the middle of each opening, with its corners rounded."""
    centres = (np.array([*cells, *run_out(maze, cells)]) + 0.5) @ (1, 1j)
    corners = np.concatenate((centres[:1], (centres[1:] + centres[:-1]) / 2, centres[-1:]))
    distance = np.append(0, np.cumsum(np.abs(np.diff(corners))))
    timed, whole = distance[len(cells) - 1], distance[-1]
    finish, braking = (max(round(ROUGH * part), 2) for part in (timed, whole - timed))
    places = np.append(
        np.linspace(0, timed, finish + 1), np.linspace(timed, whole, braking + 1)[1:]
    )
    blur = np.linspace(-0.35, 0.35, 5)
    points = np.interp(places[:, None] + blur, distance, corners).mean(axis=1)
    points[[0, finish, -1]] = corners[[0, len(cells) - 1, -1]]

    knots = np.zeros((len(points), 4))
    knots[:, 0], knots[:, 1] = robot.cell * points.real, robot.cell * points.imag
    line = Line(knots, float(np.angle(centres[1] - centres[0])), finish).joined()
    ceiling = np.full(len(knots), math.inf)
    ceiling[[0, -1]] = 0
    speeds = speed_profile(line.lengths, line.knots[:, CURVATURE].copy(), ceiling, Limits.of(robot))
    line.knots[:, SQUARED] = 0.8 * speeds**2
    return line


def _first_turn(maze: Maze, line: Line) -> float:
    return wrap(line.yaw - maze.heading * math.pi / 2)


def _drive(maze: Maze, robot: Robot, line: Line) -> tuple[Trajectory, float]:
    """Spin to face along the line and then follow it. Also returns when the goal is entered."""
    angle = _first_turn(maze, line)
    turn = spin(robot, angle)
    trajectory = line.trajectory(turn.duration)
    turned, w = turn.at(trajectory.t)
    facing = cell_pose(maze.start, maze.heading, robot.cell)[2]
    trajectory.table[:, YAW] += facing - line.yaw + np.sign(angle) * turned
    trajectory.table[:, W] += np.sign(angle) * w
    return trajectory, turn.duration + line.time
