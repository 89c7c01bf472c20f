"""What each straight and zigzag costs a robot, in seconds. `graph` describes the table."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from micromouse.maze.geometry import Floats
from micromouse.planning.route.graph import (
    FINISH,
    MOST_DEPTH,
    OPPOSITE,
    SAME,
    SETTLED,
    START,
    ZIGZAG,
)
from micromouse.robot.description import Robot
from micromouse.trajectory.straights import spin, straight


class Edge(NamedTuple):
    """The model of a kind of edge, at its shortest. Lengths are in cells.

    It costs its `length` at top speed, and two delays: for a stretch that is held to a turn's
    speed, and for one in which the robot speeds up from that turn and brakes for the next.
    """

    length: float
    held: float
    free: float
    radius: float  #: of that turn


class Fit(NamedTuple):
    """The rest of the model."""

    widening: (
        float  #: growth of the logarithm of every radius, with the clearance to each side in cells
    )
    yaw_rate: float  #: how much less than its radius suggests a turn is held back by that limit
    yaw_accel: float
    weave: float  #: curvature along a diagonal, for each cell that the body is too wide for it
    radius: float  #: of the first and last turns
    launch: float  #: cells at that turn's speed, added at the start
    approach: float  #: cells from the last turn's cell to the goal
    braking: float  #: cells in which to stop, in a goal of one cell


# Fitted to optimised lines by `benchmarks/route_costs.py --fit`.
EDGES = (
    Edge(0.01, 0.24, 0.34, 0.19),
    Edge(1.33, 0.47, 1.19, 1.11),
    Edge(2.33, 1.08, 1.1, 1.63),
    Edge(1.36, 0.61, 0.61, 1.19),
    Edge(2.34, 0.5, 2.23, 1.24),
    Edge(0.11, 0.0, 0.23, 0.17),
    Edge(0.95, 0.39, 0.0, 0.87),
    Edge(1.68, 0.38, 1.46, 2.35),
    Edge(2.37, 0.01, 2.21, 1.7),
)
FIT = Fit(3.88, 1.87, 3.48, 24.48, 0.86, 0.36, 0.07, 0.54)

# The row and columns that each of EDGES is for. An odd zigzag turns a quarter, and an even one
# shifts to a parallel corridor.
_PLACES = (
    (SAME, slice(0, 1)),
    (SAME, slice(1, 2)),
    (SAME, slice(2, None)),
    (OPPOSITE, slice(1, 2)),
    (OPPOSITE, slice(2, None)),
    (ZIGZAG, slice(1, 2)),
    (ZIGZAG, slice(2, 3)),
    (ZIGZAG, slice(3, None, 2)),
    (ZIGZAG, slice(4, None, 2)),
)


def diagonal_play(robot: Robot) -> float:
    """How far the robot may stray to either side of a diagonal. Negative if it does not fit."""
    return (robot.cell / 2 - robot.wall) / math.sqrt(2) - robot.width / 2 - robot.margin


@lru_cache(maxsize=32)
def stop_and_turn_costs(robot: Robot, side: int) -> Floats:
    """Exact times, from the middle of one corner cell to the middle of the next."""
    costs = _blank(side)
    lengths = range(costs.shape[1])
    corner, one_cell = spin(robot, math.pi / 2).duration, straight(robot, 1).duration
    costs[SAME] = costs[OPPOSITE] = [straight(robot, n + 1).duration for n in lengths]
    costs[OPPOSITE, 0] = math.inf
    costs[ZIGZAG] = np.array(lengths) * (corner + one_cell) - one_cell
    costs[START, :3] = [spin(robot, turns * math.pi / 2).duration for turns in range(3)]
    for depth in range(MOST_DEPTH + 1):
        costs[FINISH + depth] = [
            straight(robot, n + 1 + depth).time_to((n + 0.5) * robot.cell) for n in lengths
        ]
    return costs


@lru_cache(maxsize=32)
def racing_costs(robot: Robot, side: int) -> Floats:
    """Estimates of the times on an optimised line."""
    return modelled_costs(robot, side, EDGES, FIT)


def modelled_costs(robot: Robot, side: int, edges: tuple[Edge, ...], fit: Fit) -> Floats:
    """The table that any constants of the model give."""
    costs = _blank(side)
    columns, cell, top = np.arange(costs.shape[1]), robot.cell, robot.speed
    for (row, place), edge in zip(_PLACES, edges, strict=True):
        most = _diagonal_speed(robot, fit) if row == ZIGZAG and place.start >= SETTLED else top
        turning = min(_turning_speed(robot, edge.radius, fit), most)
        further = (columns[place] - place.start) / (math.sqrt(2) if row == ZIGZAG else 1)
        dash = _dash(robot, (edge.free + further) * cell, turning, turning, most)
        rest = (edge.length - edge.free - edge.held) * cell / top + edge.held * cell / turning
        costs[row, place] = dash + rest
    costs[OPPOSITE, 0] = math.inf

    turning = _turning_speed(robot, fit.radius, fit)
    launch = turning / (2 * robot.accel) + fit.launch * cell / turning
    costs[START, :3] = [launch + spin(robot, turns * math.pi / 2).duration for turns in range(3)]
    approach = (columns + fit.approach) * cell
    for depth in range(MOST_DEPTH + 1):
        stoppable = min(top, math.sqrt(2 * robot.accel * (depth + fit.braking) * cell))
        entry = np.minimum(stoppable, np.sqrt(turning**2 + 2 * robot.accel * approach))
        costs[FINISH + depth] = _dash(robot, approach, turning, entry, top)
    return costs


def _turning_speed(robot: Robot, cells: float, fit: Fit) -> float:
    """The speed round a turn of that radius: a smooth minimum of what each limit allows."""
    clearance = ((robot.cell - robot.wall - robot.width) / 2 - robot.margin) / robot.cell
    radius = cells * robot.cell * math.exp(fit.widening * (clearance - 0.2))
    allowed = (
        math.sqrt(robot.lateral * radius),
        fit.yaw_rate * robot.yaw_rate * radius,
        fit.yaw_accel * math.sqrt(robot.yaw_accel) * radius,
    )
    return min(robot.speed, float(sum(speed**-4 for speed in allowed) ** -0.25))


def _diagonal_speed(robot: Robot, fit: Fit) -> float:
    """A body that is too wide for a diagonal has to weave between its posts."""
    excess = max(-diagonal_play(robot), 1e-9) / robot.cell
    curvature = min(fit.weave * excess, 2) / robot.cell  # at most a quarter circle in each cell
    sharpness = curvature * math.sqrt(2) * math.pi / robot.cell
    return min(robot.speed, math.sqrt(min(robot.lateral / curvature, robot.yaw_accel / sharpness)))


def _blank(side: int) -> Floats:
    """A table for a maze whose longer side has that many cells: a zigzag may be twice as long."""
    return np.zeros((FINISH + MOST_DEPTH + 1, 2 * side + 1))


def _dash(robot: Robot, length: Floats, first: float, last: Floats | float, top: float) -> Floats:
    """The time over a straight that begins and ends at given speeds."""
    peak = np.minimum(top, np.sqrt(robot.accel * length + (first**2 + last**2) / 2))
    return length / peak + ((peak - first) ** 2 + (peak - last) ** 2) / (2 * robot.accel * peak)
