"""Turns a command's dataclass into its flags."""

import contextlib
import io
import re
from collections.abc import Sequence
from typing import TypeVar

import tyro

from capable_ros.robot.errors import UserError

T = TypeVar("T")


def parse(kind: type[T], command: str, arguments: Sequence[str]) -> T:
    """Parses `arguments`; a mistake becomes a one-line UserError in place of tyro's panel."""
    panel = io.StringIO()
    try:
        with contextlib.redirect_stderr(panel):
            return tyro.cli(kind, args=list(arguments), prog=f"capable {command}")
    except SystemExit as stop:
        if not stop.code:
            raise
    text = re.sub(r"\x1b\[[0-9;]*m|[\u2500-\u257f]|-{4,}", " ", panel.getvalue())
    cause = " ".join(text.partition("For full helptext")[0].split())
    # tyro goes on to list each type that it tried, and the flag's help.
    if bad := re.search(
        r"Error parsing (\S+): .*?(?:int|float)\b.*?: ('.*?')(?: Argument|$)", cause
    ):
        what = "a whole number" if "int()" in cause else "a number"
        cause = f"{bad[1]} must be {what} (got {bad[2]})."
    cause = cause.partition(" Argument helptext")[0]
    cause = re.sub(r"^(Unrecognized options|Required options|Value error) (?=[A-Z])", "", cause)
    raise UserError(f"{cause}\nSee `capable {command} --help`.")
