"""The brisk stages, which measure the motors and the grip.

A stop is tried only where there is room for one that the robot has made already. The walls then
show how much farther the body went than its wheels.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from micromouse.calibration import drive
from micromouse.calibration.checks import Failed
from micromouse.calibration.drive import Grip, Gyro, Motors
from micromouse.calibration.findings import USABLE
from micromouse.calibration.log import GYRO, TIME, TRAVEL, TURN
from micromouse.calibration.moves import REST, Axis, Move, Mover, Stage
from micromouse.maze.geometry import Floats
from micromouse.robot.description import Robot

_MOST_GRIP = 16.0  # m/s²; no stop is harder, since a robot without a fan would tip
_FASTEST = 7.0  # cells a second, in any trial
_FASTEST_SPIN = 10.0  # rad/s
_SAFE = 0.7  # the share of its hardest stop so far that it relies on
_HARDER = 2.5  # times that stop, which it tries next; once it has skidded, only
_LITTLE_HARDER = 1.5
_MOST_TRIALS = 8
_SKID, _SPIN_SKID = 1 / 60, 0.03  # cells and radians; a shorter slide may be an error of the fit
_POWER_RAMP = 0.35  # of full power in a second, which no tyre minds
_SOFT_STOP = 1.0  # m/s² that any rubber tyre gives
_MOST_SLANT = 0.2  # rad


class Run(NamedTuple):
    time: Floats
    rolled: Floats  #: by the wheels, in true metres or radians
    slid: float  #: how much farther the body went


def unfettered(robot: Robot) -> Robot:
    """With limits that let a base obey every trial."""
    return replace(
        robot,
        speed=robot.speed if robot.speed < math.inf else _FASTEST * robot.cell,
        yaw_rate=min(robot.yaw_rate, _FASTEST_SPIN),
        accel=_MOST_GRIP,
        braking=None,
        lateral=_MOST_GRIP,
        yaw_accel=2 * _MOST_GRIP / robot.track,
    )


def open_loop(mover: Mover) -> Stage[Motors | None]:
    """Raise the power until the robot is well under way, and then take nearly half of it off."""
    log = mover.log
    yield from _back_off(mover)
    run, power, peak, rolling = mover.x, 0.0, 0.0, math.inf
    while True:
        gone, speed = 1 - mover.x / run, log.speed(TRAVEL)
        slant = math.remainder(mover.yaw, math.pi)
        mover.speeds, rolling = (speed, 0.0), min(rolling, log.time if gone > 0.02 else math.inf)
        stop = speed * (mover.delay + 0.03) + speed**2 / (2 * _SOFT_STOP)
        if stop > mover.x - 0.1 * run or abs(slant) > _MOST_SLANT:
            break
        if gone < 0.3 and stop < 0.3 * run and power == peak < 1:
            power = peak = min(power + _POWER_RAMP * log.change[TIME], 1.0)
        elif rolling == math.inf:
            raise Failed("the wheels do not turn at full power")
        elif speed < 0.2 * run:
            break
        else:
            power = 0.55 * peak
        steer = -0.15 * (slant + 0.1 * log.speed(TURN))
        mover.power = max(power - steer, 1e-3), max(power + steer, 1e-3)
        yield REST
    mover.power, ticks = None, log.ticks(rolling)
    yield from mover.brake(_SOFT_STOP)
    yield from _come_home(mover, log.time)
    return drive.fit_powered(ticks)


def straight(
    mover: Mover, delay: float, motors: Motors | None
) -> Stage[tuple[Grip, Motors | None]]:
    """Runs at the back wall. Unknown `motors` are found too, if they fail to keep up."""
    robot, axis, starts = mover.robot, mover.straight, []
    top = min(robot.speed, _FASTEST * robot.cell)
    top = min(top, USABLE * motors.no_load_speed) if motors else top

    def trial(up: float, down: float) -> Stage[Run]:
        yield from _back_off(mover)
        began, braked = yield from mover.dash(axis, 0.9 * mover.x, top, up, down)
        ticks = mover.log.ticks(began)
        starts.append(ticks[ticks[:, TIME] <= braked + mover.delay / 2])
        axis.top = max(axis.top, _SAFE * drive.speeds(ticks[:, TIME], ticks[:, TRAVEL]).max())
        yield from _come_home(mover, braked if down > up else began)
        values = mover.survey.values
        rolled = ticks[:, TRAVEL] * math.exp(values["travel"][0])
        return Run(ticks[:, TIME], rolled, values["slips"].item(0))

    grip = yield from _harder_stops(axis, trial, _MOST_GRIP, _SKID * robot.cell)
    # In a start the weight shifts the other way, so the tyres may let go sooner.
    time, rolled, slid = yield from trial(_LITTLE_HARDER * grip.accel, axis.accel)
    if -slid > 2 * _SKID * robot.cell:
        grip = Grip(min(grip.accel, drive.grip_in_start(time, rolled, slid)), True, grip.speed)
    return grip, motors or drive.fit_flat_out(starts, delay)


def spinning(mover: Mover, gyro: Gyro | None) -> Stage[tuple[Grip, float]]:
    """Also returns the rate at which the gyro saturates, which is infinite if it never did."""
    robot, survey, began = mover.robot, mover.survey, mover.log.time
    top = min(robot.yaw_rate, _FASTEST_SPIN)

    def trial(up: float, down: float) -> Stage[Run]:
        yield from mover.come_to_middle(0.0)
        mover.begin_anew()
        yield from mover.turn_to(mover.yaw + math.pi / 4, (0.0, 0.0))
        began, braked = yield from mover.dash(mover.spin, math.pi, top, up, down)
        ticks = mover.log.ticks(began)
        survey.may_slip((robot.cell / 200, robot.cell / 200, 0.3), braked)
        # It ends facing the back wall, where its sensors see most.
        turns = math.ceil((mover.yaw + math.pi / 4 - math.pi) / math.tau)
        yield from mover.turn_to(math.pi + turns * math.tau, (0.0, 0.0))
        yield from mover.locate()
        rolled = ticks[:, TURN] * math.exp(survey.values["turn"][0])
        return Run(ticks[:, TIME], rolled, survey.values["slips"].item(2))

    grip = yield from _harder_stops(mover.spin, trial, 2 * _MOST_GRIP / robot.track, _SPIN_SKID)
    ticks = mover.log.ticks(began)
    sensed = np.abs(drive.speeds(ticks[:, TIME], ticks[:, GYRO])).max()
    is_saturated = gyro and sensed < 0.85 * abs(gyro.scale) * grip.speed
    return grip, float(sensed) if is_saturated else math.inf


def _harder_stops(
    axis: Axis, trial: Callable[[float, float], Stage[Run]], most: float, skid: float
) -> Stage[Grip]:
    """Until the tyres have skidded twice running, or the wheels can stop no harder."""
    grip = Grip(axis.accel / _SAFE, False, 0.0)
    for number in range(_MOST_TRIALS):
        before, asked = grip, min(grip.accel * (_LITTLE_HARDER if grip.skidded else _HARDER), most)
        run = yield from trial(axis.accel, asked)
        made, skidded = min(drive.hardest_stop(*run), asked), run.slid > skid
        fastest = max(float(drive.speeds(run.time, run.rolled).max()), before.speed)
        grip = Grip(made if skidded or not number else max(made, before.accel), skidded, fastest)
        axis.accel = _SAFE * grip.accel
        if before.skidded if skidded else asked == most or made < 1.2 * before.accel:
            break
    return grip


def _back_off(mover: Mover) -> Move:
    """Reverse from the back wall, to have a run at it."""
    mover.begin_anew()
    yield from mover.rest(5 * mover.period)
    yield from mover.drive_to(min(mover.survey.corridor.length, 2 * mover.robot.cell))


def _come_home(mover: Mover, slid_since: float) -> Move:
    cell = mover.robot.cell
    mover.survey.may_slip((cell / 6, cell / 100, 0.02), slid_since)
    yield from mover.drive_to(0.0, careful=True)
    yield from mover.rest(5 * mover.period)
    yield from mover.locate()
