"""`capable home`."""

from collections.abc import Sequence
from dataclasses import dataclass

from capable_ros.cli.arguments import parse
from capable_ros.cli.remote import Remote


@dataclass(frozen=True)
class Home(Remote):
    """Moves the arm to safety.home, but for its locked joints. Ctrl-C stops it."""


def main(arguments: Sequence[str]) -> int:
    with parse(Home, "home", arguments).connect() as client:
        client.home()
    print("the arm is home")
    return 0
