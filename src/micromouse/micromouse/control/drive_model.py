"""How the drive answers its commands, learnt while driving.

Three things stand between a command and the ground. The wheels take it up after a delay and with a
lag: a bank of such models runs beside the encoders, and the one that fits best is used. The wheels
are not quite the size, nor the distance apart, that the description says. And a tyre slips as it
speeds up or slows down, which makes the body lag its wheels, the more so the faster it goes. The
last two are fitted by least squares to the mapper's poses.
"""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.records import Record, Records, boxed, record
from micromouse.robot.description import Robot

LAGS = np.array([0, 4, 7, 11, 15, 19, 24, 30, 38, 50, 70, 100, 150]) / 1000  #: s
_LONGEST_DELAY = 0.05  # s
_MEMORY = 64  # ticks of wheel speeds kept, beyond the longest delay
_MOST_SLIP = 0.08
_WINDOW = 0.08  # s of driving in each sample of the wheels' geometry


def new_response(robot: Robot) -> tuple[Records, Floats, Floats, Floats]:
    """The findings; each lag's (v, w), now and over past ticks; and each model's misfit."""
    delays = max(5, math.ceil(_LONGEST_DELAY * robot.control_rate))
    tick = 1 / robot.control_rate
    response = record(
        tick=tick,
        arm=robot.track / 2,
        cell=robot.cell,
        accel=robot.accel,
        decay=np.exp(-tick / np.maximum(LAGS, 1e-9)),
        ticks=0,
        delay=1,  # ticks
        lag=0,  # index into LAGS
        # On the ground, v = stretch * wheel v, and w = swing * wheel w + pull * wheel v.
        stretch=1.0,
        swing=1.0,
        pull=0.0,
        slip=0.0,  # the share of a wheel's speed that is lost at full acceleration
        # The sums of the least squares, over the wheels' distances d, turns t and skids s
        **dict.fromkeys(("dd", "dt", "tt", "ss", "d_stretch", "d_turn", "t_turn", "s_turn"), 0.0),
        # The window being measured
        began=math.nan,
        **dict.fromkeys(("x", "y", "yaw", "rolled", "turned", "skidded", "w"), 0.0),
    )
    wheels, past = np.zeros((len(LAGS), 2)), np.zeros((delays + _MEMORY, len(LAGS), 2))
    return boxed(response), wheels, past, np.zeros((delays, len(LAGS)))


@kernel
def issue(response: Record, wheels: Floats, past: Floats, v: float, w: float) -> None:
    """Run every model through one tick of a command."""
    mean = past[response.ticks % len(past)]
    for lag in range(len(LAGS)):
        for axis in range(2):
            command = w if axis else v
            gain = (command - wheels[lag, axis]) * (1 - response.decay[lag])
            wheels[lag, axis] += gain
            mean[lag, axis] = command - gain * LAGS[lag] / response.tick
    response.ticks += 1


@kernel
def ground_speeds(response: Record, past: Floats, ticks_ago: int) -> tuple[float, float]:
    """The body's mean v and w over the tick that begins so long ago, or up to `delay` ahead."""
    speeds = past[(response.ticks - response.delay - ticks_ago) % len(past), response.lag]
    return on_ground(response, speeds[0], speeds[1])


@kernel
def on_ground(response: Record, v: float, w: float) -> tuple[float, float]:
    return response.stretch * v, response.swing * w + response.pull * v


@kernel
def command_for(response: Record, wheels: Floats, v: float, w: float) -> tuple[float, float]:
    """The command that brings the body to these speeds by the end of its tick."""
    v /= response.stretch
    w = (w - response.pull * v) / response.swing
    now, urge = wheels[response.lag], 1 / (1 - response.decay[response.lag])
    return now[0] + urge * (v - now[0]), now[1] + urge * (w - now[1])


@kernel
def aim_ahead(response: Record, v: float) -> float:
    """How far on to read a changing speed, so that the body's mean over the tick is right."""
    decay = response.decay[response.lag]
    into_tick = response.tick * (0.5 - decay / (1 - decay)) + LAGS[response.lag]
    return into_tick + response.slip * abs(v) / response.accel


@kernel
def roll(response: Record, v: float, w: float, elapsed: float) -> None:
    """Add the encoders' speeds to the window."""
    response.rolled += v * elapsed
    response.turned += w * elapsed
    response.skidded -= (w - response.w) * abs(v) / response.accel  # the turn lost, per unit slip
    response.w = w


@kernel
def learn_timing(
    response: Record, past: Floats, misfit: Floats, ticks_ago: int, v: float, w: float
) -> None:
    """Score every delay and lag against the encoders' speeds over the tick that ended then."""
    if not 0 <= ticks_ago < _MEMORY:
        return
    keep = 1 - response.tick / 20
    best = math.inf
    for delay in range(len(misfit)):
        speeds = past[(response.ticks - 1 - ticks_ago - delay) % len(past)]
        for lag in range(len(LAGS)):
            error = (v - speeds[lag, 0]) ** 2 + (response.arm * (w - speeds[lag, 1])) ** 2
            misfit[delay, lag] = keep * misfit[delay, lag] + error
            best = min(best, misfit[delay, lag])
    if best < 0.9 * misfit[response.delay, response.lag]:  # not for every ripple
        for delay in range(len(misfit)):
            for lag in range(len(LAGS)):
                if misfit[delay, lag] == best:
                    response.delay, response.lag = delay, lag
                    return


@kernel
def learn_geometry(response: Record, time: float, x: float, y: float, yaw: float) -> None:
    """Compare a pose with what the wheels have rolled and turned since the window began."""
    if 0 <= time - response.began < _WINDOW:
        return
    d, t, turn = response.rolled, response.turned, wrap(yaw - response.yaw)
    heading = response.yaw + turn / 2
    chord = math.cos(heading) * (x - response.x) + math.sin(heading) * (y - response.y)
    extra_distance, extra_turn = chord * (1 + turn * turn / 24) - d, wrap(turn - t)
    # Anything far off is a push or a jump in the estimate, and not the wheels.
    if (
        time - response.began < 3 * _WINDOW
        and abs(extra_distance) < 0.1 * abs(d) + response.cell / 30
        and abs(extra_turn) < 0.1 * abs(t) + 0.05 * abs(d) / response.arm + 0.02
    ):
        response.dd += d * d
        response.dt += d * t
        response.tt += t * t
        response.d_stretch += d * extra_distance
        response.d_turn += d * extra_turn
        response.t_turn += t * extra_turn
        # The added terms hold the fit to the description until there is something to go on.
        dd, tt = response.dd + (response.cell / 6) ** 2, response.tt + 0.05
        determinant = dd * tt - response.dt**2
        response.stretch = 1 + response.d_stretch / (response.dd + response.cell**2)
        response.pull = (tt * response.d_turn - response.dt * response.t_turn) / determinant
        response.swing = 1 + (dd * response.t_turn - response.dt * response.d_turn) / determinant
        unexplained = extra_turn - (response.swing - 1) * t - response.pull * d
        response.ss += response.skidded**2
        response.s_turn += response.skidded * unexplained
        response.slip = min(max(response.s_turn / (response.ss + 1), 0.0), _MOST_SLIP)
    response.began, response.x, response.y, response.yaw = time, x, y, yaw
    response.rolled = response.turned = response.skidded = 0.0
