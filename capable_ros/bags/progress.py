"""Progress on standard error: bars on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable

import rich.progress
from rich.console import Console
from rich.markup import escape

Advance = Callable[[int], None]  # is told of that many more messages, or ticks, done
_LOG_EVERY = 10.0  # s


class Progress(rich.progress.Progress):
    """Draws inside a `with` block."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        super().__init__(
            console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
        )
        self._logged = time.monotonic()

    def task(self, description: str, total: int) -> Advance:
        key = self.add_task(escape(description), total=total)
        state = self.tasks[-1]

        def advance(count: int) -> None:
            self.advance(key, count)
            if self.disable and time.monotonic() - self._logged > _LOG_EVERY:
                self._logged = time.monotonic()
                print(f"{description}: {state.percentage:.0f}%", file=sys.stderr)

        return advance
