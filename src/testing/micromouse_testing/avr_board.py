"""The sketch itself, compiled for a Nano and run in simavr, on a simulated robot."""

import ctypes
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from micromouse.hardware.chassis import FULL_SCALE, Chassis
from micromouse.hardware.sketch.messages import NO_PIN
from micromouse.hardware.sketch.settings import settings_for

SKETCH = Path(__file__).parents[3] / "firmware/micromouse/micromouse.ino"
PACKAGES = "arduino-builder arduino-core-avr gcc libsimavr-dev"
_HEADERS = Path("/usr/include/simavr")
AVAILABLE = bool(shutil.which("arduino-builder") and shutil.which("gcc") and _HEADERS.is_dir())
_CLOCK, _MILLIVOLTS = 16_000_000, 5000
_STEP = 0.001  # s between looks at the motors' pins


@cache
def compiled(libraries=None):
    """The program for the flash, and what the builder said. `libraries` is a folder of them."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["arduino-builder", "-compile", "-fqbn", "arduino:avr:nano:cpu=atmega328"]
        command += ["-hardware", "/usr/share/arduino/hardware", "-tools", "/usr/bin"]
        command += ["-hardware", "/usr/share/arduino-builder", "-warnings", "all"]
        flags = "-DDECIMAL_DIG=__DECIMAL_DIG__"  # which Debian's core needs, and its compiler lacks
        if libraries:
            command, flags = [*command, "-libraries", libraries], f"{flags} -DWITH_LIBRARIES"
        command += ["-prefs", f"compiler.cpp.extra_flags={flags}"]
        said = _run(*command, "-build-path", folder, SKETCH)
        program = Path(folder, "program.bin")
        _run("avr-objcopy", "-O", "binary", "-R", ".eeprom", f"{folder}/{SKETCH.name}.elf", program)
        return program.read_bytes(), said


@cache
def _simavr():
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_suffix(".c"), f"{folder}/avr_board.so"
        _run("gcc", "-O2", "-shared", "-fPIC", f"-I{_HEADERS}", source, "-lsimavr", "-o", library)
        simavr = ctypes.CDLL(library)
    simavr.new_board.restype = ctypes.c_void_p
    return simavr


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


class AvrBoard(Chassis):
    """Takes the place of the sketch's model. Its pins are wired as `robot` describes."""

    libraries = None
    busy_until = None

    def __init__(self, maze, robot, conditions="standard", seed=0):
        super().__init__(maze, robot, conditions, seed, _STEP)
        self._wiring, self._simavr = settings_for(robot), _simavr()
        self._buffer = ctypes.create_string_buffer(4096)
        self.reset()

    time = property(lambda self: self.simulator.time)
    idle_until = property(lambda self: self.simulator.time + _STEP)

    def reset(self):
        program, _ = compiled(self.libraries)
        board = self._simavr.new_board(program, len(program), self.robot.board.bit_rate)
        self._board, self._began = ctypes.c_void_p(board), self.time
        self._zero = self._counts()
        for side, wheel in enumerate(self._wiring.wheels):
            pins = wheel.encoder_a, wheel.encoder_b, self.robot.board.xor_encoders
            self._simavr.set_encoder(self._board, side, *pins)

    def level(self, pin):
        """In 255ths of the time; -1 for an input."""
        return self._simavr.level(self._board, pin)

    @property
    def powers(self):
        """Of 255, and forward."""
        found = []
        for wheel in self._wiring.wheels:
            pwm, in1, in2 = (255 if pin == NO_PIN else max(self.level(pin), 0) for pin in wheel[:3])
            way = 255 - 2 * in1 if wheel.in2 == NO_PIN else in1 - in2
            found.append(wheel.motor_sign * pwm * way // 255)
        return found

    def receive(self, data):
        if data:
            self._simavr.put_bytes(self._board, data, len(data))

    def transmit(self):
        size = self._simavr.take_bytes(self._board, self._buffer)
        return self._buffer[:size]

    def advance(self, time):
        while self.time < time - 1e-9:
            self.turn(*self.powers)
            self._set_inputs()
            end = ctypes.c_uint64(round((self.time - self._began) * _CLOCK))
            counts = (now - zero for now, zero in zip(self._counts(), self._zero, strict=True))
            assert self._simavr.run(self._board, end, *counts), "the sketch has crashed"

    def _counts(self):
        wheels = enumerate(zip(self._wiring.wheels, self.simulator.counts, strict=True))
        return [wheel.encoder_sign * self.counted(side, counts) for side, (wheel, counts) in wheels]

    def _set_inputs(self):
        inputs = [(sensor.pin, sensor.switch) for sensor in self._wiring.sensors]
        for pin, emitter in [*inputs, (self._wiring.general.battery, NO_PIN)]:
            if pin != NO_PIN:
                dark, lit = (
                    int((self.analogue(pin, lit) + 0.5) * _MILLIVOLTS / FULL_SCALE)
                    for lit in ((), (emitter,))
                )
                self._simavr.set_input(
                    self._board, pin, -1 if emitter == NO_PIN else emitter, dark, lit
                )
