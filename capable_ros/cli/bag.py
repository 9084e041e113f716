"""`capable bag`: dispatches to its three commands."""

import importlib
from collections.abc import Sequence

from capable_ros.robot.errors import unknown

COMMANDS = {
    "record": "record the running graph",
    "play": "republish a bag, with /clock",
    "eval": "find which joint lost what, and when; needs no ROS",
}


def main(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        lines = [f"  {name:<8}{summary}" for name, summary in COMMANDS.items()]
        print("usage: capable bag COMMAND [--help]", "", *lines, sep="\n")
        return 0
    if arguments[0] not in COMMANDS:
        raise unknown("bag command", arguments[0], COMMANDS)
    return int(importlib.import_module(f"capable_ros.cli.bag_{arguments[0]}").main(arguments[1:]))
