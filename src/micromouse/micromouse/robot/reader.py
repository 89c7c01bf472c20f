"""Reading a robot's description, strictly: a mistake in it would drive a real robot into a wall."""

import math
import re
import reprlib
from collections.abc import Callable, Collection
from dataclasses import MISSING, fields, replace
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

from yaml import MappingNode, Node

from micromouse.errors import InputError
from micromouse.resources import ROBOTS, find
from micromouse.robot import inheritance
from micromouse.robot.description import (
    Battery,
    Board,
    Chip,
    Curve,
    Kind,
    Robot,
    Sensor,
    SpeedLoop,
    Wheel,
)
from micromouse.yaml_tree import (
    KeyValue,
    Mistake,
    compose,
    entries,
    number,
    one_value,
    read_text,
    suggest,
)

MAX_SENSORS = 32
MAX_BASES = 20
_CHIP_PERIOD = 0.033  # s that a time-of-flight chip takes by default

#: For a 10-bit converter whose reference is the sensor's 5 V supply. The two Sharps are specified
#: alike: 0.4 V at 30 cm and 2.65 V at 4 cm. Light from a wall falls with the square of distance.
CURVES = {
    "gp2d120": Curve(gain=21.24, offset=11.25),
    "gp2y0a41": Curve(gain=21.24, offset=11.25),
    "phototransistor": Curve(gain=1.5, shift=0.04, power=2.0),
    "millimetres": Curve(gain=0.001, power=-1.0),
}

BEAMS = {Kind.REFLECTIVE: 0.1, Kind.TRIANGULATING: 0.035, Kind.TIME_OF_FLIGHT: 0.15}  #: defaults

Reader = Callable[[Node, str], Any]  #: takes a value and the name of its key


def load_robot(name_or_path: str | Path, complete: bool = False) -> Robot:
    """Read a robot description: a YAML file, or the name of a bundled one such as `club`.

    One with no `sensors` is enough for planning. It is refused if a `complete` one is asked for.
    """
    path = find(name_or_path, ROBOTS)
    robot = parse_robot(read_text(path), path)
    if complete:
        robot.check_complete()
    return robot


def parse_robot(text: str, path: Path, blanks: dict[str, float] | None = None) -> Robot:
    """`path` gives the robot its name, and error messages their file.

    `blanks` stand in for keys that are yet to be measured.
    """
    return _parse(text, path, (), blanks or {})[0]


def _parse(
    text: str, path: Path, derived: tuple[Path, ...], blanks: dict[str, float]
) -> tuple[Robot, Node]:
    """The robot and its whole tree. `derived` are the files that led to this one as their base."""
    try:
        if re.match(r"[\s\ufeff]*<(\?xml|!--|robot\b)", text):
            raise InputError(
                "this is a URDF or other XML, which has no speed limits or sensor ranges: write "
                "a YAML file of `based_on: club` and the keys that differ (see docs/robot.md)"
            )
        root = compose(text)
        given = entries(root, "the description")
        if inheritance.KEY in given:
            place = given.pop(inheritance.KEY).value
            base, chain = inheritance.base_path(place, path), (*derived, path.resolve())
            if base.resolve() in chain:
                raise Mistake(place, f"{base.name} is based on itself")
            if len(chain) > MAX_BASES:
                raise Mistake(place, f"more than {MAX_BASES} files are based on one another")
            tree = _parse(read_text(base), base, chain, blanks)[1]
            inherited = inheritance.placed_at(tree, place)
            own = MappingNode(root.tag, list(given.values()), root.start_mark)
            root = inheritance.merged(inherited, own)
            given = entries(root, "the description")
        known = blanks | _spared(given)
        robot = _build(Robot, _ROBOT, root, "the description", name=path.stem, **known)
        _check_robot(robot, given)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return robot, root


