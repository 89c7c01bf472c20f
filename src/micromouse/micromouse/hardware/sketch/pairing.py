"""Giving a board its Wi-Fi network and its key. Only the cable may do that."""

from collections.abc import Iterator
from ipaddress import IPv4Address

from micromouse.errors import InputError
from micromouse.hardware.ports import Port
from micromouse.hardware.protocol import BOOT_TIME, GREETING_PERIOD
from micromouse.hardware.sketch.frames import SerialFrames, own_key
from micromouse.hardware.sketch.messages import HEADER, IDENTITY, NETWORK, VERSION, MessageKind
from micromouse.hardware.sketch.settings import wrong_version

_JOINING = 20.0  # s


def pair_board(port: Port, network: str, password: str) -> IPv4Address:
    """Returns the address that the network has given it."""
    name, secret = network.encode(), password.encode()
    if not (0 < len(name) <= 32 and (not secret or 8 <= len(secret) <= 63)):
        raise InputError("a network's name has 1 to 32 bytes, and its password none or 8 to 63")
    frames = SerialFrames(port)
    identity = next(_replies(frames, port, MessageKind.IDENTITY, BOOT_TIME), None)
    if identity is None:
        raise InputError(f"the sketch does not answer on {port.name}: {frames.hint}")
    if identity[0] != VERSION:
        raise InputError(wrong_version(port.name, identity[0]))
    frames.send(HEADER.pack(MessageKind.NETWORK, 0) + NETWORK.pack(name, secret, own_key()))
    verdict = next(_replies(frames, port, MessageKind.VERDICT, _JOINING), None)
    if verdict is None:
        raise InputError(f"the board on {port.name} did not take the network: try again")
    if verdict[0]:
        raise InputError("this board has no Wi-Fi, or the sketch was built without the libraries")
    for identity in _replies(frames, port, MessageKind.IDENTITY, _JOINING):
        if any(address := IDENTITY.unpack(identity)[3]):
            return IPv4Address(address)
    raise InputError(f"the board cannot join {network}: check the password, and that it is 2.4 GHz")


def _replies(
    frames: SerialFrames, port: Port, kind: MessageKind, seconds: float
) -> Iterator[bytes]:
    """The bodies of those of one kind, while the board is greeted again and again."""
    end = port.clock() + seconds
    while port.clock() < end:
        port.sleep(GREETING_PERIOD)
        for message in frames.receive(0):
            if message[0] == kind and len(message) > HEADER.size:
                yield message[HEADER.size :]
        frames.send(HEADER.pack(MessageKind.HELLO, 0))
