"""Puts a bag's samples on one time axis that never runs backward.

The axis is the recorder's clock, the only one that all topics share. Header stamps serve only to
take out delays in transport.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from capable_ros.bags.joint_messages import NS
from capable_ros.bags.samples import Integers, Samples

_DELAY_WINDOW = 21  # samples
_LONGEST_DELAY = NS // 2
_NEIGHBOURS_WITHIN = NS  # of each other, for two messages that were written one after the other


@dataclass(frozen=True)
class Timing:
    """Which samples to use, and when each was."""

    kept: NDArray[np.intp]  # (n,) indices into the samples
    times: Integers  # (n,) ns, increasing
    epochs: Integers  # (n,) how many backward jumps came before


def align(states: Samples, commands: Samples, period: int) -> tuple[Timing, Timing]:
    """After a backward jump, time carries on from where it had got to."""
    state_times, command_times = _sent(states), _sent(commands)
    state_epochs, command_epochs = _epochs(state_times, period), _epochs(command_times, period)
    jumps = np.flatnonzero(np.diff(state_epochs))
    # Whole ticks, so that the samples that were kept still lie on either side of one.
    lost = ((state_times[jumps] - state_times[jumps + 1]) // period + 1) * period
    offsets = np.concatenate([[0], np.cumsum(lost)])

    usable = np.ones(len(command_times), dtype=bool)
    if command_epochs[-1] != state_epochs[-1]:
        # A slow topic can miss a jump. Its messages go with the states written next to them.
        before = np.maximum(np.searchsorted(states.order, commands.order) - 1, 0)
        command_epochs = state_epochs[before]
        usable = np.abs(command_times - state_times[before]) < _NEIGHBOURS_WITHIN
    return (
        _increasing(state_times + offsets[state_epochs], state_epochs, np.True_),
        _increasing(command_times + offsets[command_epochs], command_epochs, usable),
    )


def pace(samples: Samples) -> float:
    """How many times as fast as the recorder's clock the stamps usually run; 0 without stamps."""
    stride = max(len(samples.stamps) // 10, 1)
    stamped = samples.stamps[stride:] - samples.stamps[:-stride]
    recorded = np.abs(samples.recorded[stride:] - samples.recorded[:-stride])
    return float(np.median(stamped / np.maximum(recorded, 1))) if len(stamped) else 0.0


def _epochs(times: Integers, period: int) -> Integers:
    return np.cumsum(np.diff(times, prepend=times[0]) < -period)


def _increasing(times: Integers, epochs: Integers, usable: NDArray[np.bool_] | np.bool_) -> Timing:
    lowest = np.iinfo(np.int64).min
    latest = np.maximum.accumulate(np.where(usable, times, lowest))
    kept = np.flatnonzero(usable & (times > np.concatenate([[lowest], latest[:-1]])))
    return Timing(kept, times[kept], epochs[kept])


def _sent(samples: Samples) -> Integers:
    """The recorded times, less any passing delay that the header stamps reveal."""
    if samples.plans or (np.diff(samples.stamps) > 0).sum() < 0.9 * len(samples.stamps):
        return samples.recorded
    latency = samples.recorded - samples.stamps
    # A morphological opening. It cuts off peaks, and follows the steps and ramps of a publisher
    # whose clock jumps or runs at a simulator's pace.
    padded = np.pad(latency, _DELAY_WINDOW - 1, mode="edge")
    floor = sliding_window_view(padded, _DELAY_WINDOW).min(axis=1)
    delay = latency - sliding_window_view(floor, _DELAY_WINDOW).max(axis=1)
    return samples.recorded - np.where(delay < _LONGEST_DELAY, delay, 0)
