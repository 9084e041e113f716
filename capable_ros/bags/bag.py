"""A rosbag2 bag, however it was stored, as one stream of messages. Needs no ROS."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import apsw
import zstandard
from mcap.writer import MCAP0_MAGIC
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

from capable_ros.bags.files import storage_files
from capable_ros.bags.storage import DAMAGE, McapFile, Message, SqliteFile, StorageFile, Topic
from capable_ros.robot.errors import UserError
from capable_ros.robot.resources import resource

_SQLITE_MAGIC, _ROS1_MAGIC = b"SQLite format 3\0", b"#ROSBAG V"


class Bag(contextlib.ExitStack):
    """Use it in a `with` block. `topics` holds only those that have messages."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.notes: list[str] = []  # what a reader of the results should know about this bag
        self.topics: dict[str, Topic] = {}
        self._types = get_typestore(Stores.ROS2_JAZZY)
        with contextlib.ExitStack() as on_error:
            on_error.callback(self.close)
            with self._reading(path):
                paths, lost = storage_files(path)
            self._files = [(file, self._open(file)) for file in paths]
            self._gather(lost)
            on_error.pop_all()

    def messages(self, topics: Collection[str], by_time: bool = False) -> Iterator[Message]:
        """The messages of `topics`, as they were written or, in files with an index, by time."""
        for path, file in self._files:
            with self._reading(path):
                yield from file.messages(topics, by_time)

    def count(self, topics: Collection[str]) -> int:
        return sum(self.topics[name].count for name in topics)

    def of_type(self, *types: str) -> list[str]:
        return sorted(name for name, topic in self.topics.items() if topic.type in types)

    def decode(self, topic: str, data: bytes) -> Any:
        """A message of `topic` as an object with the fields of its type."""
        about = self.topics[topic]
        try:
            if about.type not in self._types.fielddefs:
                found = _types_of(about)
                if about.type not in found:
                    raise UserError(f"{self.path} has no definition of {about.type} on {topic}.")
                self._types.register({k: found[k] for k in found.keys() - self._types.fielddefs})
            return self._types.deserialize_cdr(unpacked(data), about.type)
        except (SerdeError, TypesysError, AssertionError, IndexError, *DAMAGE) as error:
            raise UserError(
                f"{self.path} is damaged: a message on {topic} is no {about.type} ({error})."
            ) from None

    def _gather(self, lost: list[str]) -> None:
        for _, file in self._files:
            for topic in file.topics:
                if known := self.topics.get(topic.name):
                    self.topics[topic.name] = replace(known, count=known.count + topic.count)
                elif topic.count:
                    self.topics[topic.name] = topic
        self.cut_short = any(file.cut_short for _, file in self._files)
        if not self.topics:
            why = ": it was cut short before the first one" if self.cut_short else ""
            raise UserError(f"{self.path} is an empty bag, with no messages{why}.")
        self.start = min(  # ns
            file.start for _, file in self._files if any(topic.count for topic in file.topics)
        )
        if self.cut_short:
            self.notes.append(
                "The bag was cut short: its recording did not end cleanly. "
                "Everything up to the cut was read."
            )
        if lost:
            self.notes.append(f"Files of this bag are missing: {', '.join(lost)}.")

    def _open(self, path: Path) -> StorageFile:
        with self._reading(path):
            plain = self._unpack(path) if _head(path).startswith(zstandard.FRAME_HEADER) else path
            head = _head(plain)
            if head.startswith(MCAP0_MAGIC):
                return McapFile(plain)
            if head.startswith(_SQLITE_MAGIC):
                file = SqliteFile(self._with_log_applied(plain))
                self.callback(file.close)
                return file
        if head.startswith(_ROS1_MAGIC):
            raise UserError(
                f"{path} is a ROS 1 bag. Convert it: rosbags-convert --src FILE --dst FOLDER."
            )
        if not head and path != self.path:
            return _Unwritten()
        what = "neither MCAP nor sqlite3" if head else "a file of 0 bytes"
        raise UserError(f"{path} is not a bag: it is {what}.")

    def _unpack(self, path: Path) -> Path:
        plain = Path(self.enter_context(TemporaryDirectory()), "unpacked")
        with path.open("rb") as source, plain.open("wb") as target:
            zstandard.ZstdDecompressor().copy_stream(source, target)
        return plain

    def _with_log_applied(self, path: Path) -> Path:
        """A killed sqlite3 recorder leaves its last messages in a log that rosbags passes over."""
        log = path.with_name(f"{path.name}-wal")
        if not log.is_file() or not log.stat().st_size:
            return path
        folder = Path(self.enter_context(TemporaryDirectory()))
        for file in (path, log):
            shutil.copyfile(file, folder / file.name)
        with contextlib.closing(apsw.Connection(str(folder / path.name))) as database:
            database.pragma("journal_mode", "delete")
        self.notes.append(f"The bag was cut short: its end was recovered from {log.name}.")
        return folder / path.name

    @contextlib.contextmanager
    def _reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:
            if isinstance(error, OSError) and error.strerror:
                raise UserError(f"cannot read {path}: {error.strerror}.") from None
            cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
            raise UserError(f"{path} is damaged, or not a rosbag2 file: {cause}.") from None


class _Unwritten:
    """The part of a bag that its recorder had only just created when it was killed."""

    def __init__(self) -> None:
        self.topics: list[Topic] = []
        self.start, self.cut_short = 0, True

    def messages(self, topics: Collection[str], by_time: bool) -> Iterator[Message]:
        return iter(())


def unpacked(data: bytes) -> bytes:
    """A message's CDR, in a bag that compresses each message too. CDR starts with a zero."""
    if not data.startswith(zstandard.FRAME_HEADER):
        return data
    return zstandard.ZstdDecompressor().decompressobj().decompress(data)


def _types_of(topic: Topic) -> dict[str, Any]:
    """Humble's recorder stores no definitions, and for our types the installed ones then serve."""
    if topic.definition:
        return get_types_from_msg(topic.definition, topic.type)
    prefixes = [*filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(":")), sys.prefix]
    types: dict[str, Any] = {}
    for share in [resource(), *(Path(prefix, "share") for prefix in prefixes)]:
        for file in share.glob("capable_msgs/msg/*.msg"):
            text = file.read_text(encoding="utf-8")
            types = get_types_from_msg(text, f"capable_msgs/msg/{file.stem}") | types
    return types


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(len(_SQLITE_MAGIC))
