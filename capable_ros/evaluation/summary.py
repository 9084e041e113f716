"""From the rows of episodes.csv to summary.json."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median, stdev
from typing import Any

from capable_ros.control.methods import METHODS
from capable_ros.evaluation.episode_log import Row
from capable_ros.evaluation.reachability import Reachable
from capable_ros.evaluation.statistics import (
    Outcomes,
    average,
    paired_difference,
    rate,
    recovered_share,
    task_means,
)
from capable_ros.evaluation.trace import Key
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import FAMILIES, HEALTHY, parse_faults

FORMAT = 1
BASELINES = ("none", "classical", "oracle")
# A method under a fault, or under a group of faults. docs/evaluation.md lists its keys.
Result = dict[str, Any]


def summarise(
    rows: Sequence[Row], groups: Mapping[str, Sequence[str]], reachable: Reachable
) -> dict[str, Any]:
    """Works on any rows: each comparison uses the starts that both of its sides have finished."""
    cells = _Cells(rows)
    faults = sorted({row["fault"] for row in rows}, key=_fault_order)
    methods = sorted({row["method"] for row in rows}, key=method_order)
    pooled = {name: list(members) for name, members in groups.items() if members}
    pooled = {name: members for name, members in pooled.items() if set(members) <= set(faults)}
    columns = {fault: [fault] for fault in faults}
    if clash := columns.keys() & pooled.keys():
        raise UserError(f"group {min(clash)!r} has the name of a fault. Give it another.")
    results = [
        {"method": method, "fault": name} | cells.result(method, members, reachable)
        for name, members in (columns | pooled).items()
        for method in methods
        if cells.outcomes(method, members)
    ]
    return {
        "format": FORMAT,
        "episodes": len(rows),
        "tasks": sorted({row["task"] for row in rows}),
        "methods": methods,
        "faults": faults,
        "groups": pooled,
        "results": results,
        "reachable": reachable,
    }


class _Cells:
    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = defaultdict[tuple[str, str], list[Row]](list)
        # By method, checkpoint and fault.
        self._success: dict[str, dict[str, dict[str, dict[Any, float]]]] = {}
        for row in rows:
            key = Key.of(row)
            self._rows[key.method, key.fault].append(row)
            by_fault = self._success.setdefault(key.method, {}).setdefault(key.checkpoint, {})
            outcomes = by_fault.setdefault(key.fault, {})
            if (key.task, key.episode) in outcomes:
                raise UserError(
                    f"episodes.csv lists episode {key.episode} of {key.task} twice, "
                    f"for {key.method} under {key.fault}."
                )
            outcomes[key.task, key.episode] = row["success"]

    def outcomes(self, method: str, faults: Sequence[str]) -> Outcomes:
        samples = self._by_checkpoint(method, faults)
        return average(list(samples.values())) if samples else {}

    def result(self, method: str, faults: Sequence[str], reachable: Reachable) -> Result:
        outcomes = self.outcomes(method, faults)
        rows = [row for fault in faults for row in self._rows[method, fault]]
        result: Result = {
            "episodes": len(rows),
            "success": rate(outcomes),
            "by_task": task_means((task, value) for (task, _), value in outcomes.items()),
            "versus": {
                baseline: difference
                for baseline in BASELINES
                if baseline != method
                and (difference := paired_difference(outcomes, self.outcomes(baseline, faults)))
            },
        }
        if method != "none":
            frozen = self.outcomes("none", faults), self.outcomes("none", [HEALTHY])
            result["recovered_share"] = recovered_share(outcomes, *frozen)
        if len(samples := self._by_checkpoint(method, faults)) > 1:
            result["checkpoints"] = _over_checkpoints(samples, outcomes)
        if marks := reachable.get(faults[0]) if len(faults) == 1 else None:
            within = {unit: value for unit, value in outcomes.items() if marks.get(unit[0])}
            beyond = [row for row in rows if marks.get(row["task"]) is False]
            result["success_when_reachable"] = rate(within)
            result["held_when_unreachable"] = _mean([r for r in beyond if not r["success"]], "held")
            result["collided_when_unreachable"] = _mean(beyond, "collided")
        result |= _measures(rows)
        return {name: value for name, value in result.items() if value is not None}

    def _by_checkpoint(self, method: str, faults: Sequence[str]) -> dict[str, Outcomes]:
        return {
            checkpoint: outcomes
            for checkpoint, by_fault in sorted(self._success.get(method, {}).items())
            if (outcomes := average([by_fault.get(fault, {}) for fault in faults]))
        }


def _over_checkpoints(samples: Mapping[str, Outcomes], shared: Outcomes) -> dict[str, Any]:
    each = {
        checkpoint: fmean(task_means((unit[0], outcomes[unit]) for unit in shared).values())
        for checkpoint, outcomes in samples.items()
    }
    return {"mean": fmean(each.values()), "deviation": stdev(each.values()), "success": each}


def _measures(rows: Sequence[Row]) -> Result:
    steps = task_means((row["task"], row["steps"]) for row in rows if row["success"])
    errors, alarms = _values(rows, "path_error_mm"), _values(rows, "false_alarms")
    # A fault that was never reported counts as the longest delay, not as none.
    found = [row for row in rows if row.get("detected") == "1"]
    delays = _values(found, "detection_ticks")
    delays += [math.inf] * _values(rows, "detected").count(0)
    delay = median(delays) if delays else math.inf
    return {
        "steps_to_success": fmean(steps.values()) if steps else None,
        "path_error_mm": median(errors) if errors else None,
        "upstream_success": _mean(rows, "upstream_success"),
        "detected": _mean(rows, "detected"),
        "detection_ticks": delay if math.isfinite(delay) else None,
        "false_alarms": int(sum(alarms)) if alarms else None,
        "held": _mean(rows, "held"),
        "collided": _mean(rows, "collided"),
        "lock_drift_rad": max(_values(rows, "lock_drift_rad"), default=None),
        "clipped": int(sum(_values(rows, "clipped"))) or None,
    }


def _values(rows: Iterable[Row], column: str) -> list[float]:
    try:
        values = [float(row[column]) for row in rows if row.get(column)]
    except ValueError as error:
        raise UserError(f"episodes.csv, column {column}: {error}.") from None
    return [value for value in values if math.isfinite(value)]


def _mean(rows: Iterable[Row], column: str) -> float | None:
    values = _values(rows, column)
    return fmean(values) if values else None


def method_order(name: str) -> tuple[int, str]:
    return (*METHODS, name).index(name), name


def _fault_order(text: str) -> tuple[Any, ...]:
    """Healthy, single faults by family and from mild to severe, then combined ones."""
    faults = parse_faults(text)
    ranks = [
        (
            FAMILIES.index(fault.family),
            fault.onset + (fault.latest_onset or 0) > 0,
            fault.joint,
            -fault.severity if fault.family in ("authority", "range") else fault.severity,
            fault.onset,
        )
        for fault in faults
    ]
    return len(faults), ranks, text
