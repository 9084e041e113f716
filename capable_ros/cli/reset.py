"""`capable reset`."""

from collections.abc import Sequence
from dataclasses import dataclass

from capable_ros.cli.arguments import parse
from capable_ros.cli.remote import Remote
from capable_ros.nodes.graph import typed


@dataclass(frozen=True)
class Reset(Remote):
    """Stops, and sets up the next episode. What is left out stays as it was, and so do locks."""

    task: str = ""
    """Such as libero_object:0."""
    start_state: int | None = None
    """LIBERO's start state."""
    fault: str = ""
    """Such as lock:joint3@64, or healthy."""
    forget: bool = False
    """Reset the capability estimate too."""
    timeout: float = 60.0
    """Seconds to wait; loading another task takes several."""


def main(arguments: Sequence[str]) -> int:
    options = parse(Reset, "reset", arguments)
    index = -1 if options.start_state is None else typed("start_state", options.start_state)
    with options.connect() as client:
        print(client.reset(options.task, index, options.fault, forget=options.forget))
    return 0
