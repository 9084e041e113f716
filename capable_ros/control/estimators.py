"""The stage that says what each joint can still do, and the two that need no estimate."""

from collections.abc import Callable, Iterable
from typing import Protocol

import numpy as np

from capable_ros.control.servo_model import capability, impair, nominal_servos, try_steps
from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import Fault
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Action, Array, Estimate, Snapshot

# The faults that act now, or will from their onset. Only `oracle` is ever given one of these.
FaultSource = Callable[[], Iterable[Fault]]


class Estimator(Protocol):
    def reset(self) -> None:
        """Forgets what it knows of the arm. A running graph calls this only when asked to."""

    def step(self, snapshot: Snapshot, action: Action) -> Estimate: ...

    def predict(self, commanded: Array) -> Array:
        """After `step`: the joint step (7,) expected of this tick if the reference steps so."""


class AssumeHealthy:
    def reset(self) -> None:
        pass

    def step(self, snapshot: Snapshot, action: Action) -> Estimate:
        return Estimate()

    def predict(self, commanded: Array) -> Array:
        return commanded


class Oracle:
    """Is told the true fault. Simulation only."""

    def __init__(self, arm: Arm, faults: FaultSource) -> None:
        self._faults, self._healthy = faults, nominal_servos(arm)
        self.reset()

    def reset(self) -> None:
        self._onset_angles: dict[Fault, float] = {}
        self._servos, self._share = self._healthy, np.ones(DOF)
        self._capability = Estimate().capability

    def step(self, snapshot: Snapshot, action: Action) -> Estimate:
        acting = {
            fault: self._onset_angles.get(fault, snapshot.q[fault.joint])
            for fault in self._faults()
            if fault.onset <= snapshot.tick
        }
        if acting != self._onset_angles:
            self._onset_angles, self._servos = acting, self._healthy.copy()
            for fault, angle in acting.items():
                impair(self._servos, fault, angle)
            self._share = try_steps(self._servos[None], self._healthy[None])[0]
        self._capability = capability(self._share, self._servos, self._healthy, snapshot.q)
        return Estimate(self._capability)

    def predict(self, commanded: Array) -> Array:
        return commanded * np.where(commanded > 0, self._capability[:, 1], self._capability[:, 0])
