"""One line of the doctor's report."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from capable_ros.robot.errors import UserError


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warn", "FAIL"]
    subject: str
    text: str  # what was found, and on a second line what to do about it

    def __str__(self) -> str:
        return f"{self.verdict:<5}{self.subject:<18} " + self.text.replace("\n", "\n" + " " * 24)


def attempt(subject: str, check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    """A check's findings, and its UserError as one more, so that the other checks still run."""
    try:
        yield from check()
    except UserError as error:
        yield Finding("FAIL", subject, str(error))
