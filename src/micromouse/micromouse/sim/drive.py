"""The simulated drive: the wheels' speed loops and their motors, which turn the tyres."""

import math
from dataclasses import dataclass, field

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.robot.body import GRAVITY, mass_height
from micromouse.robot.description import Robot
from micromouse.sim.arena import Grid
from micromouse.sim.body import GRIP_RESERVE, Body, move, push
from micromouse.sim.conditions import Conditions
from micromouse.sim.odometry import Encoders, Gyro, Motion, count_encoders
from micromouse.trajectory.limits import Limits

_LONGEST_STEP = 0.0025  # s
_LAG_SPREAD = 0.25
_LEAST_LAG = 1e-6  # s; any less is none
_MOST_SHIFT = 0.3  # of the weight; nobody builds a mouse so tall that more would move


def _pair() -> Floats:
    return np.zeros(2)


@dataclass
class Drive:
    """None of this is told to the stack. Pairs are left and right, in metres of a nominal rim."""

    body: Body
    encoders: Encoders
    gyro: Gyro
    limits: Limits
    steps: int  #: in a tick
    dt: float
    lag: float
    damping: float
    response: Floats
    dead_band: float
    missed_commands: float
    wheel_scale: Floats
    command: Floats = field(default_factory=_pair)
    speed: Floats = field(default_factory=_pair)
    accel: Floats = field(default_factory=_pair)
    gain: Floats = field(default_factory=_pair)  #: in speed, over the last step
    mean_speed: Floats = field(default_factory=_pair)  #: over the last step
    rolled: Floats = field(default_factory=_pair)


def new_drive(
    robot: Robot, believed: Robot, grid: Grid, errors: Conditions, random: np.random.Generator
) -> Drive:
    """Its base turns speeds into counts, and counts into odometry, by the `believed` figures."""

    def off_by(bound: float) -> float:
        return 1 + bound * random.uniform(-1, 1)

    def between(least: float, most: float) -> float:
        return least + (most - least) * random.random()

    tick, limits = 1 / robot.control_rate, Limits.of(robot)
    lag = max(errors.lag, errors.lag_ticks * tick) * off_by(_LAG_SPREAD)
    lag = lag if lag > _LEAST_LAG else 0.0
    # Wheels with no lag jump to each tick's speed, and the body has the whole tick to follow.
    steps = math.ceil(tick / _LONGEST_STEP) if lag else 1
    overshoots = min(errors.least_overshoot, errors.overshoot), errors.overshoot
    damping = between(*map(_damping_ratio, overshoots))
    slip = between(0.0, errors.slip)
    side_slip = between(min(errors.least_side_slip, errors.side_slip), errors.side_slip)
    wheel_scale = np.array([off_by(errors.wheel_radius), off_by(errors.wheel_radius)])
    wheel_scale *= robot.count_length / believed.count_length
    tipping = mass_height(robot) / GRAVITY
    body = Body(
        robot.footprint,
        grid,
        robot.track * off_by(errors.track),
        limits.accel,
        limits.braking,
        limits.lateral,
        limits.spin_grip,
        slip,
        side_slip,
        to_skids=min(tipping * limits.accel / min(robot.front, robot.rear), _MOST_SHIFT),
        to_outside=min(tipping * limits.lateral / limits.arm, _MOST_SHIFT),
    )
    gyro = Gyro(
        bias=errors.gyro_bias * random.uniform(-1, 1) if robot.gyro else math.nan,
        wander=errors.gyro_wander * math.sqrt(tick),
        scale=off_by(errors.gyro_scale),
        noise=errors.gyro_noise,
    )
    return Drive(
        body,
        Encoders(believed.count_length, believed.track),
        gyro,
        limits,
        steps,
        tick / steps,
        lag,
        damping,
        _response(lag, damping, tick / steps),
        errors.dead_band * robot.speed,
        errors.missed_commands,
        wheel_scale,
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
    drive: Drive, boxes: Floats, v: float, w: float, luck: float
) -> tuple[Motion, Motion, bool]:
    """Obey a command for one control tick. Returns the truth, the odometry and any contact."""
    take_command(drive, v, w, luck)
    body, scale = drive.body, drive.wheel_scale
    first_yaw, touched = body.yaw, False
    for _ in range(drive.steps):
        _turn_wheels(drive)
        push(body, drive.mean_speed[0] * scale[0], drive.mean_speed[1] * scale[1], drive.dt)
        touched |= move(body, boxes, drive.dt)
    tick = drive.steps * drive.dt
    x, y, yaw = body.x, body.y, body.yaw
    if touched:
        x, y, yaw = body.contact_x, body.contact_y, body.contact_yaw
    odometry = count_encoders(drive.encoders, drive.rolled, tick)
    return (x, y, yaw, body.v, (body.yaw - first_yaw) / tick), odometry, touched


@kernel
def take_command(drive: Drive, v: float, w: float, luck: float) -> None:
    """Set the wheels' speed loops, unless the command misses its tick."""
    if luck >= drive.missed_commands:
        for side in range(2):
            command = v + (2 * side - 1) * w * drive.encoders.track / 2
            drive.command[side] = command if abs(command) >= drive.dead_band else 0.0


@kernel
def _turn_wheels(drive: Drive) -> None:
    """Each wheel's speed loop chases its command, as far as its motor can push the robot."""
    response = drive.response
    for side in range(2):
        error, accel = drive.speed[side] - drive.command[side], drive.accel[side]
        drive.gain[side] = response[0, 0] * error + response[0, 1] * accel - error
        drive.accel[side] = response[1, 0] * error + response[1, 1] * accel
        mean_error = response[2, 0] * error + response[2, 1] * accel
        drive.mean_speed[side] = drive.command[side] + mean_error

    # Each motor pushes half of the mass, and turns the body too.
    turning = drive.limits.lever / drive.limits.arm
    common, apart = (drive.gain[1] + drive.gain[0]) / 2, (drive.gain[1] - drive.gain[0]) / 2
    wanted = common - turning * apart, common + turning * apart
    left, right = _motor_gives(drive, 0, wanted[0]), _motor_gives(drive, 1, wanted[1])
    for side in range(2):
        if (left, right) != wanted:
            gain = (left + right + (2 * side - 1) * (right - left) / turning) / 2
            drive.gain[side], drive.accel[side] = gain, gain / drive.dt
            drive.mean_speed[side] = drive.speed[side] + gain / 2
        drive.speed[side] += drive.gain[side]
        drive.rolled[side] += drive.mean_speed[side] * drive.dt


@kernel
def _motor_gives(drive: Drive, side: int, push: float) -> float:
    """As much as it can of a push, which is in speed gained over the step. Slowing is free."""
    speed = drive.speed[side]
    spare = 1 - abs(speed) / drive.limits.no_load_speed
    most = GRIP_RESERVE * drive.limits.stall_accel * spare * drive.dt if spare > 0 else 0.0
    return min(max(push, min(-speed, 0.0) - most), max(-speed, 0.0) + most)
