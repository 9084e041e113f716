"""The stage that corrects the policy's action."""

import logging
from dataclasses import replace
from functools import cache
from typing import Protocol

import numpy as np

from capable_ros.control.health import HEALTHY_ABOVE, STUCK_BELOW
from capable_ros.control.shortfall import shortfall
from capable_ros.control.window import Window
from capable_ros.networks.checkpoint import ACTOR, Checkpoint
from capable_ros.networks.features import ACTOR_INPUTS, ARM, BOUND
from capable_ros.networks.runtime import Network
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import Action, Array, Estimate, Snapshot

_REPAY = 0.5  # of the corrections so far, each tick
_REPAID = 1e-6


class Residual(Protocol):
    def reset(self) -> None:
        """Forgets the last episode."""

    def step(self, snapshot: Snapshot, action: Action, estimate: Estimate) -> Action: ...


class NoResidual:
    def reset(self) -> None:
        pass

    def step(self, snapshot: Snapshot, action: Action, estimate: Estimate) -> Action:
        return action


class FilmResidual:
    """executed = clip(proposed + 0.1 u, ±1) on the arm's six values. The gripper passes through.

    With `by_impairment`, u shrinks to nothing where allocation can restore the motion alone.
    """

    def __init__(self, actor: Network, by_impairment: bool = False) -> None:
        self._actor, self._by_impairment = actor, by_impairment
        self.window = Window()

    def reset(self) -> None:
        self.window.reset()

    def step(self, snapshot: Snapshot, action: Action, estimate: Estimate) -> Action:
        self.window.step(snapshot, action)
        if action.waiting:
            return action
        share = _impairment(snapshot, estimate) if self._by_impairment else 1.0
        if (correction := self._correction(share, estimate)) is None:
            return action
        executed = action.proposed.copy()
        executed[:ARM] = np.minimum(np.maximum(executed[:ARM] + correction, -1.0), 1.0)
        return replace(action, executed=executed)

    def _correction(self, share: float, estimate: Estimate) -> Array | None:
        return self._wanted(share, estimate)

    def _wanted(self, share: float, estimate: Estimate) -> Array:
        (output,) = self._actor(self.window.observation(), estimate.latent)
        if not np.isfinite(output).all():
            raise UserError("the residual's actor returned NaN or infinity.")
        return BOUND * share * np.minimum(np.maximum(output, -1.0), 1.0, dtype=np.float64)


class RepaidResidual(FilmResidual):
    """`capable`'s at run time: what it has added so far is taken back over the next ticks.

    The actor's small biases would otherwise add up, under a policy that does not look again.
    """

    def __init__(self, actor: Network) -> None:
        super().__init__(actor, by_impairment=True)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._added = np.zeros(ARM)

    def _correction(self, share: float, estimate: Estimate) -> Array | None:
        if not share and np.abs(self._added).max() < _REPAID:
            self._added[:] = 0.0
            return None
        wanted = self._wanted(share, estimate) - _REPAY * self._added
        correction = np.minimum(np.maximum(wanted, -BOUND), BOUND)
        self._added += correction
        return correction


def load_residual(checkpoint: Checkpoint, space: ActionSpace) -> Residual:
    """The checkpoint's residual. Only `capable`, which also has allocation, can do without one."""
    optional = checkpoint.method == "capable"
    if optional and ACTOR not in checkpoint.parts:
        return NoResidual()  # the actor's zero start
    if mismatch := _mismatch(checkpoint.part(ACTOR).action_space, space):
        cause = f"the residual in {checkpoint.folder} was trained for {mismatch}"
        if not optional:
            raise UserError(f"{cause}.\nTrain one with `capable train`, or use method 'capable'.")
        _warn_once(f"running without the residual: {cause}.")
        return NoResidual()
    return (RepaidResidual if optional else FilmResidual)(checkpoint.graph(ACTOR, ACTOR_INPUTS))


def _impairment(snapshot: Snapshot, estimate: Estimate) -> float:
    share = (HEALTHY_ABOVE - float(estimate.capability.min())) / (HEALTHY_ABOVE - STUCK_BELOW)
    if share <= 0:
        return 0.0
    return min(share, 1.0) * shortfall(snapshot.jacobian, snapshot.rotation, estimate.capability)


def _mismatch(trained: ActionSpace | None, space: ActionSpace) -> str:
    if trained is None:
        return "an action space that it does not record"
    changed = ((key, value, getattr(space, key)) for key, value in trained)
    return ", ".join(f"action.{key} {old} (not {new})" for key, old, new in changed if old != new)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)
