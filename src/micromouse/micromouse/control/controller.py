"""One control tick: where the robot will be, where it should be, and how to close the gap.

With the errors e_s (along track), e_n (cross track) and e_θ (heading), and the trajectory's own
speeds v_r and w_r as feed-forward:

    v = v_r + k_s e_s
    w = w_r + (Ω² / v_r) e_n + 2 ζ Ω e_θ

so that a cross-track error dies away like a spring of natural frequency Ω and damping ζ. This is
the law of Kanayama, Kimura, Miyazaki and Noguchi, "A stable tracking control method for an
autonomous mobile robot" (ICRA 1990), with gains scheduled on speed.
"""

import math

from micromouse.control.drive_model import (
    aim_ahead,
    command_for,
    ground_speeds,
    issue,
    learn_geometry,
    learn_timing,
    on_ground,
    roll,
)
from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.records import Record, Records, record
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import YAW, T, V, W, X, Y

RESTING, FOLLOWING, BRAKING = range(3)
FINE, OFF_LINE, STALLED = range(3)
_RESERVE = 1.18  # multiple of the planners' limits that feedback may use
_SETTLING = 0.25  # s after a trajectory's end, at most, to take out the last error

_BANDWIDTH = 16.0  # rad/s: Ω at speed
_BANDWIDTH_PER_HERTZ = 0.14  # a slow control loop allows no more than this
_DAMPING = 0.8  # ζ
_SLOW_GAIN = 0.6  # k_s, and the least Ω for the heading, as shares of the bandwidth
_SETTLING_LENGTH = 0.3  # cells over which a cross-track error is taken out, when slow
_CATCH_UP_GRIP = 0.125  # share of the grip that making up an along-track error may use

Reading = tuple[float, float, float]  #: time, v and w


def new_tracker(robot: Robot) -> Record:
    return record(
        cell=robot.cell,
        nose=max(robot.front, robot.rear),
        speed=robot.speed,
        accel=robot.accel,
        lateral=robot.lateral,
        yaw_rate=robot.yaw_rate,
        yaw_accel=robot.yaw_accel,
        bandwidth=min(
            _BANDWIDTH, _BANDWIDTH_PER_HERTZ * robot.control_rate
        ),  # rad/s, of the feedback
        time=math.nan,
        pose_time=math.nan,
        odometry_time=math.nan,
        row=0,
        # The best guess at the pose now, and the last command
        **dict.fromkeys(("x", "y", "yaw", "v", "w"), 0.0),
        # Braking keeps to the path: the trajectory's clock runs ever slower, and falls behind.
        rate=1.0,
        behind=0.0,
        planned=0.0,  # the speed that it asked for a tick ago
        stalled=0.0,
    )


