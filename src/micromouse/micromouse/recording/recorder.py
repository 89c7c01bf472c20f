"""Recording a race in the embedded simulator, a block of ticks at a time."""

import math
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np

from micromouse.contest.failure import CONTACT
from micromouse.contest.status import status_of
from micromouse.recording.block import Block, belief_period, percent, upper_triangle
from micromouse.recording.collector import Collector
from micromouse.recording.setup import Setup
from micromouse.sim.contest_run import ContestRun

Sink = Callable[[Block], None]
_TICKS = 1024  # in a block: all that is held in memory, and all that a killed process loses
_LOOKS_A_CHECK = 5  # of the sensors' health
_AT_REST = (math.nan,) * 5
#: The series that are taken each tick, with how many columns each has beside the time
_ROW = {
    "odometry": 5, "gyro": 1, "commands": 2, "estimate": 3, "reference": 5, "motion": 2, "truth": 5
}  # fmt: skip


@contextmanager
def recording(
    contest: ContestRun, setup: Setup, folder: Path | None, collector: Collector | None = None
) -> Iterator[None]:
    """Record what the contest does meanwhile, however it ends: to a bag, in memory, or both."""
    with ExitStack() as ending:
        sinks: list[Sink] = [collector.add] if collector else []
        if folder:
            from micromouse.recording.saving import BagSaver  # only a bag needs rosbags

            sinks.append(ending.enter_context(closing(BagSaver(folder, setup))).add)
        recorder = _Recorder(contest, sinks)
        ending.callback(recorder.flush)
        contest.observer = recorder.observe if sinks else None
        ending.callback(setattr, contest, "observer", None)
        yield


class _Recorder:
    def __init__(self, contest: ContestRun, sinks: list[Sink]) -> None:
        self._stack, self._simulator, self._sinks = contest.stack, contest.simulator, sinks
        self._maze = contest.stack.maze  # with the next four, what was last noted
        self._plan: object = None
        self._standing: tuple[object, ...] = ()
        self._sensor_faults: dict[str, str] = {}
        self._stamps = np.full(len(contest.stack.robot.sensors), -np.inf)
        self._look_at = self._check_at = 0.0
        self._begin_block()
        self._block.maps.append((self._simulator.time, self._maze))

    def observe(self, v: float, w: float) -> None:
        """Called every tick, so it only appends, and leaves the sorting out to `flush`."""
        sim, stack, block = self._simulator, self._stack, self._block
        mapper, follower, race, now = stack.mapper, stack.follower, stack.race, sim.time
        self._rows.fromlist([
            now, *sim.odometry, sim.yaw_rate, v, w, *mapper.pose, *(follower.reference or _AT_REST),
            follower.busy, follower.worst_error, *sim.truth,
        ])  # fmt: skip
        self._arrays += sim.stamps.tobytes(), sim.ranges.tobytes(), mapper.covariance.tobytes()

        if (maze := mapper.maze) is not self._maze:
            self._maze = maze
            block.maps.append((now, maze))
        if (plan := follower.trajectory) is not self._plan:
            self._plan = plan
            if plan is not None:
                block.plans.append((now, plan))
        faults = follower.fault, stack.supervisor.hazard
        standing = faults, race.phase, race.message, len(race.stopwatch.runs)
        if standing != self._standing:
            self._standing = standing
            block.faults.append((now, *faults))
            block.statuses.append((now, status_of(race, now)))
        if now >= self._look_at or sim.contacts or race.done:
            self._look_round(now)
        self._ticks += 1
        if self._ticks == _TICKS:
            self.flush()

    def flush(self) -> None:
        block, ticks, rows, arrays = self._block, self._ticks, self._rows, self._arrays
        self._begin_block()
        if not ticks:
            return
        times, *parts = np.hsplit(
            np.reshape(rows, (ticks, -1)), np.cumsum([1, *_ROW.values()])[:-1]
        )
        block.series = {
            name: np.hstack((times, part)) for name, part in zip(_ROW, parts, strict=True)
        }
        gyro = block.series["gyro"]
        block.series["gyro"] = gyro[~np.isnan(gyro[:, 1])]

        sensors = self._stack.robot.sensors
        table = np.frombuffer(b"".join(arrays)).reshape(ticks, -1)
        stamps, ranges, covariances = np.hsplit(table, [len(sensors), 2 * len(sensors)])
        block.series["covariance"] = np.hstack((times, upper_triangle(covariances)))
        new = (stamps != np.vstack((self._stamps, stamps[:-1]))) & np.isfinite(stamps)
        self._stamps = stamps[-1]
        for i, sensor in enumerate(sensors):
            block.series[f"ir/{sensor.name}"] = np.column_stack((stamps[:, i], ranges[:, i]))[
                new[:, i]
            ]
        for sink in self._sinks:
            sink(block)

    def _begin_block(self) -> None:
        self._block, self._ticks = Block(), 0
        self._rows = array("d")
        self._arrays: list[bytes] = []

    def _look_round(self, now: float) -> None:
        """At what is too slow to read every tick."""
        block, mapper = self._block, self._stack.mapper
        period = belief_period(self._stack.robot)
        self._look_at = now + period
        block.beliefs.append((now, percent(mapper.probabilities)))
        if now >= self._check_at:
            self._check_at = now + _LOOKS_A_CHECK * period
            if (faults := mapper.faults(now)) != self._sensor_faults:
                self._sensor_faults = faults
                problems = [f"ir/{name}: {fault}" for name, fault in faults.items()]
                block.problems.append((now, "mapper", problems))
        if self._simulator.contacts:
            x, y, _ = self._simulator.pose
            contact = f"{CONTACT}: touched a wall at {x:.3f}, {y:.3f} at {now:.2f} s"
            block.problems.append((now, "sim", [contact]))
