"""A run's progress, as a line now and then. Lines from the runs of a sweep can interleave."""

import sys
import time
from datetime import timedelta

_EVERY = 15.0  # s


class Progress:
    def __init__(self, name: str) -> None:
        self._name, self._phase = name, ""
        self._began, self._first, self._said = 0.0, 0, 0.0

    def say(self, text: str) -> None:
        print(f"{self._name}: {text}", file=sys.stderr, flush=True)

    def step(self, phase: str, done: int, total: int, note: str = "") -> None:
        now = time.monotonic()
        if phase != self._phase:
            self._phase, self._began, self._first = phase, now, done
        elif now - self._said >= _EVERY and done > self._first:
            left = round((now - self._began) * max(total - done, 0) / (done - self._first))
            note += f", {timedelta(seconds=left)} left"
        else:
            return
        self._said = now
        self.say(f"{done} of {total} {phase}{note}")
