import math
import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from micromouse import InputError, load_maze, load_robot
from micromouse.hardware.bridge.speed_loops import FirmwareLoop
from micromouse.hardware.bridge.stalls import StallWatch
from micromouse.hardware.curves import to_range
from micromouse.hardware.wheels import wheel_speeds
from micromouse.robot.description import Board
from micromouse.robot.reader import CURVES
from micromouse_testing.serial_bench import LAB, Bench

GRIPPY = replace(LAB, accel=20.0, lateral=20.0)  # so that its body keeps up with sudden commands
FORWARD = (0.15, 0.0)


def travelled(bench):
    return bench.simulator.pose[1] - LAB.cell / 2


def assert_no_jump(bench, speed=1.3 * FORWARD[0]):  # the stock loop overshoots a step
    for before, after in pairwise(bench.samples):
        step = after.odometry[0] - before.odometry[0]
        assert -1e-3 < step < speed * (after.time - before.time) + 2e-3


def test_it_waits_for_the_board_to_boot_and_ignores_commands_until_then():
    bench = Bench(connect=False)
    assert bench.run(1.4, FORWARD) == []
    assert not bench.said()
    assert bench.run(0.6)
    assert travelled(bench) == pytest.approx(0)


def test_gains_are_sent_with_u_and_again_after_a_restart():
    bench = Bench(replace(LAB, board=Board(pid=(30, 20, 0, 100))))
    bench.board.reset()
    bench.run(3)
    assert bench.cable.written.count(b"u 30:20:0:100\r") == 2
    assert b"p" not in bench.cable.written


def test_a_port_with_no_board_is_named():
    bench = Bench(connect=False)
    bench.cable.garble = lambda data: b""
    bench.run(5)
    assert "does not answer as ros_arduino_bridge at 57600 baud" in bench.said()


def test_a_robot_with_no_pins_is_refused():
    with pytest.raises(InputError, match="club gives no pin for its sensors left, diagonal_left"):
        Bench(load_robot("club"), real=LAB)


@pytest.mark.parametrize("seed", range(5))
def test_the_rounding_remainder_is_carried(seed):
    chance, speeds, frame = random.Random(seed), FirmwareLoop(LAB), LAB.board.frame
    owed, now = np.zeros(2), 0.0
    for _ in range(500):
        v, w = chance.uniform(-0.1, 0.1), chance.uniform(-1, 1)
        counts = speeds.arguments(now, wheel_speeds(LAB, v, w))
        elapsed = frame * chance.uniform(0.5, 1)
        now += elapsed
        wanted = (v + np.array([-w, w]) * LAB.track / 2) * frame / LAB.count_length
        owed += (wanted - counts) * elapsed / frame
        assert abs(owed).max() <= 1
    assert speeds.arguments(now, (0.0, 0.0)) == (0, 0)


def test_a_speed_between_two_whole_counts_is_driven():
    bench = Bench(replace(GRIPPY, encoder_counts=234))  # a count a frame is 20 mm/s
    bench.run(10, (0.028, 0.0))
    assert travelled(bench) == pytest.approx(0.28, rel=0.02)
    assert not bench.said()


@pytest.mark.parametrize("board", [Board(), Board(left_reversed=True), Board(right_reversed=True)])
def test_odometry_follows_the_true_path(board):
    bench = Bench(replace(GRIPPY, board=board))
    *_, v, w = bench.run(1, (0.04, -0.4))[-1].odometry
    x, y, yaw, *_ = bench.run(0.5, (0.0, 0.0))[-1].odometry
    assert (v, w) == pytest.approx((0.04, -0.4), abs=0.03)
    assert (0.09 - y, 0.09 + x, math.pi / 2 + yaw) == pytest.approx(bench.simulator.pose, abs=2e-3)
    assert yaw == pytest.approx(-0.4, abs=0.03)


@pytest.mark.parametrize("reversed_", [False, True])
def test_encoders_wrap_around(reversed_):
    bench = Bench(replace(GRIPPY, board=Board(left_reversed=reversed_)), connect=False)
    bench.cable.resets_on_opening = False
    bench.sleep(2)
    bench.board.set_encoders(-(2**31) + 900 if reversed_ else 2**31 - 900, 2**31 - 2000)
    bench.run(2, FORWARD)
    assert bench.run(0.3, (0.0, 0.0))[-1].odometry[0] == pytest.approx(travelled(bench), abs=1e-4)
    assert not bench.said()


