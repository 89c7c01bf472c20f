"""The serial port of a board, on any operating system."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

import serial

BITS_PER_BYTE = 10  #: with the start and stop bits
REPLY_TIMEOUT = 0.05  #: s; a USB adapter may hold a reply back for 16 ms

Clock = Callable[[], float]


class LinkError(OSError):
    """The port cannot be used, or a reply is missing or garbled."""


class Port:
    """Opens on first use, and again whenever it has been lost. It keeps the driver's time too."""

    def __init__(
        self, name: str, baud: int, timeout: float = REPLY_TIMEOUT, clock: Clock = time.monotonic
    ):
        self.name, self.baud, self.timeout, self.clock = name, baud, timeout, clock
        self.sleep: Callable[[float], None] = time.sleep
        self._line: serial.Serial | None = None

    @property
    def is_open(self) -> bool:
        return self._line is not None

    def open(self) -> serial.Serial:
        # Exclusive, since two programs on one port would each take the other's replies.
        return serial.Serial(
            self.name, self.baud, timeout=self.timeout, write_timeout=self.timeout, exclusive=True
        )

    def close(self) -> None:
        if self._line is not None:
            with suppress(OSError):
                self._line.close()
        self._line = None

    def __enter__(self) -> serial.Serial:
        """The open line. Whatever goes wrong with it becomes a `LinkError`."""
        if self._line is None:
            try:
                self._line = self.open()
            except Exception as error:  # each operating system has errors of its own
                raise LinkError(f"cannot open {self.name}: {_explain(error)}") from None
        return self._line

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, OSError) and not isinstance(error, LinkError):
            self.close()
            raise LinkError(f"lost {self.name}: {_explain(error)}") from None


def _explain(error: Exception) -> str:
    if isinstance(error.__context__, BlockingIOError):
        return "another program is using it"
    if isinstance(error.__context__, PermissionError):
        return "permission denied; join the group dialout and log in again"
    if "disconnected" in str(error):  # pyserial's words for the end of the file
        return "it was unplugged"
    number = getattr(error, "errno", None) or 0
    return os.strerror(number) if number > 0 else str(error)
