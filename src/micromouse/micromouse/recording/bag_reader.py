"""Reading the messages of a rosbag2 from its start, so that it needs no index and no proper end."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from micromouse.errors import InputError
from micromouse.recording import needing_libraries
from micromouse.recording.topics import Topic

with needing_libraries():
    import zstandard
    from mcap.exceptions import McapError
    from mcap.records import Channel, Chunk, DataEnd, McapRecord, Message, Schema
    from mcap.stream_reader import StreamReader, breakup_chunk
    from rosbags.serde import SerdeError
    from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

#: What bytes that are not as they were written can raise, in the libraries and after them
DAMAGE = (
    ValueError, LookupError, TypeError, AttributeError, AssertionError, RuntimeError, EOFError,
    ArithmeticError, MemoryError, struct.error,
    zstandard.ZstdError, McapError, SerdeError, TypesysError,
)  # fmt: skip
MOST_CHUNK_BYTES = 2**30
_BATCH = 5000  # messages, which are decoded together
_MCAP, _ZSTD = b"\x89MCAP0\r\n", b"\x28\xb5\x2f\xfd"  # how each begins


def decode(topic: Topic, messages: list[bytes]) -> list[Any]:
    """By the definition that the bag itself holds."""
    if messages[0].startswith(_ZSTD):  # from --compression-mode message
        messages = list(map(zstandard.ZstdDecompressor().decompress, messages))
    deserialize = _types(topic.type, topic.definition).deserialize_cdr
    return [deserialize(data, topic.type) for data in messages]


@cache
def _types(kind: str, definition: str) -> Any:
    types = get_typestore(Stores.EMPTY)
    types.register(get_types_from_msg(definition, kind))
    return types


def read_batches(path: Path) -> Iterator[tuple[Topic, list[bytes]]]:
    """The messages of an MCAP file, some of one topic at a time."""
    schemas: dict[int, tuple[str, str]] = {0: ("", "")}
    topics: dict[int, Topic] = {}
    held: dict[int, list[bytes]] = defaultdict(list)
    for count, record in enumerate(_records(path), 1):
        if isinstance(record, Message):
            held[record.channel_id].append(record.data)
        elif isinstance(record, Schema):
            schemas[record.id] = record.name, record.data.decode(errors="replace")
        elif isinstance(record, Channel):
            topics[record.id] = Topic(record.topic, *schemas[record.schema_id])
        if count % _BATCH == 0 or isinstance(record, Chunk | DataEnd):
            yield from ((topics[channel], messages) for channel, messages in held.items())
            held.clear()


def _records(path: Path) -> Iterator[McapRecord]:
    """Up to a `DataEnd`. A file that was never finished ends with its last whole record."""
    with path.open("rb") as file:
        start = file.read(len(_MCAP))
        if not start.startswith((_MCAP, _ZSTD)):
            raise InputError("it is not a recording: a rosbag2 folder, or an MCAP file")
        file.seek(max(path.stat().st_size - len(_MCAP), 0))
        finished = file.read() == _MCAP
        file.seek(0)
        stream: Any = _Exact(file if start == _MCAP else zstandard.open(file))
        try:
            for record in StreamReader(stream, emit_chunks=True, validate_crcs=True).records:
                yield record
                if isinstance(record, DataEnd):
                    return
                if isinstance(record, Chunk):
                    _check_size(record.uncompressed_size)
                    yield from breakup_chunk(record, validate_crc=True)
        except DAMAGE:
            if finished or any(file.read(4096)):  # a power cut can leave zeros
                raise
        yield DataEnd(0)


class _Exact:
    """The library would take a record that the file's end cuts short for a whole one."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def read(self, size: int) -> bytes:
        _check_size(size)
        if len(data := self._file.read(size)) < size:
            raise EOFError("a record goes past the end of the file")
        return data


def _check_size(size: int) -> None:
    if not 0 <= size <= MOST_CHUNK_BYTES:
        raise ValueError(f"a record of {size:,} bytes, where the most is {MOST_CHUNK_BYTES:,}")
