"""What each kind of move costs a robot while it searches, in driving time."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from micromouse.driving.corner import QUARTER, quickest_corner
from micromouse.driving.lanes import cuts_corners
from micromouse.robot.description import Robot
from micromouse.trajectory.straights import driving, spin

MOVE = 20  #: the cost of going straight through a new cell, which is the unit of the rest
_MOST = 20 * MOVE

#: Ways through a cell. A zigzag turns against the cell before, and a hairpin turns with it.
STRAIGHT, TURN, ZIGZAG, HAIRPIN, BACK = range(5)
#: A row for a cell whose walls are all known, and one for a new cell, with a column for each way
MoveCosts = NDArray[np.int64]

# These are fitted to the times of searches in the simulator.
# Cells in which the robot can brake, on average, by what it knows of the way ahead
_ROOM_IF_KNOWN, _ROOM_IF_NEW = 1.8, 0.85
_WIDE = 1.35  # times the speed of a corner that keeps to its cell
_DIAGONAL = 0.9  # of a straight move's time: the way is shorter, and the robot slower


@lru_cache(maxsize=16)
def move_costs(robot: Robot) -> MoveCosts:
    ramps, corner = driving(robot), quickest_corner(robot)
    top = min(ramps.top, robot.search_speed)
    known, new = (
        min(top, math.sqrt(2 * ramps.braking * room * robot.cell))
        for room in (_ROOM_IF_KNOWN, _ROOM_IF_NEW)
    )

    def slowing_to(speed: float) -> float:
        """The time lost in braking to that speed, and in getting back up."""
        return (new - speed) ** 2 / (2 * new) * (1 / ramps.braking + 1 / robot.accel)

    # What each way through a cell takes beyond going straight
    back = slowing_to(0.0) + spin(robot, math.pi).duration
    turn = again = slowing_to(0.0) + spin(robot, QUARTER).duration
    cuts = corner and cuts_corners(robot)
    if corner:
        speed = min(_WIDE * corner.speed if cuts else corner.speed, new)
        again = max(corner.length / speed - robot.cell / new, 0.0)
        turn = again + slowing_to(speed)
    seconds = np.add.outer(robot.cell / np.array((known, new)), (0, turn, again, again, back))
    if cuts:
        seconds[:, ZIGZAG], seconds[:, HAIRPIN] = _DIAGONAL * seconds[:, STRAIGHT], seconds[:, TURN]
    return np.rint(MOVE * seconds / seconds[1, STRAIGHT]).clip(1, _MOST).astype(np.int64)
