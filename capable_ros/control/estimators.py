"""The stage that says what each joint can still do, and the two that need no estimate."""

from collections.abc import Callable, Iterable
from typing import Protocol

from capable_ros.robot.faults import Fault
from capable_ros.robot.types import Action, Estimate, Snapshot

# The faults that act now, or will from their onset. Only `oracle` is ever given one of these.
FaultSource = Callable[[], Iterable[Fault]]


class Estimator(Protocol):
    def reset(self) -> None:
        """Forgets what it knows of the arm. A running graph calls this only when asked to."""

    def step(self, snapshot: Snapshot, action: Action) -> Estimate: ...


class AssumeHealthy:
    def reset(self) -> None:
        pass

    def step(self, snapshot: Snapshot, action: Action) -> Estimate:
        return Estimate()


class Oracle:
    """Is told the true fault. Simulation only."""

    def __init__(self, faults: FaultSource) -> None:
        self._faults = faults

    def reset(self) -> None:
        pass

    def step(self, snapshot: Snapshot, action: Action) -> Estimate:
        estimate = Estimate()
        for fault in self._faults():
            if fault.onset <= snapshot.tick and fault.family in ("lock", "softlock"):
                estimate.capability[fault.joint] = 0.0
        return estimate
