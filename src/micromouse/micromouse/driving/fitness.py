"""Whether a robot can race at all. One that cannot is refused before it moves."""

import math
from dataclasses import replace

from micromouse.errors import InputError
from micromouse.robot.description import Kind, Robot, Sensor
from micromouse.robot.views import NEEDED_VIEWS, WallView
from micromouse.trajectory.limits import usable_grip

_LEAST_ROOM = 1 / 30  # cells: the start, the walls and the estimate are each a little out
_RANGE_IN_HAND = 1.3  # a wall may be dark, and the robot off the middle


def room_to_spin(robot: Robot) -> float:
    """The gap between the body and the walls as it turns in the middle of a cell."""
    return (robot.cell - robot.wall) / 2 - robot.spin_radius


def within_control(robot: Robot) -> Robot:
    """The robot with the grip that its control rate lets it use."""
    share = usable_grip(robot)
    if share >= 1:
        return robot
    return replace(
        robot,
        accel=share * robot.accel,
        braking=robot.braking and share * robot.braking,
        lateral=share * robot.lateral,
        yaw_accel=share * robot.yaw_accel,
    )


def refuse_unfit(robot: Robot) -> None:
    """Raise `InputError` with the cause, and the figure that would do."""
    room, needed = room_to_spin(robot), _LEAST_ROOM * robot.cell
    if room < needed:
        raise InputError(
            f"{robot.name} is too big to turn round in a cell: its corners sweep a radius of"
            f" {robot.spin_radius:.4f} m, and {robot.spin_radius + room - needed:.4f} m would do."
            " If its corners are round, give corner_radius"
        )
    if robot.margin >= room:
        raise InputError(
            f"{robot.name} cannot keep a margin of {robot.margin:g} m as it turns round in a cell:"
            f" {math.floor(room * 1e4 - 1) / 1e4:g} m would do"
        )
    for view in NEEDED_VIEWS:
        _require_view(robot, view)


def _require_view(robot: Robot, view: WallView) -> None:
    """Some sensor must read the wall on that side, from the middle of a cell."""
    (where, bearing, within), facing = view, view.among(robot.sensors)
    if not facing:
        raise InputError(
            f"{robot.name} cannot see a wall {where}: it needs a sensor with a yaw from"
            f" {bearing - within:.2f} to {bearing + within:.2f}"
        )
    readings = {sensor: _reading(robot, sensor, bearing) for sensor in facing}
    if any(1.2 * s.min_range <= r <= s.max_range / _RANGE_IN_HAND for s, r in readings.items()):
        return
    sensor, reading = min(readings.items(), key=lambda item: item[1] / item[0].max_range)
    remedy = f"a max_range of {math.ceil(1e3 * _RANGE_IN_HAND * reading) / 1e3:g} m would do"
    if reading < 1.2 * sensor.min_range:
        remedy = f"set it {1.2 * sensor.min_range - reading + 0.001:.3f} m farther in"
    raise InputError(
        f"{robot.name} cannot see a wall {where} in time: from the middle of a cell, its sensor"
        f" {sensor.name} reads one at {reading:.3f} m; {remedy}"
    )


def _reading(robot: Robot, sensor: Sensor, bearing: float) -> float:
    gap = (
        (robot.cell - robot.wall) / 2 - sensor.x * math.cos(bearing) - sensor.y * math.sin(bearing)
    )
    incidence = math.cos(sensor.yaw - bearing)
    return gap / incidence ** (1.5 if sensor.kind is Kind.REFLECTIVE else 1)
