"""From a robot's description, the pins and gains that the sketch is sent."""

import math

from micromouse.errors import InputError
from micromouse.hardware.chassis import FULL_SCALE
from micromouse.hardware.curves import require
from micromouse.hardware.sketch.messages import (
    MOST_SENSORS,
    NO_PIN,
    VERSION,
    Gains,
    General,
    Problem,
    SensorPins,
    Settings,
    WheelPins,
)
from micromouse.hardware.wheels import SIDES, directions, free_speed, time_constant
from micromouse.robot.description import Chip, Robot, Wheel

LAG = 0.008  #: s by which a wheel's reference follows its command, to round off the steps
_MOST_RATE = 1000.0  # Hz
_BANDWIDTH = 35.0  # rad/s of a wheel's loop, if the tick and the encoder allow it
_FRICTION = 0.1  # share of full power, if the description has no figure
_MOST_BEHIND = 0.04  # cells
_FAULT_TIME = 0.03  # s
_GYRO_RESERVE = 1.5  # times `yaw_rate`, that the gyro's range has to cover
_CHIPS = {None: 0, Chip.VL53L0X: 1, Chip.VL6180X: 2}


def settings_for(robot: Robot) -> Settings:
    _check(robot)
    board, battery, rate = robot.board, robot.board.battery, robot.control_rate
    spin = math.degrees(_GYRO_RESERVE * robot.yaw_rate)
    general = General(
        round(1e6 / rate),
        max(math.ceil(board.delay * rate), 2),
        max(math.ceil(_FAULT_TIME * rate), 3),
        round(FULL_SCALE * battery.motor_volts / battery.full_scale) if battery else 0,
        battery.pin if battery else NO_PIN,
        _pin(board.enable),
        _pin(board.sda),
        _pin(board.scl),
        min(max(math.ceil(math.log2(spin / 250)), 0), 3) if robot.gyro else NO_PIN,
        board.xor_encoders,
    )
    wheels = [
        WheelPins(
            _pin(wheel.pwm),
            _pin(wheel.in1 if wheel.dir is None else wheel.dir),
            _pin(wheel.in2),
            wheel.encoder_a,
            wheel.encoder_b,
            -sign if wheel.motor_reversed else sign,
            -sign if wheel.encoder_reversed else sign,
        )
        for wheel, sign in zip(_wheels(robot), directions(robot), strict=True)
    ]
    sensors = [
        SensorPins(
            _CHIPS[sensor.chip],
            _pin(sensor.pin),
            _pin(sensor.xshut if sensor.chip else sensor.emitter),
            min(round(1000 * sensor.period), 255),
        )
        for sensor in robot.sensors
    ]
    return Settings(general, _gains(robot), tuple(wheels), tuple(sensors))


def gyro_unit(settings: Settings) -> float:
    """rad/s in one count of an MPU6050."""
    return math.radians(2**settings.general.gyro_range / 131)


def wrong_version(port: str, version: int) -> str:
    return (
        f"the board on {port} has version {version} of the sketch,"
        f" and this program needs version {VERSION}: flash it again"
    )


def explain(robot: Robot, problem: int, subject: int) -> str:
    """The board's objection to the settings, in the description's own names."""
    uses = _analogue(robot) if problem == Problem.NOT_ANALOGUE else _digital(robot)
    pin = f"pin {subject}, the {next((use for use, pin in uses if pin == subject), 'one given')},"
    match problem:
        case Problem.NOT_A_PIN:
            return f"{pin} is not free for that on this board"
        case Problem.NO_PWM:
            return f"{pin} has no PWM on this board"
        case Problem.NOT_ANALOGUE:
            return f"{pin} is not free as an analogue input on this board"
        case Problem.NOT_I2C:
            return f"{pin} cannot carry I²C on this board"
        case Problem.NO_LIBRARIES:
            return "the sketch was built without the libraries for I²C chips: see docs/bring-up.md"
        case Problem.NO_CHIP if subject < len(robot.sensors):
            sensor = robot.sensors[subject]
            chip = sensor.chip.name if sensor.chip else "chip"
            return f"the {chip} of sensor {sensor.name} does not answer: check its wires and xshut"
        case Problem.NO_GYRO:
            return "the MPU6050 does not answer: check its wires, or set gyro to false"
        case Problem.FLAT:
            return f"the battery is off or flat, or it is not on pin {subject}"
    return f"the board refuses its settings, with the code {problem}"


