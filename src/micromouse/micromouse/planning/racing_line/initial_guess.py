"""A quick, coarse racing line along a route: enough to time it, and to start a fine one from."""

import math

import numpy as np

from micromouse.maze.geometry import wrap
from micromouse.maze.walls import Maze
from micromouse.planning.racing_line.line import ACCEL, CURVATURE, SQUARED, Line, X, Y
from micromouse.planning.racing_line.solver import ROUGH, optimise
from micromouse.planning.route.costs import diagonal_play
from micromouse.planning.route.graph import Ints
from micromouse.planning.speed_run import run_out
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.profile import speed_profile

COARSE = 2.5  #: knots to a cell


def initial_guess(maze: Maze, robot: Robot, cells: Ints, density: float = COARSE) -> Line | None:
    """From rest in the first cell, facing the second, and timed until the last is entered."""
    line = _centre_line(maze, robot, cells, density)
    return optimise(line, maze.lattice, robot, ROUGH)


def first_turn(maze: Maze, line: Line) -> float:
    """The angle to spin by in the start cell, to face along the line."""
    return wrap(line.yaw - maze.heading * math.pi / 2)


def _centre_line(maze: Maze, robot: Robot, cells: Ints, density: float) -> Line:
    """Through the middle of each opening, with the corners rounded, at a cautious speed."""
    centres = (np.vstack((cells, *run_out(maze, cells))) + 0.5) @ (1, 1j)
    corners = np.concatenate((centres[:1], (centres[1:] + centres[:-1]) / 2, centres[-1:]))
    middles = (corners[1:] + corners[:-1]) / 2
    if (overlap := -diagonal_play(robot) / robot.cell) > 0:
        # Swing wide of each post: on a quarter circle, or wider still if that is what it takes.
        share = np.clip((overlap + 0.08) * 2 * math.sqrt(2), math.sqrt(2) - 1, 0.9)
        middles += share * (centres - middles)
    corners = np.insert(corners, np.arange(1, len(corners)), middles)
    entry = 2 * (len(cells) - 1)
    distance = np.append(0, np.cumsum(np.abs(np.diff(corners))))
    timed, whole = distance[entry], distance[-1]
    finish, braking = (max(round(density * part), 2) for part in (timed, whole - timed))
    places = np.interp(
        np.arange(finish + braking + 1), (0, finish, finish + braking), (0, timed, whole)
    )
    points = np.interp(
        places[:, None] + np.linspace(-0.35, 0.35, 5) * COARSE / density, distance, corners
    ).mean(1)
    points[[0, finish, -1]] = corners[[0, entry, -1]]

    knots = np.zeros((len(points), 5))
    knots[:, X], knots[:, Y] = robot.cell * points.real, robot.cell * points.imag
    line = Line(knots, float(np.angle(centres[1] - centres[0])), finish).joined()
    knots, lengths = line.knots, line.lengths
    ceiling = np.full(len(knots), math.inf)
    ceiling[[0, -1]] = 0
    speeds = speed_profile(lengths, knots[:, CURVATURE].copy(), ceiling, Limits.of(robot))
    knots[:, SQUARED] = 0.8 * speeds**2
    # At each knot, the gentler of the accelerations on its two sides, or none at a peak or a dip.
    accels = np.diff(knots[:, SQUARED]) / (2 * lengths)
    before, after = np.append(accels[0], accels), np.append(accels, accels[-1])
    knots[:, ACCEL] = np.clip(before, np.minimum(after, 0), np.maximum(after, 0))
    return line