def _spared(given: Collection[str]) -> dict[str, Any]:
    """Blank values for the keys that planning does without, if there are no sensors."""
    if "sensors" in given:
        return {}
    names = ["track", "wheel_radius", "encoder_counts", "control_rate"]
    if "cell" not in given and "wall" not in given:
        names += ["cell", "wall"]
    if "stall_force" not in given and "inertia" not in given:
        names.append("mass")
    return dict.fromkeys(names, 0) | {"gyro": False, "sensors": ()}


def _build(kind: Any, readers: dict[str, Reader], node: Node, what: str, **known: Any) -> Any:
    """Fill the dataclass `kind` from a mapping."""
    for name, (key, value) in entries(node, what).items():
        if name not in readers:
            keys = [*readers, inheritance.KEY] if kind is Robot else readers
            raise Mistake(key, f"unknown key {name!r} in {what}; {suggest(name, keys)}")
        known[name] = readers[name](value, name)
    missing = [f.name for f in fields(kind) if f.default is MISSING and f.name not in known]
    if missing:
        raise Mistake(node, f"{what} lacks {', '.join(missing)}")
    return kind(**known)


def _number(low: float, high: float, unit: str = "", whole: bool = False) -> Reader:
    """The bounds are far outside any real robot's; they catch millimetres and degrees."""
    return partial(number, low=low, high=high, unit=unit, whole=whole)


def _flag(node: Node, name: str) -> bool:
    text = one_value(node, name).lower()
    if text not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise Mistake(node, f"{name} must be true or false, not {reprlib.repr(text)}")
    return text in ("true", "yes", "on", "1")


def _curve(node: Node, name: str) -> Curve:
    if isinstance(node, MappingNode):
        return _build(Curve, _CURVE, node, "the curve")
    text = one_value(node, name)
    if text.lower() not in CURVES:
        raise Mistake(node, f"unknown curve {text!r}; {suggest(text, CURVES)}")
    return CURVES[text.lower()]


def _power(node: Node, name: str) -> float:
    """A reading falls with distance, unless it is a distance."""
    return -1.0 if number(node, name, -10, 10) == -1 else number(node, name, 0.2, 10)


def _choice(choices: type[Enum]) -> Reader:
    def read(node: Node, name: str) -> Enum:
        text, words = one_value(node, name), [choice.value for choice in choices]
        word = re.sub(r"[ _]", "-", text.lower())
        if word not in words:
            raise Mistake(node, f"unknown {name} {text!r}; {suggest(word, words)}")
        return choices(word)

    return read


def _implied_kind(sensor: Sensor) -> Kind:
    """Light falls with the square of distance, and a spot's offset with its first power."""
    if sensor.curve is not None and sensor.curve.power < 0:
        return Kind.TIME_OF_FLIGHT
    if sensor.curve is not None:
        return Kind.REFLECTIVE if sensor.curve.power >= 1.5 else Kind.TRIANGULATING
    if sensor.folds_back:
        return Kind.TRIANGULATING
    return Kind.TIME_OF_FLIGHT if sensor.period >= 0.01 else Kind.REFLECTIVE


def _pid(node: Node, name: str) -> tuple[int, ...]:
    gain = _number(0, 32767, whole=True)
    given = entries(node, name)
    if set(given) != {"kp", "kd", "ki", "ko"}:
        raise Mistake(node, "pid needs exactly kp, kd, ki and ko")
    gains = tuple(gain(given[key].value, key) for key in ("kp", "kd", "ki", "ko"))
    if gains[3] == 0:
        raise Mistake(given["ko"].value, "ko is a divisor, and cannot be 0")
    if len(":".join(map(str, gains))) > 15:
        raise Mistake(node, "the firmware has room for 12 digits in all four gains")
    return gains


def _wheel(node: Node, name: str) -> Wheel:
    wheel = _build(Wheel, _WHEEL, node, f"the {name} wheel")
    given = {key for key in ("pwm", "dir", "in1", "in2") if getattr(wheel, key) is not None}
    if given not in ({"pwm", "dir"}, {"in1", "in2"}, {"pwm", "in1", "in2"}):
        raise Mistake(node, f"the {name} motor needs pwm and dir, or in1 and in2, or those and pwm")
    return wheel


