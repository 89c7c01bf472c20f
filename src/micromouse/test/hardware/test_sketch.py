"""The driver with the sketch: each test runs on its model, and on the sketch itself in simavr."""

import math
import os
import random
import re
from dataclasses import replace

import numpy as np
import pytest

from micromouse import InputError, load_maze, load_robot
from micromouse.control.horizon import Horizon
from micromouse.hardware.curves import to_range
from micromouse.hardware.driver import Driver
from micromouse.hardware.emulator import model_of
from micromouse.hardware.sketch import messages, protocol
from micromouse.hardware.sketch.pairing import pair_board
from micromouse.robot.description import Wheel
from micromouse_testing import avr_board
from micromouse_testing.avr_board import AvrBoard
from micromouse_testing.serial_bench import HALL, Bench

UKMARSBOT, TOF = load_robot("ukmarsbot"), load_robot("tof")
FORWARD, STOP = (0.3, 0.0), (0.0, 0.0)
SIMAVR = [
    pytest.mark.long,
    pytest.mark.skipif(not avr_board.AVAILABLE, reason=f"needs {avr_board.PACKAGES}"),
]


def in_simavr(test):
    return SIMAVR[0](SIMAVR[1](test))


@pytest.fixture(params=[model_of, pytest.param(AvrBoard, marks=SIMAVR)], ids=["model", "simavr"])
def kind(request):
    return request.param


def started(kind, robot=UKMARSBOT, real=None, maze=HALL):
    """Connected, unless the board refuses."""
    bench = Bench(robot, maze, real=real, connect=False, kind=kind)
    while not (bench.samples or bench.driver.errors()) and bench.board.time < 6:
        bench.run(0.02)
    return bench


def wired(robot=UKMARSBOT, left=(), **board):
    board = replace(robot.board, left=replace(robot.board.left, **dict(left)), **board)
    return replace(robot, board=board)


def travelled(bench):
    return bench.simulator.pose[1] - 0.09


def wander(bench):
    """Ramps, a spin, steps, open-loop power and a silence. Returns the counts at each tick."""
    first = len(bench.samples)
    while (t := (len(bench.samples) - first) / 250) < 1.4:
        if t < 0.6:
            bench.driver.command(min(2 * t, 0.5), -2 * math.sin(10 * t))
        elif t < 0.9:
            bench.driver.command(0.0, 3.0)
        elif t < 1.1:
            bench.driver.power(0.2, 0.3)
        else:
            bench.driver.command(-0.1, 0.0)
        while not bench.run(1e-6):
            pass
    bench.run(0.5)
    return np.array([sample.counts for sample in bench.samples[first:]][:470])


@in_simavr
def test_the_sketch_fits_a_nano_and_compiles_without_warnings():
    _, said = avr_board.compiled(None)
    flash, memory = map(int, re.findall(r"\((\d+)%\)", said))
    assert flash < 50 and memory < 50  # the rest is for the libraries and the stack
    assert not re.search(r"(\.ino|sketch/\w+\.h):\d+:\d+: warning", said)


@in_simavr
@pytest.mark.parametrize(
    "robot",
    [
        UKMARSBOT,
        wired(left={"pwm": None, "dir": None, "in1": 9, "in2": 6}, xor_encoders=False),
        wired(left={"dir": None, "in1": 7, "in2": 13, "encoder_a": 18, "encoder_b": 19}, enable=6),
    ],
    ids=["dir and pwm", "two inputs, and plain encoders", "three pins"],
)
def test_the_model_drives_as_the_sketch_does(robot):
    modelled, real = (wander(started(kind, robot)) for kind in (model_of, AvrBoard))
    assert np.abs(real).max() > 1000
    # The sketch sets the motors up to a millisecond into its tick. A closed loop makes that up.
    apart = np.abs(modelled - real)
    assert apart[:220].max() <= 3 and apart.max() <= 12


def test_it_keeps_to_its_commands_and_counts_its_travel(kind):
    bench = started(kind)
    samples = bench.run(0.5, (0.2, -0.5))
    assert len(samples) == pytest.approx(125, abs=1)
    assert np.mean([s.odometry[3:] for s in samples[50:]], 0) == pytest.approx((0.2, -0.5), 0.02)
    x, y, yaw, *_ = bench.run(0.3, STOP)[-1].odometry
    assert (0.09 - y, 0.09 + x, math.pi / 2 + yaw) == pytest.approx(bench.simulator.pose, abs=0.02)
    assert ([*bench.board.powers], bench.said()) == ([0, 0], "")


