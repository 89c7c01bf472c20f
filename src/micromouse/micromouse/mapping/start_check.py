"""The check before the robot sets off, from one full spin in the middle of the start cell.

As it spins, each sensor traces the cell's outline: a dip at each wall, and a peak at each corner.
How far apart the dips are gives the true turn, which settles any quarrel between the wheels and the
gyro. Where the opening shows gives the way that each sensor points, and that the robot faces. The
depth of the dips gives each sensor's gain or offset.

It looks only for what is plainly wrong. The filter then takes the same spin, and learns the rest.
"""

import math
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from numpy.typing import NDArray

from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.mapping.health import SYMPTOMS, Symptom
from micromouse.mapping.outline import CAP, MOST_ERROR, Outline, Trace
from micromouse.mapping.spin import LAGS, Spin
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import WALL, Maze
from micromouse.robot.description import Robot

LEAST_TURN = 3.0  #: rad; a shorter spin shows too little
_SCALES = np.geomspace(0.2, 5.0, 216)  # of the true turn over the wheels'
_YAWS = np.linspace(-0.75, 0.75, 31)
_PLAIN_SCALE = 0.75, 1.35  # beyond these, a factor is a mistake of units or of a setting
_CLEARLY = 0.06 * CAP  # less misfit, for which a fault is believed
_REWIRING = 0.12  # of a sensor's four sides, which must fit better for it to be called another
_MOST_YAW = 0.3
# Errors from which the filter needs help, and of which a person is told. Offsets are in cells.
_LEAST_GAIN, _LEAST_OFFSET = 0.12, 1 / 36
_NOTABLE_GAIN, _NOTABLE_OFFSET, _NOTABLE_SCALE = 0.2, 1 / 18, 0.1
_SIDES = "ahead", "on its left", "behind it", "on its right"


@dataclass
class Verdict:
    """The defaults are a robot that is as described."""

    fault: Fault = NO_FAULT  #: why it must not set off
    swing: float = 1.0  #: the true turn over the wheels'
    gyro_scale: float = 1.0  #: and over the gyro's
    gyro_lead: float = 0.0  #: s by which the gyro is ahead of the odometry
    odometry_lag: float = 0.0  #: and the ranges
    yaw: float = 0.0  #: from the way out, as it was put down
    gains: dict[str, float] = field(default_factory=dict)
    offsets: dict[str, float] = field(default_factory=dict)
    #: What is wrong with each sensor that is of no use
    dead: dict[str, str] = field(default_factory=dict)
    #: What has been allowed for, by the name of each part
    notes: dict[str, str] = field(default_factory=dict)


def check_start(spin: Spin, robot: Robot, course: Maze) -> Verdict:
    verdict, (time, turn) = Verdict(), spin.wheels()
    gyro, verdict.gyro_lead = spin.gyro_fit()
    traces = [
        Trace(Outline.of(sensor, robot), *spin.readings(number), robot)
        for number, sensor in enumerate(robot.sensors)
    ]
    live = [trace for trace in traces if trace.has_shape]
    # The border is sure to be there, but the rest may be a saved map's, and out of date.
    sides = [(course.heading + quarters) % 4 for quarters in range(4)]
    border = [course.unexplored().wall(course.start, side) == WALL for side in sides]
    if not live:
        verdict.fault = _why_no_shape(traces, gyro, any(border)) or _blame_turn(verdict, gyro)
        return verdict
    verdict.dead = {trace.name: trace.symptom for trace in traces if not trace.has_shape}

    _fit_turn(verdict, live, time, turn, gyro)
    mirrored = [_headings(trace, time, turn, -verdict.swing, verdict) for trace in live]
    headings = [_headings(trace, time, turn, verdict.swing, verdict) for trace in live]
    (misfit, walls, mounts), other = _arrange(live, headings), _arrange(live, mirrored)
    if other[0] < misfit - _REWIRING and other[2] == list(range(len(live))):
        verdict.fault = _blame_mirror(gyro)
    else:
        has_exit = course.wall(course.start, course.heading) != WALL
        verdict.fault = (
            _blame_turn(verdict, gyro)
            or _blame_order(live, mounts)
            or _blame_place(walls, border, has_exit, verdict.yaw)
        )
    for trace, heading in zip(live, headings, strict=True):
        _fit_depth(verdict, trace, heading, walls, robot.cell)
    return verdict


