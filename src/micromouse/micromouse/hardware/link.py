"""Requests and replies on the firmware's serial line.

A reply is a bare line of text, with no checksum and nothing to say which request it answers. One
lost or late line would pair every later reply with the wrong request, so after any surprise the
link asks for the baud rate, whose answer nothing else gives, and discards all that comes before it.
"""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import serial

try:
    from termios import error as _TerminalError  # which pyserial lets through
except ImportError:  # on Windows
    _TerminalError = OSError  # type: ignore[assignment, misc]

BITS_PER_BYTE = 10  #: with the start and stop bits
REPLY_TIMEOUT = 0.05  #: s; a USB adapter may hold a reply back for 16 ms
_LONGEST_REPLY = 25  # bytes: two 32-bit counts
_REPLIES = {"e": re.compile(rb"(-?\d{1,10}) (-?\d{1,10})"), "a": re.compile(rb"(\d{1,5})")}
_OK = re.compile(rb"OK")

Clock = Callable[[], float]


class LinkError(OSError):
    """The port cannot be used, or a reply is missing or garbled."""


class Link:
    """Opens its port on first use, and again whenever it has been lost."""

    def __init__(
        self, port: str, baud: int, timeout: float = REPLY_TIMEOUT, clock: Clock = time.monotonic
    ):
        self.port, self.baud = port, baud
        self.byte_time = BITS_PER_BYTE / baud
        self.sent_at = 0.0  #: when the last requests left, by `clock`
        self._timeout, self._clock = timeout, clock
        self._serial: serial.Serial | None = None
        self._in_step = False

    @property
    def is_open(self) -> bool:
        return self._serial is not None

    def ask(self, requests: Sequence[str]) -> list[tuple[int, ...]]:
        """The numbers in each request's reply.

        Requests go out together, to wait for USB once. They must fit the board's 64-byte buffer.
        """
        with self._line() as line:
            if not self._in_step or line.in_waiting:
                self._fall_in_step(line)
            self._in_step = False
            self.sent_at = self._clock()
            line.write(_encode(requests))
            replies = [self._reply(line, request) for request in requests]
            self._in_step = True
            return replies

    def tell(self, request: str) -> None:
        """Send a request that must get through even if no reply can."""
        if self._in_step:
            with suppress(LinkError):
                self.ask([request])
                return
        with self._line() as line:
            line.write(_encode(["", request]))

    def close(self) -> None:
        if self._serial is not None:
            with suppress(OSError):
                self._serial.close()
        self._serial, self._in_step = None, False

    def open_port(self) -> serial.Serial:
        timeout = self._timeout + 2 * _LONGEST_REPLY * self.byte_time
        # Exclusive, since two programs on one port would each take the other's replies.
        return serial.Serial(
            self.port, self.baud, timeout=timeout, write_timeout=timeout, exclusive=True
        )

    @contextmanager
    def _line(self) -> Iterator[serial.Serial]:
        doing = "lost" if self._serial else "cannot open"
        try:
            self._serial = self._serial or self.open_port()
            yield self._serial
        except LinkError:
            raise
        except (OSError, _TerminalError, ValueError) as error:
            self.close()
            raise LinkError(f"{doing} {self.port}: {_explain(error)}") from None

    def _fall_in_step(self, line: serial.Serial) -> None:
        self._in_step = False
        line.reset_input_buffer()
        line.write(_encode(["", "b"]))  # the empty request ends any half-received one
        mark = b"Invalid Command\r\n%d\r\n" % self.baud
        heard = line.read_until(mark)
        if not heard.endswith(mark):
            raise LinkError(f"unexpected reply {heard[-24:]!r}" if heard else "no reply")

    def _reply(self, line: serial.Serial, request: str) -> tuple[int, ...]:
        heard = line.read_until(b"\r\n", _LONGEST_REPLY)
        match = _REPLIES.get(request[0], _OK).fullmatch(heard[:-2])
        if not (match and heard.endswith(b"\r\n")):
            raise LinkError(f"unexpected reply {heard!r}" if heard else "no reply")
        return tuple(map(int, match.groups()))


def _encode(requests: Sequence[str]) -> bytes:
    return "".join(f"{request}\r" for request in requests).encode("ascii")


def _explain(error: Exception) -> str:
    if isinstance(error.__context__, BlockingIOError):
        return "another program is using it"
    if isinstance(error.__context__, PermissionError):
        return "permission denied; join the group dialout and log in again"
    if "disconnected" in str(error):  # pyserial's words for the end of the file
        return "it was unplugged"
    number = getattr(error, "errno", None)
    return os.strerror(number) if number else str(error)
