"""Feeds the safety layer from a driver's topics."""

import math
import time
from collections import deque
from typing import Any

import numpy as np
from std_msgs.msg import Header

from capable_ros.control.safety.limits import Limits
from capable_ros.control.safety.settings import SafetySettings
from capable_ros.control.safety.states import StateMonitor
from capable_ros.control.safety.watchdog import Watchdog
from capable_ros.nodes import topics
from capable_ros.nodes.base import GraphNode
from capable_ros.nodes.roster import Roster
from capable_ros.robot import messages
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Array
from capable_ros.robot.workspace import Workspace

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
    def __init__(
        self, node: GraphNode, arm: Arm, prefix: str, period: float, roster: Roster, source: str
    ) -> None:
        """`source` names where the states come from, if not from the driver itself."""
        self._prefix, self._roster = prefix, roster
        self.timeout = node.config.get(SafetySettings).timeout
        name = node.resolve_topic_name
        self._state_topic = name(topics.JOINT_STATES.name)
        self.reference_topic = name(topics.JOINT_REFERENCE.name)
        self._signals = {
            stage: f"{name(topics.HEARTBEAT.name)} from {stage}, which publishes {name(out.name)},"
            for stage, out in _OUTPUTS.items()
        }
        self.limits = Limits(arm, node.config.get(Workspace), period)
        self.states = StateMonitor(arm, source or self._state_topic, self.timeout)
        self.watchdog = Watchdog(self.limits, self.states, self.timeout)
        self._stamps: deque[int] = deque(maxlen=_OWN_STAMPS)
        self._conflict_at = -math.inf
        self._faults: Any = None
        node.listen(topics.JOINT_STATES, self._on_joint_states, topics.OVERHEARD)
        node.listen(topics.FAULTS, lambda faults: setattr(self, "_faults", faults))

    def claim(self, header: Header) -> None:
        """Marks a joint state as the driver's own."""
        self._stamps.appendleft(messages.nanoseconds(header.stamp))

    def conflict(self, now: float) -> str:
        if now - self._conflict_at > _CONFLICT_LASTS:
            return ""
        return f"{self._state_topic} has two publishers in conflict: another node sends the arm too"

    def heard(self) -> dict[str, float]:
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
