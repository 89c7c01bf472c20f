"""Keep the robot supplied with trajectories, from a planner that may be slow or absent.

A new trajectory takes over from the old at a sample a little way ahead. If the planner's answer
comes after that, it is thrown away: the old one ends at rest, so only time is lost.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from micromouse.driving.corner import QUARTER
from micromouse.driving.lanes import cuts_corners, joins, last_turn
from micromouse.exploration.legs import Leg, LegStatus, Request, Task
from micromouse.maze.geometry import Floats, Pose, cell_at
from micromouse.maze.walls import OPEN, WALL, Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.trajectory import YAW, T, Trajectory, V, W, X, Y

_KEPT = 0.25  # s of the past that a trajectory keeps, for a follower whose pose is old
_FAR_AHEAD = 1.8  # cells
_RETRY = 0.015  # s before asking again in a turn, when the robot will be slower
_TAKEN_UP = 0.3  # s within which motion is sure to have heard of a trajectory


@dataclass(frozen=True)
class PendingRequest:
    """Send `request` to the planner, and hand this back with its answer."""

    request: Request
    sent_at: float
    joins: float | None  #: when the answer is to take over; None from rest
    serial: int  #: of the trajectory that it follows on from


@dataclass(frozen=True)
class Drive:
    """Give motion this trajectory, which is timed on the common clock."""

    trajectory: Trajectory


class Pilot:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._tick = 1 / robot.control_rate
        self._now, self._behind = -math.inf, 0.0
        self._latency = 0.0
        self._serial = 0
        self._issued = -math.inf
        self._joins: Floats = joins(np.empty((0, 6)), robot.cell)  # compiles now, not under way
        self._last_turn: Floats = last_turn(np.zeros((2, 6)), robot.cell)
        self._awaited_until = -math.inf
        self._timeout = 1.0
        self._is_in_doubt = False  # the trajectory goes through an opening that was forgotten
        self.trajectory: Trajectory | None = None  #: None once the robot is at rest, or braking
        self.request_at = -math.inf  #: the next time at which `request` may have one to send
        self.outcome = LegStatus.UNDER_WAY  #: of the trajectory, or of the last answer at rest

    def observe(self, now: float, behind: float) -> None:
        """Call every tick, with the seconds by which motion is late on the trajectory."""
        if 0 < now - self._now < 0.2 and self.trajectory is None:
            self._tick += (now - self._now - self._tick) / 4
        self._now, self._behind = now, behind

    def drive(self, now: float, trajectory: Trajectory) -> Drive:
        """Set off from rest on a trajectory that is not the planner's."""
        self.outcome = LegStatus.UNDER_WAY
        self.request_at = self._awaited_until = now + trajectory.duration + self._lead
        return self._issue(now, trajectory.starting_at(now + self._lead))

    def news(self, now: float) -> None:
        """Something has changed that could change the plan."""
        self.request_at = min(self.request_at, now)

    def drop(self, until: float) -> None:
        """Forget the trajectory and any request, and start again from rest, no sooner than that."""
        self.trajectory, self.outcome = None, LegStatus.UNDER_WAY
        self._serial += 1
        self._awaited_until, self.request_at = -math.inf, until

    def is_current(self, pending: PendingRequest) -> bool:
        return pending.serial == self._serial

    def is_taken_up(self, now: float) -> bool:
        """Whether what motion reports is, by now, about the newest trajectory."""
        if self.trajectory is None:
            return True
        return now >= min(self._issued + _TAKEN_UP, self.trajectory.table[-1, T] + self._behind)

    def is_blocked(self, now: float, before: Maze, maze: Maze) -> bool:
        """Whether a wall that has just come onto the map lies across the trajectory.

        An opening far ahead that the mapper has only forgotten is no reason to brake. The next plan
        will stop short of it, unless it has been seen again by then.
        """
        closed = (before.lattice == OPEN) & (maze.lattice != OPEN)
        if self.trajectory is None or not (self._is_in_doubt or closed.any()):
            return False
        row = np.searchsorted(self.trajectory.t, now - self._behind)
        ahead = Trajectory(self.trajectory.table[max(row - 1, 0) :])
        if least_gap(ahead, maze, self._robot) > 0:
            return False
        places = np.argwhere(closed)[:, ::-1] / 2 - ahead.table[0, X:YAW] / self._robot.cell
        is_near = (abs(places).max(axis=1) < _FAR_AHEAD).any()
        self._is_in_doubt = True
        return least_gap(ahead, maze if is_near else maze.assuming(OPEN), self._robot) == 0

    def request(self, now: float, request: Request, pose: Pose) -> PendingRequest | None:
        """Complete the request with the state to plan from, if it is time to send one."""
        if now < self._awaited_until:
            self.request_at = self._awaited_until
            return None
        joins, speed = None, 0.0
        if self.trajectory is not None:
            lead = self._lead + 1.5 * self._latency - self._behind  # on the trajectory's clock
            row = int(np.searchsorted(self._joins[:, T], now + lead))
            if row >= len(self._joins) - 1 or request.task == Task.SPEED_RUN:
                self.request_at = math.inf  # until the robot is at rest
                return None
            join = self._joins[row].tolist()
            if (turning := self._turning_join(request.maze, now + lead)) and turning[T] < join[T]:
                join, heading = turning, round(self.trajectory.end_pose[2] / QUARTER) % 4
                request = replace(request, turning_to=heading, yaw_rate=join[W])
            if join[T] > now + lead + 2.5 * self._tick + 0.004:  # in a turn: more will be known
                self.request_at = join[T] - lead - 1.5 * self._tick
                return None
            joins, pose, speed = join[T], (join[X], join[Y], join[YAW]), join[V]
        self._awaited_until = self.request_at = now + self._timeout
        self._timeout = min(2 * self._timeout, 8.0)  # a slow planner must not be swamped
        request = replace(request, x=pose[0], y=pose[1], yaw=pose[2], speed=speed)
        return PendingRequest(request, now, joins, self._serial)

    def answer(self, now: float, pending: PendingRequest, leg: Leg, is_news: bool) -> Drive | None:
        """Take the planner's answer. `is_news` says that something has changed meanwhile."""
        if pending.request.task != Task.SPEED_RUN:
            self._latency = min(max(now - pending.sent_at, 0.9 * self._latency), 0.5)
        if not self.is_current(pending):
            return None
        self._awaited_until, self._timeout = -math.inf, 1.0
        self.request_at = now if is_news else math.inf
        if pending.joins is None:
            self.outcome = leg.outcome
            if leg.trajectory is None:
                return None
            trajectory = leg.trajectory.starting_at(now + self._lead)
        elif pending.joins < now - self._behind + self._lead / 2:
            self.request_at = now
            return None
        elif leg.trajectory is None and pending.request.turning_to is not None:
            self.request_at = now + _RETRY
            return None
        elif leg.trajectory is None or self.trajectory is None:
            self.outcome = LegStatus.UNDER_WAY  # go on to rest, and ask again from there
            return None
        else:
            self.outcome = leg.outcome
            first, last = np.searchsorted(
                self.trajectory.t, (now - self._behind - _KEPT, pending.joins)
            )
            kept = self.trajectory.table[min(first, last) : last + 1]
            trajectory = Trajectory(kept).then(leg.trajectory)
        return self._issue(now, trajectory)

    def _turning_join(self, maze: Maze, earliest: float) -> list[float] | None:
        """A row of the last turn, once the cell that it leads to has a way on, or has none."""
        row = int(np.searchsorted(self._last_turn[:, T], earliest))
        if self.trajectory is None or row == len(self._last_turn) or self.outcome is LegStatus.DONE:
            return None
        cell = cell_at(*self.trajectory.end_pose[:2], self._robot.cell)
        walls = [maze.wall(cell, side) for side in range(4)] if maze.contains(cell) else []
        is_seen = walls.count(OPEN) > 1 or walls.count(WALL) == 3
        return self._last_turn[row].tolist() if is_seen else None

    def _issue(self, now: float, trajectory: Trajectory) -> Drive:
        self.trajectory, self._issued, self._is_in_doubt = trajectory, now, False
        self._joins = joins(trajectory.table, self._robot.cell)
        if cuts_corners(self._robot):
            self._last_turn = last_turn(trajectory.table, self._robot.cell)
        self._serial += 1
        return Drive(trajectory)

    @property
    def _lead(self) -> float:
        """How far ahead the follower reads: a trajectory must not change nearer than this."""
        return 3 * self._tick + 0.004
