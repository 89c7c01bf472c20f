"""One control tick, either side of the feedback law.

`look_ahead` finds where the robot will be when the next command takes effect, and where it should
be. `actuate` turns the speeds that the controller wants into a command that the tyres can obey.

The trajectory has a clock of its own. It runs slow to brake or to take care, and it waits for a
robot that has fallen behind. So whatever happens to the timing, the robot keeps to the path.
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
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.trajectory import YAW, T, V, W, X, Y

RESTING, FOLLOWING, BRAKING = range(3)
FINE, OFF_LINE, STALLED = range(3)
_RESERVE = 1.18  # multiple of the planners' limits that feedback may use
_BRAKING_RESERVE = 1.1  # and that slowing the clock may
_KEPT_FOR_BRAKING = 0.45
_SETTLING = 0.25  # s after a trajectory's end, at most, to take out the last error
_MOST_TICKS_AHEAD = 2  # that the trajectory is read; a longer delay just makes the robot late
_SLACK_LENGTH, _SLACK_ANGLE = 1 / 40, 0.15  # cells and rad of lag beyond which the clock waits
_SPIN_RADIUS = 0.4  # of the nose: a turn that is tighter counts as a spin
_WAIT_RATE = 20.0  # 1/s, at which it takes up the rest
_SLIP_SPAN = 0.015  # s either way, over which the slip angle is smoothed
_WIDE, _WIDE_PACE = 1 / 25, 0.85  # cells off the line, at which it eases off to this pace
_OFF_LINE = 1 / 6, 0.6, 1 / 2  # cells across, radians, cells along

Reading = tuple[float, float, float]  #: time, v and w
Motion = tuple[float, float, float, float, float]  #: x, y, yaw, v, w


def new_tracker(robot: Robot) -> Record:
    return record(
        cell=robot.cell,
        nose=max(robot.front, robot.rear),
        speed=robot.speed,
        accel=robot.accel,
        braking=Limits.of(robot).braking,
        lateral=robot.lateral,
        yaw_rate=robot.yaw_rate,
        yaw_accel=robot.yaw_accel,
        # A speed loop needs some error to overcome friction, and an encoder a whole count.
        most_owed=max(robot.cell / 8, 3 * robot.count_length),
        time=math.nan,
        pose_time=math.nan,
        odometry_time=math.nan,
        row=0,
        # The best guess at the pose now, and the last command
        **dict.fromkeys(("x", "y", "yaw", "v", "w"), 0.0),
        # The trajectory's clock: its time, its rate, the rate wanted, and the seconds it has lost
        clock=0.0,
        rate=1.0,
        pace=1.0,
        behind=0.0,
        planned=0.0,  # the speed that it asked for a tick ago
        arrived=False,
        # Travel that the wheels were told to make and have not, and for how long
        owed=0.0,
        stalled=0.0,
    )


@kernel
def look_ahead(
    boxed_tracker: Records,
    boxed_drive: Records,
    wheels: Floats,
    past: Floats,
    misfit: Floats,
    table: Floats,
    mode: int,
    now: float,
    pose: tuple[float, float, float, float],
    odometry: Reading,
) -> tuple[Motion, tuple[float, float, float], Motion, int, float, float]:
    """Returns the reference and the pose for when the command acts; the reference for now; any
    fault; the body's error sideways; and the seconds that the trajectory's clock has lost.
    """
    tracker, drive = boxed_tracker[0], boxed_drive[0]
    _observe(tracker, drive, wheels, past, misfit, mode, now, pose, odometry)
    x, y, yaw = tracker.x, tracker.y, tracker.yaw
    if mode == RESTING:
        return (x, y, yaw, 0.0, 0.0), (x, y, yaw), (x, y, yaw, 0.0, 0.0), FINE, 0.0, 0.0
    for ticks_ago in range(0, -drive.delay, -1):
        x, y, yaw = _rolled(drive, past, ticks_ago, x, y, yaw)
    clock = now + min(drive.delay, _MOST_TICKS_AHEAD) * drive.tick - tracker.behind
    due_x, due_y, due_yaw, v, w = _sample(tracker, table, clock - drive.delay * drive.tick)
    due = due_x, due_y, due_yaw, tracker.rate * v, tracker.rate * w
    wanted_x, wanted_y, wanted_yaw, v, w, slip_rate = _aim(tracker, drive, table, clock)
    tracker.clock = clock

    cos, sin = math.cos(wanted_yaw), math.sin(wanted_yaw)
    along_track = cos * (wanted_x - x) + sin * (wanted_y - y)
    cross_track = cos * (wanted_y - y) - sin * (wanted_x - x)
    heading_error = wrap(wanted_yaw - yaw)
    across, angle, along = _OFF_LINE
    fault = FINE
    if (
        abs(cross_track) > across * tracker.cell
        or abs(heading_error) > angle
        or abs(along_track) > along * tracker.cell
    ):
        fault = STALLED if tracker.owed > tracker.most_owed / 2 else OFF_LINE
    if tracker.owed > tracker.most_owed and tracker.stalled > 0.1 + 2 * drive.tick:
        fault = STALLED

    if mode == BRAKING:  # catching up is no longer the aim, and the pose may be wrong
        _brake_clock(tracker, drive.tick, v, w)
        share = 0.0 if fault else tracker.rate
        wanted_x, wanted_y = x - sin * share * cross_track, y + cos * share * cross_track
        wanted_yaw = yaw + share * heading_error
    else:
        pace = tracker.pace * (_WIDE_PACE if abs(cross_track) > _WIDE * tracker.cell else 1.0)
        _pace_clock(tracker, drive.tick, pace, v, w, along_track, heading_error)
    over = clock - table[-1, T]
    settled = over > _SETTLING or (
        abs(along_track) < tracker.cell / 180 and abs(heading_error) < 0.01
    )
    tracker.arrived = tracker.rate == 0 or (over > 0 and settled)
    reference = wanted_x, wanted_y, wanted_yaw, tracker.rate * v, tracker.rate * (w + slip_rate)
    error = abs(cross_track) + tracker.nose * abs(heading_error)
    return reference, (x, y, yaw), due, fault, error, tracker.behind


@kernel
def preview(boxed_tracker: Records, boxed_drive: Records, table: Floats, seconds: float) -> Motion:
    """The reference so long after the last `look_ahead`'s, if the clock keeps its rate."""
    tracker, drive = boxed_tracker[0], boxed_drive[0]
    clock = tracker.clock + tracker.rate * seconds
    x, y, yaw, v, w, slip_rate = _aim(tracker, drive, table, clock)
    return x, y, yaw, tracker.rate * v, tracker.rate * (w + slip_rate)


