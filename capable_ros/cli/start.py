"""`capable start`."""

from collections.abc import Sequence
from dataclasses import dataclass

from capable_ros.cli.arguments import parse
from capable_ros.cli.remote import Remote
from capable_ros.robot.errors import UserError


@dataclass(frozen=True)
class Start(Remote):
    """Starts an episode in the running graph. The arm moves."""


def main(arguments: Sequence[str]) -> int:
    with parse(Start, "start", arguments).connect() as client:
        # One try: a start that waited for the graph would move the arm at an unknown moment.
        episode = client.start(wait=False)
        if client.status.error:
            raise UserError(client.status.notice)
        print(f"episode {episode} has started")
    return 0
