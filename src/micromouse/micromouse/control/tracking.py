"""One control tick, either side of the feedback law.

`look_ahead` finds where the robot will be when the next command takes effect, and where it should
be. `actuate` turns the speeds that the controller wants into a command that the tyres can obey.

The trajectory has a clock of its own. It runs slow to brake or to take care, and it waits for a
robot that has fallen behind. So whatever happens to the timing, the robot keeps to the path.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from micromouse.control.drive_model import (
    DriveModel,
    aim_ahead,
    command_for,
    ground_speeds,
    issue,
    learn_timing,
    on_ground,
    take_wheels,
)
from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, wrap
from micromouse.robot.description import Robot
from micromouse.trajectory.limits import Limits, spare_push, tyre_use
from micromouse.trajectory.trajectory import YAW, T, V, W, X, Y

RESTING, FOLLOWING, BRAKING = range(3)
FINE, OFF_LINE, STALLED, LEFT_REVERSED, RIGHT_REVERSED = range(5)
EASY, WIDE, SHORT = range(3)  #: the strain: none, it runs wide, or the wheels fall short
_RESERVE = 1.18  # multiple of the planners' limits that feedback may use
_BRAKING_RESERVE = 1.1  # and that slowing the clock may
_PACE_GRIP = 0.3
_LEAST_PUSH = 0.3  # of the grip, that cornering must leave for changes of speed
_SMOOTHING = 0.012  # s over which a new pose is taken up: following its jitter would waste grip
_HALVINGS = 14
_SETTLING = 0.25  # s after a trajectory's end, at most, to take out the last error
_MOST_TICKS_AHEAD = 2  # that the trajectory is read; a longer delay just makes the robot late
_SLACK_LENGTH, _SLACK_ANGLE = 1 / 40, 0.15  # cells and rad of lag beyond which the clock waits
_SPIN_RADIUS = 0.4  # of the nose: a turn that is tighter counts as a spin
_WAIT_RATE = 20.0  # 1/s, at which it takes up the rest
_SLIP_SPAN = 0.015  # s either way, over which the slip angle is smoothed
_WIDE = 1 / 25  # cells off the line
_PROVED = 1 / 40  # cells that a wheel has to roll to show which way it turns
_OFF_LINE = 1 / 6, 0.6, 1 / 2  # cells across, radians, cells along

Reading = tuple[float, float, float]  #: time, v and w
Motion = tuple[float, float, float, float, float]  #: x, y, yaw, v, w


@dataclass
class Wheel:
    """Its encoder against its commands."""

    owed: float = 0.0  #: travel that it was told to make and has not
    stalled: float = 0.0  #: and for how long
    obeyed: float = 0.0  #: travel the way that it was told, until it has shown which way it turns


@dataclass
class Tracker:
    limits: Limits
    cell: float
    nose: float
    most_owed: float
    time: float = math.nan
    pose_time: float = math.nan
    odometry_time: float = math.nan
    row: int = 0
    # The best guess at the pose now, and the last command
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    v: float = 0.0
    w: float = 0.0
    # The trajectory's clock: its time, its rate, the rate wanted, and the seconds it has lost
    clock: float = 0.0
    rate: float = 1.0
    pace: float = 1.0
    behind: float = 0.0
    arrived: bool = False
    # The speeds that it asks for, and their change since the last tick
    planned_v: float = 0.0
    planned_w: float = 0.0
    planned_dv: float = 0.0
    planned_dw: float = 0.0
    left: Wheel = field(default_factory=Wheel)
    right: Wheel = field(default_factory=Wheel)
    widest: float = 0.0
    is_pose_doubted: bool = False  #: it brakes for a fault that may have spoilt the pose


def new_tracker(robot: Robot) -> Tracker:
    # A speed loop needs some error to overcome friction, and an encoder a whole count.
    most_owed = max(robot.cell / 8, 3 * robot.count_length)
    return Tracker(Limits.of(robot), robot.cell, max(robot.front, robot.rear), most_owed)


@kernel
def look_ahead(
    boxed_tracker: Sequence[Tracker],
    boxed_drive: Sequence[DriveModel],
    wheels: Floats,
    past: Floats,
    misfit: Floats,
    table: Floats,
    mode: int,
    now: float,
    pose: tuple[float, float, float, float],
    odometry: Reading,
    errors: tuple[float, ...],
) -> tuple[Motion, tuple[float, float, float], Motion, int, int, float, float]:
    """Returns the reference and the pose for when the command acts; the reference for now; any
    fault and strain; the body's error sideways; and the seconds that the clock has lost.
    """
    tracker, drive = boxed_tracker[0], boxed_drive[0]
    take_wheels(drive, errors)
    _observe(tracker, drive, wheels, past, misfit, mode, now, pose, odometry)
    x, y, yaw = tracker.x, tracker.y, tracker.yaw
    if mode == RESTING:
        tracker.is_pose_doubted, drive.shortfall = False, 0.0
        return (x, y, yaw, 0.0, 0.0), (x, y, yaw), (x, y, yaw, 0.0, 0.0), FINE, EASY, 0.0, 0.0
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
    (across, angle, along), left, right = _OFF_LINE, tracker.left, tracker.right
    fault, over = FINE, clock - table[-1, T]
    if over < 0 and (
        abs(cross_track) > across * tracker.cell
        or abs(heading_error) > angle
        or abs(along_track) > along * tracker.cell
    ):
        fault = STALLED if max(left.owed, right.owed) > tracker.most_owed / 2 else OFF_LINE
    for wheel in (left, right):
        if wheel.owed > tracker.most_owed and wheel.stalled > 0.1 + 2 * drive.tick:
            fault = STALLED
    if min(left.obeyed, right.obeyed) < -_proof(tracker):
        fault = LEFT_REVERSED if left.obeyed < right.obeyed else RIGHT_REVERSED
    tracker.is_pose_doubted = tracker.is_pose_doubted or fault != FINE
    strain = WIDE if abs(cross_track) > max(_WIDE * tracker.cell, tracker.widest) else EASY
    if strain or abs(cross_track) < _WIDE * tracker.cell / 2:  # only an error that grows is strain
        tracker.widest = 1.5 * abs(cross_track)
    if drive.shortfall > drive.most_shortfall and abs(tracker.rate * v) > 4 * drive.most_shortfall:
        strain = SHORT

    if mode == BRAKING:  # catching up is no longer the aim, and the pose may be wrong
        _change_rate(tracker, table, drive.tick, 0.0, v, w)
        share = 0.0 if tracker.is_pose_doubted else tracker.rate
        wanted_x, wanted_y = x - sin * share * cross_track, y + cos * share * cross_track
        wanted_yaw = yaw + share * heading_error
    else:
        # Steering may need the grip, so the pace changes with only a part of it.
        most = _PACE_GRIP * tracker.limits.braking * drive.tick / max(abs(v), 1e-9)
        pace = min(max(tracker.pace, tracker.rate - most), tracker.rate + most)
        _change_rate(tracker, table, drive.tick, pace, v, w)
        _wait(tracker, drive.tick, v, w, along_track, heading_error)
    settled = (
        over > _SETTLING
        or abs(heading_error) > _SLACK_ANGLE
        or (abs(along_track) < tracker.cell / 180 and abs(heading_error) < 0.01)
    )
    tracker.arrived = tracker.rate == 0 or (over > 0 and settled)
    v, w = tracker.rate * v, tracker.rate * (w + slip_rate)
    tracker.planned_dv, tracker.planned_dw = v - tracker.planned_v, w - tracker.planned_w
    tracker.planned_v, tracker.planned_w = v, w
    reference = wanted_x, wanted_y, wanted_yaw, v, w
    error = abs(cross_track) + tracker.nose * abs(heading_error)
    return reference, (x, y, yaw), due, fault, strain, error, tracker.behind


@kernel
def preview(
    boxed_tracker: Sequence[Tracker],
    boxed_drive: Sequence[DriveModel],
    table: Floats,
    seconds: float,
) -> Motion:
    """The reference so long after the last `look_ahead`'s, if the clock keeps its rate."""
    tracker, drive = boxed_tracker[0], boxed_drive[0]
    clock = tracker.clock + tracker.rate * seconds
    x, y, yaw, v, w, slip_rate = _aim(tracker, drive, table, clock)
    return x, y, yaw, tracker.rate * v, tracker.rate * (w + slip_rate)