@kernel
def control(
    boxed_tracker: Records,
    boxed_response: Records,
    wheels: Floats,
    past: Floats,
    misfit: Floats,
    table: Floats,
    mode: int,
    now: float,
    pose: tuple[float, float, float, float],
    odometry: Reading,
) -> tuple[float, float, int, int, float]:
    """Returns the command's v and w, the next mode, any fault, and the body's error sideways."""
    tracker, response = boxed_tracker[0], boxed_response[0]
    _observe(tracker, response, wheels, past, misfit, mode, now, pose, odometry)
    v = w = error = 0.0
    fault = FINE
    if mode != RESTING:
        # The command acts only after the delay, so all is reckoned for that moment.
        x, y, yaw = tracker.x, tracker.y, tracker.yaw
        for ticks_ago in range(0, -response.delay, -1):
            x, y, yaw = _rolled(response, past, ticks_ago, x, y, yaw)
        clock = now + response.delay * response.tick - tracker.behind
        wanted_x, wanted_y, wanted_yaw, v, _ = _sample(tracker, table, clock)
        lead = tracker.rate * aim_ahead(response, tracker.rate * v)
        _, _, _, v, w = _sample(tracker, table, clock + lead)
        if mode == BRAKING:
            _slow_clock(tracker, response.tick, v, w)
        cos, sin = math.cos(wanted_yaw), math.sin(wanted_yaw)
        along_track = cos * (wanted_x - x) + sin * (wanted_y - y)
        cross_track = cos * (wanted_y - y) - sin * (wanted_x - x)
        heading_error = wrap(wanted_yaw - yaw)
        error = abs(cross_track) + tracker.nose * abs(heading_error)
        if (
            abs(cross_track) > tracker.cell / 6
            or abs(heading_error) > 0.6
            or abs(along_track) > tracker.cell / 2
        ):
            fault = STALLED if tracker.stalled > 0 else OFF_LINE
        if tracker.stalled > 0.1 + 2 * response.tick:
            fault = STALLED
        if mode == BRAKING:  # catching up is no longer the aim, and the pose may be wrong
            along_track = 0.0
            cross_track, heading_error = (
                (0.0, 0.0) if fault else (tracker.rate * cross_track, tracker.rate * heading_error)
            )

        v_now, w_now = on_ground(response, wheels[response.lag, 0], wheels[response.lag, 1])
        v, w = _feedback(
            tracker, tracker.rate * v, tracker.rate * w, along_track, cross_track, heading_error
        )
        over = clock - table[-1, T]
        settled = over > _SETTLING or (
            abs(along_track) < tracker.cell / 180 and abs(heading_error) < 0.01
        )
        if tracker.rate == 0 or (over > 0 and settled):
            v = w = 0.0
            if abs(v_now) + tracker.nose * abs(w_now) < tracker.accel * response.tick / 4:
                mode = RESTING
        v, w = _within_grip(tracker, response.tick, v_now, w_now, v, w)
        v, w = command_for(response, wheels, v, w) if mode != RESTING else (0.0, 0.0)
    tracker.v, tracker.w = v, w
    issue(response, wheels, past, v, w)
    return v, w, mode, fault, error


@kernel
def _observe(
    tracker: Record,
    response: Record,
    wheels: Floats,
    past: Floats,
    misfit: Floats,
    mode: int,
    now: float,
    pose: tuple[float, float, float, float],
    odometry: Reading,
) -> None:
    """Bring the pose up to now, and learn from whatever is new."""
    tick = response.tick
    ticks = _ticks(now - tracker.time, tick, 1)
    for _ in range(ticks - 1):  # ticks were missed, and the last command held
        issue(response, wheels, past, tracker.v, tracker.w)
    tracker.time = now

    time, v, w = odometry
    elapsed = time - tracker.odometry_time
    tracker.odometry_time = time
    if elapsed > 0:
        roll(response, v, w, elapsed)
        age = _ticks(now - time, tick, 0)
        expected_v, expected_w = ground_speeds(response, past, age + 1)
        expected = abs(expected_v) + response.arm * abs(expected_w)
        frozen = expected > tracker.speed / 20 and abs(v) + response.arm * abs(w) < expected / 10
        tracker.stalled = tracker.stalled + elapsed if frozen else 0.0
        if mode == FOLLOWING and tracker.stalled < 2 * tick:
            learn_timing(response, past, misfit, age, v, w)

    if pose[0] != tracker.pose_time and math.isfinite(pose[0]):
        tracker.pose_time, tracker.x, tracker.y, tracker.yaw = pose
        ticks = _ticks(now - pose[0], tick, 0)
        if abs(pose[0] - time) < tick / 4:
            learn_geometry(response, *pose)
    for ticks_ago in range(ticks, 0, -1):
        moved = _rolled(response, past, ticks_ago, tracker.x, tracker.y, tracker.yaw)
        tracker.x, tracker.y, tracker.yaw = moved


@kernel
def _ticks(seconds: float, tick: float, least: int) -> int:
    return int(min(seconds / tick + 0.5, 50.0)) if seconds > least * tick else least


