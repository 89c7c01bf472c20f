"""The firmware's speed loop on modelled motors, and the driver's ways of making up for both."""

import math
from dataclasses import replace

import numpy as np
import pytest

from micromouse.hardware.bridge.model import Pid
from micromouse.hardware.bridge.speed_loops import FirmwareLoop, HostLoop, speed_loop
from micromouse.hardware.chassis import Motor
from micromouse.hardware.wheels import STOCK_PID
from micromouse.robot.description import Board, SpeedLoop
from micromouse_testing.serial_bench import LAB, Bench


def test_the_loop_adds_each_result_to_the_power_and_drops_the_remainder():
    loop = Pid(counts=0, target=30)
    # 20 * 30 / 50; (20 * 26 - 12 * 4) / 50; (20 * 10 - 12 * 16) / 50; (20 * -10 - 12 * 20) / 50
    assert [loop.update(counts, STOCK_PID) for counts in (0, 4, 24, 64)] == [12, 21, 21, 13]
    assert Pid(counts=0, target=2).update(0, STOCK_PID) == 0


def test_the_integral_stops_growing_at_full_power():
    loop = Pid(counts=0, target=-100)
    assert [loop.update(0, (1, 0, 1, 1)) for _ in range(3)] == [-100, -255, -255]
    assert loop.integral == -100


@pytest.mark.parametrize(("power", "speed"), [(44, 0), (-45, -0.6 * 9 / 219), (255, 0.6)])
def test_a_motor_needs_45_to_start_and_reaches_its_no_load_speed(power, speed):
    motor = Motor(replace(LAB, no_load_speed=0.6, stall_force=3.0), 45, 1.0)
    motor.power = power
    motor.turn(0.1)  # mass * no_load_speed / stall_force
    assert motor.speed == pytest.approx(speed * (1 - 1 / math.e))
    motor.turn(5)
    assert motor.speed == pytest.approx(speed)
    motor.power = 0
    motor.turn(1)
    assert motor.speed == 0


def test_the_board_takes_gains_and_raw_power():
    bench = Bench(replace(LAB, board=Board(pid=(30, 20, 1, 60))))
    assert bench.board.gains == (30, 20, 1, 60)
    bench.driver.protocol.link.ask(["o 300 -40"])
    bench.sleep(0.2)
    assert bench.board.powers == (255, -40)
    assert bench.board.rolled(0) > 0 == bench.board.rolled(1)


@pytest.mark.parametrize(
    ("counts", "board", "kind"),
    [
        (3200, Board(), FirmwareLoop),
        (48, Board(), HostLoop),
        (48, Board(pid=(2000, 12, 0, 50)), HostLoop),
        (1400, Board(), HostLoop),
        (1400, Board(pid=(60, 30, 0, 50)), FirmwareLoop),
        (48, Board(speed_loop=SpeedLoop.FIRMWARE), FirmwareLoop),
        (3200, Board(speed_loop=SpeedLoop.HOST), HostLoop),
    ],
)
def test_the_firmware_keeps_the_speed_only_where_it_can(counts, board, kind):
    assert isinstance(speed_loop(replace(LAB, encoder_counts=counts, board=board)), kind)


def test_a_wheel_that_needs_power_to_start_is_not_left_standing_by_a_slow_command():
    bench = Bench()
    assert bench.run(3, (0.003, 0.0))[-1].odometry[0] == pytest.approx(0.009, abs=0.003)
    assert not bench.said()


@pytest.mark.long
@pytest.mark.parametrize("counts", [20, 48, 64, 400])
@pytest.mark.parametrize(("start_power", "strength"), [(45, 1.0), (0, 1.0), (70, 0.7), (45, 2.0)])
def test_the_host_keeps_unknown_motors_within_a_count_or_two(counts, start_power, strength):
    robot = replace(LAB, encoder_counts=counts, board=Board(right_reversed=True))
    bench = Bench(robot)
    bench.board.motors = [Motor(robot, start_power, strength * share) for share in (1, 0.9)]
    wanted, behind, frame = 0.0, [], robot.board.frame
    for time in np.arange(0, 6, frame):
        speed = robot.accel * min(time, 6 - time)
        bench.run(0.001, (speed, 0.0))
        wanted += speed * frame
        behind.append(wanted - (bench.simulator.pose[1] - 0.09))
    assert np.abs(behind).max() < robot.count_length + 0.005
    assert abs(bench.simulator.pose[2] - math.pi / 2) < 1.5 * robot.count_length / robot.track
    bench.run(0.1, (0.0, 0.0))
    assert (bench.board.powers, bench.said()) == ((0, 0), "")


@pytest.mark.parametrize("counts", [20, 64, 3200])
def test_an_encoder_that_is_dead_from_the_start_cuts_the_power(counts):
    bench = Bench(replace(LAB, encoder_counts=counts))
    bench.board.freeze(0)
    bench.run(1.5, (0.03, 0.0))
    assert bench.board.powers == (0, 0)
    assert "left wheel is blocked or its encoder is frozen" in bench.said()
    assert bench.simulator.counts[0] * bench.driver.robot.count_length < LAB.cell / 2


@pytest.mark.parametrize("counts", [48, 3200])
@pytest.mark.parametrize("letter", ["e", "a"])
@pytest.mark.parametrize("under_way", [False, True])
def test_a_board_that_gives_no_readings_is_not_driven_and_the_error_stays(
    counts, letter, under_way
):
    bench = Bench(replace(LAB, encoder_counts=counts), connect=under_way)
    if under_way:
        bench.run(1, (0.1, 0.0))
    bench.board.unanswered.add(letter)
    bench.run(0.75 if under_way else 4.5, (0.1, 0.0))
    for _ in range(100):
        assert bench.run(0.03, (0.1, 0.0)) == []
        assert bench.board.powers == (0, 0)
        assert bench.driver.errors()
    assert f"fails the request '{letter}" in bench.said()
    bench.board.unanswered.clear()
    assert bench.run(1)
    assert not bench.driver.errors()
