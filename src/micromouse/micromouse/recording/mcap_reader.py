"""Reading a rosbag2 in MCAP from its start, so that it needs no index and no proper end."""

import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from micromouse.errors import InputError
from micromouse.recording.extra import lz4, zstd
from micromouse.recording.mcap import CHUNK, FILE_NAME, MAGIC, MESSAGE, RECORD, Op, Topic

MOST_CHUNK_BYTES = 2**30
_LOOSE_BYTES = 2**22  # of records that are in no chunk, which are taken together
_MESSAGE = int(Op.MESSAGE)  # an enum is slow to look up, for a million messages
_UNPACKERS = {"zstd": zstd.ZstdDecompressor, "lz4": lz4.LZ4FrameDecompressor}


class Chunk(NamedTuple):
    data: bytes
    spans: dict[Topic, list[tuple[int, int]]]  #: where in `data` each message starts and ends


def read_chunks(bag: Path) -> Iterator[Chunk]:
    """`bag` is the folder or one file. A record that the file's end cuts short is left out."""
    for path in _files(bag):
        schemas: dict[int, tuple[str, str]] = {}
        topics: dict[int, Topic] = {}
        for data in _runs_of_records(path):
            spans, at = defaultdict(list), 0
            while at < len(data):
                op, size, channel = struct.unpack_from("<BQH", data, at)
                body, at = at + RECORD.size, at + RECORD.size + size
                if op == _MESSAGE:
                    spans[channel].append((body + MESSAGE.size, at))
                elif op == Op.SCHEMA:
                    name, _, definition = _texts(data, body + 2, 3)
                    schemas[channel] = name, definition
                elif op == Op.CHANNEL:
                    (schema,) = struct.unpack_from("<H", data, body + 2)
                    (name,) = _texts(data, body + 4, 1)
                    topics[channel] = Topic(name, *schemas.get(schema, ("", "")))
            yield Chunk(data, {topics[channel]: found for channel, found in spans.items()})


def _files(bag: Path) -> list[Path]:
    if not bag.exists():
        raise InputError("no such folder or file")
    if bag.name == "metadata.yaml":
        bag = bag.parent
    if not bag.is_dir():
        return [bag]
    if (bag / FILE_NAME).exists() and not (bag / FILE_NAME.replace("0", "1")).exists():
        return [bag / FILE_NAME]
    # ros2 bag splits a long recording into NAME_0, NAME_1 and so on.
    found = sorted(bag.glob("[!.]*.mcap"), key=lambda path: (len(path.name), path.name))
    if not found:
        raise InputError("it has no .mcap file; `ros2 bag convert` makes one of any other bag")
    if len({re.sub(r"_\d+$", "", path.stem) for path in found}) > 1:
        raise InputError("it has the .mcap files of several recordings: name one of them")
    return found


def _runs_of_records(path: Path) -> Iterator[bytes]:
    """Each chunk unpacked, and between them the schemas, channels and messages that are in none."""
    loose, length = bytearray(), path.stat().st_size
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise InputError("it is not a recording: a rosbag2 folder, or an MCAP file")
        while len(head := file.read(RECORD.size)) == RECORD.size:
            op, size = RECORD.unpack(head)
            # A power cut can leave zeros, and no opcode is 0.
            if op in (0, Op.DATA_END) or size > length - file.tell():
                break
            if size > MOST_CHUNK_BYTES:
                raise InputError(f"it has a record of over {MOST_CHUNK_BYTES:,} bytes")
            body = file.read(size)
            if op in (Op.SCHEMA, Op.CHANNEL, Op.MESSAGE):
                loose += head + body
            if op == Op.CHUNK or len(loose) > _LOOSE_BYTES:
                yield bytes(loose)
                loose.clear()
            if op == Op.CHUNK:
                yield _unpack(body)
    yield bytes(loose)


def _unpack(chunk: bytes) -> bytes:
    _, _, size, checksum = CHUNK.unpack_from(chunk)
    if size > MOST_CHUNK_BYTES:
        raise InputError(f"it has a chunk of over {MOST_CHUNK_BYTES:,} bytes")
    (method,) = _texts(chunk, CHUNK.size, 1)
    data = chunk[CHUNK.size + 4 + len(method) + 8 :]
    if method:
        data = _UNPACKERS[method]().decompress(data, max_length=size)
    if len(data) != size or checksum not in (0, zlib.crc32(data)):
        raise InputError("it is damaged: a chunk is not as it was written")
    return data


def _texts(data: bytes, at: int, count: int) -> list[str]:
    texts = []
    for _ in range(count):
        (size,) = struct.unpack_from("<I", data, at)
        at += 4 + size
        texts.append(data[at - size : at].decode(errors="replace"))
    return texts
