"""What each run of the lattice costs a robot, in seconds. `lattice` describes the table."""

import math
from functools import lru_cache

import numpy as np

from micromouse.maze.geometry import Floats
from micromouse.motion.profile import Trapezoid
from micromouse.planning.lattice import FINISH, MOST_ROOM, OPPOSITE, SAME, START, ZIGZAG
from micromouse.robot import Robot


def spin(robot: Robot, angle: float) -> Trapezoid:
    return Trapezoid(abs(angle), robot.yaw_rate, robot.yaw_accel)


def straight(robot: Robot, cells: float) -> Trapezoid:
    return Trapezoid(cells * robot.cell, robot.speed, robot.accel)


def diagonal_play(robot: Robot) -> float:
    """How far the robot may stray to either side of a diagonal. Negative if it does not fit."""
    return (robot.cell / 2 - robot.wall) / math.sqrt(2) - robot.width / 2 - robot.margin


@lru_cache(maxsize=32)
def stop_and_turn_prices(robot: Robot, side: int) -> Floats:
    """Exact times, from the middle of one corner cell to the middle of the next."""
    prices = _blank(side)
    runs = np.arange(prices.shape[1])
    corner, one_cell = spin(robot, math.pi / 2).duration, straight(robot, 1).duration
    prices[SAME] = prices[OPPOSITE] = [straight(robot, run + 1).duration for run in runs]
    prices[OPPOSITE, 0] = math.inf
    prices[ZIGZAG] = runs * (corner + one_cell) - one_cell
    prices[START, :3] = [spin(robot, turns * math.pi / 2).duration for turns in range(3)]
    for room in range(MOST_ROOM + 1):
        prices[FINISH + room] = [
            straight(robot, run + 1 + room).time_to((run + 0.5) * robot.cell) for run in runs
        ]
    return prices


@lru_cache(maxsize=32)
def racing_prices(robot: Robot, side: int) -> Floats:
    """Estimates of the times on an optimised line."""
    prices = _blank(side)
    runs = np.arange(prices.shape[1])
    cell = robot.cell
    radius = 0.9 * cell
    turning = min(robot.speed, math.sqrt(robot.lateral * radius), robot.yaw_rate * radius)
    prices[OPPOSITE] = _dash(robot, runs * cell, turning, turning)
    prices[SAME] = prices[OPPOSITE] + 0.1 * cell / turning
    prices[OPPOSITE, 0] = math.inf
    if diagonal_play(robot) >= 0:
        prices[ZIGZAG] = _dash(robot, runs * cell / math.sqrt(2), turning, turning)
        prices[ZIGZAG] += 0.15 * cell / turning
    else:
        prices[ZIGZAG] = runs * cell / turning
    launch = (turning / (2 * robot.accel)) + 0.5 * cell / turning
    prices[START, :3] = [launch + spin(robot, turns * math.pi / 2).duration for turns in range(3)]
    prices[FINISH:] = prices[SAME]
    return prices


def _blank(side: int) -> Floats:
    """A table for a maze whose longer side has that many cells: a zigzag may be twice as long."""
    return np.zeros((FINISH + MOST_ROOM + 1, 2 * side + 1))


def _dash(robot: Robot, length: Floats, first: float, last: float) -> Floats:
    """The time over a straight that begins and ends at given speeds."""
    peak = np.minimum(robot.speed, np.sqrt(robot.accel * length + (first**2 + last**2) / 2))
    return length / peak + ((peak - first) ** 2 + (peak - last) ** 2) / (2 * robot.accel * peak)
