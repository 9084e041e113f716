"""The stage that corrects the policy's action."""

from typing import Protocol

from capable_ros.robot.types import Action, Estimate, Snapshot


class Residual(Protocol):
    def reset(self) -> None:
        """Forgets the last episode."""

    def step(self, snapshot: Snapshot, action: Action, estimate: Estimate) -> Action: ...


class NoResidual:
    def reset(self) -> None:
        pass

    def step(self, snapshot: Snapshot, action: Action, estimate: Estimate) -> Action:
        return action
