"""How the drive answers its commands, learnt while driving.

Three things stand between a command and the ground. The wheels take it up after a delay and with a
lag: a bank of such models runs beside the encoders, and the one that fits best is used. The wheels
are not quite the size, nor the distance apart, that the description says. And a tyre slips as it
speeds up or slows down, which makes the body lag its wheels, the more so the faster it goes; in a
turn it slides outward too. The last two are fitted by least squares to the mapper's poses.
"""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.records import Record, Records, boxed, record
from micromouse.robot.description import Robot

LAGS = np.array([0, 4, 7, 11, 15, 19, 24, 30, 38, 50, 70, 100, 150]) / 1000  #: s
_LONGEST_DELAY = 0.12  # s, from a command to the odometry that shows it
_MEMORY = 256  # ticks of wheel travel kept, beyond the longest delay
_MOST_SLIP = 0.1
_WINDOW = 0.08  # s of driving in each sample of the wheels' geometry


def new_drive_model(robot: Robot) -> tuple[Records, Floats, Floats, Floats]:
    """The findings; each lag's (v, w) now, and distance and turn at past ticks; each misfit."""
    delays = max(5, math.ceil(_LONGEST_DELAY * robot.control_rate))
    tick = 1 / robot.control_rate
    drive = record(
        tick=tick,
        arm=robot.track / 2,
        cell=robot.cell,
        accel=robot.accel,
        lateral=robot.lateral,
        decay=np.exp(-tick / np.maximum(LAGS, 1e-9)),
        ticks=0,
        delay=1,  # ticks
        lag=2,  # index into LAGS
        # The stretch of driving that the models are being scored on. It is long enough that whole
        # encoder counts do not drown the differences between them.
        span=min(max(robot.count_length / (0.01 * robot.speed), 0.015), 0.1),
        span_began=0,
        **dict.fromkeys(("span_time", "span_rolled", "span_turned"), 0.0),
        # On the ground, v = stretch * wheel v, and w = swing * wheel w + pull * wheel v.
        stretch=1.0,
        swing=1.0,
        pull=0.0,
        slip=0.0,  # the share of a wheel's speed that is lost at full acceleration
        side_slip=0.0,  # the angle between heading and travel at full cornering
        # The sums of the least squares, over the wheels' distances d, turns t, skids s
        # and cornering c
        **dict.fromkeys(("dd", "dt", "tt", "ss", "d_stretch", "d_turn", "t_turn", "s_turn"), 0.0),
        cc=0.0,
        c_slide=0.0,
        # The window being measured
        began=math.nan,
        **dict.fromkeys(
            ("x", "y", "yaw", "rolled", "turned", "skidded", "cornered", "bow", "w"), 0.0
        ),
    )
    wheels, past = np.zeros((len(LAGS), 2)), np.zeros((delays + _MEMORY, len(LAGS), 2))
    # To make up for a long lag, commands are much exaggerated. So one has to be well proved.
    prior = (min(robot.yaw_accel / 2, 40.0) * robot.track / 2 * LAGS) ** 2
    return boxed(drive), wheels, past, np.tile(prior, (delays, 1))


@kernel
def issue(drive: Record, wheels: Floats, past: Floats, v: float, w: float) -> None:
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
def ground_speeds(drive: Record, past: Floats, ticks_ago: int) -> tuple[float, float]:
    """The body's mean v and w over the tick that begins so long ago, or up to `delay` ahead."""
    after, lag = (drive.ticks - drive.delay - ticks_ago) % len(past), drive.lag
    v = (past[after, lag, 0] - past[after - 1, lag, 0]) / drive.tick
    w = (past[after, lag, 1] - past[after - 1, lag, 1]) / drive.tick
    return on_ground(drive, v, w)


@kernel
def on_ground(drive: Record, v: float, w: float) -> tuple[float, float]:
    return drive.stretch * v, drive.swing * w + drive.pull * v


