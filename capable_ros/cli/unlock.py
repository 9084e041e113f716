"""`capable unlock JOINT`."""

from collections.abc import Sequence

from capable_ros.cli import lock


def main(arguments: Sequence[str]) -> int:
    return lock.main(arguments, locked=False)
