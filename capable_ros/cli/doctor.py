"""`capable doctor`: checks a set-up before anything moves."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import tyro

from capable_ros.cli.arguments import parse
from capable_ros.nodes import graph
from capable_ros.nodes.session import require_ros
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config


@dataclass(frozen=True)
class Doctor:
    """Checks the set-up that `capable up` would run with the same arguments. It commands nothing.

    On hardware, start the cameras and the graph first: the arm holds until `capable start`.
    """

    arguments: tyro.conf.Positional[tuple[str, ...]] = ()
    """The launch file's arguments, as name:=value."""
    out: Path = Path("out/doctor")
    """The folder for the images, as they are sent to the model."""
    seconds: float = 3.0
    """How long to listen to the cameras and the joint states."""


def main(arguments: Sequence[str]) -> int:
    options = parse(Doctor, "doctor", arguments)
    if not 0.5 <= options.seconds <= 600:
        raise UserError(f"--seconds must be from 0.5 to 600 (got {options.seconds}).")
    values = graph.resolve(graph.split_arguments(options.arguments))
    config = Config.load(values["config"])
    os.environ.update(graph.environment(values))
    require_ros()
    from capable_ros.nodes.checkup.run import checkup

    failed = 0
    for finding in checkup(values, config, options.out, options.seconds):
        print(finding, flush=True)
        failed += finding.verdict == "FAIL"
    print(f"{failed} to fix." if failed else "Nothing to fix.")
    return int(bool(failed))
