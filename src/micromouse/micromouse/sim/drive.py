"""The simulated drive: speed loops, motors, tyres, encoders and contact with walls."""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.records import Record, record
from micromouse.robot.description import Robot
from micromouse.sim.arena import Arena, within
from micromouse.sim.conditions import Conditions

GRIP_RESERVE = 1.25  #: tyres and motors give this multiple of the robot's limits, and no more
_LONGEST_STEP = 0.0025  # s
_CONTACT_STEP = 0.0002  # m of travel between checks, when a wall is near
_LAG_SPREAD = 0.25

Motion = tuple[float, float, float, float, float]  #: x, y, yaw, v, w


def new_drive(
    robot: Robot, arena: Arena, errors: Conditions, random: np.random.Generator
) -> Record:
    def off_by(bound: float) -> float:
        return 1 + bound * random.uniform(-1, 1)

    def between(least: float, most: float) -> float:
        return least + (most - least) * random.random()

    tick = 1 / robot.control_rate
    steps = math.ceil(tick / _LONGEST_STEP)
    lag = max(errors.lag, errors.lag_ticks * tick) * off_by(_LAG_SPREAD)
    overshoots = min(errors.least_overshoot, errors.overshoot), errors.overshoot
    damping = between(*map(_damping_ratio, overshoots))
    return record(
        **{name: float(length) for name, length in robot.footprint._asdict().items()},
        **arena.grid,
        steps=steps,
        dt=tick / steps,
        accel=float(robot.accel),
        braking=float(robot.braking or robot.accel),
        lateral=float(robot.lateral),
        stall_accel=robot.stall_force / robot.mass,
        no_load_speed=float(robot.no_load_speed),
        track=robot.track,
        count_length=robot.count_length,
        # What the stack is not told
        lag=lag,
        damping=damping,
        response=_response(lag, damping, tick / steps),
        dead_band=float(errors.dead_band * robot.speed),
        slip=between(0.0, errors.slip),
        side_slip=between(min(errors.least_side_slip, errors.side_slip), errors.side_slip),
        wheel_scale=np.array([off_by(errors.wheel_radius), off_by(errors.wheel_radius)]),
        true_track=robot.track * off_by(errors.track),
        gyro_bias=errors.gyro_bias * random.uniform(-1, 1) if robot.gyro else math.nan,
        gyro_wander=errors.gyro_wander * math.sqrt(tick),
        gyro_scale=off_by(errors.gyro_scale),
        gyro_noise=float(errors.gyro_noise),
        missed_commands=float(errors.missed_commands),
        # The wheels, left then right, in metres of their nominal rim
        command=np.zeros(2),
        wheel_speed=np.zeros(2),
        wheel_accel=np.zeros(2),
        gain=np.zeros(2),  # in speed, over the last step
        mean_speed=np.zeros(2),
        rolled=np.zeros(2),
        counts=np.zeros(2, np.int64),
        # The body in true metres, where it last met a wall, and where the encoders put it
        **dict.fromkeys(("x", "y", "yaw", "vx", "vy", "odom_x", "odom_y", "odom_yaw"), 0.0),
        **dict.fromkeys(("contact_x", "contact_y", "contact_yaw"), 0.0),
    )


def _damping_ratio(overshoot: float) -> float:
    decay = -math.log(min(max(overshoot, 1e-300), 0.99))
    return decay / math.hypot(math.pi, decay)


def _response(lag: float, damping: float, dt: float) -> Floats:
    """The exact step of a second-order loop: it takes the error in speed and the acceleration
    to their next values, and to the mean error on the way.
    """
    if lag == 0:
        return np.zeros((3, 2))
    natural = 2 * damping / lag
    decay, ringing = damping * natural, natural * math.sqrt(1 - damping**2)
    cos, sin = math.cos(ringing * dt), math.sin(ringing * dt) / ringing
    step = math.exp(-decay * dt) * np.array(
        [[cos + decay * sin, sin], [-(natural**2) * sin, cos - decay * sin]]
    )
    mean = -np.array([2 * decay, 1]) @ (step - np.eye(2)) / (natural**2 * dt)
    return np.vstack([step, mean])


@kernel
def drive_tick(
    drive: Record, boxes: Floats, v: float, w: float, luck: float
) -> tuple[Motion, Motion, bool]:
    """Obey a command for one control tick. Returns the truth, the odometry and any contact."""
    if luck >= drive.missed_commands:
        for side in range(2):
            command = v + (side - 0.5) * w * drive.track
            drive.command[side] = command if abs(command) >= drive.dead_band else 0.0
    first_yaw, touched = drive.yaw, False
    for _ in range(drive.steps):
        _turn_wheels(drive)
        touched |= _move_body(drive, boxes)
    tick = drive.steps * drive.dt
    speed = drive.vx * math.cos(drive.yaw) + drive.vy * math.sin(drive.yaw)
    x, y, yaw = drive.x, drive.y, drive.yaw
    if touched:
        x, y, yaw = drive.contact_x, drive.contact_y, drive.contact_yaw
    return (x, y, yaw, speed, (drive.yaw - first_yaw) / tick), _count_encoders(drive, tick), touched


