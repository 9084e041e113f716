"""What a trace says: impairments, prediction errors and, against injected faults, a score."""

from typing import Any

import numpy as np

from capable_ros.bags.ticks import Ticks
from capable_ros.bags.trace import Injection, Trace
from capable_ros.control.health import COMMANDED, Impairment
from capable_ros.robot.types import Array

_TESTED_RANGE = 0.01  # rad of commanded motion, below which a bag says nothing of a joint
_LATE_TICKS = 10  # after a fault's end, in which a report of it is late, and no false alarm


def findings(trace: Trace, ticks: Ticks) -> dict[str, Any]:
    """As JSON values. Times are in seconds from the bag's start."""
    return {
        "ticks": len(trace.time),
        "trusted_ticks": int(trace.trusted.sum()),
        "duration": round(float(trace.time[-1]), 3),
        "events": [_event(trace, found, ticks.joints) for found in trace.impairments],
        "untested_joints": _untested(trace, ticks.joints),
        "prediction": _prediction(trace, ticks.joints),
        "detection": _detection(trace, ticks.joints) if ticks.has_faults else None,
        "live_latent_difference": trace.live_difference,
    }


def last_row(trace: Trace, impairment: Impairment) -> int:
    return len(trace.time) - 1 if impairment.end is None else int(impairment.end)


def _event(trace: Trace, found: Impairment, joints: tuple[str, ...]) -> dict[str, Any]:
    first, last = int(found.start), last_row(trace, found)
    down, up = trace.capability[first : last + 1, found.joint].min(axis=0).tolist()
    return {
        "joint": joints[found.joint],
        "start": round(float(trace.time[first]), 3),
        "end": round(float(trace.time[last]), 3),
        "capability": round(found.capability, 3),
        "capability_negative": round(down, 3),
        "capability_positive": round(up, 3),
        "ongoing": found.end is None,
    }


def _untested(trace: Trace, joints: tuple[str, ...]) -> list[str]:
    path = np.cumsum(trace.commanded * trace.trusted[:, None], axis=0)
    tested = np.ptp(path, axis=0) >= _TESTED_RANGE
    tested[[found.joint for found in trace.impairments]] = True
    return [name for name, was in zip(joints, tested, strict=True) if not was]


def _prediction(trace: Trace, joints: tuple[str, ...]) -> dict[str, Any] | None:
    """Root mean square errors of one tick's joint step, in mrad."""
    rows = np.isfinite(trace.predicted).all(axis=1)
    if not rows.any():
        return None

    def errors(expected: Array) -> dict[str, float]:
        squares = np.mean((1000 * (expected[rows] - trace.realised[rows])) ** 2, axis=0)
        values = np.sqrt([squares.mean(), *squares]).round(4).tolist()
        return dict(zip(("all", *joints), values, strict=True))

    return {"encoder_mrad": errors(trace.predicted), "healthy_mrad": errors(trace.commanded)}


def _detection(trace: Trace, joints: tuple[str, ...]) -> dict[str, Any]:
    faults = [_fault(trace, injection, joints) for injection in trace.injections]
    delays = [fault["delay"] for fault in faults if fault["delay"] is not None]
    false_alarms = sum(
        not any(
            each.fault.joint == found.joint and each.first <= found.start <= each.last + _LATE_TICKS
            for each in trace.injections
        )
        for found in trace.impairments
    )
    return {
        "faults": faults,
        "median_delay": round(float(np.median(delays)), 3) if delays else None,
        # A joint that was never told to move could not have been found out.
        "misses": sum(fault["delay"] is None and fault["commanded_ticks"] > 0 for fault in faults),
        "false_alarms": false_alarms,
    }


def _fault(trace: Trace, injection: Injection, joints: tuple[str, ...]) -> dict[str, Any]:
    joint, onset = injection.fault.joint, injection.first
    reports = [
        max(int(found.start), onset)
        for found in trace.impairments
        if found.joint == joint
        and found.start <= injection.last + _LATE_TICKS
        and last_row(trace, found) > onset
    ]
    until = min(reports, default=injection.last)
    rows = slice(onset + 1, until + 1)
    asked = trace.trusted[rows] & (np.abs(trace.lead[rows, joint]) > COMMANDED)
    return {
        "fault": str(injection.fault),
        "joint": joints[joint],
        "start": round(float(trace.time[onset]), 3),
        "end": round(float(trace.time[injection.last]), 3),
        "delay": round(float(trace.time[until] - trace.time[onset]), 3) if reports else None,
        "delay_ticks": until - onset if reports else None,
        "commanded_ticks": int(asked.sum()),  # up to the report, or in all of a missed fault
    }
