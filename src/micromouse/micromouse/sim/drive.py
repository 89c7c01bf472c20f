"""The simulated drive: lag, slip, sliding, encoders and contact with walls."""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import clearance
from micromouse.maze.walls import Lattice
from micromouse.records import Record, Records, record
from micromouse.robot.description import Footprint, Robot
from micromouse.sim.conditions import Conditions

GRIP_RESERVE = 1.25  #: the tyres slide beyond this multiple of the robot's grip ellipse
_LONGEST_STEP = 0.0025  # s
_CONTACT_STEP = 0.0002  # m of travel between checks, when a wall is near

Motion = tuple[float, float, float, float, float]  #: x, y, yaw, v, w


def new_drive(robot: Robot, errors: Conditions, random: np.random.Generator) -> Record:
    def off_by(bound: float) -> float:
        return 1 + random.uniform(-bound, bound)

    steps = math.ceil(1 / robot.control_rate / _LONGEST_STEP)
    return record(
        **robot.footprint._asdict(),
        steps=steps,
        dt=1 / robot.control_rate / steps,
        accel=robot.accel,
        lateral=robot.lateral,
        track=robot.track,
        count_length=math.tau * robot.wheel_radius / robot.encoder_counts,
        # What the stack is not told
        lag=errors.lag,
        slip=errors.slip,
        wheel_scale=np.array([off_by(errors.wheel_radius), off_by(errors.wheel_radius)]),
        true_track=robot.track * off_by(errors.track),
        # The wheels, left then right, in metres of their nominal rim
        wheel_speed=np.zeros(2),
        ground_speed=np.zeros(2),
        rolled=np.zeros(2),
        counts=np.zeros(2, np.int64),
        # The body, and where the encoders put it
        **dict.fromkeys(("x", "y", "yaw", "vx", "vy", "odom_x", "odom_y", "odom_yaw"), 0.0),
    )


@kernel
def drive_tick(box: Records, lattice: Lattice, v: float, w: float) -> tuple[Motion, Motion, bool]:
    """Obey a command for one control tick. Returns the truth, the odometry and any contact."""
    drive = box[0]
    first_yaw, touched = drive.yaw, False
    for _ in range(drive.steps):
        _turn_wheel(drive, 0, v - w * drive.track / 2)
        _turn_wheel(drive, 1, v + w * drive.track / 2)
        touched |= _move_body(drive, lattice)
    tick = drive.steps * drive.dt
    speed = drive.vx * math.cos(drive.yaw) + drive.vy * math.sin(drive.yaw)
    truth = drive.x, drive.y, drive.yaw, speed, (drive.yaw - first_yaw) / tick
    return truth, _count_encoders(drive, tick), touched


@kernel
def _turn_wheel(drive: Record, side: int, command: float) -> None:
    shortfall = command - drive.wheel_speed[side]
    gain = shortfall * (1 - math.exp(-drive.dt / drive.lag)) if drive.lag > 0 else shortfall
    mean = command - gain * drive.lag / drive.dt
    effort = min(max(gain / drive.dt / drive.accel, -1.0), 1.0)
    drive.wheel_speed[side] += gain
    drive.rolled[side] += mean * drive.dt
    drive.ground_speed[side] = (mean - drive.slip * effort * abs(mean)) * drive.wheel_scale[side]


@kernel
def _move_body(drive: Record, lattice: Lattice) -> bool:
    """The body follows the wheels as far as grip allows; a wall stops it dead."""
    left, right = drive.ground_speed[0], drive.ground_speed[1]
    turn = (right - left) / drive.true_track * drive.dt
    cos, sin = math.cos(drive.yaw + turn / 2), math.sin(drive.yaw + turn / 2)
    along = (left + right) / 2 - (cos * drive.vx + sin * drive.vy)
    across = sin * drive.vx - cos * drive.vy
    # Wheels with no lag jump to each tick's speed, and the body has the whole tick to follow.
    allowed = GRIP_RESERVE * drive.dt * (1 if drive.lag > 0 else drive.steps)
    share = allowed / max(math.hypot(along / drive.accel, across / drive.lateral), allowed)
    drive.vx += share * (cos * along - sin * across)
    drive.vy += share * (sin * along + cos * across)

    body = Footprint(
        drive.cell, drive.wall, drive.front, drive.rear, drive.width, drive.corner_radius
    )
    dx, dy = drive.vx * drive.dt, drive.vy * drive.dt
    swept = math.hypot(dx, dy) + abs(turn) * (max(body.front, body.rear) + body.width / 2)
    if swept > 0 and clearance(lattice, body, drive.x, drive.y, drive.yaw, swept) < swept:
        checks = math.ceil(swept / _CONTACT_STEP)
        for i in range(1, checks + 1):
            part = i / checks
            x, y, yaw = drive.x + part * dx, drive.y + part * dy, drive.yaw + part * turn
            if clearance(lattice, body, x, y, yaw, swept) == 0:
                drive.vx = drive.vy = 0.0
                return True
    drive.x += dx
    drive.y += dy
    drive.yaw += turn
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
