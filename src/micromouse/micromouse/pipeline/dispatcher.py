"""Carrying out a race's orders, and bringing the answers back to it."""

from abc import ABC, abstractmethod

from micromouse.contest.pilot import Drive, PendingRequest
from micromouse.contest.race import Halt, Order, Phase, Race
from micromouse.control.follower import Refused
from micromouse.control.supervisor import Supervisor
from micromouse.exploration.legs import Leg
from micromouse.exploration.navigator import Navigator
from micromouse.faults import Fault
from micromouse.pipeline.estimator import Estimator
from micromouse.trajectory.trajectory import Trajectory


class Dispatcher(ABC):
    """A subclass says only how each part is reached: by a call, or by a message."""

    def obey(self, race: Race, orders: list[Order]) -> None:
        for order in orders:
            if isinstance(order, PendingRequest):
                self.plan(race, order)
            elif isinstance(order, Drive):
                self.drive(race, order.trajectory)
            elif isinstance(order, Halt):
                self.halt(order.reason)
            else:
                self.doubt(order.level)

    def answered(self, race: Race, pending: PendingRequest, leg: Leg) -> None:
        self.obey(race, race.answer(self.now(), pending, leg))

    def refused(self, race: Race, reason: Fault) -> None:
        self.obey(race, race.refused(self.now(), reason))

    @abstractmethod
    def now(self) -> float: ...

    @abstractmethod
    def plan(self, race: Race, pending: PendingRequest) -> None:
        """Ask the navigator, and call `answered`: at once, later or never."""

    @abstractmethod
    def drive(self, race: Race, trajectory: Trajectory) -> None:
        """Hand it to the supervisor, and call `refused` if that will not have it."""

    @abstractmethod
    def halt(self, reason: Fault) -> None:
        """Have the follower brake."""

    @abstractmethod
    def doubt(self, level: int) -> None:
        """Have the mapper forget the walls that seal the route."""


class DirectDispatcher(Dispatcher):
    """For parts that are all in one thread, so that every answer comes within the tick."""

    def __init__(self, estimator: Estimator, navigator: Navigator, supervisor: Supervisor) -> None:
        self._estimator, self._navigator, self._supervisor = estimator, navigator, supervisor
        self.time = 0.0  #: of the tick
        self.speed_runs: list[tuple[float, float]] = []  #: when each was to start and to end

    def now(self) -> float:
        return self.time

    def plan(self, race: Race, pending: PendingRequest) -> None:
        self.answered(race, pending, self._navigator.plan(pending.request))

    def drive(self, race: Race, trajectory: Trajectory) -> None:
        try:
            self._supervisor.follow(trajectory, self.time)
        except Refused as refusal:
            self.refused(race, refusal.fault)
        else:
            if race.phase is Phase.SPEED_RUN:
                self.speed_runs.append((self.time, float(trajectory.t[-1])))

    def halt(self, reason: Fault) -> None:
        self._supervisor.follower.stop(reason)

    def doubt(self, level: int) -> None:
        self._estimator.mapper.doubt(level)
