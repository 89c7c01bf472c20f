"""Turning back: the spin begins while the robot still brakes, and ends as it speeds up again.

That takes it a little toward the side that it turns to. So it backs as far in the middle of the
spin, and comes out on the line that it went in on.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from micromouse.maze.geometry import Floats
from micromouse.maze.walls import OPEN, WALL, Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.check import faults
from micromouse.trajectory.primitives import Pieces
from micromouse.trajectory.straights import driving, turning
from micromouse.trajectory.trajectory import Trajectory, X

_OVERLAPS = np.arange(0.39, 0.1, -0.02)  # shares of the spin's time, at each end
_GRIP = 0.95  # share of the braking limit: the rest is for turning


@dataclass(frozen=True, eq=False)
class UTurn:
    """At any lower speed it is the same, but smaller. From rest, it is a plain spin."""

    speed: float  #: the most at which it begins and ends
    phases: Floats  #: each one's duration, and at its end v / speed and w

    def drive(self, pieces: Pieces, speed: float) -> None:
        pieces.extend((self.phases * (1, speed, 1)).tolist())


@lru_cache(maxsize=64)
def u_turn(robot: Robot, margin: float = math.inf) -> UTurn:
    """The quickest that keeps the margin in a dead end; or else, a spin from rest."""
    ramps = driving(robot)
    dead_end = Maze.filled(2, 1, WALL)
    dead_end.lattice[1, 2] = OPEN
    for overlap in _OVERLAPS if margin < math.inf else ():
        phases, braking_time = _shape(robot, overlap)
        accel = _GRIP * min(ramps.braking, robot.accel)
        turn = UTurn(min(accel * braking_time, ramps.top), phases)
        trial = _trial(robot, turn)
        trial.table[:, X : X + 2] += (
            1.5 * robot.cell - ramps.stopping_length(turn.speed),
            robot.cell / 2,
        )
        if not faults(trial, dead_end, robot, margin):
            return turn
    return UTurn(0.0, np.array([(time, 0.0, w) for time, w in turning(robot).phases(math.pi)]))


def _shape(robot: Robot, overlap: float) -> tuple[Floats, float]:
    """The phases, and the time in which the forward speed falls to nothing."""
    durations, rates = np.array([(0.0, 0.0), *turning(robot).phases(math.pi)]).T
    spin_times = np.cumsum(durations)
    knots = spin_times[-1] * np.array((0, overlap, 0.5, 1 - overlap, 1))
    times = np.union1d(spin_times, knots)

    def phases(backing: float) -> Floats:
        v = np.interp(times, knots, (1, 0, -backing, 0, 1))
        return np.column_stack((np.diff(times), v[1:], np.interp(times[1:], spin_times, rates)))

    # The shift to the side is linear in the speed of backing.
    without, with_one = (_trial(robot, UTurn(1.0, phases(b))).y[-1] for b in (0.0, 1.0))
    return phases(without / (without - with_one)), knots[1].item()


def _trial(robot: Robot, turn: UTurn) -> Trajectory:
    pieces = Pieces(robot, (0.0, 0.0, 0.0), turn.speed)
    turn.drive(pieces, turn.speed)
    trial = pieces.trajectory()
    assert trial is not None
    return trial
