"""`capable recover`."""

from collections.abc import Sequence
from dataclasses import dataclass

from capable_ros.cli.arguments import parse
from capable_ros.cli.remote import Remote


@dataclass(frozen=True)
class Recover(Remote):
    """Clears a real arm's reflex. The arm holds until a start."""

    timeout: float = 30.0
    """Seconds to wait."""


def main(arguments: Sequence[str]) -> int:
    with parse(Recover, "recover", arguments).connect() as client:
        print(client.recover())
    return 0
