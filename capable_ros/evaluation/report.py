"""Writes summary.json, tables.md and report.html for the episodes in a folder."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from capable_ros.evaluation.episode_log import FILE_NAME, Row, read_episodes
from capable_ros.evaluation.folder import read_identity, write_atomic, write_json
from capable_ros.evaluation.page import embedded, write_page
from capable_ros.evaluation.plots import episode_figure
from capable_ros.evaluation.reachability import reachability
from capable_ros.evaluation.settings import EvalSettings
from capable_ros.evaluation.summary import method_order, summarise
from capable_ros.evaluation.tables import Table, tables
from capable_ros.evaluation.trace import Key, Trace
from capable_ros.evaluation.trials import judged
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import HEALTHY
from capable_ros.robot.settings import Config

MAX_FIGURES = 6
Comparison = tuple[str, int, str]  # task, episode and fault


def write_report(folder: Path, config: Config, tasks: Collection[str] = ()) -> list[Table]:
    """Over all of the folder's episodes, or those of `tasks`."""
    settings = config.get(EvalSettings)
    identity = read_identity(folder, "eval", "trials")
    _, rows = read_episodes(folder / FILE_NAME)
    rows = judged(rows)
    rows = sorted((row for row in rows if not tasks or row["task"] in tasks), key=Key.of)
    if not rows:
        raise UserError(f"{folder} holds no finished episode{' of these tasks' * bool(tasks)}.")
    summary = summarise(rows, settings.groups, reachability(folder, rows, config))
    write_json(folder / "summary.json", {"configuration": identity} | summary)
    found = tables(summary)
    write_atomic(folder / "tables.md", "\n".join(table.markdown() for table in found))
    write_page(
        folder / "report.html",
        Path(__file__).parent / "templates" / "report.html",
        title=f"Evaluation: {folder.resolve().name}",
        summary=summary,
        identity=identity,
        tables=found,
        heat_maps=_heat_maps(summary),
        figures=_figures(folder, rows, settings.show),
    )
    return found


def comparisons(folder: Path, rows: Sequence[Row]) -> dict[Comparison, list[Row]]:
    """The traced episodes, with the methods that met the same start and fault side by side."""
    found = defaultdict(list)
    for row in sorted(rows, key=lambda row: method_order(row["method"])):
        if Key.of(row).trace_path(folder).exists():
            found[row["task"], row["episode"], row["fault"]].append(row)
    return found


def label(row: Row) -> str:
    outcome = f"success in {row['steps']}" if row["success"] else "held" * (row.get("held") == "1")
    return f"{row['method']} {Key.of(row).checkpoint[:6]}".strip() + f": {outcome or 'failure'}"


def _heat_maps(summary: dict[str, Any]) -> dict[str, dict[str, dict[str, float]]]:
    """Success by method, fault and task."""
    maps = defaultdict[str, dict[str, dict[str, float]]](dict)
    for result in summary["results"]:
        if result["fault"] in summary["faults"]:
            maps[result["method"]][result["fault"]] = result["by_task"]
    return {method: maps[method] for method in summary["methods"]}


def _figures(folder: Path, rows: Sequence[Row], show: Sequence[str]) -> list[tuple[str, str]]:
    """Those asked for; else a few, with those on which the methods disagree first."""
    traced = comparisons(folder, rows)
    faulted = [name for name in traced if name[2] != HEALTHY]
    chosen = faulted or [name for name in traced if name[1] == rows[0]["episode"]]
    chosen.sort(key=lambda name: len({row["success"] for row in traced[name]}) == 1)
    asked = [name for name in chosen if {name[0], f"{name[0]}/{name[1]}"} & set(show)]
    figures = []
    for task, episode, fault in asked or chosen[:MAX_FIGURES]:
        compared = traced[task, episode, fault]
        healthy = traced.get((task, episode, HEALTHY))
        reference = Trace.load(Key.of(healthy[0]).trace_path(folder)) if healthy else None
        runs = [(label(row), row, Trace.load(Key.of(row).trace_path(folder))) for row in compared]
        figure = episode_figure(runs, reference if fault != HEALTHY else None)
        figures.append((f"{task}, episode {episode}, {fault}", embedded(figure)))
    return figures
