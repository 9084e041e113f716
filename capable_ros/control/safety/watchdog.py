"""Decides when the arm must stop."""

from collections.abc import Mapping

from capable_ros.control.safety.limits import Limits
from capable_ros.control.safety.states import StateMonitor
from capable_ros.robot.types import Array


class Watchdog:
    def __init__(self, limits: Limits, states: StateMonitor, timeout: float) -> None:
        self._limits, self._states, self._timeout = limits, states, timeout
        self._began = self._checked = 0.0

    def begin(self, now: float) -> None:
        """The arm is about to move. Silence counts from here."""
        self._began = self._checked = now
        self._states.reset()

    def danger(self, now: float, heard: Mapping[str, float], q: Array | None) -> str:
        """Why to stop, or nothing. Call it often.

        `heard` says when each signal last came. `q` is the arm, if it should be in the box.
        """
        # After a pause of its own, what the driver reads is old, however new it looks.
        paused, self._checked = now - self._checked, now
        if paused > self._timeout:
            return f"the driver itself was held up for {paused * 1000:.0f} ms"
        if problem := self._states.problem(now):
            return problem
        if now - self._began > self._timeout and (silence := self.silence(now, heard)):
            return silence
        if q is not None and (where := self._limits.outside(q)):
            return f"the arm has left the workspace box: {where}"
        return ""

    def silence(self, now: float, heard: Mapping[str, float]) -> str:
        longest = min(heard, key=heard.__getitem__, default=None)
        if longest is None or now - heard[longest] <= self._timeout:
            return ""
        return f"no {longest} for {(now - heard[longest]) * 1000:.0f} ms"
