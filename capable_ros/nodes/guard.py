"""Feeds the safety layer from a driver's topics."""

from __future__ import annotations

import math
import time
from collections import deque
from typing import TYPE_CHECKING, Any

import numpy as np
from std_msgs.msg import Header

from capable_ros.control.safety.limits import Limits
from capable_ros.control.safety.settings import SafetySettings
from capable_ros.control.safety.states import StateMonitor
from capable_ros.control.safety.watchdog import Watchdog
from capable_ros.nodes import topics
from capable_ros.robot import messages
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Array, JointCommand
from capable_ros.robot.workspace import Workspace

if TYPE_CHECKING:
    from capable_ros.nodes.driver import DriverNode

_OUTPUTS = {
    "history": topics.SNAPSHOT,
    "vla": topics.ACTION,
    "encoder": topics.ESTIMATE,
    "residual": topics.CORRECTED_ACTION,
    "controller": topics.JOINT_COMMAND,
    "lock_injector": topics.JOINT_REFERENCE,
}
_CONFLICT_LASTS = 2.0  # s after another publisher's last message
_OWN_STAMPS = 1000


class Guard:
    def __init__(self, node: DriverNode, source: str) -> None:
        """`source` names where the states come from, if not from the driver itself."""
        self._prefix, self._roster = node.prefix, node.roster
        self._lockstep, self._interval = node.lockstep, node.interval
        self.timeout = node.config.get(SafetySettings).timeout
        name = node.resolve_topic_name
        self._state_topic = name(topics.JOINT_STATES.name)
        self.reference_topic = name(topics.JOINT_REFERENCE.name)
        self._signals = {
            stage: f"{name(topics.HEARTBEAT.name)} from {stage}, which publishes {name(out.name)},"
            for stage, out in _OUTPUTS.items()
        }
        self.limits = Limits(node.arm, node.config.get(Workspace), node.period)
        self.states = StateMonitor(node.arm, source or self._state_topic, self.timeout)
        self._watchdog = Watchdog(self.limits, self.states, self.timeout)
        self._stamps: deque[int] = deque(maxlen=_OWN_STAMPS)
        self._conflict_at = self._moved_at = -math.inf
        self._faults: Any = None
        node.listen(topics.JOINT_STATES, self._on_joint_states, topics.OVERHEARD)
        node.listen(topics.FAULTS, lambda faults: setattr(self, "_faults", faults))

    def begin(self, q: Array) -> None:
        """The arm is about to move from `q`."""
        self._moved_at = time.monotonic()
        self.limits.reset(q)
        self._watchdog.begin(self._moved_at)

    def limit(self, command: JointCommand, moves: bool) -> tuple[JointCommand, str]:
        before, self._moved_at = self.limits.reference, time.monotonic()
        command, notice = self.limits.step(command)
        if moves:
            self.states.command(self._moved_at, before, command.position)
        return command, notice

    def danger(self, q: Array | None) -> str:
        """Why to stop, or nothing. In lockstep nothing moves while anything is late."""
        if (danger := self.conflict()) or self._lockstep:
            return danger
        now = time.monotonic()
        if danger := self._watchdog.danger(now, self._heard(), q):
            return danger
        # Later than a missing heartbeat, which tells more. The arm is at rest by then.
        if self._roster.stages and now - self._moved_at > self._interval + 3 * self.timeout:
            return f"no {self.reference_topic}, though every stage is alive"
        return ""

    def silence(self) -> str:
        return "" if self._lockstep else self._watchdog.silence(time.monotonic(), self._heard())

    def claim(self, header: Header) -> None:
        """Marks a joint state as the driver's own."""
        self._stamps.appendleft(messages.nanoseconds(header.stamp))

    def conflict(self) -> str:
        if time.monotonic() - self._conflict_at > _CONFLICT_LASTS:
            return ""
        return f"{self._state_topic} has two publishers in conflict: another node sends the arm too"

    def _heard(self) -> dict[str, float]:
        return {self._signals[stage]: when for stage, when in self._roster.heard.items()}

    def locked(self, tick: int) -> Array:
        """Which joints (7,) are locked by the episode's `tick`."""
        faults = messages.read_faults(self._faults, self._prefix) if self._faults else ()
        acting = [fault for fault in faults if fault.onset <= max(tick, self._faults.tick)]
        held = {fault.joint for fault in acting if fault.family in ("lock", "softlock")}
        return np.array([joint in held for joint in range(DOF)])

    def _on_joint_states(self, message: Any) -> None:
        # A hand's or another arm's states may share the topic.
        if messages.nanoseconds(message.header.stamp) not in self._stamps and any(
            name.startswith(f"{self._prefix}joint") for name in message.name
        ):
            self._conflict_at = time.monotonic()