@kernel
def command_for(drive: Record, wheels: Floats, v: float, w: float) -> tuple[float, float]:
    """The command that brings the body to these speeds by the end of its tick."""
    v /= drive.stretch
    w = (w - drive.pull * v) / drive.swing
    now, urge = wheels[drive.lag], 1 / (1 - drive.decay[drive.lag])
    return now[0] + urge * (v - now[0]), now[1] + urge * (w - now[1])


@kernel
def aim_ahead(drive: Record, v: float) -> float:
    """How far on to read a changing speed, so that the body's mean over the tick is right."""
    decay = drive.decay[drive.lag]
    into_tick = drive.tick * (0.5 - decay / (1 - decay)) + LAGS[drive.lag]
    return into_tick + drive.slip * abs(v) / drive.accel


@kernel
def roll(drive: Record, v: float, w: float, elapsed: float) -> None:
    """Add the encoders' speeds to the window."""
    drive.bow += v * elapsed * (drive.turned + w * elapsed / 2)  # to the left of its first heading
    drive.rolled += v * elapsed
    drive.turned += w * elapsed
    drive.skidded -= (w - drive.w) * abs(v) / drive.accel  # the turn lost, per unit slip
    drive.cornered += v * elapsed * v * w / drive.lateral  # the slide, per unit of side slip
    drive.w = w


@kernel
def learn_timing(
    drive: Record,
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


@kernel
def learn_geometry(drive: Record, time: float, x: float, y: float, yaw: float) -> None:
    """Compare a pose with what the wheels have rolled and turned since the window began."""
    if 0 <= time - drive.began < _WINDOW:
        return
    d, t, turn = drive.rolled, drive.turned, wrap(yaw - drive.yaw)
    heading = drive.yaw + turn / 2
    chord = math.cos(heading) * (x - drive.x) + math.sin(heading) * (y - drive.y)
    extra_distance, extra_turn = chord * (1 + turn * turn / 24) - d, wrap(turn - t)
    # Anything far off is a push or a jump in the estimate, and not the wheels.
    if (
        time - drive.began < 3 * _WINDOW
        and abs(extra_distance) < 0.1 * abs(d) + drive.cell / 30
        and abs(extra_turn) < 0.1 * abs(t) + 0.05 * abs(d) / drive.arm + 0.02
    ):
        drive.dd += d * d
        drive.dt += d * t
        drive.tt += t * t
        drive.d_stretch += d * extra_distance
        drive.d_turn += d * extra_turn
        drive.t_turn += t * extra_turn
        # The added terms hold the fit to the description until there is something to go on.
        dd, tt = drive.dd + (drive.cell / 6) ** 2, drive.tt + 0.05
        determinant = dd * tt - drive.dt**2
        drive.stretch = 1 + drive.d_stretch / (drive.dd + drive.cell**2)
        drive.pull = (tt * drive.d_turn - drive.dt * drive.t_turn) / determinant
        drive.swing = 1 + (dd * drive.t_turn - drive.dt * drive.d_turn) / determinant
        unexplained = extra_turn - (drive.swing - 1) * t - drive.pull * d
        drive.ss += drive.skidded**2
        drive.s_turn += drive.skidded * unexplained
        drive.slip = min(max(drive.s_turn / (drive.ss + 1), 0.0), _MOST_SLIP)
        slide = math.sin(heading) * (x - drive.x) - math.cos(heading) * (y - drive.y)
        slide += drive.bow - d * t / 2  # less what the path itself bends away from the chord
        drive.cc += drive.cornered**2
        drive.c_slide += drive.cornered * slide
        drive.side_slip = min(max(drive.c_slide / (drive.cc + drive.cell**2), 0.0), _MOST_SLIP)
    drive.began, drive.x, drive.y, drive.yaw = time, x, y, yaw
    drive.rolled = drive.turned = drive.skidded = drive.cornered = drive.bow = 0.0
