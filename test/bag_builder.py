"""Bags as other stacks write them, made with `rosbags`."""

from dataclasses import dataclass, replace

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from capable_ros.bags.bag import Bag
from capable_ros.bags.joint_messages import ARRAY, JOINT_STATE, NS, TRAJECTORY
from capable_ros.bags.joint_topics import Choice
from capable_ros.bags.offline import evaluate
from capable_ros.bags.progress import Progress
from capable_ros.bags.resampled import resampled_ticks
from capable_ros.control.methods import Method
from capable_ros.robot.settings import Config

STORE = get_typestore(Stores.ROS2_HUMBLE)
T0 = 1_700_000_000 * NS
NAMES = [f"panda_joint{number}" for number in range(1, 8)]
POSE = np.array([0.0, -0.4, 0.1, -2.0, 0.0, 1.8, 0.7])
NONE = np.array([])


@dataclass(frozen=True)
class Entry:
    topic: str
    time: int  # ns
    message: object


def make(kind, *fields):
    return STORE.types[kind](*fields)


def ns(seconds):
    return T0 + round(seconds * NS)


def header(stamp):
    return make("std_msgs/msg/Header", make("builtin_interfaces/msg/Time", *divmod(stamp, NS)), "")


def joint_state(position, stamp=0, names=NAMES, velocity=NONE):
    return make(JOINT_STATE, header(stamp), list(names), np.array(position, float), velocity, NONE)


def trajectory(points, times, stamp=0, names=NAMES, velocities=None):
    made = [
        make(
            "trajectory_msgs/msg/JointTrajectoryPoint",
            *(np.array(point), NONE if velocities is None else velocities[k], NONE, NONE),
            make("builtin_interfaces/msg/Duration", *divmod(round(time * NS), NS)),
        )
        for k, (point, time) in enumerate(zip(points, times, strict=True))
    ]
    return make(TRAJECTORY, header(stamp), list(names), made)


def array(values, labels=()):
    dimensions = [make("std_msgs/msg/MultiArrayDimension", label, 1, 1) for label in labels]
    return make(ARRAY, make("std_msgs/msg/MultiArrayLayout", dimensions, 0), np.array(values))


def commanded(time):
    return POSE + 0.15 * np.sin(2 * np.pi * 0.3 * time + np.arange(7) / 4)


def measured(time, stuck=None):
    """An arm that trails its command by 20 ms. `stuck` is (joint, since)."""
    position = commanded(time - 0.02)
    if stuck and time > stuck[1]:
        position[stuck[0]] = commanded(stuck[1] - 0.02)[stuck[0]]
    return position


def states(rate=50, seconds=5.0, stuck=(2, 2.8), topic="/joint_states", names=NAMES):
    times = np.arange(round(rate * seconds)) / rate
    return [Entry(topic, ns(t), joint_state(measured(t, stuck), ns(t), names)) for t in times]


def commands(rate=50, seconds=5.0, form=joint_state, topic="/joint_commands"):
    times = np.arange(round(rate * seconds)) / rate
    return [Entry(topic, ns(t), form(commanded(t))) for t in times]


def merged(*streams):
    return sorted((entry for stream in streams for entry in stream), key=lambda entry: entry.time)


def changed(entries, change):
    return [replace(entry, message=change(entry.message)) for entry in entries]


def write_bag(path, entries, storage="mcap", compression="none"):
    writer = Writer(path, version=8, storage_plugin=StoragePlugin[storage.upper()])
    writer.set_compression(CompressionMode[compression.upper()], CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for entry in entries:
            kind = entry.message.__msgtype__
            if entry.topic not in connections:
                connections[entry.topic] = writer.add_connection(entry.topic, kind, typestore=STORE)
            data = STORE.serialize_cdr(entry.message, kind)
            writer.write(connections[entry.topic], entry.time, data)
    return path


def read_ticks(path, **choice):
    """What the estimator is given: a row a tick of time, trusted, q, commanded and servo error."""
    with Bag(path) as bag:
        ticks = resampled_ticks(bag, Choice(**choice), Config.load(), Progress())
    return np.array(
        [
            [tick.time, last.trusted, *tick.snapshot.q, *last.commanded, *last.servo_error]
            for tick in ticks.read()
            for last in [tick.snapshot.last]
        ]
    )


def summary(path, method="classical", **choice):
    (run,) = evaluate(path, [Method(method, Config.load())], Choice(**choice), Progress())
    return run.summary
