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
    text = re.sub(r"\x1b\[[0-9;]*m|[\u2500-\u257f]", " ", panel.getvalue())
    cause = " ".join(text.partition("For full helptext")[0].split())
    raise UserError(f"{cause}\nSee `capable {command} --help`.")
