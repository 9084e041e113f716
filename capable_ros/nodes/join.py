"""Joins a stage's inputs on episode and tick, in whatever order they arrive."""

from collections.abc import Callable
from typing import Any

MAX_PENDING = 256  # ticks that wait for an input


class Join:
    """Calls back with one message from each input, once a tick, and never for an earlier tick."""

    def __init__(self, inputs: int, callback: Callable[..., None]) -> None:
        self._inputs, self._callback = inputs, callback
        self._pending: dict[tuple[int, int], list[Any]] = {}
        self._episode: int | None = None
        self._next_tick = 0

    def begin(self, episode: int) -> None:
        """Turns to `episode`, whose first messages may be here already."""
        self._episode, self._next_tick = episode, 0
        self._pending = {key: held for key, held in self._pending.items() if key[0] == episode}
        for key in sorted(self._pending):
            self._complete(key)

    def pause(self) -> None:
        """Calls back no more until the next `begin`."""
        self._episode = None

    def add(self, position: int, message: Any) -> None:
        key = (message.episode, message.tick)
        if message.episode == self._episode and message.tick < self._next_tick:
            return
        self._pending.setdefault(key, [None] * self._inputs)[position] = message
        self._complete(key)
        if len(self._pending) > MAX_PENDING:
            del self._pending[next(iter(self._pending))]

    def _complete(self, key: tuple[int, int]) -> None:
        messages = self._pending[key]
        if key[0] != self._episode or any(message is None for message in messages):
            return
        self._next_tick = key[1] + 1
        self._pending = {other: held for other, held in self._pending.items() if other > key}
        self._callback(*messages)
