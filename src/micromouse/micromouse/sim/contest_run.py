"""A whole contest in one process: the stack's four parts, wired to the embedded simulator.

The ROS nodes wire the same objects in the same way, with messages in between.
"""

from array import array
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

import numpy as np

from micromouse.contest.pilot import Ask, Drive
from micromouse.contest.race import Halt, Order, Phase, Race
from micromouse.contest.stopwatch import Stopwatch
from micromouse.control.follower import Follower, Refused
from micromouse.errors import InputError
from micromouse.exploration.navigator import Navigator
from micromouse.mapping.mapper import Mapper
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Maze
from micromouse.robot.description import Robot
from micromouse.sim.simulator import Simulator
from micromouse.trajectory.trajectory import Trajectory

_LONGEST_WAIT = 60.0  # s in one cell. Nobody comes to clear the way in a simulation.


@dataclass(frozen=True)
class Result:
    """A race as the timekeeper saw it, from the true pose."""

    finished: bool
    contacts: int
    wrong_walls: int  #: that the final map is sure of
    search_moves: int
    search_s: float
    best_run_s: float | None
    score_s: float | None
    simulated_s: float
    message: str

    def as_dict(self) -> dict[str, object]:
        return asdict(self)


class ContestRun:
    def __init__(
        self,
        maze: Maze,
        robot: Robot,
        conditions: str = "standard",
        seed: int = 0,
        runs: int = 1,
        explorer: str = "fastest",
        rules: str = "",
        record: bool = False,
        known: Maze | None = None,
    ) -> None:
        """With `record`, it keeps the true path and each version of the map.

        `known` is a map to resume from, of which only the walls are taken.
        """
        course = maze.unexplored()
        if known is not None:
            if known.lattice.shape != maze.lattice.shape:
                raise InputError(f"the map is {known.width}x{known.height}, and the maze is not")
            course = replace(course, lattice=known.lattice)
        self.race = Race(course, robot, rules, runs, explorer)
        self.mapper = Mapper(course, robot)
        self.navigator = Navigator(robot)
        self.follower = Follower(robot)
        self.simulator = Simulator(maze, robot, conditions, seed)
        self.timekeeper = Stopwatch(course, robot.cell)
        self.maps: list[tuple[float, Maze]] = [(0.0, course)]
        self.speed_runs: list[tuple[float, float]] = []  #: when each was to start and to end
        self._truth = maze.assuming(WALL)
        self._path = array("d") if record else None

    def run(self, progress: Callable[[Race], None] = lambda race: None) -> Result:
        """Race to the end, telling `progress` of each cell entered."""
        sim, race, timekeeper = self.simulator, self.race, self.timekeeper
        crossed = 0.0
        while not (race.done or sim.contacts):
            self.sense()
            sim.step(*self.act())
            if timekeeper.watch(sim.time, sim.truth[0], sim.truth[1]):
                crossed = sim.time
                progress(race)
            elif sim.time - crossed > _LONGEST_WAIT:
                self._obey(race.cancel(sim.time, race.message))
                crossed = sim.time
        return self.result()

    def sense(self) -> None:
        """Pass the simulator's readings to the mapper, and its pose to the follower."""
        sim, mapper, follower = self.simulator, self.mapper, self.follower
        now, (x, y, yaw, v, w) = sim.time, sim.odometry
        mapper.move(now, x, y, yaw, sim.yaw_rate)
        mapper.sense(sim.stamps, sim.ranges)
        follower.observe_odometry(now, v, w)
        follower.observe_pose(now, *mapper.pose)
        if self._path is not None:
            self._path.extend((now, *sim.truth))
            if mapper.maze is not self.maps[-1][1]:
                self.maps.append((now, mapper.maze))

    def act(self) -> tuple[float, float]:
        """Let the race give its orders, and return the follower's command."""
        self.direct()
        return self.follower.command(self.simulator.time)

    def direct(self) -> None:
        now, mapper, follower = self.simulator.time, self.mapper, self.follower
        orders = self.race.update(
            now,
            mapper.pose,
            mapper.maze,
            follower.busy,
            follower.fault,
            mapper.hazard(now),
            follower.worst_error,
        )
        if orders:
            self._obey(orders)

    def _obey(self, orders: list[Order]) -> None:
        now, race = self.simulator.time, self.race
        for order in orders:
            if isinstance(order, Ask):
                self._obey(race.answer(now, order, self.navigator.plan(order.request)))
            elif isinstance(order, Drive):
                try:
                    self.follower.follow(order.trajectory, now)
                    if race.phase == Phase.SPEED_RUN:
                        self.speed_runs.append((now, float(order.trajectory.t[-1])))
                except Refused as refusal:
                    self._obey(race.refused(now, str(refusal)))
            elif isinstance(order, Halt):
                self.follower.stop(order.reason)
            else:
                self.mapper.doubt(order.level)
        self.timekeeper.began = race.stopwatch.began
        self.timekeeper.searching = race.stopwatch.searching

    @property
    def trace(self) -> Trajectory:
        """The true path at every control tick, if it was recorded."""
        return Trajectory(np.array(self._path or []).reshape(-1, 6))

    def result(self) -> Result:
        sim, timekeeper = self.simulator, self.timekeeper
        believed, true = self.mapper.maze.lattice, self._truth.lattice
        wrong = (believed != UNKNOWN) & ((believed == OPEN) != (true == OPEN))
        score = self.race.rules.score(timekeeper.runs)
        return Result(
            finished=self.race.phase == Phase.FINISHED and not sim.contacts,
            contacts=sim.contacts,
            wrong_walls=int(wrong[1::2, ::2].sum() + wrong[::2, 1::2].sum()),
            search_moves=timekeeper.search_moves,
            search_s=round(timekeeper.search_time, 6),
            best_run_s=min((round(run.time, 6) for run in timekeeper.runs), default=None),
            score_s=None if score is None else round(score, 6),
            simulated_s=round(sim.time, 6),
            message="the robot touched a wall" if sim.contacts else self.race.message,
        )
