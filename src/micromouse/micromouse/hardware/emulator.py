"""The firmware's model on a pseudo-terminal, where any program can open it as a serial port."""

import os
import select
import time
import tty
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event

from micromouse.errors import InputError
from micromouse.hardware.firmware import Firmware

_IDLE = 0.02  # s between steps when the line is quiet


class Emulator:
    """`port` becomes a link to the terminal, so that it keeps its name when plugged in again."""

    def __init__(self, firmware: Firmware, port: Path) -> None:
        if port.exists():  # a link that points nowhere is left from an emulator that was killed
            raise InputError(f"{port} exists already; is another emulator running?")
        self.firmware, self.port = firmware, port
        self.garble: Callable[[bytes], bytes] = bytes  #: what the line does to replies
        self._terminal: int | None = None
        self._host_present = False
        self.plug()

    def plug(self) -> None:
        self._terminal, far_end = os.openpty()
        os.set_blocking(self._terminal, False)
        tty.setraw(far_end)
        name = os.ttyname(far_end)
        os.close(far_end)
        self.port.unlink(missing_ok=True)
        self.port.symlink_to(name)

    def unplug(self) -> None:
        """Pull the cable. The board runs on from the robot's battery."""
        if self._terminal is not None:
            self.port.unlink(missing_ok=True)
            os.close(self._terminal)
        self._terminal, self._host_present = None, False

    def run(self, stop: Event, after_step: Callable[[], None] = lambda: None) -> None:
        """Serve in real time until `stop` is set."""
        start = time.monotonic() - self.firmware.time
        while not stop.is_set():
            due = self.firmware.busy_until or self.firmware.time + _IDLE
            self.wait(start + due - time.monotonic())
            self.serve(time.monotonic() - start)
            after_step()

    def wait(self, seconds: float) -> None:
        """Sleep, but no longer than until the host writes."""
        # A terminal that nobody has open is always ready to be read.
        watched = [self._terminal] if self._host_present and self._terminal is not None else []
        select.select(watched, [], [], max(seconds, 0.0))

    def serve(self, now: float) -> None:
        """Bring the board up to `now`, and pass on the bytes that are waiting each way."""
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