@kernel
def read_gyro(drive: Record, yaw_rate: float, wander: float, noise: float) -> float:
    """It takes two normal random numbers."""
    drive.gyro_bias += wander * drive.gyro_wander
    return yaw_rate * drive.gyro_scale + drive.gyro_bias + noise * drive.gyro_noise


@kernel
def _turn_wheels(drive: Record) -> None:
    """Each wheel's speed loop chases its command, as far as the motors can push the robot."""
    speed, response = (drive.wheel_speed[0] + drive.wheel_speed[1]) / 2, drive.response
    for side in range(2):
        error, accel = drive.wheel_speed[side] - drive.command[side], drive.wheel_accel[side]
        drive.gain[side] = response[0, 0] * error + response[0, 1] * accel - error
        drive.wheel_accel[side] = response[1, 0] * error + response[1, 1] * accel
        mean_error = response[2, 0] * error + response[2, 1] * accel
        drive.mean_speed[side] = drive.command[side] + mean_error

    gain = (drive.gain[0] + drive.gain[1]) / 2
    spare = 1 - abs(speed) / drive.no_load_speed
    most = GRIP_RESERVE * drive.stall_accel * spare * drive.dt if spare > 0 else 0.0
    given = min(max(gain, min(-speed, 0.0) - most), max(-speed, 0.0) + most)  # slowing is free
    mean_speed = (drive.mean_speed[0] + drive.mean_speed[1]) / 2
    mean_accel = (drive.wheel_accel[0] + drive.wheel_accel[1]) / 2
    for side in range(2):
        if given != gain:
            drive.gain[side] += given - gain
            drive.mean_speed[side] += speed + given / 2 - mean_speed
            drive.wheel_accel[side] += given / drive.dt - mean_accel
        drive.wheel_speed[side] += drive.gain[side]
        drive.rolled[side] += drive.mean_speed[side] * drive.dt


@kernel
def _ground_speed(drive: Record, side: int) -> float:
    rim, accel = drive.mean_speed[side], drive.gain[side] / drive.dt
    effort = min(max(accel / (drive.accel if accel * rim >= 0 else drive.braking), -1.0), 1.0)
    return (rim - drive.slip * effort * abs(rim)) * drive.wheel_scale[side]


@kernel
def _move_body(drive: Record, boxes: Floats) -> bool:
    """The body follows the wheels as far as grip allows; a wall stops it dead."""
    left, right = _ground_speed(drive, 0), _ground_speed(drive, 1)
    v, w = (left + right) / 2, (right - left) / drive.true_track
    turn = w * drive.dt
    cos, sin = math.cos(drive.yaw + turn / 2), math.sin(drive.yaw + turn / 2)
    speed = cos * drive.vx + sin * drive.vy
    cornering = min(max(v * w / drive.lateral, -GRIP_RESERVE), GRIP_RESERVE)
    along = v - speed
    across = -drive.side_slip * cornering * abs(v) - (cos * drive.vy - sin * drive.vx)
    grip = drive.accel if along * speed >= 0 else drive.braking
    # Wheels with no lag jump to each tick's speed, and the body has the whole tick to follow.
    allowed = GRIP_RESERVE * drive.dt * (1 if drive.lag > 0 else drive.steps)
    share = allowed / max(math.hypot(along / grip, across / drive.lateral), allowed)
    drive.vx += share * (cos * along - sin * across)
    drive.vy += share * (sin * along + cos * across)

    dx, dy = drive.vx * drive.dt, drive.vy * drive.dt
    swept = math.hypot(dx, dy) + abs(turn) * (max(drive.front, drive.rear) + drive.width / 2)
    near = swept > 0 and within(boxes, drive, drive.x, drive.y, drive.yaw, swept)
    parts = math.ceil(swept / _CONTACT_STEP) if near else 1
    for _ in range(parts):
        x, y, yaw = drive.x + dx / parts, drive.y + dy / parts, drive.yaw + turn / parts
        if near and within(boxes, drive, x, y, yaw, 0.0):
            drive.contact_x, drive.contact_y, drive.contact_yaw = x, y, yaw
            drive.vx = drive.vy = 0.0
            return True
        drive.x, drive.y, drive.yaw = x, y, yaw
    return False


@kernel
def _count_encoders(drive: Record, tick: float) -> Motion:
    new_left = math.floor(drive.rolled[0] / drive.count_length + 0.5)
    new_right = math.floor(drive.rolled[1] / drive.count_length + 0.5)
    left = (new_left - drive.counts[0]) * drive.count_length
    right = (new_right - drive.counts[1]) * drive.count_length
    drive.counts[0], drive.counts[1] = new_left, new_right
    distance, turn = (left + right) / 2, (right - left) / drive.track
    drive.odom_x += distance * math.cos(drive.odom_yaw + turn / 2)
    drive.odom_y += distance * math.sin(drive.odom_yaw + turn / 2)
    drive.odom_yaw += turn
    return drive.odom_x, drive.odom_y, drive.odom_yaw, distance / tick, turn / tick
