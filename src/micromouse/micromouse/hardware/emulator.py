"""A board's model on a pseudo-terminal or a UDP port, where any program can drive it."""

import os
import select
import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event

from micromouse.errors import InputError
from micromouse.hardware.bridge.model import BridgeModel
from micromouse.hardware.sketch.frames import Signer, Unframer, frame, own_key, udp_address
from micromouse.hardware.sketch.model import SketchModel
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.sim.conditions import Conditions

Model = BridgeModel | SketchModel


def model_of(
    maze: Maze, robot: Robot, conditions: str | Conditions = "standard", seed: int = 0
) -> Model:
    """The robot in the embedded simulator, with the firmware that its description is for."""
    return (SketchModel if robot.board.runs_sketch else BridgeModel)(maze, robot, conditions, seed)


class Server(ABC):
    def __init__(self, firmware: Model) -> None:
        self.firmware = firmware

    def run(self, stop: Event, after_step: Callable[[], None] = lambda: None) -> None:
        """Serve in real time until `stop` is set."""
        start = time.monotonic() - self.firmware.time
        while not stop.is_set():
            due = self.firmware.busy_until or self.firmware.idle_until
            self.wait(start + due - time.monotonic())
            self.serve(time.monotonic() - start)
            after_step()

    @abstractmethod
    def wait(self, seconds: float) -> None:
        """Sleep, but no longer than until the host writes."""

    @abstractmethod
    def serve(self, now: float) -> None:
        """Bring the board up to `now`, and pass on what is waiting each way."""

    @abstractmethod
    def unplug(self) -> None:
        """Cut the link. The board runs on from the robot's battery."""


class Emulator(Server):
    """`port` becomes a link to the terminal, so that it keeps its name when plugged in again."""

    def __init__(self, firmware: Model, port: Path) -> None:
        if not hasattr(os, "openpty"):
            raise InputError("emulate needs a pseudo-terminal, or else --port udp://127.0.0.1")
        if port.exists():  # a link that points nowhere is left from an emulator that was killed
            raise InputError(f"{port} exists already; is another emulator running?")
        super().__init__(firmware)
        self.port = port
        self.garble: Callable[[bytes], bytes] = bytes  #: what the line does to replies
        self._terminal: int | None = None
        self._host_present = False
        self.plug()

    def plug(self) -> None:
        import tty  # which only POSIX has

        self._terminal, far_end = os.openpty()
        os.set_blocking(self._terminal, False)
        tty.setraw(far_end)
        name = os.ttyname(far_end)
        os.close(far_end)
        self.port.unlink(missing_ok=True)
        self.port.symlink_to(name)

    def unplug(self) -> None:
        if self._terminal is not None:
            self.port.unlink(missing_ok=True)
            os.close(self._terminal)
        self._terminal, self._host_present = None, False

    def wait(self, seconds: float) -> None:
        # A terminal that nobody has open is always ready to be read.
        watched = [self._terminal] if self._host_present and self._terminal is not None else []
        select.select(watched, [], [], max(seconds, 0.0))

    def serve(self, now: float) -> None:
        self.firmware.advance(now)
        replies = self.firmware.transmit()
        if self._terminal is None:
            return
        try:
            requests = os.read(self._terminal, 4096)
        except BlockingIOError:
            requests = b""
        except OSError:  # nobody has the port open
            self._host_present = False
            return
        if not self._host_present:
            self._host_present = True
            self.firmware.reset()
        self.firmware.receive(requests)
        if replies:
            with suppress(OSError):  # a host that does not read loses them
                os.write(self._terminal, self.garble(replies))


class WifiEmulator(Server):
    """A board that was paired with this computer."""

    def __init__(self, firmware: Model, name: str) -> None:
        if not isinstance(firmware, SketchModel):
            raise InputError(f"{firmware.robot.name} runs ros_arduino_bridge, which has no Wi-Fi")
        super().__init__(firmware)
        self._signer, self._unframer = Signer(own_key()), Unframer()
        self._signer.nonce, firmware.awake_at = firmware.nonce, 0.0
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._host: tuple[str, int] | None = None
        try:
            self._socket.bind(udp_address(name))
        except OSError as error:
            self._socket.close()
            raise InputError(f"cannot listen on {name}: {error.strerror}") from None
        self.address: tuple[str, int] = self._socket.getsockname()

    def unplug(self) -> None:
        self._socket.close()

    def wait(self, seconds: float) -> None:
        select.select([self._socket], [], [], max(seconds, 0.0))

    def serve(self, now: float) -> None:
        self.firmware.advance(now)
        for reply in self._unframer.feed(self.firmware.transmit()):
            if self._host:
                self._socket.sendto(self._signer.sign(reply), self._host)
        with suppress(ConnectionError):  # Windows reports here that the host has gone
            while select.select([self._socket], [], [], 0.0)[0]:
                datagram, sender = self._socket.recvfrom(2048)
                if message := self._signer.verify(datagram):
                    self._host = sender
                    self.firmware.receive(frame(message))
