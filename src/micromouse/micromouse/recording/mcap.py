"""What the writer and the reader share of MCAP, rosbag2's file format: https://mcap.dev/spec.

A file is `MAGIC`, a row of records, and `MAGIC` again. A record is an opcode, a length and a body.
"""

import struct
from enum import IntEnum
from typing import NamedTuple

from numpy.typing import NDArray

MAGIC = b"\x89MCAP0\r\n"
RECORD = struct.Struct("<BQ")
#: A message's body begins with its channel, sequence number, time of logging and time of sending.
MESSAGE = struct.Struct("<HIQQ")
#: A chunk's body begins with its first and last times, its size when unpacked and a checksum.
CHUNK = struct.Struct("<QQQI")
FILE_NAME = "recording_0.mcap"


class Op(IntEnum):
    HEADER = 1
    FOOTER = 2
    SCHEMA = 3
    CHANNEL = 4
    MESSAGE = 5
    CHUNK = 6
    MESSAGE_INDEX = 7
    CHUNK_INDEX = 8
    STATISTICS = 11
    METADATA = 12
    METADATA_INDEX = 13
    SUMMARY_OFFSET = 14
    DATA_END = 15


class Topic(NamedTuple):
    name: str
    type: str  #: such as nav_msgs/msg/Odometry
    definition: str  #: the text of its .msg file, and of those that it uses
    latched: bool = False
    type_hash: str = ""


class Patch(NamedTuple):
    """A field that differs between messages that are otherwise alike."""

    place: int  #: of its first byte in the message
    values: NDArray  #: a number, or an array of them, for each message
