"""The learned estimate of `capable`."""

import numpy as np

from capable_ros.control.health import COMMANDED, STUCK_BELOW
from capable_ros.networks.capability_tokens import TOKEN_SIZE, regressors, tokens
from capable_ros.networks.checkpoint import ENCODER, Checkpoint
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Action, Array, Estimate, Snapshot, Transition

_STILL_STUCK = 0.9 * STUCK_BELOW


class CapableEstimator:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._shape = [1, DOF, checkpoint.part(ENCODER).network.get("width", 0)]
        inputs = {"tokens": [DOF, TOKEN_SIZE], "jacobian": [6, DOF], "state": self._shape}
        self._graph = checkpoint.graph(ENCODER, inputs)
        self.reset()

    def reset(self) -> None:
        self._state = np.zeros(self._shape, dtype=np.float32)
        self._estimate = Estimate()
        self._moved = np.zeros(DOF)
        self._seen: tuple[np.ndarray, Transition] | None = None

    def step(self, snapshot: Snapshot, action: Action) -> Estimate:
        last, self._seen = snapshot.last, None
        # An arm that the driver held says nothing about its joints.
        if last.trusted:
            token = tokens(last.commanded, last.realised, last.servo_error, snapshot.jacobian)
            capability, latent, weights, self._state = self._graph(
                token, snapshot.jacobian, self._state
            )
            self._estimate = Estimate(
                self._remember(capability, last.realised), latent.astype(np.float64)
            )
            self._seen = weights, last
        return self._estimate

    def _remember(self, capability: np.ndarray, realised: Array) -> Array:
        """A stuck joint stays so until it moves. The network's own memory fades within a minute."""
        before = self._estimate.capability
        stuck = before.max(axis=1) < STUCK_BELOW
        self._moved = (self._moved + realised) * stuck
        still = stuck & (np.abs(self._moved) < COMMANDED)
        return np.where(still[:, None], np.minimum(capability, _STILL_STUCK), capability).astype(
            float
        )

    def predict(self, commanded: Array) -> Array:
        if self._seen is None:
            return commanded * self._estimate.capability.mean(axis=1)
        weights, last = self._seen
        return (weights * regressors(commanded, last.realised, last.servo_error)).sum(axis=1)
