"""Requests and replies on the firmware's serial line.

A reply is a bare line of text, with no checksum and nothing to say which request it answers. One
lost or late line would pair every later reply with the wrong request, so after any surprise the
link asks for the baud rate, whose answer nothing else gives, and discards all that comes before it.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

import serial

from micromouse.hardware.ports import BITS_PER_BYTE, LinkError, Port

_LONGEST_REPLY = 25  # bytes: two 32-bit counts
_REPLIES = {"e": re.compile(rb"(-?\d{1,10}) (-?\d{1,10})"), "a": re.compile(rb"(\d{1,5})")}
_OK = re.compile(rb"OK")


class Link:
    def __init__(self, port: Port):
        self._port = port
        self.byte_time = BITS_PER_BYTE / port.baud
        port.timeout += 2 * _LONGEST_REPLY * self.byte_time
        self.sent_at = 0.0  #: when the last requests left, by the port's clock
        self._in_step = False

    def ask(self, requests: Sequence[str]) -> list[tuple[int, ...]]:
        """The numbers in each request's reply.

        Requests go out together, to wait for USB once. They must fit the board's 64-byte buffer.
        """
        self._in_step &= self._port.is_open
        with self._port as line:
            if not self._in_step or line.in_waiting:
                self._fall_in_step(line)
            self._in_step = False
            self.sent_at = self._port.clock()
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
        with self._port as line:
            line.write(_encode(["", request]))

    def _fall_in_step(self, line: serial.Serial) -> None:
        self._in_step = False
        line.read(line.in_waiting)
        line.write(_encode(["", "b"]))  # the empty request ends any half-received one
        mark = b"Invalid Command\r\n%d\r\n" % self._port.baud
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