def _board(node: Node, name: str) -> Board:
    board = _build(Board, _BOARD, node, name)
    for first, second in (("left", "right"), ("sda", "scl")):
        if (getattr(board, first) is None) != (getattr(board, second) is None):
            raise Mistake(node, f"the board needs both {first} and {second}, or neither")
    return board


def _sensors(node: Node, name: str) -> tuple[Sensor, ...]:
    mounts = entries(node, name)
    if not 1 <= len(mounts) <= MAX_SENSORS:
        raise Mistake(node, f"a robot has from 1 to {MAX_SENSORS} sensors, not {len(mounts)}")
    sensors = []
    for label, (key, mount) in mounts.items():
        if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9]){0,40}", label):
            cause = "must be letters, digits and single underscores: it names a ROS topic"
            raise Mistake(key, f"the sensor's name {label!r} {cause}")
        sensor = _build(Sensor, _SENSOR, mount, f"sensor {label}", name=label)
        given = entries(mount, label)
        if sensor.pin is not None:  # as when a variant of `tof` has analogue sensors
            sensor = replace(sensor, chip=None, xshut=None)
        elif sensor.chip:
            curve, period = sensor.curve or CURVES["millimetres"], sensor.period or _CHIP_PERIOD
            sensor = replace(sensor, curve=curve, period=period)
        kind = sensor.kind if "kind" in given else _implied_kind(sensor)
        beam = sensor.beam if "beam" in given else BEAMS[kind]
        sensors.append(replace(sensor, kind=kind, beam=beam))
    return tuple(sensors)


def _check_robot(robot: Robot, given: dict[str, KeyValue]) -> None:
    """Values that are each possible, but not together."""
    corridor = robot.cell - robot.wall if robot.cell else math.inf
    room = f"a corridor is {corridor:g} m wide (for grids only, leave out cell, wall and sensors)"
    for key, possible, cause in (
        ("wall", robot.wall < corridor, "must be less than half of cell"),
        ("width", robot.width < corridor, f"is too much: {room}"),
        ("margin", robot.width + 2 * robot.margin < corridor, f"leaves no room: {room}"),
        ("front", robot.front < corridor / 2, f"reaches the wall from a cell's middle: {room}"),
        ("rear", robot.rear < corridor / 2, f"reaches the wall from a cell's middle: {room}"),
        ("track", robot.track <= 1.1 * robot.width, "puts the wheels outside the body's width"),
        ("wheel_radius", robot.wheel_radius < corridor / 2, f"is too much: {room}"),
        (
            "corner_radius",
            2 * robot.corner_radius <= min(robot.width, robot.front + robot.rear),
            "is more than half of the body's width or length",
        ),
    ):
        if not possible:
            raise Mistake(given[key].value, f"{key} of {getattr(robot, key):g} m {cause}")
    if robot.inertia and not 0.01 < robot.gyration / robot.spin_radius**2 <= 1:
        usual = robot.mass * replace(robot, inertia=None).gyration
        cause = f"cannot be that of this body and mass: an even box has {usual:.2g} kg m²"
        raise Mistake(given["inertia"].value, f"inertia of {robot.inertia:g} {cause}")
    mounts = entries(given["sensors"].value, "sensors") if robot.sensors else {}
    for sensor in robot.sensors:
        _check_sensor(sensor, robot, entries(mounts[sensor.name].value, sensor.name))


