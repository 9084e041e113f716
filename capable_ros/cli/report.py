"""`capable report`"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import tyro

from capable_ros.cli.eval_flags import ConfigFlags, parse_flags, print_table


@dataclass(frozen=True, kw_only=True)
class Report(ConfigFlags):
    """Summarises an evaluation, finished or not, or hardware trials. It runs no episode."""

    folder: tyro.conf.Positional[Path]
    """The run's --out."""


def main(arguments: Sequence[str]) -> int:
    flags = parse_flags(Report, "report", arguments)
    config = flags.load({})
    from capable_ros.evaluation.report import write_report
    from capable_ros.evaluation.settings import chosen_tasks

    print_table(write_report(flags.folder, config, set(map(str, chosen_tasks(config))))[0])
    print(f"report: {flags.folder / 'report.html'}")
    return 0
