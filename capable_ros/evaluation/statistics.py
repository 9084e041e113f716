"""Task-balanced rates and their 95% intervals.

The unit is a start state: outcomes that share one, under several checkpoints or faults, are
averaged first. A task weighs the same however many starts it has. A few imaginary starts, spread
evenly over all outcomes, keep an interval honest at 0% and 100%. For yes-or-no outcomes that is
Agresti and Coull's interval for a rate, and Agresti and Min's for a paired difference.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

import numpy as np

from capable_ros.robot.types import Array

Z = 1.959964
Unit = tuple[str, int]  # task and episode
Outcomes = Mapping[Unit, float]  # each from 0 to 1


class Interval(TypedDict):
    value: float
    low: float | None  # None where the data cannot bound it
    high: float | None
    starts: int


def common(samples: Sequence[Outcomes]) -> list[Unit]:
    return sorted(set(samples[0]).intersection(*samples[1:]))


def average(samples: Sequence[Outcomes]) -> Outcomes:
    """The mean outcome of each start that all samples have."""
    return {
        unit: sum(sample[unit] for sample in samples) / len(samples) for unit in common(samples)
    }


def task_means(values: Iterable[tuple[str, float]]) -> dict[str, float]:
    by_task = defaultdict(list)
    for task, value in values:
        by_task[task].append(value)
    return {task: sum(found) / len(found) for task, found in sorted(by_task.items())}


def rate(outcomes: Outcomes) -> Interval | None:
    return _contrast([outcomes], np.array([1.0]), imagined=Z**2, lowest=0.0)


def paired_difference(outcomes: Outcomes, baseline: Outcomes) -> Interval | None:
    return _contrast([outcomes, baseline], np.array([1.0, -1.0]), imagined=2.0, lowest=-1.0)


def recovered_share(method: Outcomes, faulted: Outcomes, healthy: Outcomes) -> Interval | None:
    """(method - faulted) / (healthy - faulted), where the last two are the frozen policy's.

    None if the fault cost nothing. Fieller's interval is unbounded unless that cost is significant.
    """
    samples = [method, faulted, healthy]
    if not (starts := len(common(samples))):
        return None
    terms = np.array([[1.0, -1.0, 0.0], [0.0, -1.0, 1.0]])
    observed, centre, covariance = _moments(samples, imagined=2.0)
    (won, lost), (a, b) = terms @ observed, terms @ centre
    if lost < 1e-9:
        return None
    value = float(won / lost)
    # The shares r with (a - r b)² <= Z² var(a - r b).
    (aa, ab), (_, bb) = np.outer([a, b], [a, b]) - Z**2 * terms @ covariance @ terms.T
    if bb <= 0:
        return Interval(value=value, low=None, high=None, starts=starts)
    root = math.sqrt(max(ab**2 - aa * bb, 0.0))
    low, high = float((ab - root) / bb), float((ab + root) / bb)
    return Interval(value=value, low=min(low, value), high=max(high, value), starts=starts)


def _contrast(
    samples: Sequence[Outcomes], terms: Array, imagined: float, lowest: float
) -> Interval | None:
    if not (starts := len(common(samples))):
        return None
    observed, centre, covariance = _moments(samples, imagined)
    value, middle = round(float(terms @ observed), 12), float(terms @ centre)
    half = Z * math.sqrt(terms @ covariance @ terms)
    low, high = max(lowest, min(middle - half, value)), min(1.0, max(middle + half, value))
    return Interval(value=value, low=low, high=high, starts=starts)


def _moments(samples: Sequence[Outcomes], imagined: float) -> tuple[Array, Array, Array]:
    """The balanced means; then, with the imagined starts, the means and their covariance."""
    units = common(samples)
    sizes = Counter(task for task, _ in units)
    weights = np.array([1 / (len(sizes) * sizes[task]) for task, _ in units])
    values = np.array([[sample[unit] for sample in samples] for unit in units], dtype=float)
    effective = 1 / (weights @ weights)  # Kish's sample size
    observed, total = weights @ values, effective + imagined
    centre = (effective * observed + imagined / 2) / total
    products = effective * (values.T * weights) @ values + imagined * (np.eye(len(samples)) + 1) / 4
    return observed, centre, (products / total - np.outer(centre, centre)) / total
