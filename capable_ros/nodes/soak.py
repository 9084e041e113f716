"""Runs the simulated graph in real time for long, and disturbs it all the while."""

import random
import signal
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from capable_msgs.msg import DriverStatus
from capable_ros.nodes import topics
from capable_ros.nodes.graph import STAGES
from capable_ros.nodes.private_graph import PrivateGraph
from capable_ros.robot.joints import DOF, JOINTS
from capable_ros.robot.messages import nanoseconds

TASKS = ("libero_object:0", "libero_spatial:1")
_LENGTH = 120  # ticks in an episode, at most
_AWAY = 0.8  # s for which a stage stays gone after the arm has stopped, and is watched once back
_HOLD_WITHIN = 5.0  # s, past which it has not stopped at all


@dataclass
class Soaked:
    events: Counter[str] = field(default_factory=Counter)
    ticks: int = 0
    oldest_action: float = 0.0  # s from the start of a tick to the driver's report of taking it
    slowest_hold: float = 0.0  # s from a stage's end or pause to the driver's report of holding
    stale: int = 0  # references taken after a hold
    moved: int = 0  # holds in which the arm did not stay still
    unasked: list[str] = field(default_factory=list)  # why the driver held, undisturbed
    memory: dict[str, list[tuple[float, float]]] = field(default_factory=dict)  # s and MB


class Soak:
    def __init__(self, graph: PrivateGraph, seed: int) -> None:
        self._nodes, self._may_end, self._random = graph.nodes, graph.may_end, random.Random(seed)
        self._client = client = graph.client
        self._statuses = client.record(topics.DRIVER_STATUS)
        self._references = client.record(topics.JOINT_REFERENCE)
        self._states = client.record(topics.JOINT_STATES)
        self.found = Soaked()

    def run(self, seconds: float, say: Callable[[str], None]) -> None:
        """Kills each stage only once, so that each has a long life in which to show a leak."""
        client, waiting = self._client, self._random.sample(STAGES, len(STAGES))
        client.wait_until_ready()
        client.set_argument("length", _LENGTH)
        began, count = time.monotonic(), 0
        gentle = [self._lock_and_release, self._pause, self._reset]
        while (elapsed := time.monotonic() - began) < seconds or waiting or count < len(gentle):
            client.reset(self._random.choice(TASKS), self._random.randrange(50), forget=False)
            episode = client.start()
            self._run_for(self._random.randrange(5, 20))
            due = len(waiting) > len(STAGES) * (1 - elapsed / seconds) + 0.5
            if client.status.state != DriverStatus.RUNNING:
                self._note_end()
            elif due and count >= len(gentle):
                say(f"{elapsed:.0f} s: killing {waiting[-1]}")
                self._kill(waiting.pop())
            else:
                gentle[count % len(gentle)]()
                count += 1
            self._account(episode, time.monotonic() - began)

    def _lock_and_release(self) -> None:
        joint = self._random.choice(JOINTS)
        for locked in (True, False):
            self._client.lock(joint, locked)
            self._run_for(self._random.randrange(10, 40))
        self._client.wait_until_ended()
        self._note_end()
        self.found.events["locks and releases"] += 1

    def _reset(self) -> None:
        self._client.reset()
        self.found.events["resets in motion"] += 1

    def _pause(self) -> None:
        """The stage wakes up with an old action in hand, which the driver must not take."""
        process = self._nodes.running[self._random.choice(STAGES)]
        self._take_away(process, signal.SIGSTOP, lambda: process.send_signal(signal.SIGCONT))
        self.found.events["stages paused"] += 1

    def _kill(self, stage: str) -> None:
        process = self._nodes.running[stage]
        self._may_end.add(stage)
        self._take_away(process, signal.SIGKILL, lambda: self._nodes.start(stage))
        process.wait()
        self._may_end.clear()
        self.found.events["stages killed and restarted"] += 1

    def _take_away(self, process: Any, number: int, bring_back: Callable[[], None]) -> None:
        client, found = self._client, self.found
        process.send_signal(number)
        since = time.time()
        client.wait(lambda: client.status.state != DriverStatus.RUNNING, "a hold", _HOLD_WITHIN)
        held, stopped_at = client.status, _stamp(client.status)
        found.slowest_hold = max(found.slowest_hold, stopped_at - since)
        self._idle(_AWAY)
        bring_back()
        client.wait_until_ready()
        self._idle(_AWAY / 2)
        found.stale += client.status.tick - held.tick
        after = [state.position[:DOF] for state in self._states if _stamp(state) > stopped_at]
        found.moved += bool(np.ptp(after, axis=0).any())

    def _run_for(self, ticks: int) -> None:
        client, until = self._client, self._client.status.tick + ticks
        client.wait(
            lambda: client.status.tick >= until or client.status.state != DriverStatus.RUNNING,
            f"tick {until}",
        )

    def _idle(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        self._client.wait(lambda: time.monotonic() > until, "time to pass")

    def _note_end(self) -> None:
        if self._client.status.error:
            self.found.unasked.append(self._client.status.notice)

    def _account(self, episode: int, elapsed: float) -> None:
        found = self.found
        # A status with tick n first appears when the driver has taken the reference of tick n - 1.
        taken = {s.tick - 1: _stamp(s) for s in reversed(self._statuses) if s.episode == episode}
        ages = [
            taken[reference.tick] - _stamp(reference)
            for reference in self._references
            if reference.episode == episode and reference.tick in taken
        ]
        found.ticks += len(ages)
        found.oldest_action = max([found.oldest_action, *ages])
        found.events["episodes"] += 1
        for name, process in self._nodes.running.items():
            life = found.memory.setdefault(f"{name} {process.pid}", [])
            life.append((elapsed, self._nodes.memory(name, files=False)))
        for log in (self._statuses, self._references, self._states):
            log.clear()


def _stamp(message: Any) -> float:
    return nanoseconds(message.header.stamp) * 1e-9
