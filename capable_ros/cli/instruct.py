"""`capable instruct`."""

from collections.abc import Sequence
from dataclasses import dataclass

import tyro

from capable_ros.cli.arguments import parse
from capable_ros.cli.remote import Remote


@dataclass(frozen=True)
class Instruct(Remote):
    """Changes the policy's instruction, at once if an episode is running."""

    instruction: tyro.conf.Positional[str]
    """What the model is asked to do."""


def main(arguments: Sequence[str]) -> int:
    options = parse(Instruct, "instruct", arguments)
    with options.connect() as client:
        from capable_ros.nodes import topics

        print(client.call(topics.SET_INSTRUCTION, instruction=options.instruction))
    return 0
