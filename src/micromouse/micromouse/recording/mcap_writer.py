"""Writing a rosbag2 folder, many messages at a time.

The writer in rosbags takes one message at a time, which for a tick's fifteen costs more than
the tick, and its file cannot be opened unless it was closed. This one is whole after each chunk.
"""

import json
import struct
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from micromouse import outputs
from micromouse.errors import InputError
from micromouse.recording.mcap import CHUNK, FILE_NAME, MAGIC, MESSAGE, RECORD, Op, Patch, Topic

_METADATA = "metadata.yaml"
_METADATA_PERIOD = 2.0  # real seconds between rewrites of it, each of which waits for the disk
_SIMULATED, _REAL = f"{outputs.MAKER} simulation", f"{outputs.MAKER} robot"
#: A real robot's run cannot be made again, so its recording is of no kind that may be replaced.
_KIND = outputs.Kind(
    "the recording of a simulated race",
    outputs.begins(rf"\x89MCAP0.{{,40}}{_SIMULATED}"),
    lambda path: [path.with_name(_METADATA)],
)
_HEAD = RECORD.size + MESSAGE.size  # bytes before a message; the last 16 are its two times


class Batch(NamedTuple):
    """Messages of one topic and one size."""

    topic: Topic
    times: NDArray[np.int64]  #: ns
    messages: NDArray[np.uint8]  #: a row for each, or one row for all
    patches: Sequence[Patch] = ()  #: to be written over those rows

    @property
    def size(self) -> int:
        """The bytes that its records take."""
        return len(self.times) * (_HEAD + self.messages.shape[-1])


def check_folder(folder: Path, **options: Any) -> None:
    """Raise `InputError` if a recording may not go there. `options` go to `outputs.check`."""
    if folder.is_dir():
        outputs.check((folder / FILE_NAME, _KIND), **options)
    elif folder.exists():
        raise InputError(f"{folder} is a file, and a recording is a folder: choose another name")
    else:
        outputs.check((folder, _KIND))