@pytest.mark.parametrize("phase", np.linspace(0, 0.033, 5))
def test_the_motors_stop_within_a_quarter_second_of_the_last_command(phase):
    bench = Bench(GRIPPY)
    bench.run(1, FORWARD)
    bench.driver.command(*FORWARD)
    last = bench.board.time
    bench.sleep(phase)
    while bench.board.targets != (0, 0):
        bench.run(0.001)
    assert 0.15 < bench.board.time - last < 0.25
    assert "commands ceased" in bench.said()


def test_closing_stops_the_motors_even_when_replies_are_lost():
    bench = Bench(GRIPPY)
    bench.run(1, FORWARD)
    bench.cable.garble = lambda data: b""
    bench.run(0.2, FORWARD)
    assert bench.board.targets != (0, 0)
    bench.driver.close()
    bench.sleep(0.01)
    assert bench.board.targets == (0, 0)


def test_winding_down_leaves_braking_alone_and_stops_a_robot_that_drives_on():
    braking, driving = Bench(), Bench()
    for bench in (braking, driving):
        bench.run(0.2, (0.09, 0.0))
        bench.driver.wind_down()
    for speed in np.arange(0.09, 0.01, -LAB.accel * LAB.board.frame):
        assert braking.run(0.001, (speed, 0.0))
        assert braking.board.targets[0] == pytest.approx(speed * 0.033 / LAB.count_length, abs=1.5)
    speeds = [sample.odometry[3] for sample in driving.run(3.5, (0.09, 0.0))]
    assert not driving.driver.moving
    assert speeds[-1] == 0
    assert np.diff(speeds).min() > -0.01


def test_wild_commands_are_tamed():
    bench = Bench(GRIPPY)
    *_, v, w = bench.run(0.5, (1e6, 0.0))[-1].odometry
    assert (v, w) == pytest.approx((1.5 * LAB.speed, 0), abs=0.03)
    bench.driver.command(math.nan, 0.0)
    assert bench.board.targets == (0, 0)
    assert "not a number" in bench.said()


def lose_a_byte(chance, data):
    lost = chance.randrange(len(data))
    return data[:lost] + data[lost + 1 :]


