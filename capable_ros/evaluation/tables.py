"""A summary as tables of text, for the terminal, for Markdown and for the HTML report."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from capable_ros.evaluation.statistics import Interval
from capable_ros.evaluation.summary import Result

ABSENT = "–"


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        lines = [[_escaped(cell) for cell in row] for row in (self.header, *self.rows)]
        lines.insert(1, ["---", *["---:"] * (len(self.header) - 1)])
        body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"### {self.title}\n\n{self.note}\n\n{body}\n"


def tables(summary: Mapping[str, Any]) -> list[Table]:
    """Faults down and methods across. A table that would be empty is left out."""
    by_fault: dict[str, dict[str, Result]] = {}
    for result in summary["results"]:
        by_fault.setdefault(result["fault"], {})[result["method"]] = result
    found = [_success(by_fault, summary["methods"])]
    for title, note, cell in _measures():
        cells = {f: {m: cell(r) for m, r in results.items()} for f, results in by_fault.items()}
        methods = [m for m in summary["methods"] if any(row.get(m) for row in cells.values())]
        rows = [
            [fault, *(row.get(method) or ABSENT for method in methods)]
            for fault, row in cells.items()
            if any(row.values())
        ]
        found.append(Table(title, note, ["fault", *methods], rows))
    return [table for table in found if table.rows]


def _success(by_fault: Mapping[str, Mapping[str, Result]], methods: list[str]) -> Table:
    note = "Mean over tasks of each task's success, with its 95% interval."
    rows = []
    for fault, results in by_fault.items():
        starts = max(result["success"]["starts"] for result in results.values())
        cells = dict.fromkeys(methods, ABSENT)
        for method, result in results.items():
            own = result["success"]["starts"]
            cells[method] = _interval(result["success"]) + (f" †{own}" if own < starts else "")
        rows.append([fault, str(starts), *cells.values()])
    if any("†" in cell for row in rows for cell in row[2:]):
        note += " † Only this many starts: compare it by the paired differences."
    return Table("Success (%)", note, ["fault", "starts", *methods], rows)


def _measures() -> Iterator[tuple[str, str, Callable[[Result], str]]]:
    """Each further table: its title, its note and how a result fills a cell."""
    yield (
        "Recovered share (%)",
        "The share of the success that the fault costs `none` which a method wins back. It has no "
        "interval where that cost is not significant.",
        lambda result: _interval(result.get("recovered_share")),
    )
    for name in ("none", "classical"):
        yield (
            f"Difference from {name} (points)",
            "On the same starts, with its paired 95% interval.",
            lambda result, name=name: _interval(result["versus"].get(name), "+"),  # type: ignore[misc]
        )
    yield (
        "Over checkpoints (%)",
        "Mean ± standard deviation of success (number of checkpoints).",
        _checkpoints,
    )
    yield (
        "Success on reachable tasks (%)",
        "On the tasks whose key poses an inverse-kinematics search finds for the impaired arm "
        "(number of starts).",
        _reachable,
    )
    yield (
        "On unreachable tasks (%)",
        "Failures that end in a hold / episodes in which an arm link touches the scene.",
        _joined(("held_when_unreachable", "%"), ("collided_when_unreachable", "%")),
    )
    yield (
        "Steps to success",
        "Mean over the tasks with a success, of their successful episodes.",
        _joined(("steps_to_success", ".0f")),
    )
    yield (
        "Path error (mm)",
        "Median over episodes of the median distance from the recorded path.",
        _joined(("path_error_mm", ".1f")),
    )
    yield (
        "Detection",
        "Faults reported (%) / median ticks of commanded motion until then / false alarms in all.",
        _joined(("detected", "%"), ("detection_ticks", "g"), ("false_alarms", "d")),
    )
    yield (
        "Holds and collisions (%)",
        "Episodes that end in a hold as out of reach / in which an arm link touches the scene.",
        _joined(("held", "%"), ("collided", "%")),
    )
    yield (
        "Lock drift (rad)",
        "The farthest that a locked joint moved.",
        _joined(("lock_drift_rad", ".0e")),
    )
    yield (
        "Clipped actions",
        "Actions outside [-1, 1]. Many of them suggest that the policy has another scale.",
        _joined(("clipped", "d")),
    )


def _interval(interval: Interval | None, sign: str = "") -> str:
    if interval is None:
        return ""
    value, low, high = interval["value"], interval["low"], interval["high"]
    bounds = "" if low is None or high is None else f" [{100 * low:.1f}, {100 * high:.1f}]"
    return f"{100 * value + 0.0:{sign}.1f}{bounds}"


def _reachable(result: Result) -> str:
    within = result.get("success_when_reachable")
    return f"{_interval(within)} ({within['starts']})" if within else ""


def _checkpoints(result: Result) -> str:
    if not (over := result.get("checkpoints")):
        return ""
    return f"{100 * over['mean']:.1f} ± {100 * over['deviation']:.1f} ({len(over['success'])})"


def _joined(*parts: tuple[str, str]) -> Callable[[Result], str]:
    """Some of a result's numbers, each in its format, where `%` is a percentage."""

    def number(value: float | None, form: str) -> str:
        if value is None:
            return ABSENT
        return f"{100 * value:.0f}" if form == "%" else format(value, form)

    def cell(result: Result) -> str:
        numbers = [number(result.get(name), form) for name, form in parts]
        return " / ".join(numbers) if set(numbers) != {ABSENT} else ""

    return cell


def _escaped(text: str) -> str:
    return re.sub(r"[\\|<>&`*]|\](?=\()", r"\\\g<0>", " ".join(text.split()))
