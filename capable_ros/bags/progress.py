"""Progress bars on standard error."""

from collections.abc import Callable
from functools import partial

import rich.progress
from rich.console import Console
from rich.markup import escape

Advance = Callable[[int], None]  # is told of that many more messages, or ticks, done


class Progress(rich.progress.Progress):
    """Draws inside a `with` block, and on a terminal only."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        super().__init__(
            console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
        )

    def task(self, description: str, total: int) -> Advance:
        return partial(self.advance, self.add_task(escape(description), total=total))
