"""Decides whether joint states can be believed."""

import math

import numpy as np

from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.types import Array

_MUST_MOVE = 0.002  # rad of reference after which no live arm reads the same to the last bit
# What a joint may cover between two states: twice its top speed, plus this for stamps' jitter.
_JUMP = 0.05  # rad


class StateMonitor:
    """Finds states that are stale, frozen, not numbers, or not of one arm."""

    def __init__(self, arm: Arm, source: str, timeout: float) -> None:
        self._speed, self._source, self._timeout = 2 * arm.velocity, source, timeout
        self._time = self._robot_time = -math.inf
        self.reset()

    def reset(self) -> None:
        """Forgets where the arm was."""
        self._values: Array | None = None
        self._bad, self._bad_at, self._frozen = "", -math.inf, False
        self.rest()

    def rest(self) -> None:
        """Expects no more motion."""
        self._reference: Array | None = None
        self._anchor: Array | None = None  # the reference when the state last changed
        self._expected_since = math.inf

    def observe(self, time: float, robot_time: float, q: Array, dq: Array) -> bool:
        """Takes a state that arrived at `time`, and says whether it may be passed on."""
        values = np.concatenate([q, dq])
        if not (finite := np.isfinite(values)).all():
            joint = JOINTS[int(finite.argmin()) % len(JOINTS)]
            self._bad, self._bad_at = f"holds NaN or infinity for {joint}", time
            return False
        before, elapsed = self._values, robot_time - self._robot_time
        self._values, self._time, self._robot_time = values, time, robot_time
        if before is None or np.array_equal(values, before):
            return True
        self._anchor, self._expected_since, self._frozen = self._reference, math.inf, False
        jump = np.abs(q - before[: len(q)]) - self._speed * abs(elapsed)
        if jump.max() > _JUMP:
            joint = JOINTS[int(jump.argmax())]
            self._bad = f"jumps in {joint}, as if two publishers were in conflict"
            self._bad_at = time
        return jump.max() <= _JUMP

    def command(self, time: float, before: Array, reference: Array) -> None:
        """Notes that the reference went from `before` to `reference`."""
        self._anchor = before if self._anchor is None else self._anchor
        self._reference = reference
        if np.abs(reference - self._anchor).max() > _MUST_MOVE:
            self._expected_since = min(self._expected_since, time)

    def problem(self, now: float) -> str:
        if now - self._bad_at <= self._timeout:
            return f"{self._source} {self._bad}"
        if now - self._time > self._timeout:
            return f"{self._source} is stale: nothing for {self._timeout * 1000:.0f} ms"
        self._frozen |= now - self._expected_since > self._timeout
        if self._frozen:
            return f"{self._source} is frozen: every value repeats while the arm should move"
        return ""
