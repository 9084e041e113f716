"""`capable lock JOINT`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tyro.conf import Positional

from capable_ros.cli.arguments import parse
from capable_ros.cli.remote import Remote
from capable_ros.robot.joints import parse_joint


@dataclass(frozen=True)
class Lock(Remote):
    """Holds a joint's reference where it is, or releases it, through /lock_joint."""

    joint: Positional[str]
    """By name: joint3 or panda_joint3."""


def main(arguments: Sequence[str], locked: bool = True) -> int:
    options = parse(Lock, "lock" if locked else "unlock", arguments)
    # Only the graph knows its arm's prefix. Any other mistake needs no graph to be named.
    if not re.fullmatch(r".+joint[1-7]", options.joint):
        parse_joint(options.joint)
    with options.connect() as client:
        print(client.lock(options.joint, locked))
    return 0
