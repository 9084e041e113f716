"""Runs History again on a played recording, sampling the joint states that the live one did."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Any

from capable_ros.bags.tick_join import PARTS, RecordedTick, TickJoin
from capable_ros.control.history import History
from capable_ros.robot import messages
from capable_ros.robot.types import ArmState, Snapshot

_STATES_KEPT = 60_000  # a minute at 1 kHz, for the time between episodes


@dataclass(frozen=True)
class RerunTick:
    episode: Any  # the message
    recorded: RecordedTick
    snapshot: Snapshot  # made anew


class Rerun:
    """Messages may come at any pace, and topics in any order among themselves."""

    def __init__(self) -> None:
        self._join, self._ticks = TickJoin(), deque[RecordedTick]()
        self._episodes: dict[int, Any] = {}
        self._states: deque[Any] = deque(maxlen=_STATES_KEPT)
        self._outputs: dict[str, deque[Any]] = {
            "corrected_action": deque(),
            "joint_command": deque(),
        }
        self._before: RerunTick | None = None
        self._has_states = self._finished = False

    def add(self, topic: str, message: Any) -> None:
        if topic in PARTS:
            self._ticks.extend(self._join.add(topic, message))
        elif topic == "episode":
            self._episodes[message.episode] = message
        elif topic == "joint_states":
            self._states.append(message)
            self._has_states = True
        else:
            self._outputs[topic].append(message)

    def finish(self) -> None:
        """Nothing more will come, so no tick waits any longer for what it lacks."""
        self._ticks.extend(self._join.finish())
        self._finished = True

    def step(self) -> RerunTick | None:
        """The next tick, if all that it needs has arrived."""
        while self._ticks and self._ticks[0].snapshot.episode not in self._episodes:
            if not self._finished and self._ticks[0].snapshot.episode > max(
                self._episodes, default=0
            ):
                return None
            self._ticks.popleft()  # of an episode from before the recording
        if not self._ticks:
            return None
        tick, before = self._ticks[0], self._before
        live, episode = tick.snapshot, self._episodes[tick.snapshot.episode]
        follows = before and before.episode is episode and before.snapshot.tick + 1 == live.tick
        wanted = [(self._states, live.state_stamp)]
        if before and follows:
            wanted += [(q, before.recorded.snapshot.header.stamp) for q in self._outputs.values()]
        found = [_take(queue, stamp) for queue, stamp in wanted]
        # An empty queue has not reached this tick yet. Any other has passed it, or holds it.
        awaited = wanted if self._has_states else wanted[1:]
        if not self._finished and not all(queue for queue, _ in awaited):
            return None

        self._ticks.popleft()
        if not follows:
            self._history = History(messages.read_arm(episode), episode.period)
            self._history.reset(episode.episode, episode.length)
        recorded = messages.read_snapshot(live)
        state = _state(found[0], recorded, episode)
        if follows and all(found[1:]):
            last = messages.read_action(found[1]), messages.read_command(found[2])
            snapshot = self._history.step(state, *last)
        else:
            # What led to this tick was not recorded, but the live snapshot tells it.
            snapshot = replace(self._history.step(state), last=recorded.last)
        snapshot = replace(snapshot, tick=recorded.tick, progress=recorded.progress)
        self._before = RerunTick(episode, tick, snapshot)
        return self._before


def _take(queue: deque[Any], stamp: Any) -> Any:
    """Drops what is older than `stamp`, and returns the message that has it, if any."""
    wanted = messages.nanoseconds(stamp)
    while queue and messages.nanoseconds(queue[0].header.stamp) < wanted:
        queue.popleft()
    return queue[0] if queue and messages.nanoseconds(queue[0].header.stamp) == wanted else None


def _state(message: Any, recorded: Snapshot, episode: Any) -> ArmState:
    overridden, prefix = not recorded.last.trusted, episode.joint_prefix
    if message is None or not messages.holds_arm(message, prefix):
        return ArmState(recorded.q, recorded.dq, recorded.fingers, overridden)
    return messages.read_joint_state(
        message, recorded.fingers, prefix, episode.speed_scale, overridden
    )