def _headings(trace: Trace, time: Floats, turn: Floats, swing: float, verdict: Verdict) -> Floats:
    return verdict.yaw + swing * np.interp(trace.times + verdict.odometry_lag, time, turn)


def _fit_turn(verdict: Verdict, live: list[Trace], time: Floats, turn: Floats, gyro: float) -> None:
    """Search for the scale, lag and first heading that fit the outlines clearly better."""

    def misfit(swing: Floats | float, lag: Floats | float, yaw: Floats | float) -> Floats:
        swing, lag, yaw = (np.asarray(each)[..., None] for each in (swing, lag, yaw))
        turns = (yaw + swing * np.interp(trace.times + lag, time, turn) for trace in live)
        return np.mean([trace.misfit(t) for trace, t in zip(live, turns, strict=True)], axis=0)

    swing = gyro if _is_plain(gyro) else 1.0
    lag, yaw = verdict.gyro_lead, 0.0
    for _ in range(3):  # change whichever helps most, with the others as they stand
        now = min(misfit(swing, lag, yaw), misfit(-swing, lag, yaw))
        by_swing = np.minimum(misfit(_SCALES, lag, yaw), misfit(-_SCALES, lag, yaw))
        by_swing += 3 * _CLEARLY * ~np.vectorize(_is_plain)(_SCALES)  # which is far less likely
        by_lag, by_yaw = misfit(swing, LAGS, yaw), misfit(swing, lag, _YAWS)
        # Where no gyro vouches for the wheels, any better scale will do.
        gains = [now - each.min() - _CLEARLY for each in (by_swing, by_lag, by_yaw)]
        gains[0] += 0.0 if _is_plain(gyro) else _CLEARLY
        if max(gains) <= 0:
            break
        if gains[0] == max(gains):
            swing = float(_SCALES[np.argmin(by_swing)])
        elif gains[1] == max(gains):
            lag = float(LAGS[np.argmin(by_lag)])
        else:
            yaw = float(_YAWS[np.argmin(by_yaw)])
    verdict.swing, verdict.odometry_lag, verdict.yaw = swing, lag, yaw


def _arrange(live: list[Trace], headings: list[Floats]) -> tuple[float, list[bool], list[int]]:
    """The least misfit, the walls that give it, and which mount each sensor then seems to have."""
    # For each sensor, mount and side, the misfit without a wall and with one
    sides = np.array(
        [
            [trace.sides(heading, mount.outline) for mount in live]
            for trace, heading in zip(live, headings, strict=True)
        ]
    )
    choices: NDArray[np.int64] = np.array(list(product((0, 1), repeat=4)))
    misfits = sides[:, :, np.arange(4), choices].mean(axis=-1)
    misfits += _REWIRING * (1 - np.eye(len(live)))[..., None]
    totals = misfits.min(axis=1).sum(axis=0)
    best = int(np.argmin(totals))
    walls = [bool(wall) for wall in choices[best]]
    return float(totals[best]), walls, misfits[..., best].argmin(axis=1).tolist()


def _fit_depth(
    verdict: Verdict, trace: Trace, heading: Floats, walls: list[bool], cell: float
) -> None:
    # Two opposite walls are best, since an error of place adds to one and takes from the other.
    paired = [side for side in range(4) if walls[side] and walls[side - 2]]
    error = trace.error(heading, paired or [side for side in range(4) if walls[side]])
    offset, name = error * trace.outline.nearest, trace.name
    if abs(error) > MOST_ERROR * (1 + trace.outline.has_offset):
        verdict.dead[name] = SYMPTOMS[Symptom.MISFIT]
    elif trace.outline.has_offset and abs(offset) > _LEAST_OFFSET * cell:
        verdict.offsets[name], way = offset, "long" if offset > 0 else "short"
        if abs(offset) > _NOTABLE_OFFSET * cell:
            verdict.notes[name] = f"reads {abs(offset) * 1e3:.0f} mm {way}"
    elif not trace.outline.has_offset and abs(error) > _LEAST_GAIN * (1 if paired else 1.5):
        verdict.gains[name] = math.exp(error)
        if abs(error) > _NOTABLE_GAIN:
            verdict.notes[name] = f"reads {math.exp(error):.0%} of the true range"