class BagWriter:
    """Nothing on the disk changes until the first chunk is written."""

    def __init__(self, folder: Path, simulated: bool, zstd: Any = None) -> None:
        """`zstd` is a `ZstdCompressor`, or None to leave the chunks as they are."""
        self._folder, self._zstd = folder, zstd
        self._file: BinaryIO | None = None
        maker = _SIMULATED if simulated else _REAL
        self._unwritten = [MAGIC, _record(Op.HEADER, _text("ros2"), _text(maker))]
        self._end = 0  # of what is on the disk, without the summary
        self._channels: dict[Topic, int] = {}
        self._schemas: dict[str, int] = {}
        self._summary: dict[Op, list[bytes]] = {Op.SCHEMA: [], Op.CHANNEL: [], Op.CHUNK_INDEX: []}
        self._counts: dict[int, int] = defaultdict(int)
        self._buffer = np.empty(0, np.uint8)  # for every batch: fresh memory is slow to touch
        self._span = 2**63 - 1, 0
        self._described = -np.inf, 0  # when metadata.yaml was written, and for how many topics

    def write(self, batches: Iterable[Batch]) -> None:
        """Add a chunk. Messages of the same time are played in the order given."""
        if not (batches := [batch for batch in batches if len(batch.times)]):
            return
        size = sum(batch.size for batch in batches)
        packed, indices = self._pack(batches, size)
        times = np.concatenate([batch.times for batch in batches])
        first, last = int(times.min()), int(times.max())
        self._span = min(self._span[0], first), max(self._span[1], last)
        method = _text("zstd" if self._zstd else "")
        sizes = CHUNK.pack(first, last, size, 0)
        opening = sizes + method + struct.pack("<Q", len(packed))
        chunk = RECORD.pack(Op.CHUNK, len(opening) + len(packed)), opening, packed  # never joined
        length = sum(map(len, chunk))

        start = self._end + sum(map(len, self._unwritten))
        self._unwritten += chunk
        end, places = start + length, b""
        for channel, entries in indices.items():
            places += struct.pack("<HQ", channel, end)
            index = _record(
                Op.MESSAGE_INDEX, struct.pack("<HI", channel, sum(map(len, entries))), *entries
            )
            self._unwritten.append(index)
            end += len(index)
        self._summary[Op.CHUNK_INDEX].append(
            _record(
                Op.CHUNK_INDEX,
                struct.pack("<4Q", first, last, start, length),
                _sized(places),
                struct.pack("<Q", end - start - length),
                method,
                struct.pack("<QQ", len(packed), size),
            )
        )
        self._commit(end)

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None
            self._describe()

    def _pack(self, batches: list[Batch], size: int) -> tuple[bytes, dict[int, list[bytes]]]:
        """The chunk's records, and for each channel the time and the place of each message.

        Each batch is compressed as soon as it is laid out, while it is in the processor's cache.
        """
        parts, indices, at = [], defaultdict(list), 0
        if self._zstd:
            self._zstd.set_pledged_input_size(size)
        for batch in batches:
            channel, count, length = self._channel(batch.topic), len(batch.times), batch.size
            if length > len(self._buffer):
                self._buffer = np.empty(length, np.uint8)
            records = self._buffer[:length]
            _lay_out(batch, channel, records.reshape(count, -1))
            parts.append(self._zstd.compress(records.data) if self._zstd else records.tobytes())
            index = np.empty((count, 2), "<u8")
            index[:, 0], index[:, 1] = batch.times, np.arange(at, at + length, length // count)
            indices[channel].append(index.tobytes())
            self._counts[channel] += count
            at += length
        if self._zstd:
            parts.append(self._zstd.flush())
        return b"".join(parts), indices

    def _channel(self, topic: Topic) -> int:
        """The topic's number. It is declared, and its type is, on first use."""

        def declare(op: Op, *parts: bytes) -> None:
            self._summary[op].append(_record(op, *parts))
            self._unwritten.append(self._summary[op][-1])

        if topic.type not in self._schemas:
            number = self._schemas[topic.type] = len(self._schemas) + 1
            texts = map(_text, (topic.type, "ros2msg", topic.definition))
            declare(Op.SCHEMA, struct.pack("<H", number), *texts)
        if topic not in self._channels:
            number = self._channels[topic] = len(self._channels) + 1
            notes = (
                "offered_qos_profiles",
                json.dumps(_qos(topic)),
                "topic_type_hash",
                topic.type_hash,
            )
            declare(
                Op.CHANNEL,
                struct.pack("<HH", number, self._schemas[topic.type]),
                *map(_text, (topic.name, "cdr")),
                _sized(b"".join(map(_text, notes))),
            )
        return self._channels[topic]

    def _commit(self, end: int) -> None:
        """Write over the last summary with the new records, and a new one after them."""
        path = self._folder / FILE_NAME
        with outputs.naming_errors(path):
            if self._file is None:
                self._folder.mkdir(exist_ok=True)
                self._file = path.open("wb")
            self._file.seek(self._end)
            self._file.writelines(self._unwritten + self._ending(end))
            self._file.flush()
        self._end, self._unwritten = end, []
        then, topics = self._described
        if time.monotonic() > then + _METADATA_PERIOD or topics < len(self._channels):
            self._describe()

    def _ending(self, start: int) -> list[bytes]:
        """All that follows the last chunk, if it begins at `start`."""
        name = _text("rosbag2")
        notes = _text("serialized_metadata") + _text(json.dumps(self._metadata()))  # JSON is YAML
        metadata = _record(Op.METADATA, name, _sized(notes))
        chunks, counts = len(self._summary[Op.CHUNK_INDEX]), self._counts
        totals = sum(counts.values()), len(self._schemas), len(self._channels), 0, 1, chunks
        each = b"".join(struct.pack("<HQ", *count) for count in counts.items())
        statistics = struct.pack("<QHIIIIQQ", *totals, *self._span), _sized(each)
        groups = self._summary | {
            Op.METADATA_INDEX: [
                _record(Op.METADATA_INDEX, struct.pack("<QQ", start, len(metadata)), name)
            ],
            Op.STATISTICS: [_record(Op.STATISTICS, *statistics)],
        }
        parts, offsets = [metadata, _record(Op.DATA_END, bytes(4))], []
        summary_start = at = start + sum(map(len, parts))
        for op, records in groups.items():
            parts.append(b"".join(records))
            offsets.append(_record(Op.SUMMARY_OFFSET, struct.pack("<BQQ", op, at, len(parts[-1]))))
            at += len(parts[-1])
        footer = _record(Op.FOOTER, struct.pack("<QQI", summary_start, at, 0))
        return [*parts, *offsets, footer, MAGIC]

    def _describe(self) -> None:
        """Each value is written as JSON, which is YAML too, and a hundred times quicker to make."""
        lines = ["rosbag2_bagfile_information:"]
        for name, value in self._metadata().items():
            if isinstance(value, list):
                lines += [f"  {name}:", *(f"    - {json.dumps(item)}" for item in value)]
            else:
                lines.append(f"  {name}: {json.dumps(value)}")
        outputs.write(self._folder / _METADATA, "\n".join([*lines, ""]))
        self._described = time.monotonic(), len(self._channels)

    def _metadata(self) -> dict[str, object]:
        def extent() -> dict[str, object]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._span[0]},
                "duration": {"nanoseconds": self._span[1] - self._span[0]},
                "message_count": sum(self._counts.values()),
            }

        topics = [
            {
                "topic_metadata": {
                    "name": topic.name,
                    "type": topic.type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": _qos(topic),
                    "type_description_hash": topic.type_hash,
                },
                "message_count": self._counts[channel],
            }
            for topic, channel in self._channels.items()
        ]
        return {
            "version": 9,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [FILE_NAME],
            "files": [{"path": FILE_NAME, **extent()}],
            "custom_data": None,
            "ros_distro": "",
        }


def _lay_out(batch: Batch, channel: int, rows: NDArray[np.uint8]) -> None:
    """Write each message's record in its row."""
    count, stride = rows.shape
    head = RECORD.pack(Op.MESSAGE, stride - RECORD.size) + MESSAGE.pack(channel, 0, 0, 0)
    rows[:, :_HEAD], rows[:, _HEAD:] = np.frombuffer(head, np.uint8), batch.messages
    times = batch.times.astype("<u8")
    for place, values in (Patch(-16, times), Patch(-8, times), *batch.patches):
        field = values.reshape(count, -1)
        strides = stride, field.itemsize
        np.ndarray(field.shape, field.dtype, rows.data, _HEAD + place, strides)[...] = field


def _qos(topic: Topic) -> list[dict[str, object]]:
    """How a player is to publish it."""
    limits = ("deadline", "lifespan", "liveliness_lease_duration")
    profile = {
        "history": "keep_last",
        "depth": 1 if topic.latched else 100,
        "reliability": "reliable",
        "durability": "transient_local" if topic.latched else "volatile",
        "liveliness": "automatic",
        "avoid_ros_namespace_conventions": False,
    }
    return [profile | {limit: {"sec": 0, "nsec": 0} for limit in limits}]  # 0 is no limit


def _record(op: Op, *parts: bytes) -> bytes:
    return b"".join((RECORD.pack(op, sum(map(len, parts))), *parts))


def _sized(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def _text(text: str) -> bytes:
    return _sized(text.encode())
