"""The Franka Hand. franka-rs reaches it on either arm, and unlike pylibfranka frees the GIL."""

import threading
import time

import franka

from capable_ros.drivers.hand_queue import HandQueue
from capable_ros.drivers.settings import NO_HAND
from capable_ros.robot.errors import UserError

_STALE = 1.0  # s without a state


class Hand:
    """Runs one command at a time, and then the latest that was asked for.

    A running command is never stopped, since stopping a grasp drops what it holds.
    """

    def __init__(self, address: str, force: float, timeout: float) -> None:
        try:
            self._gripper = franka.Gripper(address)
            state = self._gripper.read_once()
        except franka.FrankaError as error:
            raise UserError(
                f"cannot reach a Franka Hand at {address}: {error}\n{NO_HAND}"
            ) from None
        self._force, self._stroke = force, state.max_width
        self.width: float = state.width
        self._seen = time.monotonic()
        self.queue = HandQueue(timeout)
        self.failure = ""  # of a command since `reset`
        self._changed = threading.Condition()
        self._open = True
        self._threads = [threading.Thread(target=f, daemon=True) for f in (self._read, self._act)]
        for thread in self._threads:
            thread.start()

    @property
    def problem(self) -> str:
        if time.monotonic() - self._seen > _STALE:
            return "the Franka Hand sends no state"
        return "" if self._stroke > 0 else "the Franka Hand is not homed: initialise it in Desk"

    def command(self, close: bool, speed: float) -> None:
        with self._changed:
            self.queue.put(close, speed)
            self._changed.notify()

    def reset(self) -> None:
        """Forgets the past, since the fingers may have been moved by other means."""
        self.queue.forget()
        self.failure = ""

    def close(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify()
        for thread in self._threads:
            thread.join(_STALE)

    def _read(self) -> None:
        while self._open:
            try:
                state = self._gripper.read_once()
            except franka.FrankaError:
                time.sleep(0.1)  # `problem` tells
            else:
                self.width, self._stroke = state.width, state.max_width
                self._seen = time.monotonic()

    def _act(self) -> None:
        while True:
            with self._changed:
                while self._open and not (wanted := self.queue.take()):
                    self._changed.wait()
                if not (self._open and wanted):
                    return
            close, speed = wanted
            try:
                if close:
                    # The object's width is unknown. A grasp that is judged to miss lets go.
                    self._gripper.grasp(0.0, speed, self._force, self._stroke, self._stroke)
                else:
                    self._gripper.move(self._stroke, speed)
            except franka.FrankaError as error:
                self.failure = f"the Franka Hand failed: {error}"
