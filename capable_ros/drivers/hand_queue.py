"""The one command that waits for a busy Hand."""

import threading
import time


class HandQueue:
    """Keeps the latest command, and drops it if the driver is silent for `timeout` seconds."""

    def __init__(self, timeout: float) -> None:
        self._timeout, self._heard = timeout, time.monotonic()
        self._wanted: tuple[bool, float] | None = None
        self._done: bool | None = None  # the last command taken: whether it closed
        self._lock = threading.Lock()

    def beat(self) -> None:
        """The driver is awake."""
        with self._lock:
            self._expire()
            self._heard = time.monotonic()

    def put(self, close: bool, speed: float) -> None:
        with self._lock:
            self._wanted = None if close == self._done else (close, speed)
            self._heard = time.monotonic()

    def take(self) -> tuple[bool, float] | None:
        """The command to begin now, if any: whether to close, and the speed."""
        with self._lock:
            self._expire()
            wanted, self._wanted = self._wanted, None
            if wanted:
                self._done = wanted[0]
            return wanted

    def cancel(self) -> None:
        with self._lock:
            self._wanted = None

    def forget(self) -> None:
        """The fingers may have been moved by other means."""
        self._done = None

    def _expire(self) -> None:
        if time.monotonic() - self._heard > self._timeout:
            self._wanted = None
