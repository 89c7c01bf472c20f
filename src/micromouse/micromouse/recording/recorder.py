"""Recording a race that runs without ROS, a block of ticks at a time."""

from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np

from micromouse.contest.failure import CONTACT
from micromouse.contest.status import status_of
from micromouse.hardware.robot_run import RobotRun
from micromouse.maze.geometry import Floats
from micromouse.recording.block import (
    Block,
    Table,
    belief_period,
    percent,
    table_of,
    upper_triangle,
)
from micromouse.recording.collector import Collector
from micromouse.recording.messages import motion_numbers
from micromouse.recording.setup import Setup
from micromouse.recording.topics import STREAMS
from micromouse.sim.contest_run import ContestRun

Sink = Callable[[Block], None]
_TICKS = 2048  # in a block: all that is held in memory, and all that a killed process loses
_TICKS_A_CHECK = 256  # of the sensors' health, which is also checked when anything else goes wrong
_COVARIANCE_PERIOD = 0.099  # s at least: it changes slowly, and is slow to read
_EACH_TICK = ("odom", "imu", "cmd_vel", "pose", "motion/state", "sim/truth")  # in a row's order


@contextmanager
def recording(
    contest: ContestRun | RobotRun,
    setup: Setup,
    folder: Path | None,
    collector: Collector | None = None,
) -> Iterator[None]:
    """Record what the contest does meanwhile, however it ends: to a bag, in memory, or both."""
    with ExitStack() as ending:
        sinks: list[Sink] = [collector.add] if collector else []
        if folder:
            from micromouse.recording.saving import BagSaver  # only a bag needs the extra

            sinks.append(ending.enter_context(closing(BagSaver(folder, setup))).add)
        recorder = _Recorder(contest, sinks)
        ending.callback(recorder.flush)
        contest.observer = recorder.observe if sinks else None
        ending.callback(setattr, contest, "observer", None)
        yield


class _Recorder:
    def __init__(self, contest: ContestRun | RobotRun, sinks: list[Sink]) -> None:
        self._stack, self._sinks = contest.stack, sinks
        self._simulator = contest.readings if isinstance(contest, RobotRun) else contest.simulator
        robot = contest.stack.robot
        self._maze = contest.stack.maze  # with the next four, what was last noted
        self._plan: object = None
        self._standing: tuple[object, ...] = ()
        self._sensor_faults: dict[str, str] = {}
        self._stamps = np.full(len(robot.sensors), -np.inf)
        self._look_at, self._look_period = 0.0, belief_period(robot)
        self._covariance_at = 0.0
        self._begin_block()
        self._block.maps.append((self._simulator.time, self._maze))

    def observe(self, v: float, w: float) -> None:
        """Called every tick, so it only appends, and leaves the sorting out to `flush`."""
        sim, stack = self._simulator, self._stack
        mapper, follower, race, now = stack.mapper, stack.follower, stack.race, sim.time
        pose, odometry = mapper.pose, sim.odometry
        motion = motion_numbers(pose, odometry[3], stack.supervisor.status(), follower.reference)
        self._rows.extend((now, *odometry, sim.yaw_rate, v, w, *pose, *motion, *sim.truth))
        self._readings.frombytes(sim.stamps.tobytes() + sim.ranges.tobytes())

        if (maze := mapper.maze) is not self._maze:
            self._maze = maze
            self._block.maps.append((now, maze))
        if (plan := follower.trajectory) is not self._plan:
            self._plan = plan
            if plan is not None:
                self._block.plans.append((now, plan))
        hazard, runs = stack.supervisor.hazard, len(race.stopwatch.runs)
        if (standing := (follower.fault, hazard, race.phase, race.message, runs)) != self._standing:
            self._standing = standing
            self._block.faults.append((now, follower.fault, hazard))
            self._block.statuses.append((now, status_of(race, now)))
            self._check_sensors(now)
        if (is_over := sim.contacts or race.done) or now >= self._covariance_at:
            self._covariance_at = now + _COVARIANCE_PERIOD
            self._covariances[now] = mapper.covariance.tobytes()
            if is_over or now >= self._look_at:
                self._look_at, self._looks[now] = now + self._look_period, mapper.log_odds
            if sim.contacts:
                self._note_contact(now)
        self._ticks += 1
        if self._ticks % _TICKS_A_CHECK == 0:
            self._check_sensors(now)
            if self._ticks == _TICKS:
                self.flush()

    def flush(self) -> None:
        block, looks, covariances = self._block, self._looks, self._covariances
        rows, readings, ticks = self._rows, self._readings, self._ticks
        self._begin_block()
        if not ticks:
            return
        columns, series = iter(np.reshape(rows, (ticks, -1)).T), block.series
        times = next(columns)
        for name in _EACH_TICK:
            series[name] = table_of(t=times, **{key: next(columns) for key in STREAMS[name].fields})
        for name in ("odom", "imu", "cmd_vel", "sim/truth"):  # which a real robot may lack
            series[name] = series[name][~np.isnan(series[name].w)]
        pose = series["pose"][np.isin(times, [*covariances])]
        triangles = upper_triangle(np.frombuffer(b"".join(covariances.values())).reshape(-1, 3, 3))
        series["pose_with_covariance"] = table_of(
            t=pose.t, x=pose.x, y=pose.y, yaw=pose.yaw, **triangles
        )
        series |= self._new_readings(*np.reshape(readings, (ticks, 2, -1)).swapaxes(0, 1))
        log_odds = np.array([*looks.values()], np.float32)
        block.beliefs = list(zip(looks, percent((1 + np.tanh(log_odds / 2)) / 2), strict=True))
        for sink in self._sinks:
            sink(block)

    def _new_readings(self, stamps: Floats, ranges: Floats) -> dict[str, Table]:
        """Each once, though a slow sensor's stays the newest for many ticks."""
        new = (stamps != np.vstack((self._stamps, stamps[:-1]))) & np.isfinite(stamps)
        self._stamps = stamps[-1].copy()
        return {
            f"ir/{sensor.name}": table_of(t=stamps[new[:, i], i], range=ranges[new[:, i], i])
            for i, sensor in enumerate(self._stack.robot.sensors)
        }

    def _begin_block(self) -> None:
        self._block, self._ticks = Block(), 0
        self._rows, self._readings = array("d"), array("d")
        self._looks: dict[float, Floats] = {}  # the walls' log odds, by time
        self._covariances: dict[float, bytes] = {}

    def _check_sensors(self, now: float) -> None:
        if (faults := self._stack.mapper.faults(now)) != self._sensor_faults:
            self._sensor_faults = faults
            topics = {"gyro": "imu", "wheels": "wheels"}
            problems = [f"{topics.get(p, f'ir/{p}')}: {fault}" for p, fault in faults.items()]
            self._block.problems.append((now, "mapper", problems))

    def _note_contact(self, now: float) -> None:
        x, y, _ = self._simulator.truth[:3]
        contact = f"{CONTACT}: touched a wall at {x:.3f}, {y:.3f} at {now:.2f} s"
        self._block.problems.append((now, "sim", [contact]))