FAULTS = {
    "empty": lambda chance, data: b"",
    "blank line": lambda chance, data: b"\r\n",
    "partial": lambda chance, data: data[: chance.randrange(len(data))],
    "garbage": lambda chance, data: chance.randbytes(chance.randrange(1, 80)),
    "repeated": lambda chance, data: data + data,
    "lost byte": lose_a_byte,
    "wrong digit": lambda chance, data: data.replace(b"%d" % chance.randrange(10), b"7", 1),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_bad_replies_cause_no_jump_in_odometry(fault):
    bench, chance = Bench(GRIPPY), random.Random(fault)
    bench.cable.garble = lambda data: (
        FAULTS[fault](chance, data) if chance.random() < 0.03 else data
    )
    assert len(bench.run(8, FORWARD)) > 150
    assert "garbled" in bench.said()
    bench.cable.garble = bytes
    assert bench.run(0.5, (0.0, 0.0))[-1].odometry[0] == pytest.approx(travelled(bench), abs=1e-4)
    assert_no_jump(bench)


def test_a_digit_lost_from_both_readings_of_the_encoders_is_no_restart():
    bench = Bench(GRIPPY)
    bench.run(2, FORWARD)
    bench.cable.garble = lambda data: data[1:] if b" " in data else data
    assert bench.run(0.001, FORWARD) == []
    bench.cable.garble = bytes
    assert bench.run(0.5, (0.0, 0.0))[-1].odometry[0] == pytest.approx(travelled(bench), abs=1e-4)
    assert bench.driver.odometer.restarts == 0


def test_one_bad_reply_after_a_pause_is_not_a_lost_board():
    bench = Bench()
    bench.sleep(30)
    bench.cable.garble = lambda data: b"?"
    assert bench.driver.poll() == []
    assert (bench.driver.connected, bench.driver.errors()) == (True, [])


@pytest.mark.parametrize("delay", [0.06, 0.1, 0.3, 1.0])
def test_late_replies_are_not_taken_for_later_ones(delay):
    bench = Bench(GRIPPY)
    bench.run(1, FORWARD)
    bench.cable.delay = delay
    bench.run(0.01, FORWARD)
    bench.cable.delay = 0.0
    samples = bench.run(3, FORWARD)
    assert len(samples) > 50
    assert bench.run(0.5, (0.0, 0.0))[-1].odometry[0] == pytest.approx(travelled(bench), abs=1e-4)
    assert_no_jump(bench)


@pytest.mark.parametrize("resets", [True, False])
def test_the_cable_is_pulled_and_put_back(resets):
    bench = Bench(GRIPPY)
    before = bench.run(2, FORWARD)[-1].odometry[0]
    bench.cable.plugged, bench.cable.resets_on_opening = False, resets
    assert bench.run(0.5, FORWARD) == []
    assert "the cable: Input/output error" in bench.said()
    bench.cable.plugged = True
    after = bench.run(3)[-1].odometry[0]
    assert bench.board.targets == (0, 0)
    assert after == pytest.approx(before if resets else travelled(bench), abs=1e-4)
    assert ("restarted under way" in bench.said()) == resets
    assert sum(sample.astray for sample in bench.samples) == resets
    assert not bench.driver.errors()
    before = travelled(bench)
    bench.run(1, FORWARD)
    gone = bench.run(0.5, (0.0, 0.0))[-1].odometry[0] - after
    assert 0.13 < gone == pytest.approx(travelled(bench) - before, abs=1e-3)


def test_a_board_that_browns_out_causes_no_jump():
    bench = Bench(GRIPPY)
    bench.run(0.5, FORWARD)
    bench.board.reset()
    bench.run(1)
    assert "lost the board" in bench.said()
    assert bench.run(2)
    assert "restarted" in bench.said()
    assert_no_jump(bench)


@pytest.mark.parametrize(("side", "name"), [(0, "left"), (1, "right")])
def test_a_frozen_encoder_stops_the_motors_until_told_to_stop(side, name):
    bench = Bench(GRIPPY)
    bench.run(1, FORWARD)
    bench.board.freeze(side)
    bench.run(0.1, FORWARD)
    for _ in range(10):
        assert bench.board.targets == (0, 0)
        bench.run(0.1, FORWARD)
    bench.run(1, (0.0, 0.0))
    assert bench.driver.errors() == [f"the {name} wheel is blocked or its encoder is frozen"]
    bench.board.frozen.clear()
    bench.run(0.5, FORWARD)
    assert bench.board.targets != (0, 0)
    assert not bench.driver.errors()


def test_a_slow_speed_loop_is_not_taken_for_a_stall_when_it_reverses():
    watch, speed = StallWatch(LAB, 0), 100.0
    for _ in range(40):
        speed += (-34 - speed) / 4
        assert not watch.stalled(-34, round(speed), LAB.board.frame)


def test_a_wheel_that_coasts_to_rest_as_it_is_asked_to_go_on_is_not_taken_for_dead():
    watch = StallWatch(LAB, 0)
    asked = [56, 56, 56, 56, 56, 56, 30, 17, 7, 0, 10, 31, 28]
    rolled = [6, 20, 30, 36, 36, 36, 36, 44, 45, 32, 7, 0, 0]
    for frame in zip(asked, rolled, strict=True):
        assert not watch.stalled(*frame, LAB.board.frame)


def test_an_encoder_wired_backwards_is_named():
    bench = Bench(GRIPPY)
    rolled = bench.board.rolled
    bench.board.rolled = lambda side: rolled(side) if side else -rolled(side)
    bench.run(0.3, FORWARD)
    assert bench.board.targets == (0, 0)
    assert "the left encoder counts backwards" in bench.said()


def ranges(samples, name):
    readings = [r for sample in samples for r in sample.readings if r.sensor.name == name]
    return [to_range(reading.sensor, reading.counts) for reading in readings]


def test_sharp_sensors_give_ranges_and_no_value_twice():
    samples = Bench(maze=load_maze("small-1"), conditions="standard").run(6)
    assert np.nanmedian(ranges(samples, "left")) == pytest.approx(0.074, abs=0.005)
    assert np.nanmedian(ranges(samples, "front")) == math.inf
    for name in ("right", "front"):  # one flickers, and the other sees nothing
        assert len(ranges(samples, name)) == pytest.approx(6 / 0.038, abs=8)


def test_switched_emitters_are_read_lit_less_dark_and_left_off():
    sensors = [
        replace(sensor, period=0.0, folds_back=False, emitter=pin, curve=CURVES["phototransistor"])
        for sensor, pin in zip(LAB.sensors, (7, 8, 7), strict=True)
    ]
    bench = Bench(replace(LAB, sensors=tuple(sensors)), load_maze("small-1"))
    samples = bench.run(1)
    assert len(samples) >= 30
    assert ranges(samples, "left") == pytest.approx([0.074] * len(samples), abs=5e-4)
    assert bench.driver.protocol.link.ask(["a 0"]) == [(30,)]
