"""Frames, the clock estimate, gaps, and Wi-Fi."""

import math
import os
import random
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from micromouse import InputError, load_robot
from micromouse.control.horizon import Horizon
from micromouse.hardware.driver import Driver, port_for
from micromouse.hardware.emulator import WifiEmulator, model_of
from micromouse.hardware.sketch.clock import ClockEstimate
from micromouse.hardware.sketch.frames import Signer, Unframer, frame, key_file, own_key
from micromouse.hardware.sketch.messages import HEADER, MessageKind
from micromouse_testing.serial_bench import HALL, Bench

UKMARSBOT, TOF = load_robot("ukmarsbot"), load_robot("tof")
MESSAGES = st.lists(st.sampled_from(b"\xc0\xdb\xdc\xdd\x00\xffab"), min_size=1, max_size=120).map(
    bytes
)


@given(st.lists(MESSAGES, max_size=5), st.binary(max_size=20), st.integers(1, 50))
def test_messages_survive_framing_in_any_pieces_and_after_any_noise(messages, noise, piece):
    data, unframer = b"".join(map(frame, messages)), Unframer()
    unframer.feed(noise + b"\xc0")
    pieces = [data[start : start + piece] for start in range(0, len(data), piece)]
    assert [message for part in pieces for message in unframer.feed(part)] == messages


def test_a_frame_with_any_one_bit_wrong_is_dropped():
    data = frame(random.Random(0).randbytes(100))
    for bit in range(8 * len(data)):
        wrong = int.from_bytes(data, "big") ^ 1 << bit
        assert Unframer().feed(wrong.to_bytes(len(data), "big")) == []


@pytest.mark.parametrize("drift", [-0.005, 0.0, 0.005])
def test_the_clock_estimate_follows_a_resonator_through_jitter_and_stalls(drift):
    chance, estimate = random.Random(0), ClockEstimate(0.0, 100.004)
    offsets, errors = [], []
    for board in np.arange(0.004, 30, 0.004):
        host = 100 + board * (1 + drift)
        stall = max(10.3 - board, 0) * (board > 10)
        estimate.observe(board, host + 0.001 + chance.expovariate(300) + stall)
        offsets.append(estimate.offset)
        errors.append(board + estimate.offset - host)
    assert np.abs(errors[1500:]).max() < 0.005
    assert errors[-1] == pytest.approx(0.001, abs=0.0005)
    assert np.abs(np.diff(offsets)).max() < 0.02 * 0.004


@pytest.mark.parametrize("robot", [UKMARSBOT, TOF], ids=["ukmarsbot", "tof"])
@pytest.mark.parametrize("gap", [0.3, 2.0])
def test_odometry_keeps_the_shape_of_a_path_that_was_driven_in_a_gap(robot, gap):
    knots = [(0, 0, 0), (0.1, 0, -4), (0.2, 0, 0), (0.4, 0.3, 0), (0.6, 0, 0)]
    heard, bench = Bench(robot), Bench(robot)
    for each in heard, bench:
        each.driver.follow(Horizon(each.samples[-1].time, np.array(knots, float)))
    bench.cable.garble = lambda data: b""
    bench.run(gap)
    bench.cable.garble = bytes
    samples = bench.run(0.7)
    assert samples[-1].odometry == pytest.approx(heard.run(1)[-1].odometry, abs=0.001)
    if robot.gyro:
        times = [sample.time for sample in bench.samples[-len(samples) - 1 :]]
        turned = np.diff(times) @ [sample.yaw_rate for sample in samples]
        assert turned == pytest.approx(bench.simulator.pose[2] - math.pi / 2, abs=0.002)


def test_samples_are_held_back_while_the_board_hears_nothing():
    bench = Bench(UKMARSBOT)
    bench.cable.garble_requests = lambda data: b""
    assert len(bench.run(0.8)) < 15
    assert "within its delay of 0.03 s" in bench.said()
    bench.cable.garble_requests = bytes
    assert len(bench.run(0.02)) > 180
    assert not bench.said()


@pytest.fixture
def keys(tmp_path, monkeypatch):
    monkeypatch.setattr("click.get_app_dir", lambda name: tmp_path / "settings")


def test_a_signature_holds_for_one_key_one_start_and_one_message():
    host, board, stranger = Signer(b"k" * 16), Signer(b"k" * 16), Signer(b"x" * 16)
    hello, ping = HEADER.pack(MessageKind.HELLO, 0), HEADER.pack(MessageKind.PING, 7)
    board.nonce = stranger.nonce = b"12345678"
    assert board.verify(host.sign(hello)) == hello
    assert board.verify(host.sign(ping)) is None
    host.nonce = board.nonce
    assert board.verify(host.sign(ping)) == ping
    for datagram in stranger.sign(ping), b"\x04" + host.sign(ping)[1:], ping, b"":
        assert board.verify(datagram) is None


def test_the_key_is_private_and_a_missing_or_spoilt_one_is_named(keys):
    with pytest.raises(InputError, match="run micromouse pair"):
        Driver(TOF, port_for(TOF, "udp://127.0.0.1"))
    assert own_key() == own_key()
    assert os.name != "posix" or key_file().stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="is no address"):
        Driver(TOF, port_for(TOF, "udp://127.0.0.1:mouse"))
    key_file().write_text("secret")
    with pytest.raises(InputError, match="32 hexadecimal digits"):
        Driver(TOF, port_for(TOF, "udp://127.0.0.1"))


@pytest.mark.parametrize("has_key", [True, False])
def test_over_wifi_only_a_host_with_the_key_drives(keys, has_key):
    board = model_of(HALL, TOF)
    emulator = WifiEmulator(board, "udp://127.0.0.1:0")
    if not has_key:
        key_file().write_text("ab" * 16)
    port = port_for(TOF, "udp://{}:{}".format(*emulator.address))
    port.clock = lambda: board.time
    with closing(Driver(TOF, port)) as driver:
        while board.time < (1 if has_key else 5):  # on the loopback, a datagram arrives at once
            emulator.serve(board.time + 0.002)
            driver.poll()
            driver.command(0.1, 0.0)
        errors = "".join(driver.errors())
    emulator.unplug()
    assert board.simulator.pose[1] == pytest.approx(0.19 if has_key else 0.09, abs=0.01)
    assert ("paired with this computer's key" in errors) != has_key