def test_switched_sensors_are_read_lit_less_dark(kind):
    bench = started(kind, maze=load_maze("small-1"))
    left, *_, right = bench.run(0.05)[-1].readings
    ranges = [to_range(reading.sensor, reading.counts) for reading in (left, right)]
    assert ranges == pytest.approx(bench.simulator.ranges[[0, 3]], abs=0.001)
    bench.board.stuck[left.sensor.pin] = 1023  # sunlight
    assert math.isnan(bench.run(0.05)[-1].readings[0].counts)


@pytest.mark.parametrize("charge", [1.0, 1.6])
def test_power_does_not_depend_on_the_battery(kind, charge):
    bench = started(kind)
    bench.board.charge = charge
    for _ in range(200):
        bench.driver.power(0.2, 0.2)
        bench.run(0.001)
    assert bench.board.powers[0] * charge == pytest.approx(0.2 * 255, abs=1.5)
    bench.run(0.7)
    assert [*bench.board.powers] == [0, 0]


def test_with_its_cable_pulled_it_drives_the_last_horizon_and_stops(kind):
    bench = started(kind)
    knots = np.array([(0, 0, 0), (0.2, 0.4, 0), (0.3, 0.4, 0), (0.5, 0, 0)], float)
    bench.driver.follow(Horizon(bench.samples[-1].time, knots))
    bench.cable.plugged = False
    bench.run(0.65)
    assert travelled(bench) == pytest.approx(0.12, abs=0.002)
    assert [*bench.board.powers] == [0, 0]
    assert "Input/output error" in bench.said()
    bench.cable.plugged = True  # and opening the port resets it
    assert sum(sample.astray for sample in bench.run(2)) == 1
    assert "restarted under way" in bench.said()


def test_a_command_that_was_held_up_is_not_obeyed(kind):
    bench, held = started(kind), []
    bench.cable.garble_requests = lambda data: held.append(data) or b""
    bench.driver.command(*FORWARD)
    bench.sleep(0.1)
    bench.board.receive(held[0])
    bench.sleep(0.2)
    assert travelled(bench) == 0


def test_noise_on_the_line_moves_nothing_and_is_got_over(kind):
    bench, chance = started(kind), random.Random(1)
    for _ in range(50):
        bench.board.receive(bytes(chance.choices(b"\xc0\xdb\xdc\x04\x05\x00\x7f\xff", k=20)))
        bench.board.receive(chance.randbytes(chance.randrange(200)))
        bench.run(0.01)
    assert travelled(bench) == 0
    bench.run(0.3, FORWARD)
    assert travelled(bench) > 0.05


@pytest.mark.parametrize(
    ("real", "frozen", "words"),
    [
        (None, 1, "the right wheel is blocked or its encoder is frozen"),
        (wired(left={"encoder_reversed": False}), None, "the left wheel runs away"),
        (wired(left={"motor_reversed": True}), None, "the left wheel runs away"),
    ],
)
def test_the_board_cuts_a_wheel_that_stalls_or_runs_away(kind, real, frozen, words):
    bench = started(kind, real=real)
    if frozen:
        bench.run(0.3, FORWARD)
        bench.board.freeze(frozen)
    bench.cable.garble = lambda data: b""  # so that the host can have no part in it
    bench.driver.command(*FORWARD)
    bench.sleep(0.1)
    assert [*bench.board.powers] == [0, 0]
    bench.cable.garble = bytes
    assert any(sample.astray for sample in bench.run(0.1, FORWARD))
    bench.run(0.1, FORWARD)
    assert [*bench.board.powers] == [0, 0]
    assert words in bench.said()


def test_a_weak_battery_is_no_stall(kind):
    bench = started(kind, wired(battery=None))
    bench.board.charge = 0.4
    for speed in np.arange(0, 1.4, 0.012):
        bench.run(0.001, (speed, 0.0))
    assert not bench.said() and bench.simulator.truth[3] > 0.5


def test_another_version_is_named(kind, monkeypatch):
    monkeypatch.setattr(protocol, "VERSION", messages.VERSION + 1)
    bench = started(kind)
    assert f"has version {messages.VERSION} of the sketch" in bench.said()
    assert bench.run(0.1, FORWARD) == [] and travelled(bench) == 0


