"""Turning back: the spin begins while the robot still brakes, and ends as it speeds up again.

The two share the tyres' grip, so a gentler spin leaves more of it for braking. Turning on the move
takes the robot a little toward the side that it turns to. So it backs as far in the middle of the
spin, and comes out on the line that it went in on.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np

from micromouse.maze.geometry import Floats
from micromouse.maze.walls import OPEN, WALL, Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.check import faults
from micromouse.trajectory.limits import Limits, spare_push
from micromouse.trajectory.primitives import Pieces
from micromouse.trajectory.straights import driving, spin, turning
from micromouse.trajectory.trajectory import Trajectory, X

_SPIN_SHARES = (0.9, 0.7, 0.55, 0.4)  # of `yaw_accel`
_OVERLAPS = np.arange(0.39, 0.1, -0.03)  # shares of the spin's time, at each end
_PARTS = 4  # of an overlap, each with an even deceleration
_GRIP = 0.97  # the rest is for what changes within a part


@dataclass(frozen=True, eq=False)
class UTurn:
    """At any lower speed it is the same, but smaller. From rest, it is a plain spin."""

    speed: float  #: the most at which it begins and ends
    phases: Floats  #: each one's duration, and at its end v / speed and w

    def drive(self, pieces: Pieces, speed: float) -> None:
        if speed > 0:
            pieces.extend((self.phases * (1, speed, 1)).tolist())
        else:
            pieces.spin(math.pi)


@lru_cache(maxsize=64)
def u_turn(robot: Robot, margin: float = math.inf) -> UTurn:
    """The quickest that keeps the margin in a dead end; or else, a spin from rest."""
    ramps = driving(robot)
    dead_end = Maze.filled(2, 1, WALL)
    dead_end.lattice[1, 2] = OPEN

    def time_saved(turn: UTurn) -> float:
        stop_and_start = turn.speed / ramps.braking + turn.speed / robot.accel
        return stop_and_start + spin(robot, math.pi).duration - turn.phases[:, 0].sum()

    choices = product(_SPIN_SHARES, _OVERLAPS) if margin < math.inf else ()
    shapes = (_shape(robot, share, overlap) for share, overlap in choices)
    for turn in sorted((t for t in shapes if time_saved(t) > 0), key=time_saved, reverse=True):
        trial = _trial(robot, turn)
        trial.table[:, X : X + 2] += (
            1.5 * robot.cell - ramps.stopping_length(turn.speed),
            robot.cell / 2,
        )
        if not faults(trial, dead_end, robot, margin):
            return turn
    return UTurn(0.0, np.empty((0, 3)))


def _shape(robot: Robot, spin_share: float, overlap: float) -> UTurn:
    limits, gentle = Limits.of(robot), replace(robot, yaw_accel=spin_share * robot.yaw_accel)
    durations, rates = np.array([(0.0, 0.0), *turning(gentle).phases(math.pi)]).T
    spin_times = np.cumsum(durations)
    whole = spin_times[-1]
    braking = np.linspace(0, overlap * whole, _PARTS + 1)
    braking = np.union1d(braking, spin_times[spin_times < braking[-1]])

    # Back in time from where the forward speed is nothing, with the grip that the spin leaves
    speeds, w = np.zeros(len(braking)), np.interp(braking, spin_times, rates)
    accel = min(limits.braking, limits.accel_at(0))
    for i in reversed(range(len(braking) - 1)):
        dt = braking[i + 1] - braking[i]
        for _ in range(3):  # the cornering depends on the answer
            cornering = max(speeds[i] * w[i], speeds[i + 1] * w[i + 1])
            push = spare_push(limits, _GRIP, cornering) - (w[i + 1] - w[i]) / dt / limits.spin_grip
            speeds[i] = speeds[i + 1] + max(push, 1e-3) * accel * dt

    knots = np.concatenate((braking, [whole / 2], whole - braking[::-1]))
    times = np.union1d(spin_times.round(9), knots.round(9))

    def phases(backing: float) -> Floats:
        shares = np.concatenate((speeds / speeds[0], [-backing], speeds[::-1] / speeds[0]))
        v, w = np.interp(times, knots, shares), np.interp(times, spin_times, rates)
        return np.column_stack((np.diff(times), v[1:], w[1:]))

    # The shift to the side is linear in the speed of backing.
    without, with_one = (_trial(robot, UTurn(1.0, phases(b))).y[-1] for b in (0.0, 1.0))
    return UTurn(min(speeds[0].item(), limits.speed), phases(without / (without - with_one)))


def _trial(robot: Robot, turn: UTurn) -> Trajectory:
    pieces = Pieces(robot, (0.0, 0.0, 0.0), turn.speed)
    turn.drive(pieces, turn.speed)
    trial = pieces.trajectory()
    assert trial is not None
    return trial
