"""`capable stop`."""

from collections.abc import Sequence
from dataclasses import dataclass

from capable_ros.cli.arguments import parse
from capable_ros.cli.remote import Remote


@dataclass(frozen=True)
class Stop(Remote):
    """Ends the episode, and holds the arm. It is no emergency stop."""


def main(arguments: Sequence[str]) -> int:
    with parse(Stop, "stop", arguments).connect() as client:
        print(client.stop())
    return 0