@kernel
def _aim(
    tracker: Tracker, drive: DriveModel, table: Floats, clock: float
) -> tuple[float, float, float, float, float, float]:
    """The pose and speeds to aim for at a time on the trajectory, and the slip angle's rate."""
    x, y, yaw, v, w = _sample(tracker, table, clock)
    limits, rate = tracker.limits, tracker.rate
    lead = rate * aim_ahead(drive, rate * v, limits.arm * limits.spin_grip)
    v = _sample(tracker, table, clock + rate * aim_ahead(drive, rate * v, limits.accel))[3]
    w = _sample(tracker, table, clock + lead)[4]
    # Tyres slide outward in a turn, so the body has to point into it.
    span = max(_SLIP_SPAN, drive.tick)
    _, _, _, v_before, w_before = _sample(tracker, table, clock + lead / 2 - span)
    _, _, _, v_after, w_after = _sample(tracker, table, clock + lead / 2 + span)
    slip_angle = drive.side_slip * rate**2 / limits.lateral
    yaw += slip_angle * (v_before * w_before + v_after * w_after) / 2
    return x, y, yaw, v, w, slip_angle * (v_after * w_after - v_before * w_before) / (2 * span)


@kernel
def actuate(
    boxed_tracker: Sequence[Tracker],
    boxed_drive: Sequence[DriveModel],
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
        if speed < tracker.limits.braking * drive.tick / 4:
            mode = RESTING
    if mode == RESTING:
        v = w = 0.0
    else:
        if drive.shortfall > drive.most_shortfall / 3 and v_now > 4 * drive.most_shortfall:
            # Motors that are flat out cannot steer, so ask them for no more than they give.
            v = min(v, v_now - drive.shortfall * drive.tick / drive.span / 2)
        v, w = _within_grip(tracker, drive.tick, v_now, w_now, v, w)
        v, w = command_for(drive, wheels, v, w)
    tracker.v, tracker.w = v, w
    issue(drive, wheels, past, v, w)
    return v, w, mode


@kernel
def _observe(
    tracker: Tracker,
    drive: DriveModel,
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
        tracker.behind += (1 - tracker.rate) * tick
    tracker.time = now

    time, v, w = odometry
    elapsed = time - tracker.odometry_time
    tracker.odometry_time = time
    if elapsed > 0:
        age = _ticks(now - time, tick, 0)
        expected_v, expected_w = ground_speeds(drive, past, age + 1)
        left, right = v - drive.arm * w, v + drive.arm * w
        due_left = expected_v - drive.arm * expected_w
        due_right = expected_v + drive.arm * expected_w
        _watch_wheel(tracker, tracker.left, mode, due_left, left, elapsed)
        _watch_wheel(tracker, tracker.right, mode, due_right, right, elapsed)
        learn_timing(drive, past, misfit, age, v, w, elapsed, mode == FOLLOWING)

    x, y, yaw = _caught_up(drive, past, ticks, tracker.x, tracker.y, tracker.yaw)
    if pose[0] != tracker.pose_time and math.isfinite(pose[0]):
        share = (pose[0] - tracker.pose_time) / _SMOOTHING
        share = share if 0 < share < 1 and mode != RESTING else 1.0
        tracker.pose_time = pose[0]
        seen = _caught_up(drive, past, _ticks(now - pose[0], tick, 0), *pose[1:])
        x, y = x + share * (seen[0] - x), y + share * (seen[1] - y)
        yaw = seen[2] - (1 - share) * wrap(seen[2] - yaw)
    tracker.x, tracker.y, tracker.yaw = x, y, yaw


@kernel
def _watch_wheel(
    tracker: Tracker, wheel: Wheel, mode: int, due: float, speed: float, elapsed: float
) -> None:
    owed = wheel.owed + (abs(due) - 4 * abs(speed)) * elapsed
    wheel.owed = max(owed, 0.0) if mode != RESTING else 0.0
    wheel.stalled = wheel.stalled + elapsed if wheel.owed > 0 else 0.0
    if mode == FOLLOWING and wheel.obeyed < _proof(tracker):
        wheel.obeyed += math.copysign(elapsed, due) * speed


@kernel
def _proof(tracker: Tracker) -> float:
    return max(_PROVED * tracker.cell, tracker.most_owed / 6)


@kernel
def _caught_up(
    drive: DriveModel, past: Floats, ticks: int, x: float, y: float, yaw: float
) -> tuple[float, float, float]:
    """A pose of so many ticks ago, moved on to now."""
    for ticks_ago in range(ticks, 0, -1):
        x, y, yaw = _rolled(drive, past, ticks_ago, x, y, yaw)
    return x, y, yaw


@kernel
def _ticks(seconds: float, tick: float, least: int) -> int:
    return int(min(seconds / tick + 0.5, 100.0)) if seconds > least * tick else least


@kernel
def _rolled(
    drive: DriveModel, past: Floats, ticks_ago: int, x: float, y: float, yaw: float
) -> tuple[float, float, float]:
    v, w = ground_speeds(drive, past, ticks_ago)
    distance, heading = v * drive.tick, yaw + w * drive.tick / 2
    return x + distance * math.cos(heading), y + distance * math.sin(heading), 2 * heading - yaw


@kernel
def _row_at(tracker: Tracker, table: Floats, time: float) -> int:
    """The trajectory's last row before a time, looking on from where it last looked."""
    row = min(tracker.row, len(table) - 2)
    while row > 0 and table[row, T] > time:
        row -= 1
    while row < len(table) - 2 and table[row + 1, T] < time:
        row += 1
    tracker.row = row
    return row


@kernel
def _sample(tracker: Tracker, table: Floats, time: float) -> Motion:
    row = _row_at(tracker, table, time)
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
def _change_rate(
    tracker: Tracker, table: Floats, tick: float, pace: float, v: float, w: float
) -> None:
    """Bring the clock's rate toward the pace, with the grip that the trajectory leaves."""
    rate = tracker.rate
    if pace != rate:
        row = _row_at(tracker, table, tracker.clock)
        per_second = rate**2 / (table[row + 1, T] - table[row, T])
        a = (table[row + 1, V] - table[row, V]) * per_second
        alpha = (table[row + 1, W] - table[row, W]) * per_second
        # Bisect for the greatest change that the tyres can give.
        possible, step = 0.0, (pace - rate) / tick
        for _ in range(_HALVINGS):
            change = possible + step
            use = tyre_use(tracker.limits, v, a + change * v, rate**2 * v * w, alpha + change * w)
            if use <= _BRAKING_RESERVE:
                possible = change
                if change == step == (pace - rate) / tick:
                    break
            step /= 2
        tracker.rate = pace if possible == (pace - rate) / tick else rate + possible * tick
    tracker.behind += (1 - tracker.rate) * tick


@kernel
def _wait(
    tracker: Tracker, tick: float, v: float, w: float, along_track: float, heading_error: float
) -> None:
    """Hold the clock back for a robot that has fallen behind."""
    # A robot that turned on time, though it was behind, would turn too soon.
    error, slack, speed = along_track, _SLACK_LENGTH * tracker.cell, v
    if abs(v) <= _SPIN_RADIUS * tracker.nose * abs(w):
        error, slack, speed = heading_error, _SLACK_ANGLE, w
    lag = 0.0
    if abs(error) > slack and speed != 0:
        lag = (error - math.copysign(slack, error)) / speed
    waiting = min(max(min(_WAIT_RATE, 0.5 / tick) * lag, -1.0), 0.8 * tracker.rate)
    tracker.behind += waiting * tick


@kernel
def _within_grip(
    tracker: Tracker, tick: float, v_now: float, w_now: float, v: float, w: float
) -> tuple[float, float]:
    """The nearest speeds that the tyres can reach in a tick.

    Steering comes before speeding up, since the clock waits for a late robot. But one that brakes
    too little cannot steer round what follows, so braking and steering each get what the trajectory
    needs of them, and half of the rest.
    """
    limits = tracker.limits
    top = 1.05 * limits.speed
    lateral = math.sqrt(_RESERVE**2 - _LEAST_PUSH**2) * limits.lateral
    most = min(_RESERVE * limits.yaw_rate, lateral / max(abs(v_now), 1e-9))
    dv, dw = min(max(v, -top), top) - v_now, min(max(w, -most), most) - w_now
    dw = min(max(dw, -1.6 * limits.yaw_accel * tick), 1.6 * limits.yaw_accel * tick)

    # From here, in shares of the grip
    unit_v = tick * (limits.braking if dv * v_now < 0 else limits.accel)
    unit_w = tick * limits.spin_grip
    ahead, turn = abs(dv) / unit_v, abs(dw) / unit_w
    push = max(spare_push(limits, _RESERVE, v_now * w_now), _LEAST_PUSH)
    if ahead + turn > push:
        due_ahead, due_turn = abs(tracker.planned_dv) / unit_v, abs(tracker.planned_dw) / unit_w
        spare = max(push - min(due_ahead, ahead) - due_turn, _RESERVE - 1)
        claim = min(due_turn + spare / 2, push) if dv * v_now < 0 else push
        turn = min(turn, max(claim, push - ahead))
        ahead = push - turn
    return v_now + math.copysign(ahead * unit_v, dv), w_now + math.copysign(turn * unit_w, dw)
