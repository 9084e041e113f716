"""`capable release`."""

from collections.abc import Sequence
from dataclasses import dataclass

from capable_ros.cli.arguments import parse
from capable_ros.cli.remote import Remote


@dataclass(frozen=True)
class Release(Remote):
    """Opens the hand while the arm holds. Whatever it holds drops."""


def main(arguments: Sequence[str]) -> int:
    with parse(Release, "release", arguments).connect() as client:
        print(client.release())
    return 0
