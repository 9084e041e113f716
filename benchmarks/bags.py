"""`capable bag eval` on long 1 kHz bags, against `rosbags` only decoding their joint messages.

Both sides are whole processes, timed by the CPU they use. With `--tenfold` the first bag is also
evaluated at ten times its length.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tyro
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from capable_ros.bags.storage import Topic
from capable_ros.bags.writer import BagWriter
from capable_ros.robot.arm import Arm

STORE = get_typestore(Stores.ROS2_JAZZY)
JOINT_STATE, IMAGE = "sensor_msgs/msg/JointState", "sensor_msgs/msg/Image"
TOPICS = {"/joint_states": JOINT_STATE, "/joint_commands": JOINT_STATE, "/camera": IMAGE}
CASES = (  # storage, and milliseconds between commands
    (StoragePlugin.MCAP, 1),
    (StoragePlugin.MCAP, 50),
    (StoragePlugin.SQLITE3, 50),
)
START = 1_700_000_000  # s
DECODE = f"""
import pathlib, sys
from rosbags.highlevel import AnyReader
with AnyReader([pathlib.Path(sys.argv[1])]) as reader:
    joints = [each for each in reader.connections if each.msgtype == {JOINT_STATE!r}]
    for connection, _, data in reader.messages(joints):
        reader.deserialize(data, connection.msgtype)
"""


def serialised(kind: str, *fields: object) -> bytes:
    stamp = STORE.types["builtin_interfaces/msg/Time"](0, 0)
    header = STORE.types["std_msgs/msg/Header"](stamp, "")
    return bytes(STORE.serialize_cdr(STORE.types[kind](header, *fields), kind))


def joint_states(milliseconds: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A serialised message a row, made by filling in a template."""
    marker, names = np.full(7, np.pi), [f"panda_joint{n}" for n in range(1, 8)]
    template = serialised(JOINT_STATE, names, marker, np.zeros(7), np.zeros(7))
    rows = np.tile(np.frombuffer(template, np.uint8), (len(positions), 1))
    stamps = np.column_stack([START + milliseconds // 1000, milliseconds % 1000 * 10**6])
    rows[:, 4:12] = stamps.astype("<u4").view(np.uint8)
    place = template.index(marker.tobytes())
    rows[:, place : place + marker.nbytes] = positions.view(np.uint8)
    return rows


def messages(seconds: int, command_every: int) -> Iterator[tuple[str, int, bytes]]:
    """An arm that sways, and whose joint5 locks half way."""
    home, image = Arm.load().home, serialised(IMAGE, 64, 64, "mono8", 0, 64, np.zeros(4096, "u1"))

    def path(time: np.ndarray) -> np.ndarray:
        return home + 0.2 * np.sin(time[:, None] * np.linspace(1.0, 2.0, 7))

    for second in range(seconds):
        now = 1000 * second + np.arange(1000)
        measured = path(now / 1000 - 0.02)
        measured[:, 4] = path(np.minimum(now / 1000, seconds / 2) - 0.02)[:, 4]
        states, commands = joint_states(now, measured), joint_states(now, path(now / 1000))
        for k in range(1000):
            time = (START + second) * 10**9 + k * 10**6
            yield "/joint_states", time, states[k].tobytes()
            if k % command_every == 0:
                yield "/joint_commands", time, commands[k].tobytes()
            if k % 100 == 0:
                yield "/camera", time, image


def write(path: Path, storage: StoragePlugin, seconds: int, command_every: int) -> Path:
    if storage is StoragePlugin.MCAP:  # ours writes several times as fast
        with closing(BagWriter(path)) as ours:
            for topic, kind in TOPICS.items():
                ours.add_topic(Topic(topic, kind, STORE.generate_msgdef(kind, ros_version=2)[0]))
            for message in messages(seconds, command_every):
                ours.write(*message)
        return path
    with Writer(path, version=8, storage_plugin=storage) as writer:
        connections = {t: writer.add_connection(t, k, typestore=STORE) for t, k in TOPICS.items()}
        for topic, time, data in messages(seconds, command_every):
            writer.write(connections[topic], time, data)
    return path


def measure(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak memory, in MB, of Python with these arguments."""
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def evaluate(bag: Path) -> tuple[float, float, str]:
    out = bag.with_suffix(".out")
    seconds, memory = measure("-m", "capable_ros", "bag", "eval", bag, "--out", out)
    events = json.loads((out / "summary.json").read_text())["events"]
    return seconds, memory, ", ".join(f"{e['joint']} from {e['start']} s" for e in events[:3])


def main(minutes: int = 10, tenfold: bool = False) -> None:
    for number, (storage, every) in enumerate(CASES):
        with TemporaryDirectory() as folder:
            bag = write(Path(folder, "bag"), storage, 60 * minutes, every)
            decoding, _ = measure("-c", DECODE, bag)
            ours, memory, found = evaluate(bag)
            print(
                f"{minutes} min, {storage.name.lower()}, commands at {1000 // every} Hz: "
                f"eval {ours:.1f} s, decoding {decoding:.1f} s, ratio {ours / decoding:.2f}, "
                f"{memory:.0f} MB; found {found or 'nothing'}"
            )
            if tenfold and number == 0:
                longer, memory, found = evaluate(
                    write(Path(folder, "long"), storage, 600 * minutes, every)
                )
                print(
                    f"{10 * minutes} min: eval {longer:.1f} s, {longer / ours:.1f} times as long, "
                    f"{memory:.0f} MB; found {found or 'nothing'}"
                )


if __name__ == "__main__":
    tyro.cli(main)
