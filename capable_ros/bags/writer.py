"""Writes a rosbag2 bag with MCAP storage, in a way that a kill or a full disk leaves readable."""

import contextlib
import errno
import io
import os
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from mcap.writer import Writer
from rosbags.rosbag2.metadata import dump_qos_v8
from ruamel.yaml import YAML

from capable_ros.bags.files import METADATA, METADATA_ROOT
from capable_ros.bags.storage import Topic
from capable_ros.networks.atomic import write_atomically
from capable_ros.robot.errors import UserError

# The last version that Humble's rosbag2 reads: version 9 changes how QoS is written.
METADATA_VERSION = 8
RESERVE = 64 * 2**20  # bytes of the disk left to the robot's logs, and to closing the bag
_RESERVE_SHARE = 0.02  # of a small disk


def check_is_new(folder: Path) -> None:
    """Refuses a place that holds anything, or in which no bag can be made."""
    try:
        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(f"{folder} exists, and a recording overwrites nothing. Name a new one.")
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    except OSError as error:
        raise UserError(f"cannot record to {folder}: {error.strerror}.") from None
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise UserError(f"cannot record to {folder}: {nearest} is no folder that you may write.")


class BagWriter:
    """After the constructor, a method raises OSError if the disk fails; call `close` even then."""

    def __init__(self, folder: Path) -> None:
        check_is_new(folder)
        self.folder = folder
        self._name = f"{folder.resolve().name}_0.mcap"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._file = (folder / self._name).open("xb")
        except OSError as error:
            raise UserError(f"cannot record to {folder}: {error.strerror}.") from None
        self._mcap = Writer(self._file)
        self._mcap.start(profile="ros2")
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, tuple[int, Topic]] = {}
        self._counts: Counter[str] = Counter()
        self._first, self._last = 2**63 - 1, 0
        self._torn = False  # a write failed part way, so an index would point at the wrong bytes

    @property
    def count(self) -> int:
        return self._counts.total()

    def add_topic(self, topic: Topic) -> None:
        if topic.type not in self._schemas:
            encoding, definition = "ros2msg" if topic.definition else "", topic.definition.encode()
            self._schemas[topic.type] = self._mcap.register_schema(topic.type, encoding, definition)
        about = {"offered_qos_profiles": _qos(topic), "topic_type_hash": topic.type_hash}
        channel = self._mcap.register_channel(topic.name, "cdr", self._schemas[topic.type], about)
        self._channels[topic.name] = channel, topic

    def write(self, topic: str, time: int, data: bytes) -> None:
        """`time` is when it was received, in ns."""
        self._torn = True
        self._mcap.add_message(self._channels[topic][0], time, data, time)
        self._torn = False
        self._counts[topic] += 1
        self._first, self._last = min(self._first, time), max(self._last, time)

    def flush(self) -> None:
        """From now on, all that was written outlasts this process."""
        self._torn = True
        self._mcap.flush()
        self._torn = False
        disk = shutil.disk_usage(self.folder)
        if disk.free < min(RESERVE, _RESERVE_SHARE * disk.total):
            raise OSError(errno.ENOSPC, "The disk is nearly full")

    def close(self) -> None:
        """Adds the index and the metadata, unless a write has failed."""
        try:
            if not self._torn:
                metadata = self._metadata()
                self._mcap.flush()
                self._mcap.add_metadata("rosbag2", {"serialized_metadata": _yaml(metadata)})
                self._mcap.finish()
                self._file.flush()
                os.fsync(self._file.fileno())
                write_atomically(self.folder / METADATA, _yaml({METADATA_ROOT: metadata}).encode())
        finally:
            with contextlib.suppress(OSError):
                self._file.close()

    def _metadata(self) -> dict[str, Any]:
        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": max(self._last - self._first, 0)},
                "message_count": self.count,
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
                "message_count": self._counts[topic.name],
            }
            for _, topic in self._channels.values()
        ]
        return {
            "version": METADATA_VERSION,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": topics,
            "compression_format": "",  # MCAP compresses its chunks by itself
            "compression_mode": "",
            "relative_file_paths": [self._name],
            "files": [{"path": self._name, **extent()}],
            "custom_data": None,
            "ros_distro": os.environ.get("ROS_DISTRO", ""),
        }


def _qos(topic: Topic) -> str:
    return dump_qos_v8(list(topic.qos))


def _yaml(content: object) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 2**16
    yaml.dump(content, text)
    return text.getvalue()
