"""`capable bag record`."""

import math
import signal
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import tyro

from capable_ros.bags.writer import check_is_new
from capable_ros.cli.arguments import parse
from capable_ros.nodes.graph import check_namespace
from capable_ros.nodes.processes import STOP_SIGNALS
from capable_ros.nodes.session import require_ros
from capable_ros.robot.errors import UserError


@dataclass(frozen=True)
class Arguments:
    """Records a running graph as a rosbag2 bag, until Ctrl-C."""

    out: Annotated[Path, tyro.conf.arg(aliases=["-o"])]
    """A new folder for the bag."""
    topics: tuple[str, ...] = ()
    """Topics to record as well, such as cameras or another stack's commands."""
    duration: float = math.inf
    """Seconds after which to stop."""
    namespace: str = ""
    """The graph's."""
    discovery: Literal["localhost", "subnet"] = "localhost"
    """Where to look for the graph."""


def main(arguments: Sequence[str]) -> int:
    given = parse(Arguments, "bag record", arguments)
    if not given.duration > 0:
        raise UserError(f"--duration must be above 0 (got {given.duration:g}).")
    for topic in given.topics:
        try:
            check_namespace((topic.strip("/") and topic) or "?")
        except UserError:
            raise UserError(f"{topic!r} is no topic name.") from None
    check_is_new(given.out)
    require_ros()
    from capable_ros.nodes.client import GraphClient
    from capable_ros.nodes.recording import Recording

    stops: list[object] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, _: stops.append(number))
    with GraphClient(given.namespace, given.discovery) as client:
        recording = Recording(client.node, given.out, stops.append, given.topics)
        print(f"recording to {given.out}; Ctrl-C ends it", flush=True)
        end = time.monotonic() + given.duration
        try:
            client.wait(lambda: stops or time.monotonic() > end, "the end", math.inf)
        finally:
            recording.close()
        unseen = recording.awaited & set(map(client.node.resolve_topic_name, given.topics))
    if recording.failure:
        raise UserError(recording.failure)
    if not recording.writer.count:
        raise UserError(
            f"{given.out} is empty: nothing was published. "
            "Check that the graph runs, with this namespace, ROS_DOMAIN_ID and discovery."
        )
    if unseen:
        print(f"warning: nothing published {', '.join(sorted(unseen))}.", file=sys.stderr)
    print(f"recorded {recording.writer.count} messages")
    return 0