def _gains(robot: Robot) -> Gains:
    """A PID loop on the wheel's travel, with its poles placed by the motor's time constant."""
    tick, top = 1 / robot.control_rate, free_speed(robot)
    inertia = time_constant(robot) / tick
    # The loop answers each count with a jolt, which must not use up the tyre's grip.
    bandwidth = min(_BANDWIDTH * tick, 0.25, math.sqrt(robot.accel / robot.count_length) * tick)
    kp = inertia * bandwidth**2
    accel = max(robot.accel, robot.braking or 0.0) + robot.yaw_accel * robot.track / 2
    return Gains(
        per_count=robot.count_length / (top * tick),
        smoothing=1 - math.exp(-tick / LAG),
        most_change=min(1.5 * accel * tick / top, 1 / inertia),
        inertia=inertia,
        friction=_FRICTION if robot.board.friction is None else robot.board.friction,
        kp=kp,
        ki=kp * bandwidth / 4,
        kd=max(2 * bandwidth * inertia - 1, 0.0),
        filter=1 - math.exp(-4 * bandwidth),
        most_behind=max(_MOST_BEHIND * robot.cell, 4 * robot.count_length) / (top * tick),
    )


def _check(robot: Robot) -> None:
    """What is wrong on any board. The board itself knows what each of its pins can do."""
    require(robot, "pin")
    chips = [sensor for sensor in robot.sensors if sensor.chip]
    unswitched = [sensor.name for sensor in chips if sensor.xshut is None]
    battery = robot.board.battery
    if len(robot.sensors) > MOST_SENSORS:
        raise InputError(f"robot {robot.name} has more than the sketch's {MOST_SENSORS} sensors")
    if robot.control_rate > _MOST_RATE:
        raise InputError(f"the sketch cannot run at a control_rate above {_MOST_RATE:g}")
    if len(chips) > 1 and unswitched:
        raise InputError(f"sensor {unswitched[0]} needs an xshut pin, to get an address of its own")
    if battery and battery.motor_volts > battery.full_scale:
        raise InputError("the battery's motor_volts is more than its full_scale")
    for uses, shareable in ((_digital(robot), "emitter of"), (_analogue(robot), "input of sensor")):
        first: dict[int, str] = {}
        for use, pin in uses:
            other = first.setdefault(pin, use)
            if other != use and not (use.startswith(shareable) and other.startswith(shareable)):
                raise InputError(f"pin {pin} of {robot.name} is both the {other} and the {use}")


def _digital(robot: Robot) -> list[tuple[str, int]]:
    uses = [
        (f"{side} wheel's {key}", getattr(wheel, key))
        for side, wheel in zip(SIDES, _wheels(robot), strict=True)
        for key in ("pwm", "dir", "in1", "in2", "encoder_a", "encoder_b")
    ]
    uses += [(f"board's {key}", getattr(robot.board, key)) for key in ("enable", "sda", "scl")]
    for key in ("emitter", "xshut"):
        uses += [(f"{key} of sensor {s.name}", getattr(s, key)) for s in robot.sensors]
    return [(use, pin) for use, pin in uses if pin is not None]


def _analogue(robot: Robot) -> list[tuple[str, int]]:
    uses = [(f"input of sensor {s.name}", s.pin) for s in robot.sensors if s.pin is not None]
    return uses + [("battery's input", b.pin) for b in (robot.board.battery,) if b]


def _wheels(robot: Robot) -> tuple[Wheel, Wheel]:
    assert robot.board.left and robot.board.right
    return robot.board.left, robot.board.right


def _pin(pin: int | None) -> int:
    return NO_PIN if pin is None else pin
