"""`capable bag eval`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tyro

from capable_ros.bags.files import storage_files
from capable_ros.bags.joint_topics import Choice
from capable_ros.bags.offline import ENCODERS, evaluate, label
from capable_ros.bags.progress import Progress
from capable_ros.cli.arguments import parse
from capable_ros.control.methods import Method
from capable_ros.evaluation.folder import output_folder
from capable_ros.networks.checkpoint import Checkpoint
from capable_ros.robot.errors import UserError, unknown
from capable_ros.robot.settings import Config

_EVENTS_SHOWN = 20


@dataclass(frozen=True)
class Arguments:
    """Finds which joint lost what, and when, in bags of joint states and commands. Needs no ROS."""

    bags: tyro.conf.Positional[list[Path]]
    """Bag folders, or .mcap or .db3 files."""
    out: Path
    """The folder for summary.json, capability.csv, latents.npz and report.html."""
    state_topic: str | None = None
    """The measured joint states. Needed only if several topics fit."""
    command_topic: str | None = None
    """The commanded joint positions. Needed only if several topics fit."""
    prefix: str | None = None
    """What comes before joint1..joint7 in the names. Needed only if the bag holds several arms."""
    method: tuple[str, ...] = ()
    """Shipped encoders: capable (the default without --checkpoint), classical, paper or
    global_history."""
    checkpoint: tuple[Path, ...] = ()
    """Checkpoint folders whose encoders to compare."""
    config: Path | None = None
    """A YAML file of settings."""


def main(arguments: Sequence[str]) -> int:
    given = parse(Arguments, "bag eval", arguments)
    if not given.bags:
        raise UserError("name a bag: capable bag eval BAG --out DIR.")
    methods, paths = _methods(given), list(dict.fromkeys(given.bags))
    choice = Choice(given.state_topic, given.command_topic, given.prefix)
    for path in paths:
        storage_files(path)
    identity = {
        "bags": [str(path.resolve()) for path in paths],
        "encoders": [label(method) for method in methods],
    }
    # A taken folder is refused before the work; a free one stays free if the bag is refused.
    if given.out.is_file() or any(given.out.glob("*")):
        with output_folder(given.out, "bag eval", identity):
            pass
    with Progress() as progress:
        runs = [run for path in paths for run in evaluate(path, methods, choice, progress)]
    from capable_ros.bags.report import write_report  # matplotlib is slow to load

    for run in runs:
        print(_describe(run.summary))
    with output_folder(given.out, "bag eval", identity) as folder:
        try:
            write_report(folder, runs)
        except OSError as error:
            raise UserError(f"cannot write to {folder}: {error.strerror}.") from None
    print(f"report: {folder / 'report.html'}")
    return 0


def _methods(given: Arguments) -> list[Method]:
    config = Config.load(given.config)
    names = given.method or (() if given.checkpoint else ("capable",))
    wanted: list[tuple[str, Path | None]] = [(name, None) for name in names]
    wanted += [(Checkpoint.open(folder).method, folder) for folder in given.checkpoint]
    for name, _ in wanted:
        if name not in ENCODERS:
            raise unknown("method with an encoder", name, ENCODERS)
    return [Method(name, config, folder) for name, folder in dict.fromkeys(wanted)]


def _describe(run: dict[str, Any]) -> str:
    events = run["events"]
    found = f"{len(events) or 'no'} impairment{'s' * (len(events) > 1)}"
    found = found if run["estimates_capability"] else "no capability estimate"
    lines = [f"{run['bag']}, by {run['encoder']}: {found} in {run['duration']:.1f} s"]
    for event in events[:_EVENTS_SHOWN]:
        end = "the end" if event["ongoing"] else f"{event['end']:.2f} s"
        lines.append(
            f"{event['joint']}: capability {event['capability']:.2f} "
            f"from {event['start']:.2f} s to {end}"
        )
    if len(events) > _EVENTS_SHOWN:
        lines.append(f"and {len(events) - _EVENTS_SHOWN} more")
    if (score := run["detection"]) and (score["faults"] or events):
        delay = "" if score["median_delay"] is None else f", median delay {score['median_delay']} s"
        lines.append(
            f"injected faults {len(score['faults'])}, missed {score['misses']}, "
            f"false alarms {score['false_alarms']}{delay}"
        )
    return "\n  ".join([*lines, *(f"note: {note}" for note in run["notes"])])
