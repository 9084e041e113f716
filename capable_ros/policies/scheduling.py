"""The policy stage for a slow policy: inference runs beside the tick, and never holds it up."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass

import numpy as np

from capable_ros.policies.base import Observation, Policy
from capable_ros.policies.chunking import bounded_action, checked_chunk
from capable_ros.policies.settings import InferenceSettings
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import GRIPPER_KEEP, Action, Array

# The rotation is not quite zero, since on zero LIBERO's controller turns on to its last goal.
_STAY = np.array([0, 0, 0, 1e-9, 0, 0, GRIPPER_KEEP])
WAIT = Action(_STAY, _STAY, waiting=True)

Submit = Callable[[Callable[[], Array]], "Future[Array]"]


@dataclass
class InferenceReport:
    """Counts since the episode began."""

    latency: float = 0.0  # s from the last request to its reply, images included
    worst_latency: float = 0.0
    chunks: int = 0
    starved: int = 0  # ticks without an action, after the first chunk
    dropped: int = 0  # actions whose tick had passed when they arrived
    clipped: int = 0


@dataclass
class _Request:
    reply: "Future[Array]"
    abandoned: threading.Event
    ticks: int = 0  # since its observation
    executed: int = 0  # actions run since then


class ScheduledPolicy:
    """Asks for the next chunk while this one still runs, early enough for the recent latency.

    Action i of a chunk is meant for the i-th action after its observation, so as many are dropped
    from its front as were run in the meantime. Ticks spent waiting move nothing and drop nothing.
    """

    def __init__(
        self,
        policy: Policy,
        settings: InferenceSettings,
        submit: Submit,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.policy, self._settings, self._submit, self._clock = policy, settings, submit, clock
        self._actions: deque[Array] = deque()
        self._request: _Request | None = None
        self._delays: deque[int] = deque(maxlen=3)  # of the last requests, ticks
        self._length = 0  # of the last chunk
        self._singly = True  # no reply so far held more than one action
        self.reset(None)

    def reset(self, interval: float | None) -> None:
        """Begins an episode whose ticks last `interval` seconds, or None for lockstep.

        In lockstep nothing is asked early, and after WAIT the caller repeats the tick's step.
        """
        self.flush()
        self._interval = interval
        self._delays.clear()
        self.report = InferenceReport()
        self._fresh = True
        self._due: float | None = None  # when the next action is needed

    def flush(self) -> None:
        """Forgets every action that is queued or on its way."""
        self._actions.clear()
        request, self._request = self._request, None
        self._ended = False
        if request and not request.reply.cancel() and not request.reply.done():
            request.abandoned.set()
            self.policy.interrupt()

    def step(self, observe: Callable[[], Observation]) -> Action | None:
        """The next action, WAIT, or None once the policy has ended.

        `observe` is called on the worker's thread, and may wait for images there. After a
        UserError nothing is left to run, and the next step starts afresh.
        """
        try:
            self._check_wait()
            self._collect()
        except UserError:
            self.flush()
            self._fresh, self._due = True, None
            raise
        if self._request is None and not self._ended and len(self._actions) <= self._lead():
            self._ask(observe)
        return self._next()

    def _check_wait(self) -> None:
        now, limit = self._clock(), self._settings.resume_within
        if self._due is None:
            self._due = now
        if self._interval and now - self._due > limit:
            raise UserError(
                f"{self.policy.name} gave no action for {limit:g} s (inference.resume_within)."
            )

    def _collect(self) -> None:
        if self._request is None or not self._request.reply.done():
            return
        request, self._request = self._request, None
        chunk, self._fresh = request.reply.result(), False
        self._delays.append(request.ticks)
        self._ended = not len(chunk)
        if self._ended:
            return
        # A policy of single actions always runs one tick behind; there is nothing to drop.
        self._singly = self._singly and len(chunk) == 1
        stale = 0 if self._singly else min(request.executed, len(chunk))
        self._actions, self._length = deque(chunk[stale:]), len(chunk)
        self.report.chunks += 1
        self.report.dropped += stale

    def _lead(self) -> int:
        """How many actions should be left when the next chunk is asked for."""
        half, delays = self._length // 2, self._delays
        # Overlap hides half a chunk of delay. Well past that it would only double the stops.
        # The first request alone says little, since it also connects.
        if not (self._interval and delays) or (len(delays) > 1 and min(delays) > half + 1):
            return 0
        return min(max(delays) + 1, max(1, half))

    def _ask(self, observe: Callable[[], Observation]) -> None:
        fresh, asked, report = self._fresh, self._clock(), self.report
        abandoned = threading.Event()

        def infer() -> Array:
            if fresh:
                self.policy.reset()
            observation = observe()
            if abandoned.is_set():
                raise CancelledError
            chunk = checked_chunk(self.policy.infer(observation))
            report.latency = self._clock() - asked
            report.worst_latency = max(report.worst_latency, report.latency)
            return chunk

        self._request = _Request(self._submit(infer), abandoned)

    def _next(self) -> Action | None:
        if self._request:
            self._request.ticks += 1
            self._request.executed += bool(self._actions)
        if not self._actions:
            self.report.starved += bool(self._interval and self.report.chunks and not self._ended)
            return None if self._ended else WAIT
        phase = (self._length - len(self._actions)) / self._length
        action, clipped = bounded_action(self._actions.popleft(), phase % 1)
        self.report.clipped += clipped
        self._due = self._clock() + (self._interval or 0.0)
        return action
