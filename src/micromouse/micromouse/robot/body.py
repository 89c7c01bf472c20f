"""A robot as rigid parts, worked out from its description.

`base_link` is on the floor under the middle of the axle. The robot stands on its two wheels and a
skid under the nose: three points, so that it cannot rock and the wheels always carry its weight.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from micromouse.robot.description import Robot
from micromouse.robot.markup import Value

Vector = tuple[float, float, float]
Colour = tuple[float, float, float, float]

GRAVITY = 9.81
WHEEL_SHARE = 0.05  #: of the robot's mass, in each wheel
BOARD, TYRE, METAL = (0.05, 0.55, 0.25, 1.0), (0.15, 0.15, 0.15, 1.0), (0.7, 0.72, 0.75, 1.0)


class Shape(NamedTuple):
    """Something to draw, in its link's frame."""

    kind: str  #: "box" or "cylinder"
    dimensions: dict[str, Value]  #: as SDF and URDF both name them
    position: Vector
    rotation: Vector
    colour: Colour


@dataclass(frozen=True)
class Link:
    name: str
    position: Vector  #: in base_link
    yaw: float = 0.0
    mass: float = 0.0  #: 0 for a mere frame
    centre: Vector = (0, 0, 0)  #: of mass
    moments: Vector = (0, 0, 0)  #: of inertia
    shapes: tuple[Shape, ...] = ()

    @property
    def inertia(self) -> dict[str, float]:
        ixx, iyy, izz = self.moments
        return {"ixx": ixx, "iyy": iyy, "izz": izz, "ixy": 0, "ixz": 0, "iyz": 0}


def wall_height(robot: Robot) -> float:
    """50 mm in a classic maze, 25 mm in a half-size one."""
    return robot.cell * 5 / 18


def mass_height(robot: Robot) -> float:
    """Of the centre of mass. A mouse's motors and battery lie below its axle's top."""
    return 0.6 * robot.wheel_radius


def chassis(robot: Robot) -> Link:
    length, radius = robot.front + robot.rear, robot.wheel_radius
    mass = robot.mass * (1 - 2 * WHEEL_SHARE)
    height = mass_height(robot)
    # Far enough ahead of the axle that twice the robot's acceleration does not lift the nose.
    ahead = min(max(2 * robot.accel * height / GRAVITY, robot.front / 10), robot.front / 2)
    inner = robot.track - 1.2 * _tyre_width(robot)
    middle = robot.front - length / 2
    shapes = (
        _box((length, inner, radius / 6), (middle, 0, radius / 3), BOARD),
        _box((radius, robot.width, radius / 6), (robot.front - radius / 2, 0, radius / 3), BOARD),
        _box((1.2 * radius, inner, radius), (0, 0, 0.9 * radius), METAL),
    )
    x2, y2, z2 = (mass * side**2 / 12 for side in (length, inner, radius))
    moments = (y2 + z2, x2 + z2, x2 + y2)
    return Link("base_link", (0, 0, 0), 0, mass, (ahead, 0, height), moments, shapes)


def wheels(robot: Robot) -> list[Link]:
    """Left, then right. Each turns about its y axis."""
    mass, radius, width = robot.mass * WHEEL_SHARE, robot.wheel_radius, _tyre_width(robot)
    across = mass * (3 * radius**2 + width**2) / 12
    tyre = Shape(
        "cylinder", {"radius": radius, "length": width}, (0, 0, 0), (math.pi / 2, 0, 0), TYRE
    )
    return [
        Link(
            f"{side}_wheel",
            (0, sign * robot.track / 2, radius),
            mass=mass,
            moments=(across, mass * radius**2 / 2, across),
            shapes=(tyre,),
        )
        for side, sign in (("left", 1), ("right", -1))
    ]


def ir_frames(robot: Robot) -> list[Link]:
    """One for each sensor, looking along x, half way up the walls."""
    height = wall_height(robot) / 2
    return [Link(f"ir_{ir.name}", (ir.x, ir.y, height), ir.yaw) for ir in robot.sensors]


def fixed_links(robot: Robot) -> list[Link]:
    """Every link on base_link, as ROS sees them: no node reports the wheels' angles."""
    imu = [Link("imu_link", (0, 0, robot.wheel_radius))] if robot.gyro else []
    return wheels(robot) + ir_frames(robot) + imu


def _tyre_width(robot: Robot) -> float:
    return robot.wheel_radius * 0.4


def _box(size: Vector, position: Vector, colour: Colour) -> Shape:
    return Shape("box", {"size": size}, position, (0, 0, 0), colour)