def _is_plain(factor: float) -> bool:
    return _PLAIN_SCALE[0] < factor < _PLAIN_SCALE[1]


def _miswired(text: str) -> Fault:
    return Fault(Cause.MISWIRED, text)


def _why_no_shape(traces: list[Trace], gyro: float, has_walls: bool) -> Fault:
    if any(trace.sees_anything for trace in traces):
        if abs(gyro) > 0.1:
            return _miswired("every IR sensor is stuck at one value: check their power and wiring")
        text = "the robot is not moving, though odometry says so: are the motors on?"
        return Fault(Cause.NOT_MOVING, text)
    if has_walls:
        return _miswired(
            "no IR sensor sees a wall of the start cell: put the robot there, and check that the"
            " sensors have power and give their ranges in metres"
        )
    return NO_FAULT


def _blame_turn(verdict: Verdict, gyro: float) -> Fault:
    swing = verdict.swing
    if not _is_plain(swing):
        return _miswired(
            f"the robot turned {swing:.2f} times as far as its wheels' encoders say:"
            " check wheel_radius, encoder_counts and track"
        )
    if abs(swing - 1) > _NOTABLE_SCALE:
        verdict.notes["wheels"] = f"turn the robot {swing:.0%} as far as described"
    if math.isnan(share := gyro / swing):
        return NO_FAULT
    if share == 0:
        return _miswired("the gyro does not feel the robot turn: check its wiring and its axis")
    if share < 0:
        return _miswired("the gyro's sign is reversed: a turn to the left must read positive")
    if not _is_plain(share):
        return _miswired(
            f"the gyro reads {share:.3g} times the true rate: check its scale, which is in rad/s"
        )
    verdict.gyro_scale = 1 / share
    if abs(share - 1) > _NOTABLE_SCALE:
        verdict.notes["gyro"] = f"reads {share:.0%} of the true rate"
    return NO_FAULT


def _blame_mirror(gyro: float) -> Fault:
    wheels = "the left and right wheels are swapped: exchange both motors' and encoders' plugs"
    sensors = "the left and right IR sensors are swapped: exchange their plugs or their order"
    return _miswired(wheels if gyro < 0 else sensors if gyro > 0 else f"{wheels}; or {sensors}")


def _blame_order(live: list[Trace], mounts: list[int]) -> Fault:
    """Two sensors must each look like the other, since one that only misfits may be knocked."""
    wrong = [
        f"{live[number].name} looks where {live[mount].name} should"
        for number, mount in enumerate(mounts)
        if abs(live[number].outline.yaw - live[mount].outline.yaw) > _MOST_YAW
    ]
    if len(wrong) < 2:
        return NO_FAULT
    return _miswired(f"the IR sensors are swapped, or in the wrong order: {', '.join(wrong)}")


def _blame_place(walls: list[bool], border: list[bool], has_exit: bool, yaw: float) -> Fault:
    gaps = [_SIDES[side] for side in range(4) if not walls[side]]
    if abs(yaw) > _MOST_YAW:
        seen = f"it stands {math.degrees(abs(yaw)):.0f} degrees askew"
    elif any(must and not wall for must, wall in zip(border, walls, strict=True)) or (
        walls[0] and gaps and has_exit
    ):
        seen = f"its cell is open {' and '.join(gaps)}"
    else:
        return NO_FAULT
    return _miswired(
        f"the robot faces the wrong way, or is not at the start: {seen}."
        " Put it in the middle of the start cell, facing the way out"
    )
