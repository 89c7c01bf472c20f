"""What each straight and zigzag costs a robot, in seconds. `graph` describes the table."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from micromouse.maze.geometry import Floats
from micromouse.planning.route.graph import (
    FINISH,
    MOST_DEPTH,
    OPPOSITE,
    SAME,
    SETTLED,
    START,
    ZIGZAG,
    Ints,
)
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.straights import driving, spin, straight


class Edge(NamedTuple):
    """The model of a kind of edge, at its shortest. Lengths are in cells.

    It costs its `length` at top speed, and two delays: for a stretch that is held to a turn's
    speed, and for one in which the robot speeds up from that turn and brakes for the next.
    """

    length: float
    cut: float  #: what each cell of clearance takes off that length
    held: float
    free: float
    radius: float  #: of the turn: its speed is about √(lateral * radius),
    rate_radius: float  #: or yaw_rate * rate_radius,
    accel_radius: float  #: or √yaw_accel * accel_radius, whichever is least


class Fit(NamedTuple):
    """The rest of the model."""

    widening: float  #: growth of the logarithm of `radius` with the clearance to each side
    rate_widening: float  #: and of the other two radii
    accel_widening: float
    tightness: float  #: how much that growth falls off, with the square of the clearance
    blend: float  #: the power in the smooth minimum of those speeds
    weave: float  #: curvature along a diagonal, for each cell that the body is too wide for it
    reach: float  #: cells in which to gather speed, for a robot that never nears its top speed
    radius: float  #: these three are of the first and last turns
    rate_radius: float
    accel_radius: float
    launch: float  #: cells at that turn's speed, added at the start
    approach: float  #: cells from the last turn's cell to the goal
    braking: float  #: cells in which to stop, in a goal of one cell


# Fitted to optimised lines by `benchmarks/route_costs.py --fit`.
EDGES = (
    Edge(0.23, 0.32, 0.36, 0.74, 0.41, 0.43, 0.43),
    Edge(1.26, 0.23, 1.22, 0.02, 0.97, 1.13, 1.15),
    Edge(2.24, 1.1, 1.65, 0.41, 1.65, 2.05, 1.35),
    Edge(1.29, 0.67, 0.48, 0.28, 0.58, 1.04, 0.44),
    Edge(2.27, 0.87, 1.14, 1.87, 1.37, 1.66, 1.5),
    Edge(0.3, 0.08, 0.33, 0.0, 0.86, 0.56, 0.45),
    Edge(0.98, 0.82, 0.46, 0.0, 1.99, 2.0, 0.48),
    Edge(1.7, 1.43, 1.51, 0.0, 2.88, 2.43, 1.75),
    Edge(2.41, 1.64, 0.79, 1.2, 2.26, 2.75, 0.79),
)
FIT = Fit(3.81, 1.95, 2.54, 0.86, 16.05, 19.75, 15.87, 3.55, 2.13, 1.1, 0.3, 0.13, 0.0)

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
    robot.check_pitch()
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
    robot.check_pitch()
    return modelled_costs(robot, side, EDGES, FIT)


def mismatch(robot: Robot) -> float:
    """From 1 up: how far the robot is from those whose `racing_costs` are the most exact.

    Costs add up edge by edge, which suits a robot that is held back by grip in each turn and has
    recovered by the next. One that is slow to turn or to speed up is still paying several edges on.
    """
    limits, radius = Limits.of(robot), robot.cell / 2
    by_grip = min(limits.speed, math.sqrt(limits.lateral * radius))
    by_yaw = min(limits.yaw_rate, math.sqrt(limits.yaw_accel)) * radius
    recovery = by_grip**2 / (min(limits.accel_at(0), limits.braking) * robot.cell)  # in cells
    # A robot that takes every turn at top speed has only to reach that, and to stop.
    by_accel = max(recovery, 0.3 / recovery) if by_grip < limits.speed else recovery / 4
    return max(1, (by_grip / by_yaw) ** 2, by_accel)


def modelled_costs(robot: Robot, side: int, edges: tuple[Edge, ...], fit: Fit) -> Floats:
    """The table that any constants of the model give."""
    limits, ramps, cell = Limits.of(robot), driving(robot), robot.cell
    both_ways = 2 / (1 / limits.accel_at(0) + 1 / limits.braking)
    top = min(limits.speed, math.sqrt(both_ways * fit.reach * cell))
    # In cells to each side, and counted from that of a usual robot
    clearance = ((cell - robot.wall - robot.width) / 2 - robot.margin) / cell - 0.2

    kinds, further, diagonal = _layout(side)
    model = Edge(*np.transpose(edges)[:, kinds])  # each field is a table
    most = np.where(diagonal, min(top, _diagonal_speed(robot, fit)), top)
    turning = np.minimum(_turning_speed(robot, clearance, model, fit), most)
    dash = ramps.durations((model.free + further) * cell, turning, turning, most)
    shortened = np.maximum(model.length - model.cut * clearance, 0.01)
    costs = _blank(side)
    costs[:START] = (
        dash + ((shortened - model.free - model.held) / top + model.held / turning) * cell
    )
    costs[OPPOSITE, 0] = math.inf

    turn = min(float(_turning_speed(robot, clearance, fit, fit)), top)
    launch = turn / (2 * limits.accel_at(turn / 2)) + fit.launch * cell / turn
    costs[START, :3] = [launch + spin(robot, turns * math.pi / 2).duration for turns in range(3)]
    approach = (np.arange(costs.shape[1]) + fit.approach) * cell
    room = (np.arange(MOST_DEPTH + 1)[:, None] + fit.braking) * cell
    reachable = [ramps.speed_after(length, turn) for length in approach.tolist()]
    entry = np.minimum(np.sqrt(2 * limits.braking * room), np.minimum(reachable, top))
    first = np.minimum(turn, np.sqrt(entry**2 + 2 * limits.braking * approach))
    costs[FINISH:] = ramps.durations(approach, first, entry, np.array(top))
    return costs


@lru_cache(maxsize=32)
def _layout(side: int) -> tuple[Ints, Floats, NDArray[np.bool_]]:
    """Of each straight and zigzag: its kind, its cells beyond the least, and if it is diagonal."""
    shape = _blank(side)[:START].shape
    kinds, further, diagonal = np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape, np.bool_)
    for kind, (row, place) in enumerate(_PLACES):
        kinds[row, place] = kind
        further[row, place] = np.arange(shape[1])[place] - place.start
    further[ZIGZAG] /= math.sqrt(2)
    diagonal[ZIGZAG, SETTLED:] = True
    return kinds, further, diagonal


def _turning_speed(robot: Robot, clearance: float, turn: Edge | Fit, fit: Fit) -> Floats:
    """A smooth minimum of what each limit allows."""
    wider = clearance - fit.tightness * clearance**2
    allowed = (
        np.sqrt(robot.lateral * robot.cell * math.exp(fit.widening * wider) * turn.radius),
        robot.yaw_rate * robot.cell * math.exp(fit.rate_widening * wider) * turn.rate_radius,
        math.sqrt(robot.yaw_accel)
        * robot.cell
        * math.exp(fit.accel_widening * wider)
        * turn.accel_radius,
    )
    return np.asarray(sum(speed**-fit.blend for speed in allowed) ** (-1 / fit.blend))


def _diagonal_speed(robot: Robot, fit: Fit) -> float:
    """A body that is too wide for a diagonal has to weave between its posts."""
    excess = max(-diagonal_play(robot), 1e-9) / robot.cell
    curvature = min(fit.weave * excess, 2) / robot.cell  # at most a quarter circle in each cell
    sharpness = curvature * math.sqrt(2) * math.pi / robot.cell
    by_accels = math.sqrt(min(robot.lateral / curvature, robot.yaw_accel / sharpness))
    return min(by_accels, robot.yaw_rate / curvature)


def _blank(side: int) -> Floats:
    """A table for a maze whose longer side has that many cells: a zigzag may be twice as long."""
    return np.zeros((FINISH + MOST_DEPTH + 1, 2 * side + 1))
