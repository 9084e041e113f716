"""The thread that inference runs on."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future

from capable_ros.robot.types import Array


class Worker:
    """A thread that runs jobs in turn. Unlike a pool's, it cannot keep the process alive."""

    def __init__(self, on_done: Callable[[], None] = lambda: None) -> None:
        self._on_done = on_done
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Array], Future[Array]]] = (
            queue.SimpleQueue()
        )
        threading.Thread(target=self._run, name="inference", daemon=True).start()

    def submit(self, job: Callable[[], Array]) -> "Future[Array]":
        reply: Future[Array] = Future()
        self._jobs.put((job, reply))
        return reply

    def _run(self) -> None:
        while True:
            job, reply = self._jobs.get()
            if reply.set_running_or_notify_cancel():
                try:
                    reply.set_result(job())
                except Exception as error:
                    reply.set_exception(error)
                self._on_done()