def _check_sensor(sensor: Sensor, robot: Robot, given: dict[str, KeyValue]) -> None:
    earlier = robot.sensors[: robot.sensors.index(sensor)]
    shared = sensor.pin is not None and any(
        (other.pin, other.emitter) == (sensor.pin, sensor.emitter) for other in earlier
    )
    for key, possible, cause in (
        ("x", -robot.rear <= sensor.x <= robot.front, "is outside the body's rear and front"),
        ("y", abs(sensor.y) <= robot.width / 2, "is outside the body's width"),
        ("max_range", sensor.max_range > sensor.min_range, "must be more than min_range"),
        ("pin", not shared, "is another sensor's too"),
    ):
        if not possible:
            value = getattr(sensor, key)
            raise Mistake(given[key].value, f"{key} of sensor {sensor.name}, {value:g}, {cause}")


_LENGTH = _number(0.001, 1, "metres")
_OFFSET = _number(-1, 1, "metres")
_PIN = _number(0, 254, whole=True)
_CURVE = {
    "gain": _number(1e-6, 1e9),
    "offset": _number(-1e6, 1e6, "counts"),
    "shift": _OFFSET,
    "power": _power,
}
_SENSOR = {
    "x": _OFFSET,
    "y": _OFFSET,
    "yaw": _number(-round(math.tau, 2), round(math.tau, 2), "radians"),
    "min_range": _number(0, 1, "metres"),
    "max_range": _number(0.01, 10, "metres"),
    "period": _number(0, 1, "seconds"),
    "folds_back": _flag,
    "pin": _number(0, 255, whole=True),
    "emitter": _number(2, 255, whole=True),  # 0 and 1 carry the serial line
    "curve": _curve,
    "kind": _choice(Kind),
    "beam": _number(0, 0.5, "radians"),
    "chip": _choice(Chip),
    "xshut": _PIN,
}
_WHEEL = {
    **dict.fromkeys(("encoder_a", "encoder_b", "pwm", "dir", "in1", "in2"), _PIN),
    "motor_reversed": _flag,
    "encoder_reversed": _flag,
}
_VOLTS = _number(1, 100, "volts")
_BATTERY = {"pin": _PIN, "full_scale": _VOLTS, "motor_volts": _VOLTS}
_BOARD = {
    "port": one_value,
    "baud": _number(9600, 4_000_000, whole=True),
    "frame": _number(0.001, 0.2, "seconds"),
    "pid": _pid,
    "left_reversed": _flag,
    "right_reversed": _flag,
    "speed_loop": _choice(SpeedLoop),
    "friction": _number(0, 0.8),
    "left": _wheel,
    "right": _wheel,
    "xor_encoders": _flag,
    "enable": _PIN,
    "battery": lambda node, name: _build(Battery, _BATTERY, node, name),
    "sda": _PIN,
    "scl": _PIN,
    "gyro_reversed": _flag,
    "delay": _number(0.002, 0.1, "seconds"),
}
_ROBOT = {
    "cell": _number(0.03, 2, "metres"),
    "wall": _LENGTH,
    "front": _LENGTH,
    "rear": _LENGTH,
    "width": _LENGTH,
    "mass": _number(0.001, 50, "kilograms"),
    "inertia": _number(1e-8, 50, "kg m²"),
    "track": _LENGTH,
    "wheel_radius": _LENGTH,
    "encoder_counts": _number(4, 1e8, whole=True),
    "control_rate": _number(10, 10_000, "hertz"),
    "speed": _number(0.01, 20, "m/s"),
    "accel": _number(0.001, 200, "m/s²"),
    "lateral": _number(0.001, 200, "m/s²"),
    "yaw_rate": _number(0.05, 80, "rad/s"),
    "yaw_accel": _number(0.05, 10_000, "rad/s²"),
    "margin": _number(0, 1, "metres"),
    "corner_radius": _number(0, 1, "metres"),
    "stall_force": _number(1e-4, 10_000, "newtons"),
    "no_load_speed": _number(0.01, 100, "m/s"),
    "braking": _number(0.001, 200, "m/s²"),
    "search_speed": _number(0.01, 20, "m/s"),
    "gyro": _flag,
    "sensors": _sensors,
    "board": _board,
}
