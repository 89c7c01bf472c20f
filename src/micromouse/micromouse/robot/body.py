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
_NOSE_DOWN = 1.4  # times the robot's acceleration, which is more than its drive gives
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


def mass_ahead(robot: Robot) -> float:
    """Of the centre of mass from the axle: enough to keep the nose down in a launch."""
    to_stay_down = _NOSE_DOWN * max(robot.accel, robot.braking or 0) * mass_height(robot) / GRAVITY
    most = min(robot.front, math.sqrt(yaw_inertia(robot) / robot.mass)) / 2
    return min(max(to_stay_down, robot.front / 50), most)


def skid_radius(robot: Robot) -> float:
    """A skid is a frictionless ball, at the very end of the body."""
    return min(robot.wheel_radius, robot.front, robot.rear) / 4


def yaw_inertia(robot: Robot) -> float:
    """Of the whole robot, about the middle of its axle.

    If none is described, it is an even box's, or as much less as lets the tyres that give the
    robot's other limits give its `yaw_accel` too.
    """
    by_limits = _hardest(robot) / robot.yaw_accel * robot.track / 2
    return robot.inertia or robot.mass * min(robot.gyration, by_limits or math.inf)


def least_friction(robot: Robot, reserve: float, ahead: float, tail: float = math.inf) -> float:
    """The coefficient with which the tyres give `reserve` times each limit alone.

    The centre of mass is so far `ahead` of the axle, and a second skid may be at the `tail`.
    """
    nose = robot.front - skid_radius(robot)
    straight = max(robot.accel, robot.braking or 0)
    spinning = robot.yaw_accel * yaw_inertia(robot) / (robot.mass * robot.track / 2)
    # The shares of the weight on the wheels: a skid bears some, and more as the robot leans on it.
    resting = 1 - ahead / nose
    leaning = resting - reserve * straight * mass_height(robot) / (GRAVITY * min(nose, tail))
    turning = max(robot.lateral, spinning)
    return reserve / GRAVITY * max(straight / max(leaning, 0.5), turning / resting)


def wheel_mass(robot: Robot) -> float:
    """Of each: 5% of the robot's, unless both would then have over half of its inertia."""
    reach = (robot.track / 2) ** 2 + robot.wheel_radius**2 / 3
    return min(0.05 * robot.mass, yaw_inertia(robot) / (4 * reach))


def chassis(robot: Robot) -> Link:
    length, radius, (wheel, _) = robot.front + robot.rear, robot.wheel_radius, wheels(robot)
    mass = robot.mass - 2 * wheel.mass
    # With the wheels, which are on the axle, it has the whole robot's centre of mass and inertia.
    ahead = mass_ahead(robot) * robot.mass / mass
    height = (mass_height(robot) * robot.mass - 2 * wheel.mass * radius) / mass
    of_wheels = 2 * (wheel.moments[2] + wheel.mass * (robot.track / 2) ** 2)
    upright = yaw_inertia(robot) - of_wheels - mass * ahead**2
    inner = robot.track - 1.2 * _tyre_width(robot)
    middle = robot.front - length / 2
    shapes = (
        _box((length, inner, radius / 6), (middle, 0, radius / 3), BOARD),
        _box((radius, robot.width, radius / 6), (robot.front - radius / 2, 0, radius / 3), BOARD),
        _box((1.2 * radius, inner, radius), (0, 0, 0.9 * radius), METAL),
    )
    x2, y2, z2 = (side**2 for side in (length, inner, radius))  # in a box's proportions
    moments = (upright * (y2 + z2) / (x2 + y2), upright * (x2 + z2) / (x2 + y2), upright)
    return Link("base_link", (0, 0, 0), 0, mass, (ahead, 0, height), moments, shapes)


def wheels(robot: Robot) -> list[Link]:
    """Left, then right. Each turns about its y axis."""
    mass, radius, width = wheel_mass(robot), robot.wheel_radius, _tyre_width(robot)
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


def _hardest(robot: Robot) -> float:
    """The greatest acceleration that the tyres are asked for, in any direction."""
    return max(robot.accel, robot.braking or 0, robot.lateral)


def _tyre_width(robot: Robot) -> float:
    return robot.wheel_radius * 0.4


def _box(size: Vector, position: Vector, colour: Colour) -> Shape:
    return Shape("box", {"size": size}, position, (0, 0, 0), colour)
