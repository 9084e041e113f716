"""Runs one estimator over a bag's ticks, as the graph's encoder would have."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from capable_ros.bags.progress import Advance
from capable_ros.bags.ticks import Ticks
from capable_ros.control.estimators import Estimator
from capable_ros.control.health import HealthMonitor, Impairment
from capable_ros.robot.faults import Fault
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Array

_BETWEEN_REPORTS = 256  # ticks


@dataclass
class Injection:
    """A stretch of ticks in which one injected fault acted."""

    fault: Fault
    first: int
    last: int


@dataclass
class Trace:
    """Each array has a row a tick. Steps are those that led to the tick, in rad."""

    time: Array  # s from the bag's start
    trusted: NDArray[np.bool_]
    commanded: Array  # (n, 7)
    realised: Array  # (n, 7)
    lead: Array  # (n, 7) from the arm before the step to its reference after it
    predicted: Array  # (n, 7), before the realised step was seen; NaN after a restart
    capability: Array  # (n, 7, 2)
    latent: NDArray[np.float32]  # (n, size)
    impairments: list[Impairment] = field(default_factory=list)  # timed by row, not in seconds
    injections: list[Injection] = field(default_factory=list)
    live_difference: float | None = None  # the largest from a latent that the bag holds


def run_estimator(ticks: Ticks, estimator: Estimator, advance: Advance) -> Trace:
    most, monitor = ticks.most, HealthMonitor()
    time, trusted = np.empty(most), np.empty(most, dtype=bool)
    commanded, realised, lead, predicted = np.full((4, most, DOF), np.nan)
    capability, latent = np.empty((most, DOF, 2)), np.empty((most, 0), dtype=np.float32)
    earlier: list[Impairment] = []
    injections: list[Injection] = []
    acting: dict[Fault, Injection] = {}
    live_difference, row = None, -1
    for row, tick in enumerate(ticks.read()):
        last = tick.snapshot.last
        if tick.restart or row == 0:
            estimator.reset()
            earlier += [
                replace(found, end=row - 1) if found.end is None else found
                for found in monitor.impairments
            ]
            monitor.reset()
            acting = {}
        elif last.trusted:
            predicted[row] = estimator.predict(last.commanded)
        estimate = estimator.step(tick.snapshot, tick.action)
        monitor.step(row, estimate.capability)

        if row == 0:
            latent = np.empty((most, len(estimate.latent)), dtype=np.float32)
        time[row], trusted[row] = tick.time, last.trusted
        commanded[row], realised[row] = last.commanded, last.realised
        lead[row] = last.servo_error + last.realised
        capability[row], latent[row] = estimate.capability, estimate.latent
        live = tick.live_latent
        if live is not None and live.shape == estimate.latent.shape and estimate.latent.any():
            difference = float(np.abs(estimate.latent - live).max())
            live_difference = max(difference, live_difference or 0.0)
        if tick.faults or acting:
            acting = _extend(acting, tick.faults, row, injections)
        if not (row + 1) % _BETWEEN_REPORTS:
            advance(_BETWEEN_REPORTS)
    advance(most - (row + 1) // _BETWEEN_REPORTS * _BETWEEN_REPORTS)
    columns = (time, trusted, commanded, realised, lead, predicted, capability, latent)
    filled: list[Any] = [column[: row + 1] for column in columns]
    trace = Trace(*filled)
    trace.impairments, trace.injections = earlier + monitor.impairments, injections
    trace.live_difference = live_difference
    return trace


def _extend(
    acting: dict[Fault, Injection], faults: tuple[Fault, ...], row: int, into: list[Injection]
) -> dict[Fault, Injection]:
    """The injections that act on `row`. Those that begin there are added to `into`."""
    now = {}
    for fault in (replace(fault, onset=0) for fault in faults):
        if fault not in acting:
            acting[fault] = Injection(fault, row, row)
            into.append(acting[fault])
        now[fault] = acting[fault]
        now[fault].last = row
    return now
