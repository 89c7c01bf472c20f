"""Carrying messages whole or not at all: checksummed on a serial line, and signed over Wi-Fi."""

import hmac
import os
import secrets
import select
import socket
from binascii import crc_hqx
from pathlib import Path
from urllib.parse import urlsplit

import click

from micromouse.errors import InputError
from micromouse.hardware.ports import Port
from micromouse.hardware.sketch.messages import MessageKind

UDP_PORT = 4210
KEY_SIZE = 16
_TAG_SIZE = 8
_END, _ESCAPE = b"\xc0", b"\xdb"  # SLIP, of RFC 1055
_LONGEST = 300  # bytes of a frame, with every one escaped


def frame(message: bytes) -> bytes:
    """With a CRC-16, and an end mark either side so that noise before it does no harm."""
    checked = message + crc_hqx(message, 0xFFFF).to_bytes(2, "big")
    return _END + checked.replace(_ESCAPE, b"\xdb\xdd").replace(_END, b"\xdb\xdc") + _END


class Unframer:
    def __init__(self) -> None:
        self.partial = b""
        self.damaged = 0

    def feed(self, data: bytes) -> list[bytes]:
        """The sound messages that these bytes complete."""
        *frames, partial = (self.partial + data).split(_END)
        self.partial, messages = partial[-_LONGEST:], []
        for escaped in filter(None, frames):
            checked = escaped.replace(b"\xdb\xdc", _END).replace(b"\xdb\xdd", _ESCAPE)
            if len(checked) > 2 and crc_hqx(checked, 0xFFFF) == 0:
                messages.append(checked[:-2])
            else:
                self.damaged += 1
        return messages


class Signer:
    """An HMAC of each message and of a nonce that the board draws when it starts.

    With the stamps, that makes a recording of earlier messages useless.
    """

    def __init__(self, key: bytes) -> None:
        self._key, self.nonce = key, bytes(8)

    def sign(self, message: bytes) -> bytes:
        greets = message[0] in (
            MessageKind.HELLO,
            MessageKind.IDENTITY,
        )  # before the nonce is known
        nonce = bytes(8) if greets else self.nonce
        return message + hmac.digest(self._key, nonce + message, "sha256")[:_TAG_SIZE]

    def verify(self, datagram: bytes) -> bytes | None:
        message = datagram[:-_TAG_SIZE]
        return message if message and hmac.compare_digest(self.sign(message), datagram) else None


def key_file() -> Path:
    """Not in the description, which goes into every recording."""
    return Path(click.get_app_dir("micromouse"), "wifi.key")


def read_key() -> bytes:
    try:
        key = bytes.fromhex(key_file().read_text("utf-8-sig"))
    except FileNotFoundError:
        raise InputError(f"there is no key in {key_file()}: run micromouse pair") from None
    except ValueError:
        key = b""
    if len(key) != KEY_SIZE:
        raise InputError(f"{key_file()} must hold {2 * KEY_SIZE} hexadecimal digits")
    return key


def own_key() -> bytes:
    """This computer's key, which is drawn on first use and which only its user may read."""
    if not (path := key_file()).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secrets.token_hex(KEY_SIZE) + "\n")
    return read_key()


def udp_address(name: str) -> tuple[str, int]:
    try:
        parts = urlsplit(name)
        if parts.hostname:
            return parts.hostname, UDP_PORT if parts.port is None else parts.port
    except ValueError:
        pass
    raise InputError(f"{name} is no address: write udp://192.168.1.20 or udp://mouse.local:4210")


class WifiPort(Port):
    SCHEME = "udp://"

    def open(self) -> socket.socket:
        line = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            line.connect(udp_address(self.name))
        except OSError:
            line.close()
            raise
        line.setblocking(False)
        return line


class SerialFrames:
    hint = "check the port, and that the sketch is flashed"

    def __init__(self, port: Port) -> None:
        self._port, self._unframer = port, Unframer()

    @property
    def damaged(self) -> int:
        return self._unframer.damaged

    def greeted(self, nonce: bytes) -> None:
        """Whoever holds the cable may drive."""

    def send(self, message: bytes) -> None:
        with self._port as line:
            line.write(frame(message))

    def receive(self, awaited: int) -> list[bytes]:
        """What has come. It waits a while for a message of `awaited` bytes, unless that is 0."""
        with self._port as line:
            # Asking for the whole frame at once saves waking for each piece of it.
            missing = max(awaited + 3 - len(self._unframer.partial), 1) if awaited else 0
            data = line.read(missing) if missing else b""
            if waiting := line.in_waiting:
                data += line.read(waiting)
        return self._unframer.feed(data)


class WifiFrames:
    hint = "check the address, and that the board was paired with this computer's key"

    def __init__(self, port: Port) -> None:
        udp_address(port.name)
        self._port, self._signer = port, Signer(read_key())
        self.damaged = 0

    def greeted(self, nonce: bytes) -> None:
        self._signer.nonce = nonce

    def send(self, message: bytes) -> None:
        with self._port as line:
            line.send(self._signer.sign(message))

    def receive(self, awaited: int) -> list[bytes]:
        messages: list[bytes | None] = []
        timeout = self._port.timeout if awaited else 0.0
        with self._port as line:
            while select.select([line], [], [], timeout)[0] and len(messages) < 1000:
                messages.append(self._signer.verify(line.recv(2048)))
                timeout = 0.0
        self.damaged += messages.count(None)
        return [message for message in messages if message]
