import shutil
import sqlite3

import pytest
import zstandard
from bag_builder import STORE, commands, merged, states, write_bag
from mcap.writer import CompressionType, IndexType, Writer

from capable_ros.bags.bag import Bag, unpacked
from capable_ros.bags.joint_messages import JOINT_STATE
from capable_ros.robot.errors import UserError

ENTRIES = merged(states(seconds=1), commands(seconds=1))
WRITTEN = [(e.topic, e.time, bytes(STORE.serialize_cdr(e.message, JOINT_STATE))) for e in ENTRIES]


def content(path):
    with Bag(path) as bag:
        found = [(topic, time, unpacked(data)) for topic, time, data in bag.messages(bag.topics)]
        assert bag.count(bag.topics) == len(found)
        assert bag.start == found[0][1]
        assert bag.decode(found[0][0], found[0][2]).name[0] == "panda_joint1"
        return found, bag.notes


def storage_file(folder):
    (file,) = (file for file in folder.iterdir() if file.suffix != ".yaml")
    return file


def plain_mcap(path, **options):
    """With no type definitions and no profile."""
    writer = Writer(str(path), **options)
    writer.start()
    schema = writer.register_schema(JOINT_STATE, "", b"")
    topics = {t: writer.register_channel(t, "cdr", schema) for t in {e.topic for e in ENTRIES}}
    for topic, time, data in WRITTEN:
        writer.add_message(topics[topic], time, data, time)
    writer.finish()
    return path


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("compression", ["none", "file", "message"])
def test_folder_file_and_folder_without_metadata_hold_the_same(tmp_path, storage, compression):
    folder = write_bag(tmp_path / "bag", ENTRIES, storage, compression)
    folder = folder.rename(tmp_path / "run #1, 50%20? é")
    for path in (folder, folder / "metadata.yaml", storage_file(folder)):
        assert content(path) == (WRITTEN, [])
    (folder / "metadata.yaml").write_text("rosbag2_bagfile_information: [cut")
    assert content(folder) == (WRITTEN, [])
    (folder / "metadata.yaml").unlink()
    assert content(folder) == (WRITTEN, [])


@pytest.mark.parametrize(
    "options",
    [
        {"compression": CompressionType.LZ4, "chunk_size": 900},
        {"use_chunking": False},
        {"index_types": IndexType.NONE, "use_statistics": False},
        {"index_types": IndexType.CHUNK},
        {"repeat_schemas": False},
        {"repeat_channels": False},
    ],
)
def test_every_kind_of_mcap(tmp_path, options):
    assert content(plain_mcap(tmp_path / "a.mcap", **options)) == (WRITTEN, [])


def test_split_bag_is_read_in_numeric_order_and_a_lost_part_is_named(tmp_path):
    folder = tmp_path / "split"
    folder.mkdir()
    for part in range(12):
        written = write_bag(tmp_path / str(part), ENTRIES[9 * part : 9 * part + 9])
        shutil.move(storage_file(written), folder / f"split_{part}.mcap")
    assert content(folder) == (WRITTEN, [])
    names = ", ".join(f"split_{part}.mcap" for part in range(12))
    metadata = f"\ufeffrosbag2_bagfile_information:\r\n  relative_file_paths: [{names}]\r\n"
    (folder / "metadata.yaml").write_text(metadata)
    (folder / "split_1.mcap").unlink()
    found, (note,) = content(folder)
    assert found == WRITTEN[:9] + WRITTEN[18:]
    assert "split_1.mcap" in note


@pytest.mark.parametrize("options", [{"chunk_size": 900}, {"use_chunking": False}])
def test_mcap_cut_anywhere_gives_what_came_before(tmp_path, options):
    whole = plain_mcap(tmp_path / "whole.mcap", **options).read_bytes()
    counts = []
    for size in [*range(900, len(whole), 397), len(whole) - 1]:
        (tmp_path / "cut.mcap").write_bytes(whole[:size])
        found, (note,) = content(tmp_path / "cut.mcap")
        assert found == WRITTEN[: len(found)]
        assert "cut short" in note
        counts.append(len(found))
    assert counts == sorted(counts)
    assert counts[-1] == len(WRITTEN)


def test_killed_sqlite_recorder_loses_nothing_and_its_files_are_left_alone(tmp_path):
    file = storage_file(write_bag(tmp_path / "live", ENTRIES[:10], "sqlite3"))
    database = sqlite3.connect(file)
    database.execute("PRAGMA journal_mode=WAL")
    ids = dict(database.execute("SELECT name, id FROM topics"))
    rows = [(ids[topic], time, data) for topic, time, data in WRITTEN[10:]]
    database.executemany("INSERT INTO messages (topic_id, timestamp, data) VALUES (?,?,?)", rows)
    database.commit()
    killed = shutil.copytree(file.parent, tmp_path / "killed")
    database.close()
    before = {each: each.read_bytes() for each in killed.iterdir()}
    found, (note,) = content(killed)
    assert found == WRITTEN
    assert "cut short" in note
    assert before == {each: each.read_bytes() for each in killed.iterdir()}


def test_damage_inside_a_bag_is_an_error(tmp_path):
    path = plain_mcap(tmp_path / "a.mcap", compression=CompressionType.NONE)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0x10
    path.write_bytes(data)
    with pytest.raises(UserError, match="damaged"):
        content(path)
    file = storage_file(write_bag(tmp_path / "b", ENTRIES, "sqlite3"))
    file.write_bytes(file.read_bytes()[:-9000])
    with pytest.raises(UserError, match="damaged"):
        content(file)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"time,q1\n0,0.1\n", "not a bag: it is neither MCAP nor sqlite3"),
        (zstandard.compress(b"some text"), "not a bag: it is neither"),
        (b"", "0 bytes"),
        (b"#ROSBAG V2.0\n", "ROS 1 bag"),
        (b"\x89MCAP0\r\n", "empty bag.*cut short"),
    ],
)
def test_files_that_are_no_bag(tmp_path, data, cause):
    (tmp_path / "a.mcap").write_bytes(data)
    with pytest.raises(UserError, match=cause):
        Bag(tmp_path / "a.mcap")


def test_folders_that_are_no_bag_or_an_empty_one(tmp_path):
    for storage in ("mcap", "sqlite3"):
        with pytest.raises(UserError, match="empty bag"):
            Bag(write_bag(tmp_path / storage, [], storage))
    with pytest.raises(UserError, match=r"not a bag.*Bags inside it: .*sqlite3"):
        Bag(tmp_path)
    with pytest.raises(UserError, match="no such file"):
        Bag(tmp_path / "absent")
    plain_mcap(tmp_path / "monday.mcap")
    plain_mcap(tmp_path / "tuesday.mcap")
    with pytest.raises(UserError, match=r"several bags.*monday.mcap, tuesday.mcap"):
        Bag(tmp_path)
    with sqlite3.connect(tmp_path / "other.db3") as database:
        database.execute("CREATE TABLE people (name)")
    with pytest.raises(UserError, match="not a rosbag2 file"):
        Bag(tmp_path / "other.db3")
