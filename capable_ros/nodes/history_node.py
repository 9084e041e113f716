"""Owns the tick: samples the joint states, and publishes one numbered snapshot."""

import time
from typing import Any

import numpy as np

from capable_msgs.msg import DriverStatus
from capable_ros.control.history import History
from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import run
from capable_ros.nodes.stage import StageNode
from capable_ros.robot import messages
from capable_ros.robot.types import Action, JointCommand

_SHORTEST = 0.5  # of a tick: the time that the arm gets to follow a late reference


class HistoryNode(StageNode):
    """One tick is in flight at a time, so a slow stage delays ticks and never queues them."""

    module = "history_node"

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self._status = DriverStatus()
        self._state: Any = None  # the newest JointState with the arm in it
        self._hand: Any = None  # the same for the fingers
        self._next: int | None = None  # the tick to publish; None outside an episode
        self._overridden = False
        self._due = 0.0
        self.advertise(topics.SNAPSHOT)
        self.listen(topics.JOINT_STATES, lambda m: self.guarded(self._sample, m), topics.SAMPLED)
        self.listen(topics.DRIVER_STATUS, self._on_status)
        self.join([topics.CORRECTED_ACTION, topics.JOINT_COMMAND], self._on_command)
        self._alarm = self.create_timer(1.0, self._on_alarm)
        self._alarm.cancel()

    def begin(self) -> None:
        self._history = History(self.arm, self.episode.period)
        self._history.reset(self.episode.episode, self.episode.length)
        self._interval = self.episode.period / self.episode.speed_scale
        self._last: tuple[Action, JointCommand] | tuple[()] | None = ()  # None until they are back
        self._next, self._due = 0, 0.0

    def halt(self, reason: str, error: bool = True) -> None:
        if self._next is not None and self._status.state == DriverStatus.RUNNING:
            self._next = None
            super().halt(reason, error)

    def _sample(self, message: Any) -> None:
        if any(name.startswith(f"{self.prefix}finger") for name in message.name):
            self._hand = message
        if messages.holds_arm(message, self.prefix):
            self._state = message
            self._advance()

    def _on_status(self, status: DriverStatus) -> None:
        if status.tick != self._status.tick and self._next:
            self._due = max(self._due, time.monotonic() + _SHORTEST * self._interval)
        self._status = status
        self._overridden |= status.overridden
        self.guarded(self._advance)

    def _on_command(self, action: Any, command: Any) -> None:
        if command.tick + 1 == self._next:
            self._last = messages.read_action(action), messages.read_command(command)
            self._advance()

    def _on_alarm(self) -> None:
        self._alarm.cancel()
        self.guarded(self._advance)

    def _advance(self) -> None:
        """Publishes the next snapshot if the last tick has gone round and the time has come."""
        status, episode = self._status, self.episode
        if (
            (status.state, status.episode, status.tick)
            != (DriverStatus.RUNNING, episode.episode, self._next)
            or self._last is None
            or self._state is None
            or messages.nanoseconds(self._state.header.stamp)
            < messages.nanoseconds(status.state_stamp)
        ):
            return
        now = time.monotonic()
        if not episode.lockstep and now < self._due:
            self._alarm.timer_period_ns = int((self._due - now) * 1e9) + 1
            self._alarm.reset()
            return
        # Ticks keep to their grid, but never hurry to make up for a delay.
        late = now - self._due > _SHORTEST * self._interval
        self._due = (now if late else self._due) + self._interval
        self._publish(self._last)

    def _publish(self, last: tuple[Action, JointCommand] | tuple[()]) -> None:
        header, episode = self.header(), self.episode
        fingers = messages.read_fingers(self._hand, self.prefix) if self._hand else None
        state = messages.read_joint_state(
            self._state,
            np.zeros(2) if fingers is None else fingers,
            self.prefix,
            episode.speed_scale,
            self._overridden,
        )
        snapshot = self._history.step(state, *last)
        self.tick, self._next = snapshot.tick, snapshot.tick + 1
        self._last, self._overridden = None, False
        if snapshot.progress >= 1:
            self.halt(f"the episode reached its length of {episode.length} ticks", error=False)
            return
        self.send(
            topics.SNAPSHOT,
            header,
            episode=episode.episode,
            tick=snapshot.tick,
            state_stamp=self._state.header.stamp,
            **convert.snapshot_fields(snapshot, self.prefix),
        )


def main() -> int:
    return run(HistoryNode)


if __name__ == "__main__":
    raise SystemExit(main())
