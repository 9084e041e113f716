import errno
import resource
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from bag_builder import STORE, states
from mcap.reader import make_reader
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import Reader
from ruamel.yaml import YAML

from capable_ros.bags.bag import Bag
from capable_ros.bags.joint_messages import JOINT_STATE
from capable_ros.bags.storage import Topic
from capable_ros.bags.writer import BagWriter
from capable_ros.robot.errors import UserError

NEVER = QosTime(9223372036, 854775807)
QOS = Qos(
    *(QosHistory.KEEP_LAST, 10, QosReliability.RELIABLE, QosDurability.TRANSIENT_LOCAL),
    *(NEVER, NEVER, QosLiveliness.AUTOMATIC, NEVER, False),
)
DEFINITION = STORE.generate_msgdef(JOINT_STATE, ros_version=2)[0]
TOPIC = Topic("/joint_states", JOINT_STATE, DEFINITION, (QOS,), type_hash="RIHS01_0f")
MESSAGES = [(e.time, bytes(STORE.serialize_cdr(e.message, JOINT_STATE))) for e in states(seconds=1)]


def begun(folder):
    writer = BagWriter(folder)
    writer.add_topic(TOPIC)
    for time, data in MESSAGES:
        writer.write(TOPIC.name, time, data)
    return writer


def test_both_reference_libraries_read_it(tmp_path):
    begun(tmp_path / "run").close()
    with Reader(tmp_path / "run") as reader:
        assert [(time, data) for _, time, data in reader.messages()] == MESSAGES
        assert reader.connections[0].ext.offered_qos_profiles == [QOS]
    with (tmp_path / "run" / "run_0.mcap").open("rb") as stream:
        reader = make_reader(stream, validate_crcs=True)
        assert reader.get_header().profile == "ros2"
        found = list(reader.iter_messages())
        (inside,) = reader.iter_metadata()
    assert [(message.log_time, message.data) for _, _, message in found] == MESSAGES
    schema, channel, _ = found[0]
    assert (schema.name, schema.encoding, schema.data.decode()) == (
        JOINT_STATE,
        "ros2msg",
        DEFINITION,
    )
    assert channel.metadata.keys() == {"offered_qos_profiles", "topic_type_hash"}
    outside = YAML(typ="safe").load(tmp_path / "run" / "metadata.yaml")
    embedded = YAML(typ="safe").load(inside.metadata["serialized_metadata"])
    assert (inside.name, outside) == ("rosbag2", {"rosbag2_bagfile_information": embedded})


def test_metadata_has_what_rosbag2_reads_of_version_8(tmp_path):
    begun(tmp_path / "007").close()
    metadata = YAML(typ="safe").load(tmp_path / "007" / "metadata.yaml")
    (metadata,) = metadata.values()
    (topic,) = metadata.pop("topics_with_message_count")
    extent = {
        "starting_time": {"nanoseconds_since_epoch": MESSAGES[0][0]},
        "duration": {"nanoseconds": 980_000_000},
        "message_count": 50,
    }
    assert isinstance(metadata.pop("ros_distro"), str)
    assert metadata == extent | {
        "version": 8,
        "storage_identifier": "mcap",
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": ["007_0.mcap"],
        "files": [extent | {"path": "007_0.mcap"}],
        "custom_data": None,
    }
    never = {"sec": 9223372036, "nsec": 854775807}
    assert YAML(typ="safe").load(topic["topic_metadata"].pop("offered_qos_profiles")) == [
        {"history": 1, "depth": 10, "reliability": 1, "durability": 1, "liveliness": 1}
        | dict.fromkeys(("deadline", "lifespan", "liveliness_lease_duration"), never)
        | {"avoid_ros_namespace_conventions": False}
    ]
    assert topic == {
        "message_count": 50,
        "topic_metadata": {
            "name": "/joint_states",
            "type": JOINT_STATE,
            "serialization_format": "cdr",
            "type_description_hash": "RIHS01_0f",
        },
    }


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "run").mkdir()
    writer = begun(tmp_path / "run")
    writer.flush()
    before = (tmp_path / "run" / "run_0.mcap").read_bytes()
    for taken in (tmp_path / "run", tmp_path / "run" / "run_0.mcap"):
        with pytest.raises(UserError, match="overwrites nothing"):
            BagWriter(taken)
    with pytest.raises(UserError, match="is no folder"):
        BagWriter(tmp_path / "run" / "run_0.mcap" / "inner")
    assert (tmp_path / "run" / "run_0.mcap").read_bytes() == before
    writer.close()


def test_a_nearly_full_disk_leaves_room_to_close_the_bag(tmp_path, monkeypatch):
    writer = begun(tmp_path / "run")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=10**11, free=10**7))
    with pytest.raises(OSError, match="nearly full") as failure:
        writer.flush()
    assert failure.value.errno == errno.ENOSPC
    writer.close()
    with Bag(tmp_path / "run") as bag:
        assert (bag.count(bag.topics), bag.notes) == (50, [])


def test_a_write_that_fails_part_way_leaves_what_was_flushed(tmp_path):
    script = f"""
import os, pathlib, resource
from capable_ros.bags.writer import BagWriter, Topic
resource.setrlimit({resource.RLIMIT_FSIZE}, (50_000, 50_000))
writer = BagWriter(pathlib.Path({str(tmp_path / "run")!r}))
writer.add_topic(Topic("/noise", "std_msgs/msg/String"))
try:
    for time in range(1, 100):
        writer.write("/noise", time, os.urandom(9000))
        writer.flush()
except OSError:
    writer.close()
    print(time - 1)
"""
    flushed = int(subprocess.check_output([sys.executable, "-B", "-c", script]))
    with Bag(tmp_path / "run") as bag:
        assert bag.count(bag.topics) == flushed == 5
        assert bag.cut_short
