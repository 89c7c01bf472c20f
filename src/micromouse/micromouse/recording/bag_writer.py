"""Writing a rosbag2 folder, a chunk of messages at a time."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml

from micromouse import outputs
from micromouse.recording import needing_libraries
from micromouse.recording.folder import DRAFT, FILE_NAME, METADATA, REAL, SIMULATED
from micromouse.recording.topics import Topic

with needing_libraries():
    from mcap.writer import Writer

Message = tuple[int, Topic, bytes]  #: beginning with its time in nanoseconds


class BagWriter:
    """The disk is not touched before the first chunk, nor an earlier bag before `close`."""

    def __init__(self, folder: Path, simulated: bool) -> None:
        self._folder, self._simulated = folder, simulated
        replacing = any((folder / name).exists() for name in (FILE_NAME, METADATA, DRAFT))
        self._path = folder / (DRAFT if replacing else FILE_NAME)
        self._mcap: Writer | None = None
        self._failed = False
        self._schemas: dict[str, int] = {}
        self._channels: dict[Topic, int] = {}
        self._counts: Counter[Topic] = Counter()
        self._first, self._last = 2**63, 0

    def write(self, messages: list[Message]) -> None:
        """Add a chunk. After an `OSError`, the writer does nothing more."""
        if self._failed or not messages:
            return
        messages.sort(key=lambda message: message[0])
        self._first, self._last = min(self._first, messages[0][0]), max(self._last, messages[-1][0])
        self._counts.update(topic for _, topic, _ in messages)
        with self._giving_up_on_error():
            mcap = self._mcap = self._mcap or self._open()
            for topic in self._counts:
                if topic not in self._channels:
                    self._declare(mcap, topic)
            for time, topic, data in messages:
                mcap.add_message(self._channels[topic], time, data, time)
            mcap.flush()

    def close(self) -> None:
        if self._failed or not self._mcap:
            return
        about = self._metadata()
        with self._giving_up_on_error(), self._file:
            self._mcap.add_metadata("rosbag2", {"serialized_metadata": _yaml(about)})
            self._mcap.finish()
            self._file.flush()
            os.fsync(self._file.fileno())
            with outputs.replacing(self._folder / METADATA) as file:
                file.write(_yaml({"rosbag2_bagfile_information": about}).encode())
                file.flush()  # if the disk is full, fail before the earlier bag goes
                self._path.replace(self._folder / FILE_NAME)
        self._mcap = None

    @contextmanager
    def _giving_up_on_error(self) -> Iterator[None]:
        try:
            with outputs.naming_errors(self._path):
                yield
        except OSError:
            self._failed = True
            with suppress(OSError, AttributeError):
                self._file.close()
            if self._simulated and self._path.name == DRAFT:  # it can be raced again
                self._path.unlink(missing_ok=True)
            raise

    def _open(self) -> Writer:
        self._folder.mkdir(exist_ok=True)
        self._file = self._path.open("wb")
        mcap = Writer(self._file, chunk_size=2**26, enable_data_crcs=True)
        mcap.start("ros2", SIMULATED if self._simulated else REAL)
        return mcap

    def _declare(self, mcap: Writer, topic: Topic) -> None:
        if topic.type not in self._schemas:
            definition = topic.definition.encode()
            self._schemas[topic.type] = mcap.register_schema(topic.type, "ros2msg", definition)
        notes = {"offered_qos_profiles": _yaml(_qos(topic)), "topic_type_hash": topic.type_hash}
        schema = self._schemas[topic.type]
        self._channels[topic] = mcap.register_channel(topic.name, "cdr", schema, notes)

    def _metadata(self) -> dict[str, object]:
        def extent() -> dict[str, object]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": self._last - self._first},
                "message_count": self._counts.total(),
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
                "message_count": count,
            }
            for topic, count in self._counts.items()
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


def _yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False)
