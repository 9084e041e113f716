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
        (output,) = self._actor(self.window.observation(), estimate.latent)
        if not np.isfinite(output).all():
            raise UserError("the residual's actor returned NaN or infinity.")
        scale = BOUND * (_impairment(snapshot, estimate) if self._by_impairment else 1.0)
        correction = scale * np.minimum(np.maximum(output, -1.0), 1.0, dtype=np.float64)
        executed = action.proposed.copy()
        executed[:ARM] = np.minimum(np.maximum(executed[:ARM] + correction, -1.0), 1.0)
        return replace(action, executed=executed)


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
    return FilmResidual(checkpoint.graph(ACTOR, ACTOR_INPUTS), by_impairment=optional)


def _impairment(snapshot: Snapshot, estimate: Estimate) -> float:
    share = (HEALTHY_ABOVE - float(estimate.capability.min())) / (HEALTHY_ABOVE - STUCK_BELOW)
    lost = shortfall(snapshot.jacobian, snapshot.rotation, estimate.capability)
    return lost * min(max(share, 0.0), 1.0)


def _mismatch(trained: ActionSpace | None, space: ActionSpace) -> str:
    if trained is None:
        return "an action space that it does not record"
    changed = ((key, value, getattr(space, key)) for key, value in trained)
    return ", ".join(f"action.{key} {old} (not {new})" for key, old, new in changed if old != new)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)
