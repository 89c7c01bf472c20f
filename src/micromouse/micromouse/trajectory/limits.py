"""What the drive can do: one budget for each wheel, in the form that planners and kernels take.

Two wheels do all the work. For a mass m, a yaw inertia I and a track b, each pushes with
m a / 2 ± I α / b, where α is dw/dt. That force shares its tyre's grip with cornering, and its motor
has to give it, though a DC motor's force falls evenly from its stall to its no-load speed:

    (|a| / accel + |α| / spin_grip)² + (v w / lateral)² <= 1
    (a ± lever α) / stall_accel + (v ± arm w) / no_load_speed <= 1

`braking` takes the place of `accel` when slowing.
"""

import math
from typing import NamedTuple

from micromouse.jit import kernel
from micromouse.robot.description import Robot

#: The share of the no-load speed that counts as the top: the motors never quite get there.
NEAR_NO_LOAD = 0.995
_HARMLESS_SLIDE = 1 / 400  # cells


class Limits(NamedTuple):
    """See `Robot` for the meanings."""

    speed: float
    accel: float
    braking: float
    lateral: float
    yaw_rate: float
    yaw_accel: float
    stall_accel: float
    no_load_speed: float
    spin_grip: float  #: the α that takes all of the grip: `yaw_accel`, unless `inertia` shows more
    lever: float  #: 2 I / (m b): the a that takes as much force at a wheel as a unit of α
    arm: float  #: b / 2

    @classmethod
    def of(cls, robot: Robot) -> "Limits":
        braking, arm = robot.braking or robot.accel, (robot.track or robot.width) / 2
        lever = robot.gyration / arm
        by_inertia = min(robot.accel, braking) / lever if robot.inertia else 0.0
        return cls(
            float(min(robot.speed, NEAR_NO_LOAD * robot.no_load_speed)),
            float(robot.accel),
            float(braking),
            float(robot.lateral),
            float(robot.yaw_rate),
            float(robot.yaw_accel),
            robot.stall_force / robot.mass if robot.mass else math.inf,
            float(robot.no_load_speed),
            float(max(robot.yaw_accel, by_inertia)),
            float(lever),
            float(arm),
        )

    def scaled(self, share: float) -> "Limits":
        """With that share of each force and of the yaw rate, but the same top speed."""
        names = "accel", "braking", "lateral", "yaw_rate", "yaw_accel", "stall_accel", "spin_grip"
        return self._replace(**{name: share * getattr(self, name) for name in names})

    def accel_at(self, speed: float) -> float:
        """The most on a straight, up to the top speed."""
        return min(self.accel, self.stall_accel * (1 - speed / self.no_load_speed))


@kernel
def tyre_use(limits: Limits, v: float, a: float, cornering: float, alpha: float) -> float:
    """The share of its grip that the harder worked tyre needs. `cornering` is v w."""
    push = abs(a) / (limits.braking if a * v < 0 else limits.accel) + abs(alpha) / limits.spin_grip
    return math.sqrt(push**2 + (cornering / limits.lateral) ** 2)


@kernel
def spare_push(limits: Limits, use: float, cornering: float) -> float:
    """What cornering leaves of that much grip, for |a| / accel + |α| / spin_grip."""
    return math.sqrt(max(use**2 - (cornering / limits.lateral) ** 2, 0.0))


@kernel
def motor_use(limits: Limits, v: float, w: float, a: float, alpha: float) -> float:
    """The share of its voltage that the harder worked motor needs. Slowing a wheel is free."""
    most = 0.0
    for side in (-1.0, 1.0):
        speed, force = v + side * limits.arm * w, a + side * limits.lever * alpha
        driving = force if speed > 0 else -force if speed < 0 else abs(force)
        most = max(most, driving / limits.stall_accel + abs(speed) / limits.no_load_speed)
    return most


@kernel
def drive_use(limits: Limits, v: float, w: float, a: float, alpha: float) -> float:
    """The greatest share that is needed of the grip, of the motors, or of `yaw_accel`."""
    use = max(tyre_use(limits, v, a, v * w, alpha), abs(alpha) / limits.yaw_accel)
    return max(use, motor_use(limits, v, w, a, alpha))


@kernel
def steady_speed(limits: Limits, curvature: float, sharpness: float) -> float:
    """The greatest even speed through a place on a path. `sharpness` is dκ/ds."""
    by_forces = max(
        tyre_use(limits, 1.0, 0.0, curvature, sharpness), abs(sharpness) / limits.yaw_accel
    )
    # The outer motor's use is force v² + turning v, which is 1 at the speed that it allows.
    force = limits.lever * abs(sharpness) / limits.stall_accel
    turning = (1 + limits.arm * abs(curvature)) / limits.no_load_speed
    by_motors = (turning + math.sqrt(turning * turning + 4 * force)) / 2
    slowness = max(max(math.sqrt(by_forces), by_motors), abs(curvature) / limits.yaw_rate)
    return 1 / max(slowness, 1 / limits.speed)


def usable_grip(robot: Robot) -> float:
    """The share of its grip that the robot's control rate lets it use.

    After a command that misses its tick, the next asks for twice the change in speed, and the
    tyres slide. The slide's length goes with accel / rate², and only spare grip can end it.
    """
    slide = max(robot.accel, robot.braking or 0.0) / robot.control_rate**2
    return min(max((_HARMLESS_SLIDE * robot.cell / slide) ** 0.3, 0.6), 1.0)
