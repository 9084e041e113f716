"""One storage file of a bag, readable in the order in which it was written.

Sorting by time, as readers usually do, shuffles the two sides of a backward clock jump.
"""

import contextlib
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import quote

import apsw
from mcap import records
from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC
from rosbags.interfaces import ConnectionExtRosbag2, Qos
from rosbags.rosbag2 import ReaderError
from rosbags.rosbag2.metadata import parse_qos
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader
from zstandard import ZstdError

# What the libraries raise on bytes that are cut off or wrong; lz4's is a RuntimeError.
DAMAGE = (
    *(McapError, ReaderError, apsw.Error, ZstdError, struct.error),
    *(ValueError, KeyError, RuntimeError, OverflowError, MemoryError, OSError),
)
MAX_RECORD_BYTES = 2**30

Message = tuple[str, int, bytes]  # topic, when it was recorded (ns), serialised content


@dataclass(frozen=True)
class Topic:
    name: str
    type: str
    definition: str = ""  # in the .msg format, with the types that it uses; empty if unknown
    qos: tuple[Qos, ...] = ()  # what its publishers offered
    count: int = 0
    type_hash: str = ""


class StorageFile(Protocol):
    topics: list[Topic]
    start: int  # ns, of the earliest message
    cut_short: bool

    def messages(self, topics: Collection[str], by_time: bool) -> Iterator[Message]: ...


class McapFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as stream:
            stream.seek(-len(MCAP0_MAGIC), 2)
            self.cut_short = stream.tell() == 0 or stream.read() != MCAP0_MAGIC
            stream.seek(0)
            summary = None if self.cut_short else SeekingReader(stream).get_summary()
        self._indexed = False
        if summary and summary.statistics and summary.chunk_indexes and summary.channels:
            counts = summary.statistics.channel_message_counts
            self._indexed = bool(counts and summary.schemas)
            self._schemas, self._channels = summary.schemas, summary.channels
            self.start = summary.statistics.message_start_time
        if not self._indexed:
            counts = self._scan()
        self.topics = [
            self._topic(channel, counts.get(key, 0)) for key, channel in self._channels.items()
        ]

    def messages(self, topics: Collection[str], by_time: bool) -> Iterator[Message]:
        if self._indexed:
            with self._path.open("rb") as stream:
                reader = SeekingReader(stream, True, record_size_limit=MAX_RECORD_BYTES)
                for _, channel, message in reader.iter_messages(topics, log_time_order=by_time):
                    yield channel.topic, message.log_time, message.data
            return
        names = {key: each.topic for key, each in self._channels.items() if each.topic in topics}
        for record in self._records():
            if isinstance(record, records.Message) and record.channel_id in names:
                yield names[record.channel_id], record.log_time, record.data

    def _records(self) -> Iterator[records.McapRecord]:
        tail = contextlib.suppress(*DAMAGE) if self.cut_short else contextlib.nullcontext()
        with self._path.open("rb") as stream, tail:
            reader = StreamReader(stream, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES)
            yield from reader.records

    def _scan(self) -> dict[int, int]:
        """Learns what the index would have said. Returns each channel's number of messages."""
        self._schemas, self._channels, self.start = {}, {}, 2**63
        counts: Counter[int] = Counter()
        for record in self._records():
            if isinstance(record, records.Message):
                counts[record.channel_id] += 1
                self.start = min(self.start, record.log_time)
            elif isinstance(record, records.Channel):
                self._channels[record.id] = record
            elif isinstance(record, records.Schema):
                self._schemas[record.id] = record
        return counts

    def _topic(self, channel: records.Channel, count: int) -> Topic:
        schema = self._schemas.get(channel.schema_id)
        kind = schema.name if schema and channel.message_encoding == "cdr" else ""
        definition = schema.data.decode() if schema and schema.encoding == "ros2msg" else ""
        qos = parse_qos(channel.metadata.get("offered_qos_profiles", ""))
        return Topic(channel.topic, kind or channel.message_encoding, definition, tuple(qos), count)


class SqliteFile:
    cut_short = False

    def __init__(self, path: Path) -> None:
        # rosbags puts the path into a URI as it is, where '#', '?' and '%' mean something else.
        self._reader = Sqlite3Reader(Path(quote(str(path))))
        self._reader.open()
        self.start = self._reader.metadata.start_time
        self.topics = [
            Topic(
                each.topic,
                each.msgtype,
                each.msgdef.data if each.msgdef.format.name == "MSG" else "",
                tuple(each.ext.offered_qos_profiles),
                each.msgcount,
            )
            for each in self._reader.connections
            if isinstance(each.ext, ConnectionExtRosbag2)
        ]

    def messages(self, topics: Collection[str], by_time: bool) -> Iterator[Message]:
        names = {each.id: each.topic for each in self._reader.connections if each.topic in topics}
        assert self._reader.dbconn
        rows = self._reader.dbconn.execute(
            "SELECT topic_id, timestamp, data FROM messages "
            f"WHERE topic_id IN ({','.join('?' * len(names))}) "
            f"ORDER BY {'timestamp' if by_time else 'id'}",
            tuple(names),
        )
        for key, time, data in rows:
            yield names[key], time, data

    def close(self) -> None:
        self._reader.close()
