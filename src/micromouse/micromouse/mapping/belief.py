"""How sure the robot is of each wall, as log odds laid out like the maze's lattice."""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Lattice

READING = 1.5  #: the most that one reading counts for, since any one may be wild
KNOWN = 4.0  #: from here a wall is on the map, or off it
PRIOR = 4.1  #: for an inner wall of a saved map, which may be out of date or of another maze
SURE = 8.0  #: from here a wall is taken for granted, until a reading cannot be explained with it
FIXED = 100.0  #: of the posts and the border, which the robot is told


def inner_walls(lattice: Lattice) -> np.ndarray:
    inner = np.zeros(lattice.shape, bool)
    inner[1::2, 2:-1:2] = inner[2:-1:2, 1::2] = True
    return inner


def from_lattice(lattice: Lattice) -> Floats:
    """A saved map's openings count for nothing: to trust a false one is to hit a wall."""
    log_odds = np.where(lattice == OPEN, -FIXED, FIXED)
    inner = inner_walls(lattice)
    log_odds[inner] = np.where(lattice[inner] == WALL, PRIOR, 0.0)
    return log_odds


@kernel
def probability(log_odds: float) -> float:
    """Never quite 0 or 1, so that any belief can be overturned."""
    return min(max(1 / (1 + math.exp(-log_odds)), 0.002), 0.998)


@kernel
def add_evidence(log_odds: Floats, lattice: Lattice, row: int, column: int, weight: float) -> bool:
    """Count for or against an inner wall. True if that changes the map."""
    most = SURE + READING
    odds = log_odds[row, column] = min(max(log_odds[row, column] + weight, -most), most)
    was = state = int(lattice[row, column])
    if abs(odds) >= KNOWN:
        state = WALL if odds > 0 else OPEN
    elif was != UNKNOWN and (odds > 0) != (was == WALL):
        state = UNKNOWN  # only once the sign has changed, so that the map does not flicker
    lattice[row, column] = state
    if state == WALL and was != WALL:  # a wall has a post at each end, even in the goal
        for end in (-1, 1):
            post = row + end * (row % 2), column + end * (column % 2)
            lattice[post], log_odds[post] = WALL, FIXED
    return state != was