@kernel
def _aim(
    tracker: Record, drive: Record, table: Floats, clock: float
) -> tuple[float, float, float, float, float, float]:
    """The pose and speeds to aim for at a time on the trajectory, and the slip angle's rate."""
    x, y, yaw, v, w = _sample(tracker, table, clock)
    lead = tracker.rate * aim_ahead(drive, tracker.rate * v)
    _, _, _, v, w = _sample(tracker, table, clock + lead)
    # Tyres slide outward in a turn, so the body has to point into it.
    span = max(_SLIP_SPAN, drive.tick)
    _, _, _, v_before, w_before = _sample(tracker, table, clock + lead / 2 - span)
    _, _, _, v_after, w_after = _sample(tracker, table, clock + lead / 2 + span)
    slip_angle = drive.side_slip * tracker.rate**2 / tracker.lateral
    yaw += slip_angle * (v_before * w_before + v_after * w_after) / 2
    return x, y, yaw, v, w, slip_angle * (v_after * w_after - v_before * w_before) / (2 * span)


@kernel
def actuate(
    boxed_tracker: Records,
    boxed_drive: Records,
    wheels: Floats,
    past: Floats,
    mode: int,
    v: float,
    w: float,
) -> tuple[float, float, int]:
    """From the speeds wanted on the ground, the command to send and the next mode."""
    tracker, drive = boxed_tracker[0], boxed_drive[0]
    v_now, w_now = on_ground(drive, wheels[drive.lag, 0], wheels[drive.lag, 1])
    if tracker.arrived:
        v = w = 0.0
        v_late, w_late = ground_speeds(drive, past, 1)  # the delay has to pass too
        speed = max(
            abs(v_now) + tracker.nose * abs(w_now), abs(v_late) + tracker.nose * abs(w_late)
        )
        if speed < tracker.braking * drive.tick / 4:
            mode = RESTING
    if mode == RESTING:
        v = w = 0.0
    else:
        v, w = _within_grip(tracker, drive.tick, v_now, w_now, v, w)
        v, w = command_for(drive, wheels, v, w)
    tracker.v, tracker.w = v, w
    issue(drive, wheels, past, v, w)
    return v, w, mode


