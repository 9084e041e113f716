"""Gathers the recorded messages of each tick, offline and in a replay alike."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from capable_ros.robot.messages import nanoseconds

PARTS = ("snapshot", "action", "estimate")  # their topics' names


@dataclass
class RecordedTick:
    """A part is None if the bag lacks it."""

    snapshot: Any = None
    action: Any = None
    estimate: Any = None
    time: int = 0  # ns, when the snapshot was recorded


class TickJoin:
    """Gives the ticks that the live encoder took. Topics may be in any order among themselves.

    The graph's own join drops a tick that lacks a part. Here a message that the recorder lost must
    not cost the rest of its tick.
    """

    def __init__(self, parts: Collection[str] = PARTS) -> None:
        self._parts = parts
        self._pending: dict[tuple[int, int, int], RecordedTick] = {}
        self._order: list[tuple[int, int, int]] = []  # of the snapshots

    def add(self, part: str, message: Any, time: int = 0) -> list[RecordedTick]:
        """The ticks that `message` settles, in order."""
        # A graph that was started again counts its episodes anew, so the stamp is in the key.
        key = (nanoseconds(message.header.stamp), message.episode, message.tick)
        tick = self._pending.setdefault(key, RecordedTick())
        if getattr(tick, part) is not None:
            return []
        setattr(tick, part, message)
        if part == "snapshot":
            tick.time = time
            self._order.append(key)
        if any(getattr(tick, each) is None for each in self._parts):
            return []
        # Each topic is in order, so what the earlier ticks lack will never come.
        return self._settle(self._order.index(key) + 1)

    def finish(self) -> list[RecordedTick]:
        return self._settle(len(self._order))

    def _settle(self, count: int) -> list[RecordedTick]:
        ticks = [self._pending.pop(key) for key in self._order[:count]]
        del self._order[:count]
        following = [tick.snapshot.episode for tick in ticks[1:]] + [None]
        # An episode may end between its last snapshot and the encoder.
        return [
            tick
            for tick, episode in zip(ticks, following, strict=False)
            if episode == tick.snapshot.episode or all(getattr(tick, p) for p in self._parts)
        ]
