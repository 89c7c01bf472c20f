"""The whole stack as one object, for any simulator or robot.

    stack = Stack(maze.unexplored(), robot)
    while not stack.done:
        v, w = stack.step(time, odometry, yaw_rate, stamps, ranges)

The ROS nodes wire the same objects in the same way, with messages in between.
"""

import math
from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from micromouse.contest.manager import RaceManager, RaceRequest
from micromouse.contest.pilot import Drive, PendingRequest
from micromouse.contest.race import Halt, Order, Phase, Race
from micromouse.contest.rules import Rules
from micromouse.control.differences import Repeats
from micromouse.control.follower import Refused
from micromouse.control.horizon import Horizon
from micromouse.control.plugin import own_controller
from micromouse.control.supervisor import STOPPED, Supervisor
from micromouse.exploration.navigator import Navigator
from micromouse.mapping.plugin import make_mapper
from micromouse.maze.geometry import Pose
from micromouse.maze.walls import Cell, Maze
from micromouse.robot.description import Robot


class Stack:
    """Mapper, race, navigator and follower behind one call a control tick.

    `course` is what the robot is told: the size, start and goal, and any walls of a saved map.
    With a `target`, it only drives to that cell. `explorer`, `planner`, `controller` and `mapper`
    are names, or a user's own objects. If `monitored`, the bundled mapper checks a user's.
    """

    def __init__(
        self,
        course: Maze,
        robot: Robot,
        runs: int = 1,
        rules: str | Rules = "",
        explorer: Any = "fastest",
        target: Cell | None = None,
        *,
        planner: Any = "fastest",
        controller: Any = "kanayama",
        mapper: Any = "kalman",
        monitored: bool = True,
    ) -> None:
        robot.check_complete()
        self.robot = robot
        self.mapper = make_mapper(mapper, course, robot, monitored)
        self.navigator = Navigator(robot, explorer, planner)
        self.supervisor = Supervisor(robot, own_controller(controller))
        self.follower = self.supervisor.follower
        self.manager = RaceManager(robot, self._obey)
        self.speed_runs: list[tuple[float, float]] = []  #: when each was to start and to end
        self._time = 0.0
        self._repeats = Repeats(robot)
        entry = RaceRequest(rules, runs, explorer if isinstance(explorer, str) else "", target)
        self.race = self.manager.begin(entry, self.mapper.verified)

    def step(
        self,
        time: float,
        odometry: Sequence[float],
        yaw_rate: float,
        stamps: ArrayLike,
        ranges: ArrayLike,
    ) -> tuple[float, float]:
        """Take this tick's readings, and return the forward and turning speeds to drive at.

        `odometry` is the wheels' (x, y, yaw) at `time`, and `yaw_rate` is NaN without a gyro.
        `stamps` and `ranges` hold each sensor's newest reading, in the description's order.
        """
        mapper, supervisor, follower = self.mapper, self.supervisor, self.follower
        self._time = time = float(time)
        x, y, yaw = self.observe(time, odometry, yaw_rate, stamps, ranges)
        if not math.isnan(x):
            follower.observe_odometry(time, x, y, yaw)
        supervisor.observe(mapper.estimate(time))
        self.manager.update(time, mapper.pose, mapper.verified, supervisor.status())
        return follower.command(time)

    def observe(
        self,
        time: float,
        odometry: Sequence[float],
        yaw_rate: float,
        stamps: ArrayLike,
        ranges: ArrayLike,
    ) -> Pose:
        """In place of `step`, for readings that were held up and are too old to answer."""
        x, y, yaw = self._repeats.drop(time, odometry)
        self.mapper.move(time, x, y, yaw, math.nan if yaw_rate is None else yaw_rate)
        self.mapper.sense(stamps, ranges)
        return x, y, yaw

    def horizon(self) -> Horizon:
        """The last `step`'s command and those that would follow it, down to a stop on the path."""
        return self.follower.horizon()

    def resume(self, horizon: Horizon, time: float) -> None:
        """Before a `step` at `time`: the base has driven by that horizon in any ticks missed."""
        self.follower.resume(horizon, time)

    def stop(self) -> None:
        """Brake and end the race. Go on calling `step` until `done`."""
        self.supervisor.stop(self._time)
        self.manager.cut_short(self._time, STOPPED)

    @property
    def done(self) -> bool:
        """The race is over, and the robot is at rest."""
        return self.race.done

    @property
    def finished(self) -> bool:
        """The search and the speed runs were completed."""
        return self.race.phase is Phase.FINISHED

    @property
    def message(self) -> str:
        """What the robot is doing, or how the race ended."""
        return self.race.message

    @property
    def maze(self) -> Maze:
        """The map so far."""
        return self.mapper.maze

    @property
    def pose(self) -> Pose:
        """The estimate of x, y and yaw in the frame of the maze."""
        return self.mapper.pose

    def _obey(self, race: Race, orders: list[Order]) -> None:
        now = self._time
        for order in orders:
            if isinstance(order, PendingRequest):
                self._obey(race, race.answer(now, order, self.navigator.plan(order.request)))
            elif isinstance(order, Drive):
                try:
                    self.supervisor.follow(order.trajectory, now)
                    if race.phase == Phase.SPEED_RUN:
                        self.speed_runs.append((now, float(order.trajectory.t[-1])))
                except Refused as refusal:
                    self._obey(race, race.refused(now, refusal.fault))
            elif isinstance(order, Halt):
                self.follower.stop(order.reason)
            else:
                self.mapper.doubt(order.level)