@kernel
def _observe(
    tracker: Record,
    drive: Record,
    wheels: Floats,
    past: Floats,
    misfit: Floats,
    mode: int,
    now: float,
    pose: tuple[float, float, float, float],
    odometry: Reading,
) -> None:
    """Bring the pose up to now, and learn from whatever is new."""
    tick = drive.tick
    ticks = _ticks(now - tracker.time, tick, 1)
    for _ in range(ticks - 1):  # ticks were missed, and the last command held
        issue(drive, wheels, past, tracker.v, tracker.w)
    tracker.time = now

    time, v, w = odometry
    elapsed = time - tracker.odometry_time
    tracker.odometry_time = time
    if elapsed > 0:
        roll(drive, v, w, elapsed)
        age = _ticks(now - time, tick, 0)
        expected_v, expected_w = ground_speeds(drive, past, age + 1)
        shortfall = abs(expected_v) - 4 * abs(v) + drive.arm * (abs(expected_w) - 4 * abs(w))
        tracker.owed = max(tracker.owed + shortfall * elapsed, 0.0) if mode != RESTING else 0.0
        tracker.stalled = tracker.stalled + elapsed if tracker.owed > 0 else 0.0
        learn_timing(drive, past, misfit, age, v, w, elapsed, mode == FOLLOWING)

    if pose[0] != tracker.pose_time and math.isfinite(pose[0]):
        tracker.pose_time, tracker.x, tracker.y, tracker.yaw = pose
        ticks = _ticks(now - pose[0], tick, 0)
        if abs(pose[0] - time) < tick / 4:
            learn_geometry(drive, *pose)
    for ticks_ago in range(ticks, 0, -1):
        moved = _rolled(drive, past, ticks_ago, tracker.x, tracker.y, tracker.yaw)
        tracker.x, tracker.y, tracker.yaw = moved


@kernel
def _ticks(seconds: float, tick: float, least: int) -> int:
    return int(min(seconds / tick + 0.5, 100.0)) if seconds > least * tick else least


@kernel
def _rolled(
    drive: Record, past: Floats, ticks_ago: int, x: float, y: float, yaw: float
) -> tuple[float, float, float]:
    v, w = ground_speeds(drive, past, ticks_ago)
    distance, heading = v * drive.tick, yaw + w * drive.tick / 2
    return x + distance * math.cos(heading), y + distance * math.sin(heading), 2 * heading - yaw


@kernel
def _sample(tracker: Record, table: Floats, time: float) -> Motion:
    """The trajectory at a time, looking on from where it last looked."""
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
def _pace_clock(
    tracker: Record,
    tick: float,
    pace: float,
    v: float,
    w: float,
    along_track: float,
    heading_error: float,
) -> None:
    """Bring the clock's rate to the pace with the grip that is spare, and wait for the robot."""
    grip = min(tracker.accel, tracker.braking)
    spare = min(grip / max(abs(v), 1e-9), tracker.yaw_accel / max(abs(w), 1e-9))
    change = (_BRAKING_RESERVE - tracker.rate**2) * spare * tick
    tracker.rate += min(max(pace - tracker.rate, -change), change)

    # A robot that turned on time, though it was behind, would turn too soon.
    error, slack, speed = along_track, _SLACK_LENGTH * tracker.cell, v
    if abs(v) <= _SPIN_RADIUS * tracker.nose * abs(w):
        error, slack, speed = heading_error, _SLACK_ANGLE, w
    lag = 0.0
    if abs(error) > slack and speed != 0:
        lag = (error - math.copysign(slack, error)) / speed
    waiting = min(max(min(_WAIT_RATE, 0.5 / tick) * lag, -1.0), 0.8 * tracker.rate)
    tracker.behind += (1 - tracker.rate + waiting) * tick


@kernel
def _brake_clock(tracker: Record, tick: float, v: float, w: float) -> None:
    """Brake with all the grip that cornering leaves."""
    rate = tracker.rate
    cornering = rate * rate * v * w / tracker.lateral
    braking = tracker.braking * math.sqrt(max(_BRAKING_RESERVE**2 - cornering**2, 0.04))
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
def _within_grip(
    tracker: Record, tick: float, v_now: float, w_now: float, v: float, w: float
) -> tuple[float, float]:
    """The nearest speeds that the tyres can reach in a tick.

    Steering comes first, but leaves some grip for braking: a robot that is too fast for a turn
    can steer round it only by slowing.
    """
    braking = min(max((abs(v_now) - abs(v)) / (tracker.braking * tick), 0.0), _KEPT_FOR_BRAKING)
    lateral = math.sqrt(_RESERVE**2 - braking**2) * tracker.lateral
    most = min(_RESERVE * tracker.yaw_rate, lateral / max(abs(v_now), 1e-9))
    change = 1.6 * tracker.yaw_accel * tick
    w = min(max(min(max(w, -most), most), w_now - change), w_now + change)
    cornering = v_now * w / tracker.lateral
    grip = tracker.braking if (v - v_now) * v_now < 0 else tracker.accel
    change = grip * tick * math.sqrt(max(_RESERVE**2 - cornering**2, 0.04))
    top = 1.05 * tracker.speed
    return min(max(min(max(v, -top), top), v_now - change), v_now + change), w
