"""Writes the results of an offline evaluation."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from capable_ros.bags.offline import Run
from capable_ros.bags.pictures import capability_figure, latent_figure
from capable_ros.evaluation.folder import write_atomic, write_json
from capable_ros.evaluation.page import embedded, write_page
from capable_ros.evaluation.safe_csv import write_csv
from capable_ros.robot.joints import JOINTS

FORMAT = 1
_DIRECTED = [f"{joint}_{way}" for joint in JOINTS for way in ("negative", "positive")]


def write_report(folder: Path, runs: Sequence[Run]) -> None:
    """Writes capability.csv, latents.npz, report.html and, last, summary.json."""
    columns = ["time", *JOINTS, *_DIRECTED, "trusted", "run"]
    write_csv(folder / "capability.csv", columns, _rows(runs))

    arrays = {"format": np.array(FORMAT)}
    for number, run in enumerate(runs):
        arrays |= {f"time_{number}": run.trace.time, f"latent_{number}": run.trace.latent}
    packed = io.BytesIO()
    np.savez(packed, **arrays)  # type: ignore[arg-type]
    write_atomic(folder / "latents.npz", packed.getvalue())

    summaries = [run.summary for run in runs]
    write_page(
        folder / "report.html",
        Path(__file__).parent / "templates" / "bags.html",
        title="Joint capability in bags",
        runs=summaries,
        scored=any(summary["detection"] for summary in summaries),
        pictures=[_pictures(run) for run in runs],
    )
    events = [
        event | {"bag": summary["bag"], "encoder": summary["encoder"]}
        for summary in summaries
        for event in summary["events"]
    ]
    write_json(folder / "summary.json", {"format": FORMAT, "events": events, "runs": summaries})


def _rows(runs: Sequence[Run]) -> Iterator[list[object]]:
    for number, run in enumerate(runs):
        capability = run.trace.capability
        table = [run.trace.time, capability.min(axis=2), capability.reshape(len(capability), -1)]
        for row, trusted in zip(np.column_stack(table).round(4), run.trace.trusted, strict=True):
            time, *values = row.tolist()
            values = values if run.summary["estimates_capability"] else [""] * len(values)
            yield [time, *values, trusted, number]


def _pictures(run: Run) -> list[str | None]:
    capability = capability_figure(run.trace) if run.summary["estimates_capability"] else None
    return [embedded(one) if one else None for one in (capability, latent_figure(run.trace))]
