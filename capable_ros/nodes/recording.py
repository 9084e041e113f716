"""Records a graph's topics, for the recorder node and for `capable bag record`."""

import contextlib
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile

from capable_ros.bags.writer import BagWriter
from capable_ros.nodes import bag_topics, topics
from capable_ros.nodes.graph import joint_states_topic

# A subscription to each waits from the start, so that not even a first message is missed.
GRAPH_TOPICS = (
    *(topics.EPISODE, topics.DRIVER_STATUS, topics.SCENE_STATE, topics.SNAPSHOT, topics.ACTION),
    *(topics.ESTIMATE, topics.CORRECTED_ACTION, topics.JOINT_COMMAND, topics.JOINT_REFERENCE),
    *(topics.PLANNED_FAULTS, topics.FAULTS, topics.HALT),
)
JOINT_STATE_TOPICS = (joint_states_topic({"driver": "franka_ros2"}), topics.JOINT_STATES.name)
FLUSH_PERIOD = 0.2  # s, the most that a kill can cost
_DRAIN_TIME = 3.0  # s, at most, for what is still queued at the end


class Recording:
    """Writes for as long as `node` spins. If the disk fails it stops, and calls `on_failure`."""

    def __init__(
        self, node: Node, folder: Path, on_failure: Callable[[str], Any], extra: Iterable[str] = ()
    ) -> None:
        self._node, self._on_failure = node, on_failure
        own = {node.resolve_topic_name(topic.name): topic for topic in GRAPH_TOPICS}
        # Others may publish these, so type and QoS are learnt from the publisher.
        others = (*JOINT_STATE_TOPICS, topics.DIAGNOSTICS.name, *extra)
        self.awaited = {node.resolve_topic_name(name) for name in others} - own.keys()
        self.writer = BagWriter(folder)
        self.failure = ""
        self._described: set[str] = set()
        self._subscriptions: list[Any] = []
        # Times come from the steady clock, so that a step of the system's cannot reorder the bag.
        self._epoch = time.time_ns() - time.monotonic_ns()
        for name, topic in own.items():
            self._subscribe(name, topic.kind, bag_topics.deep(topic.kind, topic.qos))
        self._timer = node.create_timer(FLUSH_PERIOD, self._tend)

    def close(self) -> None:
        deadline, count = time.monotonic() + _DRAIN_TIME, -1
        self._timer.cancel()
        while self._node.executor and count != self.writer.count and time.monotonic() < deadline:
            count = self.writer.count
            for _ in range(3):  # one of these may go to a timer
                self._node.executor.spin_once(timeout_sec=0.02)
        if not self.failure:
            self._guarded(self.writer.close)

    def _subscribe(self, name: str, kind: Any, qos: QoSProfile) -> None:
        callback = partial(self._guarded, self._write, name, kind, qos)
        self._subscriptions.append(
            self._node.create_subscription(kind, name, lambda data: callback(data), qos, raw=True)
        )

    def _write(self, name: str, kind: Any, qos: QoSProfile, data: bytes) -> None:
        now = self._epoch + time.monotonic_ns()
        if name not in self._described:
            offers = [each.qos_profile for each in self._node.get_publishers_info_by_topic(name)]
            self.writer.add_topic(bag_topics.describe(name, kind, offers or [qos]))
            self._described.add(name)
        self.writer.write(name, now, data)

    def _tend(self) -> None:
        for name in sorted(self.awaited):
            if publishers := self._node.get_publishers_info_by_topic(name):
                self.awaited.remove(name)
                if kind := bag_topics.installed(publishers[0].topic_type):
                    offers = [bag_topics.to_bag(each.qos_profile) for each in publishers]
                    self._subscribe(name, kind, bag_topics.shared_qos(kind, offers))
                else:
                    why = f"{publishers[0].topic_type} is not installed"
                    self._node.get_logger().warning(f"{name} is not recorded: {why}")
        self._guarded(self.writer.flush)

    def _guarded(self, write: Callable[..., None], *arguments: Any) -> None:
        if self.failure:
            return
        try:
            write(*arguments)
        except OSError as error:
            self.failure = (
                f"the recording to {self.writer.folder} has stopped: {error.strerror}. "
                "What was written until now can be read."
            )
            self._timer.cancel()
            for subscription in self._subscriptions:
                self._node.destroy_subscription(subscription)
            if write != self.writer.close:
                with contextlib.suppress(OSError):
                    self.writer.close()
            self._on_failure(self.failure)
