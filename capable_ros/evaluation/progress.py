"""Progress and time left: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

_LOG_EVERY = 30.0  # s


@contextmanager
def progress(total: int, earlier: int) -> Iterator[Callable[[], None]]:
    """Yields what to call after each of `total` episodes."""
    console = Console(stderr=True, highlight=False)
    console.print(f"{total} episodes to run" + (f", {earlier} already done" if earlier else ""))
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        disable=not (console.is_terminal and total),
        refresh_per_second=2,
        speed_estimate_period=600,
    )
    task = bar.add_task("episodes", total=total)
    logged = time.monotonic()

    def advance() -> None:
        nonlocal logged
        bar.advance(task)
        if bar.disable and time.monotonic() - logged > _LOG_EVERY:
            logged, state = time.monotonic(), bar.tasks[0]
            left = f", {timedelta(seconds=s)} left" if (s := state.time_remaining) else ""
            console.print(f"{state.completed:.0f} of {total} episodes{left}")

    with bar:
        yield advance
