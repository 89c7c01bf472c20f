"""How the drive answers its commands, learnt while driving.

The wheels take up a command after a delay and with a lag. A bank of such models runs beside the
encoders, and the one that fits best is used. How the body then answers the wheels, by their true
size and their tyres' slip, is for the mapper to say.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.records import pack_all
from micromouse.robot.description import Robot

LAGS = np.array([0, 4, 7, 11, 15, 19, 24, 30, 38, 50, 70, 100, 150]) / 1000  #: s
_LONGEST_DELAY = 0.12  # s, from a command to the odometry that shows it
_MEMORY = 256  # ticks of wheel travel kept, beyond the longest delay
_MOST_SLIP = 0.1
_SHORTFALL, _SHORTFALL_TIME = 0.02, 0.03  # of top speed, and the s over which that is averaged


@dataclass
class DriveModel:
    tick: float
    arm: float
    decay: Floats  #: of each lag, in a tick
    #: s of driving that the models are scored on at a time: so long that whole encoder counts do
    #: not drown the differences between them
    span: float
    most_shortfall: float
    ticks: int = 0
    delay: int = 1  #: ticks
    lag: int = 2  #: index into LAGS
    span_began: int = 0
    span_time: float = 0.0
    span_rolled: float = 0.0
    span_turned: float = 0.0
    shortfall: float = 0.0  #: of the faster wheel's speed, of late
    # See `estimate.Wheels`.
    stretch: float = 1.0
    swing: float = 1.0
    pull: float = 0.0
    slip: float = 0.0
    side_slip: float = 0.0


def new_drive_model(robot: Robot) -> tuple[Sequence[DriveModel], Floats, Floats, Floats]:
    """The findings; each lag's (v, w) now, and distance and turn at past ticks; each misfit."""
    delays = max(5, math.ceil(_LONGEST_DELAY * robot.control_rate))
    tick = 1 / robot.control_rate
    span = min(max(robot.count_length / (0.01 * robot.speed), 0.015), 0.1)
    decay = np.exp(-tick / np.maximum(LAGS, 1e-9))
    most = _SHORTFALL * robot.speed + 2 * robot.accel * tick + robot.count_length / span
    drive = DriveModel(tick, robot.track / 2, decay, span, most)
    wheels, past = np.zeros((len(LAGS), 2)), np.zeros((delays + _MEMORY, len(LAGS), 2))
    # To make up for a long lag, commands are much exaggerated. So one has to be well proved.
    prior = (min(robot.yaw_accel / 2, 40.0) * robot.track / 2 * LAGS) ** 2
    return pack_all([drive]), wheels, past, np.tile(prior, (delays, 1))


@kernel
def take_wheels(drive: DriveModel, wheels: tuple[float, ...]) -> None:
    drive.stretch, drive.swing, drive.pull = wheels[0], wheels[1], wheels[2]
    drive.slip = min(max(wheels[3], 0.0), _MOST_SLIP)
    drive.side_slip = min(max(wheels[4], 0.0), _MOST_SLIP)


@kernel
def issue(drive: DriveModel, wheels: Floats, past: Floats, v: float, w: float) -> None:
    """Run every model through one tick of a command."""
    before, after = (drive.ticks - 1) % len(past), drive.ticks % len(past)
    for lag in range(len(LAGS)):
        for axis in range(2):
            command = w if axis else v
            gain = (command - wheels[lag, axis]) * (1 - drive.decay[lag])
            wheels[lag, axis] += gain
            past[after, lag, axis] = (
                past[before, lag, axis] + command * drive.tick - gain * LAGS[lag]
            )
    drive.ticks += 1


@kernel
def ground_speeds(drive: DriveModel, past: Floats, ticks_ago: int) -> tuple[float, float]:
    """The body's mean v and w over the tick that begins so long ago, or up to `delay` ahead."""
    after, lag = (drive.ticks - drive.delay - ticks_ago) % len(past), drive.lag
    v = (past[after, lag, 0] - past[after - 1, lag, 0]) / drive.tick
    w = (past[after, lag, 1] - past[after - 1, lag, 1]) / drive.tick
    return on_ground(drive, v, w)


@kernel
def on_ground(drive: DriveModel, v: float, w: float) -> tuple[float, float]:
    return drive.stretch * v, drive.swing * w + drive.pull * v


@kernel
def command_for(drive: DriveModel, wheels: Floats, v: float, w: float) -> tuple[float, float]:
    """The command that brings the body to these speeds by the end of its tick."""
    v /= drive.stretch
    w = (w - drive.pull * v) / drive.swing
    now, boost = wheels[drive.lag], 1 / (1 - drive.decay[drive.lag])
    return now[0] + boost * (v - now[0]), now[1] + boost * (w - now[1])


@kernel
def aim_ahead(drive: DriveModel, v: float, at_full_force: float) -> float:
    """How far on to read a changing speed, so that the body's mean over the tick is right.

    Tyres slip in proportion to their force, which makes the body lag its wheels. `at_full_force`
    is how fast the rims' speed then changes, as the robot speeds up or as it turns in.
    """
    decay = drive.decay[drive.lag]
    into_tick = drive.tick * (0.5 - decay / (1 - decay)) + LAGS[drive.lag]
    return into_tick + drive.slip * abs(v) / at_full_force


@kernel
def learn_timing(
    drive: DriveModel,
    past: Floats,
    misfit: Floats,
    ticks_ago: int,
    v: float,
    w: float,
    elapsed: float,
    is_driving: bool,
) -> None:
    """Score every delay and lag against the encoders' speeds over the time that ended then."""
    drive.span_time += elapsed
    drive.span_rolled += v * elapsed
    drive.span_turned += w * elapsed
    if drive.span_time < drive.span:
        return
    v, w = drive.span_rolled / drive.span_time, drive.span_turned / drive.span_time
    first, last = drive.span_began, drive.ticks - 1 - ticks_ago
    drive.span_began, drive.span_time, drive.span_rolled, drive.span_turned = last, 0.0, 0.0, 0.0
    if not (is_driving and drive.ticks - _MEMORY < first < last):
        return
    seconds = (last - first) * drive.tick
    before, after = (first - drive.delay) % len(past), (last - drive.delay) % len(past)
    due_v = (past[after, drive.lag, 0] - past[before, drive.lag, 0]) / seconds
    due_w = (past[after, drive.lag, 1] - past[before, drive.lag, 1]) / seconds
    short = abs(due_v) - abs(v) + drive.arm * (abs(due_w) - abs(w))
    drive.shortfall += (short - drive.shortfall) * min(seconds / _SHORTFALL_TIME, 1.0)
    if drive.shortfall > drive.most_shortfall and abs(due_v) > 4 * drive.most_shortfall:
        return  # motors that cannot keep up are not merely late
    keep, best = 1 - seconds / 20, math.inf
    for delay in range(len(misfit)):
        before, after = (first - delay) % len(past), (last - delay) % len(past)
        for lag in range(len(LAGS)):
            error_v = v - (past[after, lag, 0] - past[before, lag, 0]) / seconds
            error_w = w - (past[after, lag, 1] - past[before, lag, 1]) / seconds
            score = misfit[delay, lag] = (
                keep * misfit[delay, lag] + error_v**2 + (drive.arm * error_w) ** 2
            )
            best = min(best, score)
    if best < 0.9 * misfit[drive.delay, drive.lag]:  # not for every ripple
        for delay in range(len(misfit)):
            for lag in range(len(LAGS)):
                if misfit[delay, lag] == best:
                    drive.delay, drive.lag = delay, min(lag, drive.lag + 1)
                    return
