"""From an episode to its row in episodes.csv."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from capable_ros.control.health import COMMANDED, HealthMonitor, Impairment
from capable_ros.robot.types import Array

if TYPE_CHECKING:  # a report of hardware trials needs no MuJoCo
    from capable_ros.evaluation.episode import Episode

ESTIMATING = ("classical", "capable", "oracle")  # the methods that say which joint is impaired

COLUMNS = (
    *("checkpoint", "onset", "detected", "detection_ticks", "false_alarms", "held", "held_ticks"),
    *("lock_drift_rad", "clipped", "collided"),
)
RECORDING_COLUMNS = ("path_error_mm", "upstream_success")


def measure(episode: Episode, method: str) -> dict[str, object]:
    notices = [bool(tick.command.notice) for tick in episode.ticks]
    locked = any(fault.family == "lock" for fault in episode.faults)
    row: dict[str, object] = {
        "success": episode.success,
        "steps": len(episode.ticks),
        "onset": min((fault.onset for fault in episode.faults), default=None),
        "held": any(notices[-1:]),
        "held_ticks": sum(notices),
        "lock_drift_rad": f"{episode.lock_drift:.2g}" if locked else None,
        "clipped": episode.clipped,
        "collided": episode.collided,
    }
    return row | _detection(episode) if method in ESTIMATING else row


def tool_path(episode: Episode) -> Array:
    """(steps + 1, 3) from the start to the end, in the base frame."""
    return np.array([tick.snapshot.position for tick in episode.ticks] + [episode.final.position])


def path_error_mm(path: Array, recorded: Array) -> float:
    """The median distance between two paths at the same step, for as long as both last."""
    steps = min(len(path), len(recorded))
    return round(1e3 * float(np.median(np.linalg.norm(path[:steps] - recorded[:steps], axis=1))), 2)


def _detection(episode: Episode) -> dict[str, object]:
    monitor = HealthMonitor()
    for tick in episode.ticks:
        monitor.step(tick.snapshot.tick, tick.estimate.capability)
    onsets: dict[int, int] = {}
    for fault in episode.faults:
        onsets[fault.joint] = min(fault.onset, onsets.get(fault.joint, fault.onset))
    alarms = monitor.impairments
    row: dict[str, object] = {
        "false_alarms": sum(alarm.start < onsets.get(alarm.joint, np.inf) for alarm in alarms)
    }
    # A joint that was never told to move could not have been found out, and is not scored.
    delays = [_delay(episode, joint, onset, alarms) for joint, onset in onsets.items()]
    if scored := [(found, ticks) for found, ticks in delays if found or ticks]:
        row["detected"] = all(found for found, _ in scored)
        row["detection_ticks"] = max(ticks for _, ticks in scored)
    return row


def _delay(episode: Episode, joint: int, onset: int, alarms: list[Impairment]) -> tuple[bool, int]:
    """Whether the fault was reported, and the ticks of commanded motion until then or the end."""
    reports = [a.start for a in alarms if a.joint == joint and (a.end is None or a.end > onset)]
    ticks = episode.ticks[onset : int(reports[0]) if reports else None]
    # The reference's own step would undercount: anti-windup stops it against a lock.
    leads = [abs(tick.command.position[joint] - tick.snapshot.q[joint]) for tick in ticks]
    return bool(reports) and onset < len(episode.ticks), sum(int(x > COMMANDED) for x in leads)
