"""The whole stack as one object, for any simulator or robot.

    stack = Stack(maze.unexplored(), robot)
    while not stack.done:
        v, w = stack.step(time, odometry, yaw_rate, stamps, ranges)

The ROS nodes make the same calls in the same order, with messages in between.
"""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from micromouse.contest.manager import RaceManager, RaceRequest
from micromouse.contest.race import Phase
from micromouse.contest.rules import Rules
from micromouse.control.horizon import Horizon
from micromouse.control.plugin import own_controller
from micromouse.control.supervisor import STOPPED, Supervisor
from micromouse.exploration.navigator import Navigator
from micromouse.mapping.mapper import Mapper
from micromouse.mapping.plugin import make_mapper
from micromouse.maze.geometry import Pose
from micromouse.maze.walls import Cell, Maze
from micromouse.pipeline.dispatcher import DirectDispatcher
from micromouse.pipeline.estimator import Estimator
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
        self.estimator = Estimator(make_mapper(mapper, course, robot, monitored), robot)
        self.navigator = Navigator(robot, explorer, planner)
        self.supervisor = Supervisor(robot, own_controller(controller))
        self.follower = self.supervisor.follower
        self.dispatcher = DirectDispatcher(self.estimator, self.navigator, self.supervisor)
        self.speed_runs = self.dispatcher.speed_runs  #: when each was to start and to end
        self.manager = RaceManager(robot, self.dispatcher.obey)
        request = RaceRequest(rules, runs, target=target)
        self.race = self.manager.begin(request, self.mapper.verified)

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
        command = self.steer(time, odometry, yaw_rate, stamps, ranges)
        self.decide()
        return command

    def steer(
        self,
        time: float,
        odometry: Sequence[float],
        yaw_rate: float,
        stamps: ArrayLike,
        ranges: ArrayLike,
    ) -> tuple[float, float]:
        """The first half of `step`, which is quick: the work of the nodes mapper and motion."""
        self.dispatcher.time = time = float(time)
        estimate = self.estimator.step(time, odometry, yaw_rate, stamps, ranges)
        self.follower.observe_odometry(time, *self.estimator.odometry)
        self.supervisor.observe(estimate)
        return self.follower.command(time)

    def decide(self) -> None:
        """The second half, which may plan. A real robot is sent its command before this."""
        mapper, motion = self.estimator.mapper, self.supervisor.status()
        self.manager.update(self.dispatcher.time, mapper.pose, mapper.verified, motion)

    def observe(
        self,
        time: float,
        odometry: Sequence[float],
        yaw_rate: float,
        stamps: ArrayLike,
        ranges: ArrayLike,
    ) -> None:
        """In place of `step`, for readings that were held up and are too old to answer."""
        self.estimator.step(float(time), odometry, yaw_rate, stamps, ranges)

    def horizon(self) -> Horizon:
        """After `steer`: its command and those that would follow, down to a stop on the path."""
        return self.follower.horizon()

    def resume(self, horizon: Horizon, time: float) -> None:
        """Before a `step` at `time`: the base has driven by that horizon in any ticks missed."""
        self.follower.resume(horizon, time)

    def stop(self) -> None:
        """Brake and end the race. Go on calling `step` until `done`."""
        self.supervisor.stop(self.dispatcher.time)
        self.manager.cut_short(self.dispatcher.time, STOPPED)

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

    @property
    def findings(self) -> dict[str, str]:
        """What is not as described, by the name of each part, though the robot may carry on."""
        return self.mapper.faults(self.dispatcher.time) | self.supervisor.governor.findings()

    @property
    def mapper(self) -> Mapper:
        return self.estimator.mapper