@kernel
def _rolled(
    response: Record, past: Floats, ticks_ago: int, x: float, y: float, yaw: float
) -> tuple[float, float, float]:
    v, w = ground_speeds(response, past, ticks_ago)
    distance, heading = v * response.tick, yaw + w * response.tick / 2
    return x + distance * math.cos(heading), y + distance * math.sin(heading), 2 * heading - yaw


@kernel
def _sample(
    tracker: Record, table: Floats, time: float
) -> tuple[float, float, float, float, float]:
    """The trajectory's x, y, yaw, v and w at a time, looking on from where it last looked."""
    row = min(tracker.row, len(table) - 2)
    while row > 0 and table[row, T] > time:
        row -= 1
    while row < len(table) - 2 and table[row + 1, T] < time:
        row += 1
    tracker.row = row
    a, b = table[row], table[row + 1]
    share = min(max((time - a[T]) / (b[T] - a[T]), 0.0), 1.0)
    return (
        a[X] + share * (b[X] - a[X]),
        a[Y] + share * (b[Y] - a[Y]),
        a[YAW] + share * (b[YAW] - a[YAW]),
        a[V] + share * (b[V] - a[V]),
        a[W] + share * (b[W] - a[W]),
    )


@kernel
def _slow_clock(tracker: Record, tick: float, v: float, w: float) -> None:
    """Brake with all the grip that cornering leaves."""
    rate = tracker.rate
    cornering = rate * rate * v * w / tracker.lateral
    braking = tracker.accel * math.sqrt(max(1.1**2 - cornering**2, 0.04))
    slowing = min(braking / max(abs(v), 1e-9), tracker.yaw_accel / max(abs(w), 1e-9))
    # Where the trajectory itself speeds up, the clock must slow by that much more.
    if 0 < tracker.planned < abs(v):
        rate *= tracker.planned / abs(v)
    elif abs(v) < tracker.planned:
        slowing -= rate * (tracker.planned - abs(v)) / tick / max(abs(v), 1e-9)
    tracker.planned = abs(v)
    tracker.rate = max(rate - max(slowing, 0.0) * tick, 0.0)
    tracker.behind += (1 - tracker.rate) * tick


@kernel
def _feedback(
    tracker: Record,
    v: float,
    w: float,
    along_track: float,
    cross_track: float,
    heading_error: float,
) -> tuple[float, float]:
    """Kanayama's law, with gains that keep the response the same at any speed."""
    bandwidth = tracker.bandwidth
    # Never faster than the spare grip could take back, or the robot would overshoot.
    catch_up = min(
        _SLOW_GAIN * bandwidth * abs(along_track),
        math.sqrt(2 * _CATCH_UP_GRIP * tracker.accel * abs(along_track)),
    )
    # When slow, an error sideways is taken out over a distance and not over a time.
    natural_frequency = min(bandwidth, abs(v) / (_SETTLING_LENGTH * tracker.cell))
    steer = (
        natural_frequency * natural_frequency / v * cross_track if natural_frequency > 0 else 0.0
    )
    w += steer + 2 * _DAMPING * max(natural_frequency, _SLOW_GAIN * bandwidth) * heading_error
    return v + math.copysign(catch_up, along_track), w


@kernel
def _within_grip(
    tracker: Record, tick: float, v_now: float, w_now: float, v: float, w: float
) -> tuple[float, float]:
    """The nearest speeds that the tyres can reach in a tick. Steering comes first."""
    most = min(_RESERVE * tracker.yaw_rate, _RESERVE * tracker.lateral / max(abs(v_now), 1e-9))
    change = 1.6 * tracker.yaw_accel * tick
    w = min(max(min(max(w, -most), most), w_now - change), w_now + change)
    cornering = v_now * w / tracker.lateral
    change = tracker.accel * tick * math.sqrt(max(_RESERVE**2 - cornering**2, 0.04))
    return min(max(min(v, 1.05 * tracker.speed), v_now - change), v_now + change), w
