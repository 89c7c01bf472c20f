"""How sure the robot is of each wall, as log odds laid out like the maze's lattice."""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Lattice

READING = 1.5  #: the most that one reading counts for, since any one may be wild
KNOWN = 4.0  #: from here a wall is on the map, or off it
CERTAIN = 18.0  #: no belief grows beyond this, so that any can be overturned
PRIOR = 4.1  #: for an inner wall of a saved map, which may be out of date or of another maze


def from_lattice(lattice: Lattice) -> Floats:
    sureness = np.full(lattice.shape, CERTAIN)
    sureness[1::2, 2:-1:2] = sureness[2:-1:2, 1::2] = PRIOR
    return sureness * ((lattice == WALL).astype(np.float64) - (lattice == OPEN))


@kernel
def probability(log_odds: Floats, row: int, column: int) -> float:
    """That something solid is there. Never quite 0 or 1, and 0 outside the maze."""
    if not (0 <= row < log_odds.shape[0] and 0 <= column < log_odds.shape[1]):
        return 0.0
    odds = log_odds[row, column]
    if abs(odds) > 7:
        return 0.999 if odds > 0 else 0.001
    return 1 / (1 + math.exp(-odds))


@kernel
def add_evidence(log_odds: Floats, lattice: Lattice, row: int, column: int, weight: float) -> bool:
    """Count for or against an inner wall. True if that changes the map."""
    if not (0 < row < lattice.shape[0] - 1 and 0 < column < lattice.shape[1] - 1):
        return False
    odds = log_odds[row, column] = min(max(log_odds[row, column] + weight, -CERTAIN), CERTAIN)
    was = state = int(lattice[row, column])
    if abs(odds) >= KNOWN:
        state = WALL if odds > 0 else OPEN
    elif was != UNKNOWN and (odds > 0) != (was == WALL):
        state = UNKNOWN  # only once the sign has changed, so that the map does not flicker
    lattice[row, column] = state
    if state == WALL != was:  # a wall has a post at each end, even in the goal
        for end in (-1, 1):
            post = row + end * (row % 2), column + end * (column % 2)
            lattice[post], log_odds[post] = WALL, CERTAIN
    return state != was
