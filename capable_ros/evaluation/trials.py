"""The order of hardware trials."""

from collections.abc import Sequence
from typing import NamedTuple

from capable_ros.evaluation.episode_log import Row

COLUMNS = ("verdict", "ended", "time")
SUCCESS, FAILURE, ABORT = "success", "failure", "abort"


class Trial(NamedTuple):
    episode: int
    fault: str
    method: str


def judged(rows: Sequence[Row]) -> list[Row]:
    """An aborted trial is on record, but counts neither way."""
    return [row for row in rows if row.get("verdict") != ABORT]


def remaining(
    task: str, methods: Sequence[str], faults: Sequence[str], rounds: int, rows: Sequence[Row]
) -> list[Trial]:
    """Methods take turns, and so does the one that goes first: a cell drifts over a day."""
    done = {Trial(r["episode"], r["fault"], r["method"]) for r in judged(rows) if r["task"] == task}
    trials = (
        Trial(episode, fault, methods[(episode + turn) % len(methods)])
        for episode in range(rounds)
        for fault in faults
        for turn in range(len(methods))
    )
    return [trial for trial in trials if trial not in done]
