"""Joint positions over time, with gaps."""

import numpy as np

from capable_ros.bags.joint_messages import NS
from capable_ros.bags.samples import Integers
from capable_ros.robot.types import Array

GAP_RANGE = (NS // 10, 3 * NS // 10)
_GAP_INTERVALS = 2.2  # a gap is more than one lost message
UNKNOWN = -1


class Series:
    """Is linear between samples, and unknown across a gap or a clock jump."""

    def __init__(self, times: Integers, positions: Array, epochs: Integers) -> None:
        """`times` (n,) increase, in ns; `positions` is (n, 7); n is at least 1."""
        self.times, self.positions = times, positions
        intervals = np.diff(times)
        usual = np.median(intervals) if len(intervals) else 0
        breaks = (intervals > np.clip(_GAP_INTERVALS * usual, *GAP_RANGE)) | (np.diff(epochs) != 0)
        self._stretches = np.concatenate([[0], np.cumsum(breaks)])

    def at(self, times: Integers) -> tuple[Array, Integers]:
        """The positions (m, 7), and which unbroken stretch (m,) each lies in, or UNKNOWN."""
        last = len(self.times) - 1
        before = np.clip(np.searchsorted(self.times, times, side="right") - 1, 0, last)
        after = np.clip(np.searchsorted(self.times, times), 0, last)
        span = np.maximum(self.times[after] - self.times[before], 1)
        share = np.clip((times - self.times[before]) / span, 0.0, 1.0)[:, None]
        start = self.positions[before]
        known = self._stretches[before] == self._stretches[after]
        known &= (self.times[0] <= times) & (times <= self.times[-1])
        stretches = np.where(known, self._stretches[before], UNKNOWN)
        return start + share * (self.positions[after] - start), stretches

    def ticks(self, origin: int, period: int) -> Integers:
        """The times, `origin` plus a multiple of `period`, at which it is known."""
        firsts = np.flatnonzero(np.diff(self._stretches, prepend=-1))
        lasts = np.append(firsts[1:], len(self.times)) - 1
        lowest = -((origin - self.times[firsts]) // period)
        highest = (self.times[lasts] - origin) // period
        numbers = [np.arange(low, high + 1) for low, high in zip(lowest, highest, strict=True)]
        return origin + period * np.concatenate(numbers)
