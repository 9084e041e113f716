"""Republishes a bag, for the player node and for `capable bag play`."""

import time
from collections.abc import Mapping
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from capable_ros.bags.bag import Bag, unpacked
from capable_ros.bags.joint_messages import JOINT_STATE, NS
from capable_ros.nodes import bag_topics, topics
from capable_ros.robot.errors import UserError

_PERIOD = 0.002  # s between looks at what is due
_BATCH = 200  # messages in one go, at most
_CLOCK_PERIOD, _CHECK_PERIOD = 0.025, 0.1  # s
_SHARED = ("/rosout", "/parameter_events", "/diagnostics", "/tf", "/tf_static")


class Playback:
    """`start` it, and spin `node` until it is `done`.

    A bag's commands would move a live robot, and its states would mislead a live controller. So
    playing ends with a UserError, raised from the spin, as soon as either is seen.
    """

    def __init__(
        self, node: Node, bag: Bag, names: Mapping[str, str], clock: str, rate: float
    ) -> None:
        """`names` gives the name to publish under for each of the bag's topics to play."""
        self._node, self._bag, self._rate = node, bag, rate
        self.skipped: dict[str, str] = {}  # the type of each topic that cannot be played
        self.publishers: dict[str, Any] = {}
        for recorded, name in names.items():
            topic = bag.topics[recorded]
            if kind := bag_topics.installed(topic.type):
                qos = bag_topics.shared_qos(kind, topic.qos)
                self.publishers[recorded] = node.create_publisher(kind, name, qos)
            else:
                self.skipped[recorded] = topic.type
        if not self.publishers:
            missing = ", ".join(sorted(set(self.skipped.values()))) or "it has no topic to play"
            raise UserError(f"cannot play {bag.path}: none of its types is installed ({missing}).")
        self._as_recorded = any(name == recorded for recorded, name in names.items())
        self._clock = node.create_publisher(Clock, clock, topics.SAMPLED)
        self._messages = bag.messages(self.publishers, by_time=True)
        self._next = next(self._messages, None)
        self.count, self.done = 0, False

    def start(self) -> None:
        self._check_alone()
        self._began = self._checked = time.monotonic()
        self._clocked = 0.0
        self._timer = self._node.create_timer(_PERIOD, self._play)

    def _play(self) -> None:
        now = time.monotonic()
        if now - self._checked > _CHECK_PERIOD:
            self._checked = now
            self._check_alone()
        reached = self._bag.start + round((now - self._began) * self._rate * NS)
        for _ in range(_BATCH):
            if self._next is None or self._next[1] > reached:
                break
            self.publishers[self._next[0]].publish(unpacked(self._next[2]))
            self.count, self._last = self.count + 1, self._next[1]
            self._next = next(self._messages, None)
        if self._next is None or now - self._clocked > _CLOCK_PERIOD:
            self._clocked = now
            shown = min(reached, self._next[1]) if self._next else self._last
            self._clock.publish(Clock(clock=Time(nanoseconds=shown).to_msg()))
        if self._next is None:
            self._timer.cancel()
            for publisher in self.publishers.values():
                publisher.wait_for_all_acked(Duration(seconds=5))
            self.done = True

    def _check_alone(self) -> None:
        ours = {publisher.topic_name for publisher in self.publishers.values()}
        for name, types in self._node.get_topic_names_and_types():
            watched = name in ours or (self._as_recorded and JOINT_STATE in types)
            if (
                watched
                and name not in _SHARED
                and self._node.count_publishers(name) > (name in ours)
            ):
                raise UserError(
                    f"something live publishes {name}, and a played bag could move a robot.\n"
                    "Stop it, or play in another namespace or ROS_DOMAIN_ID."
                )
