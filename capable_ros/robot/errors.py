"""The one exception that stands for a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Bad input or set-up. The message is one or two lines, and is shown without a traceback."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> UserError:
    """The error for a name that is not one of `choices`, with the nearest valid one."""
    valid = list(choices)
    nearest = get_close_matches(str(name), valid, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return UserError(f"no {kind} {name!r}.{hint} Choose from {', '.join(valid)}.")
