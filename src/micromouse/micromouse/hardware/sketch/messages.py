"""What the host and the sketch say to each other. firmware/micromouse/messages.h is its twin.

A message is a header, of its kind and a stamp, and then a body. Stamps count the board's ticks: the
host's is that of the sample that it is answering. Numbers are little-endian.
"""

from enum import IntEnum
from struct import Struct
from typing import NamedTuple

VERSION = 1
BAUD = 500_000
NO_PIN = 255
MOST_SENSORS = 8
FULL = 8192  #: a knot's value for full power, or for the speed that full power gives
SATURATED = 32767  #: the value of an analogue sensor whose input is at the top of its scale
NEVER = 255  #: the age of a sensor that has not measured for that many ticks, or ever


class MessageKind(IntEnum):
    # From the host
    HELLO, SETTINGS, PING, SPEEDS, POWERS, NETWORK = range(1, 7)
    # From the board
    IDENTITY, VERDICT, SAMPLE = range(129, 132)


class Problem(IntEnum):
    """A verdict on the settings. It comes with the pin or the sensor that it is about."""

    NONE, NOT_A_PIN, NO_PWM, NOT_ANALOGUE, NOT_I2C = range(5)
    NO_LIBRARIES, NO_CHIP, NO_GYRO, FLAT, NO_WIFI = range(5, 10)


class Flag(IntEnum):
    """The bits of a sample's `faults`. The right wheel's are twice the left's."""

    STALLED, RUNAWAY, NO_GYRO = 1, 4, 16


HEADER = Struct("<BI")
IDENTITY = Struct("<B?8s4s")  #: version, whether it has settings, nonce, and its Wi-Fi address
VERDICT = Struct("<BB")
NETWORK = Struct("<33s64s16s")  #: name, password and key
#: Ticks since the newest stamp heard, since that of the horizon, and since the horizon began;
#: the encoders; the sum of the gyro's readings; the faults. Then a READING for each sensor.
SAMPLE = Struct("<HHHiiiB")
READING = Struct("<hB")  #: the value, and its age in ticks
KNOT = Struct("<Hhh")  #: ticks from the start, left and right


class Gains(NamedTuple):
    """Of a wheel's loop. Time is in ticks, and speed and power are shares of their full values."""

    per_count: float  #: the travel of one count
    smoothing: float  #: share of the way to the command that the reference goes in a tick
    most_change: float  #: of the reference in a tick
    inertia: float  #: the motor's time constant
    friction: float
    kp: float
    ki: float
    kd: float
    filter: float  #: like `smoothing`, for the measured speed
    most_behind: float  #: more travel than this is not made up


class WheelPins(NamedTuple):
    pwm: int
    in1: int  #: or the direction, if there is no `in2`
    in2: int
    encoder_a: int
    encoder_b: int
    motor_sign: int
    encoder_sign: int


class SensorPins(NamedTuple):
    chip: int  #: 0 for an analogue sensor, 1 for a VL53L0X and 2 for a VL6180X
    pin: int
    switch: int  #: its emitter, or a chip's XSHUT
    period: int  #: ms


class General(NamedTuple):
    period: int  #: µs in a tick
    patience: int  #: ticks after its stamp, up to which a message is obeyed
    fault_ticks: int  #: for which a wheel must disobey before it is cut
    battery_counts: int  #: that the battery's input reads at the motors' voltage
    battery: int
    enable: int
    sda: int
    scl: int
    gyro_range: int  #: 250 deg/s times 2 to this power; NO_PIN for no gyro
    xor_encoders: bool


_GENERAL, _GAINS, _WHEEL, _SENSOR = map(Struct, ("<IHHH5B?", "<10f", "<5B2b", "<4B"))


class Settings(NamedTuple):
    general: General
    gains: Gains
    wheels: tuple[WheelPins, ...]
    sensors: tuple[SensorPins, ...]

    def pack(self) -> bytes:
        parts = [_GENERAL.pack(*self.general), _GAINS.pack(*self.gains)]
        parts += [_WHEEL.pack(*wheel) for wheel in self.wheels]
        return b"".join(parts + [_SENSOR.pack(*sensor) for sensor in self.sensors])

    @classmethod
    def unpack(cls, body: bytes) -> "Settings":
        wheels = _GENERAL.size + _GAINS.size
        sensors = wheels + 2 * _WHEEL.size
        return cls(
            General(*_GENERAL.unpack_from(body)),
            Gains(*_GAINS.unpack_from(body, _GENERAL.size)),
            tuple(map(WheelPins._make, _WHEEL.iter_unpack(body[wheels:sensors]))),
            tuple(map(SensorPins._make, _SENSOR.iter_unpack(body[sensors:]))),
        )
