import os
import random
import subprocess
import sys
import threading
import time
from contextlib import closing

import numpy as np
import pytest
import serial

from micromouse import InputError
from micromouse.hardware.bridge.link import Link
from micromouse.hardware.bridge.model import BOOT, BridgeModel
from micromouse.hardware.driver import Driver
from micromouse.hardware.emulator import Emulator
from micromouse.hardware.ports import LinkError, Port
from micromouse_testing.serial_bench import HALL, LAB


@pytest.fixture
def board():
    board = BridgeModel(HALL, LAB, "ideal")
    board.advance(BOOT)
    return board


def say(board, request, seconds=0.05):
    board.receive(request)
    board.advance(board.time + seconds)
    return board.transmit()


@pytest.mark.parametrize(
    ("request_", "reply"),
    [
        (b"b\r", b"57600\r\n"),
        (b"b\n", b""),
        (b"b\r\ne\r\n", b"57600\r\n0 0\r\n"),
        (b"\r", b"Invalid Command\r\n"),
        (b"s 1 90\r", b"Invalid Command\r\n"),
        (b"probe\r", b"0 0\r\n"),
        (b"u 20:12:0:50\r", b"OK\r\n"),
        (b"c 7 1\rw 7 1\rd 7\r", b"OK\r\nOK\r\n1\r\n"),
    ],
)
def test_replies(board, request_, reply):
    assert say(board, request_) == reply


@pytest.mark.parametrize(
    ("request_", "targets"),
    [
        (b"m 5 -7\r", (5, -7)),
        (b"m 5.9 x\r", (5, 0)),
        (b"m  5 7\r", (0, 57)),
        (b"m 65541 1\r", (5, 1)),
    ],
)
def test_arguments_are_parsed_as_on_the_board(board, request_, targets):
    say(board, request_)
    assert board.targets == targets


def test_bytes_take_time_on_the_wire(board):
    assert say(board, b"b\r", 8 * 10 / 57600) == b"57600"
    assert say(board, b"") == b"\r\n"


def test_the_bootloader_swallows_requests(board):
    board.reset()
    assert say(board, b"b\r", BOOT) == b""


def test_speeds_are_counts_a_frame_and_the_board_alone_stops_after_two_seconds(board):
    say(board, b"m 50 50\r", 1.2)
    before = np.array(say(board, b"e\r", 20 * 0.033).split(), int)
    after = np.array(say(board, b"e\r").split(), int)
    assert (after - before) / 20 == pytest.approx([50, 50], abs=2.5)
    assert all(board.powers)
    say(board, b"", 0.1)
    assert board.powers == (0, 0)
    say(board, b"", 1)
    assert say(board, b"r\re\r") == b"OK\r\n0 0\r\n"


def test_noise_gets_one_reply_for_each_carriage_return(board):
    noise = bytes(random.Random(0).choices(b"abcdemopruwx 0129-:\r\n\xff", k=3000))
    assert say(board, noise, 2).count(b"\r\n") == noise.count(b"\r")


@pytest.fixture
def emulator(tmp_path):
    emulator = Emulator(BridgeModel(HALL, LAB, "ideal"), tmp_path / "port")
    yield emulator
    emulator.unplug()


def test_the_driver_drives_through_a_pseudo_terminal_and_survives_unplugging(emulator):
    wanted, lock, stop = [], threading.Lock(), threading.Event()

    def serve():  # ahead of real time, to skip the board's booting
        while not stop.is_set():
            emulator.wait(0.001)
            with lock:
                emulator.serve(emulator.firmware.time + (0.001 if driver.connected else 0.02))

    def poll_until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, driver.errors()
            driver.poll()
            for command in wanted:
                driver.command(*command)
            time.sleep(0.005)

    def clock():
        return emulator.firmware.time

    driver = Driver(LAB, Port(str(emulator.port), 57600, 0.2, clock))
    server = threading.Thread(target=serve)
    server.start()
    try:
        wanted.append((0.05, 0.0))
        poll_until(lambda: driver.odometer.x > 0.02)
        wanted.clear()
        with lock:
            emulator.unplug()
        poll_until(lambda: "No such file" in "".join(driver.errors()))
        before = driver.odometer.x
        with lock:
            emulator.plug()
        poll_until(lambda: driver.odometer.restarts)
        assert driver.odometer.x == before
    finally:
        driver.close()
        stop.set()
        server.join()


def test_a_second_program_is_kept_off_the_port(emulator):
    with closing(Port(str(emulator.port), 57600)) as first:
        Link(first).tell("m 0 0")
        with pytest.raises(LinkError, match="another program is using it"):
            Link(Port(str(emulator.port), 57600)).tell("m 0 0")


def test_a_file_is_not_replaced_by_the_port_or_taken_for_one(tmp_path, board):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        Emulator(board, tmp_path / "notes")
    with pytest.raises(LinkError, match="cannot open"):
        Link(Port(str(tmp_path / "notes"), 57600)).tell("m 0 0")
    assert os.listdir(tmp_path) == ["notes"]
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.long
def test_the_emulate_command_answers_on_its_port_and_tidies_up(tmp_path):
    port = tmp_path / "port"
    command = [sys.executable, "-m", "micromouse", "emulate", "small-1", "--port", port]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            assert f"lab is on {port}" in process.stdout.readline()
            with serial.Serial(str(port), 57600, timeout=0.2) as line:
                while line.write(b"b\r") and not (reply := line.readline()):
                    assert process.poll() is None
        finally:
            process.terminate()
        assert process.wait() == 0
    assert reply == b"57600\r\n"
    assert os.listdir(tmp_path) == []