def test_a_flat_battery_is_named(kind):
    bench = Bench(UKMARSBOT, connect=False, kind=kind)
    bench.board.charge = 0.3
    bench.run(2, FORWARD)
    assert "the battery is off or flat" in bench.said()


LEFT, *OTHERS = UKMARSBOT.sensors


@in_simavr
@pytest.mark.parametrize(
    ("robot", "words"),
    [
        (wired(left={"pwm": 13}), "pin 13, the left wheel's pwm, has no PWM"),
        (wired(left={"dir": 1}), "pin 1, the left wheel's dir, is not free"),
        (wired(left={"encoder_b": 34}), "pin 34, the left wheel's encoder_b, is not free"),
        (wired(enable=14), "pin 14, the board's enable, is not free"),  # it is A0
        (replace(UKMARSBOT, sensors=(replace(LEFT, pin=9), *OTHERS)), "pin 9, the input of sensor"),
        (replace(wired(sda=6, scl=13), gyro=True), "pin 6, the board's sda, cannot carry"),
        (replace(UKMARSBOT, gyro=True), "built without the libraries"),
    ],
)
def test_a_wrong_pin_is_named_and_no_motor_is_driven(robot, words):
    bench = started(AvrBoard, robot, real=UKMARSBOT)
    bench.run(0.1, FORWARD)
    assert words in bench.said()
    assert [bench.board.level(pin) for pin in (7, 8, 9, 10)] == [-1] * 4


@in_simavr
@pytest.mark.skipif(
    "ARDUINO_LIBRARIES" not in os.environ, reason="needs ARDUINO_LIBRARIES, a folder"
)
def test_with_its_libraries_it_names_a_chip_that_is_not_there(monkeypatch):
    monkeypatch.setattr(AvrBoard, "libraries", os.environ["ARDUINO_LIBRARIES"])
    bench = started(AvrBoard, replace(UKMARSBOT, gyro=True))
    assert "the MPU6050 does not answer" in bench.said()


@in_simavr
def test_a_nano_cannot_be_paired(monkeypatch, tmp_path):
    monkeypatch.setattr("click.get_app_dir", lambda name: tmp_path)
    with pytest.raises(InputError, match="has no Wi-Fi"):
        pair_board(Bench(UKMARSBOT, connect=False, kind=AvrBoard).cable, "lab", "password")


@pytest.mark.parametrize(
    ("real", "words"),
    [
        (replace(TOF, sensors=TOF.sensors[::2]), "the VL53L0X of sensor front does not answer"),
        (replace(TOF, gyro=False), "the MPU6050 does not answer"),
        (load_robot("lab"), "the sketch does not answer"),
    ],
)
def test_a_missing_chip_is_named(real, words):
    bench = started(model_of, TOF, real)
    bench.run(0.1, FORWARD)
    assert words in bench.said() and travelled(bench) == 0


@pytest.mark.parametrize(
    ("robot", "words"),
    [
        (
            wired(left={"dir": 11}),
            "pin 11 .* left wheel's dir and the emitter of sensor front_left",
        ),
        (wired(right=Wheel(2, 5, 10, 8)), "pin 2 .* left wheel's encoder_a and the right"),
        (
            replace(TOF, sensors=[replace(s, xshut=None) for s in TOF.sensors]),
            "left needs an xshut",
        ),
        (replace(UKMARSBOT, sensors=UKMARSBOT.sensors * 3), "more than the sketch's 8 sensors"),
    ],
)
def test_settings_that_no_board_could_take_are_refused_at_once(robot, words):
    with pytest.raises(InputError, match=words):
        Driver(robot, Bench(UKMARSBOT, connect=False).cable)


@pytest.mark.parametrize("upside_down", [False, True])
def test_chips_give_each_reading_once_and_the_gyro_has_range_enough(upside_down):
    robot = wired(TOF, gyro_reversed=upside_down)
    bench = started(model_of, robot, maze=load_maze("small-1"))
    left = [r for sample in bench.run(1) for r in sample.readings if r.sensor.name == "left"]
    assert len(left) == pytest.approx(30, abs=1)
    assert to_range(left[0].sensor, left[0].counts) == pytest.approx(0.054, abs=0.002)
    assert bench.run(0.6, (0.0, 8.5))[-1].yaw_rate == pytest.approx(8.5, abs=0.3)
