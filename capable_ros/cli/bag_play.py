"""`capable bag play`."""

import math
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro

from capable_ros.bags.bag import Bag
from capable_ros.cli.arguments import parse
from capable_ros.nodes.graph import check_namespace, typed
from capable_ros.nodes.session import require_ros
from capable_ros.robot.errors import unknown

# s in which to find readers, and any live robot. Fast DDS repeats a missed announcement after 3 s.
_DISCOVERY_TIME = 4.0


@dataclass(frozen=True)
class Arguments:
    """Republishes a bag, with /clock. It refuses to play beside a live robot."""

    bag: tyro.conf.Positional[Path]
    """A bag folder, or an .mcap or .db3 file."""
    rate: float = 1.0
    """How many times as fast as it was recorded."""
    topics: tuple[str, ...] = ()
    """Play only these."""
    namespace: str = ""
    """Put before every topic's name, and before /clock."""
    discovery: Literal["localhost", "subnet"] = "localhost"
    """Who can hear it."""


def main(arguments: Sequence[str]) -> int:
    given = parse(Arguments, "bag play", arguments)
    rate = typed("rate", given.rate)
    check_namespace(given.namespace)
    under = f"/{given.namespace.strip('/')}".rstrip("/")
    with Bag(given.bag) as bag:
        chosen = [name if name in bag.topics else f"/{name}" for name in given.topics]
        for name, typed_name in zip(chosen, given.topics, strict=True):
            if name not in bag.topics:
                raise unknown("messages on topic", typed_name, bag.topics)
        names = {n: f"{under}/{n.lstrip('/')}" for n in chosen or bag.topics if n != "/clock"}
        require_ros()
        from capable_ros.nodes.client import GraphClient
        from capable_ros.nodes.playback import Playback

        with GraphClient("", given.discovery) as client:
            playback = Playback(client.node, bag, names, f"{under}/clock", rate)
            skipped = [
                f"{t} is left out: {k} is not installed." for t, k in playback.skipped.items()
            ]
            for note in (*bag.notes, *skipped):
                print(f"note: {note}", file=sys.stderr)
            begin = time.monotonic() + _DISCOVERY_TIME
            client.wait(lambda: time.monotonic() > begin, "discovery", math.inf)
            playback.start()
            print(f"playing {given.bag}; Ctrl-C ends it", flush=True)
            client.wait(lambda: playback.done, "the bag's end", math.inf)
    print(f"played {playback.count} messages")
    return 0
