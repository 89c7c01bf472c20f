"""A robot's description: the one source of its body, limits and sensors. SI units."""

import math
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from micromouse.errors import InputError


@dataclass(frozen=True)
class Curve:
    """An analogue sensor's reading at a distance: offset + (gain / (distance + shift)) ** power."""

    gain: float
    offset: float = 0.0  #: the reading with nothing in view
    shift: float = 0.0
    power: float = 1.0  #: 1 if it triangulates, 2 if it measures brightness, and -1 if distance


class Kind(str, Enum):
    """What a sensor measures of the light that its beam brings back."""

    REFLECTIVE = "reflective"  #: how much: the distance at which a white wall would be as bright
    TRIANGULATING = "triangulating"  #: the distance of the spot's centre of light
    TIME_OF_FLIGHT = "time-of-flight"  #: the mean distance, weighted by light


class Chip(str, Enum):
    """A time-of-flight sensor on the I²C bus."""

    VL53L0X = "vl53l0x"
    VL6180X = "vl6180x"


@dataclass(frozen=True)
class Sensor:
    """One IR range sensor, mounted in the robot's frame: x ahead of the axle, y to the left."""

    name: str
    x: float
    y: float
    yaw: float
    min_range: float
    max_range: float
    period: float = 0.0  #: seconds between new values; 0 for one every control tick
    folds_back: bool = False  #: nearer than `min_range` reads as far, as on a Sharp sensor
    pin: int | None = None  #: its analogue input on the board
    emitter: int | None = None  #: the digital output that lights its LED, if that is switched
    curve: Curve | None = None
    kind: Kind = Kind.REFLECTIVE
    beam: float = 0.1  #: the angle from its axis at which its light has fallen to half
    chip: Chip | None = None  #: takes the place of `pin`
    xshut: int | None = None  #: the digital output that wakes the chip, to give it an address


class SpeedLoop(str, Enum):
    """Where the loop runs that keeps a real robot's wheels to their speeds."""

    FIRMWARE = "firmware"
    HOST = "host"  #: in the driver, which then sets the motors' power


@dataclass(frozen=True)
class Wheel:
    """A wheel's pins. Its motor has `pwm` and `dir`, or `in1` and `in2`, or those and `pwm`."""

    encoder_a: int
    encoder_b: int
    pwm: int | None = None
    dir: int | None = None
    in1: int | None = None
    in2: int | None = None
    motor_reversed: bool = False
    encoder_reversed: bool = False


@dataclass(frozen=True)
class Battery:
    pin: int  #: the analogue input that measures it
    full_scale: float  #: volts at the battery when that input reads its highest
    motor_volts: float  #: that count as full power, and give `no_load_speed` and `stall_force`


@dataclass(frozen=True)
class Board:
    """A real robot's microcontroller.

    With pins for its wheels it runs the sketch in firmware/, and without them ros_arduino_bridge.
    """

    port: str = "/dev/ttyUSB0"
    baud: int | None = None  #: by default, the firmware's
    left_reversed: bool = False  #: the wheel turns and counts backwards
    right_reversed: bool = False
    friction: float | None = None  #: share of full power that keeps a wheel just turning
    # For ros_arduino_bridge
    frame: float = 0.033  #: period of its speed loop; wheel speeds are in counts a frame
    pid: tuple[int, ...] = ()  #: Kp, Kd, Ki and Ko, or none to keep the firmware's own
    speed_loop: SpeedLoop | None = None  #: by default, the one that suits the encoders and gains
    # For the sketch
    left: Wheel | None = None
    right: Wheel | None = None
    xor_encoders: bool = False  #: `encoder_a` carries A xor B, as on UKMARSBOT
    enable: int | None = None  #: the output that takes the motor driver out of standby
    battery: Battery | None = None
    sda: int | None = None  #: by default, the board's own I²C pins
    scl: int | None = None
    gyro_reversed: bool = False  #: it is mounted upside down
    delay: float = 0.03  #: the longest from a sample to its command; a later one is not obeyed

    @property
    def runs_sketch(self) -> bool:
        return self.left is not None

    @property
    def bit_rate(self) -> int:
        return self.baud or (500_000 if self.runs_sketch else 57_600)


class Footprint(NamedTuple):
    """The body and the maze it is built for, in the form that kernels take."""

    cell: float
    wall: float
    front: float
    rear: float
    width: float
    corner_radius: float


@dataclass(frozen=True)
class Robot:
    name: str
    cell: float  #: pitch of the maze that the robot is built for; 0 if it is for grids only
    wall: float  #: thickness of that maze's walls
    front: float  #: body length ahead of the axle
    rear: float  #: body length behind the axle
    width: float
    track: float  #: distance between the wheels
    speed: float
    accel: float  #: like `lateral` and `yaw_accel`, the most with the other two at zero
    lateral: float
    yaw_rate: float
    yaw_accel: float
    margin: float  #: least distance that a planned trajectory keeps from walls and posts
    control_rate: float  #: Hz
    wheel_radius: float
    encoder_counts: int  #: in one turn of a wheel
    mass: float
    gyro: bool
    # Planners cache their tables by robot, and hashing these two would be a third of a search.
    sensors: tuple[Sensor, ...] = field(hash=False)
    board: Board = field(default=Board(), hash=False)
    corner_radius: float = 0.0  #: of the body, seen from above
    stall_force: float = math.inf  #: of both motors together, at the wheels' rims
    no_load_speed: float = math.inf  #: at which the motors' force has fallen evenly to nothing
    braking: float | None = None  #: takes the place of `accel` when slowing
    search_speed: float = math.inf  #: top speed until the search is done
    inertia: float | None = None  #: about the upright axis through the middle of the axle

    def check_complete(self) -> None:
        """A description with no sensors may lack its drive and its maze too."""
        if not self.sensors:
            raise InputError(f"{self.name} lacks sensors, so it can only plan: see docs/robot.md")

    def check_pitch(self) -> None:
        if not self.cell:
            raise InputError(f"{self.name} lacks cell and wall, which a maze needs for its size")

    @property
    def footprint(self) -> Footprint:
        return Footprint(
            self.cell, self.wall, self.front, self.rear, self.width, self.corner_radius
        )

    @property
    def count_length(self) -> float:
        """How far a wheel rolls in one count of its encoder."""
        return math.tau * self.wheel_radius / self.encoder_counts

    @property
    def gyration(self) -> float:
        """The square of the radius of gyration: as described, or else that of an even box."""
        if self.inertia:
            return self.inertia / self.mass
        return ((self.front + self.rear) ** 2 + self.width**2) / 12

    @property
    def spin_radius(self) -> float:
        """Of the circle that the body sweeps as it turns on the spot."""
        corner = self.corner_radius
        return math.hypot(max(self.front, self.rear) - corner, self.width / 2 - corner) + corner
