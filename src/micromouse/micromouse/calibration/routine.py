"""The robot measures itself, in the start cell and the cells straight ahead of it.

    calibration = Calibration(robot)
    while not calibration.done:
        v, w = calibration.step(time, odometry, yaw_rate, stamps, readings)

Each stage does only what the stages before it have shown to be harmless.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

from numpy.typing import ArrayLike

from micromouse.calibration import tour, trials
from micromouse.calibration.checks import Failed
from micromouse.calibration.findings import Findings, with_motors
from micromouse.calibration.log import TIME, Log
from micromouse.calibration.moves import REST, Command, Move, Mover
from micromouse.calibration.survey import Survey
from micromouse.control.horizon import Horizon
from micromouse.driving.fitness import refuse_unfit
from micromouse.robot.description import Robot

STOPPED = "stopped on request"
_LONGEST_GAP = 0.25  # s between two ticks, while it moves


class Calibration:
    """Readings in and speeds out, once a control tick, as with `Stack`.

    The readings are `raw` counts, or else ranges in metres. A base that is `powered` can drive its
    motors with no speed loop: it then obeys `power` whenever that is set, and takes its gains
    from `base`. A fit takes about a second, at rest; an `executor` keeps that out of `step`.
    """

    def __init__(
        self,
        robot: Robot,
        raw: bool = True,
        powered: bool = False,
        executor: Executor | None = None,
    ) -> None:
        robot.check_complete()
        refuse_unfit(replace(robot, margin=max(robot.margin, 0.0)))
        self.robot = robot
        self.message = "waiting for the first readings"  #: what it is doing, or how it ended
        self.is_ending = False  #: `message` says how it ended, though it may still be braking
        self.done = False  #: it is over, and the robot is at rest
        self.findings: Findings | None = None  #: once it is done, unless it failed
        self.base = trials.unfettered(robot)  #: to drive the base by; it changes only at rest
        self.log = Log(len(robot.sensors))
        self._mover = Mover(Survey(robot, self.log, raw), executor)
        self._script = self._stages(powered)

    def step(
        self,
        time: float,
        odometry: Sequence[float],
        yaw_rate: float,
        stamps: ArrayLike,
        readings: ArrayLike,
    ) -> Command:
        """Takes what `Stack.step` does, and returns the forward and turning speeds to drive at."""
        log, pose = self.log, tuple(odometry[:3])
        if not (time > log.time and math.isfinite(sum(pose))):
            return log.asked[:2]
        log.add_tick(float(time), pose, math.nan if yaw_rate is None else yaw_rate)
        log.add_readings(stamps, readings)
        self._mover.follow_wheels()
        if log.change[TIME] > _LONGEST_GAP and any(log.asked):
            self.stop(f"no odometry came for {log.change[TIME]:.2f} s while it moved")
        try:
            command = next(self._script, None)
        except Failed as failure:
            self.stop(str(failure))
            command = next(self._script)
        self.done, (v, w) = command is None, command or REST
        log.asked = v, w, sum(self.power or REST) / 2
        return v, w

    def stop(self, reason: str = STOPPED) -> None:
        """Brake and give up. Go on calling `step` until `done`."""
        if not self.is_ending:
            self.message, self.is_ending, self._mover.power = reason, True, None
            self._script = self._mover.brake()

    @property
    def power(self) -> tuple[float, float] | None:
        """For the left and the right motor, as shares of full power, in place of the speeds."""
        return self._mover.power

    @property
    def horizon(self) -> Horizon:
        """The last command and a safe stop, for a base that goes on if it hears no more."""
        hold = 2 / self.robot.control_rate + 0.02
        return Horizon.holding(self.log.time, *self.log.asked[:2], hold, self._mover.braking_time)

    def _stages(self, powered: bool) -> Move:
        mover, found = self._mover, Findings(self._mover.survey)
        self.message = "checking the wiring"
        yield from tour.wiggle(mover)
        self.message = "spinning in the start cell"
        found.delay = yield from tour.spin(mover)
        self.message = "following the corridor"
        found.gyro = yield from tour.follow_corridor(mover)
        if powered:
            self.message = "measuring the motors"
            found.motors = yield from trials.open_loop(mover)
            self.base = with_motors(self.base, found.motors) if found.motors else self.base
            yield from mover.rest()
        self.message = "trying harder and harder stops"
        found.straight, found.motors = yield from trials.straight(mover, found.delay, found.motors)
        self.message = "trying harder and harder spins"
        found.spin, found.gyro_range = yield from trials.spinning(mover, found.gyro)
        yield from mover.turn_to(math.tau * round(mover.yaw / math.tau), (0.0, 0.0))
        self.findings, self.message, self.is_ending = found, "calibrated", True
