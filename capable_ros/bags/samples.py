"""Reads joint topics in one pass, decoding only the messages on either side of each tick."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from capable_ros.bags.bag import Bag
from capable_ros.bags.joint_messages import Plan, Reading, read_arm
from capable_ros.bags.joint_topics import JointTopic
from capable_ros.bags.progress import Advance
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Array

Integers = NDArray[np.int64]
_BETWEEN_REPORTS = 0x3FFF  # messages, as a mask
_LONGEST_BURST = 10  # ticks whose messages can arrive together and still be told apart


@dataclass(frozen=True)
class Samples:
    """Some of one topic's messages, in the order in which they were written."""

    order: Integers  # (n,) place in the bag
    recorded: Integers  # (n,) ns, by the recorder's clock
    stamps: Integers  # (n,) ns, by the publisher's clock; 0 if it gave none
    positions: Array  # (n, 7)
    plans: list[Plan]  # n of them on a trajectory topic, else none


def read_samples(
    bag: Bag, topics: Sequence[JointTopic], origin: int, period: int, advance: Advance
) -> list[Samples]:
    """Ticks fall on `origin` plus multiples of `period`, both in ns."""
    thinners = {topic.name: _Thinner(bag, topic) for topic in topics}
    order = 0
    for order, (name, time, data) in enumerate(bag.messages(thinners), 1):
        thinner = thinners[name]
        if not thinner.opens <= time < thinner.closes:
            thinner.flush()
            opens = time - (time - origin) % period
            silent = (opens - thinner.closes) // period if thinner.closes else 0
            thinner.shares = min(max(silent, 0) + 1, _LONGEST_BURST)
            thinner.opens, thinner.closes = opens, opens + period
        thinner.pending.append((order, time, data))
        if not order & _BETWEEN_REPORTS:
            advance(_BETWEEN_REPORTS + 1)
    advance(order & _BETWEEN_REPORTS)
    return [thinner.finish() for thinner in thinners.values()]


class _Thinner:
    """Keeps the first and the last message about the arm between one tick and the next."""

    def __init__(self, bag: Bag, topic: JointTopic) -> None:
        self._bag, self._topic = bag, topic
        self._prefix = next(iter(topic.prefixes), None)
        self.opens = self.closes = 0
        self.shares = 1  # after a silence, `pending` may hold the late messages of as many ticks
        self.pending: list[tuple[int, int, bytes]] = []
        self._integers, self._positions = array("q"), bytearray()
        self._plans: list[Plan] = []

    def flush(self) -> None:
        count = len(self.pending)
        for share in range(self.shares):
            first, end = count * share // self.shares, count * (share + 1) // self.shares
            taken = self._keep_first(range(first, end))
            self._keep_first(range(end - 1, taken, -1))
        self.pending.clear()

    def finish(self) -> Samples:
        self.flush()
        order, recorded, stamps = np.array(self._integers, dtype=np.int64).reshape(-1, 3).T
        positions = np.frombuffer(self._positions).reshape(-1, DOF)
        return Samples(order, recorded, stamps, positions, self._plans)

    def _keep_first(self, places: Iterable[int]) -> int:
        for place in places:
            order, time, data = self.pending[place]
            message = self._bag.decode(self._topic.name, data)
            reading = read_arm(self._topic.type, message, self._prefix)
            if isinstance(reading, Reading):
                self._integers.extend((order, time, reading.stamp))
                self._positions += reading.position.tobytes()
                if reading.plan:
                    self._plans.append(reading.plan)
                return place
        return len(self.pending)
